// What opens from the table's header: the proof of the deals, the rules, the scores and the menu.

import { and, cardElement, fan } from "./cards.js";
import { type Child, button, h, list, sheet, table } from "./dom.js";
import { GAMES, gameOf, rulesInForce } from "./options.js";
import { type Check, ENGINE_CUTTER } from "./proof.js";
import type { Layout, Scene } from "./scene.js";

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
  return scored ? [h("h3", {}, `${GAMES[gameOf(state)].round} ${scored.round}`), ...layout.outcome(scored.events)] : [];
}

export function showScores(scene: Scene, layout: Layout): void {
  const totals = layout.scorecard ?? layout.summary.at(-1);
  const copy = totals instanceof Node && totals.cloneNode(true);
  sheet("Scores", scene.state.standings.length > 0 && standings(scene), copy, ...lastRound(scene, layout));
}

export function showRules({ state }: Scene): void {
  const game = gameOf(state);
  const inForce = list(rulesInForce(game, state[game]?.rules));
  sheet(GAMES[game].title, list(GAMES[game].basics), h("h3", {}, "At this table"), inForce);
}

export function showMenu({ state, ask, live }: Scene): void {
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
      () =>
        sheet(
          `${label}?`,
          h("p", {}, warning),
          button("action", `Yes, ${type}`, () => ask({ type })),
        ),
      !live,
    );
  sheet(
    "Menu",
    playing && button("plain", first, () => ask({ type }), !live),
    playing && confirmed("Resign", "resign", "You lose the game, and so does your partner if you have one."),
    playing && confirmed("Leave", "leave", "You give up your seat for good. If only bots are left, the game ends."),
    h("a.plain", { href: "/" }, playing ? "Home, keeping my seat" : "Home"),
  );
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
      : "This page missed part of the deal, so it could not follow the cards.",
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
      `${GAMES[gameOf(state)].round} ${round}: ${faults.length > 0 ? "failed" : followed ? "checked" : "partly checked"}`,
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

/** A button that says how the deals have stood up, and opens their proofs. */
export function proofMark(scene: Scene): HTMLElement {
  const { checks, own, hadGap } = scene.memory.proofs;
  const { key, commitment } = scene.state.dealProof ?? {};
  const show = (): void =>
    sheet(
      "Was the deal fair?",
      h(
        "p",
        {},
        "Before each deal the engine commits to a secret key, and each player's page cuts the pack with random bytes. Afterwards the key is shown, and this page shuffles again to compare. It cannot prove that nobody looked at the cards.",
      ),
      !key &&
        h(
          "p",
          {},
          `This deal ${own?.commitment === commitment ? "has your cut, and " : ""}is checked when it is over.`,
        ),
      hadGap && h("p", {}, "Part of this game never reached this page, so a deal may be missing here."),
      !key && h("code", {}, `commitment ${commitment}`),
      ...checks.map((check, nth) => checkElement(scene, check, nth === 0 || check.faults.length > 0)),
    );
  let verdict: keyof typeof MARKS = checks.length > 0 ? "checked" : "yet to be checked";
  if (hadGap || checks.some(({ followed }) => !followed)) verdict = "partly checked";
  if (checks.some(({ faults }) => faults.length > 0)) verdict = "failed its check";
  const [look, mark] = MARKS[verdict];
  return h(
    `button.plain.${look}`,
    { "data-key": "proof", "aria-label": `Deal ${verdict}`, click: show },
    `${mark} Deal`,
  );
}
