// One tap, one request. The page changes under a finger, so the second half of a double tap could land on anything.

import type { Answer, Request } from "../src/protocol.js";
import type { Connection } from "./connection.js";

const DOUBLE_TAP_MS = 500;
const DOUBLE_TAP_PX = 24;
const LONGEST_PRESS_MS = 700;

let busy = false;
let usesKeyboard = false;
let lifted = Promise.resolve();
let lastTap: MouseEvent | undefined;
/** The latest tap that sent a request or opened a dialog. */
let spentTap: MouseEvent | undefined;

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
    lastTap = tap.detail > 0 ? tap : undefined;
    if (!lastTap || !spentTap || tap.timeStamp - spentTap.timeStamp > DOUBLE_TAP_MS) return;
    if (Math.hypot(tap.clientX - spentTap.clientX, tap.clientY - spentTap.clientY) > DOUBLE_TAP_PX) return;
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
}

export async function request(connection: Connection, asked: Request): Promise<Answer> {
  spendTap();
  busy = true;
  const answer = await connection.ask(asked);
  busy = false;
  return answer;
}
