// Telling the player what has happened: on the screen, and to a screen reader.

import type { GameEvent } from "../src/protocol.js";
import { moverOf } from "../src/states.js";
import { $, h } from "./dom.js";
import type { Layout, Scene } from "./scene.js";

/** Long enough to be read by somebody who has just looked back at the screen. */
const SHOWN_MS = { play: 4_000, people: 12_000 };
/** About what two lines hold on a phone. */
const LETTERS_SHOWN = 100;
const SPOKEN_KEPT = 30;

/** One element for the page's whole life, so that no redraw wipes it. */
export const notice = h("p.notice");
let lines: { text: string; kind: keyof typeof SHOWN_MS }[] = [];

export function speak(text: string): void {
  $("#spoken").append(h("p", {}, text));
  if ($("#spoken").childElementCount > SPOKEN_KEPT) $("#spoken").firstElementChild?.remove();
}

/** News of play replaces the last of its kind, and comes after any of people. */
export function announce(text: string, kind: keyof typeof SHOWN_MS = "people"): void {
  const line = { text, kind };
  const show = (kept: typeof lines): void =>
    void (notice.textContent = (lines = kept).map((each) => each.text).join(" "));
  const people = lines.filter((each) => each.kind === "people" && each.text !== text);
  const earlier = people.slice(-1).filter((each) => kind === "play" || (each.text + text).length < LETTERS_SHOWN);
  show([...earlier, line]);
  setTimeout(() => show(lines.filter((each) => each !== line)), SHOWN_MS[kind]);
  speak(text);
}

function ofPeople({ state, events, who }: Scene, event: GameEvent): string | undefined {
  const { playerReplaced: replaced, seatClosed, resigned, gamePaused, gameResumed } = event;
  if (replaced?.successor && replaced.successor.id === replaced.playerId) {
    const [isYou, name] = [replaced.playerId === state.viewerId, who(replaced.playerId)];
    const isAway = replaced.successor.bot !== "BOT_UNSPECIFIED";
    if (isAway && state.paused) return isYou ? "The game waited while you were away." : `${name} is away.`;
    if (isAway)
      return isYou ? "A bot took over while you were away." : `${name} is away, and a bot is playing for them.`;
    return isYou ? "You have your seat back." : `${name} is back.`;
  }
  if (resigned) return `${who(resigned.playerId)} has resigned.`;
  if (events.some((each) => each.resigned)) return;
  if (replaced) return `${who(replaced.playerId)} has left, and a bot has their seat.`;
  if (seatClosed) return `${who(seatClosed.playerId)} has left.`;
  if (gamePaused && !gamePaused.tableEmpty) return "The game has been paused.";
  if (gameResumed) return "The game goes on.";
}

export function report(scene: Scene, layout: Layout): void {
  const { state, events, who } = scene;
  const mover = events[0]?.actor === "ACTOR_CLOCK" && moverOf(events);
  if (mover)
    announce(
      mover === state.viewerId ? "Your time ran out, so the clock moved for you." : `${who(mover)} ran out of time.`,
    );

  const shown = [];
  for (const event of events) {
    const [people, play] = [ofPeople(scene, event), layout.tell(event)];
    if (people) announce(people);
    if (play?.shown) shown.push(play.shown);
    else if (play?.spoken) speak(play.spoken);
  }
  if (shown.length > 0) announce(shown.join(" "), "play");
}
