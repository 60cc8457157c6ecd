// Pauses the tables as the gateway stops, so that no clock plays for people who cannot, and resumes them once they are back.
//
// Nothing is written down. Each pause has a request id made from the game's version, and the engine answers a repeat of a
// request as it did the first time. So a repeat that succeeds shows that the pause is ours, and not a player's.

import { setTimeout as sleep } from "node:timers/promises";
import { CroupierError } from "croupier-client";
import { type Engine, OURS, reasonOf } from "./engine.js";
import { AWAY_MS, type Presence } from "./presence.js";

/** Once everybody is back, the time to look at the table. */
const MOMENT_MS = Math.min(3_000, AWAY_MS / 2);
const LOOK_EVERY_MS = 250;

function pause(engine: Engine, gameId: string, expectedVersion: number): Promise<unknown> {
  return engine.pauseGame({ gameId, expectedVersion, requestId: `shutdown ${expectedVersion}` });
}

async function unfinished(
  engine: Engine,
  pageToken = "",
): Promise<{ gameId: string; version: number; paused: boolean }[]> {
  const { games, nextPageToken } = await engine.listGames({ labels: OURS, finished: false, pageToken });
  return nextPageToken ? [...games, ...(await unfinished(engine, nextPageToken))] : games;
}

export async function pauseTables(engine: Engine): Promise<void> {
  const playing = (await unfinished(engine)).filter(({ paused }) => !paused);
  const outcomes = await Promise.allSettled(playing.map(({ gameId, version }) => pause(engine, gameId, version)));
  // Somebody may have moved meanwhile.
  const isLate = outcomes.some((each) => each.status === "rejected" && reasonOf(each.reason) === "VERSION_MISMATCH");
  if (isLate) await pauseTables(engine);
}

/** Tries `call` until the engine has answered it. It gives `undefined` for a refusal. */
async function answered<T>(call: () => Promise<T>): Promise<T | undefined> {
  for (; ; await sleep(LOOK_EVERY_MS)) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof CroupierError && error.isPassing)) return;
    }
  }
}

export async function resumeTables(engine: Engine, presence: Presence): Promise<void> {
  const resume = async (gameId: string, version: number): Promise<void> => {
    if (!(await answered(() => pause(engine, gameId, version - 1)))) return;
    // With nobody here, the bots would play the game out.
    while (presence.at(gameId).here === 0) await sleep(LOOK_EVERY_MS);
    for (const since = Date.now(); presence.at(gameId).missing > 0 && Date.now() - since < AWAY_MS;)
      await sleep(LOOK_EVERY_MS);
    await sleep(MOMENT_MS);
    // If play has gone on, a player resumed the game, and any pause is now theirs.
    const [then, now] = await Promise.all(
      [version, undefined].map((at) => answered(() => engine.getState({ gameId, version: at }))),
    );
    if (now?.state?.turn !== then?.state?.turn) return;
    await answered(() => engine.resumeGame({ gameId }));
  };
  for (const { gameId, version, paused } of (await answered(() => unfinished(engine))) ?? [])
    if (paused) void resume(gameId, version);
}
