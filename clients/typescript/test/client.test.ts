import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, startEngine } from "../src/index.js";

void test("half of a surrogate pair is refused at once, and does not end the stream", async (context) => {
  const engine = await startEngine(process.env.PROGRAM!);
  const client = new Client(engine.address, { patienceMs: 0 });
  context.after(() => (client.close(), engine.stop()));
  await client.startGame({ gameId: "한", players: [{ id: "me" }], golf: {} });
  const move = (text: string) => client.move({ gameId: "한", playerId: "me", move: { text } });
  await assert.rejects(move("\ud83d"), { reason: "INVALID_FIELD" });
  await assert.rejects(client.getState({ gameId: "\ud83d" }), { reason: "INVALID_FIELD" });
  assert.equal(await move("flip 0"), 2);
});

void test("a watch ends quietly at its signal, and fails when the client is closed", async (context) => {
  const engine = await startEngine(process.env.PROGRAM!);
  const client = new Client(engine.address);
  context.after(() => engine.stop());
  await client.startGame({ gameId: "game", players: [{ id: "me" }], golf: {} });
  const [request, stop] = [{ gameId: "game" }, new AbortController()];
  const open = (options = {}) => [client.watchGame(request, options), client.spectate(request, options)];
  const [stopped, closed] = [open(stop), open()];
  await Promise.all([...stopped, ...closed].map((watch) => watch.next()));
  const ends = stopped.map((watch) => watch.next());
  stop.abort();
  for (const end of ends) assert.equal((await end).done, true);
  const failures = closed.map((watch) => assert.rejects(watch.next(), { reason: "CLIENT_CLOSED" }));
  client.close();
  await Promise.all(failures);
});

void test("a move is the one that was given, though its request is changed while it waits", async (context) => {
  const engine = await startEngine(process.env.PROGRAM!);
  const client = new Client(engine.address);
  context.after(() => (client.close(), engine.stop()));
  await client.startGame({ gameId: "game", players: [{ id: "me" }], golf: { initialFlips: 0 } });
  const request = { gameId: "game", playerId: "me", move: { text: "" } };
  const moves = ["draw", "discard", "draw", "swap 0"].map((text) => ((request.move.text = text), client.move(request)));
  assert.deepEqual(await Promise.all(moves), [2, 3, 4, 5]);
});
