// The socket to the gateway. It is believed only while pulses come, and a request is either answered or refused.

import type { Answer, Request, ToBrowser } from "../src/protocol.js";
import { banner } from "./dom.js";

/** Three pulses. A network that has dropped closes no socket, so silence is the only sign. */
const SILENCE_MS = 6_000;

export class Connection {
  /** Whether a request could get through to the engine. */
  live = false;
  /** The gateway's time, less this device's. */
  skew = 0;
  #socket!: WebSocket;
  #watchdog?: number;
  #failures = 0;
  readonly #unanswered: ((answer: Answer) => void)[] = [];

  constructor(
    private readonly path: () => string,
    private readonly hear: (message: ToBrowser) => void,
    private readonly liveChanged: () => void,
  ) {}

  open(): void {
    this.#socket = new WebSocket(location.origin.replace("http", "ws") + this.path());
    this.#socket.onclose = () => this.#retry();
    this.#socket.onmessage = ({ data }) => this.#receive(JSON.parse(data as string) as ToBrowser);
    this.#expectMore();
  }

  ask(request: Request): Promise<Answer> {
    if (!this.live) return Promise.resolve({ problem: { message: "There is no connection, so that was not done." } });
    this.#socket.send(JSON.stringify(request));
    return new Promise((answered) => this.#unanswered.push(answered));
  }

  #receive(message: ToBrowser): void {
    this.#expectMore();
    if (message.type === "answer") this.#unanswered.shift()?.(message.answer);
    else if (message.type === "gone") this.#close("");
    else if (message.type === "pulse") {
      this.skew = message.now - Date.now();
      this.#setLive(message.engineIsUp, "Reconnecting to the game engine…");
    } else this.#failures = 0;
    this.hear(message);
  }

  #expectMore(): void {
    clearTimeout(this.#watchdog);
    this.#watchdog = window.setTimeout(() => this.#retry(), SILENCE_MS);
  }

  #retry(): void {
    this.#close("Reconnecting…");
    setTimeout(() => this.open(), Math.min(2_000, 250 * 2 ** this.#failures++));
  }

  #close(why: string): void {
    clearTimeout(this.#watchdog);
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    const problem = { message: "The connection was lost, so that may not have been done." };
    for (const answered of this.#unanswered.splice(0)) answered({ problem });
    this.#setLive(false, why);
  }

  #setLive(live: boolean, whyNot: string): void {
    banner(live ? "" : whyNot);
    if (live === this.live) return;
    this.live = live;
    this.liveChanged();
  }
}
