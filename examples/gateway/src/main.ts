// The gateway: pages, `POST /tables`, and a WebSocket at each table's address.

import { readFile } from "node:fs/promises";
import { type IncomingMessage, type ServerResponse, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname } from "node:path";
import { json } from "node:stream/consumers";
import { WebSocketServer } from "ws";
import { Engine } from "./engine.js";
import { actorOf, newCookie, playerOf } from "./identity.js";
import { Lobby, TABLE_ID } from "./lobby.js";
import { Presence } from "./presence.js";
import type { NewTable } from "./protocol.js";
import { Visitor, messageFor } from "./socket.js";

const { env } = process;
const LARGEST_REQUEST = 4_096;
const TYPES: Record<string, string> = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };

const engine = new Engine(env.CROUPIER_ADDRESS ?? "127.0.0.1:50051", env.CROUPIER_TOKEN);
const presence = new Presence(engine, Number(env.AWAY_MS ?? 20_000));
const pace = { botMs: Number(env.BOT_MS ?? 900), pauseMs: Number(env.PAUSE_MS ?? 4_500) };

function fileFor(path: string): string | undefined {
  if (path === "/" || TABLE_ID.test(path.slice(1))) return "../../public/index.html";
  if (/^\/\w+\.css$/.test(path)) return `../../public${path}`;
  if (/^\/\w+\.js$/.test(path)) return `../web${path}`;
}

async function sendPage(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const file = fileFor(request.url?.split("?")[0] ?? "");
  const body = file && (await readFile(new URL(file, import.meta.url)).catch(() => undefined));
  if (!file || !body) return void response.writeHead(404).end("Not found");
  if (extname(file) === ".html" && !playerOf(request)) response.setHeader("set-cookie", newCookie());
  response.setHeader("content-security-policy", "default-src 'self'; img-src data:; frame-ancestors 'none'");
  response.writeHead(200, { "content-type": `${TYPES[extname(file)]}; charset=utf-8`, "cache-control": "no-cache" });
  response.end(body);
}

async function openTable(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const reply = (code: number, body: object): void => {
    response.writeHead(code, { "content-type": "application/json" }).end(JSON.stringify(body));
  };
  const host = actorOf(request);
  if (!host) return reply(403, { error: "Allow cookies, and reload the page." });
  if (!(Number(request.headers["content-length"]) <= LARGEST_REQUEST))
    return reply(413, { error: "That is too long." });
  try {
    const lobby = await Lobby.open(engine, (await json(request)) as NewTable, pace, host);
    // Somebody who closed the page while waiting is away from the start.
    lobby.once("close", () => lobby.people.forEach(({ id = "" }) => presence.arrive(lobby.id, id)()));
    reply(201, { id: lobby.id });
  } catch (error) {
    reply(400, { error: messageFor(error) });
  }
}

const server = createServer((request, response) => {
  void (request.method === "POST" && request.url === "/tables" ? openTable : sendPage)(request, response);
});

new WebSocketServer({ server, maxPayload: LARGEST_REQUEST }).on("connection", (socket, request) => {
  const [, table = "", after] = /^\/([^?]*)(?:\?after=(\d{1,9}))?$/.exec(request.url ?? "") ?? [];
  const player = actorOf(request);
  if (!player || !TABLE_ID.test(table)) return socket.terminate();
  void new Visitor(engine, socket, table, player).serve(presence, after === undefined ? undefined : Number(after));
});

server.listen(Number(env.PORT ?? 8080), env.HOST ?? "127.0.0.1", () => {
  const { address, port } = server.address() as AddressInfo;
  console.log(`Play at http://${address}:${port}/`);
});
