// Reading the engine's messages, whichever game they are of. The page uses this file too.

import type { GameEvent, Move, Rules, State } from "./protocol.js";

export const camelCase = (name: string): string => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

export function gameOf({ kit, game }: State): string {
  return kit?.game ?? game ?? "";
}

/** A `google.protobuf.Value`. */
export function plain(
  value: { numberValue?: number; stringValue?: string; boolValue?: boolean } | null,
): Rules[string] {
  return value?.numberValue ?? value?.stringValue ?? value?.boolValue ?? false;
}

/** By the names that DescribeGames gives them. */
export function rulesOf({ golf, hokm, pasur, kit }: State): Rules {
  if (kit)
    return Object.fromEntries(Object.entries(kit.options?.fields ?? {}).map(([name, value]) => [name, plain(value)]));
  const fields = Object.entries((golf ?? hokm ?? pasur)?.rules ?? {}) as [string, Rules[string]][];
  return Object.fromEntries(fields.map(([field, value]) => [field.replace(/[A-Z]/g, "_$&").toLowerCase(), value]));
}

export const playOf = ({ golf, hokm, pasur, kit }: GameEvent) => golf ?? hokm ?? pasur ?? kit;

/** The first of a move's events to name anybody names its player. */
export function moverOf(events: GameEvent[]): string | undefined {
  const parts = events.flatMap((event) => Object.values(playOf(event) ?? {}) as ({ playerId?: string } | null)[]);
  return parts.find((part) => part?.playerId)?.playerId;
}

const MOVES: Record<string, string> = {
  cardFlipped: "flip",
  cardDrawn: "draw",
  cardSwapped: "swap",
  discardTaken: "takeDiscard",
  cardDiscarded: "discard",
  flipSkipped: "skipFlip",
  knocked: "knock",
  offerKept: "keep",
  offerDeclined: "decline",
};

export const isSame = (one: unknown, other: unknown): boolean => JSON.stringify(one) === JSON.stringify(other);

/** The viewer's move that led from `before` to these events, if it was the viewer who moved. */
export function ownMove(before: State | undefined, events: GameEvent[]): Move | undefined {
  const isMove = ["ACTOR_PLAYER", "ACTOR_BOT", "ACTOR_CLOCK"].includes(events[0]?.actor ?? "");
  if (!isMove || moverOf(events) !== before?.viewerId) return;
  const isMade = (move: State["legalMoves"][0], { golf, hokm, pasur, kit }: GameEvent): boolean => {
    if (kit) return isSame(move.kit, kit.moveMade?.move);
    if (pasur)
      return isSame([move.pasur?.card, move.pasur?.captured], [pasur.cardPlayed?.card, pasur.cardPlayed?.captured]);
    const [card, call] = [(hokm?.cardPlayed ?? hokm?.cardLaidAside)?.card, hokm?.trumpSelected];
    if (card) return isSame(move.hokm?.playCard ?? move.hokm?.discard, card);
    if (call) return move.hokm?.selectTrump === call.suit || move.hokm?.selectNoTrump === call.noTrump;
    const position = (golf?.cardFlipped ?? golf?.cardSwapped ?? golf?.discardTaken)?.position;
    const isThere = position === (move.golf?.flip ?? move.golf?.swap ?? move.golf?.takeDiscard);
    return isThere && (move.golf ?? move.hokm)?.kind === (MOVES[(golf ?? hokm)?.kind ?? ""] ?? "");
  };
  return before?.legalMoves.find((move) => events.some((event) => isMade(move, event)));
}
