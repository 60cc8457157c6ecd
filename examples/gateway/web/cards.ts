// Cards, and fans of them.

import type { Card } from "../src/protocol.js";
import { h } from "./dom.js";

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

export interface Look {
  key?: string;
  /** Makes it a button. `does` says what a press will do. */
  press?: { does: string; action: () => void; pressed?: boolean };
  /** Draws the eye to it. */
  marked?: boolean;
}

/** `null` is a card face down, and "none" an empty place. */
export function cardElement(card: Card | null | "none", { key, press, marked }: Look = {}): HTMLElement {
  const name = card === "none" ? "no card" : card ? cardName(card) : "face down";
  const element = h(`${press ? "button" : "span"}.card.${marked ? "marked" : ""}`, {
    "data-key": key,
    role: press ? undefined : "img",
    "aria-label": press ? `${press.does}: ${name}` : name,
    "aria-pressed": press?.pressed?.toString(),
    click: press?.action,
  });
  if (!card || card === "none") {
    element.classList.add(card ?? "back");
    return element;
  }
  const rank = card.rank.replace("RANK_", "");
  const { symbol, colour } = suitOf(card.suit);
  const index = rank === "JOKER" ? "JK" : RANKS.indexOf(rank) < 9 ? RANKS.indexOf(rank) + 2 : rank[0];
  element.classList.add("face", colour);
  element.append(h("b", {}, index, h("i", {}, symbol)), h("i", {}, symbol));
  return element;
}

/** Cards that overlap as far as they must to fit. */
export function fan(look: string, cards: HTMLElement[], label?: string): HTMLElement {
  const element = h(`div.fan.${look}`, { role: label && "img", "aria-label": label }, ...cards);
  const gaps = (rows: number): string => String(Math.max(1, Math.ceil(cards.length / rows) - 1));
  element.style.setProperty("--gaps", gaps(1));
  element.style.setProperty("--gaps-if-narrow", gaps(cards.length > 7 ? 2 : 1));
  return element;
}

/** Cards to be looked at, under a caption. Nothing, if there are none. */
export function spread(caption: string, cards: (Card | null)[] = [], look = "spread"): HTMLElement | false {
  const all = cards.map((card) => cardElement(card));
  const row = look === "grid" ? h("div.grid", {}, ...all) : fan(look, all);
  return cards.length > 0 && h("figure.shown", {}, h("figcaption", {}, caption), row);
}
