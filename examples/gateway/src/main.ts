// The gateway: pages, `/games` and `/tables`, and a WebSocket at each table's address.

import { readFile } from "node:fs/promises";
import { type IncomingMessage, type ServerResponse, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { networkInterfaces } from "node:os";
import { extname } from "node:path";
import { json } from "node:stream/consumers";
import { WebSocketServer } from "ws";
import { Engine, OURS } from "./engine.js";
import { actorOf, newCookie, playerOf } from "./identity.js";
import { pauseTables } from "./intermission.js";
import { Lobby, TABLE_ID, lobbies } from "./lobby.js";
import { Presence } from "./presence.js";
import { ENGINE_IS_DOWN, Refusal, problemOf } from "./problems.js";
import type { Answer, Home, NewTable, ToBrowser } from "./protocol.js";
import { Visitor, visitors } from "./socket.js";

const { CROUPIER_ADDRESS = "127.0.0.1:50051", CROUPIER_TOKEN, HOST = "127.0.0.1", PORT = "8080" } = process.env;
const LARGEST_REQUEST = 4_096;
const TYPES: Record<string, string> = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };

const engine = new Engine(CROUPIER_ADDRESS, CROUPIER_TOKEN);
const presence = new Presence(engine);

function fileFor(path: string): string {
  if (/^\/\w+\.css$/.test(path)) return `../../public${path}`;
  if (/^\/\w+\.js$/.test(path)) return `../web${path}`;
  if (path === "/src/states.js") return `..${path}`;
  if (/^\/node_modules\/@noble\/hashes\/\w+\.js$/.test(path)) return `../..${path}`;
  // A link that has lost its end gets the page too, which says so.
  return "../../public/index.html";
}

async function sendPage(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const path = request.url?.split("?")[0] ?? "";
  // A link in a message often picks up the full stop or bracket after it.
  const table = TABLE_ID.exec(path)?.[0];
  if (table && path !== `/${table}`) return void response.writeHead(302, { location: `/${table}` }).end();
  const file = fileFor(path);
  const body = await readFile(new URL(file, import.meta.url)).catch(() => undefined);
  if (!body) return void response.writeHead(404).end("Not found");
  if (extname(file) === ".html" && !playerOf(request)) response.setHeader("set-cookie", newCookie());
  response.setHeader("content-security-policy", "default-src 'self'; img-src data:; frame-ancestors 'none'");
  const status = extname(file) === ".html" && path !== "/" && !table ? 404 : 200;
  response.writeHead(status, { "content-type": `${TYPES[extname(file)]}; charset=utf-8`, "cache-control": "no-cache" });
  response.end(body);
}

async function tablesOf(playerId: string): Promise<Home> {
  const { games } = await engine.listGames({ playerId, labels: OURS, finished: false });
  const names = (seats: ({ name: string } | null)[]): string[] => seats.flatMap((seat) => seat?.name ?? []);
  const waiting = [...lobbies.values()].filter((lobby) => lobby.seatOf(playerId) >= 0);
  return {
    tables: [
      ...games.map(({ gameId, game, players }) => ({ id: gameId, game, names: names(players), started: true })),
      ...waiting.map(({ id, options, seats }) => ({ id, game: options.game, names: names(seats), started: false })),
    ],
  };
}

async function tables(request: IncomingMessage): Promise<Home | Answer> {
  const opens = request.method === "POST";
  const player = opens ? actorOf(request) : playerOf(request);
  if (!player) throw new Refusal("This site knows you by a cookie. Allow its cookies, and reload the page.");
  if (!engine.isUp || engine.games.length === 0)
    throw new Refusal(opens ? ENGINE_IS_DOWN : "Reconnecting to the game engine… Has it been started?");
  if (!opens) return tablesOf(player);
  if (!(Number(request.headers["content-length"]) <= LARGEST_REQUEST)) throw new Refusal("That is too long.");
  return { table: await Lobby.open(engine, (await json(request)) as NewTable, player) };
}

const server = createServer((request, response) => {
  const reply = (code: number, body: object): void =>
    void response
      .writeHead(code, { "content-type": "application/json", "cache-control": "no-store" })
      .end(JSON.stringify(body));
  if (request.url === "/games") return reply(200, engine.games);
  if (request.url !== "/tables") return void sendPage(request, response);
  tables(request).then(
    (answer) => reply(200, answer),
    (error: unknown) => reply(engine.isUp ? 400 : 503, { problem: problemOf(error) }),
  );
});

const sockets = new WebSocketServer({ server, maxPayload: LARGEST_REQUEST });
sockets.on("error", ({ message }) => {
  console.error(`Cannot listen: ${message}. Set PORT or HOST to another.`);
  process.exit(1);
});
sockets.on("connection", (socket, request) => {
  // First of all, since an error with no listener would end the process.
  socket.on("error", () => socket.terminate());
  const [, table = "", after] = /^\/([^?]*)(?:\?after=(\d{1,9}))?$/.exec(request.url ?? "") ?? [];
  const player = actorOf(request);
  if (player && TABLE_ID.exec(table)?.[0] === table)
    return void new Visitor(engine, presence, socket, table, player).serve(
      after === undefined ? undefined : Number(after),
    );
  const refusal: ToBrowser = { type: "gone", why: player ? "unknown" : "cookies" };
  socket.send(JSON.stringify(refusal));
  socket.close();
});

function stop(): void {
  server.close();
  void pauseTables(engine)
    .catch((error: unknown) => console.error(`The tables could not be paused: ${(error as Error).message}`))
    .finally(() => process.exit());
}

// A second gateway that finds the port in use must leave the first one's tables alone.
server.listen(Number(PORT), HOST, () => {
  process.on("SIGINT", stop).on("SIGTERM", stop);
  void presence.run();
  void engine.keepChecking((cause) => {
    console.log(
      cause ? `The engine at ${CROUPIER_ADDRESS} is not answering: ${(cause as Error).message}` : "The engine is back.",
    );
    for (const visitor of visitors) visitor.pulse();
  });
  const { address, port } = server.address() as AddressInfo;
  const own = Object.values(networkInterfaces()).flatMap((found = []) =>
    found.filter(({ family }) => family === "IPv4"),
  );
  const hosts =
    address === "0.0.0.0" ? own.map((each) => each.address) : [address.includes(":") ? `[${address}]` : address];
  for (const host of hosts) console.log(`Play at http://${host}:${port}/`);
});
