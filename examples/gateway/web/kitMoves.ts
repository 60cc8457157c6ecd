// Choosing among a kit game's legal moves: cards are tapped, and whatever is left to choose is a button.

import type { KitMove__Output as KitMove } from "croupier-client/v1/KitMove";
import type { Card, KitState, Move } from "../src/protocol.js";
import { type Look } from "./cards.js";
import { type Child, button, h } from "./dom.js";
import { SHIPPED, titled } from "./options.js";
import type { Scene } from "./scene.js";
import { isClumsy } from "./taps.js";
import { SUITS, cardName, suitOf, the } from "./words.js";

/** A second copy of a card has a key of its own. */
export function keysOf(cards: Card[]): string[] {
  const names = cards.map(cardName);
  return names.map(
    (name, nth) => `card ${name}${"'".repeat(names.slice(0, nth).filter((each) => each === name).length)}`,
  );
}

const cardsOf = ({ kit }: Move): string[] => keysOf((kit as KitMove).cards);
const buttonOf = ({ kit }: Move): string => `${kit?.action} ${kit?.choice}`.trim().replaceAll("_", " ");

export function explain(move: Move): [string, string[]] {
  const { action, cards, choice } = move.kit as KitMove;
  const parts = [action, the(...cards), choice && cards.length > 0 ? `for ${choice}` : choice];
  return [parts.filter(Boolean).join(" ").replaceAll("_", " "), [...cardsOf(move), buttonOf(move)]];
}

/** If the cards of a pass or a discard are being gathered: what that is called, and how many are still to go. */
function gathering({ state }: Scene): { action: string; count: number; to?: string } | undefined {
  const { kit, legalMoves, viewerId, players, round } = state;
  const whole = SHIPPED[kit?.game ?? ""]?.whole;
  if (!whole || !legalMoves.every((move) => move.kit?.action === whole.action && move.kit.cards.length === 1)) return;
  const [, aside] = kit?.piles.filter(({ ownerId, lay }) => ownerId === viewerId && lay === "LAY_HAND") ?? [];
  const steps = whole.seats?.[(round - 1) % whole.seats.length];
  const to = steps && players[(players.findIndex(({ id }) => id === viewerId) + steps) % players.length]?.id;
  return { action: whole.action, count: whole.cards - (aside?.count ?? 0), to: to || undefined };
}

function movesWith({ state }: Scene, keys: string[]): Move[] {
  return state.legalMoves.filter((move) => keys.every((key) => cardsOf(move).includes(key)));
}

export function press(scene: Scene, key: string): Look["press"] {
  const [{ picked }, whole, [move]] = [scene, gathering(scene), movesWith(scene, [key])];
  const pressed = picked.includes(key);
  const action = (): void => {
    // A card that cannot go with those already picked starts afresh.
    const fits = whole ? picked.length < whole.count : movesWith(scene, [...picked, key]).length > 0;
    const keys = pressed ? picked : fits ? [...picked, key] : whole ? [...picked.slice(1), key] : [key];
    const [only, another] = movesWith(scene, keys);
    const isComplete = !whole && only && !another && cardsOf(only).length === keys.length;
    if (isComplete && (pressed || !isClumsy())) scene.play(only);
    else scene.pick(pressed ? picked.filter((each) => each !== key) : keys);
  };
  return move && { does: titled(move.kit?.action ?? ""), action, pressed: pressed || undefined };
}

export function prompt(scene: Scene, { stage }: KitState): Child[] {
  const [{ state, picked, play, who }, whole] = [scene, gathering(scene)];
  if (whole) {
    const [first, ...more] = picked.flatMap((key) => movesWith(scene, [key]));
    const send = button("action", titled(whole.action), () => play(first!, ...more), picked.length !== whole.count);
    const cards = whole.count > 1 ? `${whole.count} cards` : "one card";
    return [`Choose ${cards} to ${whole.action}${whole.to ? ` to ${who(whole.to)}` : ""}`, send];
  }
  const complete = movesWith(scene, picked).filter((move) => cardsOf(move).length === picked.length);
  if (picked.length > 0 && movesWith(scene, picked).length === 1 && complete[0])
    return [`Tap it again to ${explain(complete[0])[0]}`];
  const buttons = complete.map((move) => {
    const [choice, key] = [move.kit?.choice ?? "", buttonOf(move)];
    const attributes = { "data-key": key, "aria-label": titled(key), click: () => play(move) };
    const isAlone = complete.every((other) => !other.kit?.choice || other.kit.action === move.kit?.action);
    const { symbol, colour } = suitOf(choice);
    if (isAlone && SUITS.includes(choice.toUpperCase())) return h(`button.action.suit.${colour}`, attributes, symbol);
    return isAlone && choice
      ? h("button.action.choice", attributes, titled(choice))
      : h("button.action", attributes, titled(key));
  });
  const asked = complete.find((move) => move.kit?.choice)?.kit?.action;
  const withCards = state.legalMoves.find((move) => move.kit?.cards.length)?.kit?.action;
  if (picked.length > 0) return [complete.length > 0 ? "Now choose" : "Choose more cards", ...buttons];
  const task = asked ?? (withCards && `${withCards} a card`) ?? stage;
  return [task ? `Your turn: ${titled(task).toLowerCase()}` : "Your turn", ...buttons];
}
