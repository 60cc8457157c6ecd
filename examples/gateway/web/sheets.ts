// What opens from the table's header: the proof of the deals, the rules, the scores and the menu.

import type { Answer } from "../src/protocol.js";
import { gameOf, rulesOf } from "../src/states.js";
import { cardElement, fan } from "./cards.js";
import { type Child, button, h, list, refreshSheet, sheet, table } from "./dom.js";
import { SHIPPED, roundOf, rulesInForce, titled } from "./options.js";
import { type Check, ENGINE_CUTTER } from "./proof.js";
import type { Layout, Scene } from "./scene.js";
import { and } from "./words.js";

const EXITS: Record<string, string> = {
  EXIT_LEFT: "left",
  EXIT_RESIGNED: "resigned",
  EXIT_REPLACED: "replaced",
  EXIT_ABSENT: "mostly away",
};
const MARKS = {
  "yet to be checked": ["", "◌"],
  "partly checked": ["", "◐"],
  checked: ["checked", "✓"],
  "failed its check": ["failed", "✗"],
};

let latest: [Scene, Layout];

/** An open sheet is drawn again with the table. */
export function keepSheetsUpWith(scene: Scene, layout: Layout): void {
  latest = [scene, layout];
  if (document.querySelector("dialog[open]")) refreshSheet();
}

export function standings({ state, who }: Scene): HTMLElement {
  const rows = state.standings.map(({ playerId, rank, score, exit }) => [
    who(playerId),
    h("small", {}, EXITS[exit]),
    rank || "–",
    score,
  ]);
  return table(["Standings", "", "Place", "Total"], rows, (nth) => state.standings[nth]?.rank === 1);
}

export function lastRound({ state, memory: { scored } }: Scene, layout: Layout): Child[] {
  if (!scored) return [];
  return [
    h("h3", {}, `${roundOf(gameOf(state))} ${scored.state.round}`),
    ...layout.outcome(scored.events, scored.state),
  ];
}

function scores(scene: Scene, layout: Layout): Child[] {
  const { standings: ranks, golf } = scene.state;
  const tables = [layout.summary.at(-1), layout.scorecard].map((each) => each instanceof Node && each.cloneNode(true));
  const grids = golf && scene.memory.scored && h("div.glimpse", {}, ...layout.glimpse(scene.memory.scored.state));
  return [ranks.length > 0 && standings(scene), ...tables, ...lastRound(scene, layout), grids];
}

export const showScores = (): void => sheet("Scores", () => scores(...latest));
export const showMenu = (): void => sheet("Menu", () => menu(latest[0]));
export const showProofs = (): void => sheet("Was the deal fair?", () => proofs(latest[0]));

export function showRules({ state }: Scene): void {
  const [game, basics] = [gameOf(state), SHIPPED[gameOf(state)]?.basics];
  sheet(titled(game), () => [
    basics && list(basics),
    h("h3", {}, "At this table"),
    list(rulesInForce(game, rulesOf(state))),
  ]);
}

export function reviewButton({ state, ask, live }: Scene): Child {
  const isOffered = state.phase === "PHASE_GAME_OVER" && state.viewerId !== "";
  return isOffered && button("plain", "My costliest moves", () => ask({ type: "review" }), !live);
}

export function showReview({ weighed, costly }: NonNullable<Answer["review"]>): void {
  const [, layout] = latest;
  const said = ({ move, winChance }: (typeof costly)[0]["made"]): string =>
    `${layout.explain(move ?? {})[0]} (${Math.round(100 * winChance)}%)`;
  const verdict =
    costly.length > 0
      ? "These cost the most of your chance of winning, as a strong bot reckons it."
      : "None cost you as much as 1% of your chance of winning.";
  sheet("Your costliest moves", () => [
    h("p", {}, `You had ${weighed} ${weighed === 1 ? "choice" : "choices"} to make. ${verdict}`),
    ...costly.flatMap(({ state, made, best }) => [
      h(
        "p.costly",
        {},
        h("b", {}, `${roundOf(gameOf(state))} ${state.round}: `),
        `${said(made)}. Better: ${said(best)}.`,
      ),
      h("div.glimpse", {}, ...layout.glimpse(state)),
    ]),
  ]);
}

function menu(scene: Scene): Child[] {
  const { state, ask, live } = scene;
  const playing = state.viewerId !== "" && state.phase !== "PHASE_GAME_OVER";
  // To resume without taking the seat back would have the bots play the game out.
  const isAway = state.autopilotIds.includes(state.viewerId);
  const [first, type] = isAway
    ? (["I'm back", "back"] as const)
    : state.paused
      ? (["Resume", "resume"] as const)
      : (["Pause", "pause"] as const);
  const confirmed = (label: string, type: "resign" | "leave", warning: string): Child =>
    button(
      "plain",
      label,
      () => sheet(`${label}?`, () => [h("p", {}, warning), button("action", `Yes, ${type}`, () => ask({ type }))]),
      !live,
    );
  return [
    playing && button("plain", first, () => ask({ type }), !live),
    playing && confirmed("Resign", "resign", "You lose the game, and so does your partner if you have one."),
    playing && confirmed("Leave", "leave", "You give up your seat for good. If only bots are left, the game ends."),
    reviewButton(scene),
    h("a.plain", { href: "/" }, playing ? "Home, keeping my seat" : "Home"),
  ];
}

function checkElement(
  { state, who }: Scene,
  { round, proof, ownCut, followed, faults }: Check,
  open: boolean,
): HTMLElement {
  const cutters = and(proof.cuts.map(({ playerId }) => (playerId === ENGINE_CUTTER ? "the engine" : who(playerId))));
  const isLast = ownCut && proof.cuts.at(-1)?.cut === ownCut;
  const findings = [
    "The key is the one that the engine committed to, and with the cuts it gives this pack.",
    followed
      ? "Each card that was dealt or played in your sight is in its place."
      : "This page missed part of the deal, or was not told where some cards lay, so it could not follow them.",
    isLast
      ? "You cut last, so nobody could have chosen the pack."
      : ownCut
        ? "You cut, but only the last cut proves that nobody chose the pack."
        : "This page did not cut.",
  ];
  return h(
    "details",
    { open },
    h(
      "summary",
      {},
      `${roundOf(gameOf(state))} ${round}: ${faults.length > 0 ? "failed" : followed ? "checked" : "partly checked"}`,
    ),
    list(faults.length > 0 ? faults : findings),
    h("p", {}, cutters ? `Cut by ${cutters}.` : "Nobody cut, so its cards were no secret."),
    h(
      "code",
      {},
      [`commitment ${proof.commitment}`, `key ${proof.key}`, ...proof.cuts.map(({ cut }) => `cut ${cut}`)].join("\n"),
    ),
    fan(
      "pack",
      proof.pack.map((card) => cardElement(card)),
    ),
  );
}

function proofs(scene: Scene): Child[] {
  const { checks, own, hadGap } = scene.memory.proofs;
  const { key, commitment } = scene.state.dealProof ?? {};
  const method =
    "Before each deal the engine commits to a secret key, and each player's page cuts the pack with random bytes. Afterwards the key is shown, and this page shuffles again to compare. It cannot prove that nobody looked at the cards.";
  return [
    h("p", {}, method),
    !key &&
      h("p", {}, `This deal ${own?.commitment === commitment ? "has your cut, and " : ""}is checked when it is over.`),
    hadGap && h("p", {}, "Part of this game never reached this page, so a deal may be missing here."),
    !key && h("code", {}, `commitment ${commitment}`),
    ...checks.map((check, nth) => checkElement(scene, check, nth === 0 || check.faults.length > 0)),
  ];
}

/** A button that says how the deals have stood up, and opens their proofs. */
export function proofMark(scene: Scene): HTMLElement {
  const { checks, hadGap } = scene.memory.proofs;
  let verdict: keyof typeof MARKS = checks.length > 0 ? "checked" : "yet to be checked";
  if (hadGap || checks.some(({ followed }) => !followed)) verdict = "partly checked";
  if (checks.some(({ faults }) => faults.length > 0)) verdict = "failed its check";
  const [look, mark] = MARKS[verdict];
  return h(
    `button.plain.${look}`,
    { "data-key": "proof", "aria-label": `Deal ${verdict}`, click: showProofs },
    `${mark} Deal`,
  );
}
