// Whole games, and that no browser gets what is not its own.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { WebSocket } from "ws";
import type { Answer, Card, ToBrowser } from "../src/protocol.js";
import { PHONE, type Visitor, isOver, sharedRig, until } from "./rig.js";

const HTML_NAME = "<img src=x onerror=f()>";
const PERSIAN_NAME = "مهسا ۲";
const rig = sharedRig();

/** Every card anywhere in a value, whatever field it is in. */
function cardsIn(value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [];
  // A standing has a rank too, but that one is a number.
  const isCard = "rank" in value && typeof value.rank === "string";
  return isCard ? [`${(value as Card).rank} ${(value as Card).suit}`] : Object.values(value).flatMap(cardsIn);
}

/** No frame may hold a card but those that the engine shows this viewer at that version. */
async function assertNoLeak(table: string, visitor: Visitor, viewer: string): Promise<void> {
  const allowed: string[][] = [];
  const stop = new AbortController();
  const { version } = await rig.state(table);
  for await (const view of rig.engine.watch(table, viewer, 0, stop.signal)) {
    if (allowed.push(cardsIn(view)) >= version) stop.abort();
  }
  assert.ok(cardsIn(visitor.frames).length > 0);
  for (const frame of [...visitor.frames]) {
    const at = frame.type === "view" ? frame.view.state!.version : 0;
    if (at <= version)
      assert.deepEqual(
        cardsIn(frame).filter((card) => !allowed[at - 1]?.includes(card)),
        [],
      );
  }
  assert.deepEqual(visitor.errors, []);
}

const chipHolder = (visitor: Visitor) => visitor.page.locator(".plate:has(.chip) > bdi").textContent();

void test("two browsers and two bots play a hand of Hokm, with five cards before trump and thirteen after", async () => {
  const [host, hakem, spectator] = [await rig.visitor(), await rig.visitor(PHONE), await rig.visitor()];
  const table = await rig.table("Hokm", { "Target points": 1 }, [
    [host, HTML_NAME],
    [hakem, PERSIAN_NAME],
  ]);
  await spectator.page.goto(rig.url + table);
  await hakem.sees("Name trump");
  for (const player of [host, hakem]) await until("five cards", async () => (await player.count(".own .face")) === 5);
  assert.deepEqual([await hakem.count(".hand .back"), await host.count(".felt button")], [15, 0]);
  assert.deepEqual(
    [host, hakem].map((player) => new Set(cardsIn(player.frames)).size),
    [5, 5],
  );

  assert.equal(await chipHolder(hakem), HTML_NAME);
  assert.equal(await hakem.count("img"), 0);
  const persian = host.page.locator(".plate:has(.hakem) > bdi");
  assert.deepEqual(
    [await persian.textContent(), await persian.evaluate((name) => getComputedStyle(name).direction)],
    [PERSIAN_NAME, "rtl"],
  );
  assert.equal(await host.page.locator(".right .plate > bdi").textContent(), PERSIAN_NAME, "play runs anticlockwise");

  // By keyboard alone: past the menu, and clubs, to diamonds.
  await hakem.page.getByRole("button", { name: "Menu" }).focus();
  for (const key of ["Tab", "Tab", "Enter"]) await hakem.page.keyboard.press(key);
  for (const player of [host, hakem])
    await until("thirteen cards", async () => (await player.count(".own .face")) === 13);
  await host.sees("Trump: diamonds", ".trump");
  const hands = await Promise.all(
    host.state.players.map(async ({ id }) => cardsIn((await rig.state(table, id)).hokm?.hand)),
  );
  // Past the hint, to the first card.
  for (const key of ["Tab", "Tab", "Enter"]) await hakem.page.keyboard.press(key);
  await until("the keyboard's lead", async () => (await hakem.count(".own .face")) === 12);

  await until("a winner", async () => (await spectator.count(".result h2")) > 0, [host, hakem]);
  assert.match(await spectator.page.locator(".result h2").innerText(), / and .* win!/);
  const played = cardsIn(spectator.views.flatMap(({ events }) => events.map((event) => event.hokm?.cardPlayed)));
  for (const [visitor, own] of [
    [host, hands[0]],
    [hakem, hands[1]],
    [spectator, []],
  ] as [Visitor, string[]][]) {
    // The proof of the deal shows the whole pack, once the hand is over.
    const unproved = visitor.frames.map((frame): unknown =>
      frame.type === "view" && isOver(frame.view.state!)
        ? JSON.parse(JSON.stringify(frame, (field, value: unknown) => (field === "pack" ? [] : value)))
        : frame,
    );
    assert.deepEqual(
      cardsIn(unproved).filter((card) => !own.includes(card) && !played.includes(card)),
      [],
    );
    await assertNoLeak(table, visitor, visitor.state.viewerId);
  }
});

void test("the chip passes over three rounds of Golf, and survives a departure", async () => {
  const [north, east, south] = [await rig.visitor(), await rig.visitor(), await rig.visitor(PHONE)];
  const everybody = [north, east, south];
  const table = await rig.table("Golf", { Rounds: 3 }, [
    [north, "North"],
    [east, "East"],
    [south, "South"],
  ]);
  const ids = everybody.map((visitor) => visitor.state.viewerId);
  const reach = async (round: number, players: Visitor[]) => {
    // The round cannot get far: the others go on, but South waits at its opening flips.
    await until(
      `round ${round} to be near`,
      () => south.state.round === round || south.state.phase === "PHASE_ROUND_OVER",
      players,
    );
    await south.sees(`Round ${round} of 3`);
  };
  assert.equal(await chipHolder(south), "North");
  assert.equal(await north.page.locator(".left .plate > bdi").textContent(), "East", "play runs clockwise");
  await until("the last turns", async () => (await south.count(".warning")) > 0 || south.state.round > 1, everybody);
  await reach(2, everybody);
  assert.equal(await chipHolder(south), "East");

  await north.press("Menu", "Leave", "Yes, leave");
  await until("the seat to close", async () => (await south.count(".seat")) === 3);
  await south.sees("North has left.", ".notice");
  assert.equal(await chipHolder(south), "East");
  await reach(3, [east, south]);
  assert.equal(await chipHolder(south), "South");

  await until("a winner", async () => (await north.count(".result h2")) > 0, [east, south]);
  assert.deepEqual(await north.texts(".scorecard tbody th"), ["1", "2", "3", "Total"]);
  for (const [nth, visitor] of everybody.entries()) await assertNoLeak(table, visitor, ids[nth]!);
});

void test("a reload resumes, a player who stays away is played for, and a restart of the engine is ridden out", async () => {
  const [stayer, roamer] = [await rig.visitor(), await rig.visitor()];
  const table = await rig.table("Golf", { Seats: 2 }, [
    [stayer, "Stayer"],
    [roamer, "Roamer"],
  ]);
  await roamer.page.getByRole("button", { name: "Flip top left" }).click();
  await until("the flip", async () => (await roamer.count(".near .face")) === 1);
  const flipped = roamer.state.version;
  await roamer.page.reload();
  await until("a new socket", () => roamer.sockets.length === 2);
  assert.ok(roamer.sockets[1]?.endsWith(`?after=${flipped}`));
  assert.equal(await roamer.count(".near .face"), 1);

  await roamer.page.goto("about:blank");
  await stayer.sees("Roamer is away, and a bot is playing for them.");
  await until("the autopilot to play", () => stayer.state.version > 14, [stayer]);
  await roamer.page.goto(rig.url + table);
  await until("the seat to be given back", () => roamer.state.version > 14 && roamer.state.autopilotIds.length === 0);

  await until(
    "a turn",
    async () => stayer.state.waitingFor[0] === stayer.state.viewerId && (await stayer.count(".felt button")) > 0,
    [roamer],
  );
  const { version } = await rig.state(table);
  await rig.killEngine();
  await rig.startEngine();
  await until("a move to land", () => roamer.state.version > version, [stayer]);
  const versions = roamer.views.filter(({ events }) => events.length > 0).map(({ state }) => state?.version);
  assert.deepEqual(
    versions,
    Array.from({ length: Math.max(version + 1, versions.length) }, (_, nth) => nth + 1),
  );
});

void test("cards fly from the dealer in dealing order, unless motion is to be reduced", async () => {
  const [lively, still] = [await rig.visitor({ reducedMotion: "no-preference" }), await rig.visitor()];
  for (const { page } of [lively, still]) {
    await page.addInitScript(() => {
      const animate = Reflect.get(Element.prototype, "animate");
      const flights: string[] = [];
      Object.assign(window, { flights });
      Element.prototype.animate = function (this: HTMLElement, frames, timing) {
        flights[(timing as KeyframeAnimationOptions).delay ?? 0] = this.dataset.key ?? "";
        return animate.call(this, frames, timing);
      };
    });
  }
  await rig.table("Golf", { Seats: 2 }, [
    [lively, "Lively"],
    [still, "Still"],
  ]);
  const flights = ({ page }: Visitor) =>
    page.evaluate(() => (Reflect.get(window, "flights") as string[]).filter(Boolean));
  const dealt = [0, 1, 2, 3, 4, 5].flatMap((slot) =>
    [still, lively].map(({ state }) => `slot ${state.viewerId} ${slot}`),
  );
  assert.deepEqual([await flights(lively), await flights(still)], [[...dealt, "pile"], []]);
});

void test("a browser cannot be somebody else by naming them, nor fix the deal", async () => {
  const origin = new URL(rig.url).origin;
  const cookie = async () => (await fetch(rig.url)).headers.getSetCookie()[0]!.split(";")[0]!;
  const [mine, theirs] = [await cookie(), await cookie()];
  const post = (body: object, from = origin) =>
    fetch(`${rig.url}tables`, {
      method: "POST",
      headers: { cookie: mine, origin: from },
      body: JSON.stringify(body),
    }).then((response) => response.json() as Promise<Answer>);
  const table = {
    name: "Host",
    game: "golf",
    rules: { seed: 1 },
    seats: 1,
    bots: "BOT_EASY",
    turnSeconds: 0,
    seed: 1,
    decks: [{}],
  };
  assert.match((await post(table, "http://elsewhere.example")).problem!.message, /cookie/);
  for (const rules of [{ rounds: "4294967297" }, { rounds: 1.5 }, { jokers: "MANY" }, { eagle_eye: true }])
    assert.equal((await post({ ...table, rules })).problem?.field, Object.keys(rules)[0]);
  const id = (await post(table)).table!;

  const open = async (cookie: string) => {
    const socket = new WebSocket(rig.url.replace("http", "ws") + id, { headers: { cookie }, origin });
    const frames: ToBrowser[] = [];
    socket.on("message", (data: Buffer) => frames.push(JSON.parse(data.toString()) as ToBrowser));
    await once(socket, "open");
    return {
      socket,
      refusals: () => frames.filter((frame) => frame.type === "answer" && frame.answer.problem).length,
      state: () => frames.flatMap((frame) => (frame.type === "view" ? frame.view.state! : [])).at(-1),
    };
  };
  const [host, stranger] = [await open(mine), await open(theirs)];
  stranger.socket.send(JSON.stringify({ type: "start" }));
  await until("a refusal", () => stranger.refusals() === 1);
  host.socket.send(JSON.stringify({ type: "start", seed: 1 }));
  await until("the game", () => [host, stranger].every(({ state }) => state()?.version === 2));
  const playerId = host.state()!.viewerId;
  assert.deepEqual(
    [host.state()?.fixedDeal, stranger.state()?.viewerId, stranger.state()?.legalMoves],
    [false, "", []],
  );

  const requests = [
    { type: "move", move: { golf: { flip: 0 } }, turn: host.state()?.turn },
    ..."leave resign pause hint rematch".split(" ").map((type) => ({ type })),
    { type: "move", move: 5 },
    null,
  ];
  for (const request of requests)
    stranger.socket.send(JSON.stringify(request && { ...request, playerId, player: playerId }));
  await until("each to be refused", () => stranger.refusals() === 1 + requests.length);
  const forger = await open(`player=${playerId.padEnd(64, "0")}`);
  await until("a view", () => Boolean(forger.state()));
  assert.deepEqual([forger.state()?.viewerId, forger.state()?.version], ["", 2]);
  for (const { socket } of [host, stranger, forger]) socket.close();
});
