// What a player does and is told at the table.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { ToBrowser } from "../src/protocol.js";
import { type Fields, LAN, PACE, PHONE, isOver, sharedRig, stacked, until } from "./rig.js";

const rig = sharedRig({ ...PACE, PAUSE_MS: "1200" });

void test("in Pasur a capture is chosen card by card, and the motion shows what was played and what it took", async () => {
  const player = await rig.visitor({ reducedMotion: "no-preference" });
  await rig.arranged(player, 2, { pasur: {}, decks: stacked("5H KC KD KH QC QD QH 9S 6C 4D 2S TS") });
  const takeable = async () =>
    (await player.page.locator(".pool button").evaluateAll((all) => all.map((each) => each.ariaLabel))).join();
  await player.press("Play: five of hearts");
  assert.equal(await takeable(), "Take: six of clubs,Take: four of diamonds,Take: two of spades");
  await player.press("Take: four of diamonds");
  assert.deepEqual([await takeable(), player.moves], ["Take: four of diamonds,Take: two of spades", []]);

  await player.page.evaluate(() => {
    const [animate, moved] = [Reflect.get(Element.prototype, "animate"), {} as Record<string, number>];
    Object.assign(window, { moved });
    Element.prototype.animate = function (this: HTMLElement, frames, timing) {
      moved[this.dataset.key ?? ""] = (timing as KeyframeAnimationOptions).delay ?? 0;
      return animate.call(this, frames, timing);
    };
  });
  await player.press("Take: two of spades");
  await player.sees("North played the five of hearts, and took the four of diamonds and the two of spades.", "#spoken");
  const moved = await player.page.evaluate(() => Reflect.get(window, "moved") as Record<string, number>);
  assert.deepEqual(
    ["five of hearts", "four of diamonds", "two of spades"].map((card) => moved[`shown ${card}`]),
    [0, 600, 600],
  );
  assert.deepEqual([await player.count(".capture .face"), await player.count(".pool .face")], [3, 2]);
});

const TABLES: [string, Fields][] = [
  ["Pasur", { Seats: 3, "Target points": 1, "Surs stand": true }],
  ["Hokm", { Seats: 2, "Target points": 1, Baam: true }],
  ["Hokm", { Seats: 3, "Target points": 1, "No trump calls": true }],
  ["Golf", { Seats: 5, Rounds: 1, Jokers: "Standard" }],
];
for (const [game, fields] of TABLES) {
  void test(`${game} for ${fields.Seats} is played out by its hints, and the page cuts and checks the deal`, async () => {
    const player = await rig.visitor();
    await rig.table(game, fields, [[player, "North"]], rig.url.replace("127.0.0.1", LAN));
    assert.equal(await player.page.evaluate(() => isSecureContext), false);
    while (!isOver(player.state)) await player.followHint();
    assert.ok(player.moves.length > 5 && player.moves.every((move) => "turn" in move && move.turn > 0));
    await player.press("Deal checked");
    await player.sees(/in your sight is in its place. You cut last.* Cut by North/);
    assert.equal(await player.count("dialog details[open] .pack .card"), player.state.dealProof?.pack.length);
    assert.deepEqual(player.errors, []);
  });
}

void test("a double tap or a second Enter does not answer its own question, and a dialog gives the keyboard back", async () => {
  const player = await rig.visitor();
  const table = await rig.arranged(player, 4, { hokm: {} });
  await player.press("Menu");
  await player.page.getByRole("button", { name: "Leave" }).dblclick({ delay: 60 });
  await player.sees("Leave?", "dialog");
  await player.press("Close", "Menu", "Resign");
  await player.page.keyboard.press("Enter");

  await player.press("Rules");
  await rig.playUntil(table, ({ phase }) => phase === "PHASE_PLAYING");
  await player.shows(({ phase }) => phase === "PHASE_PLAYING");
  await player.page.keyboard.press("Escape");
  await player.sees("Rules", "header :focus");

  await player.press("Menu");
  const focused = await player.page.evaluate(async () => {
    const dialog = document.querySelector("dialog")!;
    dialog.close();
    document.querySelector<HTMLElement>("[data-key=Scores]")!.focus();
    await new Promise((closed) => dialog.addEventListener("close", closed));
    return document.activeElement?.textContent;
  });
  assert.equal(focused, "Scores");
  assert.deepEqual(player.sent, []);
});

void test("the Hakem can call no trump, and the rules in force can be read", async () => {
  const player = await rig.visitor();
  await rig.arranged(player, 3, { hokm: { noTrumpCalls: true } });
  await player.press("Tak naras");
  await player.sees("Tak naras: lowest wins, ace low", ".trump");
  await player.press("Rules");
  assert.deepEqual(await player.texts("dialog h3 + ul li"), [
    "Target points: 7",
    "No trump calls: The Hakem may call no trump in place of a suit: saras, naras or tak naras.",
  ]);
});

void test("friends pause, resume, resign, see the standings, and have a rematch in the same seats", async () => {
  const [north, south] = [await rig.visitor(), await rig.visitor()];
  const fields: Fields = { Seats: 3, "Target points": 5, "No kot": true, Bots: "Easy", "Turn clock": "20 seconds" };
  const table = await rig.table("Hokm", fields, [
    [north, "North"],
    [south, "South"],
  ]);
  await north.press("Menu", "Pause");
  await south.sees("The game is paused");
  assert.equal(await south.count(".felt button:not([data-key=Resume])"), 0);
  await south.press("Resume");
  await south.sees("Name trump");

  await south.press("Menu", "Resign", "Yes, resign");
  await north.sees("South has resigned.", ".notice");
  await north.press("Menu", "Resign", "Yes, resign");
  await north.sees("Saffron wins!");
  const standings = await north.texts(".result tbody tr");
  assert.deepEqual(
    standings.filter((row) => !row.includes("stand-in")).map((row) => row.replace(/ \d+ 0$/, "")),
    ["Saffron", "North resigned", "South resigned"],
  );
  assert.deepEqual(await north.texts(".right .plate > bdi"), ["South's stand-in"]);
  const newcomer = await rig.visitor();
  await newcomer.page.goto(rig.url + table);
  await newcomer.sees(/South resigned/, ".result");
  assert.equal(new Set(await newcomer.texts(".result tbody th")).size, standings.length);

  await north.press("Rematch");
  await north.sees(
    "Target points: 5 No kot: A kot, the first seven tricks, scores 1 like any other hand. Bots: Easy Turn clock: 20 seconds",
  );
  await north.sees(/North \(you, host\) South \(away\).*Free, or a bot/);
  await south.sees("There is a rematch");
  await north.press(/start/i);
  await north.sees("South is away");
  await south.press("Join the rematch");
  await north.sees("South is back");
  await south.shows(({ gameId, autopilotIds }) => gameId !== table && autopilotIds.length === 0);
  assert.deepEqual(
    south.state.players.map(({ name, bot }) => `${name} ${bot}`),
    ["North BOT_UNSPECIFIED", "South BOT_UNSPECIFIED", "Saffron BOT_EASY"],
  );
});

void test("the clock's moves are told on the screen and to a screen reader, and an idle player can take their seat back", async () => {
  const player = await rig.visitor();
  await rig.arranged(player, 3, { pasur: {}, turnTimeout: { seconds: 4 }, absence: { maxTimeouts: 1 } });
  for (const place of [".notice", "#spoken"])
    await player.sees("Your time ran out, so the clock moved for you.", place);
  await player.sees("مهسا ۲ ran out of time.", "#spoken");
  await player.press("I'm back");
  await player.sees("You have your seat back.", "#spoken");
});

void test("the menu offers somebody who is away their seat back, and not a game for the bots to play out", async () => {
  const player = await rig.visitor();
  const gameId = await rig.table("Hokm", {}, [[player, "North"]]);
  const { viewerId: id } = player.state;
  await rig.engine.replacePlayer({ gameId, playerId: id, successor: { id, bot: "BOT_EASY" } });
  await player.shows(({ paused }) => paused);
  await player.press("Menu");
  await player.page.locator("dialog button").first().press("Enter");
  await player.shows(({ paused }) => !paused);
  assert.deepEqual(player.state.autopilotIds, []);
});

void test("somebody who has left is not offered a rematch that they cannot have", async () => {
  const player = await rig.visitor();
  await rig.table("Golf", {}, [[player, "North"]]);
  await player.press("Menu", "Leave", "Yes, leave");
  await player.sees("The game is over");
  assert.equal(await player.count(".prompt button"), 0);
});

void test("Pasur's scores have totals while the game goes on", async () => {
  const player = await rig.visitor();
  const table = await rig.arranged(player, 2, { pasur: {} });
  const { pasur } = await rig.playUntil(table, ({ round, phase }) => round === 2 && phase === "PHASE_ROUND_OVER");
  await player.shows(({ round, phase }) => round === 2 && phase === "PHASE_ROUND_OVER");
  await player.press("Scores");
  await player.sees(`Total ${pasur?.teams.map(({ roundScores: [one, two] }) => one! + two!).join(" ")}`, "dialog");
});

void test("a double tap or a second Enter makes one move", async () => {
  const player = await rig.visitor();
  await rig.arranged(player, 4, { hokm: {} });
  const { x, y } = (await player.page.getByRole("button", { name: "spades" }).boundingBox())!;
  // Whatever the layout, a card is under the finger for the second tap.
  const onCard = (place: { x: number; y: number }) =>
    new MutationObserver(() =>
      Object.assign(document.querySelector<HTMLElement>(".own button")?.style ?? {}, {
        position: "fixed",
        zIndex: 9,
        left: `${place.x}px`,
        top: `${place.y}px`,
      }),
    ).observe(document.body, { childList: true, subtree: true });
  await player.page.evaluate(onCard, { x, y });
  const began = Date.now();
  const tapAt = (ms: number) => player.tap(x + 20, y + 20, began + ms);
  await tapAt(0);
  await player.page.locator(".own button").first().waitFor({ state: "attached" });
  await tapAt(300);
  await player.press("Hint");
  await player.sees("Hint: ");
  assert.equal(player.moves.length, 1);
  await tapAt(2_000);
  await until("a tap that is meant", () => player.moves.length === 2);

  await rig.arranged(player, 2, { golf: { initialFlips: 0 } });
  await player.press("Draw");
  await player.sees("Swap it in");
  await player.page.keyboard.press("Enter");
  await player.press("Discard onto");
  await until("the discard", () => player.moves.length > 3);
  assert.deepEqual(
    player.moves.slice(2).map((sent) => "move" in sent && sent.move.golf?.kind),
    ["draw", "discard"],
  );
});

void test("a press is not lost when somebody else moves in the middle of it", async () => {
  const player = await rig.visitor();
  const gameId = await rig.arranged(player, 2, { golf: {} });
  await player.page.getByRole("button", { name: "Flip top left" }).hover();
  await player.page.mouse.down();
  await rig.engine.makeMove({ gameId, playerId: "p0", move: { golf: { flip: 0 } } });
  await until("the other move", () => player.state.version === 2);
  await player.page.mouse.up();
  await player.shows(({ version }) => version === 3);
});

void test("a tap on a turn that has passed is refused in words, and counts for no later one", async () => {
  const player = await rig.visitor();
  let frozen = false;
  await player.page.routeWebSocket(/table-/, (page) =>
    page
      .connectToServer()
      .onMessage((frame) => (frozen && (JSON.parse(String(frame)) as ToBrowser).type === "view") || page.send(frame)),
  );
  const table = await rig.arranged(player, 2, { golf: { initialFlips: 0 } });
  const { turn } = player.state;
  frozen = true;
  const { version } = await rig.playUntil(table, (state) => state.turn === turn + 2);
  await player.press("Draw");
  await player.sees("That came too late: the turn had passed.", ".notice");
  assert.equal((await rig.state(table)).version, version);
});

void test("a whole trick stays in sight, names its winner, and can be looked at again", async () => {
  const player = await rig.visitor();
  const table = await rig.arranged(player, 4, { hokm: {}, seed: 1 });
  const { version } = await rig.playUntil(table, ({ hokm }) => hokm?.trick.length === 3);
  await player.shows((state) => state.version === version);
  const began = Date.now();
  const { hokm, players } = await rig.playUntil(table, ({ hokm }) => hokm?.trick.length === 1);
  const winner = players.find(({ id }) => id === hokm?.lastTrickWinnerId)?.name;
  await player.sees(`${winner} took the trick with the `, ".notice");
  await player.shows((state) => state.version === version + 2);
  assert.ok(Date.now() - began > 1_500);
  await player.press("Last trick");
  await player.sees(`${winner} took it.`, "dialog");
  assert.equal(await player.count("dialog .face"), 4);
});

void test("Golf's result adds up, is labelled, puts only the winner in gold, and can be closed", async () => {
  const player = await rig.visitor();
  const lastScores = () => player.views.at(-1)!.events.flatMap(({ golf }) => golf?.roundScored?.scores ?? []);
  // It takes a game in which whoever wins the last round does not win the game.
  const hasTwist = () => lastScores().some(({ playerId, won }) => won && !player.state.winnerIds.includes(playerId));
  for (let seed = 1; seed === 1 || !hasTwist(); seed++) {
    await rig.playUntil(
      await rig.arranged(player, 3, { golf: { rounds: 2, knockBonus: true, superKings: true }, seed }),
      isOver,
    );
    await player.shows(isOver);
  }
  const [{ players, winnerIds }, scores] = [player.state, lastScores()];
  const nameOf = (id: string) => players.find((each) => each.id === id)?.name;
  assert.deepEqual(await player.texts(".result tr.best th"), winnerIds.map(nameOf));
  assert.deepEqual(await player.texts(".result h3"), ["Round 2"]);
  const sums = (await player.texts(".result .sum")).map((sum) =>
    sum
      .replaceAll("−", "-")
      .match(/-?\d+/g)!
      .reduce((total, item) => total + Number(item), 0),
  );
  assert.deepEqual(
    sums,
    scores.map(({ score }) => score),
  );
  await player.sees("Knock bonus −5", ".result");

  await player.press("Close the result", "Rules");
  await player.sees(/a king 0.*Super kings: Kings are -2. Knock bonus: -5 to the finisher/, "dialog");
  assert.equal(await player.count(".result"), 0);
  await player.press("Close", "Scores");
  await player.sees(/Standings.*Total.*Round 2.*Knock bonus/, "dialog");
  assert.equal(await player.count("dialog .grid .face"), 18);
});

void test("an open sheet keeps up with the game", async () => {
  const player = await rig.visitor();
  const gameId = await rig.arranged(player, 2, { pasur: {} });
  await player.press("Scores");
  const { pasur } = await rig.playUntil(gameId, ({ phase }) => phase === "PHASE_ROUND_OVER");
  await player.sees(`Total ${pasur?.teams.map(({ points }) => points).join(" ")}`, "dialog");
  await player.press("Close", "Menu");
  await rig.engine.pauseGame({ gameId });
  await player.sees(/^Resume/, "dialog button");
});

void test("Pasur names a card that takes nothing, marks what a hint takes, and keeps its counts in a phone's result", async () => {
  const player = await rig.visitor(PHONE);
  const gameId = await rig.arranged(player, 2, { pasur: {}, decks: stacked("5H KC KD KH QC QD QH 9S 6C 9D 8S TS") });
  await player.press("Hint");
  await player.sees("Hint: play the five of hearts, and take the six of clubs.");
  assert.equal(
    await player.page.locator(".pool .hinted").evaluate((card) => getComputedStyle(card).outlineStyle),
    "dashed",
  );
  await player.press("Play: king of diamonds");
  await player.sees("North laid down K ♦", ".capture");
  const { pasur } = await rig.playUntil(gameId, ({ phase }) => phase === "PHASE_ROUND_OVER");
  await player.sees(
    new RegExp(
      `Clubs Surs Score${pasur?.teams.map(({ clubs, surs, points }) => `.* ${clubs} ${surs} ${points}`).join("")}`,
    ),
    ".result",
  );
});

void test("Hokm says how many cards to lay aside, that the proof will show them, and why play goes on after a kot", async () => {
  const player = await rig.visitor();
  const gameId = await rig.arranged(player, 2, { hokm: {}, verifiableDeals: true }, false);
  await rig.engine.dealFirstBatch({ gameId });
  await player.press("spades");
  await player.sees(/Lay 3 cards aside.*proof shows both players what was thrown away/);
  await player.press("Lay aside");
  await player.sees("Lay 2 cards aside");

  // The Hakem is dealt every spade.
  const deal = [..."23456789TJQKA"].flatMap((rank) => [..."SCDH"].map((suit) => rank + suit));
  const table = await rig.arranged(player, 4, { hokm: { baam: true }, decks: stacked(deal.join(" ")) });
  await rig.playUntil(table, ({ hokm }) => hokm?.teams[1]?.tricks === 7);
  await player.sees("Play goes on for a baam", ".facts");
});

void test("what the clock did is not put down to the player, and is listed until it has been read", async () => {
  const player = await rig.visitor();
  await rig.arranged(player, 4, { hokm: {}, turnTimeout: { seconds: 2 }, absence: { pauseWhenEmpty: false } });
  await player.sees("The clock has chosen for North.", "#spoken");
  await player.sees(/\d moves were made for you/, ".unread");
  await rig.engine.pauseGame({ gameId: player.state.gameId });
  await player.shows(({ paused }) => paused);
  await player.page.reload();
  await player.press("See them");
  await player.sees(/name (clubs|diamonds|hearts|spades) play the /, "dialog");
  assert.equal(await player.count(".unread"), 0);
});

void test("a second opening flip counts while other players' flips are still being shown", async () => {
  const player = await rig.visitor({ reducedMotion: "no-preference" });
  const gameId = await rig.arranged(player, 2, { golf: {} });
  // The page is held at the other player's flip.
  await player.page.evaluate(
    () => void (Element.prototype.animate = () => new Animation(new KeyframeEffect(null, null, 1e6))),
  );
  await rig.engine.makeMove({ gameId, playerId: "p0", move: { golf: { flip: 0 } } });
  await player.shows(({ version }) => version === 2);
  await player.press("Flip top left");
  await until("its answer", () => player.frames.some(({ type }) => type === "answer"));
  await player.press("Flip top right");
  await until("the second flip", () => player.state.version === 4);
});

void test("a rematch that starts at once is still announced, to a page that is open and to one that comes later", async () => {
  const [north, south] = [await rig.visitor(), await rig.visitor()];
  const gameId = await rig.table("Golf", { Seats: 2 }, [
    [north, "North"],
    [south, "South"],
  ]);
  await rig.engine.endGame({ gameId });
  await north.press("Rematch", /start/i);
  await south.sees("There is a rematch");
  const spectator = await rig.visitor();
  await spectator.page.goto(rig.url + gameId);
  await spectator.sees("There is a rematch");
});

void test("a bank is shown, and is spent once the turn's time has gone", async () => {
  const player = await rig.visitor();
  await rig.table("Hokm", { "Time bank": "2 minutes" }, [[player, "North"]]);
  await player.sees("bank 2:00", ".near .plate");
  await rig.arranged(player, 2, { pasur: {}, turnTimeout: { seconds: 1 }, timeBank: { seconds: 100 } });
  await player.sees(/bank 1:3\d 0/, ".near .plate");
  await player.sees("bank 1:40", ".top .plate");
});

const RULES = { golf: { rounds: 1 }, hokm: { targetPoints: 1 }, pasur: { targetPoints: 1 } };
for (const [game, rules] of Object.entries(RULES)) {
  void test(`after a game of ${game}, each of the player's choices is weighed, and the costliest are shown`, async () => {
    const player = await rig.visitor();
    const gameId = await rig.arranged(player, 2, { [game]: rules, seed: 1 });
    const playerId = player.state.viewerId;
    let choices = 0;
    for (;;) {
      if (isOver(await rig.playUntil(gameId, (state) => isOver(state) || state.waitingFor.includes(playerId)))) break;
      const weighed = (await rig.engine.suggestMove({ gameId, playerId })).choices;
      // The worst move, now and then, so that the game still ends.
      const { move } = weighed.at(choices % 3 === 0 ? -1 : 0)!;
      choices += Number(weighed.length > 1);
      await rig.engine.makeMove({ gameId, playerId, move });
    }
    await player.press("My costliest moves");
    await player.sees(
      new RegExp(`You had ${choices} choices to make.*\\(\\d+%\\). Better: \\w.* \\(\\d+%\\)`),
      "dialog",
    );
    assert.ok((await player.count("dialog .face")) > 0);
  });
}
