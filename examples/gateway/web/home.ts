// The form that opens a table, and the way back to those that are open.

import type { Answer, Described, Home } from "../src/protocol.js";
import { $, banner, h } from "./dom.js";
import { nameField, showProblem } from "./form.js";
import { type Option, SHIPPED, choiceOf, games, helpOf, titled } from "./options.js";
import { keep, recall } from "./storage.js";
import { spendTap } from "./taps.js";

const REFRESH_MS = 2_000;
const PATIENCE_MS = 10_000;
export const BOTS = { BOT_NORMAL: "Normal", BOT_EASY: "Easy", BOT_STRONG: "Strong" };
const CLOCKS = { "60s": "1 minute", "20s": "20 seconds", "0s": "None" };
const BANKS = { "0s": "None", "120s": "2 minutes", "600s": "10 minutes" };

/** What has been typed outlives a change of game, and Back. It is kept under `key`. */
function input(
  tag: string,
  key: string,
  attributes: Record<string, string | undefined>,
  ...children: Node[]
): HTMLElement {
  const element = h(tag, attributes, ...children) as HTMLInputElement;
  const property = attributes.type === "checkbox" ? "checked" : "value";
  const usual = property === "checked" ? attributes.value === "true" : (attributes.value ?? element.value);
  element.addEventListener("input", () => keep(key, element[property], "sessionStorage"));
  return Object.assign(element, { [property]: recall(key, "sessionStorage") ?? usual });
}

function select(
  label: string,
  key: string,
  name: string,
  choices: Record<string, string>,
  value?: string,
): HTMLElement {
  const each = Object.entries(choices).map(([value, text]) => h("option", { value }, text));
  return h("label", {}, label, input("select", key, { name, value }, ...each));
}

function field(game: string, option: Option): HTMLElement {
  const { name, usual, choices } = option;
  const [label, key, value] = [titled(name), `${game} ${name}`, String(usual)];
  const texts = Object.fromEntries(choices.map((choice) => [choice, choiceOf(option, choice)]));
  const control =
    typeof usual === "boolean"
      ? h("label.tick", {}, input("input", key, { type: "checkbox", name, value }), label)
      : typeof usual === "number"
        ? h("label", {}, label, input("input", key, { type: "number", name, placeholder: value }))
        : select(label, key, name, texts, value);
  return h("div.option", {}, control, h("small.quiet", {}, helpOf(option)));
}

function optionsOf({ name, options, minPlayers, maxPlayers }: Described): HTMLElement {
  const [length, ...houseRules] = options.map((option) => field(name, option));
  const value = String(Math.max(minPlayers, Math.min(4, maxPlayers)));
  const seats = h("label", {}, "Seats", input("input", `${name} seats`, { type: "number", name: "seats", value }));
  const folded = houseRules.length > 0 && h("details", {}, h("summary", {}, "House rules"), ...houseRules);
  return h("fieldset", {}, h("div", {}, seats), length, folded);
}

/** A number that cannot be read becomes `null`, for the gateway to refuse. One that is left empty is as usual. */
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
  const chosen = recall<string>("game", "sessionStorage") ?? "hokm";
  let game = games.find(({ name }) => name === chosen) ?? games[0]!;
  const [options, yours, submit] = [
    h("div", {}, optionsOf(game)),
    h("nav", { "aria-label": "Your tables" }),
    h("button.action", {}, "Open a table"),
  ];
  const radios = games.map((each) => {
    const change = (): void => {
      keep("game", (game = each).name, "sessionStorage");
      options.replaceChildren(optionsOf(game));
    };
    const radio = h("input", { type: "radio", name: "game", checked: each === game, change });
    return h("label", {}, radio, h("b", {}, titled(each.name)), SHIPPED[each.name]?.blurb);
  });

  const open = async (): Promise<void> => {
    const read = (within: string): Record<string, unknown> =>
      Object.fromEntries(
        [...form.querySelectorAll<HTMLInputElement>(within)].map((input) => [input.name, valueOf(input)]),
      );
    const { name, seats, bots, turnSeconds, bankSeconds } = read("[name]:not(.option *)");
    submit.toggleAttribute("disabled", true);
    const clocks = { turnSeconds: parseInt(turnSeconds as string), bankSeconds: parseInt(bankSeconds as string) };
    const { table, problem } = await ask<Answer>({
      name,
      game: game.name,
      rules: read(".option [name]"),
      seats,
      bots,
      ...clocks,
    });
    if (table) {
      spendTap();
      return location.assign(`/${table}`);
    }
    submit.toggleAttribute("disabled", false);
    showProblem(form, problem);
  };
  const form = h(
    "form.panel",
    { novalidate: true, autocomplete: "off", submit: (event) => (event.preventDefault(), void open()) },
    h("h1", {}, "Croupier"),
    yours,
    h("p.quiet", {}, "Open a table, send friends the link, and let bots take the empty seats."),
    h("div", {}, nameField()),
    h("div.games", { role: "radiogroup", "aria-label": "Game" }, ...radios),
    options,
    h(
      "fieldset",
      {},
      h("div", {}, select("Bots", "bots", "bots", BOTS)),
      h("div", {}, select("Turn clock", "clock", "turnSeconds", CLOCKS)),
      h("div", {}, select("Time bank", "bank", "bankSeconds", BANKS)),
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
        h("b", {}, `Back to ${titled(game)}${started ? "" : "'s waiting room"}`),
        h("span.quiet", {}, ...who),
      );
    });
    into.replaceChildren(...links);
  }
}
