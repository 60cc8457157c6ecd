// One tap, one request. The page changes under a finger, so the second half of a double tap could land on anything.

import type { Answer, Request } from "../src/protocol.js";
import type { Connection } from "./connection.js";
import { keep, recall } from "./storage.js";

const DOUBLE_TAP_MS = 500;
const DOUBLE_TAP_PX = 24;
const LONGEST_PRESS_MS = 700;

interface Tap {
  x: number;
  y: number;
  at: number;
}

let busy = false;
let usesKeyboard = false;
let lifted = Promise.resolve();
let lastTap: Tap | undefined;
/** The latest tap that sent a request or opened a dialog. It may have been on the page before this one. */
let spentTap = recall<Tap>("tap", "sessionStorage");

addEventListener("keydown", () => (usesKeyboard = true));
addEventListener("pointerdown", () => {
  usesKeyboard = false;
  lifted = new Promise((resolve) => {
    // The click comes a moment after the finger is lifted.
    addEventListener("pointerup", () => setTimeout(resolve, 50), { once: true });
    setTimeout(resolve, LONGEST_PRESS_MS);
  });
});
addEventListener(
  "click",
  (tap) => {
    // A click from a keyboard has no place, and a `detail` of 0.
    lastTap =
      tap.detail > 0 ? { x: tap.clientX, y: tap.clientY, at: performance.timeOrigin + tap.timeStamp } : undefined;
    if (!lastTap || !spentTap || Math.abs(lastTap.at - spentTap.at) > DOUBLE_TAP_MS) return;
    if (Math.hypot(lastTap.x - spentTap.x, lastTap.y - spentTap.y) > DOUBLE_TAP_PX) return;
    tap.stopPropagation();
    tap.preventDefault();
  },
  { capture: true },
);

/** A button that is replaced while it is being pressed is never clicked, so drawing waits for this. */
export function noFingerIsDown(): Promise<void> {
  return lifted;
}

export function isBusy(): boolean {
  return busy;
}

export function isByKeyboard(): boolean {
  return usesKeyboard;
}

/** Whether the tap being handled could easily have been meant for the card beside it. */
export function isClumsy(): boolean {
  return Boolean(lastTap) && matchMedia("(max-width: 700px), (max-height: 500px), (pointer: coarse)").matches;
}

/** Has the second half of the tap being handled ignored, if it turns out to be a double one. */
export function spendTap(): void {
  spentTap = lastTap;
  keep("tap", spentTap ?? null, "sessionStorage");
}

export async function request(connection: Connection, asked: Request): Promise<Answer> {
  spendTap();
  busy = true;
  const answer = await connection.ask(asked);
  busy = false;
  return answer;
}
