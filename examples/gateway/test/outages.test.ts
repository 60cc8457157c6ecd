// Engines, gateways, networks and players that go away.

import assert from "node:assert/strict";
import { once } from "node:events";
import { type AddressInfo, type Socket, connect, createServer } from "node:net";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Lobby, lobbies } from "../src/lobby.js";
import type { Described, NewTable } from "../src/protocol.js";
import { PACE, Visitor, sharedRig, until } from "./rig.js";

const rig = sharedRig();
const controls = (visitor: Visitor) => visitor.count(".felt button:enabled");
const isLive = async (visitor: Visitor) => (await visitor.texts("#banner"))[0] === "" && (await controls(visitor)) > 0;

/** At the opening flips, which wait for both. */
async function twoFriends(url = rig.url): Promise<[Visitor, Visitor, string]> {
  const [north, south] = [await rig.visitor(), await rig.visitor()];
  return [
    north,
    south,
    await rig.table(
      "Golf",
      { Seats: 2 },
      [
        [north, "North"],
        [south, "South"],
      ],
      url,
    ),
  ];
}

for (const how of ["stopped", "frozen"]) {
  void test(`every page says so while the engine is ${how}, with its controls off, and then goes on`, async () => {
    const [[north, , table], waiter, newcomer] = [await twoFriends(), await rig.visitor(), await rig.visitor()];
    await rig.room("Hokm", {}, [[waiter, "Waiter"]]);
    if (how === "stopped") await rig.killEngine();
    else rig.server.kill("SIGSTOP");
    for (const visitor of [north, waiter]) await visitor.sees("Reconnecting", "#banner");
    assert.deepEqual(
      [await controls(north), await north.count(".clock"), await waiter.count(".next button:enabled")],
      [0, 0, 0],
    );
    await north.press("Menu");
    assert.deepEqual(await north.texts("dialog button:disabled"), ["Pause", "Resign", "Leave"]);
    await north.press("Close");

    await rig.fillIn([newcomer, "New"], "Golf", {});
    await newcomer.page
      .getByText("The game engine is not answering, so that was not done.")
      .waitFor({ timeout: 3_000 });
    await newcomer.sees("Has it been started?", "#banner");
    await newcomer.page.goto(rig.url + table);
    await newcomer.sees(/Reconnecting.*Finding the table/);

    if (how === "stopped") await rig.startEngine();
    else rig.server.kill("SIGCONT");
    await newcomer.sees("watching");
    await until("the controls", () => isLive(north));
    await north.press("Flip top left");
    await until("the flip", async () => (await north.count(".near .face")) === 1);
  });
}

void test("what is tapped as the engine or the gateway goes is refused in words, and is not sent later", async () => {
  const [north, , table] = await twoFriends();
  // Each is frozen first, so that the page cannot yet know.
  rig.server.kill("SIGSTOP");
  await north.press("Flip top left", "Flip top middle");
  await north.sees("One moment", ".notice");
  await rig.killEngine();
  await north.sees("The game engine did not answer, so that may not have been done.", ".notice");
  await rig.startEngine();
  await until("the controls", () => isLive(north));

  await north.press("Menu", "Leave");
  await rig.killGateway();
  await north.sees("Reconnecting", "#banner");
  await north.press("Yes, leave");
  await north.sees("There is no connection, so that was not done.", ".notice");
  await rig.startGateway();
  await until("the controls", () => isLive(north));

  rig.gateway?.kill("SIGSTOP");
  await north.press("Flip top right");
  await rig.killGateway();
  await north.sees("The connection was lost, so that may not have been done.", ".notice");
  await rig.startGateway();
  await until("the controls", () => isLive(north));
  const { players, golf } = await rig.state(table);
  assert.deepEqual([players.length, golf?.grids[0]?.slots.filter(({ card }) => card)], [2, []]);
});

void test("a friend who closes the page while the gateway restarts goes on autopilot", async () => {
  const [north, south, table] = await twoFriends();
  await rig.killGateway();
  await south.page.close();
  await rig.startGateway();
  await north.sees("South is away, and a bot is playing for them.");
  await until(
    "North alone to be here",
    async () => (await rig.state(table)).autopilotIds.join() === south.state.viewerId,
  );
});

void test("somebody who returns during an outage that outlasts every retry gets their seat back", async () => {
  const [north, south, table] = await twoFriends();
  await south.page.goto("about:blank");
  await north.sees("South is away");
  await rig.killEngine();
  await south.page.goto(rig.url + table);
  await south.sees("Reconnecting", "#banner");
  await sleep(8_000);
  await rig.startEngine();
  await north.sees("South is back.");
  await south.sees("You have your seat back.");
});

void test("a network that drops silently gets a warning, and then recovers", async (context) => {
  let dropped = false;
  const sockets: Socket[] = [];
  const relay = createServer((near) => {
    const far = connect(Number(new URL(rig.url).port), "127.0.0.1");
    sockets.push(
      near.on("error", () => {}),
      far.on("error", () => {}),
    );
    if (!dropped) near.pipe(far).pipe(near);
  });
  context.after(() => (relay.close(), sockets.forEach((socket) => socket.destroy())));
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const [north, south] = [await rig.visitor(), await rig.visitor()];
  const link = await rig.room("Golf", { Seats: 2 }, [[north, "North"]]);
  await south.page.goto(link.replace(/:\d+/, `:${(relay.address() as AddressInfo).port}`));
  await south.page.getByLabel("Your name").fill("South");
  await south.press("Take a seat");
  await north.sees("South");
  await north.press("Start");
  await until("the controls", () => isLive(south));

  dropped = true;
  for (const socket of sockets) socket.unpipe().pause();
  await south.sees("Reconnecting", "#banner");
  assert.equal(await controls(south), 0);
  await north.sees("South is away");
  dropped = false;
  await south.sees("A bot took over while you were away.", "#spoken");
  await north.sees("South is back.");
  assert.deepEqual(await south.texts("#banner"), [""]);
});

void test("a game against bots waits for its only player, who finds it again from home", async () => {
  const player = await rig.visitor();
  const table = await rig.table("Hokm", { "Target points": 1 }, [[player, "North"]]);
  await player.shows(({ legalMoves }) => legalMoves.length > 0);
  const { turn } = player.state;
  await player.page.goto(rig.url);
  await until("a pause", async () => (await rig.state(table)).paused);
  await player.page.getByRole("link", { name: /Back to Hokm North, Saffron/ }).click();
  await player.sees("Your turn");
  await player.sees("The game waited while you were away.", "#spoken");
  await player.shows((state) => state.autopilotIds.length === 0 && !state.paused && state.turn === turn);
});

void test("an upgrade with a bad frame in the same write closes only its own socket", async () => {
  const { port, host, origin } = new URL(rig.url);
  for (const cookie of ["", `Cookie: player=${"0".repeat(64)}\r\n`]) {
    const upgrade = `GET /table-0123456789abcdef HTTP/1.1\r\nHost: ${host}\r\nOrigin: ${origin}\r\n${cookie}Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: ${"A".repeat(22)}==\r\n\r\n`;
    const socket = connect(Number(port), "127.0.0.1").on("error", () => {});
    socket.resume().write(Buffer.concat([Buffer.from(upgrade), Buffer.from([0xff, 0xff, 0xff, 0xff])]));
    await new Promise((closed) => socket.on("close", closed));
    assert.ok((await fetch(rig.url)).ok);
  }
});

void test("a gateway that is stopped pauses its tables, and resumes those, and no others, once people are back", async () => {
  const [[north, south, table], [pauser, , byPlayers]] = [await twoFriends(), await twoFriends()];
  await rig.engine.pauseGame({ gameId: byPlayers });
  await rig.stopGateway();
  assert.equal((await rig.state(table)).paused, true);
  for (const { page } of [north, south]) await page.goto("about:blank");
  await rig.startGateway();
  await until("both to be away", async () => (await rig.state(table)).autopilotIds.length === 2);
  assert.equal((await rig.state(table)).paused, true, "the bots must not play it out");
  // It must still be known for the gateway's own pause, though the game has changed since.
  await rig.stopGateway();
  await rig.startGateway();
  await pauser.page.reload();
  await pauser.sees("The game is paused");
  // The wait is timed from the socket, since a page can take as long to load.
  let cameAt = Infinity;
  await north.page.routeWebSocket(
    /table-/,
    (page) => ((cameAt = Math.min(cameAt, Date.now())), page.connectToServer()),
  );
  await north.page.goto(rig.url + table);
  await north.sees("The game goes on.", "#spoken");
  assert.ok(Date.now() - cameAt > 1.5 * Number(PACE.AWAY_MS), "South is waited for, and then North has a moment");
  assert.equal((await rig.state(byPlayers)).paused, true);
});

void test("after a crash, a player is told which moves were made for them, even in a new tab", async () => {
  const player = await rig.visitor();
  const gameId = await rig.arranged(player, 4, { hokm: {}, turnTimeout: { seconds: 3 } }, false);
  await rig.killGateway();
  await player.page.close();
  await rig.engine.dealFirstBatch({ gameId });
  await until("the clock", async () => (await rig.state(gameId)).phase === "PHASE_PLAYING");
  await rig.engine.pauseGame({ gameId });
  await rig.startGateway();
  const again = new Visitor(await player.page.context().newPage());
  await again.page.goto(rig.url + gameId);
  await again.sees(/A move was made for you: name \w+\./, ".unread");
  await again.press("OK");
  assert.equal(await again.count(".unread"), 0);
});

void test("a Start that times out keeps the seats as they are, and opens the game that it began", async () => {
  const [host, friend] = [await rig.visitor(), await rig.visitor()];
  await friend.page.goto(await rig.room("Golf", {}, [[host, "North"]]));
  await friend.page.getByLabel("Your name").fill("Late");
  // A gateway refuses everything once it knows that the engine is down, so the seats are tried in a room of the test's own.
  rig.engine.games = (await (await fetch(`${rig.url}games`)).json()) as Described[];
  const form = { name: "North", game: "golf", rules: {}, seats: 2, bots: "BOT_EASY", turnSeconds: 0 } as NewTable;
  const room = lobbies.get(await Lobby.open(rig.engine, form, "north"))!;
  room.arrive("north");

  rig.server.kill("SIGSTOP");
  await host.press(/start/i);
  await assert.rejects(room.start(rig.engine, "north"), /slow to answer/);
  await host.sees("The game starts as soon as it does.");
  // A call that begins now is given up on after both Starts have been.
  await assert.rejects(rig.engine.listGames(), { reason: "NO_ANSWER" });
  assert.throws(() => room.join("late", "Late"), /The game is starting/);
  rig.server.kill("SIGCONT");
  await until("the test's room to start", () => !lobbies.has(room.id));
  await host.shows(({ viewerId }) => viewerId !== "");
  await friend.sees("watching");
});
