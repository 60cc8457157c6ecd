// The page: the form at `/`, or else one table, from its waiting room to its end.

import type { ToBrowser } from "../src/protocol.js";
import { Connection } from "./connection.js";
import { $, h } from "./dom.js";
import { Game } from "./game.js";
import { showHome } from "./home.js";
import { WaitingRoom } from "./lobby.js";
import { loadGames } from "./options.js";
import { keep, recall } from "./storage.js";

const GONE = {
  cookies: ["Cookies are blocked", "This site knows you by a cookie. Allow its cookies, and reload the page."],
  expired: ["This table has closed", "It waited for an hour, and was not started."],
  restarted: [
    "This table has closed",
    "The server was restarted before the game began. Open a new table, and send its link.",
  ],
  unknown: [
    "There is no such table",
    "The link may be wrong or have lost its end, or its game long over. Or a restart has lost it, as it does every game unless the engine has a store.",
  ],
};

function showTable(id: string): void {
  const connection: Connection = new Connection(() => `/${id}${game.resumeQuery}`, hear, redraw);
  const [room, game] = [new WaitingRoom(connection), new Game(id, connection)];

  function redraw(): void {
    room.redraw();
    game.redraw();
  }

  function hear(message: ToBrowser): void {
    if (message.type === "lobby" || message.type === "view")
      keep("waiting", message.type === "lobby" && id, "sessionStorage");
    if (message.type === "lobby") room.show(message.lobby);
    if (message.type === "began") game.began(message.players);
    if (message.type === "view") game.receive(message.view);
    if (message.type === "pulse" && message.rematch) game.offerRematch();
    if (message.type === "gone") {
      game.forget();
      const wasWaiting = message.why === "unknown" && recall("waiting", "sessionStorage") === id;
      const [title, why] = GONE[wasWaiting ? "restarted" : message.why];
      $("main").replaceChildren(
        h("div.panel", {}, h("h1", {}, title), h("p", {}, why), h("a.action", { href: "/" }, "Home")),
      );
    }
  }

  $("main").replaceChildren(h("p.panel", {}, "Finding the table…"));
  game.redraw();
  connection.open();
}

await loadGames();
if (location.pathname === "/") showHome();
else showTable(location.pathname.slice(1));
// A page that Back brings out of the browser's cache has lost its socket.
addEventListener("pageshow", ({ persisted }) => persisted && location.pathname !== "/" && location.reload());
