// Checks each deal by the method of docs/deals.md. A checker cannot take the engine's word, so this file, alone in the
// example, knows what is in each game's pack.

import { sha256 } from "../node_modules/@noble/hashes/sha2.js";
import type { Card, GameEvent, Proof, State } from "../src/protocol.js";
import { isSame } from "../src/states.js";
import { SHIPPED } from "./options.js";
import { shuffled } from "./shuffle.js";
import { type Trail, compare, follow, isPlace, newTrail } from "./trail.js";
import { RANKS, SUITS, cardName } from "./words.js";

const CHECKS_KEPT = 20;
/** The engine cuts under this id when nobody else has. */
export const ENGINE_CUTTER = "croupier:cut";
const DECK = SUITS.flatMap((suit) =>
  RANKS.map((rank) => cardName({ rank: `RANK_${rank}`, suit: `SUIT_${suit}` } as Card)),
);

interface Deal {
  round: number;
  commitment: string;
  cuts: Proof["cuts"];
  /** The pack that a game on the kit declared before the cuts. */
  declared?: string[];
  /** If this page has seen the deal from its commitment on. */
  trail?: Trail;
  proof?: Proof;
  /** Whether the first of the checks is this deal's. */
  isConcluded?: boolean;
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

export function randomCut(): string {
  return base64Of(crypto.getRandomValues(new Uint8Array(16)));
}

/** Deck after deck, and then the jokers. */
function inPackOrder(cards: string[]): string[] {
  const place = (name: string, nth: number): number =>
    name === "joker"
      ? Infinity
      : DECK.length * cards.slice(0, nth).filter((each) => each === name).length + DECK.indexOf(name);
  return cards
    .map((name, nth) => ({ name, place: place(name, nth) }))
    .sort((one, other) => one.place - other.place || 0)
    .map(({ name }) => name);
}

function packOf({ golf, hokm, pasur, kit, players }: State, declared: string[], seed: Uint8Array): string[] {
  const { decks = 1, jokers } = golf?.rules ?? {};
  const jokerCount = jokers === "JOKERS_STANDARD" ? 2 * decks : jokers === "JOKERS_LUCKY_SWING" ? 1 : 0;
  const pack = [...Array<string[]>(decks).fill(DECK).flat(), ...Array<string>(jokerCount).fill("joker")];
  const played =
    kit && !SHIPPED[kit.game]
      ? inPackOrder(declared)
      : pack.filter((name) => !(hokm && players.length === 3 && name === "two of hearts"));
  for (let shuffle = 0; ; shuffle++) {
    const cards = shuffled(played, seed, shuffle);
    const inPool = (rank: string): number =>
      cards.slice(4 * players.length, 4 * players.length + 4).filter((name) => name.startsWith(rank)).length;
    if (!pasur || !(inPool("jack") > 0 || inPool("queen") > 2 || inPool("king") > 2)) return cards;
  }
}

/** Whether every card that was seen came from a place that held it, and no two from one place. */
function bearsOut(trail: Trail, pack: string[], seed: Uint8Array, isOnKit: boolean): boolean {
  const [stocks, used] = [[pack], new Set<string>()];
  const cardAt = (place: string): string => {
    const [shuffle = 0, nth = 0] = place.split(":").map(Number);
    return stocks[shuffle]?.[nth] ?? "";
  };
  for (const held of trail.reshuffles) {
    const cards = held.map((each) => (isPlace(each) ? cardAt(each) : each));
    stocks.push(shuffled(isOnKit ? inPackOrder(cards) : cards, seed, stocks.length));
  }
  const narrowestFirst = trail.claims.toSorted((one, other) => one.places.length - other.places.length);
  const holds = narrowestFirst.every(({ name, places }) => {
    const place = places.find((each) => !used.has(each) && cardAt(each) === name);
    return place && used.add(place);
  });
  return holds && !trail.astray && (trail.size ?? pack.length) === pack.length;
}

function faultsOf(state: State, { commitment, cuts, declared, trail, proof }: Deal, ownCut?: string): string[] {
  if (!proof?.key) return ["The key of this deal was never shown."];
  const seed = sha256(
    Uint8Array.of(...bytesOf(proof.key), ...proof.cuts.flatMap(({ cut }) => [...sha256(bytesOf(cut))])),
  );
  const shown = proof.pack.map(cardName);
  const pack = packOf(state, declared ?? shown, seed);

  const faults = [];
  if (base64Of(sha256(bytesOf(proof.key))) !== commitment)
    faults.push("The key is not the one that the engine committed to.");
  if (!isSame(proof.cuts, cuts)) faults.push("The cuts are not those that were made.");
  if (proof.cuts.length > 1 && proof.cuts.some(({ playerId }) => playerId === ENGINE_CUTTER))
    faults.push("The engine added a cut of its own to the players'.");
  if (ownCut && !proof.cuts.some(({ cut }) => cut === ownCut)) faults.push("Your cut was left out.");
  if ((shown.length > 0 || trail?.size) && !isSame(pack, shown))
    faults.push("The pack is not the one that the key and the cuts give.");
  if (trail && !bearsOut(trail, pack, seed, Boolean(state.kit)))
    faults.push("The cards that you saw were not dealt from that pack.");
  return faults;
}

/** The deal's cards stay in sight after its proof, so it is checked again with each version until the next deal. */
function conclude(proofs: Proofs, state: State, deal: Deal): void {
  const ownCut = proofs.own?.commitment === deal.commitment ? proofs.own.cut : undefined;
  const proof = deal.proof ?? { commitment: deal.commitment, cuts: deal.cuts, key: "", pack: [] };
  let faults;
  try {
    faults = faultsOf(state, deal, ownCut);
  } catch {
    faults = ["Its key or one of its cuts cannot be read."];
  }
  const check = { round: deal.round, proof, ownCut, followed: Boolean(deal.trail && !deal.trail.lost), faults };
  const others = proofs.checks.slice(deal.isConcluded ? 1 : 0);
  proofs.checks = [check, ...others.filter((old, nth) => nth < CHECKS_KEPT || old.faults.length > 0)];
  deal.isConcluded = true;
}

/** `before` is the last version that this page saw, or 0. */
export function followDeal(proofs: Proofs, state: State, events: GameEvent[], before: number): void {
  const { round, dealProof: latest, phase } = state;
  // A version comes with no events when it is the first that a watch sends, or is sent again.
  const isInStep = state.version === before + Math.min(1, events.length);
  if (!isInStep) {
    // A page that has just come can still follow a deal that is yet to be made, and check the pack of one that is over.
    proofs.hadGap ||= before > 0;
    const trail = phase === "PHASE_AWAITING_DEAL" ? newTrail() : undefined;
    proofs.deal = latest
      ? { round, commitment: latest.commitment, cuts: [...latest.cuts], trail, proof: latest.key ? latest : undefined }
      : undefined;
  }
  for (const event of isInStep ? events : []) {
    const { deal } = proofs;
    if (event.dealCommitted) {
      if (deal && !deal.isConcluded) conclude(proofs, state, deal);
      proofs.deal = { round, commitment: event.dealCommitted.commitment, cuts: [], trail: newTrail() };
    } else if (deal) {
      if (event.dealRevealed) deal.proof ??= event.dealRevealed;
      if (event.deckCut && !deal.trail?.size) deal.cuts.push(event.deckCut);
      if (deal.trail) follow(deal.trail, state, events, event);
    }
  }
  const { deal } = proofs;
  if (!deal) return;
  if (state.kit?.pack.length && deal.cuts.length === 0) deal.declared ??= state.kit.pack.map(cardName);
  if (deal.trail) compare(deal.trail, state);
  if (deal.proof ?? phase === "PHASE_GAME_OVER") conclude(proofs, state, deal);
}
