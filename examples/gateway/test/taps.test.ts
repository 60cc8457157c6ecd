// Each press counts once, and for what was on the screen.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { ToBrowser } from "../src/protocol.js";
import { PACE, sharedRig, until } from "./rig.js";

const rig = sharedRig({ ...PACE, PAUSE_MS: "1200" });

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

void test("a button that was reached with no key, as by a screen reader, keeps the focus through a redraw", async () => {
  const player = await rig.visitor();
  const table = await rig.arranged(player, 4, { hokm: {} });
  await player.page.getByRole("button", { name: "Scores" }).focus();
  await rig.playUntil(table, ({ phase }) => phase === "PHASE_PLAYING");
  await player.shows(({ phase }) => phase === "PHASE_PLAYING");
  assert.deepEqual(await player.texts("button:focus"), ["Scores"]);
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
