// Pasur's table.

import type { PasurMove__Output as PasurMove } from "croupier-client/v1/PasurMove";
import type { Card, GameEvent, Move, PasurState, State } from "../src/protocol.js";
import { type Look, cardElement, spread } from "./cards.js";
import { type Child, h, scorecard, table } from "./dom.js";
import { animateDeal, hand, inHand } from "./hands.js";
import type { Motion } from "./motion.js";
import type { Layout, Scene } from "./scene.js";
import { isClumsy } from "./taps.js";
import { cardName, the } from "./words.js";

/** How long a card that was played is shown before those that it takes come to it. */
const SHOW_MS = 600;
const ITEMS = {
  clubs: "Most clubs",
  tenOfDiamonds: "Ten of diamonds",
  twoOfClubs: "Two of clubs",
  aces: "Aces",
  jacks: "Jacks",
  surs: "Surs",
} as const;

const inPool = (card: Card): string => `pool ${cardName(card)}`;
const onShow = (card: Card): string => `shown ${cardName(card)}`;

export function pasurLayout(scene: Scene, pasur: PasurState): Layout {
  const { state, who } = scene;
  const sides = pasur.teams.map(({ playerIds }) => who(...playerIds));
  const totals = pasur.teams.map((team, nth) => ({ name: sides[nth]!, rounds: team.roundScores, total: team.points }));
  const rows = pasur.teams.map(({ capturedCount, clubs, surs, points }, nth) => [
    sides[nth],
    capturedCount,
    clubs,
    surs,
    points,
  ]);
  return {
    progress: `Round ${state.round} · to ${pasur.rules?.targetPoints}`,
    clockwise: false,
    seat: (id) => ({ cards: hand(scene, pasur, id, (card) => pressInHand(scene, card)), notes: [] }),
    middle: h("div.fishing", {}, pool(scene, pasur), lastMove(scene)),
    prompt: [prompt(scene)],
    summary: [table([`Deck ${pasur.deckCount}`, "Cards", "Clubs", "Surs", "Points"], rows)],
    scorecard: totals[0]?.rounds.length ? scorecard(totals) : undefined,
    outcome: (events, end) => outcome(scene, events, end),
    glimpse: ({ pasur }) => [spread("Pool", pasur?.pool), spread("You held", pasur?.hand)],
    tell: (event) => tell(scene, event),
    explain,
    animate: (motion) => animate(scene, pasur, motion),
  };
}

function explain({ pasur }: Move): [string, string[]] {
  const { card, captured } = pasur as PasurMove;
  const taking = captured.length > 0 ? `, and take ${the(...captured)}` : "";
  return [`play ${the(card)}${taking}`, [inHand(card!), ...captured.map(inPool)]];
}

/** The legal moves that have all of these cards in them. */
function movesWith({ state }: Scene, keys: string[]): Move[] {
  return state.legalMoves.filter((move) => keys.every((key) => explain(move)[1].includes(key)));
}

function pressInHand(scene: Scene, card: Card): Look["press"] {
  const [[only, another], pressed] = [movesWith(scene, [inHand(card)]), scene.picked.includes(inHand(card))];
  const action = (): void => {
    if (another) scene.pick(pressed ? [] : [inHand(card)]);
    else if (isClumsy() && !pressed) scene.pick([inHand(card)]);
    else scene.play(only!);
  };
  return only && { does: "Play", action, pressed: pressed || undefined };
}

/** Once a card with several captures is picked, the pool's cards are tapped until they make one of them. */
function pool(scene: Scene, pasur: PasurState): HTMLElement {
  const { picked } = scene;
  const choices = picked.length > 0 ? movesWith(scene, picked.slice(0, 1)).length : 0;
  const cards = pasur.pool.map((card) => {
    const [key, pressed] = [inPool(card), picked.includes(inPool(card))];
    const keys = pressed ? picked.filter((each) => each !== key) : [...picked, key];
    const moves = choices > 0 ? movesWith(scene, keys) : [];
    const whole = moves.find((move) => explain(move)[1].length === keys.length);
    const action = (): void => (whole ? scene.play(whole) : scene.pick(keys));
    const press = choices > 1 && moves.length > 0 ? { does: "Take", action, pressed } : undefined;
    return cardElement(card, { key, press, marked: choices === 1 && moves.length > 0 });
  });
  return h("div.pool", { role: "group", "aria-label": "Pool" }, ...(cards.length > 0 ? cards : [cardElement("none")]));
}

/** The latest move stays in sight until the next. */
function lastMove({ memory, who }: Scene): HTMLElement {
  const parts = memory.lastMove.flatMap(({ pasur }) => {
    const row = (cards: Card[]): HTMLElement[] => cards.map((card) => cardElement(card, { key: onShow(card) }));
    const { cardPlayed: played, poolSwept: swept } = pasur ?? {};
    if (played?.card && played.captured.length > 0)
      return [h("span", {}, who(played.playerId)), ...row([played.card]), "took", ...row(played.captured)];
    if (played?.card) return [h("span", {}, who(played.playerId)), "laid down", ...row([played.card])];
    return swept ? [h("span", {}, who(swept.playerId)), "swept", ...row(swept.cards)] : [];
  });
  return h("div.capture", {}, ...parts);
}

function prompt(scene: Scene): string {
  const [only, another] = movesWith(scene, scene.picked.slice(0, 1));
  if (scene.picked.length === 0 || !only) return "Your turn: play a card";
  return another
    ? "Tap the cards that it takes"
    : `Tap it again to ${explain(only)[1].length > 1 ? "take the marked cards" : "add it to the pool"}`;
}

function outcome({ who }: Scene, events: GameEvent[], end: State): Child[] {
  const scores = events.flatMap((event) => event.pasur?.roundScored?.scores ?? []);
  const rows = scores.map((side, nth) => {
    const { clubs, surs } = end.pasur?.teams[nth] ?? {};
    const items = Object.entries(ITEMS).map(([item, label]) => [label, side[item as keyof typeof ITEMS]] as const);
    return [
      who(...side.playerIds),
      h("small", {}, items.flatMap(([label, points]) => (points ? `${label} ${points}` : [])).join(", ")),
      clubs,
      surs,
      side.score,
    ];
  });
  return [table(["", "For", "Clubs", "Surs", "Score"], rows)];
}

function tell({ who }: Scene, { pasur }: GameEvent): ReturnType<Layout["tell"]> {
  const { cardPlayed: played, surMade, sursCancelled, poolSwept } = pasur ?? {};
  const taking = played?.captured.length ? `, and took ${the(...played.captured)}` : "";
  if (played) return { spoken: `${who(played.playerId)} played ${the(played.card)}${taking}.` };
  if (surMade) return { shown: `Sur! ${who(surMade.playerId)} emptied the pool.` };
  if (sursCancelled) return { shown: "Every side had a sur, so each loses one." };
  if (poolSwept) return { shown: `${who(poolSwept.playerId)} captured last, and gets what is left.` };
}

function animate(scene: Scene, pasur: PasurState, motion: Motion): void {
  for (const { pasur: event } of scene.events) {
    const { cardPlayed: played, poolSwept: swept } = event ?? {};
    const taken = played?.captured ?? swept?.cards ?? [];
    if (played?.card) {
      const from = [inHand(played.card), `seat ${played.playerId}`];
      motion.fly(taken.length > 0 ? onShow(played.card) : inPool(played.card), from, taken.length > 0 ? SHOW_MS : 0);
    }
    for (const card of taken) motion.slide(onShow(card), inPool(card));
    if (played) for (const card of pasur.pool) motion.slide(inPool(card), inPool(card));
    if (taken.length > 0) motion.hold(2.5 * SHOW_MS);
  }
  animateDeal(scene, pasur, motion);
  for (const card of scene.events.flatMap((event) => event.pasur?.poolLaid?.cards ?? []))
    motion.fly(inPool(card), [`seat ${scene.state.dealerId}`], 45);
}
