// The form that opens a table, and the wait for its players.

import type { FromBrowser, LobbyView } from "../src/protocol.js";
import { $, h, toast } from "./dom.js";

function rememberedName(): string {
  return localStorage.getItem("name") ?? "";
}

export function showHome(): void {
  const form = $("#home") as HTMLFormElement;
  const field = (name: string): string => new FormData(form).get(name) as string;
  const showOptions = (): void => {
    for (const game of ["golf", "hokm"]) ($(`#${game}`) as HTMLFieldSetElement).disabled = game !== field("game");
  };
  const open = async (): Promise<void> => {
    const inputs = [...$(`#${field("game")}`).querySelectorAll<HTMLInputElement>("[data-rule]")].filter(
      ({ value }) => value,
    );
    const valueOf = (input: HTMLInputElement): unknown =>
      input.type === "checkbox" ? input.checked : input.type === "number" ? input.valueAsNumber : input.value;
    const table = {
      [field("game")]: Object.fromEntries(inputs.map((input) => [input.name, valueOf(input)])),
      name: field("name"),
      seats: Number(field("seats")),
      bots: field("bots"),
      turnSeconds: Number(field("turnSeconds")),
    };
    localStorage.setItem("name", table.name);
    const response = await fetch("/tables", { method: "POST", body: JSON.stringify(table) });
    const { id, error } = (await response.json()) as { id?: string; error?: string };
    if (id) location.assign(`/${id}`);
    else toast(error ?? response.statusText);
  };
  ($("#home [name=name]") as HTMLInputElement).value = rememberedName();
  form.hidden = false;
  showOptions();
  form.addEventListener("change", showOptions);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    open().catch(() => toast("The gateway cannot be reached."));
  });
}

export function lobbyElement(
  { game, names, seats, you }: LobbyView,
  send: (request: FromBrowser) => void,
): HTMLElement {
  const typed = document.querySelector<HTMLInputElement>("main [name=name]")?.value ?? rememberedName();
  const name = h("input", {
    name: "name",
    "data-key": "name",
    value: typed,
    required: true,
    maxlength: "24",
    dir: "auto",
  }) as HTMLInputElement;
  const join = (event: Event): void => {
    event.preventDefault();
    localStorage.setItem("name", name.value);
    send({ type: "join", name: name.value });
  };
  const seat = (_: unknown, nth: number): HTMLElement =>
    nth < names.length
      ? h("li", {}, h("bdi", {}, names[nth]), nth === you && " (you)")
      : h("li.quiet", {}, "Free, or a bot");
  const link = h("input", {
    value: location.href,
    readonly: true,
    focus: (event) => (event.target as HTMLInputElement).select(),
  });
  const full = names.length >= seats;
  return h(
    "div.panel",
    {},
    h("h1", {}, game),
    h("label", {}, "Send friends this link", link),
    h("ol", {}, ...Array.from({ length: seats }, seat)),
    you < 0 &&
      !full &&
      h("form", { submit: join }, h("label", {}, "Your name", name), h("button.action", {}, "Take a seat")),
    you === 0 &&
      h(
        "button.action",
        { "data-key": "start", click: () => send({ type: "start" }) },
        full ? "Start" : "Fill with bots and start",
      ),
    you !== 0 &&
      h(
        "p.quiet",
        {},
        you < 0 ? "Without a seat, you will watch once the host starts." : "Waiting for the host to start.",
      ),
    you >= 0 && h("button.plain", { "data-key": "leave", click: () => send({ type: "leave" }) }, "Give up my seat"),
  );
}
