// What the page has seen of a game, beyond its latest state. It outlives a reload, which then resumes from it.

import type { GameEvent, State, View } from "../src/protocol.js";
import { playOf } from "../src/states.js";
import { type Proofs, followDeal } from "./proof.js";
import { type Trick, trickTaken } from "./tricks.js";

export interface Memory {
  view?: View;
  /** Who began the game, in their seats. */
  began?: State["players"];
  /** Those who have left too. */
  names: Record<string, string>;
  /** The events of this round's latest move. */
  lastMove: GameEvent[];
  /** The latest round that was scored, as it ended. */
  scored?: { state: State; events: GameEvent[] };
  /** This round's latest whole trick, in a game on the kit. */
  trick?: Trick;
  /** The moves that were made for this player, in words, and whether a deal has failed its check. Both stay until they are read. */
  unread: { moves: string[]; failure?: boolean };
  proofs: Proofs;
  /** Who this page has played as. Somebody who resigns may go on as a spectator. */
  playerId?: string;
  /** Whether a rematch has been set up. It may have begun since. */
  rematch?: boolean;
}

export function blank(): Memory {
  return { names: {}, lastMove: [], unread: { moves: [] }, proofs: { checks: [] } };
}

export function remember(memory: Memory, view: View): void {
  const { state, events } = view;
  if (!state) return;
  const [ofGame, before] = [events.flatMap((event) => playOf(event) ?? []), memory.view?.state];
  for (const { id, name } of memory.began ?? []) memory.names[id] ||= name;
  for (const [nth, { id, name, bot }] of state.players.entries()) {
    const standIn = `${memory.began?.[nth]?.name || `Seat ${nth + 1}`}'s stand-in`;
    memory.names[id] = name || (bot === "BOT_UNSPECIFIED" ? "Guest" : standIn);
  }
  if (ofGame.length > 0 || events.some((event) => event.roundStarted)) memory.lastMove = events;
  if (ofGame.some((event) => event.roundScored)) memory.scored = { state, events };
  const isNewDeal = events.length === 0 || events.some((event) => event.roundStarted ?? event.packGathered);
  memory.trick = trickTaken(before, state, events) ?? (isNewDeal ? undefined : memory.trick);
  const failures = (): number => memory.proofs.checks.filter(({ faults }) => faults.length > 0).length;
  const failedBefore = failures();
  followDeal(memory.proofs, state, events, before?.version ?? 0);
  memory.unread.failure ||= failures() > failedBefore;
  memory.playerId ||= state.viewerId;
  memory.view = view;
}
