// From a form to a StartGame request, and from a finished game back to its options.

import type { Player } from "croupier-client/v1/Player";
import type { StartGameRequest } from "croupier-client/v1/StartGameRequest";
import { type Engine, OURS } from "./engine.js";
import { areAlike } from "./names.js";
import { Refusal } from "./problems.js";
import type { Described, Options, Rules, State } from "./protocol.js";
import { camelCase, gameOf, rulesOf } from "./states.js";

const BOT_MS = Number(process.env.BOT_MS ?? 900);
const PAUSE_MS = Number(process.env.PAUSE_MS ?? 4_000);
const BOT_NAMES = ["Saffron", "Juniper", "Basil", "Clove", "Sumac", "Fennel"];
const LONGEST_CLOCK = 3_600;
const VALUE_FIELDS: Record<string, string> = { number: "numberValue", boolean: "boolValue", string: "stringValue" };

export interface Person {
  id: string;
  name: string;
}

function whole(field: string, value: unknown, min = 0, max = 0): number {
  if (typeof value !== "number" || !Number.isInteger(value)) throw new Refusal("Type a whole number.", field);
  if (value < min || value > max) throw new Refusal(`Choose a number from ${min} to ${max}.`, field);
  return value;
}

/** Holds each value to the engine's description, since protobuf would wrap or round one that does not fit. */
export function cleanOptions(games: Described[], given: Options): Options {
  const [game, rules] = [games.find(({ name }) => name === given.game), {} as Rules];
  if (!game) throw new Refusal("Choose a game.", "game");
  if (!["BOT_EASY", "BOT_NORMAL", "BOT_STRONG"].includes(given.bots)) throw new Refusal("Choose some bots.", "bots");
  for (const { name, usual, min, max, choices } of game.options.filter(({ name }) =>
    Object.hasOwn(given.rules, name),
  )) {
    const value = given.rules[name];
    rules[name] = typeof usual === "number" ? whole(name, value, min, max) : value!;
    if (typeof value !== typeof usual || (typeof value === "string" && !choices.includes(value)))
      throw new Refusal("That is not one of the choices.", name);
  }
  const turnSeconds = whole("turnSeconds", given.turnSeconds, 0, LONGEST_CLOCK);
  const bankSeconds = whole("bankSeconds", given.bankSeconds ?? 0, 0, LONGEST_CLOCK);
  if (bankSeconds && !turnSeconds) throw new Refusal("A time bank needs a turn clock.", "bankSeconds");
  const seats = whole("seats", given.seats, game.minPlayers, game.maxPlayers);
  return { game: game.name, rules, seats, bots: given.bots, turnSeconds, bankSeconds };
}

function gameField(games: Described[], { game, rules }: Options): StartGameRequest {
  const entries = Object.entries(rules);
  if (!games.some(({ name, kit }) => name === game && kit))
    return { [game]: Object.fromEntries(entries.map(([name, value]) => [camelCase(name), value])) };
  const fields = entries.map(([name, value]) => [name, { [VALUE_FIELDS[typeof value]!]: value }] as const);
  return { kit: { game, options: { fields: Object.fromEntries(fields) } } };
}

function duration(ms: number): { seconds: number; nanos: number } {
  return { seconds: Math.floor(ms / 1_000), nanos: (ms % 1_000) * 1_000_000 };
}

/** Built field by field, so that nothing a browser sends can become a seed or a deck. Bots take the empty seats. */
export function startRequest(
  games: Described[],
  table: string,
  options: Options,
  seats: (Person | null)[],
): StartGameRequest {
  const { bots, turnSeconds, bankSeconds } = options;
  const names = BOT_NAMES.filter((name) => !seats.some((person) => person && areAlike(person.name, name)));
  return {
    gameId: table,
    players: seats.map((person, nth): Player => person ?? { id: `bot-${nth}`, name: names.shift(), bot: bots }),
    ...gameField(games, options),
    turnTimeout: duration(turnSeconds * 1_000),
    timeBank: bankSeconds ? duration(bankSeconds * 1_000) : undefined,
    botDelay: duration(BOT_MS),
    autoAdvance: duration(PAUSE_MS),
    // Somebody who has walked away stops holding the others up.
    absence: { maxTimeouts: turnSeconds ? 2 : 0 },
    verifiableDeals: true,
    // What a state does not hold, so that a rematch needs no memory here.
    labels: { ...OURS, table, options: JSON.stringify({ bots, turnSeconds, bankSeconds }) },
  };
}

/** The options of a finished game, and the people who began it, in their seats, but for any who left. */
export async function sameAgain(engine: Engine, last: State): Promise<[Options, (Person | null)[]]> {
  const [summary] = (await engine.listGames({ labels: { table: last.gameId } })).games;
  if (!summary || last.phase !== "PHASE_GAME_OVER") throw new Refusal("The game is not over.");
  const labelled = JSON.parse(summary.labels.options ?? "{}") as Options;
  const hasLeft = (id: string): boolean =>
    last.standings.some(({ playerId, exit }) => playerId === id && exit === "EXIT_LEFT");
  const seats = (await engine.firstPlayers(last.gameId)).map(({ id, name, bot }) =>
    bot === "BOT_UNSPECIFIED" && !hasLeft(id) ? { id, name } : null,
  );
  return [
    cleanOptions(engine.games, { ...labelled, game: gameOf(last), rules: rulesOf(last), seats: seats.length }),
    seats,
  ];
}
