// Hokm's table.

import type { Card, HokmState } from "../src/protocol.js";
import { cardElement, cardName, suitOf } from "./cards.js";
import { type Child, h } from "./dom.js";
import type { Motion } from "./motion.js";
import { type Layout, type Scene, nameOf, namesOf, seatsBySide } from "./table.js";

export function hokmLayout(scene: Scene, hokm: HokmState): Layout {
  const { state } = scene;
  return {
    title: "Hokm",
    progress: `Hand ${state.round} · first to ${hokm.rules?.targetPoints}`,
    clockwise: false,
    seat: (index) => {
      const { id } = state.players[index]!;
      const backs = Array.from({ length: hokm.handSizes[index] ?? 0 }, (_, nth) =>
        cardElement(null, { key: `back ${id} ${nth}` }),
      );
      return {
        cards:
          id === state.viewerId
            ? ownHand(scene, hokm)
            : h("div.hand", { role: "img", "aria-label": `${backs.length} cards` }, ...backs),
        notes: [id === hokm.hakemId && h("span.hakem", {}, "♛ Hakem")],
      };
    },
    middle: trick(scene, hokm),
    prompt: prompt(scene),
    scores: scores(scene, hokm),
    outcome: outcome(scene),
    animate: (motion) => animate(scene, hokm, motion),
  };
}

function ownHand({ state, play }: Scene, hokm: HokmState): HTMLElement {
  const element = (card: Card): HTMLElement => {
    const move = state.legalMoves.find(
      (each) => each.hokm?.playCard && cardName(each.hokm.playCard) === cardName(card),
    );
    return cardElement(card, {
      key: `hand ${cardName(card)}`,
      press: move && { does: "Play", action: () => play(move) },
    });
  };
  const hand = h("div.hand.own", {}, ...hokm.hand.map(element));
  hand.style.setProperty("--gaps", String(Math.max(1, hokm.hand.length - 1)));
  return hand;
}

/** A settled trick stays in sight until the next is led to. */
function trick({ state }: Scene, hokm: HokmState): HTMLElement {
  const settled = hokm.trick.length === 0;
  const places = Object.entries(seatsBySide(state, false)).map(([side, [index = 0]]) => {
    const id = state.players[index]?.id;
    const card = (settled ? hokm.lastTrick : hokm.trick).find(({ playerId }) => playerId === id)?.card;
    const element = cardElement(card ?? "none", { key: `trick ${id}` });
    element.classList.toggle("best", settled && id === hokm.lastTrickWinnerId);
    return h(`div.${side}`, {}, element);
  });
  return h(
    `div.trick.${settled ? "settled" : ""}`,
    { role: "group", "aria-label": settled ? "Last trick" : "Trick" },
    ...places,
  );
}

function prompt({ state, play }: Scene): Child[] {
  const suits = state.legalMoves.flatMap((move) => {
    if (!move.hokm?.selectTrump) return [];
    const { name, symbol, colour } = suitOf(move.hokm.selectTrump);
    return h(`button.action.suit.${colour}`, { "aria-label": name, "data-key": name, click: () => play(move) }, symbol);
  });
  if (suits.length > 0) return [h("span", {}, "Name trump"), ...suits];
  return state.legalMoves.length > 0 ? [h("span", {}, "Your turn: play a card")] : [];
}

function scores({ state }: Scene, hokm: HokmState): Child[] {
  const named = hokm.trump !== "SUIT_UNSPECIFIED";
  const { name, symbol, colour } = suitOf(hokm.trump);
  const rows = hokm.teams.map(({ playerIds, tricks, points }) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, ...playerIds.map((id) => nameOf(state, id))),
      h("td", {}, tricks),
      h("td.points", {}, points),
    ),
  );
  const head = h("tr", {}, ...["Team", "Tricks", "Points"].map((title) => h("th", { scope: "col" }, title)));
  return [
    h(
      "p.trump",
      {},
      h(`span.suit.${colour}`, { "aria-hidden": "true" }, named ? symbol : "?"),
      named ? `Trump: ${name}` : "No trump yet",
    ),
    h("table", {}, h("thead", {}, head), h("tbody", {}, ...rows)),
  ];
}

function outcome({ state, events }: Scene): Child[] {
  const scored = events.find((event) => event.hokm?.roundScored)?.hokm?.roundScored;
  if (!scored) return [];
  const { winnerIds, points, kotBonus } = scored;
  return [
    h(
      "p",
      {},
      kotBonus > 0 && "Kot! ",
      ...namesOf(state, winnerIds),
      ` take the hand, for ${points} ${points > 1 ? "points" : "point"}.`,
    ),
  ];
}

function animate({ state, events }: Scene, hokm: HokmState, motion: Motion): void {
  const flights = events.flatMap((event) => event.cardsDealt?.cards ?? []);
  for (const { cardsDealt, hokm: played } of events) {
    for (const flight of cardsDealt?.cards ?? []) {
      const { playerId, card } = flight;
      const held = hokm.handSizes[state.players.findIndex(({ id }) => id === playerId)] ?? 0;
      const toCome = flights.slice(flights.indexOf(flight)).filter((later) => later.playerId === playerId).length;
      motion.fly(
        card ? `hand ${cardName(card)}` : `back ${playerId} ${held - toCome}`,
        [`seat ${cardsDealt?.dealerId}`],
        45,
      );
    }
    if (cardsDealt) motion.pause(300);
    if (played?.cardPlayed?.card) {
      const { playerId, card } = played.cardPlayed;
      motion.fly(`trick ${playerId}`, [`hand ${cardName(card)}`, `seat ${playerId}`]);
    }
  }
}
