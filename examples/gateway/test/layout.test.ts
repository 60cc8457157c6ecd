// At each size, all that matters is in view and uncovered. With SHOTS set to a folder, it saves what it saw.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { StartGameRequest } from "croupier-client/v1/StartGameRequest";
import type { State } from "../src/protocol.js";
import { OWN_GAME, PACE, type Visitor, isOver, sharedRig, stacked, until } from "./rig.js";

const rig = sharedRig(PACE, OWN_GAME);
const SIZES = [
  [640, 360],
  [768, 1024],
  [360, 640],
  [1280, 800],
] as const;

/** Runs in the page. */
function faults(): string[] {
  const all = (selector: string) =>
    [...document.querySelectorAll<HTMLElement>(selector)].filter((each) => each.checkVisibility());
  const name = (element: HTMLElement) => `${element.className} ${element.ariaLabel ?? element.innerText}`;
  const isAt = (element: HTMLElement, x: number, y: number) => element.contains(document.elementFromPoint(x, y));
  const found: string[] = [];
  for (const element of all(
    ".felt .face, .grid .card, .piles .card, .plate, .prompt > *, header button, .trump, .result :is(h2, h3, .close)",
  )) {
    const { left, right, top, bottom, width, height } = element.getBoundingClientRect();
    if (left < 0 || top < 0 || right > innerWidth || bottom > innerHeight)
      found.push(`off the screen: ${name(element)}`);
    // A card in a fan has only its corner to show.
    const points = element.closest(".fan")
      ? [
          [0.1, 0.1],
          [0.35, 0.45],
        ]
      : [
          [0.2, 0.2],
          [0.8, 0.8],
          [0.5, 0.5],
        ];
    if (!points.every(([x, y]) => isAt(element, left + x! * width, top + y! * height)))
      found.push(`covered: ${name(element)}`);
    if (element.matches(".own .card, .near .card") && width < 28) found.push(`tiny: ${name(element)}`);
  }
  for (const card of all(".own button")) {
    const step = (card.nextElementSibling?.getBoundingClientRect().left ?? 0) - card.getBoundingClientRect().left;
    if (step > 0 && step < 28) found.push(`a strip of ${step} px: ${name(card)}`);
  }
  for (const over of all(".chip, .clock, .result")) {
    const one = over.getBoundingClientRect();
    const overlaps = (other: DOMRect) =>
      one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;
    if (all(".card").some((card) => overlaps(card.getBoundingClientRect()))) found.push(`over a card: ${name(over)}`);
  }
  for (const cell of all("td:last-child")) {
    const range = document.createRange();
    range.selectNodeContents(cell);
    if (range.getClientRects().length > 1) found.push(`broken: ${cell.innerText}`);
  }
  for (const text of all(".notice, .unread"))
    if (text.scrollHeight > text.clientHeight + 1) found.push(`cut off: ${name(text)}`);
  for (const text of all(".title")) if (text.scrollWidth > text.clientWidth + 1) found.push(`cut off: ${name(text)}`);
  const main = document.querySelector("main")!;
  if (main.scrollHeight > main.clientHeight || main.scrollWidth > main.clientWidth) found.push("the page scrolls");
  if (all("aside").some((aside) => aside.scrollWidth > aside.clientWidth)) found.push("the scores are cut off");
  return found;
}

async function look(player: Visitor, what: string, wanted: string[]): Promise<string[]> {
  // A seeded deal has no proof, so this takes the room of its button.
  await player.page.evaluate(() => document.styleSheets[0]!.insertRule("[data-key=Rules] { margin-left: 6em }"));
  const found = [];
  for (const [width, height] of SIZES) {
    await player.page.setViewportSize({ width, height });
    await player.page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
    const missing = await Promise.all(
      wanted.map(async (each) => ((await player.page.locator(each).first().isVisible()) ? [] : `no ${each}`)),
    );
    found.push(
      ...[...(await player.page.evaluate(faults)), ...missing.flat()].map(
        (fault) => `${what} at ${width}×${height}: ${fault}`,
      ),
    );
    if (process.env.SHOTS) await player.page.screenshot({ path: `${process.env.SHOTS}/${what}-${width}.png` });
  }
  return found;
}

type Moments = Record<string, (state: State, isMine: boolean) => boolean>;
const HOKM: Moments = {
  trump: ({ phase }) => phase === "PHASE_TRUMP_SELECTION",
  lead: ({ phase }) => phase === "PHASE_PLAYING",
  trick: ({ hokm, players }) => hokm?.trick.length === players.length - 1,
  end: isOver,
};
const GOLF: Moments = {
  turn: ({ phase }, isMine) => isMine && phase === "PHASE_PLAYING",
  last: ({ phase }) => phase === "PHASE_FINAL_TURN",
  end: isOver,
};
const PASUR: Moments = { turn: ({ version }, isMine) => isMine && version > 6, end: isOver };
const onKit = (game: string) => ({ kit: { game, options: { fields: { target_points: { numberValue: 1 } } } } });
const KIT: Moments = {
  opening: (_, isMine) => isMine,
  trick: ({ kit }, isMine) => isMine && Boolean(kit?.piles.some(({ lay, count }) => lay === "LAY_TRICK" && count > 1)),
  end: isOver,
};
const EIGHTS: Moments = { turn: ({ version }, isMine) => isMine && version > 8, end: isOver };
const TABLES: [string, number, StartGameRequest, Moments][] = [
  ["hokm4", 4, { hokm: { targetPoints: 1, noTrumpCalls: true } }, HOKM],
  ["hokm3", 3, { hokm: { targetPoints: 1 } }, HOKM],
  ["hokm2", 2, { hokm: { targetPoints: 1 } }, { draw: ({ phase }) => phase === "PHASE_DRAWING", lead: HOKM.lead! }],
  ["golf6", 6, { golf: { rounds: 1, knockBonus: true, underdogBonus: true, tiedShame: true } }, GOLF],
  ["golf2", 2, { golf: { rounds: 1, knockPenalty: true, knockBonus: true } }, GOLF],
  ["pasur4", 4, { pasur: { targetPoints: 1 } }, PASUR],
  ...["hearts", "spades", "shelem"].map((game): (typeof TABLES)[0] => [game, 4, onKit(game), KIT]),
  ["eights2", 2, onKit("crazy_eights"), EIGHTS],
  ["eights5", 5, onKit("crazy_eights"), EIGHTS],
];
for (const [name, seats, request, moments] of TABLES) {
  void test(`${name} fits each screen`, async () => {
    const player = await rig.visitor();
    const table = await rig.arranged(player, seats, request);
    const found = [];
    for (const [moment, reached] of Object.entries(moments)) {
      const { version } = await rig.playUntil(table, (state) =>
        reached(state, state.waitingFor.includes(player.state.viewerId)),
      );
      await player.shows((state) => state.version === version);
      const wanted =
        moment === "end"
          ? [".result h2", ".chip"]
          : [".near .card", ".clock", ".chip", ...(request.hokm ? [".trump"] : [])];
      found.push(...(await look(player, `${name}-${moment}`, wanted)));
    }
    assert.deepEqual(found, []);
  });
}

void test("in a game with no tricks, a phone on its side still says how many cards each rival holds", async () => {
  const player = await rig.visitor();
  await player.page.setViewportSize({ width: 640, height: 360 });
  await rig.arranged(player, 2, onKit("crazy_eights"));
  await player.sees("7 cards", ".plate");
});

void test("a kot by the longest names, under the call that takes most words, fits each screen", async () => {
  const player = await rig.visitor();
  // Low cards win, and the Hakem's side is dealt none.
  const deal = [..."CDHS"].flatMap((suit) => [..."KAQ2J3T49586"].map((rank) => rank + suit));
  const decks = stacked(deal.join(" "));
  const gameId = await rig.arranged(player, 4, { hokm: { targetPoints: 1, noTrumpCalls: true }, decks });
  await player.press("Tak naras");
  await player.shows(({ phase }) => phase === "PHASE_PLAYING");
  assert.deepEqual((await rig.playUntil(gameId, isOver)).winnerIds, ["p0", "p2"]);
  await player.sees("Kot!", ".result");
  assert.deepEqual(await look(player, "kot", [".result h2", ".trump"]), []);
});

void test("a declarer's sixteen cards, and then the discards beside a trick, fit each screen", async () => {
  const player = await rig.visitor();
  const gameId = await rig.arranged(player, 4, onKit("shelem"));
  await player.press("Bid 165");
  await player.shows(({ version }) => version === 2);
  const found = [];
  for (const [moment, reached] of Object.entries({
    widow: ({ kit }: State) => kit?.stage === "discarding",
    trick: KIT.trick!,
  })) {
    const { version } = await rig.playUntil(gameId, (state) =>
      reached(state, state.waitingFor.includes(player.state.viewerId)),
    );
    await player.shows((state) => state.version === version);
    found.push(...(await look(player, `declarer-${moment}`, [".own .card"])));
  }
  assert.deepEqual(found, []);
});

void test("a pool of eighteen, and the jack that takes twenty, fit each screen", async () => {
  const player = await rig.visitor();
  // No even cards add up to 11.
  const evens = [..."CDHS"].flatMap((suit) => [..."2468T"].map((rank) => rank + suit));
  const table = await rig.arranged(player, 2, { pasur: {}, decks: stacked(`${evens.join(" ")} JC`) });
  await rig.playUntil(table, ({ pasur }) => pasur?.pool.length === 18);
  await player.shows(({ pasur }) => pasur?.pool.length === 18);
  assert.deepEqual(await look(player, "pool", [".own .card"]), []);
  await rig.playUntil(table, ({ pasur }) => pasur?.pool.length === 20);
  await player.press("Play: jack of clubs");
  await player.shows(({ pasur }) => pasur?.pool.length === 0);
  assert.deepEqual(await look(player, "capture", [".capture .card"]), []);
});

void test("on a phone a card is wide enough for a finger, and takes a second tap to play", async () => {
  const player = await rig.visitor({ viewport: { width: 360, height: 640 }, hasTouch: true });
  const table = await rig.arranged(player, 4, { hokm: {} });
  await rig.playUntil(table, HOKM.lead as (state: State) => boolean);
  await player.shows(({ phase }) => phase === "PHASE_PLAYING");
  const card = (nth: number) => player.page.locator(".own button").nth(nth);
  assert.ok((await card(1).boundingBox())!.x - (await card(0).boundingBox())!.x >= 44);
  for (const nth of [0, 1]) await card(nth).tap({ position: { x: 15, y: 15 } });
  assert.deepEqual([player.moves, await card(1).getAttribute("aria-pressed")], [[], "true"]);
  await card(1).tap({ position: { x: 15, y: 15 } });
  await until("the move", () => player.moves.length === 1);
});

void test("a long hint is whole, and six long names leave room for a scorecard's first column", async () => {
  const player = await rig.visitor();
  const evens = [..."CDHS"].flatMap((suit) => [..."2468T"].map((rank) => rank + suit));
  const table = await rig.arranged(player, 2, { pasur: {}, decks: stacked(`${evens.join(" ")} JC`) });
  await rig.playUntil(table, ({ pasur }) => pasur?.pool.length === 20);
  await player.shows(({ pasur }) => pasur?.pool.length === 20);
  for (const [width, height] of SIZES.slice(1, 3)) {
    await player.page.setViewportSize({ width, height });
    await player.press("Hint");
    await player.sees("Hint: ", ".notice");
    assert.ok(await player.page.locator(".notice").evaluate((text) => text.scrollHeight <= text.clientHeight + 1));
  }

  await rig.playUntil(await rig.arranged(player, 6, { golf: { rounds: 1 } }), isOver);
  await player.shows(isOver);
  await player.press("Scores");
  const cells = await player.page
    .locator("dialog .rounds thead th")
    .evaluateAll((all) => all.map((cell) => cell.getBoundingClientRect().toJSON() as DOMRect));
  assert.deepEqual([cells.length, cells.filter(({ width, right }) => width < 30 || right > 360)], [7, []]);
  if (process.env.SHOTS) await player.page.screenshot({ path: `${process.env.SHOTS}/scores-360.png` });
});
