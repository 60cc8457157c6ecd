// What Hokm and Pasur share: hands, and dealing them.

import type { Card, HokmState, PasurState } from "../src/protocol.js";
import { type Look, cardElement, fan } from "./cards.js";
import type { Motion } from "./motion.js";
import type { Scene } from "./scene.js";
import { cardName } from "./words.js";

export const inHand = (card: Card): string => `hand ${cardName(card)}`;

function sizeOf({ state }: Scene, game: HokmState | PasurState, id: string): number {
  return game.handSizes[state.players.findIndex((player) => player.id === id)] ?? 0;
}

export function hand(
  scene: Scene,
  game: HokmState | PasurState,
  id: string,
  press: (card: Card) => Look["press"],
): HTMLElement {
  if (id === scene.state.viewerId)
    return fan(
      "hand.own",
      game.hand.map((card) => cardElement(card, { key: inHand(card), press: press(card) })),
    );
  const backs = Array.from({ length: sizeOf(scene, game, id) }, (_, nth) =>
    cardElement(null, { key: `back ${id} ${nth}` }),
  );
  return fan("hand", backs, `${backs.length} cards`);
}

export function animateDeal(scene: Scene, game: HokmState | PasurState, motion: Motion): void {
  const flights = scene.events.flatMap((event) => event.cardsDealt?.cards ?? []);
  for (const batch of scene.events.flatMap((event) => event.cardsDealt ?? [])) {
    for (const flight of batch.cards) {
      const { playerId, card } = flight;
      const toCome = flights.slice(flights.indexOf(flight)).filter((later) => later.playerId === playerId).length;
      const key = card ? inHand(card) : `back ${playerId} ${sizeOf(scene, game, playerId) - toCome}`;
      motion.fly(key, [`seat ${batch.dealerId}`], 45);
    }
    motion.pause(300);
  }
}
