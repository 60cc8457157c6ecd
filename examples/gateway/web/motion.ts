// Animation. The new state is drawn first, and then its cards fly in from wherever the events say they were.

import { byKey } from "./dom.js";

const FLIGHT_MS = 320;
const reduced = matchMedia("(prefers-reduced-motion: reduce)");

export class Motion {
  readonly #before = new Map<string, DOMRect>();
  readonly #animations: Animation[] = [];
  #delay = 0;

  /** Notes where everything is, before the page is redrawn. */
  constructor() {
    for (const element of document.querySelectorAll<HTMLElement>("[data-key]")) {
      this.#before.set(element.dataset.key ?? "", element.getBoundingClientRect());
    }
  }

  /** Flies the element `key` in from the first of `from` that is or was on the page. The next starts `gap` later. */
  fly(key: string, from: string[], gap = 0): void {
    const start = from
      .map((source) => this.#before.get(source) ?? byKey(source)?.getBoundingClientRect())
      .find(Boolean);
    const end = byKey(key)?.getBoundingClientRect();
    if (!start || !end) return;
    const dx = start.x + start.width / 2 - (end.x + end.width / 2);
    const dy = start.y + start.height / 2 - (end.y + end.height / 2);
    if (Math.hypot(dx, dy) < 4) return;
    const away = `translate(${dx}px, ${dy}px)`;
    const frames = [
      { transform: away, opacity: 0, zIndex: 8 },
      { transform: away, opacity: 1, zIndex: 8, offset: 0.01 },
      { transform: "none", opacity: 1, zIndex: 8 },
    ];
    this.#play(key, frames, gap);
  }

  turnOver(key: string, gap = 0): void {
    this.#play(key, [{ transform: "scaleX(0)" }, { transform: "none" }], gap);
  }

  /** Shows the element `key` once all that came before has landed, and `pause` more. */
  appear(key: string, pause: number): void {
    this.pause(FLIGHT_MS + pause);
    this.#play(key, [{ opacity: 0 }, { opacity: 1 }], 0);
  }

  pause(ms: number): void {
    this.#delay += ms;
  }

  async finished(): Promise<void> {
    await Promise.allSettled(this.#animations.map((animation) => animation.finished));
  }

  #play(key: string, frames: Keyframe[], gap: number): void {
    const element = byKey(key);
    if (!element || reduced.matches || document.hidden) return;
    const timing = { duration: FLIGHT_MS, delay: this.#delay, easing: "ease-out", fill: "backwards" } as const;
    this.#animations.push(element.animate(frames, timing));
    this.#delay += gap;
  }
}
