// What every game's table has: seats round the felt, the dealer chip, whose turn it is, the clock and the result.

import type { State } from "../src/protocol.js";
import { gameOf } from "../src/states.js";
import { type Child, button, h, list, sheet } from "./dom.js";
import { notice } from "./news.js";
import { titled } from "./options.js";
import type { Layout, Scene } from "./scene.js";
import {
  lastRound,
  proofMark,
  reviewButton,
  showMenu,
  showProofs,
  showRules,
  showScores,
  standings,
} from "./sheets.js";

const ENDINGS: Record<string, string> = {
  END_REASON_DESERTED: "Everybody left",
  END_REASON_DECLARED: "The game was called off",
};

export type Side = "left" | "top" | "right" | "near";

/** Who sits on each side, from left to right. The viewer sits nearest; a spectator looks over the first seat's shoulder. */
export function seatsBySide({ players, viewerId }: State, clockwise: boolean): Record<Side, string[]> {
  const ids = players.map(({ id }) => id);
  const [near, ...others] = [...ids.splice(Math.max(0, ids.indexOf(viewerId))), ...ids];
  if (!clockwise) others.reverse();
  const [left, right] = others.length > 1 ? [others.splice(0, 1), others.splice(-1)] : [[], []];
  return { left, top: others, right, near: near === undefined ? [] : [near] };
}

function seatElement({ state, memory, live }: Scene, layout: Layout, id: string): HTMLElement {
  const { cards, notes } = layout.seat(id);
  const waiting = state.waitingFor.includes(id);
  const isBot = state.players.some((player) => player.id === id && player.bot !== "BOT_UNSPECIFIED");
  const kind = state.autopilotIds.includes(id) ? "autopilot" : id === state.viewerId ? "you" : isBot && "bot";
  const bank = !isBot && state.timeBanks.length > 0 && h("span.bank", { "data-player": id });
  const details = [kind, ...notes, bank]
    .filter(Boolean)
    .flatMap((note, nth) => [nth > 0 && " · ", h("span", {}, note)]);
  const plate = h(
    "div.plate",
    { "data-key": `seat ${id}` },
    id === state.dealerId && h("span.chip", { "data-key": "chip", role: "img", "aria-label": "Dealer" }, "D"),
    h("bdi", {}, memory.names[id]),
    h("small", {}, ...details),
    waiting && live && state.turnDeadline && h("span.clock", { role: "timer", "data-player": id }),
  );
  return h(`section.seat.${waiting ? "waiting" : ""}`, {}, plate, cards);
}

/** A sentence, and then any buttons. */
function prompt({ state, memory, live, ask, who }: Scene, layout: Layout): Child[] {
  const isInvited = state.standings.some(({ playerId, exit }) => playerId === memory.playerId && exit !== "EXIT_LEFT");
  const offer = (label: string, type: "rematch" | "back" | "resume" | "hint"): Child =>
    (type === "rematch" ? isInvited || memory.rematch : state.viewerId !== "") &&
    button(type === "hint" ? "plain" : "action", label, () => ask({ type }), !live);
  if (state.phase === "PHASE_GAME_OVER")
    return memory.rematch
      ? ["There is a rematch", offer("Join the rematch", "rematch")]
      : ["The game is over", offer("Rematch", "rematch")];
  if (!live) return ["Waiting for the connection"];
  if (state.autopilotIds.includes(state.viewerId)) return ["You are marked as away", offer("I'm back", "back")];
  // At a table that has paused for want of people, a move resumes the game.
  if (state.legalMoves.length > 0) return [...layout.prompt, offer("Hint", "hint")];
  if (state.paused) return ["The game is paused", offer("Resume", "resume")];
  if (state.waitingFor.length > 0) return [`Waiting for ${who(...state.waitingFor)}`];
  return [
    state.phase === "PHASE_AWAITING_DEAL" ? `${who(state.dealerId)} is shuffling` : "The next round is about to start",
  ];
}

function result(scene: Scene, layout: Layout, close: () => void): HTMLElement {
  const { phase, winnerIds, endReason } = scene.state;
  const verdict =
    winnerIds.length > 0
      ? `${scene.who(...winnerIds)} ${winnerIds.length > 1 ? "win" : "wins"}!`
      : (ENDINGS[endReason] ?? "Nobody wins");
  return h(
    "div.result",
    { "data-key": "result" },
    h("button.close", { "data-key": "close", "aria-label": "Close the result", click: close }, "×"),
    ...(phase === "PHASE_GAME_OVER" ? [h("h2", {}, verdict), reviewButton(scene), standings(scene)] : []),
    ...lastRound(scene, layout),
  );
}

/** What must not be missed stays until it is put away. */
function unread({ memory: { unread }, read }: Scene): Child {
  const { moves, failure } = unread;
  if (failure)
    return h(
      "div.unread",
      { role: "alert" },
      h("p", {}, "A deal has failed its check, so this game may not be fair."),
      button("plain", "See why", () => (read(), showProofs())),
    );
  const all = (): void => sheet("Moves that were made for you", () => [list(moves)]);
  const text =
    moves.length === 1 ? `A move was made for you: ${moves[0]}.` : `${moves.length} moves were made for you.`;
  const putAway = moves.length === 1 ? button("plain", "OK", read) : button("plain", "See them", () => (read(), all()));
  return moves.length > 0 && h("div.unread", {}, h("p", {}, text), putAway);
}

/** The result is shown if there is a way to close it. */
export function tableElement(scene: Scene, layout: Layout, closeResult?: () => void): HTMLElement {
  const { state } = scene;
  const [left, top, right, near] = Object.entries(seatsBySide(state, layout.clockwise)).map(([side, ids]) =>
    h(`div.${side}`, {}, ...ids.map((id) => seatElement(scene, layout, id))),
  );
  const [sentence, ...buttons] = prompt(scene, layout);
  const warning = state.phase === "PHASE_FINAL_TURN" && h("span.warning", {}, "Last turn!");
  // In this order, Tab goes from the prompt to all that can be played.
  const felt = h(
    "div.felt",
    {},
    h("div.others", {}, left, top, right),
    h(
      `div.prompt.${state.legalMoves.length > 0 ? "yours" : ""}`,
      { tabindex: "-1" },
      h("p", {}, warning, sentence),
      ...buttons,
    ),
    h("div.middle", {}, layout.middle),
    near,
  );
  const header = h(
    "header",
    {},
    h(
      "div.title",
      {},
      h("h1", {}, titled(gameOf(state))),
      h("span.quiet", {}, layout.progress, !state.viewerId && " · watching"),
    ),
    notice,
    state.dealProof && proofMark(scene),
    button("plain", "Rules", () => showRules(scene)),
    button("plain", "Scores", showScores),
    button("plain", "Menu", showMenu),
    unread(scene),
  );
  const aside = h(
    "aside",
    { "aria-label": "Scores" },
    closeResult && result(scene, layout, closeResult),
    layout.summary.length > 0 && h("div.summary", {}, ...layout.summary),
    layout.scorecard && h("div.scorecard", {}, layout.scorecard),
  );
  return h(`div.room.${state.game}`, { "data-version": String(state.version) }, header, felt, aside);
}

let fitted = { to: "", size: 0, occasion: "" };
// A long notice takes room from the felt.
new ResizeObserver(() => notice.isConnected && fit(notice.closest(".room")!, fitted.occasion)).observe(notice);

/** Makes the cards as large as lets everything fit. Within one `occasion` they only shrink, or they would never be still. */
export function fit(room: HTMLElement, occasion: string): void {
  const felt = room.querySelector(".felt")!;
  const to = `${occasion} ${room.clientWidth} ${room.clientHeight}`;
  if (fitted.to !== to) fitted = { to, occasion, size: Math.min(96, room.clientWidth / 5.5) };
  for (; ; fitted.size -= 2) {
    room.style.setProperty("--base", `${fitted.size}px`);
    if (fitted.size < 26 || (felt.scrollHeight <= felt.clientHeight && felt.scrollWidth <= felt.clientWidth)) return;
  }
}

/** Brings the clocks and the banks on the page up to `now`. A bank is spent once the turn's own time has gone. */
export function tick({ turnDeadline, timeBanks, players, waitingFor }: State, now: number): void {
  const inSeconds = (time?: { seconds: number; nanos: number } | null): number =>
    time ? time.seconds + time.nanos / 1e9 : 0;
  const bankOf = (id?: string): number => inSeconds(timeBanks[players.findIndex((player) => player.id === id)]);
  const turnLeft = turnDeadline ? inSeconds(turnDeadline) - Math.min(...waitingFor.map(bankOf)) - now / 1e3 : 0;
  for (const element of document.querySelectorAll<HTMLElement>(".clock, .bank")) {
    const { player = "" } = element.dataset;
    const bank = Math.max(0, Math.round(bankOf(player) + (waitingFor.includes(player) ? Math.min(0, turnLeft) : 0)));
    const [left, inMinutes] = [
      Math.max(0, Math.round(turnLeft)),
      `${Math.floor(bank / 60)}:${String(bank % 60).padStart(2, "0")}`,
    ];
    element.textContent = element.matches(".bank") ? `bank ${inMinutes}` : String(left);
    element.classList.toggle("short", waitingFor.includes(player) && left <= 5 && Boolean(turnDeadline));
  }
}
