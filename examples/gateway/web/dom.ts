// Building elements. Strings become text nodes, so no name is ever read as HTML.

import { spendTap } from "./taps.js";

export type Child = Node | string | number | false | null | undefined;
type Attributes = Record<string, string | boolean | undefined | ((event: Event) => void)>;

/** `h("p.quiet", {}, "text")`. A function is a listener, as in `{ click: send }`. */
export function h(selector: string, attributes: Attributes = {}, ...children: Child[]): HTMLElement {
  const [tag = "div", ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children) {
    if (child !== false && child != null) element.append(typeof child === "number" ? String(child) : child);
  }
  return element;
}

export function $(selector: string): HTMLElement {
  return document.querySelector(selector)!;
}

/** Elements have a `data-key` if they must be found again after the page is redrawn. */
export function byKey(key: string | undefined): HTMLElement | null {
  return key ? document.querySelector(`[data-key="${CSS.escape(key)}"]`) : null;
}

export function button(look: string, label: string, click: () => void, disabled = false): HTMLElement {
  return h(`button.${look}`, { type: "button", "data-key": label, click, disabled }, label);
}

export function list(lines: Child[]): HTMLElement {
  return h("ul", {}, ...lines.map((line) => h("li", {}, line)));
}

/** The first cell of each row is its heading. The rows that are `best` are in gold. */
export function table(head: Child[], rows: Child[][], best: (row: number) => boolean = () => false): HTMLElement {
  const row = ([first, ...cells]: Child[], nth: number): HTMLElement =>
    h(best(nth) ? "tr.best" : "tr", {}, h("th", { scope: "row" }, first), ...cells.map((cell) => h("td", {}, cell)));
  const titles = h("tr", {}, ...head.map((title) => h("th", { scope: "col" }, title)));
  return h("table", {}, h("thead", {}, titles), h("tbody", {}, ...rows.map(row)));
}

/** A row for each round, and a column of the same width for each side, however long their names. */
export function scorecard(sides: { name: string; rounds: number[]; total: number }[]): HTMLElement {
  const rounds = (sides[0]?.rounds ?? []).map((_, nth) => [nth + 1, ...sides.map((side) => side.rounds[nth])]);
  const card = table(
    ["Round", ...sides.map(({ name }) => name)],
    [...rounds, ["Total", ...sides.map(({ total }) => total)]],
  );
  return Object.assign(card, { className: "rounds" });
}

/** Brings the open sheet up to date. */
export let refreshSheet = (): void => {};

/** Opens the page's one dialog. Any button in it closes it, and none is pressed by the tap or key that opened it. */
export function sheet(title: string, content: () => Child[]): void {
  const dialog = $("dialog") as HTMLDialogElement;
  const opener = (document.activeElement as HTMLElement | null)?.dataset.key;
  const [body, close] = [h("div.sheet"), h("button.plain", { autofocus: true }, "Close")];
  dialog.replaceChildren(h("h2", { id: "sheet" }, title), body, close);
  for (const part of [body, close])
    part.addEventListener("click", ({ target }) => (target as Element).closest("button") && dialog.close(), {
      capture: true,
    });
  let shown = "";
  refreshSheet = () => {
    const [fresh, focused] = [h("div", {}, ...content()), body.querySelector<HTMLElement>(":focus")];
    if (shown === (shown = fresh.innerHTML)) return;
    body.replaceChildren(...fresh.childNodes);
    const again = body.querySelector<HTMLElement>(`[data-key="${CSS.escape(focused?.dataset.key ?? "")}"]:enabled`);
    if (focused) (again ?? close).focus();
  };
  refreshSheet();
  // The button that opened it may have been redrawn since. The event comes late, when the keyboard may have moved on.
  dialog.onclose = () => {
    if (!document.querySelector("main :focus, dialog[open]")) byKey(opener)?.focus();
  };
  spendTap();
  dialog.showModal();
}

/** Says what is wrong for as long as it is. Nothing, if `text` is empty. */
export function banner(text: string): void {
  if ($("#banner").textContent !== text) $("#banner").textContent = text;
}
