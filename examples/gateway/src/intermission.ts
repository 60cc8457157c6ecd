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

/** The people at a table, if it is in a pause of ours. Seats may have changed since that began. */
async function peopleWaiting(engine: Engine, gameId: string): Promise<string[]> {
  const stateAt = async (version?: number) => (await answered(() => engine.getState({ gameId, version })))?.state;
  const now = await stateAt();
  let before = now;
  while (before?.paused) before = await stateAt(before.version - 1);
  const version = before?.version;
  if (!now?.paused || !version || !(await answered(() => pause(engine, gameId, version)))) return [];
  return now.players.flatMap(({ id, bot }) => (bot === "BOT_UNSPECIFIED" || now.autopilotIds.includes(id) ? id : []));
}

const resuming = new Set<string>();

/** Called as anybody comes to a table. The first of its people to return starts the wait for the others. */
export async function resumeOnceBack(
  engine: Engine,
  presence: Presence,
  gameId: string,
  playerId: string,
): Promise<void> {
  const [people, isHere] = [await peopleWaiting(engine, gameId), (id: string) => presence.isHere(gameId, id)];
  if (!people.includes(playerId) || resuming.has(gameId)) return;
  resuming.add(gameId);
  for (const since = Date.now(); !people.every(isHere) && Date.now() - since < AWAY_MS;) await sleep(LOOK_EVERY_MS);
  await sleep(MOMENT_MS);
  // The pause may be a player's by now. And with nobody here, the bots would play the game out.
  if ((await peopleWaiting(engine, gameId)).some(isHere)) await answered(() => engine.resumeGame({ gameId }));
  resuming.delete(gameId);
}
