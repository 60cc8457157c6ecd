// A player's costliest moves, once their game is over.

import type { Engine } from "./engine.js";
import { Refusal } from "./problems.js";
import type { Answer, State } from "./protocol.js";
import { isSame, ownMove } from "./states.js";

/** A smaller difference in the chance of winning is noise. */
const NOTICEABLE = 0.01;
const SHOWN = 5;

export async function review(engine: Engine, gameId: string, playerId: string, signal: AbortSignal): Promise<Answer> {
  if ((await engine.getState({ gameId })).state?.phase !== "PHASE_GAME_OVER")
    throw new Refusal("The game is not over.");
  const choices = [];
  let before: State | undefined;
  for await (const { state, events } of engine.watchGame({ gameId, playerId, afterVersion: 0 }, { signal })) {
    const move = events[0]?.actor === "ACTOR_PLAYER" && ownMove(before, events);
    if (before && move && before.legalMoves.length > 1) {
      const hint = await engine.suggestMove({ gameId, playerId, version: before.version });
      const [best, made] = [hint.choices[0], hint.choices.find((choice) => isSame(choice.move, move))];
      if (best && made) choices.push({ state: before, made, best, cost: best.winChance - made.winChance });
    }
    before = state ?? undefined;
  }
  const costly = choices.filter(({ cost }) => cost >= NOTICEABLE).sort((one, other) => other.cost - one.cost);
  return { review: { weighed: choices.length, costly: costly.slice(0, SHOWN) } };
}
