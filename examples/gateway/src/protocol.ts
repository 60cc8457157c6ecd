// What the gateway and the browser say to each other. No request has room for a player's id.

import type { GolfRules } from "../generated/croupier/v1/GolfRules.js";
import type { HokmRules } from "../generated/croupier/v1/HokmRules.js";
import type { Move } from "../generated/croupier/v1/Move.js";
import type { WatchGameResponse__Output } from "../generated/croupier/v1/WatchGameResponse.js";

export type { Card__Output as Card } from "../generated/croupier/v1/Card.js";
export type { Event__Output as GameEvent } from "../generated/croupier/v1/Event.js";
export type { GameState__Output as State } from "../generated/croupier/v1/GameState.js";
export type { GolfState__Output as GolfState } from "../generated/croupier/v1/GolfState.js";
export type { HokmState__Output as HokmState } from "../generated/croupier/v1/HokmState.js";
export type { Move };
export type View = WatchGameResponse__Output;

/** The body of `POST /tables`. */
export interface NewTable {
  name: string;
  golf?: GolfRules;
  hokm?: HokmRules;
  seats: number;
  bots: "BOT_EASY" | "BOT_NORMAL" | "BOT_STRONG";
  turnSeconds: number;
}

export type FromBrowser =
  | { type: "join"; name: string }
  | { type: "start" }
  | { type: "move"; move: Move; version?: number }
  | { type: "leave" };

export interface LobbyView {
  game: string;
  names: string[];
  seats: number;
  /** The viewer's index in `names`, or -1. The host's is 0. */
  you: number;
}

export type ToBrowser =
  | { type: "lobby"; lobby: LobbyView }
  | { type: "view"; view: View; now: number }
  | { type: "error"; message: string }
  | { type: "gone" };
