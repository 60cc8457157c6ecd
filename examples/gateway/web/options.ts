// The games, as the engine describes them, and a few words of our own for those that ship with it.

import type { Described, Rules } from "../src/protocol.js";
import { banner } from "./dom.js";

export type Option = Described["options"][0];

interface About {
  blurb?: string;
  round?: "Hand";
  /** Whether four players sit as two pairs. */
  pairs?: true;
  anticlockwise?: true;
  basics?: string[];
  /** A move that the engine takes card by card, but that a player chooses whole; and how far round the cards go in each round. */
  whole?: { action: string; cards: number; seats?: number[] };
  /** By stage: what to call a tally whose name is not yet true. */
  names?: Record<string, Record<string, string>>;
}

export const SHIPPED: Record<string, About | undefined> = {
  hokm: {
    blurb: "Trumps and tricks",
    round: "Hand",
    pairs: true,
    basics: [
      "The Hakem names trump on five cards, and leads. Follow suit if you can; aces are high.",
      "Seven tricks win the hand. Of three players, it goes to one who cannot be caught, or to the third when two tie.",
      "A hand scores 1. Taking the first seven tricks is a kot: 2 for the Hakem's side, or 3 against it.",
      "Two players lay cards aside and then draw: keep the card shown, or throw it away and take the next.",
    ],
  },
  golf: {
    blurb: "Six cards, lowest wins",
    basics: [
      "Draw, or take from the pile, to better your six cards. Once somebody has all six face up, the others get one last turn.",
      "An ace counts 1, a two −2, three to ten their number, a jack or queen 10, and a king 0.",
      "Two of a rank in one column count 0. Your score is the sum of the three columns, and the lowest total wins.",
    ],
  },
  pasur: {
    blurb: "Capture by making 11",
    pairs: true,
    basics: [
      "A card from ace (1) to ten takes cards that add up to 11 with it. A queen or king takes its like, and a jack all but those.",
      "Most clubs score 7, the ten of diamonds 3, the two of clubs 2, and each ace or jack 1.",
      "Emptying the pool is a sur, for 5, but not with a jack or in the last batch. When every side has one, each loses one.",
    ],
  },
  hearts: {
    blurb: "Duck the queen",
    whole: { action: "pass", cards: 3, seats: [1, 3, 2, 0] },
    basics: [
      "Pass three cards, except in every fourth round. The two of clubs leads. Follow suit; hearts are not led until broken.",
      "Each heart that you take costs 1, and the queen of spades 13. Take them all, and the others get 26 instead.",
    ],
  },
  spades: {
    blurb: "Bid your tricks",
    pairs: true,
    basics: [
      "Bid the tricks that you will take. Follow suit if you can; spades are trump, and are not led until broken.",
      "A side wins or loses 10 for each trick that it bid. Each extra trick is a bag, for 1, and ten bags cost 100.",
      "A bid of 0 is a nil, which wins or loses 100.",
    ],
  },
  shelem: {
    blurb: "Bid for the widow",
    pairs: true,
    anticlockwise: true,
    whole: { action: "discard", cards: 4 },
    names: { bidding: { contract: "highest bid", declarer: "highest bidder" } },
    basics: [
      "The highest bidder takes the widow, discards four cards, and leads. The first card led is trump. Follow suit if you can.",
      "A trick is worth 5, an ace or a ten 10, and a five 5: 165 in all. A side that takes less than its bid loses the bid.",
    ],
  },
};

export let games: Described[] = [];

/** Waits for the gateway to have heard from the engine. */
export async function loadGames(): Promise<void> {
  const load = async (): Promise<Described[]> => (await (await fetch("/games")).json()) as Described[];
  while ((games = await load().catch(() => [])).length === 0) {
    banner("Reconnecting to the game engine… Has it been started?");
    await new Promise((later) => setTimeout(later, 500));
  }
  banner("");
}

/** "crazy_eights" is "Crazy eights". */
export function titled(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).toLowerCase().replaceAll("_", " ");
}

export const roundOf = (game: string): string => SHIPPED[game]?.round ?? "Round";
export const helpOf = ({ help }: Option): string => help.replace(/`(.*?)`/g, (_, name: string) => `“${titled(name)}”`);
/** Without the option's own name, with which an enum's values begin. */
export const choiceOf = ({ name }: Option, choice: string): string =>
  titled(choice.replace(`${name.toUpperCase()}_`, ""));

/** A line for the first option, which says how long the game is, and for each other that is not as usual. */
export function rulesInForce(game: string, rules: Rules): string[] {
  return (games.find(({ name }) => name === game)?.options ?? []).flatMap((option, nth) => {
    const value = rules[option.name] ?? option.usual;
    if (value === false || (nth > 0 && value === option.usual))
      return value === option.usual ? [] : `${titled(option.name)}: off`;
    return `${titled(option.name)}: ${value === true ? helpOf(option) : choiceOf(option, String(value))}`;
  });
}
