// Animation. The new state is drawn first, and then its cards fly in from wherever the events say they were.

import { byKey } from "./dom.js";

const FLIGHT_MS = 320;
const reduced = matchMedia("(prefers-reduced-motion: reduce)");

export class Motion {
  readonly #before = new Map<string, DOMRect>();
  readonly #animations: Animation[] = [];
  #delay = 0;
  #hold = 0;
  #release?: () => void;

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
    const transform = this.#from(start, key);
    const frames = [
      { transform, opacity: 0, zIndex: 8 },
      { transform, opacity: 1, zIndex: 8, offset: 0.01 },
      { transform: "none", opacity: 1, zIndex: 8 },
    ];
    if (transform) this.#play(key, frames, gap);
  }

  /** The same for a card that was in sight as `was`, and stays there until its turn comes. */
  slide(key: string, was: string): void {
    const [start, width] = [this.#before.get(was), byKey(key)?.offsetWidth];
    const away = this.#from(start, key);
    if (away && start && width)
      this.#play(key, [{ transform: `${away} scale(${start.width / width})` }, { transform: "none" }], 0);
  }

  #from(start: DOMRect | undefined, key: string): string | undefined {
    const end = byKey(key)?.getBoundingClientRect();
    if (!start || !end) return;
    const dx = start.x + start.width / 2 - (end.x + end.width / 2);
    const dy = start.y + start.height / 2 - (end.y + end.height / 2);
    return Math.hypot(dx, dy) < 4 ? undefined : `translate(${dx}px, ${dy}px)`;
  }

  turnOver(key: string, gap = 0): void {
    this.#play(key, [{ transform: "scaleX(0)" }, { transform: "none" }], gap);
  }

  pause(ms: number): void {
    this.#delay += ms;
  }

  /** Keeps this version in sight for at least so long, with or without motion. */
  hold(ms: number): void {
    this.#hold = document.hidden ? 0 : ms;
  }

  /** Somebody who has made their own move has seen enough. */
  release(): void {
    this.#release?.();
  }

  async finished(): Promise<void> {
    const held = this.#hold > 0 && new Promise<void>((over) => setTimeout((this.#release = over), this.#hold));
    await Promise.allSettled([Promise.resolve(held), ...this.#animations.map((animation) => animation.finished)]);
  }

  #play(key: string, frames: Keyframe[], gap: number): void {
    const element = byKey(key);
    if (!element || reduced.matches || document.hidden) return;
    const timing = { duration: FLIGHT_MS, delay: this.#delay, easing: "ease-out", fill: "backwards" } as const;
    this.#animations.push(element.animate(frames, timing));
    this.#delay += gap;
  }
}
