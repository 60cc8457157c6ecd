// What a Node gateway itself spends on tables, with a call for each move and watch, with a bare Multiplex stream, and with this
// library: `npm run bench -- PROGRAM`.

import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { promisify } from "node:util";
import * as grpc from "@grpc/grpc-js";
import type { MakeMoveRequest } from "../generated/croupier/v1/MakeMoveRequest.js";
import type { MultiplexCommand } from "../generated/croupier/v1/MultiplexCommand.js";
import type { MultiplexResponse__Output } from "../generated/croupier/v1/MultiplexResponse.js";
import { Client, GameEngine, startEngine } from "../src/index.js";

const TABLES = 10_000;
const MOVES = 20_000;
const IN_FLIGHT = 64;
const PLAYERS = ["north", "east", "south", "west"];

type Stub = InstanceType<typeof GameEngine>;
/** Each table is known by its number. `arrived` is called for each reply to a move, and each version. */
interface Way {
  watch(table: number, gameId: string): void;
  move(table: number, request: MakeMoveRequest): void;
}
type Arrived = (table: number) => void;

function separateCalls(address: string, arrived: Arrived): Way {
  const client = connect(address);
  return {
    watch: (table, gameId) => void client.WatchTable({ gameId }).on("data", () => arrived(table)),
    move: (table, request) =>
      void client.MakeMove({ ...request, requestId: randomUUID() }, (error) => {
        if (error) throw error;
        arrived(table);
      }),
  };
}

/** A `for await` loop holds on to its latest message, so `kept` shows what that alone costs. */
function multiplex(address: string, arrived: Arrived, kept?: unknown[]): Way {
  const [stream, commands] = [connect(address).Multiplex(), [] as MultiplexCommand[]];
  stream.on("data", ({ replies }: MultiplexResponse__Output) => {
    for (const { tag, error, table } of replies) {
      if (error) throw new Error(error.message);
      if (kept && table) kept[tag] = table;
      arrived(tag % TABLES);
    }
  });
  const send = (command: MultiplexCommand): void => {
    if (commands.push(command) === 1) setImmediate(() => stream.write({ commands: commands.splice(0) }));
  };
  return {
    watch: (tag, gameId) => send({ tag, watchTable: { gameId } }),
    move: (table, request) => send({ tag: TABLES + table, makeMove: { ...request, requestId: randomUUID() } }),
  };
}

function library(address: string, arrived: Arrived): Way {
  const client = new Client(address);
  const watch = async (table: number, gameId: string): Promise<void> => {
    for await (const { views } of client.watchTable({ gameId })) if (views.length > 0) arrived(table);
  };
  return {
    watch: (table, gameId) => void watch(table, gameId),
    move: (table, request) => void client.move(request).then(() => arrived(table)),
  };
}

const WAYS: Record<string, typeof library> = {
  "Separate calls": separateCalls,
  Multiplex: multiplex,
  "Multiplex, keeping the latest views": (address, arrived) => multiplex(address, arrived, []),
  Library: library,
};

/** Does `work` for each number below `count`, a few at a time. */
async function each(count: number, work: (nth: number) => Promise<unknown>): Promise<void> {
  let next = 0;
  const lane = async (): Promise<void> => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, lane));
}

/** Live objects and buffers, and all that is resident. */
function memory(): [number, number] {
  gc?.();
  const { heapUsed, external, rss } = process.memoryUsage();
  return [heapUsed + external, rss];
}

function connect(address: string): Stub {
  return new GameEngine(address, grpc.credentials.createInsecure(), { "grpc-node.max_session_memory": 1_000 });
}

async function startGames(address: string): Promise<void> {
  const [client, players, golf] = [connect(address), PLAYERS.map((id) => ({ id })), { initialFlips: 0 }];
  const start = promisify((gameId: string, done: grpc.requestCallback<unknown>) => {
    client.StartGame({ gameId, players, golf }, done);
  });
  await each(TABLES, (table) => start(`${table}`));
  client.close();
}

async function measure(name: string, address: string): Promise<void> {
  const waiting = new Map<number, () => void>();
  const way = WAYS[name]!(address, (table) => waiting.get(table)?.());
  const arrivals = (table: number, count: number): Promise<unknown> =>
    new Promise((resolve) => waiting.set(table, () => --count === 0 && resolve(waiting.delete(table))));

  const [live, resident] = memory();
  await each(TABLES, (table) => (way.watch(table, `${table}`), arrivals(table, 1)));
  const grown = memory().map((bytes, nth) => ((bytes - (nth === 0 ? live : resident)) / 1e6).toFixed(1));

  const began = process.cpuUsage();
  await each(MOVES, (nth) => {
    const [table, golf] = [nth % TABLES, nth < TABLES ? { draw: {} } : { discard: {} }];
    way.move(table, { gameId: `${table}`, playerId: "east", move: { golf } });
    return arrivals(table, 2);
  });
  const { user, system } = process.cpuUsage(began);
  const micros = ((user + system) / MOVES).toFixed(0);
  console.log(
    `${name}: ${micros} µs for a move and its five views; watching took ${grown.join(" MB live, ")} MB resident`,
  );
  process.exit();
}

// Each way is measured in a process of its own. Garbage from another way, or from starting the games, would be freed
// during the measurement and hide what the watches take.
const [, script, program, asked, at] = process.argv;
if (asked && at) await measure(asked, at);
for (const name of Array<string[]>(3).fill(Object.keys(WAYS)).flat()) {
  const engine = await startEngine(program!);
  try {
    await startGames(engine.address);
    execFileSync(process.execPath, ["--expose-gc", script!, program!, name, engine.address], { stdio: "inherit" });
  } finally {
    await engine.stop();
  }
}
