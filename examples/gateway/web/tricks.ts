// A trick on the table, as Hokm and the games on the kit have it.

import type { Card, GameEvent, State } from "../src/protocol.js";
import { moverOf } from "../src/states.js";
import { cardElement } from "./cards.js";
import { button, h, sheet } from "./dom.js";
import type { Scene } from "./scene.js";
import { seatsBySide } from "./table.js";

/** How long a whole trick stays on the table before the next is shown. */
export const TRICK_MS = 1_600;

export interface Trick {
  plays: { playerId: string; card: Card | null }[];
  /** Once it has been taken. It has both partners if there is no telling which. */
  takers: string[];
}

/** A trick that has been taken stays in sight, dimmed, until the next is led to. */
export function trickElement({ state }: Scene, { plays, takers }: Trick, clockwise: boolean): HTMLElement {
  const place = (id: string): HTMLElement => {
    const card = plays.findLast(({ playerId }) => playerId === id)?.card;
    return cardElement(card ?? "none", { key: `trick ${id}`, marked: takers.includes(id) });
  };
  const places = Object.entries(seatsBySide(state, clockwise)).map(([side, ids]) =>
    h(`div.${side}`, {}, ...ids.map(place)),
  );
  const isTaken = takers.length > 0;
  return h(
    `div.trick.${isTaken ? "settled" : ""}`,
    { role: "group", "aria-label": isTaken ? "Last trick" : "Trick" },
    ...places,
  );
}

export function lastTrickButton({ who }: Scene, { plays, takers }: Trick = { plays: [], takers: [] }): HTMLElement {
  const played = plays.map(({ playerId, card }) =>
    h("figure", {}, cardElement(card, { marked: takers.includes(playerId) }), h("figcaption", {}, who(playerId))),
  );
  const content = [h("div.piles", {}, ...played), h("p", {}, `${who(...takers)} took it.`)];
  return button(
    "plain",
    "Last trick",
    () => sheet("Last trick", () => content.map((each) => each.cloneNode(true))),
    plays.length === 0,
  );
}

/** The kit clears a trick in the change that completes it, so the whole of it is in no state. */
export function trickTaken(
  before: State | null | undefined,
  { kit, waitingFor }: State,
  events: GameEvent[],
): Trick | undefined {
  const pile = before?.kit?.piles.find(({ lay }) => lay === "LAY_TRICK");
  const moves = events.flatMap((event) => event.kit?.cardsMoved ?? []);
  const to = pile && moves.find(({ from }) => from?.name === pile.name)?.to;
  if (!pile || !to?.ownerId) return;
  const added = moves.flatMap((move) => (move.to?.name === pile.name ? move.cards : []));
  const plays = [...pile.cards, ...added].map((card, nth) => ({
    card,
    playerId: pile.playedBy[nth] ?? moverOf(events) ?? "",
  }));
  const isOfSide = kit?.piles.some(({ name, ofSide }) => name === to.name && ofSide);
  const side = kit?.sides.find(({ playerIds }) => isOfSide && playerIds.includes(to.ownerId))?.playerIds ?? [
    to.ownerId,
  ];
  // Whoever takes a trick leads to the next.
  const leader = side.filter((id) => waitingFor.includes(id));
  return { plays, takers: leader.length === 1 ? leader : side };
}
