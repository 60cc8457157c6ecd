// Checks each deal by the method of docs/deals.md. A checker cannot take the engine's word, so this file, alone in the
// example, knows what is in each game's pack.

import { sha256 } from "../node_modules/@noble/hashes/sha2.js";
import type { Card, GameEvent, Proof, State } from "../src/protocol.js";
import { RANKS, SUITS, cardName } from "./cards.js";

const CHECKS_KEPT = 20;
/** The engine cuts under this id when nobody else has. */
export const ENGINE_CUTTER = "croupier:cut";

/** A card, if this viewer saw it, and where it went. The table's own cards go to nobody. */
interface Sighting {
  playerId?: string;
  position?: number;
  card?: Card | null;
}

/** One deal, as this page saw it from its commitment on. */
interface Deal {
  commitment: string;
  cuts: Proof["cuts"];
  /** Each card that came off the stock, in order. */
  taken: Sighting[];
  /** Cards that were later shown to have lain in a hand or a grid. */
  shown: Sighting[];
  /** Golf's discard pile, bottom card first. */
  pile: Card[];
  /** What became each new stock, and how many cards had been taken by then. */
  reshuffles: { cards: Card[]; after: number }[];
  /** Whether a card was dealt out of turn, or turned up where it had not been put. */
  astray?: boolean;
}

export interface Check {
  round: number;
  proof: Proof;
  ownCut?: string;
  /** Whether the page was there for the whole deal. */
  followed: boolean;
  faults: string[];
}

export interface Proofs {
  deal?: Deal;
  /** The latest cut of this page's that was accepted. */
  own?: { cut: string; commitment: string };
  checks: Check[];
  /** Whether versions have been skipped, which could have held a whole deal. */
  hadGap?: boolean;
}

const bytesOf = (base64: string): Uint8Array => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
const base64Of = (bytes: Uint8Array): string => btoa(String.fromCharCode(...bytes));
const isSame = (one?: Card | null, other?: Card | null): boolean =>
  Boolean(one && other && cardName(one) === cardName(other));

export function randomCut(): string {
  return base64Of(crypto.getRandomValues(new Uint8Array(16)));
}

function* words(seed: Uint8Array, shuffle: number): Generator<number, never> {
  const littleEndian = (value: number): number[] => [0, 8, 16, 24].map((shift) => value >>> shift);
  for (let block = 0; ; block++) {
    const digest = new DataView(
      sha256(Uint8Array.of(...seed, ...littleEndian(shuffle), ...littleEndian(block))).buffer,
    );
    for (let offset = 0; offset < 32; offset += 4) yield digest.getUint32(offset, true);
  }
}

function shuffled(pack: Card[], seed: Uint8Array, shuffle: number): Card[] {
  const [cards, source] = [[...pack], words(seed, shuffle)];
  for (let size = cards.length; size > 1; size--) {
    let product;
    do product = source.next().value * size;
    while (product % 2 ** 32 < 2 ** 32 % size);
    const other = Math.floor(product / 2 ** 32);
    [cards[size - 1], cards[other]] = [cards[other]!, cards[size - 1]!];
  }
  return cards;
}

function packOf({ golf, hokm, pasur, players }: State, seed: Uint8Array): Card[] {
  const deck = SUITS.flatMap((suit) => RANKS.map((rank) => ({ rank: `RANK_${rank}`, suit: `SUIT_${suit}` }) as Card));
  const { decks = 1, jokers } = golf?.rules ?? {};
  const jokerCount = jokers === "JOKERS_STANDARD" ? 2 * decks : jokers === "JOKERS_LUCKY_SWING" ? 1 : 0;
  const pack = [
    ...Array<Card[]>(decks).fill(deck).flat(),
    ...Array<Card>(jokerCount).fill({ rank: "RANK_JOKER", suit: "SUIT_UNSPECIFIED" }),
  ];
  const played = pack.filter((card) => !(hokm && players.length === 3 && cardName(card) === "two of hearts"));
  for (let shuffle = 0; ; shuffle++) {
    const cards = shuffled(played, seed, shuffle);
    const inPool = (rank: string): number =>
      cards.slice(4 * players.length, 4 * players.length + 4).filter((card) => card.rank === rank).length;
    const isMisdeal = inPool("RANK_JACK") > 0 || inPool("RANK_QUEEN") > 2 || inPool("RANK_KING") > 2;
    if (!pasur || !isMisdeal) return cards;
  }
}

function faultsOf(state: State, proof: Proof, deal: Deal, ownCut?: string): string[] {
  if (!proof.key) return ["The key of this deal was never shown."];
  const seed = sha256(
    Uint8Array.of(...bytesOf(proof.key), ...proof.cuts.flatMap(({ cut }) => [...sha256(bytesOf(cut))])),
  );
  const pack = packOf(state, seed);
  // A stock is renewed only when it has run out, so the stocks end to end are all the cards in the order taken.
  const stocks = deal.reshuffles.reduce(
    (before, { cards, after }, nth) => (after === before.length ? [...before, ...shuffled(cards, seed, nth + 1)] : []),
    pack,
  );
  const wasDealt = proof.pack.length > 0 || deal.taken.length > 0;
  const cameInOrder = deal.taken.every(({ card }, nth) => !card || isSame(card, stocks[nth]));
  const layThere = ({ playerId, position, card }: Sighting): boolean =>
    deal.taken.some(
      (place, nth) => place.playerId === playerId && place.position === position && isSame(pack[nth], card),
    );

  const faults = [];
  if (base64Of(sha256(bytesOf(proof.key))) !== deal.commitment)
    faults.push("The key is not the one that the engine committed to.");
  if (JSON.stringify(proof.cuts) !== JSON.stringify(deal.cuts)) faults.push("The cuts are not those that were made.");
  if (proof.cuts.length > 1 && proof.cuts.some(({ playerId }) => playerId === ENGINE_CUTTER))
    faults.push("The engine added a cut of its own to the players'.");
  if (ownCut && !proof.cuts.some(({ cut }) => cut === ownCut)) faults.push("Your cut was left out.");
  if (wasDealt && !pack.every((card, nth) => isSame(card, proof.pack[nth])))
    faults.push("The pack is not the one that the key and the cuts give.");
  if (deal.astray || !cameInOrder || !deal.shown.every(layThere))
    faults.push("The cards that you saw were not dealt from that pack.");
  return faults;
}

function undealt(commitment: string, cuts: Proof["cuts"] = []): Deal {
  return { commitment, cuts: [...cuts], taken: [], shown: [], pile: [], reshuffles: [] };
}

function conclude(proofs: Proofs, state: State, proof: Proof): void {
  const deal = proofs.deal ?? undealt(proof.commitment, proof.cuts);
  const ownCut = proofs.own?.commitment === deal.commitment ? proofs.own.cut : undefined;
  const faults = faultsOf(state, proof, deal, ownCut);
  const check = { round: state.round, proof, ownCut, followed: deal === proofs.deal, faults };
  proofs.checks = [check, ...proofs.checks.filter((old, nth) => nth < CHECKS_KEPT || old.faults.length > 0)];
  proofs.deal = undefined;
}

function notePile(deal: Deal, golf: NonNullable<GameEvent["golf"]>): void {
  const { pileStarted, cardDiscarded, cardSwapped, discardTaken, reshuffled } = golf;
  const [drawn, drawnCard] = [deal.taken.at(-1), (cardDiscarded ?? cardSwapped)?.card];
  // Everybody now sees what was drawn.
  if (drawn && drawnCard) deal.astray ||= !isSame((drawn.card ??= drawnCard), drawnCard);
  if (discardTaken && !isSame(deal.pile.pop(), discardTaken.card)) deal.astray = true;
  const laid = (pileStarted ?? cardDiscarded)?.card ?? (cardSwapped ?? discardTaken)?.discarded;
  if (laid) deal.pile.push(laid);
  if (reshuffled) deal.reshuffles.push({ cards: deal.pile.splice(0, deal.pile.length - 1), after: deal.taken.length });
}

function note(
  deal: Deal,
  { players, dealerIdx = 0 }: State,
  { cardsDealt, deckCut, playerReplaced, golf, hokm, pasur }: GameEvent,
): void {
  if (deckCut && deal.taken.length === 0) deal.cuts.push(deckCut);
  for (const sighting of playerReplaced ? [...deal.taken, ...deal.shown] : []) {
    if (sighting.playerId === playerReplaced?.playerId) sighting.playerId = playerReplaced?.successor?.id;
  }
  deal.astray ||= cardsDealt?.cards.some(
    ({ playerId }, nth) => playerId !== players[(dealerIdx + 1 + nth) % players.length]?.id,
  );
  if (golf) notePile(deal, golf);

  const answer = hokm?.offerKept ?? hokm?.offerDeclined;
  const taken = [
    ...(cardsDealt?.cards ?? []),
    ...(pasur?.poolLaid?.cards.map((card) => ({ card })) ?? []),
    golf?.pileStarted ?? golf?.cardDrawn ?? hokm?.cardOffered,
    answer && { playerId: answer.playerId, card: hokm?.offerKept?.thrown ?? hokm?.offerDeclined?.taken },
  ];
  deal.taken.push(...taken.flatMap((sighting) => (sighting ? { ...sighting } : [])));

  const placed = golf?.cardSwapped ?? golf?.discardTaken;
  const shown: Sighting | null | undefined =
    hokm?.cardPlayed ??
    pasur?.cardPlayed ??
    golf?.cardFlipped ??
    golf?.cardRevealed ??
    (placed && { ...placed, card: placed.discarded });
  // Only the first card to be seen at a place in a grid is the one that was dealt there.
  const isLater = ({ playerId, position }: Sighting): boolean =>
    golf !== undefined && playerId === shown?.playerId && position === shown?.position;
  if (shown && !deal.shown.some(isLater)) deal.shown.push({ ...shown });
}

/** `before` is the last version that this page saw, or 0. */
export function followDeal(proofs: Proofs, state: State, events: GameEvent[], before: number): void {
  const latest = state.dealProof;
  // A version comes with no events when it is the first that a watch sends, or is sent again.
  if (state.version !== before + Math.min(1, events.length)) {
    // A page that has just come can still follow a deal that is yet to be made, and check the pack of one that is over.
    proofs.hadGap ||= before > 0;
    proofs.deal = latest && state.phase === "PHASE_AWAITING_DEAL" ? undealt(latest.commitment, latest.cuts) : undefined;
    if (latest?.key) conclude(proofs, state, latest);
    return;
  }
  for (const event of events) {
    const { deal } = proofs;
    if (event.dealRevealed) conclude(proofs, state, event.dealRevealed);
    else if (deal && (event.dealCommitted ?? event.gameEnded)) conclude(proofs, state, { ...deal, key: "", pack: [] });
    else if (deal) note(deal, state, event);
    if (event.dealCommitted) proofs.deal = undealt(event.dealCommitted.commitment);
  }
  const { deal } = proofs;
  const hand = (state.hokm ?? state.pasur)?.hand ?? [];
  if (deal) deal.astray ||= !hand.every((card) => deal.taken.some((taken) => isSame(taken.card, card)));
}
