// The real engine, the real gateway and a real browser.

import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after, afterEach, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, type BrowserContextOptions, type Page, chromium } from "playwright-core";
import type { StartGameRequest } from "croupier-client/v1/StartGameRequest";
import { Engine } from "../src/engine.js";
import { playerOf } from "../src/identity.js";
import type { Card, Request, State, ToBrowser, View } from "../src/protocol.js";

const { env } = process;
const TOKEN = "a-token-for-the-test";
const NAMES = ["Wolfeschlegelsteinhausen", "North", "مهسا ۲", "South", "Maximiliane", "Bo"];
export const LAN = "table.test";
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

const ENGINE = env.CROUPIER_BIN ?? "../../target/release/croupier";
/** The engine with Crazy Eights added, which is built beside it. */
export const OWN_GAME = join(dirname(ENGINE), "crazy-eights");
export const PACE = { BOT_MS: "15", PAUSE_MS: "400", AWAY_MS: "1500", SEAT_KEPT_MS: "4000" };

export type Person = [Visitor, string];
/** By label: a number to type, a choice to make, or `true` to tick. */
export type Fields = Record<string, number | string | true>;

function browserPath(): string {
  const onPath = env.PATH?.split(delimiter).map((folder) => join(folder, "chromium"));
  return env.CHROMIUM ?? onPath?.find(existsSync) ?? assert.fail("install Chromium, or set CHROMIUM to its path");
}

async function end(process: ChildProcess | undefined, signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
  if (process?.kill(signal)) await once(process, "exit");
}

export class Rig {
  url = "";
  engine!: Engine;
  server!: ChildProcess;
  gateway?: ChildProcess;
  readonly #folder = mkdtempSync(join(tmpdir(), "croupier-"));
  #address = "127.0.0.1:0";
  #browser?: Browser;

  constructor(
    private readonly pace = PACE,
    private readonly program = ENGINE,
  ) {}

  async start(): Promise<void> {
    await this.startEngine();
    this.engine = new Engine(this.#address, TOKEN);
    await this.startGateway();
    // By this name the page is as it is on a friend's device: not a secure context.
    this.#browser = await chromium.launch({
      executablePath: browserPath(),
      args: [`--host-resolver-rules=MAP ${LAN} 127.0.0.1`, "--no-proxy-server"],
    });
  }

  async startEngine(): Promise<void> {
    const flags = ["--listen", this.#address, "--store", join(this.#folder, "games")];
    [this.server, this.#address] = await launch(this.program, flags, {}, /address=(\S+)/);
  }

  async startGateway(): Promise<void> {
    const settings = { ...this.pace, PORT: this.url ? new URL(this.url).port : "0", CROUPIER_ADDRESS: this.#address };
    [this.gateway, this.url] = await launch(process.execPath, ["dist/src/main.js"], settings, /(http:\S+)/);
  }

  killEngine = () => end(this.server);
  killGateway = () => end(this.gateway);
  stopGateway = () => end(this.gateway, "SIGTERM");

  /** Leaves the rig as the next test expects it, however the last one ended. */
  async tidy(): Promise<void> {
    for (const context of this.#browser!.contexts()) await context.close();
    this.server.kill("SIGCONT");
    if (this.server.signalCode) await this.startEngine();
    if (this.gateway?.signalCode || this.gateway?.exitCode !== null) await this.startGateway();
    const headers = { cookie: `player=${"0".repeat(64)}` };
    await until("the gateway to find the engine", async () => (await fetch(`${this.url}tables`, { headers })).ok);
  }

  async stop(): Promise<void> {
    await this.#browser?.close();
    this.engine.close();
    await Promise.all([this.killGateway(), this.killEngine()]);
    rmSync(this.#folder, { recursive: true });
  }

  /** A browser with cookies of its own. */
  async visitor(options: BrowserContextOptions = {}): Promise<Visitor> {
    const context = await this.#browser!.newContext({ reducedMotion: "reduce", ...options });
    context.setDefaultTimeout(20_000);
    return new Visitor(await context.newPage());
  }

  async visitorWithoutCookies(): Promise<Visitor> {
    const profile = join(this.#folder, "profile");
    mkdirSync(join(profile, "Default"), { recursive: true });
    writeFileSync(
      join(profile, "Default/Preferences"),
      JSON.stringify({ profile: { default_content_setting_values: { cookies: 2 } } }),
    );
    return new Visitor(
      await (await chromium.launchPersistentContext(profile, { executablePath: browserPath() })).newPage(),
    );
  }

  async fillIn([{ page }, name]: Person, game: string, fields: Fields, url = this.url): Promise<void> {
    await page.goto(url);
    // The form remembers what was last typed into it.
    if (await page.evaluate(() => sessionStorage.length > 0 && (sessionStorage.clear(), true))) await page.reload();
    await page.getByLabel("Your name").fill(name);
    await page.getByRole("radio", { name: game }).check();
    for (const rules of await page.getByText("House rules").all()) await rules.click();
    for (const [label, value] of Object.entries(fields)) {
      if (value === true) await page.getByRole("checkbox", { name: label }).check();
      else if (typeof value === "number") await page.getByRole("spinbutton", { name: label }).fill(String(value));
      else await page.getByRole("combobox", { name: label }).selectOption({ label: value });
    }
    await page.getByRole("button", { name: "Open a table" }).click();
  }

  /** Opens a table through its form, and seats the guests by its link. Returns the link. */
  async room(game: string, fields: Fields, [host, ...guests]: Person[], url = this.url): Promise<string> {
    await this.fillIn(host!, game, fields, url);
    const link = await host![0].page.getByLabel("Send friends this link").inputValue();
    for (const [guest, name] of guests) {
      await guest.page.goto(link);
      await guest.page.getByRole("textbox", { name: "Your name" }).fill(name);
      await guest.press("Take a seat");
      await guest.sees("Waiting for the host");
    }
    return link;
  }

  /** The same, and starts. Returns the table's id once the cards are dealt. */
  async table(game: string, fields: Fields, people: Person[], url = this.url): Promise<string> {
    const link = await this.room(game, fields, people, url);
    await people[0]![0].press(/start/i);
    for (const [visitor] of people) await visitor.shows((state) => state.phase !== "PHASE_AWAITING_DEAL");
    return new URL(link).pathname.slice(1);
  }

  /** A game that only the test moves on, with `visitor` in the seat after the dealer's. It is seeded if it can be. */
  async arranged(visitor: Visitor, seats: number, request: StartGameRequest, dealt = true): Promise<string> {
    await visitor.page.goto(this.url);
    const [{ value } = { value: "" }] = await visitor.page.context().cookies();
    const id = playerOf({ headers: { cookie: `player=${value}` } } as IncomingMessage);
    const players = NAMES.slice(0, seats).map((name, nth) => ({ id: nth === 1 % seats ? id : `p${nth}`, name }));
    const gameId = `table-${randomBytes(8).toString("hex")}`;
    const seed = request.verifiableDeals ? undefined : 1;
    await this.engine.startGame({ gameId, players, seed, turnTimeout: { seconds: 99 }, ...request });
    if (dealt) await this.playUntil(gameId, (state) => state.phase !== "PHASE_AWAITING_DEAL");
    await visitor.page.goto(this.url + gameId);
    await visitor.shows((state) => state.gameId === gameId);
    return gameId;
  }

  async state(gameId: string, playerId = ""): Promise<State> {
    return (await this.engine.getState({ gameId, playerId })).state!;
  }

  /** Moves for everybody, straight to the engine. */
  async playUntil(gameId: string, done: (state: State) => boolean): Promise<State> {
    for (;;) {
      const state = await this.state(gameId);
      const [playerId] = state.waitingFor;
      if (done(state)) return state;
      assert.notEqual(state.phase, "PHASE_GAME_OVER", "the game ended first");
      const expectedVersion = state.version;
      try {
        if (playerId) {
          const { move } = await this.engine.suggestMove({ gameId, playerId });
          await this.engine.makeMove({ gameId, playerId, move, expectedVersion });
        } else if (state.dealProof) await sleep(20);
        else await this.engine[state.phase === "PHASE_ROUND_OVER" ? "startNextRound" : "dealFirstBatch"]({ gameId });
      } catch (error) {
        // Unless a bot got there first.
        if ((await this.state(gameId)).version === expectedVersion) throw error;
      }
    }
  }
}

/** A rig for the whole of a test file. */
export function sharedRig(...pace: ConstructorParameters<typeof Rig>): Rig {
  const rig = new Rig(...pace);
  before(() => rig.start());
  afterEach(() => rig.tidy());
  after(() => rig.stop());
  return rig;
}

export const isOver = (state: State) => state.phase === "PHASE_GAME_OVER";

export class Visitor {
  /** Every frame that this browser was sent. */
  readonly frames: ToBrowser[] = [];
  readonly sent: Request[] = [];
  readonly sockets: string[] = [];
  readonly errors: Error[] = [];

  constructor(readonly page: Page) {
    page.on("pageerror", (error) => this.errors.push(error));
    page.on("websocket", (socket) => {
      this.sockets.push(socket.url());
      socket.on("framesent", ({ payload }) => this.sent.push(JSON.parse(payload.toString()) as Request));
      socket.on("framereceived", ({ payload }) => this.frames.push(JSON.parse(payload.toString()) as ToBrowser));
    });
  }

  get views(): View[] {
    return this.frames.flatMap((frame) => (frame.type === "view" ? frame.view : []));
  }

  get state(): State {
    return this.views.at(-1)!.state!;
  }

  /** The moves that it has sent. */
  get moves(): Request[] {
    return this.sent.filter(({ type }) => type === "move");
  }

  count(selector: string): Promise<number> {
    return this.page.locator(selector).count();
  }

  /** Each match's text, without the marks that set a name apart. */
  async texts(selector: string): Promise<string[]> {
    const texts = await this.page.locator(selector).allInnerTexts();
    return texts.map((text) =>
      text
        .replace(/[\u2068\u2069]/g, "")
        .replace(/\s+/g, " ")
        .trim(),
    );
  }

  /** Waits for words, which must be on the screen unless `within` says where else. */
  async sees(words: string | RegExp, within = "#banner, main, dialog[open]"): Promise<void> {
    let seen = "";
    const has = async () => {
      seen = (await this.texts(within).catch(() => [])).join(" ");
      return typeof words === "string" ? seen.includes(words) : words.test(seen);
    };
    await until(String(words), has).catch((error: Error) => assert.fail(`${error.message}, in: ${seen}`));
  }

  /** Waits until its latest state is as wanted, and has been drawn. */
  async shows(wanted: (state: State) => boolean): Promise<void> {
    const isDrawn = async () => (await this.count(`[data-version="${this.state.version}"]`)) > 0;
    await until(wanted.toString(), async () => this.views.length > 0 && wanted(this.state) && isDrawn());
  }

  /** By keyboard, since a pointer that presses twice in one place so soon is taken for a double tap. */
  async press(...names: (string | RegExp)[]): Promise<void> {
    for (const name of names) await this.page.getByRole("button", { name, disabled: false }).first().press("Enter");
  }

  /** A click that is stamped with the time `at`, however slow the machine. */
  async tap(x: number, y: number, at: number): Promise<void> {
    const input = await this.page.context().newCDPSession(this.page);
    for (const type of ["mousePressed", "mouseReleased"] as const)
      await input.send("Input.dispatchMouseEvent", {
        type,
        x,
        y,
        button: "left",
        clickCount: 1,
        timestamp: at / 1_000,
      });
  }

  /** Waits for a turn, and takes its hint; or for the end of the game. */
  async followHint(): Promise<void> {
    await this.shows((state) => state.legalMoves.length > 0 || isOver(state));
    if (isOver(this.state)) return;
    const [{ version }, made] = [this.state, this.moves.length];
    await this.press("Hint");
    await until("a hint", async () => (await this.count(".hinted")) > 0 || this.state.version > version);
    const press = () => document.querySelector<HTMLElement>("button.hinted:not([aria-pressed=true])")?.click();
    await until(
      "a move",
      async () => (await this.page.evaluate(press), this.moves.length > made || this.state.version > version),
    );
    await until("its version", () => this.state.version > version);
  }

  /** Presses whatever gets on with the game, if anything can be pressed. */
  async move(): Promise<void> {
    await this.page.evaluate(() => {
      const choices = [".grid button.back", ".felt button:not(.plain, [data-key=Rematch])"].map((each) =>
        document.querySelector<HTMLElement>(each),
      );
      choices.find(Boolean)?.click();
    });
  }
}

export async function until(
  what: string,
  holds: () => boolean | Promise<boolean>,
  meanwhile: Visitor[] = [],
): Promise<void> {
  const giveUp = Date.now() + 90_000;
  while (!(await holds())) {
    assert.ok(Date.now() < giveUp, `still waiting for ${what}`);
    for (const visitor of meanwhile) await visitor.move();
    await sleep(20);
  }
}

const RANKS = "TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE TEN JACK QUEEN KING ACE".split(" ");
const SUITS = ["CLUBS", "DIAMONDS", "HEARTS", "SPADES"];
const cardOf = (text: string) =>
  ({
    rank: `RANK_${RANKS["23456789TJQKA".indexOf(text[0]!)]}`,
    suit: `SUIT_${SUITS["CDHS".indexOf(text[1]!)]}`,
  }) as Card;

/** A pack with these on top. */
export function stacked(top: string) {
  const all = [..."CDHS"].flatMap((suit) => [..."23456789TJQKA"].map((rank) => rank + suit));
  return [{ cards: [...new Set([...top.split(" "), ...all])].map(cardOf) }];
}
