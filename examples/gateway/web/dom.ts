// Building elements. Strings become text nodes, so no name is ever read as HTML.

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

let clearing: number | undefined;

/** Shows `message` for a few seconds or, if it `stays`, until the next. */
export function toast(message: string, stays = false): void {
  $("#toast").textContent = message;
  clearTimeout(clearing);
  if (!stays) clearing = window.setTimeout(() => toast("", true), 5_000);
}
