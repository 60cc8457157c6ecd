// Checks each deal by the method of docs/deals.md. A checker cannot take the engine's word, so this file, alone in the
// example, knows what is in each game's pack.

import { sha256 } from "../node_modules/@noble/hashes/sha2.js";
import type { Card, GameEvent, Proof, State } from "../src/protocol.js";
import { RANKS, SUITS, cardName } from "./cards.js";

const CHECKS_KEPT = 20;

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
  /** Each card that came off the stock, in order, up to any reshuffle. */
  taken: Sighting[];
  /** Cards that were later shown to have lain in a hand or a grid. */
  shown: Sighting[];
  reshuffled?: boolean;
  outOfTurn?: boolean;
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

function packOf({ golf, hokm, pasur, players }: State, { key, cuts }: Proof): Card[] {
  const deck = SUITS.flatMap((suit) => RANKS.map((rank) => ({ rank: `RANK_${rank}`, suit: `SUIT_${suit}` }) as Card));
  const { decks = 1, jokers } = golf?.rules ?? {};
  const jokerCount = jokers === "JOKERS_STANDARD" ? 2 * decks : jokers === "JOKERS_LUCKY_SWING" ? 1 : 0;
  const pack = [
    ...Array<Card[]>(decks).fill(deck).flat(),
    ...Array<Card>(jokerCount).fill({ rank: "RANK_JOKER", suit: "SUIT_UNSPECIFIED" }),
  ];
  const played = pack.filter((card) => !(hokm && players.length === 3 && cardName(card) === "two of hearts"));
  const seed = sha256(Uint8Array.of(...bytesOf(key), ...cuts.flatMap(({ cut }) => [...sha256(bytesOf(cut))])));
  for (let shuffle = 0; ; shuffle++) {
    const cards = shuffled(played, seed, shuffle);
    const inPool = (rank: string): number =>
      cards.slice(4 * players.length, 4 * players.length + 4).filter((card) => card.rank === rank).length;
    const isMisdeal = inPool("RANK_JACK") > 0 || inPool("RANK_QUEEN") > 2 || inPool("RANK_KING") > 2;
    if (!pasur || !isMisdeal) return cards;
  }
}

function check({ deal, own }: Proofs, state: State, proof: Proof): Check {
  const [pack, { commitment, cuts, taken = [], shown = [] } = { ...proof, taken: [], shown: [] }] = [
    packOf(state, proof),
    deal,
  ];
  const ownCut = own?.commitment === commitment ? own.cut : undefined;
  const layThere = ({ playerId, position, card }: Sighting): boolean =>
    taken.some((place, nth) => place.playerId === playerId && place.position === position && isSame(pack[nth], card));
  const claims = {
    "The key is not the one that the engine committed to.": base64Of(sha256(bytesOf(proof.key))) === commitment,
    "The cuts are not those that were made.": JSON.stringify(proof.cuts) === JSON.stringify(cuts),
    "Your cut was left out.": !ownCut || proof.cuts.some(({ cut }) => cut === ownCut),
    "The pack is not the one that the key and the cuts give.":
      proof.pack.length + taken.length === 0 || pack.every((card, nth) => isSame(card, proof.pack[nth])),
    "The cards that you saw were not dealt from that pack.":
      !deal?.outOfTurn && taken.every(({ card }, nth) => !card || isSame(card, pack[nth])) && shown.every(layThere),
  };
  const faults = Object.entries(claims).flatMap(([fault, holds]) => (holds ? [] : fault));
  return { round: state.round, proof, ownCut, followed: Boolean(deal), faults };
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
  deal.outOfTurn ||= cardsDealt?.cards.some(
    ({ playerId }, nth) => playerId !== players[(dealerIdx + 1 + nth) % players.length]?.id,
  );
  deal.reshuffled ||= Boolean(golf?.reshuffled);

  const answer = hokm?.offerKept ?? hokm?.offerDeclined;
  const taken = [
    ...(cardsDealt?.cards ?? []),
    ...(pasur?.poolLaid?.cards.map((card) => ({ card })) ?? []),
    golf?.pileStarted ?? golf?.cardDrawn ?? hokm?.cardOffered,
    answer && { playerId: answer.playerId, card: hokm?.offerKept?.thrown ?? hokm?.offerDeclined?.taken },
  ];
  if (!deal.reshuffled) deal.taken.push(...taken.flatMap((sighting) => (sighting ? { ...sighting } : [])));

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

/** `unbroken` is whether no version has been missed since the last. */
export function followDeal(proofs: Proofs, state: State, events: GameEvent[], unbroken: boolean): void {
  const conclude = (proof: Proof): void => {
    proofs.checks = [check(proofs, state, proof), ...proofs.checks].slice(0, CHECKS_KEPT);
    proofs.deal = undefined;
  };
  const shown = state.dealProof;
  if (!unbroken) {
    // A page that has just come can still follow a deal that is yet to be made, and check the pack of one that is over.
    const isToCome = shown && state.phase === "PHASE_AWAITING_DEAL";
    proofs.deal = isToCome ? { commitment: shown.commitment, cuts: [...shown.cuts], taken: [], shown: [] } : undefined;
    if (shown?.key) conclude(shown);
    return;
  }
  for (const event of events) {
    if (event.dealRevealed) conclude(event.dealRevealed);
    else if (event.dealCommitted)
      proofs.deal = { commitment: event.dealCommitted.commitment, cuts: [], taken: [], shown: [] };
    else if (proofs.deal) note(proofs.deal, state, event);
  }
}
