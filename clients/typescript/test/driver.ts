// Does what the shared scenarios ask, through the library. clients/scenarios/rig.py describes the orders.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { Client, CroupierError, GameEngine, startEngine } from "../src/index.js";

interface Order {
  id: number;
  method: string;
  as: keyof typeof GameEngine.service;
  requests: string[];
  held?: boolean;
  settled?: string[];
}
type Settings = { address: string; program?: string; tokenFile?: string; ca?: string; patienceMs: number };

const { address, program, tokenFile, ca, patienceMs } = JSON.parse(process.argv[2]!) as Settings;
const own = program ? await startEngine(program) : undefined;
const client = new Client(own?.address ?? address, {
  token: tokenFile && (() => readFileSync(tokenFile, "utf8")),
  tls: ca ? { ca: readFileSync(ca) } : false,
  timeoutMs: 1_000,
  patienceMs,
});
const methods = client as unknown as Record<string, (...parts: unknown[]) => Promise<object> | AsyncIterable<object>>;
let release = (): void => {};
const released = new Promise<void>((resolve) => (release = resolve));

async function obey({ id, method, as, requests, held, settled }: Order): Promise<void> {
  const say = (line: object): void => console.log(JSON.stringify({ id, ...line }));
  const failure = (error: unknown): object => {
    if (!(error instanceof CroupierError)) throw error;
    return { error: { code: error.code, reason: error.reason, field: error.field, passing: error.isPassing } };
  };
  if (method === "Release") return release();
  const codec = GameEngine.service[as]!;
  const asked = requests.map((request) => codec.requestDeserialize(Buffer.from(request, "base64")) as object);
  const sent = (reply = {}): object => ({
    reply: codec.responseSerialize(reply).toString("base64"),
    fresh: "fresh" in reply && reply.fresh,
  });
  try {
    if (method === "Move") {
      const moves = asked.map((request) => client.move(request).then((version) => ({ version }), failure));
      for (const move of moves) say(await move);
    } else {
      const isSettled = settled && (({ gameId }: { gameId: string }) => settled.includes(gameId));
      const answer = methods[method[0]!.toLowerCase() + method.slice(1)]!(asked[0], { isSettled });
      for await (const reply of answer instanceof Promise ? [await answer] : answer) {
        say(sent(reply));
        if (held) await released;
      }
    }
  } catch (error) {
    say(failure(error));
  }
  say({ end: true });
}

for await (const line of createInterface(process.stdin)) void obey(JSON.parse(line) as Order);
client.close();
await own?.stop();
