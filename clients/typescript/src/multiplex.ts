// Single attempts at moves and watches, all on one stream. When it breaks each of them fails, and the next opens another.

import { status } from "@grpc/grpc-js";
import type { MultiplexCommand as Command } from "../generated/croupier/v1/MultiplexCommand.js";
import type { MultiplexReply__Output as Answer } from "../generated/croupier/v1/MultiplexReply.js";
import type { Connection } from "./connection.js";
import { CroupierError } from "./error.js";
import { type Reply, type Request, encode } from "./wire.js";

/** The engine ends the whole stream for a larger request. */
const LARGEST_REQUEST = 256 << 10;
/** How many versions a watch may leave unread. The stream is always read, so past that the watch is cancelled. */
const MOST_UNREAD = 256;

type Listener = (answer: Answer | CroupierError) => void;

class Stream {
  isBroken = false;
  heardAt = performance.now();
  readonly #call;
  readonly #listeners = new Map<number, Listener>();
  #lastTag = 0;
  /** Requests of one command each. Joined, they are one request. */
  #unsent: Buffer[] = [];
  #unsentBytes = 0;

  constructor(connection: Connection) {
    this.#call = connection.multiplex((error) => this.break(error));
    this.#call.on("data", ({ replies }: Reply<"Multiplex">) => {
      this.heardAt = performance.now();
      for (const reply of replies) {
        const [listener, { error }] = [this.#listeners.get(reply.tag), reply];
        if (reply.moved || reply.ended || error) this.#listeners.delete(reply.tag);
        listener?.(error ? new CroupierError(error.code, error.reason, error.message, error.field) : reply);
      }
    });
  }

  /** Returns the command's tag. None is used twice, so a late reply is never taken for another's. */
  start(command: Command, listener: Listener): number {
    const tag = (command.tag = ++this.#lastTag);
    this.#send(command);
    this.#listeners.set(tag, listener);
    return tag;
  }

  cancel(tag: number): void {
    if (this.#listeners.delete(tag)) this.#send({ tag, cancel: {} });
  }

  break(error: CroupierError): void {
    this.isBroken = true;
    this.#call.cancel();
    for (const listener of this.#listeners.values()) listener(error);
    this.#listeners.clear();
  }

  #send(command: Command): void {
    const bytes = encode("Multiplex", { commands: [command] });
    if (bytes.length > LARGEST_REQUEST) {
      throw new CroupierError(status.OUT_OF_RANGE, "REQUEST_TOO_LARGE", `the request is over ${LARGEST_REQUEST} bytes`);
    }
    if (this.#unsentBytes + bytes.length > LARGEST_REQUEST) this.#flush();
    this.#unsentBytes += bytes.length;
    if (this.#unsent.push(bytes) === 1) setImmediate(() => this.#flush());
  }

  #flush(): void {
    if (this.#unsent.length > 0 && !this.isBroken) this.#call.write(Buffer.concat(this.#unsent));
    [this.#unsent, this.#unsentBytes] = [[], 0];
  }
}

export class Multiplex {
  #stream?: Stream;

  constructor(private readonly connection: Connection) {}

  /** The game must have no other move under way, which is why this one may lift any halt. */
  move(makeMove: Request<"MakeMove">): Promise<number> {
    return new Promise((resolve, reject) => {
      const [stream, sentAt, { address, timeoutMs }] = [this.#open(), performance.now(), this.connection];
      const tag = stream.start({ makeMove, resume: true }, (answer) => {
        clearTimeout(timer);
        if (answer instanceof CroupierError) reject(answer);
        else if (answer.moved) resolve(answer.moved.version);
      });
      const timer = setTimeout(() => {
        const error = new CroupierError(status.DEADLINE_EXCEEDED, "NO_ANSWER", `${address} has not answered`);
        if (stream.heardAt <= sentAt) stream.break(error);
        stream.cancel(tag);
        reject(error);
      }, timeoutMs);
    });
  }

  /** Returns false if it was cancelled for being read too slowly. */
  async *watch<Kind extends "game" | "table">(
    kind: Kind,
    command: Command,
    signal?: AbortSignal,
  ): AsyncGenerator<NonNullable<Answer[Kind]>, boolean> {
    const [stream, unread] = [this.#open(), [] as (Answer | CroupierError | "behind")[]];
    let wake: (() => void) | undefined;
    const abort = (): void => (stream.cancel(tag), wake?.());
    const tag = stream.start(command, (answer) => {
      if (unread.push(answer) === MOST_UNREAD) {
        stream.cancel(tag);
        unread.push("behind");
      }
      wake?.();
    });
    signal?.addEventListener("abort", abort);
    try {
      while (!signal?.aborted) {
        const answer = unread.shift();
        if (!answer) await new Promise<void>((resolve) => (wake = resolve));
        else if (answer instanceof CroupierError) throw answer;
        else if (answer === "behind") return false;
        else if (answer.ended) break;
        else if (answer[kind]) yield answer[kind];
      }
      return true;
    } finally {
      signal?.removeEventListener("abort", abort);
      stream.cancel(tag);
    }
  }

  #open(): Stream {
    if (!this.#stream || this.#stream.isBroken) this.#stream = new Stream(this.connection);
    return this.#stream;
  }
}
