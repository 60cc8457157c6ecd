// One browser at one table. `player` comes from its cookie, and is the only id that it ever acts or watches as.

import { once } from "node:events";
import type { WebSocket } from "ws";
import { type Engine, reasonOf } from "./engine.js";
import { resumeOnceBack } from "./intermission.js";
import { Lobby, lobbies, rematchOf } from "./lobby.js";
import type { Presence } from "./presence.js";
import { ENGINE_IS_DOWN, Refusal, problemOf } from "./problems.js";
import type { Answer, Request, ToBrowser } from "./protocol.js";
import { review } from "./review.js";

const PULSE_MS = 2_000;
const SILENT_FOR_MS = 15_000;
const MOST_PENDING = 8;

export const visitors = new Set<Visitor>();

export class Visitor {
  readonly #left = new AbortController();
  /** Requests are carried out one at a time, in the order sent. */
  #queue = Promise.resolve();
  #pending = 0;
  #heardAt = Date.now();
  #hasRematch = false;

  constructor(
    private readonly engine: Engine,
    private readonly presence: Presence,
    private readonly socket: WebSocket,
    private readonly table: string,
    private readonly player: string,
  ) {}

  async serve(afterVersion: number | undefined): Promise<void> {
    const { socket } = this;
    const [depart, pulses] = [this.presence.arrive(this.table, this.player), setInterval(() => this.pulse(), PULSE_MS)];
    socket.on("pong", () => (this.#heardAt = Date.now()));
    socket.on("message", (data: Buffer) => this.#hear(data.toString()));
    socket.on("close", () => {
      visitors.delete(this);
      clearInterval(pulses);
      this.#left.abort();
      depart();
    });
    visitors.add(this);
    void resumeOnceBack(this.engine, this.presence, this.table, this.player);
    this.pulse();

    try {
      const lobby = lobbies.get(this.table);
      if (lobby && !(await this.#waitIn(lobby))) return await this.#send({ type: "gone", why: "expired" });
      // Those who waited see the game from its first deal.
      const versions = this.engine.watch(this.table, this.player, lobby ? 0 : afterVersion, this.#left.signal);
      // Awaiting each send passes a slow browser's pace back to the library, which bounds what waits for it.
      let isFirst = true;
      for await (const view of versions) {
        if (isFirst) await this.#send({ type: "began", players: await this.engine.firstPlayers(this.table) });
        isFirst = false;
        await this.#send({ type: "view", view });
      }
      const rematch = rematchOf(this.table);
      if (lobbies.has(rematch) || (await this.engine.hasTable(rematch))) this.#tellOfRematch();
    } catch (error) {
      if (this.#left.signal.aborted) return;
      if (reasonOf(error) === "GAME_NOT_FOUND") return this.#send({ type: "gone", why: "unknown" });
      console.error(JSON.stringify(String(error)));
      socket.close();
    }
  }

  pulse(): void {
    if (Date.now() - this.#heardAt > SILENT_FOR_MS) return this.socket.terminate();
    this.socket.ping();
    void this.#send({ type: "pulse", engineIsUp: this.engine.isUp, now: Date.now(), rematch: this.#hasRematch });
  }

  #tellOfRematch(): void {
    this.#hasRematch = true;
    this.pulse();
  }

  /** Returns whether its game has started. */
  async #waitIn(lobby: Lobby): Promise<boolean> {
    const show = (): void => void this.#send({ type: "lobby", lobby: lobby.view(this.player) });
    const depart = lobby.on("change", show).arrive(this.player);
    try {
      return (await once(lobby, "close", { signal: this.#left.signal }))[0] === true;
    } finally {
      lobby.off("change", show);
      depart();
    }
  }

  #hear(text: string): void {
    if (++this.#pending > MOST_PENDING) return this.socket.terminate();
    this.#queue = this.#queue.then(async () => {
      const answer = await this.#act(text).catch((error: unknown) => ({ problem: problemOf(error) }));
      this.#pending--;
      void this.#send({ type: "answer", answer: answer ?? {} });
    });
  }

  async #act(text: string): Promise<Answer | void> {
    if (!this.engine.isUp) throw new Refusal(ENGINE_IS_DOWN);
    const [request, lobby] = [JSON.parse(text) as Request, lobbies.get(this.table)];
    return lobby ? this.#actInLobby(lobby, request) : this.#actInGame(request);
  }

  #actInLobby(lobby: Lobby, request: Request): Promise<void> | void {
    if (request.type === "join") return lobby.join(this.player, request.name);
    if (request.type === "sit") return lobby.sit(this.player, Number(request.seat));
    if (request.type === "free") return lobby.free(this.player, request.seat);
    if (request.type === "leave") return lobby.leave(this.player);
    if (request.type === "start") return lobby.start(this.engine, this.player);
    throw new Refusal("The game has not started.");
  }

  async #actInGame(request: Request): Promise<Answer | void> {
    const [{ engine }, seat] = [this, { gameId: this.table, playerId: this.player }];
    switch (request.type) {
      case "move": {
        let [version, turn] = [0, request.turn ?? 0];
        for (const move of [request.move, ...(request.more ?? [])]) {
          ({ version, turn } = (await engine.makeMove({ ...seat, move, expectedTurn: turn })).state!);
        }
        return { version };
      }
      case "cut":
        return void (await engine.cutDeck({ ...seat, cut: request.cut, commitment: request.commitment }));
      case "hint":
        return { hint: (await engine.suggestMove(seat)).move ?? undefined };
      case "review":
        return review(engine, this.table, this.player, this.#left.signal);
      case "leave":
      case "resign":
        return void (await (request.type === "leave" ? engine.removePlayer : engine.resign)(seat));
      case "pause":
      case "resume":
        // These calls name no player, so this one checks that they have a seat.
        await engine.getState(seat);
        return void (await (request.type === "pause" ? engine.pauseGame : engine.resumeGame)(seat));
      case "back":
        return this.presence.bringBack(this.table, this.player);
      case "rematch": {
        const { state } = await engine.getState({ gameId: this.table });
        const table = await Lobby.rematch(engine, state!, this.player);
        for (const visitor of visitors) if (visitor.table === this.table) visitor.#tellOfRematch();
        return { table };
      }
      case "start":
        return;
      default:
        throw new Refusal("The game has started.");
    }
  }

  #send(message: ToBrowser): Promise<void> {
    return new Promise((sent) => this.socket.send(JSON.stringify(message), () => sent()));
  }
}
