// Golf's table.

import type { GolfMove__Output as GolfMove } from "croupier-client/v1/GolfMove";
import type { GameEvent, GolfState, Move } from "../src/protocol.js";
import { type Look, cardElement, spread } from "./cards.js";
import { type Child, button, h, scorecard, table } from "./dom.js";
import type { Motion } from "./motion.js";
import { titled } from "./options.js";
import type { Layout, Scene } from "./scene.js";
import { the } from "./words.js";

const slotKey = ({ playerId, position }: { playerId: string; position?: number }): string =>
  `slot ${playerId} ${position}`;
const placeName = (position = 0): string =>
  `${position < 3 ? "top" : "bottom"} ${["left", "middle", "right"][position % 3]}`;
const signed = (points: number): string => (points < 0 ? `−${-points}` : `+${points}`);

function legal({ state }: Scene, kind: NonNullable<GolfMove["kind"]>, position?: number): Move | undefined {
  return state.legalMoves.find(
    ({ golf }) => golf?.kind === kind && (position === undefined || golf[kind] === position),
  );
}

function offer(scene: Scene, does: string, move: Move | undefined): Look["press"] {
  return move && { does, action: () => scene.play(move) };
}

export function golfLayout(scene: Scene, golf: GolfState): Layout {
  const { state, who } = scene;
  return {
    progress: `Round ${state.round} of ${golf.rules?.rounds}`,
    clockwise: true,
    seat: (playerId) => {
      const { slots = [], showing, totalScore } = golf.grids.find((grid) => grid.playerId === playerId) ?? {};
      const cards = slots.map(({ card }, position) =>
        cardElement(card, {
          key: slotKey({ playerId, position }),
          press: playerId === state.viewerId ? slotPress(scene, position) : undefined,
        }),
      );
      return { cards: h("div.grid", {}, ...cards), notes: [`shows ${showing}`, `total ${totalScore}`] };
    },
    middle: piles(scene, golf),
    prompt: prompt(scene),
    summary: [],
    scorecard: scorecard(
      golf.grids.map((grid) => ({ name: who(grid.playerId), rounds: grid.roundScores, total: grid.totalScore })),
    ),
    glimpse: ({ golf: then, legalMoves }) => {
      const grids = (then?.grids ?? []).map(({ playerId, slots }) =>
        spread(
          who(playerId),
          slots.map(({ card }) => card),
          "grid",
        ),
      );
      const offered = then?.drawnCard ?? then?.discardTop;
      return [...grids, legalMoves.length > 0 && offered && spread(then?.drawnCard ? "Drawn" : "Pile", [offered])];
    },
    outcome: (events) => outcome(scene, events),
    tell: (event) => tell(scene, event),
    explain: (move) => explain(scene, move),
    animate: (motion) => animate(scene, motion),
  };
}

function slotPress(scene: Scene, position: number): Look["press"] {
  const placing = legal(scene, scene.picked.includes("pile") ? "takeDiscard" : "swap", position);
  const where = placeName(position);
  return offer(scene, `Replace ${where}`, placing) ?? offer(scene, `Flip ${where}`, legal(scene, "flip", position));
}

function piles(scene: Scene, golf: GolfState): HTMLElement {
  const pressed = scene.picked.includes("pile");
  const take = legal(scene, "takeDiscard") && {
    does: "Take the discard",
    action: () => scene.pick(pressed ? [] : ["pile"]),
    pressed,
  };
  const pile = (caption: string, ...card: Parameters<typeof cardElement>): HTMLElement =>
    h("figure", {}, cardElement(...card), h("figcaption", {}, caption));
  return h(
    "div.piles",
    {},
    pile(`Stock ${golf.stockCount}`, golf.stockCount ? null : "none", {
      key: "stock",
      press: offer(scene, "Draw", legal(scene, "draw")),
    }),
    pile("Pile", golf.discardTop ?? "none", {
      key: "pile",
      press: take ?? offer(scene, "Discard onto", legal(scene, "discard")),
    }),
    pile("Drawn", golf.holdsDrawnCard ? golf.drawnCard : "none", { key: "drawn" }),
  );
}

function prompt(scene: Scene): Child[] {
  const offered = (label: string, move: Move | undefined): Child =>
    move && button("action", label, () => scene.play(move));
  let text = "Flip a card";
  if (scene.picked.includes("pile")) text = "Choose where it goes";
  else if (legal(scene, "swap")) text = "Swap it in, or put it on the pile";
  else if (legal(scene, "draw")) text = `Draw${legal(scene, "flip") ? ", flip," : ","} or take from the pile`;
  return [text, offered("Skip", legal(scene, "skipFlip")), offered("Knock", legal(scene, "knock"))];
}

function explain({ state }: Scene, { golf }: Move): [string, string[]] {
  const position = golf?.flip ?? golf?.swap ?? golf?.takeDiscard;
  const [where, key] = [placeName(position), slotKey({ playerId: state.viewerId, position })];
  const moves: Record<string, [string, string[]]> = {
    flip: [`flip the ${where} card`, [key]],
    draw: ["draw", ["stock"]],
    takeDiscard: [`take the discard, for the ${where}`, ["pile", key]],
    swap: [`swap it for the ${where} card`, [key]],
    discard: ["put it on the pile", ["pile"]],
    skipFlip: ["skip the flip", ["Skip"]],
    knock: ["knock", ["Knock"]],
  };
  return moves[golf?.kind ?? ""] ?? ["", []];
}

/** Each score as a sum: its columns from left to right, and then each bonus by the name of its house rule. */
function outcome({ who }: Scene, events: GameEvent[]): Child[] {
  const scores = events.flatMap((event) => event.golf?.roundScored?.scores ?? []);
  const rows = scores.map(({ playerId, columns, adjustments, score }) => {
    const sum = columns.map(signed).join(" ").replace(/^\+/, "");
    const extras = adjustments.map(({ rule, points }) =>
      h("small", {}, `${titled(rule.replace("RULE_", ""))}\u00a0${signed(points)}`),
    );
    return [who(playerId), h("div.sum", {}, h("span", {}, sum), ...extras), score];
  });
  return [table(["", "Columns", "Score"], rows)];
}

function tell({ who }: Scene, { golf }: GameEvent): ReturnType<Layout["tell"]> {
  const { wentOut, cardFlipped: flipped, cardDrawn: drawn, cardDiscarded: discarded, reshuffled } = golf ?? {};
  const placed = golf?.cardSwapped ?? golf?.discardTaken;
  if (wentOut) return { shown: `${who(wentOut.playerId)} has gone out.` };
  if (reshuffled) return { shown: "The pile has been shuffled into a new stock." };
  if (flipped) return { spoken: `${who(flipped.playerId)} turned up ${the(flipped.card)}.` };
  if (drawn?.card) return { spoken: `You drew ${the(drawn.card)}.` };
  if (discarded) return { spoken: `${who(discarded.playerId)} discarded ${the(discarded.card)}.` };
  if (placed)
    return { spoken: `${who(placed.playerId)} put ${the(placed.card)} in place of ${the(placed.discarded)}.` };
}

function animate({ events }: Scene, motion: Motion): void {
  for (const { cardsDealt, golf } of events) {
    for (const flight of cardsDealt?.cards ?? []) motion.fly(slotKey(flight), [`seat ${cardsDealt?.dealerId}`], 45);
    const turned = golf?.cardFlipped ?? golf?.cardRevealed;
    const placed = golf?.cardSwapped ?? golf?.discardTaken;
    if (turned) motion.turnOver(slotKey(turned), 60);
    if (golf?.pileStarted) motion.fly("pile", ["stock"]);
    if (golf?.reshuffled) motion.fly("stock", ["pile"], 300);
    if (golf?.cardDrawn) motion.fly("drawn", ["stock"]);
    if (golf?.cardDiscarded) motion.fly("pile", ["drawn"]);
    if (placed) {
      motion.fly(slotKey(placed), [golf?.cardSwapped ? "drawn" : "pile"]);
      motion.fly("pile", [slotKey(placed)]);
    }
  }
}
