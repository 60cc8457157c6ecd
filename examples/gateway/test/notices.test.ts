// What a player is told during a game.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PACE, PHONE, sharedRig, stacked } from "./rig.js";

const rig = sharedRig({ ...PACE, PAUSE_MS: "1200" });

void test("the clock's moves are told on the screen and to a screen reader, and an idle player can take their seat back", async () => {
  const player = await rig.visitor();
  // The clock starts with the deal, which in Pasur waits for the page only if it is verifiable.
  const request = { pasur: {}, verifiableDeals: true, turnTimeout: { seconds: 4 }, absence: { maxTimeouts: 1 } };
  await rig.engine.dealFirstBatch({ gameId: await rig.arranged(player, 3, request, false) });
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

void test("Pasur's scores have totals while the game goes on", async () => {
  const player = await rig.visitor();
  const table = await rig.arranged(player, 2, { pasur: {} });
  const { pasur } = await rig.playUntil(table, ({ round, phase }) => round === 2 && phase === "PHASE_ROUND_OVER");
  await player.shows(({ round, phase }) => round === 2 && phase === "PHASE_ROUND_OVER");
  await player.press("Scores");
  await player.sees(`Total ${pasur?.teams.map(({ roundScores: [one, two] }) => one! + two!).join(" ")}`, "dialog");
});

void test("a whole trick stays in sight, names its winner, and can be looked at again", async () => {
  const player = await rig.visitor();
  const table = await rig.arranged(player, 4, { hokm: {} });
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
  const request = { hokm: {}, turnTimeout: { seconds: 2 }, absence: { pauseWhenEmpty: false } };
  await rig.engine.dealFirstBatch({ gameId: await rig.arranged(player, 4, request, false) });
  await player.sees("The clock has chosen for North.", "#spoken");
  await player.sees(/\d moves were made for you/, ".unread");
  await rig.engine.pauseGame({ gameId: player.state.gameId });
  await player.shows(({ paused }) => paused);
  await player.page.reload();
  await player.press("See them");
  await player.sees(/name (clubs|diamonds|hearts|spades) play the /, "dialog");
  assert.equal(await player.count(".unread"), 0);
});

void test("a bank is shown, and is spent once the turn's time has gone", async () => {
  const player = await rig.visitor();
  await rig.table("Hokm", { "Time bank": "2 minutes" }, [[player, "North"]]);
  await player.sees("bank 2:00", ".near .plate");
  const request = { pasur: {}, verifiableDeals: true, turnTimeout: { seconds: 1 }, timeBank: { seconds: 100 } };
  await rig.engine.dealFirstBatch({ gameId: await rig.arranged(player, 2, request, false) });
  await player.sees(/bank 1:3\d 0/, ".near .plate");
  await player.sees("bank 1:40", ".top .plate");
});
