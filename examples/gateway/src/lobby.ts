// Tables whose games have not started. They are the gateway's only state, and a restart forgets them.

import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import type { Player } from "../generated/croupier/v1/Player.js";
import type { StartGameRequest } from "../generated/croupier/v1/StartGameRequest.js";
import type { Engine } from "./engine.js";
import type { LobbyView, NewTable } from "./protocol.js";

/** A table's id is its game's. It is the invitation, so it cannot be guessed. */
export const TABLE_ID = /^table-[\w-]{16}$/;
const MOST_LOBBIES = 1_000;
const MOST_SEATS = 20;
const LIFETIME_MS = 3_600_000;
const BOT_NAMES = ["Saffron", "Juniper", "Basil", "Clove", "Sumac"];

export interface Pace {
  botMs: number;
  pauseMs: number;
}

/** A refusal whose message is meant for the player. */
export class Refusal extends Error {}

export const lobbies = new Map<string, Lobby>();

function duration(ms: number): { seconds: number; nanos: number } {
  return { seconds: Math.floor(ms / 1_000), nanos: (ms % 1_000) * 1_000_000 };
}

/** Emits `change` when somebody comes or goes, and `close` when it starts or expires. */
export class Lobby extends EventEmitter {
  readonly id = `table-${randomBytes(12).toString("base64url")}`;
  people: Player[] = [];
  #queue: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly engine: Engine,
    private readonly table: NewTable,
    private readonly pace: Pace,
  ) {
    super();
    this.setMaxListeners(0);
  }

  static async open(engine: Engine, table: NewTable, pace: Pace, host: string): Promise<Lobby> {
    if (lobbies.size >= MOST_LOBBIES) throw new Refusal("Too many tables are waiting. Try again later.");
    if (!Number.isInteger(table.seats) || table.seats > MOST_SEATS) throw new Refusal("That is no number of seats.");
    if (!table.golf && table.seats !== 4) throw new Refusal("This gateway supports Hokm only for four.");
    if (!/^BOT_(EASY|NORMAL|STRONG)$/.test(table.bots)) throw new Refusal("There are no such bots.");
    const lobby = new Lobby(engine, table, pace);
    await lobby.#seat({ id: host, name: table.name });
    lobbies.set(lobby.id, lobby);
    setTimeout(() => lobby.#close(), LIFETIME_MS).unref();
    return lobby;
  }

  view(player: string): LobbyView {
    const you = this.people.findIndex(({ id }) => id === player);
    const names = this.people.map(({ name }) => name ?? "");
    return { game: this.table.golf ? "Golf" : "Hokm", names, seats: this.table.seats, you };
  }

  join(player: string, name: string): Promise<void> {
    return this.#inTurn(() => this.#seat({ id: player, name }));
  }

  leave(player: string): Promise<void> {
    return this.#inTurn(() => this.#set(this.people.filter(({ id }) => id !== player)));
  }

  start(player: string): Promise<void> {
    return this.#inTurn(async () => {
      if (player !== this.people[0]?.id) throw new Refusal("Only the host can start the game.");
      await this.engine.start(this.#request(this.people));
      this.#close();
    });
  }

  /** One at a time, so that nobody sits down while the game is being started without them. */
  #inTurn(action: () => Promise<void> | void): Promise<void> {
    const done = this.#queue.then(() => {
      if (!lobbies.has(this.id)) throw new Refusal("The game has started.");
      return action();
    });
    this.#queue = done.catch(() => {});
    return done;
  }

  /** The engine judges the name, the options and the number of seats. */
  async #seat(person: Player): Promise<void> {
    if (this.people.length >= this.table.seats) throw new Refusal("Every seat is taken.");
    await this.engine.start({ ...this.#request([...this.people, person]), validateOnly: true });
    this.#set([...this.people, person]);
  }

  #set(people: Player[]): void {
    this.people = people;
    this.emit("change");
  }

  /** Built field by field, so that nothing a browser sends can become a seed or a deck. */
  #request(people: Player[]): StartGameRequest {
    const { golf, hokm, seats, bots, turnSeconds } = this.table;
    const bot = (_: unknown, n: number): Player => ({ id: `bot-${n}`, name: BOT_NAMES[n], bot: bots });
    return {
      gameId: this.id,
      players: [...people, ...Array.from({ length: seats - people.length }, bot)],
      ...(golf ? { golf } : { hokm }),
      turnTimeout: duration(turnSeconds * 1_000),
      botDelay: duration(this.pace.botMs),
      autoAdvance: duration(this.pace.pauseMs),
    };
  }

  #close(): void {
    if (lobbies.delete(this.id)) this.emit("close");
  }
}
