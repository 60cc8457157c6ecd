// Golf's table.

import type { GolfMove__Output as GolfMove } from "../generated/croupier/v1/GolfMove.js";
import type { GolfState, Move, State } from "../src/protocol.js";
import { type Look, cardElement } from "./cards.js";
import { type Child, h } from "./dom.js";
import type { Motion } from "./motion.js";
import { type Layout, type Scene, nameOf } from "./table.js";

/** The version at which the viewer picked up the discard, and has yet to say where it goes. */
let takingAt: number | undefined;

function legal(state: State, kind: NonNullable<GolfMove["kind"]>, position?: number): Move | undefined {
  return state.legalMoves.find(
    ({ golf }) => golf?.kind === kind && (position === undefined || golf[kind] === position),
  );
}

function offer(scene: Scene, does: string, move: Move | undefined): Look["press"] {
  return move && { does, action: () => scene.play(move) };
}

export function golfLayout(scene: Scene, golf: GolfState): Layout {
  const { state } = scene;
  const finisher = golf.finisherId ? [nameOf(state, golf.finisherId), " is out. "] : [];
  return {
    title: "Golf",
    progress: `Round ${state.round} of ${golf.rules?.rounds}`,
    clockwise: true,
    seat: (index) => {
      const { playerId, slots, showing } = golf.grids[index]!;
      const cards = slots.map(({ card }, position) =>
        cardElement(card, {
          key: `slot ${playerId} ${position}`,
          press: playerId === state.viewerId ? slotPress(scene, position) : undefined,
        }),
      );
      return { cards: h("div.grid", {}, ...cards), notes: [`${showing} pts`] };
    },
    middle: piles(scene, golf),
    prompt: prompt(scene),
    warning: state.phase === "PHASE_FINAL_TURN" ? h("span.warning", {}, ...finisher, "Last turn!") : undefined,
    scores: [scorecard(state, golf)],
    outcome: outcome(scene),
    animate: (motion) => animate(scene, motion),
  };
}

function slotPress(scene: Scene, position: number): Look["press"] {
  const { state } = scene;
  const where = `${position < 3 ? "top" : "bottom"} ${["left", "middle", "right"][position % 3]}`;
  const placing = legal(state, takingAt === state.version ? "takeDiscard" : "swap", position);
  return offer(scene, `Replace ${where}`, placing) ?? offer(scene, `Flip ${where}`, legal(state, "flip", position));
}

function piles(scene: Scene, golf: GolfState): HTMLElement {
  const { state } = scene;
  const pressed = takingAt === state.version;
  const toggle = (): void => {
    takingAt = pressed ? undefined : state.version;
    scene.redraw();
  };
  const take = legal(state, "takeDiscard") && { does: "Take the discard", action: toggle, pressed };
  const pile = (caption: string, card: HTMLElement): HTMLElement => h("figure", {}, card, h("figcaption", {}, caption));
  return h(
    "div.piles",
    {},
    pile(
      `Stock ${golf.stockCount}`,
      cardElement(golf.stockCount ? null : "none", { key: "stock", press: offer(scene, "Draw", legal(state, "draw")) }),
    ),
    pile(
      "Pile",
      cardElement(golf.discardTop ?? "none", {
        key: "pile",
        press: take ?? offer(scene, "Discard onto", legal(state, "discard")),
      }),
    ),
    pile("Drawn", cardElement(golf.hasDrawnCard ? golf.drawnCard : "none", { key: "drawn" })),
  );
}

function prompt({ state, play }: Scene): Child[] {
  if (state.legalMoves.length === 0) return [];
  const button = (label: string, move: Move | undefined): Child =>
    move && h("button.action", { "data-key": label, click: () => play(move) }, label);
  let text = "Flip a card";
  if (takingAt === state.version) text = "Choose where it goes";
  else if (legal(state, "swap")) text = "Swap it for one of yours, or put it on the pile";
  else if (legal(state, "draw"))
    text = `Your turn: draw${legal(state, "flip") ? ", flip," : ","} or take from the pile`;
  return [h("span", {}, text), button("Skip", legal(state, "skipFlip")), button("Knock", legal(state, "knock"))];
}

function scorecard(state: State, { grids }: GolfState): HTMLElement {
  const row = (title: Child, cells: Child[]): HTMLElement =>
    h("tr", {}, h("th", { scope: "row" }, title), ...cells.map((cell) => h("td", {}, cell)));
  const names = grids.map(({ playerId }) => h("th", { scope: "col" }, nameOf(state, playerId)));
  const rounds = (grids[0]?.roundScores ?? []).map((_, nth) =>
    row(
      nth + 1,
      grids.map((grid) => grid.roundScores[nth]),
    ),
  );
  return h(
    "table.scorecard",
    {},
    h("thead", {}, h("tr", {}, h("th", { scope: "col" }, "Round"), ...names)),
    h("tbody", {}, ...rounds),
    h(
      "tfoot",
      {},
      row(
        "Total",
        grids.map((grid) => grid.totalScore),
      ),
    ),
  );
}

function outcome({ state, events }: Scene): Child[] {
  const scores = events.flatMap((event) => event.golf?.roundScored?.scores ?? []);
  const rows = scores.map(({ playerId, adjustments, score, won }) => {
    const items = adjustments.map(
      ({ rule, points }) => `${rule.slice(5).replaceAll("_", " ").toLowerCase()} ${points > 0 ? "+" : ""}${points}`,
    );
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, nameOf(state, playerId)),
      h("td.quiet", {}, items.join(", ")),
      h(won ? "td.points" : "td", {}, score),
    );
  });
  return rows.length > 0 ? [h("table", {}, h("tbody", {}, ...rows))] : [];
}

function animate({ events }: Scene, motion: Motion): void {
  const slot = ({ playerId, position }: { playerId: string; position?: number }): string =>
    `slot ${playerId} ${position}`;
  for (const { cardsDealt, golf } of events) {
    for (const flight of cardsDealt?.cards ?? []) motion.fly(slot(flight), [`seat ${cardsDealt?.dealerId}`], 45);
    const turned = golf?.cardFlipped ?? golf?.cardRevealed;
    const placed = golf?.cardSwapped ?? golf?.discardTaken;
    if (turned) motion.turnOver(slot(turned), 60);
    if (golf?.pileStarted) motion.fly("pile", ["stock"]);
    if (golf?.reshuffled) motion.fly("stock", ["pile"], 300);
    if (golf?.cardDrawn) motion.fly("drawn", ["stock"]);
    if (golf?.cardDiscarded) motion.fly("pile", ["drawn"]);
    if (placed) {
      motion.fly(slot(placed), [golf?.cardSwapped ? "drawn" : "pile"]);
      motion.fly("pile", [slot(placed)]);
    }
  }
}
