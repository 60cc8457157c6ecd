// What passes between the page and each game's file.

import type { GameEvent, Move, Request, State } from "../src/protocol.js";
import type { Child } from "./dom.js";
import type { Memory } from "./memory.js";
import type { Motion } from "./motion.js";

/** What a game is given to draw from. */
export interface Scene {
  /** It has no `legalMoves` while none can be sent. */
  state: State;
  /** Those of the version being drawn. */
  events: GameEvent[];
  memory: Memory;
  /** Whether a request could get through. */
  live: boolean;
  /** The keys of the cards that have been tapped on the way to a move. */
  picked: string[];
  pick: (keys: string[]) => void;
  play: (move: Move, ...more: Move[]) => void;
  /** Notes that the player has read what was waiting for them. */
  read: () => void;
  ask: (request: Request) => void;
  /** The names, for a sentence. Each runs in its own direction without dragging its neighbours along. */
  who: (...ids: string[]) => string;
}

/** What a game puts on the table. */
export interface Layout {
  progress: string;
  clockwise: boolean;
  seat: (id: string) => { cards: HTMLElement; notes: Child[] };
  middle: HTMLElement;
  /** What the viewer may do, if they have a move. */
  prompt: Child[];
  /** What must be in sight all through a round. */
  summary: Child[];
  /** Every round so far. */
  scorecard?: HTMLElement;
  /** How a round came out, from the events that ended it and the state that they left. */
  outcome: (events: GameEvent[], state: State) => Child[];
  /** The cards that mattered at some earlier state. */
  glimpse: (state: State) => Child[];
  /** What everybody should be told of an event, and what only those who cannot see it need to be. */
  tell: (event: GameEvent) => { shown?: string; spoken?: string } | undefined;
  /** A move in words, and the keys of what is tapped to make it. */
  explain: (move: Move) => [string, string[]];
  animate: (motion: Motion) => void;
}
