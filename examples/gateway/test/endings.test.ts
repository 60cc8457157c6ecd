// The end of a game: its result, the review of its moves, and the rematch.

import assert from "node:assert/strict";
import { test } from "node:test";
import { type Fields, PACE, isOver, sharedRig } from "./rig.js";

const rig = sharedRig({ ...PACE, PAUSE_MS: "1200" });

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

void test("somebody who has left is not offered a rematch that they cannot have", async () => {
  const player = await rig.visitor();
  await rig.table("Golf", {}, [[player, "North"]]);
  await player.press("Menu", "Leave", "Yes, leave");
  await player.sees("The game is over");
  assert.equal(await player.count(".prompt button"), 0);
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

void test("a rematch that starts at once is still announced, to a page that is open and to one that comes later", async () => {
  const [north, south] = [await rig.visitor(), await rig.visitor()];
  const gameId = await rig.table("Golf", { Seats: 2 }, [
    [north, "North"],
    [south, "South"],
  ]);
  await rig.engine.endGame({ gameId });
  await north.press("Rematch", /start/i);
  await north.shows((state) => state.gameId !== gameId);
  await south.sees("There is a rematch");
  const spectator = await rig.visitor();
  await spectator.page.goto(rig.url + gameId);
  await spectator.sees("There is a rematch");
});

const RULES = { golf: { rounds: 1 }, hokm: { targetPoints: 1 }, pasur: { targetPoints: 1 } };
for (const [game, rules] of Object.entries(RULES)) {
  void test(`after a game of ${game}, each of the player's choices is weighed, and the costliest are shown`, async () => {
    const player = await rig.visitor();
    const gameId = await rig.arranged(player, 2, { [game]: rules });
    const playerId = player.state.viewerId;
    let choices = 0;
    const chances: { made: number; best: number }[] = [];
    for (;;) {
      if (isOver(await rig.playUntil(gameId, (state) => isOver(state) || state.waitingFor.includes(playerId)))) break;
      const weighed = (await rig.engine.suggestMove({ gameId, playerId })).choices;
      // The worst move, now and then, so that the game still ends.
      const { move, winChance } = weighed.at(choices % 3 === 0 ? -1 : 0)!;
      chances.push({ made: winChance, best: weighed[0]!.winChance });
      choices += Number(weighed.length > 1);
      await rig.engine.makeMove({ gameId, playerId, move });
    }
    await player.press("My costliest moves");
    await player.sees(
      new RegExp(`You had ${choices} choices to make.*\\(\\d+%\\). Better: \\w.* \\(\\d+%\\)`),
      "dialog",
    );
    assert.ok((await player.count("dialog .face")) > 0);
    const costOf = ({ made, best }: (typeof chances)[0]) => best - made;
    const costliest = chances.filter((each) => costOf(each) >= 0.01).sort((one, other) => costOf(other) - costOf(one));
    assert.deepEqual(
      (await player.texts("dialog .costly")).map((line) => line.match(/\d+%/g)),
      costliest.slice(0, 5).map(({ made, best }) => [made, best].map((chance) => `${Math.round(100 * chance)}%`)),
    );
  });
}
