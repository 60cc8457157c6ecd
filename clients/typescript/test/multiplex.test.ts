// Multiplex as grpc-js decodes it. protobufjs would replace a field that came twice, where other libraries merge it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { promisify } from "node:util";
import * as grpc from "@grpc/grpc-js";
import type { MultiplexResponse__Output } from "../generated/croupier/v1/MultiplexResponse.js";
import type { StartGameRequest } from "../generated/croupier/v1/StartGameRequest.js";
import { GameEngine, type Reply, startEngine } from "../src/index.js";

const GAMES: StartGameRequest[] = [
  { golf: { rounds: 1 } },
  { hokm: { targetPoints: 1 } },
  { pasur: { targetPoints: 1 } },
];
const VIEWERS = ["", "a", "b", "c", "d"];
const TABLE = 9;

for (const rules of GAMES) {
  void test(`each view of ${Object.keys(rules).join()} on Multiplex is that viewer's WatchGame`, async (context) => {
    const engine = await startEngine(process.env.PROGRAM!);
    const client = new GameEngine(engine.address, grpc.credentials.createInsecure());
    context.after(() => (client.close(), engine.stop()));

    // The clock plays for four people.
    const [gameId, players] = ["game", VIEWERS.slice(1).map((id) => ({ id }))];
    const absence = { pauseWhenEmpty: false };
    const request = { ...rules, gameId, players, absence, turnTimeout: { nanos: 1_000_000 }, autoAdvance: {} };
    const start = (done: grpc.requestCallback<unknown>) => client.StartGame(request, done);
    await promisify(start)();

    const stream = client.Multiplex();
    const [alone, together] = [VIEWERS.map((): unknown[] => []), VIEWERS.map((): unknown[] => [])];
    stream.on("data", ({ replies }: MultiplexResponse__Output) => {
      for (const { tag, game, table } of replies) {
        if (game) alone[tag]!.push(game);
        table?.views.forEach((view, nth) => together[nth]!.push(view));
      }
    });
    const watches = VIEWERS.map((playerId, tag) => ({ tag, watchGame: { gameId, playerId, afterVersion: 0 } }));
    stream.end({ commands: [...watches, { tag: TABLE, watchTable: { gameId, afterVersion: 0 } }] });
    await once(stream, "end");

    for (const [nth, playerId] of VIEWERS.entries()) {
      const own = (await client.WatchGame({ gameId, playerId, afterVersion: 0 }).toArray()) as Reply<"WatchGame">[];
      assert.equal(own.at(-1)?.state?.phase, "PHASE_GAME_OVER");
      assert.deepEqual([alone[nth], together[nth]], [own, own]);
    }
  });
}
