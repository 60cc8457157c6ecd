// One browser at one table. `player` comes from its cookie, and is the only id that it ever acts or watches as.

import { once } from "node:events";
import { status } from "@grpc/grpc-js";
import type { WebSocket } from "ws";
import { type Engine, codeOf } from "./engine.js";
import { type Lobby, Refusal, lobbies } from "./lobby.js";
import type { Presence } from "./presence.js";
import type { FromBrowser, ToBrowser } from "./protocol.js";

const PING_MS = 15_000;
const MOST_PENDING = 8;

/** The engine's refusals are safe to pass on as they are. Anything else is ours to log. */
export function messageFor(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  const refusals = [status.INVALID_ARGUMENT, status.FAILED_PRECONDITION, status.NOT_FOUND];
  if (refusals.some((code) => code === codeOf(error))) return (error as { details: string }).details;
  console.error(JSON.stringify(String(error)));
  return "That did not go through. Please try again.";
}

export class Visitor {
  readonly #left = new AbortController();
  #pending = 0;

  constructor(
    private readonly engine: Engine,
    private readonly socket: WebSocket,
    private readonly table: string,
    private readonly player: string,
  ) {}

  async serve(presence: Presence, afterVersion: number | undefined): Promise<void> {
    const { socket } = this;
    const depart = presence.arrive(this.table, this.player);
    let answered = true;
    const ping = setInterval(() => {
      if (!answered) return socket.terminate();
      answered = false;
      socket.ping();
    }, PING_MS);
    socket.on("pong", () => (answered = true));
    socket.on("error", () => socket.terminate());
    socket.on("message", (data: Buffer) => void this.#hear(data.toString()));
    socket.on("close", () => {
      clearInterval(ping);
      this.#left.abort();
      depart();
    });

    try {
      const lobby = lobbies.get(this.table);
      if (lobby) await this.#waitIn(lobby);
      // Those who waited see the game from its first deal.
      const versions = this.engine.watch(this.table, this.player, lobby ? 0 : afterVersion, this.#left.signal);
      // Awaiting each send passes a slow browser's pace back to the engine, so nothing queues up here.
      for await (const view of versions) await this.#send({ type: "view", view, now: Date.now() });
    } catch (error) {
      if (this.#left.signal.aborted) return;
      if (codeOf(error) === status.NOT_FOUND) return this.#send({ type: "gone" });
      await this.#send({ type: "error", message: messageFor(error) });
      socket.close();
    }
  }

  async #waitIn(lobby: Lobby): Promise<void> {
    const show = (): void => void this.#send({ type: "lobby", lobby: lobby.view(this.player) });
    show();
    lobby.on("change", show);
    await once(lobby, "close", { signal: this.#left.signal }).finally(() => lobby.off("change", show));
  }

  async #hear(text: string): Promise<void> {
    if (this.#pending >= MOST_PENDING) return this.socket.terminate();
    this.#pending++;
    try {
      await this.#act(JSON.parse(text) as FromBrowser);
    } catch (error) {
      // A move for a version that has passed needs no word: the newer one is on its way.
      if (codeOf(error) !== status.ABORTED) await this.#send({ type: "error", message: messageFor(error) });
    }
    this.#pending--;
  }

  async #act(request: FromBrowser): Promise<unknown> {
    const seat = { gameId: this.table, playerId: this.player };
    const lobby = lobbies.get(this.table);
    if (request.type === "move")
      return this.engine.move({ ...seat, move: request.move, expectedVersion: request.version });
    if (request.type === "leave") return lobby ? lobby.leave(this.player) : this.engine.remove(seat);
    if (!lobby) throw new Refusal("The game has started.");
    if (request.type === "join") return lobby.join(this.player, request.name);
    if (request.type === "start") return lobby.start(this.player);
    throw new Refusal("There is no such request.");
  }

  #send(message: ToBrowser): Promise<void> {
    return new Promise((sent) => this.socket.send(JSON.stringify(message), () => sent()));
  }
}
