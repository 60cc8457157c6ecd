import { randomUUID } from "node:crypto";
import type { GameResult__Output as GameResult } from "../generated/croupier/v1/GameResult.js";
import type { GameState__Output as GameState } from "../generated/croupier/v1/GameState.js";
import { Connection, type Options, backOff, isPassing } from "./connection.js";
import { hasReason } from "./error.js";
import { Multiplex } from "./multiplex.js";
import { type Method, type Reply, type Request, encode } from "./wire.js";

export interface WatchOptions {
  /** Ends the watch, with no error. So does leaving its loop. */
  signal?: AbortSignal;
}

export interface ResultsOptions extends WatchOptions {
  /**
   * Whether you have dealt with a game already; its result is then skipped. With this, a cursor that has expired, as after a
   * restore, only gives a warning, and reading starts again from the oldest result.
   */
  isSettled?: (result: GameResult) => boolean | Promise<boolean>;
}

type Position = Pick<Request<"WatchGame">, "afterVersion" | "afterUpdateTime">;

/** The engine's API. Each change is made once, however often it has to be sent. */
export class Client {
  readonly #connection: Connection;
  readonly #multiplex: Multiplex;
  /** The latest move of each game that has any under way. */
  readonly #moves = new Map<string, Promise<unknown>>();

  constructor(address = "127.0.0.1:50051", options: Options = {}) {
    this.#connection = new Connection(address, options);
    this.#multiplex = new Multiplex(this.#connection);
  }

  readonly startGame = this.#method("StartGame");
  readonly cutDeck = this.#method("CutDeck");
  readonly dealFirstBatch = this.#method("DealFirstBatch");
  readonly selectTrump = this.#method("SelectTrump");
  readonly makeMove = this.#method("MakeMove");
  readonly startNextRound = this.#method("StartNextRound");
  readonly removePlayer = this.#method("RemovePlayer");
  readonly replacePlayer = this.#method("ReplacePlayer");
  readonly addPlayer = this.#method("AddPlayer");
  readonly resign = this.#method("Resign");
  readonly endGame = this.#method("EndGame");
  readonly pauseGame = this.#method("PauseGame");
  readonly resumeGame = this.#method("ResumeGame");
  readonly getState = this.#method("GetState");
  readonly suggestMove = this.#method("SuggestMove");
  readonly describeGames = this.#method("DescribeGames");
  readonly listGames = this.#method("ListGames");
  readonly exportGame = this.#method("ExportGame");
  readonly importGame = this.#method("ImportGame");

  /** A game that is already gone is no error. */
  async deleteGame(request: Request<"DeleteGame">): Promise<void> {
    await this.#method("DeleteGame")(request).catch((error: unknown) => {
      if (!hasReason(error, "GAME_NOT_FOUND")) throw error;
    });
  }

  /**
   * Like `makeMove`, but far cheaper, and it gives only the version that the move made. A game's moves are made in the order
   * of the calls, awaited or not. If one is given up on, so are those that wait behind it.
   */
  move(request: Request<"MakeMove">): Promise<number> {
    const [gameId, giveUpAt] = [request.gameId ?? "", performance.now() + this.#connection.patienceMs];
    const identified = {
      ...request,
      move: structuredClone(request.move),
      requestId: request.requestId || randomUUID(),
    };
    const send = (): Promise<number> => this.#connection.retry(() => this.#multiplex.move(identified), giveUpAt);
    const before = this.#moves.get(gameId);
    const move = before?.then(send, (error) => (isPassing(error) ? Promise.reject(error) : send())) ?? send();
    const forget = (): unknown => this.#moves.get(gameId) === move && this.#moves.delete(gameId);
    this.#moves.set(gameId, move);
    move.then(forget, forget);
    return move;
  }

  /**
   * Each version for one viewer, once and in order, until the game ends or they leave. A message with no events does not follow
   * from the one before: it is the first, or the store has been restored.
   */
  watchGame(request: Request<"WatchGame">, { signal }: WatchOptions = {}): AsyncGenerator<Reply<"WatchGame">, void> {
    const open = (watchGame: typeof request) => this.#multiplex.watch("game", { watchGame }, signal);
    return versions(request, open, (view) => view.state, signal);
  }

  /** Like `watchGame`, with everybody's view of each version. */
  watchTable(request: Request<"WatchTable">, { signal }: WatchOptions = {}): AsyncGenerator<Reply<"WatchTable">, void> {
    const open = (watchTable: typeof request) => this.#multiplex.watch("table", { watchTable }, signal);
    return versions(request, open, (table) => table.views[0]?.state, signal);
  }

  /** Like `watchGame`, on a stream of its own, as a `public` token needs. */
  spectate(request: Request<"WatchGame">, { signal }: WatchOptions = {}): AsyncGenerator<Reply<"WatchGame">, void> {
    const open = (next: typeof request) => this.#connection.stream("WatchGame", next, signal);
    return versions(request, open, (view) => view.state, signal);
  }

  /** Summaries of games, for ever. At a `fresh` message, forget the earlier ones: every unfinished game is sent again. */
  async *watchGames(
    request: Request<"WatchGames"> = {},
    { signal }: WatchOptions = {},
  ): AsyncGenerator<Reply<"WatchGames"> & { fresh: boolean }, void> {
    let fresh = true;
    const open = () => ((fresh = true), this.#connection.stream("WatchGames", request, signal));
    for await (const news of resuming(open, signal)) {
      const message = { ...news, fresh };
      fresh = false;
      yield message;
    }
  }

  /** Each game's result, once and in order, for ever. Store each `cursor` with what you do about its result. */
  async *watchResults(
    { afterCursor }: Request<"WatchResults"> = {},
    { signal, isSettled }: ResultsOptions = {},
  ): AsyncGenerator<Reply<"WatchResults">, void> {
    const open = () => this.#connection.stream("WatchResults", { afterCursor }, signal);
    const recover = (error: unknown): boolean => {
      if (!isSettled || !hasReason(error, "CURSOR_EXPIRED")) return false;
      process.emitWarning(`reading results again from the oldest, and some may be missing: ${String(error)}`);
      afterCursor = "";
      return true;
    };
    for await (const message of resuming(open, signal, recover)) {
      afterCursor = message.cursor;
      if (message.result && !(await isSettled?.(message.result))) yield message;
    }
  }

  /** Whatever is under way fails with `CLIENT_CLOSED`. */
  close(): void {
    this.#connection.close();
  }

  #method<Name extends Method>(name: Name): (request?: Request<Name>) => Promise<Reply<Name>> {
    return async (request = {}) => {
      const { timeoutMs, patienceMs } = this.#connection;
      // A request that has no such field is encoded without it.
      const bytes = encode(name, {
        ...request,
        requestId: ("requestId" in request && request.requestId) || randomUUID(),
      });
      const limit = name === "ExportGame" || name === "ImportGame" ? Math.max(timeoutMs, patienceMs) : timeoutMs;
      return this.#connection.retry(() => this.#connection.call(name, bytes, limit));
    };
  }
}

/** Opens a watch again whenever it fails in passing, returns false, or fails in a way that `recover` has seen to. */
async function* resuming<Message>(
  open: () => AsyncGenerator<Message, boolean | void>,
  signal?: AbortSignal,
  recover?: (error: unknown) => boolean,
): AsyncGenerator<Message, void> {
  for (let failures = 0; !signal?.aborted;) {
    const openedAt = performance.now();
    try {
      if ((yield* open()) !== false) return;
    } catch (error) {
      if (!isPassing(error) && !recover?.(error)) throw error;
      if (performance.now() - openedAt > 1_000) failures = 0;
      await backOff(failures++, signal);
    }
  }
}

async function* versions<Asked extends Position, Message>(
  request: Asked,
  open: (request: Asked) => AsyncGenerator<Message, boolean | void>,
  stateOf: (message: Message) => GameState | null | undefined,
  signal?: AbortSignal,
): AsyncGenerator<Message, void> {
  let position: Position = {};
  const recover = (error: unknown): boolean => {
    position = { afterVersion: undefined, afterUpdateTime: undefined };
    return hasReason(error, "VERSION_AHEAD", "HISTORY_CHANGED");
  };
  for await (const message of resuming(() => open({ ...request, ...position }), signal, recover)) {
    const state = stateOf(message);
    position = { afterVersion: state?.version, afterUpdateTime: state?.updateTime };
    yield message;
  }
}
