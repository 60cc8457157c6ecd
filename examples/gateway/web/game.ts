// A game in play: its versions are drawn one after another, and taps become requests.

import type { Move, Request, State, View } from "../src/protocol.js";
import { isSame, ownMove } from "../src/states.js";
import type { Connection } from "./connection.js";
import { $, byKey } from "./dom.js";
import { golfLayout } from "./golf.js";
import { hokmLayout } from "./hokm.js";
import { kitLayout } from "./kit.js";
import { type Memory, blank, remember } from "./memory.js";
import { Motion } from "./motion.js";
import { announce, report, speak } from "./news.js";
import { pasurLayout } from "./pasur.js";
import { randomCut } from "./proof.js";
import type { Layout, Scene } from "./scene.js";
import { keepSheetsUpWith, showReview } from "./sheets.js";
import { keep, recall } from "./storage.js";
import { fit, tableElement, tick } from "./table.js";
import { isBusy, isByKeyboard, noFingerIsDown, request } from "./taps.js";
import { and } from "./words.js";

/** Further behind than this, the page stops animating and catches up. */
const BACKLOG = 4;
const BETWEEN_ROUNDS = ["PHASE_ROUND_OVER", "PHASE_AWAITING_DEAL"];

export class Game {
  #memory: Memory;
  /** The first is being drawn. */
  readonly #waiting: View[] = [];
  #motion?: Motion;
  #picked: string[] = [];
  #hint?: Move;
  /** The version that our latest move made. Until it is drawn, the page still offers that move. */
  #moved: { version: number; move?: Move } = { version: 0 };
  #cutFor?: string;
  #closedResult?: string;
  #spoken = "";

  constructor(
    private readonly id: string,
    private readonly connection: Connection,
  ) {
    // A new tab takes up where this browser's latest left off, if that was at this table.
    const latest = recall<Memory>("latest", "localStorage");
    this.#memory = {
      ...blank(),
      ...(recall(id, "sessionStorage") ?? (latest?.view?.state?.gameId === id ? latest : {})),
    };
    setInterval(() => this.#state && tick(this.#state, Date.now() + connection.skew), 250);
    new ResizeObserver(() => this.redraw()).observe($("main"));
  }

  get #state(): State | undefined {
    return this.#memory.view?.state ?? undefined;
  }

  get resumeQuery(): string {
    const latest = this.#waiting.at(-1)?.state ?? this.#state;
    return latest ? `?after=${latest.version}` : "";
  }

  receive(view: View): void {
    if (view.state) void this.#cut(view.state);
    if (this.#waiting.push(view) === 1) void this.#drawWaiting();
  }

  began(players: State["players"]): void {
    this.#memory.began = players;
  }

  offerRematch(): void {
    if (this.#memory.rematch) return;
    this.#memory.rematch = true;
    announce("A rematch has been set up.");
    this.#save();
    this.redraw();
  }

  forget(): void {
    this.#waiting.length = 0;
    this.#memory = blank();
    this.#save();
  }

  #save(): void {
    keep(this.id, this.#memory, "sessionStorage");
    keep("latest", this.#memory, "localStorage");
  }

  /** The bytes are drawn on this device, or the cut would prove nothing. */
  async #cut({ phase, paused, viewerId, dealProof }: State): Promise<void> {
    const { commitment, cuts = [] } = dealProof ?? {};
    const mayCut =
      phase === "PHASE_AWAITING_DEAL" && !paused && viewerId && !cuts.some(({ playerId }) => playerId === viewerId);
    if (!mayCut || !commitment || commitment === this.#cutFor) return;
    const own = { cut: randomCut(), commitment: (this.#cutFor = commitment) };
    if ((await this.connection.ask({ type: "cut", ...own })).problem) this.#cutFor = undefined;
    else this.#memory.proofs.own = own;
    this.#save();
  }

  async #drawWaiting(): Promise<void> {
    for (let view; (view = this.#waiting[0]); this.#waiting.shift()) {
      await noFingerIsDown();
      const [motion, before] = [(this.#motion = new Motion()), this.#state];
      if (!isSame(view.state?.legalMoves, before?.legalMoves)) [this.#picked, this.#hint] = [[], undefined];
      // A restored store goes back to an earlier version.
      if ((view.state?.version ?? 0) < (before?.version ?? 0)) this.#moved.version = 0;
      remember(this.#memory, view);
      const madeForUs = view.events[0]?.actor !== "ACTOR_PLAYER" && ownMove(before, view.events);
      const [scene, layout] =
        this.#draw((scene, layout) => {
          if (madeForUs) this.#memory.unread.moves.push(layout.explain(madeForUs)[0]);
          report(scene, layout);
        }) ?? [];
      this.#save();
      if (!scene || !layout || this.#waiting.length > BACKLOG) continue;
      if (view.events.some((event) => event.roundStarted ?? event.seatClosed)) motion.fly("chip", ["chip"], 400);
      layout.animate(motion);
      await motion.finished();
    }
  }

  redraw(): void {
    this.#draw();
  }

  /** `first` is called before the prompt is spoken. */
  #draw(first?: (scene: Scene, layout: Layout) => void): [Scene, Layout] | undefined {
    const scene = this.#scene();
    const { golf, hokm, pasur, kit, phase = "" } = scene?.state ?? {};
    if (!scene) return;
    const layout =
      (golf && golfLayout(scene, golf)) ??
      (hokm && hokmLayout(scene, hokm)) ??
      (pasur && pasurLayout(scene, pasur)) ??
      (kit && kitLayout(scene, kit));
    if (!layout) return;
    first?.(scene, layout);

    // A round's result lasts until the next deal. The game's is another, which is shown even if that was closed.
    let result = BETWEEN_ROUNDS.includes(phase) ? this.#memory.scored?.state.round.toString() : undefined;
    if (phase === "PHASE_GAME_OVER") result = phase;
    const isOpen = result !== undefined && result !== this.#closedResult;
    const close = (): void => {
      this.#closedResult = result;
      this.redraw();
    };
    const room = tableElement(scene, layout, isOpen ? close : undefined);
    const focused = document.activeElement as HTMLElement | null;
    const scrolled = document.querySelector("aside")?.scrollTop ?? 0;
    $("main").replaceChildren(room);
    $("aside").scrollTop = scrolled;
    keepSheetsUpWith(scene, layout);
    const hasUnread = Boolean(room.querySelector(".unread"));
    fit(room, [scene.state.round, isOpen, hasUnread, phase === "PHASE_TRUMP_SELECTION", kit?.stage].join());
    tick(scene.state, Date.now() + this.connection.skew);
    for (const key of this.#hint ? layout.explain(this.#hint)[1] : []) byKey(key)?.classList.add("hinted");

    // Redrawing must not cost a keyboard or a screen reader its place, nor leave it on a move that nobody chose.
    if (!focused?.closest("dialog[open]")) {
      const again = byKey(focused?.dataset.key);
      if (again?.matches("button")) again.focus({ preventScroll: true });
      else if (isByKeyboard()) $(".prompt").focus();
    }
    const spoken = (byKey("result") ?? $(".prompt p")).innerText;
    if (spoken !== this.#spoken && !spoken.startsWith("Waiting")) speak(spoken);
    this.#spoken = spoken;
    return [scene, layout];
  }

  #scene(): Scene | undefined {
    const [state, memory, { live }] = [this.#state, this.#memory, this.connection];
    if (!state) return;
    const mayMove = live && !state.autopilotIds.includes(state.viewerId);
    return {
      state: mayMove ? state : { ...state, legalMoves: [] },
      events: memory.view?.events ?? [],
      memory,
      live,
      picked: mayMove ? this.#picked : [],
      pick: (keys) => {
        this.#picked = keys;
        this.redraw();
      },
      play: (move, ...more) => {
        const isRepeat = state.version < this.#moved.version && isSame(move, this.#moved.move);
        if (!isRepeat) void this.#ask({ type: "move", move, more, turn: state.turn });
      },
      read: () => {
        memory.unread = memory.unread.failure ? { moves: memory.unread.moves } : { moves: [] };
        this.#save();
        this.redraw();
      },
      ask: (asked) => void this.#ask(asked),
      who: (...ids) => and(ids.map((id) => `\u2068${memory.names[id] ?? "Somebody who left"}\u2069`)),
    };
  }

  async #ask(asked: Request): Promise<void> {
    if (isBusy()) return announce("One moment: your last tap is still on its way.", "play");
    if (asked.type === "move") {
      this.#motion?.release();
      if (isByKeyboard()) $(".prompt").focus();
    }
    if (asked.type === "review") announce("Going over your moves…", "play");
    const moves = this.#state?.legalMoves;
    const { problem, version, hint, review, table } = await request(this.connection, asked);
    if (problem) announce(problem.message);
    if (version && asked.type === "move") this.#moved = { version, move: asked.move };
    if (review) showReview(review);
    if (table) location.assign(`/${table}`);
    if (hint && isSame(moves, this.#state?.legalMoves)) {
      this.#hint = hint;
      announce(`Hint: ${this.#draw()?.[1].explain(hint)[0]}.`, "play");
    }
  }
}
