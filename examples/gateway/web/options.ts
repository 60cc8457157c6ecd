// What each game and its options are called. The form, the waiting room, the rules and the scores all take their words
// from here. It is only words: the engine judges the options, and plays by them.

import type { GameName } from "../src/protocol.js";

export interface Option {
  label: string;
  /** What a house rule does. */
  effect?: string;
  /** Makes it a number. `null` leaves it to the engine. */
  usual?: number | null;
  /** Makes it a choice, of which the first is the usual one. An option that is neither is ticked. */
  choices?: Record<string, string>;
  /** What to do if the engine will not take it beside the other options. */
  clash?: string;
}

interface About {
  title: string;
  blurb: string;
  round: "Hand" | "Round";
  /** Whether four players sit as two pairs. */
  pairs: boolean;
  basics: string[];
  /** By their fields in the game's rules message. The first says how long the game is; the rest are house rules. */
  options: Record<string, Option>;
}

/** The gateway starts no game on the kit. */
export const gameOf = ({ game }: { game?: string }): GameName => game as GameName;

export const GAMES: Record<GameName, About> = {
  hokm: {
    title: "Hokm",
    blurb: "Trumps and tricks",
    round: "Hand",
    pairs: true,
    basics: [
      "The Hakem names trump on five cards, and leads. Follow suit if you can; aces are high.",
      "Seven tricks win the hand. Of three players, it goes to one who cannot be caught, or to the third when two tie.",
      "A hand scores 1. Taking the first seven tricks is a kot: 2 for the Hakem's side, or 3 against it.",
      "Two players lay cards aside and then draw: keep the card shown, or throw it away and take the next.",
    ],
    options: {
      targetPoints: { label: "Points to win", usual: 7 },
      noKot: { label: "No kot", effect: "every hand scores 1" },
      rotateEveryRound: { label: "Passing deal", effect: "the deal moves on even when the Hakem wins" },
      noTrumpCalls: {
        label: "No-trump calls",
        effect:
          "the Hakem may call saras (the highest card wins), naras (the lowest wins) or tak naras (the lowest, with the ace as 1)",
      },
      baam: {
        label: "Baam",
        effect: "play goes on after a kot, and every trick wins the game",
        clash: "A baam follows a kot, so untick this or “No kot”.",
      },
    },
  },
  golf: {
    title: "Golf",
    blurb: "Six cards, lowest wins",
    round: "Round",
    pairs: false,
    basics: [
      "Draw, or take from the pile, to better your six cards. Once somebody has all six face up, the others get one last turn.",
      "An ace counts 1, a two −2, three to ten their number, a jack or queen 10, and a king 0.",
      "Two of a rank in one column count 0. Your score is the sum of the three columns, and the lowest total wins.",
    ],
    options: {
      rounds: { label: "Rounds", usual: 9 },
      initialFlips: { label: "Opening flips", usual: 2 },
      decks: { label: "Decks", usual: null },
      flipMode: {
        label: "Flip after a discard",
        choices: { FLIP_MODE_NEVER: "Never", FLIP_MODE_ALWAYS: "Always", FLIP_MODE_ENDGAME: "Near the end" },
      },
      jokers: {
        label: "Jokers",
        choices: { JOKERS_NONE: "None", JOKERS_STANDARD: "Two a deck, −2", JOKERS_LUCKY_SWING: "Just one, −5" },
      },
      flipAsAction: { label: "Flip as a turn", effect: "a turn may be spent on turning one card up" },
      knockEarly: { label: "Knock early", effect: "go out by turning up your last one or two cards" },
      eagleEye: {
        label: "Eagle eye",
        effect: "a joker counts +2, and a column of them −4",
        clash: "This needs jokers. Choose some, or untick it.",
      },
      superKings: { label: "Super kings", effect: "kings count −2" },
      tenPenny: { label: "Ten penny", effect: "tens count 1" },
      oneEyedJacks: { label: "One-eyed jacks", effect: "the jacks of hearts and spades count 0" },
      negativePairsKeepValue: { label: "Negative pairs", effect: "a column of two negative cards keeps its value" },
      wolfpack: { label: "Wolfpack", effect: "−20 for two columns of jacks" },
      fourOfAKind: { label: "Four of a kind", effect: "−20 for two columns of one rank" },
      blackjack: { label: "Blackjack", effect: "a score of 21 becomes 0" },
      knockPenalty: { label: "Knock penalty", effect: "+10 for going out and being beaten" },
      knockBonus: { label: "Knock bonus", effect: "−5 for going out" },
      underdogBonus: { label: "Underdog", effect: "−3 for the lowest score" },
      tiedShame: { label: "Tied shame", effect: "+5 for a tie" },
    },
  },
  pasur: {
    title: "Pasur",
    blurb: "Capture by making 11",
    round: "Round",
    pairs: true,
    basics: [
      "A card from ace (1) to ten takes cards that add up to 11 with it. A queen or king takes its like, and a jack all but those.",
      "Most clubs score 7, the ten of diamonds 3, the two of clubs 2, and each ace or jack 1.",
      "Emptying the pool is a sur, for 5, but not with a jack or in the last batch. When every side has one, each loses one.",
    ],
    options: {
      targetPoints: { label: "Points to win", usual: 62 },
      surLimit: { label: "No surs from this many points", usual: 50 },
      sursStand: { label: "Surs stand", effect: "surs do not cancel each other" },
    },
  },
};

export function describe({ label, effect }: Option): string {
  return effect ? `${label}: ${effect}` : label;
}

/** A line for each number, and for each house rule that is on. */
export function rulesInForce(game: GameName, rules: object | null | undefined): string[] {
  return Object.entries(GAMES[game].options).flatMap(([field, option]) => {
    const value = (rules as Record<string, string | number | boolean | undefined> | undefined)?.[field];
    if (typeof value === "number") return `${option.label}: ${value}`;
    const [, ...unusual] = Object.entries(option.choices ?? {});
    const chosen = unusual.find(([choice]) => choice === value);
    return value === true ? describe(option) : chosen ? `${option.label}: ${chosen[1]}` : [];
  });
}
