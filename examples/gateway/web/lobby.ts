// The waiting room. It is built once and then kept up to date, so that nothing disturbs a name that is being typed.

import type { LobbyView, Request } from "../src/protocol.js";
import type { Connection } from "./connection.js";
import { $, button, byKey, h, list } from "./dom.js";
import { nameField, showProblem } from "./form.js";
import { BOTS } from "./home.js";
import { SHIPPED, rulesInForce, titled } from "./options.js";
import { isBusy, noFingerIsDown, request } from "./taps.js";

function invitation(): HTMLElement {
  const link = h("input", { value: location.href, readonly: true }) as HTMLInputElement;
  const copy = button("plain", "Copy", () => {
    link.select();
    // `navigator.clipboard` is missing over plain HTTP, which is how a friend's device comes here.
    copy.textContent = document.execCommand("copy") ? "Copied" : "Copy it by hand";
  });
  const isLocal = /^(localhost|127\.|\[::1\])/.test(location.hostname);
  const caveat =
    isLocal && h("p.quiet", {}, "It works only on this computer. For other devices, see the gateway's README.");
  return h("div.invitation", { "aria-live": "polite" }, h("label", {}, "Send friends this link", link), copy, caveat);
}

export class WaitingRoom {
  #view?: LobbyView;
  #panel?: HTMLElement;
  readonly #seats = h("ol", { "aria-live": "polite" });
  readonly #next = h("div.next");
  readonly #form = h(
    "form",
    {
      novalidate: true,
      submit: (event) => (
        event.preventDefault(),
        void this.#ask({ type: "join", name: ($("[name=name]") as HTMLInputElement).value })
      ),
    },
    h("div", {}, nameField()),
    h("button.action", {}, "Take a seat"),
  );

  constructor(private readonly connection: Connection) {}

  show(view: LobbyView): void {
    this.#view = view;
    if (!this.#panel) {
      const { game, rules, bots, turnSeconds, bankSeconds } = view.options;
      const options = [
        ...rulesInForce(game, rules),
        `Bots: ${BOTS[bots]}`,
        `Turn clock: ${turnSeconds ? `${turnSeconds} seconds` : "None"}`,
        ...(bankSeconds ? [`Time bank: ${bankSeconds / 60} minutes`] : []),
      ];
      this.#panel = h(
        "div.panel",
        {},
        h("h1", {}, titled(game)),
        list(options),
        this.#form,
        invitation(),
        this.#seats,
        this.#next,
      );
      $("main").replaceChildren(this.#panel);
    }
    void noFingerIsDown().then(() => this.redraw());
  }

  redraw(): void {
    if (!this.#view || !this.#panel?.isConnected) return;
    const { seats } = this.#view;
    const [you, full] = [seats.find((seat) => seat?.you), !seats.includes(null)];
    const focused = (document.activeElement as HTMLElement | null)?.dataset.key;
    this.#form.hidden = Boolean(you) || full;
    this.#seats.replaceChildren(...seats.map((_, nth) => this.#seat(nth, Boolean(you))));
    this.#next.replaceChildren(
      you?.host
        ? button("action", full ? "Start" : "Fill with bots and start", () => void this.#ask({ type: "start" }))
        : h(
            "p.quiet",
            {},
            you ? "Waiting for the host to start." : "Without a seat, you will watch once the host starts.",
          ),
      you
        ? button("plain", "Give up my seat", () => void this.#ask({ type: "leave" }))
        : h("a.plain", { href: "/" }, "Home"),
    );
    for (const each of this.#panel.querySelectorAll(":is(ol, form, .next) button"))
      each.toggleAttribute("disabled", !this.connection.live);
    byKey(focused)?.focus();
  }

  #seat(seat: number, isSeated: boolean): HTMLElement {
    const { options, seats } = this.#view!;
    const person = seats[seat];
    const team =
      SHIPPED[options.game]?.pairs &&
      seats.length === 4 &&
      h(`span.team.team${seat % 2}`, {}, `Team ${(seat % 2) + 1}`);
    const offer = (label: string, type: "sit" | "free"): HTMLElement =>
      h("button.plain", { "data-key": `${type} ${seat}`, click: () => void this.#ask({ type, seat }) }, label);
    if (!person)
      return h("li", {}, team, h("span.who.quiet", {}, "Free, or a bot"), isSeated && offer("Sit here", "sit"));
    const notes = [person.you && "you", person.host && "host", person.away && "away"].filter(Boolean).join(", ");
    const who = h("span.who", {}, h("bdi", {}, person.name), notes && h("span.quiet", {}, ` (${notes})`));
    return h("li", {}, team, who, person.mayFree && offer("Free the seat", "free"));
  }

  async #ask(asked: Request): Promise<void> {
    if (!isBusy()) showProblem(this.#panel!, (await request(this.connection, asked)).problem);
  }
}
