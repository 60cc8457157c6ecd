// The form and the waiting room.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { type Fields, LAN, type Visitor, sharedRig, until } from "./rig.js";

const rig = sharedRig();
const seats = async (visitor: Visitor) => (await visitor.texts("ol .who")).join(" | ");

/** The field that has a problem, and what is said beside it. */
async function problem({ page }: Visitor): Promise<string> {
  const field = page.locator("label:has([aria-invalid]):has(+ #problem) > *");
  return `${await field.getAttribute("name")}: ${await page.locator("#problem").innerText()}`;
}

void test("each mistake in the form is put beside its field, in a player's words", async () => {
  const host = await rig.visitor();
  const mistakes: [string, Fields, string][] = [
    ["Golf", { Seats: 7 }, "seats: Choose a number from 1 to 6."],
    ["Golf", { Seats: 0 }, "seats: Choose a number from 1 to 6."],
    ["Pasur", { Seats: 1e30 }, "seats: Choose a number from 2 to 4."],
    ["Golf", { Rounds: 2.5 }, "rounds: Type a whole number."],
    ["Golf", { Decks: -4294967295 }, "decks: Choose a number from 1 to 3."],
    ["Golf", { "Eagle eye": true }, "eagle_eye: That does not go with your other choices."],
    ["Hokm", { "Target points": 4294967297 }, "target_points: Choose a number from 1 to 99."],
    ["Hokm", { Baam: true, "No kot": true }, "baam: That does not go with your other choices."],
    ["Hearts", { "Target points": 0 }, "target_points: Choose a number from 1 to 10000."],
    ["Spades", { "Turn clock": "None", "Time bank": "2 minutes" }, "bankSeconds: A time bank needs a turn clock."],
  ];
  for (const [game, fields, expected] of mistakes) {
    await rig.fillIn([host, "North"], game, fields);
    assert.equal(await problem(host), expected);
  }
  await rig.fillIn([host, " \u200b "], "Hokm", {});
  assert.match(await problem(host), /^name: Type a name/);
  await rig.fillIn([host, `${"x".repeat(23)}👨‍👩‍👧`], "Hokm", {});
  assert.equal(await problem(host), "name: Use at most 24 letters.");
});

void test("blank names and those that look the same are refused, and a Persian half-space is kept", async () => {
  const [host, persian, guest] = [await rig.visitor(), await rig.visitor(), await rig.visitor()];
  const halfSpaced = "علی\u200cرضا";
  await guest.page.goto(
    await rig.room("Golf", {}, [
      [host, "Zoé"],
      [persian, halfSpaced],
    ]),
  );
  const [blank, same] = [
    ["", "\u200b", "\u2800", "\u3164", "\u0301"],
    ["Zoé", "Zoe\u0301", "Z\u200boé", " zoé ", "Ｚoé", "Zоé", "\u202eZoé", "علي\u200cرضا"],
  ];
  for (const name of [...blank, ...same]) {
    await guest.page.getByLabel("Your name").fill(name);
    await guest.page.locator("#problem").evaluateAll((old) => old.forEach((each) => each.remove()));
    await guest.press("Take a seat");
    assert.match(
      await problem(guest),
      blank.includes(name) ? /^name: Type a name/ : /^name: .*looks the same/,
      JSON.stringify(name),
    );
  }
  await guest.page.getByLabel("Your name").fill("saffron");
  await guest.press("Take a seat");
  await host.sees("saffron");
  await host.press(/start/i);
  await host.shows(() => true);
  assert.deepEqual(
    host.state.players.map(({ name }) => name),
    ["Zoé", halfSpaced, "saffron", "Juniper"],
  );
});

void test("the room shows its host, options and teams; friends can be partners; and typing is not disturbed", async () => {
  const [host, friend, typist] = [await rig.visitor(), await rig.visitor(), await rig.visitor()];
  const link = await rig.room("Hokm", { "Target points": 3, Baam: true }, [
    [host, "North"],
    [friend, "South"],
  ]);
  await typist.page.goto(link);
  await typist.page.getByLabel("Your name").pressSequentially("Maxi");
  await friend.page.locator("ol li").nth(2).getByRole("button", { name: "Sit here" }).click();
  await typist.sees(/Target points: 3 Baam: .*Team 1 North \(host\) Team 2 Free, or a bot Team 1 South Team 2/);
  await typist.page.keyboard.type("milian");
  assert.equal(await typist.page.getByLabel("Your name").inputValue(), "Maximilian");

  // Double clicks, each of which would otherwise land on whatever comes next.
  await typist.page.getByRole("button", { name: "Take a seat" }).dblclick({ delay: 60 });
  await host.sees("Maximilian");
  assert.deepEqual([typist.sent.length, await typist.count("#problem")], [1, 0]);
  await host.page.getByRole("button", { name: /start/i }).dblclick();
  await friend.shows(() => true);
  await host.shows(() => true);
  assert.deepEqual([host.sent.filter(({ type }) => type !== "cut").length, await host.texts(".notice")], [1, [""]]);
  assert.deepEqual(friend.state.hokm?.teams[0]?.playerIds, [host.state.viewerId, friend.state.viewerId]);
});

void test("the second half of a double tap on “Open a table” presses nothing in the room", async () => {
  const host = await rig.visitor();
  const putUnderFinger = (name: RegExp) =>
    host.page
      .getByRole("button", { name })
      .evaluate(({ style }) => void Object.assign(style, { position: "fixed", left: 0, top: 0 }));
  await host.page.goto(rig.url);
  await host.page.getByLabel("Your name").fill("North");
  await putUnderFinger(/Open a table/);
  // Ahead, since a page takes no tap to be older than itself.
  const began = Date.now() + 30_000;
  await host.tap(20, 20, began);
  await host.sees("North (you, host)");
  await putUnderFinger(/Give up my seat/);
  await host.tap(20, 20, began + 400);
  await host.press(/start/i);
  await until("a request", () => host.sent.length > 0);
  assert.equal(host.sent[0]?.type, "start");
});

void test("whoever closes the room's tab is marked away, hosting passes, and their seat can be freed", async () => {
  const [host, guest, last, late] = [
    await rig.visitor(),
    await rig.visitor(),
    await rig.visitor(),
    await rig.visitor(),
  ];
  const link = await rig.room("Golf", { Seats: 3 }, [
    [host, "Host"],
    [guest, "Guest"],
    [last, "Last"],
  ]);
  await late.page.goto(link);
  await guest.page.close();
  await until("a guest to be away", async () => (await seats(host)) === "Host (you, host) | Guest (away) | Last");
  assert.equal(await last.count("ol button"), 0);
  await host.page.close();
  await until("a new host", async () => (await seats(last)) === "Host (away) | Guest (away) | Last (you, host)");
  // A guest's seat can be freed at once, but the founder's only after a while.
  assert.deepEqual(await last.texts("ol li:has(button) .who"), ["Guest (away)"]);
  await until("the founder's seat", async () => (await last.count("ol button")) === 2);
  await last.press("Free the seat");
  await late.page.getByLabel("Your name").fill("Late");
  await late.press("Take a seat");
  await until("a newcomer", async () => (await seats(last)) === "Late | Guest (away) | Last (you, host)");
  await last.press("Start");
  await last.sees("Guest is away, and a bot is playing for them.");
  assert.equal(last.state.dealerId, last.state.viewerId, "the host deals first, from any seat");
});

void test("the link can be copied, survives what a message adds to it, and is offered again at home", async () => {
  const [host, guest] = [await rig.visitor(), await rig.visitor()];
  const link = await rig.room("Pasur", {}, [[host, "North"]], rig.url.replace("127.0.0.1", LAN));
  await host.press("Copy");
  await host.sees("Copied");
  await host.page.goto(new URL(link).origin);
  await host.page.getByLabel("Your name").clear();
  await host.page.keyboard.press("ControlOrMeta+V");
  assert.equal(await host.page.getByLabel("Your name").inputValue(), link);
  await host.sees("Back to Pasur's waiting room North");
  for (const ending of ["/", ".", ").", "/?from=chat"]) {
    await guest.page.goto(link + ending);
    await guest.sees("North (away)");
    assert.equal(guest.page.url(), link);
  }
});

void test("what was typed outlives a change of game, and Back", async () => {
  const host = await rig.visitor();
  await rig.room("Golf", { Rounds: 3, Wolfpack: true, Jokers: "Standard", Bots: "Easy" }, [[host, "North"]]);
  await host.page.goBack();
  await host.sees(/Seats Rounds/);
  assert.ok(await host.page.getByRole("radio", { name: "Golf" }).isChecked());
  for (const name of ["Pasur", "Golf"]) await host.page.getByRole("radio", { name }).check();
  await host.press("Open a table");
  await host.sees(/Rounds: 3 Jokers: Standard Wolfpack: .* Bots: Easy/);
});

void test("a stranger cannot free the seat of a host who has gone to send the link", async () => {
  const [host, stranger] = [await rig.visitor(), await rig.visitor()];
  await stranger.page.goto(await rig.room("Golf", {}, [[host, "North"]]));
  await stranger.sees("North (host)");
  await host.page.close();
  await stranger.sees("North (away)");
  const answer = await stranger.page.evaluate(() => {
    const socket = new WebSocket(location.href.replace("http", "ws"));
    socket.onopen = () => socket.send(JSON.stringify({ type: "free", seat: 0 }));
    return new Promise((heard) => (socket.onmessage = ({ data }) => String(data).includes('"answer"') && heard(data)));
  });
  assert.match(String(answer), /being kept for them/);
});

void test("a link that has lost its end, and a port that is in use, each get a sentence", async () => {
  const visitor = await rig.visitor();
  assert.equal((await visitor.page.goto(`${rig.url}table-cut`))?.status(), 404);
  await visitor.sees(/There is no such table.*lost its end/);
  const env = { ...process.env, PORT: new URL(rig.url).port };
  const { status, stderr } = spawnSync(process.execPath, ["dist/src/main.js"], { env, encoding: "utf8" });
  assert.deepEqual([status, /^Cannot listen: .*address already in use.*Set PORT.*\n$/.test(stderr)], [1, true], stderr);
});

void test("with cookies and storage blocked, each page says what is needed", async (context) => {
  const [host, blocked] = [await rig.visitor(), await rig.visitorWithoutCookies()];
  context.after(() => blocked.page.context().close());
  const link = await rig.room("Golf", {}, [[host, "North"]]);
  for (const page of [rig.url, link]) {
    await blocked.page.goto(page);
    await blocked.sees("Allow its cookies, and reload the page.");
  }
  assert.deepEqual(blocked.errors, []);
  await assert.rejects(
    blocked.page.evaluate(() => localStorage.length),
    /SecurityError/,
  );
});

void test("a room that a restart has closed says why", async () => {
  const host = await rig.visitor();
  await rig.room("Golf", {}, [[host, "North"]]);
  await rig.killGateway();
  await rig.startGateway();
  await host.sees("The server was restarted before the game began.");
  assert.deepEqual(await host.texts("#banner"), [""]);
});
