// Piles that no game in this repository has, but that a team's own may.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Card, GameEvent, State } from "../src/protocol.js";
import { compare, follow, newTrail } from "../web/trail.js";

const cardOf = (rank: string) => ({ rank: `RANK_${rank}`, suit: "SUIT_CLUBS" }) as Card;
const [KING, TWO, NINE] = [cardOf("KING"), cardOf("TWO"), cardOf("NINE")];
const [STOCK, OPEN] = ["stock", "open"].map((name) => ({ name, ownerId: "" }));

/** A king, a two and a nine go to an open pile. Then come the other events, and a state that lists `cards` there. */
function trailOf(lay: string, cards: Card[], ...others: object[]) {
  const piles = [{ ...OPEN, lay, cards, count: 3 }];
  const state = { phase: "PHASE_PLAYING", players: [], kit: { piles } } as unknown as State;
  const events = [
    { packGathered: { cardCount: 52 } },
    { kit: { cardsMoved: { from: STOCK, to: OPEN, count: 3, cards: [KING, TWO, NINE], fromTop: true } } },
    ...others,
  ] as GameEvent[];
  const trail = newTrail();
  for (const event of events) follow(trail, state, events, event);
  compare(trail, state);
  // The three cards from the stock are three claims on the pack. Any more would be a card from nowhere.
  return { isWrong: Boolean(trail.astray) || trail.claims.length > 3, isLost: Boolean(trail.lost) };
}

for (const lay of ["LAY_STACK", "LAY_ROW"]) {
  void test(`a ${lay} that is all in sight must be listed in its order`, () => {
    assert.equal(trailOf(lay, [KING, TWO, NINE]).isWrong, false);
    assert.equal(trailOf(lay, [KING, NINE, TWO]).isWrong, true);
    assert.equal(trailOf(lay, [TWO, KING, NINE]).isWrong, true);
  });
}

void test("a heap may be listed in any order, but with no other card", () => {
  assert.equal(trailOf("LAY_HEAP", [TWO, NINE, KING]).isWrong, false);
  assert.equal(trailOf("LAY_HEAP", [TWO, NINE, cardOf("ACE")]).isWrong, true);
});

void test("a card that is shown from somewhere in a stack is not called checked, nor taken for a fault", () => {
  const shown = { kit: { cardsShown: { pile: OPEN, cards: [KING] } } };
  assert.deepEqual(trailOf("LAY_STACK", [KING, TWO, NINE], shown), { isWrong: false, isLost: true });
});

void test("cards that are drawn from the top of the stock are each held to their own place in the pack", () => {
  const events = [
    { packGathered: { cardCount: 52 } },
    { kit: { cardsMoved: { from: STOCK, to: OPEN, count: 2, cards: [KING, TWO], fromTop: true } } },
  ] as GameEvent[];
  const trail = newTrail();
  for (const event of events) follow(trail, { players: [] } as unknown as State, events, event);
  assert.deepEqual(trail.claims, [
    { name: "king of clubs", places: ["0:0"] },
    { name: "two of clubs", places: ["0:1"] },
  ]);
});
