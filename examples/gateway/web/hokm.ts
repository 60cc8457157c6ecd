// Hokm's table.

import type { Card, GameEvent, HokmState, Move } from "../src/protocol.js";
import { type Look, cardElement, spread } from "./cards.js";
import { type Child, button, h, sheet, table } from "./dom.js";
import { animateDeal, hand, inHand } from "./hands.js";
import type { Motion } from "./motion.js";
import type { Layout, Scene } from "./scene.js";
import { isClumsy } from "./taps.js";
import { TRICK_MS, type Trick, lastTrickButton, trickElement } from "./tricks.js";
import { cardName, suitOf, the } from "./words.js";

const CALLS: Record<string, string> = {
  NO_TRUMP_SARAS: "Saras: highest wins",
  NO_TRUMP_NARAS: "Naras: lowest wins",
  NO_TRUMP_TAK_NARAS: "Tak naras: lowest wins, ace low",
};

export function hokmLayout(scene: Scene, hokm: HokmState): Layout {
  return {
    progress: `Hand ${scene.state.round} · to ${hokm.rules?.targetPoints}`,
    clockwise: false,
    seat: (id) => ({
      cards: hand(scene, hokm, id, (card) => press(scene, card)),
      notes: [id === hokm.hakemId && h("span.hakem", {}, "♛ Hakem")],
    }),
    middle: scene.state.phase === "PHASE_DRAWING" ? drawing(hokm) : trickElement(scene, trick(hokm), false),
    prompt: prompt(scene, hokm),
    summary: summary(scene, hokm),
    outcome: (events) => outcome(scene, events),
    glimpse: ({ hokm }) => [
      spread(
        "On the table",
        hokm?.trick.map(({ card }) => card),
      ),
      spread("You held", hokm?.hand),
    ],
    tell: (event) => tell(scene, event),
    explain,
    animate: (motion) => animate(scene, hokm, motion),
  };
}

function press({ state, picked, pick, play }: Scene, card: Card): Look["press"] {
  const move = state.legalMoves.find((each) => explain(each)[1].includes(inHand(card)));
  const pressed = picked.includes(inHand(card));
  const action = (): void => (isClumsy() && !pressed ? pick([inHand(card)]) : play(move!));
  return move && { does: move.hokm?.discard ? "Lay aside" : "Play", action, pressed: pressed || undefined };
}

function drawing({ deckCount, offeredCard }: HokmState): HTMLElement {
  const place = (caption: string, card: HTMLElement): HTMLElement =>
    h("figure", {}, card, h("figcaption", {}, caption));
  const offered = cardElement(offeredCard, { key: "offered" });
  return h(
    "div.piles",
    {},
    place(`Deck ${deckCount - 1}`, cardElement(null, { key: "deck" })),
    place("On offer", offered),
  );
}

function lastTrick({ lastTrick, lastTrickWinnerId }: HokmState): Trick {
  return { plays: lastTrick, takers: lastTrick.length > 0 ? [lastTrickWinnerId] : [] };
}

function trick(hokm: HokmState): Trick {
  return hokm.trick.length > 0 ? { plays: hokm.trick, takers: [] } : lastTrick(hokm);
}

function prompt({ state, picked, play }: Scene, { offeredCard, hand, hakemId }: HokmState): Child[] {
  const buttons = state.legalMoves.flatMap((move) => {
    const [words, [key = ""]] = explain(move);
    const { symbol, colour } = suitOf(move.hokm?.selectTrump ?? "");
    const attributes = { "data-key": key, click: () => play(move) };
    if (move.hokm?.selectTrump) return h(`button.action.suit.${colour}`, { ...attributes, "aria-label": key }, symbol);
    return key.startsWith("hand ") ? [] : h("button.action", { ...attributes, title: words }, key);
  });
  if (picked[0]) return [`Tap the ${picked[0].replace("hand ", "")} again`];
  if (offeredCard) return [`Keep ${the(offeredCard)}?`, ...buttons];
  if (buttons.length > 0) return ["Name trump", ...buttons];
  if (!state.legalMoves[0]?.hokm?.discard) return ["Your turn: play a card"];
  const count = hand.length - (hakemId === state.viewerId ? 2 : 3);
  return [`Lay ${count > 1 ? `${count} cards` : "one more card"} aside`];
}

function explain({ hokm }: Move): [string, string[]] {
  const card = (hokm?.playCard ?? hokm?.discard) as Card | undefined;
  if (card) return [`${hokm?.discard ? "lay aside" : "play"} ${the(card)}`, [inHand(card)]];
  const [suit, call] = [suitOf(String(hokm?.selectTrump)).name, CALLS[String(hokm?.selectNoTrump)]];
  if (hokm?.selectTrump) return [`name ${suit}`, [suit]];
  if (call) return [`call ${call.toLowerCase()}`, [call.split(":")[0]!]];
  return hokm?.keep ? ["keep it", ["Keep"]] : ["throw it away, and take the next", ["Take the next"]];
}

function trumpOf(suit: string, noTrump: string): string {
  return CALLS[noTrump] ?? (suit === "SUIT_UNSPECIFIED" ? "No trump yet" : `Trump: ${suitOf(suit).name}`);
}

function summary(scene: Scene, hokm: HokmState): Child[] {
  const [{ state, who }, { trump, noTrump, teams, thrownCards }] = [scene, hokm];
  const { symbol, colour } = suitOf(trump);
  const lookAside = (): void => sheet("Cards that you threw away", () => [spread("", thrownCards)]);
  const [most = 0, next] = teams.map(({ tricks }) => tricks).sort((one, other) => other - one);
  const note =
    state.phase === "PHASE_PLAYING" && most >= 7 && next === 0
      ? "Kot! Play goes on for a baam: taking every trick wins the game."
      : state.phase === "PHASE_DISCARDING" &&
        state.dealProof &&
        "After the hand, the deal's proof shows both players what was thrown away.";
  const sign = h(
    `span.suit.${colour}`,
    { "aria-hidden": "true" },
    trump === "SUIT_UNSPECIFIED" ? (CALLS[noTrump] ? "∅" : "?") : symbol,
  );
  return [
    h(
      "div.facts",
      {},
      h("p.trump", {}, sign, trumpOf(trump, noTrump)),
      lastTrickButton(scene, lastTrick(hokm)),
      thrownCards.length > 0 && button("plain", "Thrown away", lookAside),
      note && h("p.quiet", {}, note),
    ),
    table(
      ["", "Tricks", "Points"],
      teams.map(({ playerIds, tricks, points }) => [who(...playerIds), tricks, points]),
    ),
  ];
}

function outcome({ who }: Scene, events: GameEvent[]): Child[] {
  return events.flatMap(({ hokm }) => {
    if (!hokm?.roundScored) return [];
    const { winnerIds, points, kotBonus, baam } = hokm.roundScored;
    const feat = baam ? "Baam! " : kotBonus > 0 ? "Kot! " : "";
    return h("p", {}, `${feat}${who(...winnerIds)} took the hand, for ${points} ${points > 1 ? "points" : "point"}.`);
  });
}

function tell({ state, who }: Scene, { actor, hokm }: GameEvent): ReturnType<Layout["tell"]> {
  const {
    trumpSelected: named,
    cardPlayed: played,
    trickWon: won,
    offerKept: kept,
    offerDeclined: declined,
  } = hokm ?? {};
  if (named) {
    const other = actor === "ACTOR_CLOCK" ? "The clock" : state.autopilotIds.includes(named.playerId) && "A bot";
    const chooser = other ? `${other} has chosen for ${who(named.playerId)}` : `${who(named.playerId)} has chosen`;
    return { shown: `${chooser}. ${trumpOf(named.suit, named.noTrump)}.` };
  }
  if (played) return { spoken: `${who(played.playerId)} played ${the(played.card)}.` };
  if (won?.card) return { shown: `${who(won.playerId)} took the trick with the ${cardName(won.card)}.` };
  if (kept)
    return {
      shown: kept.thrown ? `You kept it, and threw away ${the(kept.thrown)}.` : undefined,
      spoken: `${who(kept.playerId)} kept the card.`,
    };
  if (declined)
    return {
      shown: declined.taken ? `You took ${the(declined.taken)}.` : undefined,
      spoken: `${who(declined.playerId)} took the next card.`,
    };
}

function animate(scene: Scene, hokm: HokmState, motion: Motion): void {
  animateDeal(scene, hokm, motion);
  for (const { hokm: event } of scene.events) {
    const played = event?.cardPlayed;
    if (played?.card) motion.fly(`trick ${played.playerId}`, [inHand(played.card), `seat ${played.playerId}`]);
    if (event?.cardOffered) motion.fly("offered", ["deck"]);
    if (event?.trickWon) motion.hold(TRICK_MS);
  }
}
