// Who a browser is. Put your own login here.

import { createHash, randomBytes } from "node:crypto";
import type { IncomingMessage } from "node:http";

/** The `Set-Cookie` for a browser that has no cookie yet. Add `Secure` when you serve HTTPS. */
export function newCookie(): string {
  return `player=${randomBytes(32).toString("hex")}; Path=/; Max-Age=31536000; HttpOnly; SameSite=Lax`;
}

/** Everybody at a table sees a player's id, so it is a hash of the cookie, and of no use for forging one. */
export function playerOf(request: IncomingMessage): string | undefined {
  const secret = /(?:^|;\s*)player=([0-9a-f]{64})(?:;|$)/.exec(request.headers.cookie ?? "")?.[1];
  return secret && createHash("sha256").update(secret).digest("hex").slice(0, 24);
}

/** The player behind a request that acts. A page of another origin can make a browser send its cookie too. */
export function actorOf(request: IncomingMessage): string | undefined {
  const { origin = "", host } = request.headers;
  return URL.canParse(origin) && new URL(origin).host === host ? playerOf(request) : undefined;
}
