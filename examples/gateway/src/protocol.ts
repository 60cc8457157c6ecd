// What the gateway and the browser say to each other. No request has room for a player's id.

import type { Choice__Output as Choice } from "croupier-client/v1/Choice";
import type { GameState__Output as State } from "croupier-client/v1/GameState";
import type { Move } from "croupier-client/v1/Move";
import type { WatchGameResponse__Output } from "croupier-client/v1/WatchGameResponse";

export type { Card__Output as Card } from "croupier-client/v1/Card";
export type { DealProof__Output as Proof } from "croupier-client/v1/DealProof";
export type { Event__Output as GameEvent } from "croupier-client/v1/Event";
export type { GolfState__Output as GolfState } from "croupier-client/v1/GolfState";
export type { HokmState__Output as HokmState } from "croupier-client/v1/HokmState";
export type { KitState__Output as KitState } from "croupier-client/v1/KitState";
export type { PasurState__Output as PasurState } from "croupier-client/v1/PasurState";
export type { Move, State };
export type View = WatchGameResponse__Output;

export type Rules = Record<string, number | boolean | string>;

/** `GET /games` lists these, from the engine's DescribeGames. */
export interface Described {
  name: string;
  kit: boolean;
  minPlayers: number;
  maxPlayers: number;
  options: { name: string; help: string; usual: Rules[string]; min?: number; max?: number; choices: string[] }[];
}

export interface Options {
  game: string;
  /** By the names of the game's options. One that is left out is as usual. */
  rules: Rules;
  seats: number;
  bots: "BOT_EASY" | "BOT_NORMAL" | "BOT_STRONG";
  turnSeconds: number;
  bankSeconds: number;
}

/** The body of `POST /tables`, which is answered with an `Answer`. */
export type NewTable = Options & { name: string };

/** The answer to `GET /tables`: those at which this player has a seat. */
export interface Home {
  tables: { id: string; game: string; names: string[]; started: boolean }[];
  problem?: Problem;
}

export type Request =
  | { type: "join"; name: string }
  | { type: "sit" | "free"; seat: number }
  /** `more` follow at once, as the rest of a pass. */
  | { type: "move"; move: Move; more?: Move[]; turn: number }
  | { type: "cut"; cut: string; commitment: string }
  | { type: "start" | "leave" | "resign" | "pause" | "resume" | "back" | "hint" | "review" | "rematch" };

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
  /** How many choices the player had, and the costliest of them, each with the table that it was made at. */
  review?: { weighed: number; costly: { state: State; made: Choice; best: Choice }[] };
  /** A table to go to. */
  table?: string;
}

export interface LobbyView {
  options: Options;
  seats: ({ name: string; you: boolean; host: boolean; away: boolean; mayFree: boolean } | null)[];
}

export type ToBrowser =
  /** Sent every two seconds, so that silence means an outage. */
  | { type: "pulse"; engineIsUp: boolean; now: number; rematch: boolean }
  | { type: "lobby"; lobby: LobbyView }
  /** Who began the game, in their seats. It comes before any view. */
  | { type: "began"; players: State["players"] }
  | { type: "view"; view: View }
  /** Each request gets one, in order. */
  | { type: "answer"; answer: Answer }
  | { type: "gone"; why: "cookies" | "expired" | "unknown" };
