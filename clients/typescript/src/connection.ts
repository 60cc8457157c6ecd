// One channel to the engine: single attempts on it, and trying them again.

import { setTimeout as sleep } from "node:timers/promises";
import * as grpc from "@grpc/grpc-js";
import { CroupierError, fromStatus } from "./error.js";
import { type Method, type Reply, type Request, decoder, encode } from "./wire.js";

export interface Options {
  /** A function is asked again for each attempt, so a token can be rotated under open watches. */
  token?: string | (() => string);
  /** `true` trusts the system's authorities. Each part is PEM; `key` and `cert` are for mutual TLS. */
  tls?: boolean | { ca?: Buffer; key?: Buffer; cert?: Buffer };
  /** How long one attempt may take. 5,000 by default. */
  timeoutMs?: number;
  /** How long a call or a move is tried again for. 30,000 by default. A watch never gives up. */
  patienceMs?: number;
}

const asIs = (bytes: Buffer): Buffer => bytes;
const pathOf = (name: Method): string => `/croupier.v1.GameEngine/${name}`;

/** It grows, with jitter, so that a restarted engine is not met by everybody at once. */
export function backOff(failures: number, signal?: AbortSignal): Promise<void> {
  const pause = Math.min(2_000, 50 * 2 ** failures) * (0.5 + Math.random() / 2);
  return sleep(pause, undefined, { signal }).catch(() => {});
}

export function isPassing(error: unknown): error is CroupierError {
  return error instanceof CroupierError && error.isPassing;
}

export class Connection {
  readonly timeoutMs: number;
  readonly patienceMs: number;
  readonly #client: grpc.Client;
  readonly #token: () => string;
  readonly #calls = new Set<{ cancel(): void }>();
  #isClosed = false;

  constructor(
    readonly address: string,
    { token = "", tls, timeoutMs = 5_000, patienceMs = 30_000 }: Options,
  ) {
    const { ca, key, cert } = typeof tls === "object" ? tls : {};
    const credentials = tls ? grpc.credentials.createSsl(ca, key, cert) : grpc.credentials.createInsecure();
    this.#client = new grpc.Client(address, credentials, {
      "grpc.keepalive_time_ms": 10_000,
      "grpc.keepalive_timeout_ms": timeoutMs,
      "grpc.max_reconnect_backoff_ms": 1_000,
      "grpc.max_receive_message_length": 64 << 20,
      "grpc.use_local_subchannel_pool": 1,
    });
    this.#token = () => (typeof token === "string" ? token : token()).trim();
    [this.timeoutMs, this.patienceMs] = [timeoutMs, patienceMs];
  }

  async retry<T>(attempt: () => Promise<T>, giveUpAt = performance.now() + this.patienceMs): Promise<T> {
    for (let failures = 0; ; failures++) {
      try {
        return await attempt();
      } catch (error) {
        if (!isPassing(error) || performance.now() >= giveUpAt) throw error;
        await backOff(failures);
      }
    }
  }

  call<Name extends Method>(name: Name, bytes: Buffer, timeoutMs: number): Promise<Reply<Name>> {
    return new Promise((resolve, reject) => {
      const [metadata, explain] = this.#begin();
      const done: grpc.requestCallback<Reply<Name>> = (error, reply) =>
        error ? reject(explain(error)) : resolve(reply!);
      const options = { deadline: Date.now() + timeoutMs };
      this.#track(this.#client.makeUnaryRequest(pathOf(name), asIs, decoder(name), bytes, metadata, options, done));
    });
  }

  /** It ends quietly when `signal` aborts. */
  async *stream<Name extends Method>(
    name: Name,
    request: Request<Name>,
    signal?: AbortSignal,
  ): AsyncGenerator<Reply<Name>, void> {
    const [[metadata, explain], bytes] = [this.#begin(), encode(name, request)];
    const call = this.#track(this.#client.makeServerStreamRequest(pathOf(name), asIs, decoder(name), bytes, metadata));
    const cancel = (): void => call.on("error", () => {}).cancel();
    signal?.addEventListener("abort", cancel);
    try {
      yield* call as AsyncIterable<Reply<Name>>;
    } catch (error) {
      if (!signal?.aborted) throw explain(error as grpc.ServiceError);
    } finally {
      signal?.removeEventListener("abort", cancel);
      cancel();
    }
  }

  /** It waits for a connection, so that thousands of watches need not keep asking for one. */
  multiplex(broke: (error: CroupierError) => void): grpc.ClientDuplexStream<Buffer, Reply<"Multiplex">> {
    const [metadata, explain] = this.#begin();
    metadata.setOptions({ waitForReady: true });
    const call = this.#client.makeBidiStreamRequest(pathOf("Multiplex"), asIs, decoder("Multiplex"), metadata);
    call.on("error", () => {});
    // The engine never ends it OK while this side is open, so that too is a break.
    call.on("status", (status) => broke(explain({ ...status, code: status.code || grpc.status.UNAVAILABLE })));
    return this.#track(call);
  }

  close(): void {
    this.#isClosed = true;
    for (const call of this.#calls) call.cancel();
    this.#client.close();
  }

  #track<Call extends { cancel(): void; on(event: "status", listener: () => void): unknown }>(call: Call): Call {
    this.#calls.add(call);
    call.on("status", () => this.#calls.delete(call));
    return call;
  }

  /** An attempt's metadata, and what to make of its failure. */
  #begin(): [grpc.Metadata, (status: grpc.StatusObject) => CroupierError] {
    const closed = (): CroupierError =>
      Object.assign(new CroupierError(grpc.status.CANCELLED, "CLIENT_CLOSED", "the client has been closed"), {
        isPassing: false,
      });
    if (this.#isClosed) throw closed();
    const [metadata, token] = [new grpc.Metadata(), this.#token()];
    if (/[^ -~]/.test(token))
      throw new CroupierError(grpc.status.UNAUTHENTICATED, "BAD_TOKEN", "the token is not one line of ASCII");
    if (token) metadata.set("authorization", `Bearer ${token}`);
    const explain = (status: grpc.StatusObject): CroupierError => {
      const error = this.#isClosed ? closed() : fromStatus(status);
      error.isPassing ||= error.reason === "BAD_TOKEN" && this.#token() !== token;
      return error;
    };
    return [metadata, explain];
  }
}
