// Puts a player who stays away on autopilot, and gives the seat back when they return.

import type { Engine } from "./engine.js";
import type { State } from "./protocol.js";

interface Seat {
  sockets: number;
  away?: NodeJS.Timeout;
  /** Changes to one seat are made in order. */
  queue: Promise<void>;
}

export class Presence {
  readonly #seats = new Map<string, Seat>();

  constructor(
    private readonly engine: Engine,
    private readonly awayMs: number,
  ) {}

  /** Counts a socket until the function that this returns is called. */
  arrive(table: string, player: string): () => void {
    const key = `${table} ${player}`;
    const seat = this.#seats.get(key) ?? { sockets: 0, queue: Promise.resolve() };
    this.#seats.set(key, seat);
    const settle = (): void => {
      seat.queue = seat.queue.then(async () => {
        await this.#settle(table, player, seat.sockets === 0 && !seat.away);
        if (seat.sockets === 0 && !seat.away && this.#seats.get(key) === seat) this.#seats.delete(key);
      });
    };
    clearTimeout(seat.away);
    seat.away = undefined;
    seat.sockets++;
    settle();
    return () => {
      if (--seat.sockets > 0) return;
      seat.away = setTimeout(() => {
        seat.away = undefined;
        settle();
      }, this.awayMs);
    };
  }

  /** It does nothing for a spectator, or a game that is over or yet to start: the engine refuses those. */
  async #settle(gameId: string, playerId: string, away: boolean): Promise<void> {
    const state: State | null = await this.engine.state(gameId, playerId).catch(() => null);
    const player = state?.players.find(({ id }) => id === playerId);
    if (!player || state?.autopilotIds.includes(playerId) === away) return;
    const successor = { ...player, bot: away ? ("BOT_NORMAL" as const) : ("BOT_UNSPECIFIED" as const) };
    await this.engine.replace({ gameId, playerId, successor }).catch(() => {});
  }
}
