// The real engine, the real gateway and a real browser.

import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { type Browser, type BrowserContextOptions, type Page, chromium } from "playwright-core";
import { Engine } from "../src/engine.js";
import type { State, ToBrowser, View } from "../src/protocol.js";

const { env } = process;
const TOKEN = "a-token-for-the-test";
export const PHONE = { viewport: { width: 390, height: 844 } };

async function launch(
  command: string,
  args: string[],
  settings: object,
  address: RegExp,
): Promise<[ChildProcess, string]> {
  const child = spawn(command, args, { env: { ...env, CROUPIER_TOKEN: TOKEN, ...settings } });
  const found = new Promise<string>((resolve, reject) => {
    let said = "";
    for (const output of [child.stdout, child.stderr]) {
      createInterface(output).on("line", (line) => {
        said += `${line}\n`;
        const match = address.exec(line)?.[1];
        if (match) resolve(match);
      });
    }
    child.on("error", reject).on("close", () => reject(new Error(`${command} exited: ${said}`)));
  });
  return [child, await found];
}

/** The process, and its address. */
export function launchEngine(flags: string[], settings = {}): Promise<[ChildProcess, string]> {
  return launch(env.CROUPIER_BIN ?? "../../target/release/croupier", flags, settings, /address=(\S+)/);
}

export class Rig {
  url = "";
  engine!: Engine;
  readonly #store = mkdtempSync(join(tmpdir(), "croupier-"));
  #address = "127.0.0.1:0";
  #server!: ChildProcess;
  #gateway?: ChildProcess;
  #browser?: Browser;

  async start(pace = { BOT_MS: "15", PAUSE_MS: "400", AWAY_MS: "1500" }): Promise<void> {
    await this.startEngine();
    this.engine = new Engine(this.#address, TOKEN);
    const settings = { ...pace, PORT: "0", CROUPIER_ADDRESS: this.#address };
    [this.#gateway, this.url] = await launch(process.execPath, ["dist/src/main.js"], settings, /(http:\S+)/);
    const executablePath =
      env.CHROMIUM ??
      env.PATH?.split(delimiter)
        .map((folder) => join(folder, "chromium"))
        .find(existsSync);
    assert.ok(executablePath, "install Chromium, or set CHROMIUM to its path");
    this.#browser = await chromium.launch({ executablePath });
  }

  async startEngine(): Promise<void> {
    [this.#server, this.#address] = await launchEngine(["--listen", this.#address, "--store", this.#store]);
  }

  async killEngine(): Promise<void> {
    if (this.#server.kill("SIGKILL")) await once(this.#server, "exit");
  }

  async stop(): Promise<void> {
    await this.#browser?.close();
    this.#gateway?.kill();
    await this.killEngine();
    rmSync(this.#store, { recursive: true });
  }

  /** A browser with cookies of its own. */
  async visitor(options: BrowserContextOptions = {}): Promise<Visitor> {
    const context = await this.#browser!.newContext({ reducedMotion: "reduce", ...options });
    return new Visitor(await context.newPage());
  }

  /** Opens a table through its form, seats the guests by its link, and starts. Returns its id. */
  async table(game: string, fields: Record<string, string>, people: [Visitor, string][]): Promise<string> {
    const [[{ page }, name], ...guests] = people as [[Visitor, string], ...[Visitor, string][]];
    await page.goto(this.url);
    await page.getByLabel("Your name").fill(name);
    await page.getByRole("radio", { name: game }).check();
    for (const [label, value] of Object.entries(fields))
      await page.getByRole("spinbutton", { name: label }).fill(value);
    await page.getByRole("button", { name: "Open a table" }).click();
    const link = await page.getByLabel("Send friends this link").inputValue();
    for (const [guest, guestName] of guests) {
      await guest.page.goto(link);
      await guest.page.getByRole("textbox", { name: "Your name" }).fill(guestName);
      await guest.page.getByRole("button", { name: "Take a seat" }).click();
      await guest.page.getByText("Waiting for the host").waitFor();
    }
    await page.getByRole("button", { name: /start/i }).click();
    for (const [visitor] of people) await visitor.page.locator(".room").waitFor();
    return new URL(link).pathname.slice(1);
  }
}

export class Visitor {
  /** Every frame that this browser was sent. */
  readonly frames: ToBrowser[] = [];
  readonly sockets: string[] = [];
  readonly errors: Error[] = [];

  constructor(readonly page: Page) {
    page.on("pageerror", (error) => this.errors.push(error));
    page.on("dialog", (dialog) => void dialog.accept());
    page.on("websocket", (socket) => {
      this.sockets.push(socket.url());
      socket.on("framereceived", ({ payload }) => this.frames.push(JSON.parse(payload.toString()) as ToBrowser));
    });
  }

  get views(): View[] {
    return this.frames.flatMap((frame) => (frame.type === "view" ? frame.view : []));
  }

  get state(): State {
    return this.views.at(-1)!.state!;
  }

  /** Presses whatever gets on with the game, if anything can be pressed. */
  async move(): Promise<void> {
    await this.page.evaluate(() => {
      const choices = [".grid button.back", ".felt button"].map((each) => document.querySelector<HTMLElement>(each));
      choices.find(Boolean)?.click();
    });
  }
}

export async function until(
  what: string,
  holds: () => boolean | Promise<boolean>,
  meanwhile: Visitor[] = [],
): Promise<void> {
  const giveUp = Date.now() + 60_000;
  while (!(await holds())) {
    assert.ok(Date.now() < giveUp, `still waiting for ${what}`);
    for (const visitor of meanwhile) await visitor.move();
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}
