// Waiting rooms. They are the only thing that a restart of the gateway forgets.

import { createHash, randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { CroupierError } from "croupier-client";
import { type Engine, reasonOf } from "./engine.js";
import { cleanName } from "./names.js";
import { Refusal } from "./problems.js";
import type { LobbyView, NewTable, Options, State } from "./protocol.js";
import { type Person, cleanOptions, sameAgain, startRequest } from "./setup.js";

/** A table's id is its game's. It is the invitation, so it cannot be guessed. */
export const TABLE_ID = /table-[\w-]{16}/;
const MOST_LOBBIES = 1_000;
const LIFETIME_MS = 3_600_000;
/** How long a seat is safe while its holder is away, as a host is to send the link. */
const SEAT_KEPT_MS = Number(process.env.SEAT_KEPT_MS ?? 300_000);
const START_PATIENCE_MS = 5_000;

export const lobbies = new Map<string, Lobby>();

/** Everybody who asks for a rematch of one table comes to the same room. */
export function rematchOf(table: string): string {
  return `table-${createHash("sha256").update(table).digest("base64url").slice(0, 16)}`;
}

/** Emits `change`, and at last `close`, with whether its game has started. */
export class Lobby extends EventEmitter {
  /** One entry for each socket. */
  readonly #here: string[] = [];
  readonly #leftAt = new Map<string, number>();
  readonly #openedAt = Date.now();
  #host?: string;
  #starting?: Promise<void>;

  private constructor(
    readonly id: string,
    readonly options: Options,
    readonly seats: (Person | null)[],
    private readonly founder: string,
  ) {
    super();
    if (lobbies.size >= MOST_LOBBIES) throw new Refusal("Too many tables are waiting. Try again later.");
    lobbies.set(id, this.setMaxListeners(0));
    setTimeout(() => this.#close(false), LIFETIME_MS).unref();
    setTimeout(() => this.emit("change"), SEAT_KEPT_MS + 50).unref();
  }

  static async open(engine: Engine, table: NewTable, founder: string): Promise<string> {
    const [name, options] = [cleanName(table.name, []), cleanOptions(engine.games, table)];
    const id = `table-${randomBytes(12).toString("base64url")}`;
    const seats = Array.from({ length: options.seats }, (_, nth) => (nth === 0 ? { id: founder, name } : null));
    await engine.startGame({ ...startRequest(engine.games, id, options, seats), validateOnly: true });
    return new Lobby(id, options, seats, founder).id;
  }

  static async rematch(engine: Engine, finished: State, founder: string): Promise<string> {
    const id = rematchOf(finished.gameId);
    const [options, seats] = await sameAgain(engine, finished);
    // The room is looked for last, since somebody else may open it during either call.
    if ((await engine.hasTable(id)) || lobbies.has(id)) return id;
    if (!seats.some((person) => person?.id === founder)) throw new Refusal("Only a player can ask for a rematch.");
    return new Lobby(id, options, seats, founder).id;
  }

  /** The host is whoever opened the room. While they are away, it passes to somebody who is not, and stays with them. */
  #changed(): void {
    const present = this.seats.flatMap((person) => (person && this.#here.includes(person.id) ? person.id : []));
    this.#host = [this.founder, this.#host].find((id) => id && present.includes(id)) ?? present[0];
    this.emit("change");
  }

  view(player: string): LobbyView {
    const seen = ({ id, name }: Person): LobbyView["seats"][0] => ({
      name,
      you: id === player,
      host: id === this.#host,
      away: !this.#here.includes(id),
      mayFree: this.#mayFree(player, id),
    });
    return { options: this.options, seats: this.seats.map((person) => person && seen(person)) };
  }

  /** Counts a socket until the function that this returns is called. */
  arrive(player: string): () => void {
    this.#here.push(player);
    this.#changed();
    return () => {
      this.#here.splice(this.#here.indexOf(player), 1);
      if (this.seatOf(player) >= 0) {
        this.#leftAt.set(player, Date.now());
        setTimeout(() => this.emit("change"), SEAT_KEPT_MS + 50).unref();
      }
      this.#changed();
    };
  }

  seatOf(player: string): number {
    return this.seats.findIndex((person) => person?.id === player);
  }

  join(player: string, typed: string): void {
    if (this.seatOf(player) >= 0) return;
    if (!this.seats.includes(null)) throw new Refusal("Every seat is taken.");
    const name = cleanName(
      typed,
      this.seats.flatMap((person) => person?.name ?? []),
    );
    this.#set(this.seats.indexOf(null), { id: player, name });
  }

  sit(player: string, seat: number): void {
    const from = this.seatOf(player);
    if (from < 0 || this.seats[seat] !== null) throw new Refusal("That seat is not free.");
    this.#set(seat, this.seats[from]!);
    this.#set(from, null);
  }

  leave(player: string): void {
    if (this.seatOf(player) >= 0) this.#set(this.seatOf(player), null);
  }

  /** The host may free a guest's seat at once. The founder's is kept for a while, as is any from a stranger in a room with no host. */
  #mayFree(player: string, holder: string): boolean {
    const isLongGone = Date.now() - (this.#leftAt.get(holder) ?? this.#openedAt) >= SEAT_KEPT_MS;
    if (this.#here.includes(holder) || (this.#host ?? player) !== player) return false;
    return isLongGone || (player === this.#host && holder !== this.founder);
  }

  free(player: string, seat: number): void {
    const person = this.seats.find((_, nth) => nth === seat);
    if (person && !this.#mayFree(player, person.id)) throw new Refusal("That seat is being kept for them.");
    if (person) this.#set(seat, null);
  }

  async start(engine: Engine, player: string): Promise<void> {
    if (player !== this.#host) throw new Refusal("Only the host can start the game.");
    this.#starting ??= this.#start(engine, this.seatOf(player)).finally(() => (this.#starting = undefined));
    if (await Promise.race([this.#starting, sleep(START_PATIENCE_MS, "slow")]))
      throw new Refusal("The game engine is slow to answer. The game starts as soon as it does.");
  }

  /** A try with no answer may have got through, so the seats stay as they are until one is answered. */
  async #start(engine: Engine, host: number): Promise<void> {
    // The first player deals first.
    const request = startRequest(engine.games, this.id, this.options, [
      ...this.seats.slice(host),
      ...this.seats.slice(0, host),
    ]);
    while (lobbies.get(this.id) === this) {
      try {
        await engine.startGame(request);
        this.#close(true);
      } catch (error) {
        const isUnanswered = error instanceof CroupierError && error.isPassing && error.reason !== "LIMIT_REACHED";
        if (reasonOf(error) === "GAME_EXISTS") this.#close(true);
        else if (!isUnanswered) throw error;
      }
    }
  }

  #set(seat: number, person: Person | null): void {
    if (this.#starting) throw new Refusal("The game is starting.");
    this.seats[seat] = person;
    this.#changed();
  }

  #close(started: boolean): void {
    if (lobbies.get(this.id) === this && lobbies.delete(this.id)) this.emit("close", started);
  }
}
