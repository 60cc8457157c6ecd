// The table of the games on the kit, on an engine that also has a team's own game.

import assert from "node:assert/strict";
import { test } from "node:test";
import { WebSocket } from "ws";
import { cardName } from "../web/words.js";
import { OWN_GAME, PACE, isOver, sharedRig, stacked, until } from "./rig.js";

const rig = sharedRig(PACE, OWN_GAME);

for (const game of ["Hearts", "Spades", "Shelem", "Crazy eights"]) {
  void test(`${game} is opened from the form and played out, and the page cuts and checks its deal`, async () => {
    const player = await rig.visitor();
    await rig.table(game, { "Target points": 1 }, [[player, "North"]]);
    const press = () => {
      const choices = [".prompt .action:enabled:not([data-key=Rematch])", ".own button:not([aria-pressed])"];
      choices
        .map((each) => document.querySelector<HTMLElement>(each))
        .find(Boolean)
        ?.click();
    };
    while (!isOver(player.state)) {
      const { version } = player.state;
      await until("the next move", async () => (await player.page.evaluate(press), player.state.version > version));
    }
    await player.sees(/wins?!.*Round \d.*For Score/, ".result");
    await player.press("Deal checked", "Close", "My costliest moves");
    await player.sees(/You had \d+ choices? to make/, "dialog");
    assert.deepEqual([player.moves.length > 0, player.errors], [true, []]);
    assert.ok(
      player.sent.some(({ type }) => type === "cut"),
      "the page cuts",
    );
  });
}

void test("a pass is chosen whole, can be changed, and is sent once", async () => {
  const player = await rig.visitor();
  const gameId = await rig.arranged(player, 4, { kit: { game: "hearts" } });
  await player.sees("Choose 3 cards to pass to مهسا ۲");
  const card = (nth: number) => player.page.locator(".own button").nth(nth);
  for (const nth of [0, 1, 1, 2]) await card(nth).press("Enter");
  assert.deepEqual([player.moves, await player.count(".prompt .action:enabled")], [[], 0]);
  await card(3).press("Enter");
  const hand = player.state.kit!.piles.find(({ cards }) => cards.length > 0)!.cards;
  await player.page.getByRole("button", { name: "Pass", exact: true }).press("Enter");
  await player.shows(({ legalMoves }) => legalMoves.length === 0);
  const passed = player.state.kit?.piles.find(({ name, count }) => name === "passed" && count > 0)?.cards;
  assert.deepEqual([player.moves.length, passed], [1, [hand[0], hand[2], hand[3]]]);
  await rig.playUntil(gameId, ({ kit }) => kit?.stage === "playing");
  await player.sees(/You get the \w+ of \w+, the \w+ of \w+ and the /, ".notice");
});

void test("a bid is one press, cards fly, and a whole trick stays in sight with its winner's name", async () => {
  const player = await rig.visitor({ reducedMotion: "no-preference" });
  const gameId = await rig.arranged(player, 4, { kit: { game: "spades" } });
  await player.press("Bid 3");
  await player.sees("bid 3", ".near .plate");
  await player.page.evaluate(() => {
    const [animate, flown] = [Reflect.get(Element.prototype, "animate"), [] as string[]];
    Object.assign(window, { flown });
    Element.prototype.animate = function (this: HTMLElement, frames, timing) {
      flown.push(this.dataset.key ?? "");
      return animate.call(this, frames, timing);
    };
  });
  const inTrick = (count: number) =>
    rig.playUntil(gameId, ({ kit }) => kit?.piles.find(({ name }) => name === "trick")?.count === count);
  for (const count of [1, 2, 3, 0]) {
    const { version } = await inTrick(count);
    await player.shows((state) => state.version === version);
  }
  const { players, waitingFor } = player.state;
  const winner = players.find(({ id }) => id === waitingFor[0])?.name;
  await player.sees(`${winner} took the trick.`, ".notice");
  assert.deepEqual([await player.count(".trick .face"), await player.count(".trick .marked")], [4, 1]);
  const flown = await player.page.evaluate(() => Reflect.get(window, "flown") as string[]);
  assert.deepEqual(flown.toSorted(), players.map(({ id }) => `trick ${id}`).toSorted());
  await player.press("Last trick");
  await player.sees(`${winner} took it.`, "dialog");

  // The next trick is led to as soon as this one is whole.
  const { version } = await inTrick(3);
  await player.shows((state) => state.version === version);
  const began = Date.now();
  await inTrick(1);
  await player.shows((state) => state.version === version + 2);
  assert.ok(Date.now() - began > 1_500, "the whole trick is held");
});

void test("nobody is called the declarer until Shelem's bidding is over", async () => {
  const player = await rig.visitor();
  const gameId = await rig.arranged(player, 4, { kit: { game: "shelem" } });
  await player.press("Bid 165");
  await player.sees("Highest bid 165 Highest bidder North", ".facts");
  await rig.playUntil(gameId, ({ kit }) => kit?.stage === "discarding");
  await player.sees("Contract 165 Declarer North", ".facts");
});

void test("a card with a choice to go with it asks for that choice", async () => {
  const player = await rig.visitor();
  await rig.arranged(player, 2, { kit: { game: "crazy_eights" }, decks: stacked("8H") });
  await player.press("Play: eight of hearts");
  assert.deepEqual([await player.count(".prompt .suit"), player.moves], [4, []]);
  await player.press("Play spades");
  await player.sees("Suit spades", ".trump");
  assert.equal(await player.page.locator(".middle .face").getAttribute("aria-label"), "eight of hearts");
});

void test("a team's own game is followed through a reshuffle", async () => {
  const player = await rig.visitor();
  const players = [..."abcde"].map((id) => ({ id }));
  // Not every deal runs out of cards, so the page watches one that does. Several cards must be played again after the
  // reshuffle, or a wrong order could pass by luck.
  for (let nth = 0; ; nth++) {
    const gameId = `table-reshuffled-${String(nth).padStart(5, "0")}`;
    await rig.engine.startGame({ gameId, players, kit: { game: "crazy_eights" }, verifiableDeals: true });
    let { state } = await rig.engine.dealFirstBatch({ gameId });
    const played: string[] = [];
    while (state?.waitingFor[0]) {
      const playerId = state.waitingFor[0];
      const reply = await rig.engine.makeMove({
        gameId,
        playerId,
        move: (await rig.state(gameId, playerId)).legalMoves[0],
      });
      played.push(...reply.events.flatMap(({ kit }) => kit?.moveMade?.move?.cards ?? []).map(cardName));
      state = reply.state;
    }
    if (played.length - new Set(played).size < 3) continue;
    await player.page.routeWebSocket(/table-/, (page) => {
      const replay = new WebSocket(`${page.url()}?after=0`, {
        headers: { cookie: `player=${"0".repeat(64)}` },
        origin: rig.url,
      });
      replay.on("message", (frame: Buffer) => page.send(frame.toString()));
      page.onClose(() => replay.close());
    });
    await player.page.goto(rig.url + gameId);
    return player.press("Deal checked");
  }
});
