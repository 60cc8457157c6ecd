// Follows every card of a deal through its events, and holds each state that is drawn to where they have got to.
// What it cannot know until the pack is revealed, it writes down as a claim.

import type { Card, GameEvent, State } from "../src/protocol.js";
import { moverOf } from "../src/states.js";
import { cardName } from "./words.js";

/** What a card may be: names, or places such as "0:12", the thirteenth card of the first shuffle. */
type Held = string[];
type Place = { name: string; ownerId: string } | null | undefined;

export interface Trail {
  /** By name and owner, each from its bottom card. */
  piles: Record<string, Held[]>;
  /** Each says that a card came from one of these places. */
  claims: { name: string; places: string[] }[];
  /** What each reshuffle began with. */
  reshuffles: string[][];
  /** Who played each card of a trick, as "name id". */
  plays: string[];
  /** How many cards the pack was said to have. */
  size?: number;
  /** Whether a card was somewhere that it had not been put. */
  astray?: boolean;
  /** Whether the rules did something that cannot be followed. */
  lost?: boolean;
}

export const newTrail = (): Trail => ({ piles: {}, claims: [], reshuffles: [], plays: [] });
export const isPlace = (held: string): boolean => held.includes(":");
const at = (place: Place): string => `${place?.name} ${place?.ownerId}`.trim();
const hasOrder = ({ lay }: { lay: string }): boolean => lay !== "LAY_HAND" && lay !== "LAY_HEAP";
const places = (shuffle: number, count: number): Held[] =>
  Array.from({ length: count }, (_, nth) => [`${shuffle}:${count - 1 - nth}`]);

/** After this, any of them may be any of the others. */
function mix(cards: Held[]): void {
  const all = [...new Set(cards.flat())];
  for (const held of cards) held.splice(0, held.length, ...all);
}

function take(trail: Trail, from: string, card: Card | null | undefined, fromTop: boolean): Held {
  const pile = (trail.piles[from] ??= []);
  const [name, open] = [card && cardName(card), fromTop ? pile.slice(-1) : pile];
  const unknown = name ? open.filter((held) => held.length > 1 || isPlace(held[0]!)) : open;
  const known = open.findLast((held) => held.length === 1 && held[0] === name);
  if (!known) mix(unknown);
  const held = known ?? unknown.at(-1);
  if (held) pile.splice(pile.indexOf(held), 1);
  else trail.astray = true;
  if (held && name && !held.includes(name)) trail.claims.push({ name, places: held.filter(isPlace) });
  return name ? [name] : (held ?? []);
}

function reshuffle(trail: Trail, cards: Held[]): Held[] {
  trail.reshuffles.push(cards.flat());
  if (cards.every((held) => held.length === 1)) return places(trail.reshuffles.length, cards.length);
  trail.lost = true;
  mix(cards);
  return cards;
}

export function follow(trail: Trail, state: State, events: GameEvent[], event: GameEvent): void {
  const [{ piles }, { players, dealerIdx = 0 }, { golf, hokm, pasur, kit }] = [trail, state, event];
  const move = (from: string, to: string, card?: Card | null, fromTop = from === "stock"): void => {
    const held = take(trail, from, card, fromTop);
    (piles[to] ??= []).push(held);
  };
  const slot = (it: { playerId: string; position?: number }): string => `slot${it.position} ${it.playerId}`;

  if (event.packGathered) piles.stock = places(0, (trail.size = event.packGathered.cardCount));
  const { playerId: leaver, successor } = event.playerReplaced ?? {};
  if (successor && successor.id !== leaver) {
    const renamed = (key: string): string =>
      key.endsWith(` ${leaver}`) ? key.slice(0, -leaver!.length) + successor.id : key;
    trail.piles = Object.fromEntries(Object.entries(piles).map(([key, pile]) => [renamed(key), pile]));
    trail.plays = trail.plays.map(renamed);
  }
  for (const [nth, flight] of (event.cardsDealt ?? kit?.cardsDealt)?.cards.entries() ?? []) {
    trail.astray ||= flight.playerId !== players[(dealerIdx + 1 + nth) % players.length]?.id;
    const name = kit?.cardsDealt?.pile ?? "hand";
    const isOfSide = state.kit?.piles.some((pile) => pile.name === name && pile.ofSide);
    const owner = state.kit?.sides.find(({ playerIds }) => isOfSide && playerIds.includes(flight.playerId))
      ?.playerIds[0];
    move("stock", state.golf ? slot(flight) : `${name} ${owner ?? flight.playerId}`, flight.card);
  }

  const [turned, placed] = [golf?.cardFlipped ?? golf?.cardRevealed, golf?.cardSwapped ?? golf?.discardTaken];
  if (golf?.pileStarted) move("stock", "pile", golf.pileStarted.card);
  if (golf?.cardDrawn) move("stock", "drawn", golf.cardDrawn.card);
  if (golf?.cardDiscarded) move("drawn", "pile", golf.cardDiscarded.card, true);
  if (golf?.discardTaken) move("pile", "drawn", golf.discardTaken.card, true);
  if (placed) move(slot(placed), "pile", placed.discarded);
  if (placed) move("drawn", slot(placed), placed.card, true);
  if (turned) move(slot(turned), slot(turned), turned.card);
  if (golf?.reshuffled) {
    trail.astray ||= piles.stock?.length !== 0;
    piles.stock = reshuffle(trail, piles.pile?.splice(0, piles.pile.length - 1) ?? []);
  }

  const { cardPlayed: played, cardLaidAside: aside, offerKept: kept, offerDeclined: declined } = hokm ?? {};
  if (played) move(`hand ${played.playerId}`, "trick", played.card);
  if (played?.card) trail.plays.push(`${cardName(played.card)} ${played.playerId}`);
  if (hokm?.trickWon) [piles.last, piles.trick] = [piles.trick ?? [], []];
  if (aside) move(`hand ${aside.playerId}`, `thrown ${aside.playerId}`, aside.card);
  if (hokm?.cardOffered) move("stock", "offered", hokm.cardOffered.card);
  const answerer = (kept ?? declined)?.playerId;
  if (answerer) move("offered", `${kept ? "hand" : "thrown"} ${answerer}`);
  if (answerer) move("stock", `${kept ? "thrown" : "hand"} ${answerer}`, kept?.thrown ?? declined?.taken);

  const { playerId, card, captured = pasur?.poolSwept?.cards ?? [] } = pasur?.cardPlayed ?? {};
  for (const laid of pasur?.poolLaid?.cards ?? []) move("stock", "pool", laid);
  for (const taken of captured) move("pool", "captured", taken);
  if (card) move(`hand ${playerId}`, captured.length > 0 ? "captured" : "pool", card);

  const { cardsMoved: moved, cardsShown: shown, pileShuffled: shuffled } = kit ?? {};
  trail.lost ||= moved?.from?.name === "stock" && !moved.fromTop;
  for (let nth = 0; moved && nth < moved.count; nth++)
    move(at(moved.from), at(moved.to), moved.cards[nth], moved.fromTop);
  for (const each of moved?.cards ?? [])
    trail.plays.push(`${cardName(each)} ${moved?.from?.ownerId || moverOf(events)}`);
  const isOrdered = state.kit?.piles.some((pile) => at(pile) === at(shown?.pile) && hasOrder(pile));
  // Nothing says where in an ordered pile the cards that are shown lie.
  if (shown?.cards.length && isOrdered) trail.lost = true;
  else if (shown) look(trail, at(shown.pile), shown.cards, false);
  if (shuffled) piles[at(shuffled.pile)] = reshuffle(trail, piles[at(shuffled.pile)] ?? []);
}

/** With `inOrder`, `cards` must be the top of the pile, just as they are listed. */
function look(trail: Trail, place: string, cards: (Card | null)[], inOrder: boolean): void {
  const seen = cards.toReversed().flatMap((card) => (card ? [take(trail, place, card, inOrder)] : []));
  trail.piles[place]?.push(...seen.reverse());
}

/** Every card that the page draws from `state` must be where the events have put it, and none of those may be missing. */
export function compare(trail: Trail, { viewerId, phase, golf, hokm, pasur, kit }: State): void {
  const isInPlay = !["PHASE_AWAITING_DEAL", "PHASE_ROUND_OVER", "PHASE_GAME_OVER"].includes(phase);
  const all = (place: string, cards: (Card | null)[], inOrder = false, count = cards.length): void => {
    trail.astray ||= isInPlay && count !== (trail.piles[place]?.length ?? 0);
    look(trail, place, cards, inOrder);
  };
  const trick = (place: string, plays: { playerId: string; card: Card | null }[]): void => {
    const cards = plays.map(({ card }) => card);
    all(place, cards, true);
    trail.astray ||= plays.some(
      ({ playerId, card }) => playerId && !trail.plays.includes(`${cardName(card ?? {})} ${playerId}`),
    );
  };
  for (const { playerId, slots } of golf?.grids ?? []) {
    slots.forEach(({ card }, position) => look(trail, `slot${position} ${playerId}`, [card], true));
  }
  look(trail, "pile", [golf?.discardTop ?? null], true);
  look(trail, "drawn", [golf?.drawnCard ?? null], true);
  look(trail, "offered", [hokm?.offeredCard ?? null], true);
  if (viewerId && (hokm ?? pasur)) all(`hand ${viewerId}`, (hokm ?? pasur)!.hand);
  if (viewerId && hokm) all(`thrown ${viewerId}`, hokm.thrownCards);
  if (hokm) trick("trick", hokm.trick);
  if (hokm) trick("last", hokm.lastTrick);
  if (pasur) all("pool", pasur.pool);
  for (const pile of kit?.piles ?? []) {
    if (pile.lay !== "LAY_TRICK") all(at(pile), pile.cards, hasOrder(pile), pile.count);
    else
      trick(
        at(pile),
        pile.cards.map((card, nth) => ({ card, playerId: pile.playedBy[nth] ?? "" })),
      );
  }
}
