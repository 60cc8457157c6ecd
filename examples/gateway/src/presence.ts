// Puts a player who stays away on autopilot, and gives the seat back when they return.
//
// It keeps what each seat should be, and goes on trying until the engine agrees, so no outage is too long. It hears of
// the seats from the engine, so it also knows who is missing after its own restart.

import { setTimeout as sleep } from "node:timers/promises";
import { Code, CroupierError } from "croupier-client";
import { type Engine, OURS } from "./engine.js";

export const AWAY_MS = Number(process.env.AWAY_MS ?? 20_000);
const LOOK_EVERY_MS = 250;

interface Seat {
  gameId: string;
  playerId: string;
  sockets: number;
  lastSeen: number;
  /** What the engine is yet to be told. */
  owed?: { away: boolean };
  busy?: boolean;
}

export class Presence {
  readonly #seats = new Map<string, Seat>();

  constructor(private readonly engine: Engine) {}

  async run(): Promise<void> {
    setInterval(() => this.#seats.forEach((seat, key) => void this.#look(seat, key)), LOOK_EVERY_MS);
    // The watch ends only if it is refused, as for a wrong token. `keepChecking` reports that.
    for (; ; await sleep(LOOK_EVERY_MS)) await this.#findSeats().catch(() => {});
  }

  async #findSeats(): Promise<void> {
    for await (const { games } of this.engine.watchGames({ labels: OURS })) {
      for (const { gameId, players } of games.filter(({ phase }) => phase !== "PHASE_GAME_OVER")) {
        for (const { id, bot } of players) {
          if (bot === "BOT_UNSPECIFIED") this.#seat(gameId, id);
        }
      }
    }
  }

  /** Counts a socket until the function that this returns is called. */
  arrive(table: string, player: string): () => void {
    const seat = this.#seat(table, player);
    seat.sockets++;
    this.bringBack(table, player);
    return () => Object.assign(seat, { sockets: seat.sockets - 1, lastSeen: Date.now() });
  }

  /** Whether they have a page open, and their seat back. */
  isHere(table: string, player: string): boolean {
    const seat = this.#seats.get(`${table} ${player}`);
    return Boolean(seat && seat.sockets > 0 && !seat.owed);
  }

  /** Also for somebody whose page stayed open while the clock put them on autopilot. */
  bringBack(table: string, player: string): void {
    this.#seat(table, player).owed = { away: false };
  }

  #seat(gameId: string, playerId: string): Seat {
    const key = `${gameId} ${playerId}`;
    const seat = this.#seats.get(key) ?? { gameId, playerId, sockets: 0, lastSeen: Date.now() };
    this.#seats.set(key, seat);
    return seat;
  }

  async #look(seat: Seat, key: string): Promise<void> {
    if (seat.sockets === 0 && Date.now() - seat.lastSeen > AWAY_MS && !seat.owed?.away) seat.owed = { away: true };
    const { owed } = seat;
    if (!owed || seat.busy || !this.engine.isUp) return;
    seat.busy = true;
    const settled = await this.#tell(seat, owed.away);
    seat.busy = false;
    if (!settled || seat.owed !== owed) return;
    seat.owed = undefined;
    if (owed.away) this.#seats.delete(key);
  }

  /** Returns whether there is no more to do, as for a spectator, or a game that is over or yet to start. */
  async #tell({ gameId, playerId }: Seat, away: boolean): Promise<boolean> {
    try {
      const { state } = await this.engine.getState({ gameId, playerId });
      const successor = { id: playerId, bot: away ? ("BOT_NORMAL" as const) : undefined };
      if (state?.autopilotIds.includes(playerId) !== away)
        await this.engine.replacePlayer({ gameId, playerId, successor });
      return true;
    } catch (error) {
      return (
        error instanceof CroupierError &&
        [Code.NOT_FOUND, Code.FAILED_PRECONDITION, Code.DATA_LOSS].includes(error.code)
      );
    }
  }
}
