// Cards in words.

import type { Card } from "../src/protocol.js";

export const RANKS = "TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE TEN JACK QUEEN KING ACE".split(" ");
export const SUITS = ["CLUBS", "DIAMONDS", "HEARTS", "SPADES"];
// The variation selector keeps phones from drawing these as emoji.
const SYMBOLS: Record<string, string> = { clubs: "♣\ufe0e", diamonds: "♦\ufe0e", hearts: "♥\ufe0e", spades: "♠\ufe0e" };

export function suitOf(suit: string): { name: string; symbol: string; colour: string } {
  const name = suit.replace("SUIT_", "").toLowerCase();
  return { name, symbol: SYMBOLS[name] ?? "★", colour: name === "hearts" || name === "diamonds" ? "red" : "black" };
}

export function cardName({ rank = "RANK_UNSPECIFIED", suit = "SUIT_UNSPECIFIED" }: Partial<Card>): string {
  const name = rank.replace("RANK_", "").toLowerCase();
  return name === "joker" ? name : `${name} of ${suitOf(suit).name}`;
}

/** "a", "a and b", "a, b and c". */
export function and(parts: string[]): string {
  return new Intl.ListFormat("en-GB").format(parts);
}

export function the(...cards: (Card | null | undefined)[]): string {
  return and(cards.flatMap((card) => (card ? `the ${cardName(card)}` : [])));
}
