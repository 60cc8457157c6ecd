// The page's own check of a deal, against an engine whose messages are altered on the way.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { StartGameRequest } from "croupier-client/v1/StartGameRequest";
import { OURS } from "../src/engine.js";
import { type Visitor, sharedRig, until } from "./rig.js";

const rig = sharedRig();

type Forge = (frame: string, cut: string) => string;

async function forgeFor(player: Visitor, forge: Forge) {
  await player.page.routeWebSocket(/table-/, (page) => {
    let cut = "";
    const server = page.connectToServer();
    page.onMessage((frame) => ((cut ||= /"cut":"(.*?)"/.exec(String(frame))?.[1] ?? ""), server.send(frame)));
    server.onMessage((frame) => page.send(forge(String(frame), cut)));
  });
}

const FORGERIES: [string, Forge][] = [
  ["The key is not the one", (frame) => frame.replace(/"key":"[^"]{4}/g, '"key":"AAAA')],
  ["Your cut was left out", (frame, cut) => (cut ? frame.replaceAll(cut, "AAAA") : frame)],
  ["The pack is not the one", (frame) => frame.replace(/"pack":\[(\{.*?\}),(\{.*?\})/g, '"pack":[$2,$1')],
  ["not dealt from that pack", (frame) => frame.replace(/("poolLaid":\{"cards":\[)(\{.*?\}),(\{.*?\})/, "$1$3,$2")],
  ["were not dealt from that pack", (frame) => frame.replace(/("hand":\[\{"rank":")\w+/, "$1RANK_JOKER")],
  [
    "The engine added a cut",
    (frame) => frame.replace(/("dealRevealed":\{"cuts":\[)/, '$1{"playerId":"croupier:cut","cut":"AAAA"},'),
  ],
  ["was never shown", (frame) => frame.replace('"dealRevealed":', '"withheld":')],
];
FORGERIES.push(
  ["cannot be read", (frame) => frame.replace(/"key":"[^"]{4}/g, '"key":"!!!!')],
  ["pack is not the one", (frame) => frame.replace(/"pack":\[(\{.*?\})(.*?)\]/g, '"pack":[$1$2,$1,$1]')],
);
for (const [fault, forge] of FORGERIES) {
  void test(`a forged deal fails: ${fault}`, async () => {
    const player = await rig.visitor();
    await forgeFor(player, forge);
    const gameId = await rig.arranged(player, 2, { pasur: {}, verifiableDeals: true }, false);
    await until("the cut's answer", () => player.frames.some(({ type }) => type === "answer"));
    await rig.engine.dealFirstBatch({ gameId });
    await player.shows(({ phase }) => phase === "PHASE_PLAYING");
    await player.press("Menu", "Resign", "Yes, resign");
    await player.sees("A deal has failed its check", ".unread");
    await player.press("See why");
    await player.sees(fault);
  });
}

const HEARTS = { kit: { game: "hearts" } };
/** Each is a card that only a state has wrong, found by what comes just before its rank. */
const DRAWN: [string, StartGameRequest, number, RegExp][] = [
  ["Pasur's pool", { pasur: {} }, 2, /"pool":\[\{/],
  ["Hokm's offered card", { hokm: {} }, 2, /"offeredCard":\{/],
  ["a trick", { hokm: {} }, 4, /"trick":\[\{"playerId":"\w+","card":\{/],
  ["the last trick", { hokm: {} }, 4, /"lastTrick":\[\{"playerId":"\w+","card":\{/],
  ["a grid", { golf: {} }, 2, /"slots":\[[^\]]*?"card":\{/],
  ["Golf's pile", { golf: {} }, 2, /"discardTop":\{/],
  ["a hand on the kit", HEARTS, 4, /"piles":.*?"cards":\[\{/],
];
for (const [what, request, seats, before] of DRAWN) {
  void test(`a deal fails if one state has another card in ${what}`, async () => {
    const player = await rig.visitor();
    let isForged = false;
    const card = new RegExp(`(${before.source}"rank":")\\w+`);
    await forgeFor(player, (frame) =>
      isForged ? frame : frame.replace(card, (_, head: string) => ((isForged = true), `${head}RANK_JOKER`)),
    );
    const gameId = await rig.arranged(player, seats, { ...request, verifiableDeals: true }, false);
    await rig.engine.dealFirstBatch({ gameId });
    await rig.playUntil(gameId, () => isForged);
    await rig.engine.endGame({ gameId });
    await player.press("Deal failed its check");
    await player.sees("not dealt from that pack");
  });
}

void test("a page that has missed part of a deal does not call it checked, and a reload keeps its cut", async () => {
  const [player, spectator] = [await rig.visitor(), await rig.visitor()];
  const gameId = await rig.arranged(
    player,
    2,
    { pasur: {}, verifiableDeals: true, autoAdvance: { seconds: 600 } },
    false,
  );
  await player.shows(({ dealProof }) => dealProof?.cuts.length === 1);
  await until("the answer", () => player.frames.some(({ type }) => type === "answer"));
  await player.page.reload();
  await player.press("Deal yet to be checked");
  await player.sees("This deal has your cut");
  await player.press("Close");

  await rig.engine.dealFirstBatch({ gameId });
  await spectator.page.goto(rig.url + gameId);
  await spectator.sees("watching");
  await rig.engine.endGame({ gameId });
  await player.press("Deal checked");
  await spectator.press("Deal partly checked");
  await spectator.sees("This page missed part of the deal");
  assert.equal(await spectator.count(".prompt button"), 0);
});

void test("a deal that only the engine has cut is checked, and said to be so", async () => {
  const spectator = await rig.visitor();
  const players = [{ id: "north" }, { id: "south" }];
  const gameId = "table-that-nobody-cuts";
  await rig.engine.startGame({ gameId, players, labels: OURS, pasur: {}, verifiableDeals: true });
  await spectator.page.goto(rig.url + gameId);
  await spectator.sees("watching");
  await rig.engine.dealFirstBatch({ gameId });
  await rig.engine.endGame({ gameId });
  await spectator.press("Deal checked");
  await spectator.sees("Cut by the engine.");
});

/** Makes a joker of the card of the first such event from the first reshuffle on. */
function afterReshuffle(event: string): Forge {
  let [begun, done] = [false, false];
  const card = new RegExp(`("${event}":\\{[^{}]*"card":\\{"rank":")\\w+`);
  return (frame) => {
    begun ||= frame.includes('"reshuffled":{');
    return begun && !done ? frame.replace(card, (_, head: string) => ((done = true), `${head}RANK_JOKER`)) : frame;
  };
}

for (const event of ["nothing", "cardDrawn", "cardDiscarded", "cardSwapped", "discardTaken"]) {
  void test(`a round of Golf is followed through two reshuffles, with ${event} forged`, async () => {
    const player = await rig.visitor();
    await forgeFor(player, afterReshuffle(event));
    const gameId = await rig.arranged(player, 4, { golf: {}, verifiableDeals: true }, false);
    await rig.engine.dealFirstBatch({ gameId });
    let state = await rig.playUntil(gameId, ({ phase }) => phase === "PHASE_PLAYING");
    // Cards go only to the grid's first place, so that nobody goes out.
    const turns = [[{ takeDiscard: 0 }], [{ draw: {} }, { swap: 0 }], [{ draw: {} }, { discard: {} }]];
    for (let [turn, reshuffles] = [0, 0]; reshuffles < 2; turn++) {
      for (const golf of turns[turn % 3]!) {
        const reply = await rig.engine.makeMove({ gameId, playerId: state.waitingFor[0], move: { golf } });
        reshuffles += reply.events.filter(({ golf }) => golf?.reshuffled).length;
        state = reply.state!;
      }
    }
    await rig.engine.endGame({ gameId });
    await player.press(event === "nothing" ? "Deal checked" : "Deal failed its check");
    await player.sees(event === "nothing" ? "in your sight is in its place" : "not dealt from that pack");
  });
}
