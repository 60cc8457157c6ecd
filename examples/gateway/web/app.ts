// The page: one socket, whose versions are drawn one after another.

import type { FromBrowser, Move, ToBrowser, View } from "../src/protocol.js";
import { $, byKey, h, toast } from "./dom.js";
import { golfLayout } from "./golf.js";
import { hokmLayout } from "./hokm.js";
import { lobbyElement, showHome } from "./lobby.js";
import { Motion } from "./motion.js";
import { tableElement, tick } from "./table.js";

/** Further behind than this, the page stops animating and catches up. */
const BACKLOG = 4;

const table = location.pathname.slice(1);
const waiting: View[] = [];
let socket: WebSocket;
/** The latest version received. It outlives a reload, which then resumes from it. */
let latest = JSON.parse(sessionStorage.getItem(table) ?? "null") as View | null;
let shown: View | undefined;
let drawing = false;
let clockSkew = 0;
let usesKeyboard = false;

function send(request: FromBrowser): void {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(request));
}

/** Redrawing must not cost a keyboard its place. */
function show(content: HTMLElement): void {
  const focused = (document.activeElement as HTMLElement | null)?.dataset.key;
  $("main").replaceChildren(content);
  const again = byKey(focused);
  if (again?.matches("button, input")) again.focus();
  else if (usesKeyboard) document.querySelector<HTMLElement>(".felt button")?.focus();
}

function draw(view: View, animated: boolean): Promise<void> | undefined {
  const { state, events } = (shown = view);
  if (!state) return;
  // While several may move at once, the version is bound to change under us.
  const play = (move: Move): void =>
    send({ type: "move", move, version: state.waitingFor.length > 1 ? undefined : state.version });
  const leave = (): void => void (confirm("Leave this game for good?") && send({ type: "leave" }));
  const scene = { state, events, play, redraw: () => void draw(view, false) };
  const layout = state.golf ? golfLayout(scene, state.golf) : state.hokm && hokmLayout(scene, state.hokm);
  if (!layout) return;
  const motion = new Motion();
  show(tableElement(state, layout, leave));
  tick(state, Date.now() + clockSkew);
  const spoken = (byKey("result") ?? $(".prompt")).innerText;
  if ($("#spoken").textContent !== spoken) $("#spoken").textContent = spoken;
  if (!animated) return;
  if (events.some((event) => event.roundStarted ?? event.seatClosed)) motion.fly("chip", ["chip"], 400);
  layout.animate(motion);
  motion.appear("result", 500);
  return motion.finished();
}

async function drawWaiting(): Promise<void> {
  if (drawing) return;
  drawing = true;
  for (let view; (view = waiting.shift());) await draw(view, waiting.length < BACKLOG);
  drawing = false;
}

function hear(message: ToBrowser): void {
  if (message.type === "lobby") return show(lobbyElement(message.lobby, send));
  if (message.type === "error") return toast(message.message);
  if (message.type === "gone") {
    sessionStorage.removeItem(table);
    return show(h("div.panel", {}, h("h1", {}, "This table has closed"), h("a.action", { href: "/" }, "New table")));
  }
  clockSkew = message.now - Date.now();
  sessionStorage.setItem(table, JSON.stringify((latest = message.view)));
  waiting.push(message.view);
  void drawWaiting();
}

function connect(failures: number): void {
  const after = latest?.state ? `?after=${latest.state.version}` : "";
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/${table}${after}`);
  socket.onopen = () => toast("");
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data as string) as ToBrowser;
    if (message.type !== "error") failures = 0;
    hear(message);
  };
  socket.onclose = () => {
    toast("Reconnecting…", true);
    setTimeout(() => connect(failures + 1), Math.min(5_000, 250 * 2 ** failures));
  };
}

if (table) {
  if (latest) void draw(latest, false);
  connect(0);
  setInterval(() => shown?.state && tick(shown.state, Date.now() + clockSkew), 250);
  addEventListener("keydown", () => (usesKeyboard = true));
  addEventListener("pointerdown", () => (usesKeyboard = false));
} else {
  showHome();
}
