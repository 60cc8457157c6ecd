// Cards, and fans of them.

import type { Card } from "../src/protocol.js";
import { h } from "./dom.js";
import { RANKS, cardName, suitOf } from "./words.js";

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
