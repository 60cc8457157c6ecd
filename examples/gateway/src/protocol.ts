// What the gateway and the browser say to each other. No request has room for a player's id.

import type { Move } from "croupier-client/v1/Move";
import type { WatchGameResponse__Output } from "croupier-client/v1/WatchGameResponse";

export type { Card__Output as Card } from "croupier-client/v1/Card";
export type { DealProof__Output as Proof } from "croupier-client/v1/DealProof";
export type { Event__Output as GameEvent } from "croupier-client/v1/Event";
export type { GameState__Output as State } from "croupier-client/v1/GameState";
export type { GolfState__Output as GolfState } from "croupier-client/v1/GolfState";
export type { HokmState__Output as HokmState } from "croupier-client/v1/HokmState";
export type { PasurState__Output as PasurState } from "croupier-client/v1/PasurState";
export type { Move };
export type View = WatchGameResponse__Output;

export type GameName = "golf" | "hokm" | "pasur";

export interface Options {
  game: GameName;
  /** The fields of that game's rules message. */
  rules: object;
  seats: number;
  bots: "BOT_EASY" | "BOT_NORMAL" | "BOT_STRONG";
  turnSeconds: number;
}

/** The body of `POST /tables`, which is answered with an `Answer`. */
export type NewTable = Options & { name: string };

/** The answer to `GET /tables`: those at which this player has a seat. */
export interface Home {
  tables: { id: string; game: GameName; names: string[]; started: boolean }[];
  problem?: Problem;
}

export type Request =
  | { type: "join"; name: string }
  | { type: "sit" | "free"; seat: number }
  | { type: "move"; move: Move; turn: number }
  | { type: "cut"; cut: string; commitment: string }
  | { type: "start" | "leave" | "resign" | "pause" | "resume" | "back" | "hint" | "rematch" };

/** In a player's words. `field` is the name of the input that it belongs beside. */
export interface Problem {
  message: string;
  field?: string;
}

export interface Answer {
  problem?: Problem;
  /** The version that a move made. */
  version?: number;
  hint?: Move;
  /** A table to go to. */
  table?: string;
}

export interface LobbyView {
  options: Options;
  seats: ({ name: string; you: boolean; host: boolean; away: boolean } | null)[];
}

export type ToBrowser =
  /** Sent every two seconds, so that silence means an outage. */
  | { type: "pulse"; engineIsUp: boolean; now: number; rematch: boolean }
  | { type: "lobby"; lobby: LobbyView }
  | { type: "view"; view: View }
  /** Each request gets one, in order. */
  | { type: "answer"; answer: Answer }
  | { type: "gone"; why: "cookies" | "expired" | "unknown" };
