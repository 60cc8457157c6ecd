// The form that opens a table, and the way back to those that are open.

import type { Answer, GameName, Home } from "../src/protocol.js";
import { $, banner, h } from "./dom.js";
import { nameField, showProblem } from "./form.js";
import { GAMES, type Option, describe } from "./options.js";
import { keep, recall } from "./storage.js";
import { spendTap } from "./taps.js";

const REFRESH_MS = 2_000;
const PATIENCE_MS = 10_000;
export const BOTS = { BOT_NORMAL: "Normal", BOT_EASY: "Easy", BOT_STRONG: "Strong" };
const CLOCKS = { "60s": "1 minute", "20s": "20 seconds", "0s": "None" };

function field(name: string, option: Option): HTMLElement {
  const { label, usual, choices } = option;
  if (choices) {
    const each = Object.entries(choices).map(([value, text]) => h("option", { value }, text));
    return h("div", {}, h("label", {}, label, h("select", { name }, ...each)));
  }
  if (usual === undefined)
    return h("div", {}, h("label.tick", {}, h("input", { type: "checkbox", name }), describe(option)));
  const shown = usual === null ? { placeholder: "As needed" } : { value: String(usual) };
  return h("div", {}, h("label", {}, label, h("input", { type: "number", name, ...shown })));
}

function optionsOf(game: GameName): HTMLElement {
  const [length, ...houseRules] = Object.entries(GAMES[game].options).map(([name, option]) => field(name, option));
  const folded = h("details", {}, h("summary", {}, "House rules"), ...houseRules);
  return h("fieldset", {}, field("seats", { label: "Seats", usual: 4 }), length, folded);
}

/** A number that cannot be read becomes `null`, for the gateway to refuse. */
function valueOf(input: HTMLInputElement): unknown {
  if (input.type === "checkbox") return input.checked;
  if (input.type !== "number") return input.value;
  return input.placeholder && !input.value && !input.validity.badInput ? undefined : input.valueAsNumber;
}

async function ask<T extends Answer>(body?: object): Promise<Partial<T>> {
  try {
    const sent = body && { method: "POST", body: JSON.stringify(body) };
    return (await (await fetch("/tables", { ...sent, signal: AbortSignal.timeout(PATIENCE_MS) })).json()) as T;
  } catch {
    return { problem: { message: body ? "There is no connection, so that was not done." : "Reconnecting…" } } as T;
  }
}

export function showHome(): void {
  // The game that is ticked and the options beneath it both come from this, and never from what a browser restores.
  let game = recall<GameName>("game", "sessionStorage") ?? "hokm";
  const [options, yours, submit] = [
    h("div", {}, optionsOf(game)),
    h("nav", { "aria-label": "Your tables" }),
    h("button.action", {}, "Open a table"),
  ];
  const games = (Object.keys(GAMES) as GameName[]).map((each) => {
    const change = (): void => {
      keep("game", (game = each), "sessionStorage");
      options.replaceChildren(optionsOf(game));
    };
    const radio = h("input", { type: "radio", name: "game", checked: each === game, change });
    return h("label", {}, radio, h("b", {}, GAMES[each].title), GAMES[each].blurb);
  });

  const open = async (): Promise<void> => {
    const inputs = [...form.querySelectorAll<HTMLInputElement>("[name]:not([type=radio])")];
    const { name, seats, bots, turnSeconds, ...rules } = Object.fromEntries(
      inputs.map((input) => [input.name, valueOf(input)]),
    );
    submit.toggleAttribute("disabled", true);
    const { table, problem } = await ask<Answer>({
      name,
      game,
      rules,
      seats,
      bots,
      turnSeconds: parseInt(turnSeconds as string),
    });
    if (table) {
      spendTap();
      return location.assign(`/${table}`);
    }
    submit.toggleAttribute("disabled", false);
    showProblem(
      form,
      problem && { ...problem, message: GAMES[game].options[problem.field ?? ""]?.clash ?? problem.message },
    );
  };
  const form = h(
    "form.panel",
    { novalidate: true, autocomplete: "off", submit: (event) => (event.preventDefault(), void open()) },
    h("h1", {}, "Croupier"),
    yours,
    h("p.quiet", {}, "Open a table, send friends the link, and let bots take the empty seats."),
    h("div", {}, nameField()),
    h("div.games", { role: "radiogroup", "aria-label": "Game" }, ...games),
    options,
    h(
      "fieldset",
      {},
      field("bots", { label: "Bots", choices: BOTS }),
      field("turnSeconds", { label: "Turn clock", choices: CLOCKS }),
    ),
    submit,
  );
  $("main").replaceChildren(form);
  addEventListener("pageshow", () => submit.toggleAttribute("disabled", false));
  void listTables(yours);
}

async function listTables(into: HTMLElement): Promise<never> {
  for (let shown = ""; ; await new Promise((later) => setTimeout(later, REFRESH_MS))) {
    const { tables, problem } = await ask<Home>();
    banner(problem?.message ?? "");
    if (!tables || JSON.stringify(tables) === shown) continue;
    shown = JSON.stringify(tables);
    const links = tables.map(({ id, game, names, started }) => {
      const who = names.flatMap((name, nth) => [nth > 0 && ", ", h("bdi", {}, name)]);
      return h(
        "a.back",
        { href: `/${id}` },
        h("b", {}, `Back to ${GAMES[game].title}${started ? "" : "'s waiting room"}`),
        h("span.quiet", {}, ...who),
      );
    });
    into.replaceChildren(...links);
  }
}
