// What every game's table has: seats round the felt, the dealer chip, whose turn it is, the clock and the result.

import type { GameEvent, Move, State } from "../src/protocol.js";
import { type Child, h } from "./dom.js";
import type { Motion } from "./motion.js";

/** What a game is given to draw from. */
export interface Scene {
  state: State;
  /** Those of the version being drawn. */
  events: GameEvent[];
  play: (move: Move) => void;
  redraw: () => void;
}

/** What a game puts on the table. */
export interface Layout {
  title: string;
  progress: string;
  clockwise: boolean;
  seat: (index: number) => { cards: HTMLElement; notes: Child[] };
  middle: HTMLElement;
  /** What the viewer may do; empty while it is somebody else's turn. */
  prompt: Child[];
  warning?: HTMLElement;
  scores: Child[];
  /** How the round came out, in the version that ended it. */
  outcome: Child[];
  animate: (motion: Motion) => void;
}

/** `<bdi>` lets a name run in its own direction without dragging its neighbours along. */
export function nameOf(state: State, id: string): HTMLElement {
  const player = state.players.find((each) => each.id === id);
  return h("bdi", {}, player?.name || (player?.bot === "BOT_UNSPECIFIED" ? "Guest" : "Stand-in"));
}

export function namesOf(state: State, ids: string[]): Child[] {
  return ids.flatMap((id, nth) => [nth === 0 ? "" : nth === ids.length - 1 ? " and " : ", ", nameOf(state, id)]);
}

export type Side = "near" | "left" | "top" | "right";

/** Each side's seats, from left to right. The viewer sits nearest; a spectator looks over the host's shoulder. */
export function seatsBySide(state: State, clockwise: boolean): Record<Side, number[]> {
  const count = state.players.length;
  const near = Math.max(
    0,
    state.players.findIndex(({ id }) => id === state.viewerId),
  );
  const others = state.players.slice(1).map((_, steps) => (near + 1 + steps) % count);
  if (!clockwise) others.reverse();
  const [left, right] = others.length > 2 ? [others.splice(0, 1), others.splice(-1)] : [[], []];
  return { near: count > 0 ? [near] : [], left, top: others, right };
}

function seatElement(state: State, layout: Layout, index: number): HTMLElement {
  const { id, bot } = state.players[index]!;
  const { cards, notes } = layout.seat(index);
  const waiting = state.waitingFor.includes(id);
  const who = state.autopilotIds.includes(id)
    ? "autopilot"
    : id === state.viewerId
      ? "you"
      : bot !== "BOT_UNSPECIFIED" && "bot";
  const details = [...notes, who].filter(Boolean).flatMap((note, nth) => [nth > 0 && " · ", note]);
  const plate = h(
    "div.plate",
    { "data-key": `seat ${id}` },
    id === state.dealerId && h("span.chip", { "data-key": "chip", role: "img", "aria-label": "Dealer" }, "D"),
    nameOf(state, id),
    h("small", {}, ...details),
    waiting && state.turnDeadline && h("span.clock", { role: "timer" }),
  );
  return h(`section.seat.${waiting ? "waiting" : ""}`, {}, plate, cards);
}

function status(state: State): Child[] {
  if (state.waitingFor.length > 0) return ["Waiting for ", ...namesOf(state, state.waitingFor)];
  if (state.phase === "PHASE_AWAITING_DEAL") return [nameOf(state, state.dealerId), " is shuffling"];
  return [state.phase === "PHASE_GAME_OVER" ? "The game is over" : "The next round is about to start"];
}

function result(state: State, layout: Layout): HTMLElement | false {
  const over = state.phase === "PHASE_GAME_OVER";
  if (!over && layout.outcome.length === 0) return false;
  const { winnerIds } = state;
  const verdict = winnerIds.length
    ? [...namesOf(state, winnerIds), winnerIds.length > 1 ? " win!" : " wins!"]
    : ["Nobody wins"];
  return h(
    "div.result",
    { "data-key": "result" },
    h("h2", {}, ...(over ? verdict : [`End of round ${state.round}`])),
    ...layout.outcome,
    over && h("a.action", { href: "/" }, "New table"),
  );
}

export function tableElement(state: State, layout: Layout, leave: () => void): HTMLElement {
  const sides = Object.entries(seatsBySide(state, layout.clockwise)).map(([side, seats]) =>
    h(`div.${side}`, {}, ...seats.map((index) => seatElement(state, layout, index))),
  );
  const yours = layout.prompt.length > 0;
  const prompt = h(
    `div.prompt.${yours ? "yours" : ""}`,
    {},
    layout.warning,
    ...(yours ? layout.prompt : [h("span", {}, ...status(state))]),
  );
  const playing = state.viewerId !== "" && state.phase !== "PHASE_GAME_OVER";
  return h(
    "div.room",
    { "data-version": String(state.version) },
    h(
      "header",
      {},
      h("h1", {}, layout.title),
      h("span.quiet", {}, layout.progress, !state.viewerId && " · watching"),
      playing ? h("button.plain", { "data-key": "leave", click: leave }, "Leave") : h("a.plain", { href: "/" }, "Home"),
    ),
    h(
      "div.play",
      {},
      h("div.felt", {}, ...sides, h("div.middle", {}, layout.middle), prompt, result(state, layout)),
      h("aside", { "aria-label": "Scores" }, ...layout.scores),
    ),
  );
}

/** Brings the clocks on the page up to `now`. */
export function tick(state: State, now: number): void {
  const { seconds = 0, nanos = 0 } = state.turnDeadline ?? {};
  const left = Math.max(0, Math.round(seconds + nanos / 1e9 - now / 1e3));
  for (const clock of document.querySelectorAll(".clock")) {
    clock.textContent = String(left);
    clock.classList.toggle("short", left <= 5);
  }
}
