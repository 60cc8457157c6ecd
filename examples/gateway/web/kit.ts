// The table of every game on the kit, drawn from its piles, its tallies and the viewer's legal moves.

import type { KitEvent__Output as KitEvent } from "croupier-client/v1/KitEvent";
import type { KitPile__Output as Pile } from "croupier-client/v1/KitPile";
import type { KitTally__Output as Tally } from "croupier-client/v1/KitTally";
import type { Card, GameEvent, KitState, State } from "../src/protocol.js";
import { moverOf, plain } from "../src/states.js";
import { cardElement, fan, spread } from "./cards.js";
import { type Child, h, scorecard, table } from "./dom.js";
import { explain, keysOf, press, prompt } from "./kitMoves.js";
import type { Motion } from "./motion.js";
import { SHIPPED, titled } from "./options.js";
import type { Layout, Scene } from "./scene.js";
import { TRICK_MS, type Trick, lastTrickButton, trickElement } from "./tricks.js";
import { cardName, suitOf, the } from "./words.js";

type Place = { name: string; ownerId: string } | null | undefined;

const words = (name: string): string => titled(name).toLowerCase();
const pileKey = (pile: Place): string => `pile ${pile?.name} ${pile?.ownerId}`;
const isTrick = ({ lay }: Pile): boolean => lay === "LAY_TRICK";

export function kitLayout(scene: Scene, kit: KitState): Layout {
  const { state, who } = scene;
  const [clockwise, target] = [!SHIPPED[kit.game]?.anticlockwise, kit.options?.fields.target_points];
  const sides = kit.sides.map((side) => ({
    name: who(...side.playerIds),
    rounds: side.roundScores,
    total: side.score,
  }));
  // A hand has first claim on a card's key, since two decks can put its twin on the table.
  const visible = kit.piles.filter((pile) => !isTrick(pile));
  visible.sort((one, other) => Number(other.ownerId === state.viewerId) - Number(one.ownerId === state.viewerId));
  const cards = visible.flatMap((pile) => pile.cards);
  const keys = new Map(keysOf(cards).map((key, nth) => [cards[nth]!, key]));
  const face = (card: Card): HTMLElement =>
    cardElement(card, { key: keys.get(card), press: press(scene, keys.get(card)!) });
  return {
    progress: `Round ${state.round}${target ? ` · to ${plain(target)}` : ""}`,
    clockwise,
    seat: (id) => seat(scene, kit, id, face),
    middle: middle(scene, kit, clockwise, face),
    prompt: prompt(scene, kit),
    summary: summary(scene, kit),
    scorecard: sides[0]?.rounds.length ? scorecard(sides) : undefined,
    outcome: (events) => outcome(scene, events),
    glimpse,
    tell: (event) => tell(scene, event),
    explain: (move) => explain(move),
    animate: (motion) => animate(scene, kit, motion),
  };
}

/** A stack shows its top card, an unseen heap one back, and any other pile all of its cards. */
function pileElement(pile: Pile, face: (card: Card) => HTMLElement): HTMLElement {
  const [top, key] = [pile.cards.at(-1), pileKey(pile)];
  const backs = Array.from({ length: pile.count - pile.cards.length }, () => cardElement(null));
  const cards =
    pile.lay === "LAY_STACK" || pile.count === 0 || (pile.lay === "LAY_HEAP" && !top)
      ? top
        ? face(top)
        : cardElement(pile.count > 0 ? null : "none")
      : fan("spread", [...backs, ...pile.cards.map(face)]);
  return h("figure", { "data-key": key }, cards, h("figcaption", {}, `${titled(pile.name)} ${pile.count}`));
}

function seat(scene: Scene, kit: KitState, id: string, face: (card: Card) => HTMLElement): ReturnType<Layout["seat"]> {
  const [own, isViewer] = [kit.piles.filter(({ ownerId }) => ownerId === id), id === scene.state.viewerId];
  const hand = own.find(({ lay }) => lay === "LAY_HAND");
  const backs = Array.from({ length: (hand?.count ?? 0) - (hand?.cards.length ?? 0) }, (_, nth) =>
    cardElement(null, { key: `back ${id} ${nth}` }),
  );
  const held = fan(
    isViewer ? "hand.own" : "hand",
    [...backs, ...(hand?.cards ?? []).map(face)],
    backs.length > 0 ? `${backs.length} cards` : undefined,
  );
  // A trick-taking game has tallies for what its heaps of taken cards would show.
  const isShown = (pile: Pile): boolean => (kit.piles.some(isTrick) ? pile.cards.length > 0 : pile.count > 0);
  const others = own.filter((pile) => pile !== hand && isShown(pile)).map((pile) => pileElement(pile, face));
  const tallies = kit.tallies.filter(({ ownerId, ofSide }) => ownerId === id && !ofSide);
  // Without tricks to keep the hands level, their sizes matter, and a small screen has no room for the backs.
  const size =
    backs.length > 0 && !kit.piles.some(isTrick) ? [`${hand?.count} card${hand?.count === 1 ? "" : "s"}`] : [];
  return {
    cards: others.length > 0 ? h("div.holdings", {}, h("div.piles", {}, ...others), held) : held,
    notes: [...size, ...tallies.map((tally) => tallyInWords(scene, tally).replace(/^tricks (?=\D)/, ""))],
  };
}

function middle(scene: Scene, kit: KitState, clockwise: boolean, face: (card: Card) => HTMLElement): HTMLElement {
  const [trick, shared] = [kit.piles.find(isTrick), kit.piles.filter((pile) => !pile.ownerId && !isTrick(pile))];
  const inPlay: Trick | undefined = trick?.count
    ? { plays: trick.cards.map((card, nth) => ({ card, playerId: trick.playedBy[nth]! })), takers: [] }
    : scene.memory.trick;
  const piles = shared.filter(({ count }) => count > 0 || !trick).map((pile) => pileElement(pile, face));
  const empty = trick && piles.length === 0 && !scene.state.legalMoves.some((move) => move.kit?.choice);
  return h(
    "div.piles",
    {},
    ...piles,
    (inPlay ?? empty) && trickElement(scene, inPlay ?? { plays: [], takers: [] }, clockwise),
  );
}

function valueOf({ who }: Scene, { number, flag, suit, rank, card, playerId, word }: Tally): string {
  if (flag !== undefined) return flag ? "yes" : "no";
  if (suit ?? rank) return suit ? suitOf(suit).name : words(rank!.replace("RANK_", ""));
  return card ? cardName(card) : playerId ? who(playerId) : word ? words(word) : String(number ?? 0);
}

function tallyInWords(scene: Scene, tally: Tally): string {
  const { game = "", stage = "" } = scene.state.kit ?? {};
  const name = SHIPPED[game]?.names?.[stage]?.[tally.name] ?? words(tally.name);
  if (tally.flag === undefined) return `${name} ${valueOf(scene, tally)}`;
  return tally.flag ? name : "";
}

function summary(scene: Scene, kit: KitState): Child[] {
  const facts = kit.tallies.flatMap((tally) => {
    const [text, { symbol, colour }] = [tallyInWords(scene, tally), suitOf(tally.suit ?? "")];
    const sign = tally.suit && h(`span.suit.${colour}`, { "aria-hidden": "true" }, symbol);
    return tally.ownerId || !text
      ? []
      : h(sign ? "p.trump" : "p.fact", {}, sign, text.charAt(0).toUpperCase() + text.slice(1));
  });
  const names = [...new Set(kit.tallies.flatMap(({ name, ofSide }) => (ofSide ? name : [])))];
  const rows = kit.sides.map(({ playerIds, score }) => {
    const own = kit.tallies.filter(({ ownerId }) => playerIds.includes(ownerId));
    const values = names.map((name) => own.find((tally) => tally.name === name));
    return [scene.who(...playerIds), ...values.map((tally) => (tally ? valueOf(scene, tally) : 0)), score];
  });
  return [
    h("div.facts", {}, ...facts, kit.piles.some(isTrick) && lastTrickButton(scene, scene.memory.trick)),
    table([kit.lowestWins ? "Lowest wins" : "", ...names.map(titled), "Total"], rows),
  ];
}

function outcome({ who }: Scene, events: GameEvent[]): Child[] {
  const rows = events
    .flatMap((event) => event.kit?.roundScored?.scores ?? [])
    .map(({ playerIds, parts, score }) => [
      who(...playerIds),
      h("small", {}, parts.map(({ name, points }) => `${titled(name)} ${points}`).join(", ")),
      score,
    ]);
  return [table(["", "For", "Score"], rows)];
}

function glimpse({ kit, viewerId }: State): Child[] {
  const piles = kit?.piles.filter(({ ownerId }) => !ownerId || ownerId === viewerId) ?? [];
  return piles.map(({ name, cards }) => spread(titled(name), cards));
}

function tell({ state, events, memory, who }: Scene, { kit }: GameEvent): ReturnType<Layout["tell"]> {
  const { moveMade: made, cardsMoved: moved, cardsShown: shown, pileShuffled } = kit ?? {};
  const { action = "", cards = [], choice = "" } = made?.move ?? {};
  if (made) {
    const text = `${who(made.playerId)}: ${explain({ kit: { action, cards, choice } })[0]}${made.cardCount > cards.length ? " unseen" : ""}.`;
    // A card speaks for itself, but a bid, a pass or a named suit leaves no trace on the felt.
    return choice || made.cardCount === 0 ? { shown: text } : { spoken: text };
  }
  if (moved && state.kit?.piles.some((pile) => isTrick(pile) && pile.name === moved.from?.name) && memory.trick)
    return { shown: `${who(...memory.trick.takers)} took the trick.` };
  const isGift = moved?.to?.ownerId === state.viewerId && moved.from?.ownerId !== state.viewerId;
  if (isGift && moved.cards.length > 0 && state.viewerId) return { shown: `You get ${the(...moved.cards)}.` };
  if (shown?.cards.length)
    return {
      [moverOf(events) && state.phase === "PHASE_PLAYING" ? "shown" : "spoken"]:
        `${shown.pile?.ownerId ? who(shown.pile.ownerId) : titled(shown.pile?.name ?? "")} shows ${the(...shown.cards)}.`,
    };
  if (pileShuffled) return { shown: `The ${words(pileShuffled.pile?.name ?? "")} has been shuffled.` };
}

function animate({ state, events }: Scene, kit: KitState, motion: Motion): void {
  const pileAt = (place: Place): Pile | undefined => kit.piles.find((pile) => pileKey(pile) === pileKey(place));
  /** The card itself if it can be seen, or else the back that is `toCome` from the end of a hand. */
  const keyIn = (place: Place, card: Card | null | undefined, toCome: number): string => {
    const pile = pileAt(place);
    if (pile && isTrick(pile)) return `trick ${moverOf(events)}`;
    if (card && pile?.cards.length) return keysOf([card])[0]!;
    return pile?.lay === "LAY_HAND" &&
      pile === kit.piles.find(({ lay, ownerId }) => lay === pile.lay && ownerId === pile.ownerId)
      ? `back ${pile.ownerId} ${pile.count - toCome}`
      : pileKey(place);
  };
  for (const { cardsDealt: dealt, cardsMoved: moved } of events.flatMap((event): KitEvent[] =>
    event.kit ? [event.kit] : [],
  )) {
    for (const [nth, { playerId: ownerId, card }] of dealt?.cards.entries() ?? []) {
      const toCome = dealt!.cards.slice(nth).filter(({ playerId }) => playerId === ownerId).length;
      motion.fly(keyIn({ name: dealt!.pile, ownerId }, card, toCome), [`seat ${state.dealerId}`], 25);
    }
    const from = pileAt(moved?.from);
    if (from && isTrick(from)) motion.hold(TRICK_MS);
    else if (moved) {
      for (let nth = 0; nth < Math.min(moved.count, 4); nth++) {
        const card = moved.cards[nth];
        const wasInSight = card && from?.ownerId === state.viewerId && state.viewerId ? keysOf([card]) : [];
        motion.fly(
          keyIn(moved.to, card, moved.count - nth),
          [...wasInSight, pileKey(from), `seat ${from?.ownerId}`],
          40,
        );
      }
    }
  }
}
