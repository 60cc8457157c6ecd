// A card's face or back.

import type { Card } from "../src/protocol.js";
import { h } from "./dom.js";

const RANKS = "TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE TEN".split(" ");
// The variation selector keeps phones from drawing these as emoji.
const SYMBOLS: Record<string, string> = { clubs: "♣\ufe0e", diamonds: "♦\ufe0e", hearts: "♥\ufe0e", spades: "♠\ufe0e" };

export function suitOf(suit: string): { name: string; symbol: string; colour: string } {
  const name = suit.replace("SUIT_", "").toLowerCase();
  return { name, symbol: SYMBOLS[name] ?? "★", colour: name === "hearts" || name === "diamonds" ? "red" : "" };
}

export function cardName(card: Card): string {
  const rank = card.rank.replace("RANK_", "").toLowerCase();
  return rank === "joker" ? rank : `${rank} of ${suitOf(card.suit).name}`;
}

export interface Look {
  key?: string;
  /** Makes it a button. `does` says what a press will do. */
  press?: { does: string; action: () => void; pressed?: boolean };
}

/** `null` is a card face down, and "none" an empty place. */
export function cardElement(card: Card | null | "none", { key, press }: Look = {}): HTMLElement {
  const name = card === "none" ? "no card" : card ? cardName(card) : "face down";
  const element = h(`${press ? "button" : "span"}.card`, {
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
  const index = rank === "JOKER" ? "JK" : RANKS.includes(rank) ? RANKS.indexOf(rank) + 2 : rank[0];
  element.classList.add("face", colour || "black");
  element.append(h("b", {}, index, h("i", {}, symbol)), h("i", {}, symbol));
  return element;
}
