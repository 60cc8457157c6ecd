// The library's client, with what this gateway adds: whether the engine is up, its games, and spectating for those with no seat.

import { setTimeout as sleep } from "node:timers/promises";
import { Client, CroupierError } from "croupier-client";
import type { Described, State, View } from "./protocol.js";
import { plain } from "./states.js";

const CHECK_EVERY_MS = 500;

/** Marks this gateway's games among any others on the engine. */
export const OURS = { gateway: "example" };

export function reasonOf(error: unknown): string {
  return error instanceof CroupierError ? error.reason : "";
}

export class Engine extends Client {
  /** Whether it answered the latest of `keepChecking`'s calls. */
  isUp = true;
  /** As it last described them. */
  games: Described[] = [];
  readonly #impatient: Client;

  constructor(address: string, token?: string) {
    // Somebody is waiting for each call, so it is soon given up.
    super(address, { token, timeoutMs: 3_000, patienceMs: 4_000 });
    this.#impatient = new Client(address, { token, timeoutMs: 3_000, patienceMs: 0 });
  }

  /** A quiet watch cannot tell a quiet table from an engine that has frozen, so this asks. */
  async keepChecking(changed: (cause?: unknown) => void): Promise<never> {
    for (;;) {
      const cause = await this.#check().catch((error: unknown) => error);
      if (this.isUp !== !cause) {
        this.isUp = !cause;
        changed(cause);
      }
      await sleep(CHECK_EVERY_MS);
    }
  }

  async #check(): Promise<void> {
    await this.#impatient.listGames({ labels: OURS, finished: false, pageSize: 1 });
    this.games = (await this.#impatient.describeGames({})).games.map((game) => ({
      ...game,
      options: game.options.map(({ defaultValue, ...option }) => ({ ...option, usual: plain(defaultValue) })),
    }));
  }

  async hasTable(table: string): Promise<boolean> {
    return (await this.listGames({ labels: { table } })).games.length > 0;
  }

  /** Only the first version has everybody: whoever leaves or resigns may lose their seat. */
  async firstPlayers(gameId: string): Promise<State["players"]> {
    return (await this.getState({ gameId, version: 1 })).state?.players ?? [];
  }

  /**
   * Each version after `afterVersion`, or from the present one, until the game ends or `signal` aborts.
   * A version comes again, with no events, when an outage has moved its deadline.
   * Somebody who has no seat, or leaves theirs, watches as a spectator.
   */
  async *watch(
    gameId: string,
    playerId: string,
    afterVersion: number | undefined,
    signal: AbortSignal,
  ): AsyncGenerator<View> {
    try {
      for await (const view of this.watchGame({ gameId, playerId, afterVersion, deadlineUpdates: true }, { signal })) {
        afterVersion = view.state?.version;
        yield view;
      }
    } catch (error) {
      if (reasonOf(error) !== "PLAYER_NOT_FOUND") throw error;
    }
    if (playerId) yield* this.watch(gameId, "", afterVersion, signal);
  }
}
