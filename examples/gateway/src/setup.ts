// From a form to a StartGame request, and from a finished game back to its options.

import { definition } from "croupier-client";
import type { Player } from "croupier-client/v1/Player";
import type { StartGameRequest } from "croupier-client/v1/StartGameRequest";
import { type Engine, OURS } from "./engine.js";
import { areAlike } from "./names.js";
import { ENGINE_IS_DOWN, Refusal } from "./problems.js";
import type { Options, State } from "./protocol.js";

const BOT_MS = Number(process.env.BOT_MS ?? 900);
const PAUSE_MS = Number(process.env.PAUSE_MS ?? 4_000);
const BOT_NAMES = ["Saffron", "Juniper", "Basil", "Clove", "Sumac", "Fennel"];
const RULES = { golf: "GolfRules", hokm: "HokmRules", pasur: "PasurRules" };
/** Beyond any limit of the engine's, and small enough for every field to hold. */
const [TOO_MANY_SEATS, TOO_LARGE] = [20, 1_000_000];

interface Codec {
  serialize(message: object): Buffer;
  deserialize(bytes: Buffer): Record<string, unknown>;
}

export interface Person {
  id: string;
  name: string;
}

function whole(field: string, value: unknown, most: number): number {
  if (typeof value !== "number" || !Number.isInteger(value)) throw new Refusal("Type a whole number.", field);
  return Math.max(-1, Math.min(value, most));
}

/** The engine judges the values. This sees that they reach it unchanged, where protobuf would wrap or round them. */
export function cleanOptions({ game, rules, seats, bots, turnSeconds }: Options): Options {
  if (!Object.keys(RULES).includes(game)) throw new Refusal("Choose a game.", "game");
  if (!["BOT_EASY", "BOT_NORMAL", "BOT_STRONG"].includes(bots)) throw new Refusal("Choose some bots.", "bots");
  if (!Number.isInteger(turnSeconds) || turnSeconds < 0 || turnSeconds > 3_600)
    throw new Refusal("Choose a clock.", "turnSeconds");
  const message = definition[`croupier.v1.${RULES[game]}`] as Codec;
  const known = Object.entries(rules).flatMap(([field, given]: [string, unknown]): [string, unknown][] => {
    const value = typeof given === "number" || given === null ? whole(field, given, TOO_LARGE) : given;
    const arrives = message.deserialize(message.serialize({ [field]: value }))[field];
    if (arrives !== undefined && arrives !== value) throw new Refusal("That is not one of the choices.", field);
    return arrives === undefined ? [] : [[field, value]];
  });
  seats = Math.max(0, whole("seats", seats, TOO_MANY_SEATS));
  return { game, rules: Object.fromEntries(known), seats, bots, turnSeconds };
}

function duration(ms: number): { seconds: number; nanos: number } {
  return { seconds: Math.floor(ms / 1_000), nanos: (ms % 1_000) * 1_000_000 };
}

/** Built field by field, so that nothing a browser sends can become a seed or a deck. Bots take the empty seats. */
export function startRequest(table: string, options: Options, seats: (Person | null)[]): StartGameRequest {
  const { game, rules, bots, turnSeconds } = options;
  const names = BOT_NAMES.filter((name) => !seats.some((person) => person && areAlike(person.name, name)));
  return {
    gameId: table,
    players: seats.map((person, nth): Player => person ?? { id: `bot-${nth}`, name: names.shift(), bot: bots }),
    [game]: rules,
    turnTimeout: duration(turnSeconds * 1_000),
    botDelay: duration(BOT_MS),
    autoAdvance: duration(PAUSE_MS),
    // Somebody who has walked away stops holding the others up.
    absence: { maxTimeouts: turnSeconds ? 2 : 0 },
    verifiableDeals: true,
    // What a state does not hold, so that a rematch needs no memory here.
    labels: { ...OURS, table, options: JSON.stringify({ bots, turnSeconds }) },
  };
}

/** The options of a finished game, and the people who began it, in their seats, but for any who left. */
export async function sameAgain(engine: Engine, last: State): Promise<[Options, (Person | null)[]]> {
  const [summary] = (await engine.listGames({ labels: { table: last.gameId } })).games;
  if (!summary || last.phase !== "PHASE_GAME_OVER") throw new Refusal("The game is not over.");
  const labelled = JSON.parse(summary.labels.options ?? "{}") as Pick<Options, "bots" | "turnSeconds">;
  const hasLeft = (id: string): boolean =>
    last.standings.some(({ playerId, exit }) => playerId === id && exit === "EXIT_LEFT");
  // Only the first version has everybody: somebody who resigns may lose their seat.
  for await (const { state } of engine.watch(last.gameId, "", 0, AbortSignal.timeout(5_000))) {
    if (!state?.game || state.game === "kit") break;
    const seats = state.players.map(({ id, name, bot }) =>
      bot === "BOT_UNSPECIFIED" && !hasLeft(id) ? { id, name } : null,
    );
    return [{ ...labelled, game: state.game, rules: state[state.game]?.rules ?? {}, seats: seats.length }, seats];
  }
  throw new Refusal(ENGINE_IS_DOWN);
}
