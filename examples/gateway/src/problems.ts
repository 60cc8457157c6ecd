// What a player is told when something is refused. The engine's messages are written for programmers.

import { CroupierError } from "croupier-client";
import type { Problem } from "./protocol.js";

/** A refusal whose message is meant for the player. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly field?: string,
  ) {
    super(message);
  }
}

export const ENGINE_IS_DOWN = "The game engine is not answering, so that was not done.";

const WORDS: Record<string, string> = {
  TURN_PASSED: "That came too late: the turn had passed.",
  NOT_YOUR_TURN: "It is not your turn.",
  GAME_PAUSED: "The game is paused.",
  GAME_OVER: "The game is over.",
  GAME_NOT_FOUND: "This table has closed.",
  PLAYER_NOT_FOUND: "You have no seat at this table.",
  WRONG_PHASE: "That cannot be done just now.",
  ILLEGAL_MOVE: "That move is not allowed.",
  LIMIT_REACHED: "The game engine is full. Try again in a while.",
};

export function problemOf(error: unknown): Problem {
  if (error instanceof Refusal) return { message: error.message, field: error.field };
  const failure = error instanceof CroupierError ? error : undefined;
  if (failure?.field)
    return { message: "That does not go with your other choices.", field: failure.field.replace(/.*\./, "") };
  const words = WORDS[failure?.reason ?? ""];
  if (words) return { message: words };
  if (failure?.isPassing) return { message: "The game engine did not answer, so that may not have been done." };
  console.error(JSON.stringify(String(error)));
  return { message: "That did not go through. Please try again." };
}
