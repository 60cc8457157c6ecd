// The client against a stand-in for the engine, which fails in the ways that a proxy does.

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { promisify } from "node:util";
import * as grpc from "@grpc/grpc-js";
import { Engine, GameEngine } from "../src/engine.js";

const PASSING = ["UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED", "INTERNAL", "UNKNOWN"] as const;

async function engineWith(context: TestContext, methods: grpc.UntypedServiceImplementation) {
  const server = new grpc.Server();
  server.addService(GameEngine.service, methods);
  const port = await promisify(server.bindAsync.bind(server))("127.0.0.1:0", grpc.ServerCredentials.createInsecure());
  context.after(() => server.forceShutdown());
  return new Engine(`127.0.0.1:${port}`);
}

for (const code of PASSING) {
  void test(`a move that gets ${code} is sent again under the same id`, async (context) => {
    const ids: string[] = [];
    const MakeMove: grpc.handleUnaryCall<{ requestId: string }, object> = (call, reply) =>
      ids.push(call.request.requestId) === 1 ? reply({ code: grpc.status[code] }) : reply(null, {});
    await (await engineWith(context, { MakeMove })).call("MakeMove", { gameId: "game" });
    assert.deepEqual(ids, [ids[0], ids[0]]);
  });

  void test(`a watch that ends with ${code} resumes, and asks for new deadlines`, async (context) => {
    const WatchGame: grpc.handleServerStreamingCall<{ afterVersion: number; deadlineUpdates: boolean }, object> = (
      call,
    ) => {
      const { afterVersion, deadlineUpdates } = call.request;
      if (!deadlineUpdates) return call.end();
      call.write({ state: { version: afterVersion + 1 } }, () =>
        afterVersion === 0 ? call.emit("error", { code: grpc.status[code] }) : call.end(),
      );
    };
    const engine = await engineWith(context, { WatchGame });
    const versions = [];
    for await (const view of engine.watch("game", "", 0, context.signal)) versions.push(view.state?.version);
    assert.deepEqual(versions, [1, 2]);
  });
}

void test("a refused move is not sent again", async (context) => {
  let calls = 0;
  const MakeMove: grpc.handleUnaryCall<object, object> = (_, reply) =>
    ++calls === 1 ? reply({ code: grpc.status.FAILED_PRECONDITION }) : reply(null, {});
  const engine = await engineWith(context, { MakeMove });
  await assert.rejects(engine.call("MakeMove", { gameId: "game" }), { code: grpc.status.FAILED_PRECONDITION });
});

void test("a move that meets a fault in the engine is not sent again", async (context) => {
  const field = (number: number, bytes: Buffer) => Buffer.from([(number << 3) | 2, bytes.length, ...bytes]);
  const info = [field(1, Buffer.from("/google.rpc.ErrorInfo")), field(2, field(1, Buffer.from("INTERNAL")))];
  const metadata = new grpc.Metadata();
  metadata.set("grpc-status-details-bin", field(3, Buffer.concat(info)));
  let calls = 0;
  const MakeMove: grpc.handleUnaryCall<object, object> = (_, reply) =>
    ++calls === 1 ? reply({ code: grpc.status.INTERNAL, metadata }) : reply(null, {});
  const engine = await engineWith(context, { MakeMove });
  await assert.rejects(engine.call("MakeMove", { gameId: "game" }), { code: grpc.status.INTERNAL });
});
