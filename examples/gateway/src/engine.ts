// The engine's client: calls that are safe to repeat, and a watch that resumes.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import * as grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import type { GameSummary__Output as Summary } from "../generated/croupier/v1/GameSummary.js";
import type { WatchGamesResponse__Output } from "../generated/croupier/v1/WatchGamesResponse.js";
import type { ProtoGrpcType } from "../generated/engine.js";
import { detailOf } from "./details.js";
import type { View } from "./protocol.js";

const { status } = grpc;
/** Somebody is waiting for each call, so it is soon given up. */
const PATIENCE_MS = 4_000;
const DEADLINE_MS = 3_000;
const CHECK_EVERY_MS = 500;

export const definition = loadSync("croupier/v1/engine.proto", {
  includeDirs: [fileURLToPath(new URL("../../../../proto", import.meta.url))],
  enums: String,
  longs: Number,
  bytes: String,
  defaults: true,
  oneofs: true,
});
export const { GameEngine } = (grpc.loadPackageDefinition(definition) as unknown as ProtoGrpcType).croupier.v1;

/** Marks this gateway's games among any others on the engine. */
export const OURS = { gateway: "example" };

type Calls = (typeof GameEngine)["service"];
type Asked<Method extends keyof Calls> = Parameters<Calls[Method]["requestSerialize"]>[0];
type Reply<Method extends keyof Calls> = ReturnType<Calls[Method]["responseDeserialize"]>;

export function codeOf(error: unknown): grpc.status | undefined {
  return (error as Partial<grpc.ServiceError>).code;
}

const PASSING = [
  status.UNAVAILABLE,
  status.RESOURCE_EXHAUSTED,
  status.DEADLINE_EXCEEDED,
  // How a proxy such as nginx or HAProxy reports a passed deadline or a broken connection.
  status.CANCELLED,
  status.INTERNAL,
  status.UNKNOWN,
];

/** The engine's own fault would only come again. */
export function isPassing(error: unknown): boolean {
  return PASSING.some((code) => code === codeOf(error)) && detailOf(error, "ErrorInfo")?.reason !== "INTERNAL";
}

/** Grows, with jitter, so that a restarted engine is not met by everybody at once. */
function backOff(attempt: number): Promise<void> {
  return sleep(Math.min(2_000, 50 * 2 ** attempt) * (0.5 + Math.random() / 2));
}

export class Engine {
  /** Whether it answered the latest of `keepChecking`'s calls. */
  isUp = true;
  readonly #client;
  readonly #metadata = new grpc.Metadata();

  constructor(address: string, token?: string) {
    const options = { "grpc.max_reconnect_backoff_ms": 1_000, "grpc.keepalive_time_ms": 20_000 };
    this.#client = new GameEngine(address, grpc.credentials.createInsecure(), options);
    if (token) this.#metadata.set("authorization", `Bearer ${token}`);
  }

  /** Every attempt carries the same `requestId`, so a change is made once however often it is sent. */
  async call<Method extends keyof Calls>(method: Method, request: Asked<Method>): Promise<Reply<Method>> {
    // grpc-js would report a request that cannot be encoded as INTERNAL, which would be tried again.
    GameEngine.service[method]?.requestSerialize(request);
    const [giveUp, requestId] = [Date.now() + PATIENCE_MS, randomUUID()];
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.#attempt(method, { ...request, requestId });
      } catch (error) {
        if (!isPassing(error) || Date.now() > giveUp) throw error;
        await backOff(attempt);
      }
    }
  }

  #attempt<Method extends keyof Calls>(method: Method, request: Asked<Method>): Promise<Reply<Method>> {
    const calls = this.#client as unknown as Record<Method, (...parts: unknown[]) => void>;
    return new Promise((resolve, reject) => {
      const done: grpc.requestCallback<Reply<Method>> = (error, reply) => (error ? reject(error) : resolve(reply!));
      calls[method](request, this.#metadata, { deadline: Date.now() + DEADLINE_MS }, done);
    });
  }

  /** A quiet watch cannot tell a quiet table from an engine that has frozen, so this asks. */
  async keepChecking(changed: (cause?: unknown) => void): Promise<never> {
    for (;;) {
      const cause = await this.#attempt("ListGames", { labels: OURS, finished: false, pageSize: 1 }).then(
        () => undefined,
        (error: unknown) => error,
      );
      if (this.isUp !== !cause) {
        this.isUp = !cause;
        changed(cause);
      }
      await sleep(CHECK_EVERY_MS);
    }
  }

  /** Each of our unfinished games, and then each that changes, for ever. After a break they all come again. */
  async *summaries(): AsyncGenerator<Summary> {
    for (let failures = 0; ; await backOff(failures++)) {
      try {
        const stream: AsyncIterable<WatchGamesResponse__Output> = this.#client.WatchGames(
          { labels: OURS },
          this.#metadata,
        );
        for await (const { games } of stream) {
          failures = 0;
          yield* games;
        }
      } catch {
        // `keepChecking` reports the cause.
      }
    }
  }

  /**
   * Each version after `afterVersion`, or from the present one, until the game ends or `signal` aborts.
   * A version comes again, with no events, when an outage has moved its deadline.
   * Somebody who has no seat, or leaves theirs, watches as a spectator.
   */
  async *watch(
    gameId: string,
    playerId: string,
    afterVersion: number | undefined,
    signal: AbortSignal,
  ): AsyncGenerator<View> {
    for (let failures = 0; ;) {
      if (signal.aborted) return;
      const stream = this.#client.WatchGame({ gameId, playerId, afterVersion, deadlineUpdates: true }, this.#metadata);
      const cancel = (): void => stream.cancel();
      signal.addEventListener("abort", cancel);
      try {
        for await (const view of stream as AsyncIterable<View>) {
          [afterVersion, failures] = [view.state?.version, 0];
          yield view;
        }
        if (!playerId) return;
        playerId = "";
      } catch (error) {
        if (signal.aborted) return;
        if (codeOf(error) === status.NOT_FOUND && playerId) playerId = "";
        else if (codeOf(error) === status.OUT_OF_RANGE) afterVersion = undefined;
        else if (isPassing(error)) await backOff(failures++);
        else throw error;
      } finally {
        signal.removeEventListener("abort", cancel);
        stream.on("error", () => {}).cancel();
      }
    }
  }
}
