// Making the moves of Golf, Hokm and Pasur.

import assert from "node:assert/strict";
import { test } from "node:test";
import { type Fields, LAN, PACE, isOver, sharedRig, stacked } from "./rig.js";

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
