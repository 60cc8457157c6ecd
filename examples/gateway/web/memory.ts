// What the page has seen of a game, beyond its latest state. It outlives a reload, which then resumes from it.

import type { GameEvent, View } from "../src/protocol.js";
import { type Proofs, followDeal } from "./proof.js";

export interface Memory {
  view?: View;
  /** Those who have left too. */
  names: Record<string, string>;
  /** The events of this round's latest move. */
  lastMove: GameEvent[];
  /** The latest round that was scored, and the events that ended it. */
  scored?: { round: number; events: GameEvent[] };
  proofs: Proofs;
  /** Who this page has played as. Somebody who resigns may go on as a spectator. */
  playerId?: string;
  /** Whether a rematch has been set up. It may have begun since. */
  rematch?: boolean;
}

export function blank(): Memory {
  return { names: {}, lastMove: [], proofs: { checks: [] } };
}

export function remember(memory: Memory, view: View): void {
  const { state, events } = view;
  if (!state) return;
  const ofGame = events.flatMap((event) => event.golf ?? event.hokm ?? event.pasur ?? []);
  for (const { id, name, bot } of state.players)
    memory.names[id] = name || (bot === "BOT_UNSPECIFIED" ? "Guest" : "Stand-in");
  if (ofGame.length > 0 || events.some((event) => event.roundStarted)) memory.lastMove = events;
  if (ofGame.some((event) => event.roundScored)) memory.scored = { round: state.round, events };
  followDeal(memory.proofs, state, events, memory.view?.state?.version ?? 0);
  memory.playerId ||= state.viewerId;
  memory.view = view;
}
