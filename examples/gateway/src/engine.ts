// The engine's client: calls that are safe to repeat, and a watch that resumes.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import * as grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import type { GetStateResponse__Output } from "../generated/croupier/v1/GetStateResponse.js";
import type { ProtoGrpcType } from "../generated/engine.js";
import type { State, View } from "./protocol.js";

const { status } = grpc;
const PATIENCE_MS = 60_000;
const DEADLINE_MS = 5_000;

const definition = loadSync("croupier/v1/engine.proto", {
  includeDirs: [fileURLToPath(new URL("../../../../proto", import.meta.url))],
  enums: String,
  longs: Number,
  defaults: true,
  oneofs: true,
});
export const { GameEngine } = (grpc.loadPackageDefinition(definition) as unknown as ProtoGrpcType).croupier.v1;

type Unary<Request, Reply> = (
  request: Request,
  metadata: grpc.Metadata,
  options: grpc.CallOptions,
  callback: grpc.requestCallback<Reply>,
) => unknown;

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

function isPassing(error: unknown): boolean {
  return PASSING.some((code) => code === codeOf(error));
}

/** Grows, with jitter, so that a restarted engine is not met by everybody at once. */
function backOff(attempt: number): Promise<void> {
  return sleep(Math.min(2_000, 50 * 2 ** attempt) * (0.5 + Math.random() / 2));
}

export class Engine {
  readonly #client;
  readonly #metadata = new grpc.Metadata();

  constructor(address: string, token?: string) {
    const options = { "grpc.max_reconnect_backoff_ms": 1_000, "grpc.keepalive_time_ms": 20_000 };
    this.#client = new GameEngine(address, grpc.credentials.createInsecure(), options);
    if (token) this.#metadata.set("authorization", `Bearer ${token}`);
  }

  readonly start = this.#change("StartGame");
  readonly move = this.#change("MakeMove");
  readonly remove = this.#change("RemovePlayer");
  readonly replace = this.#change("ReplacePlayer");

  /** Every attempt carries the same `requestId`, so the change is made once however often it is sent. */
  #change<Method extends "StartGame" | "MakeMove" | "RemovePlayer" | "ReplacePlayer">(method: Method) {
    type Request = Parameters<InstanceType<typeof GameEngine>[Method]>[0];
    return (request: Request): Promise<View> =>
      this.#call(this.#client[method] as Unary<Request, View>, { ...request, requestId: randomUUID() });
  }

  async state(gameId: string, playerId: string): Promise<State | null> {
    const call = this.#client.GetState.bind(this.#client);
    return (await this.#call<object, GetStateResponse__Output>(call, { gameId, playerId })).state;
  }

  async #call<Request, Reply>(method: Unary<Request, Reply>, request: Request): Promise<Reply> {
    const giveUp = Date.now() + PATIENCE_MS;
    for (let attempt = 0; ; attempt++) {
      try {
        return await new Promise<Reply>((resolve, reject) => {
          const done: grpc.requestCallback<Reply> = (error, reply) => (error ? reject(error) : resolve(reply!));
          method.call(this.#client, request, this.#metadata, { deadline: Date.now() + DEADLINE_MS }, done);
        });
      } catch (error) {
        if (!isPassing(error) || Date.now() > giveUp) throw error;
        await backOff(attempt);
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
