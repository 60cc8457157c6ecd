// The names that people sit down under.

import { Refusal } from "./problems.js";

const LONGEST = 24;
/** Letters, most of them Cyrillic, Greek or Arabic, each followed by the Latin or Persian one that it is drawn like. */
const TWINS = "IlАAВBЕEКKМMНHОOРPСCТTХXІlаaеeоoрpсcуyхxіiΑAΒBΕEΖZΗHΙlΚKΜMΝNΟOΡPΤTΥYΧXοoيیىیكک";
const TWIN_OF = new Map(TWINS.match(/../gu)?.map((pair) => [pair[0], pair[1]]));

/** The same for names that a reader could not tell apart. */
function lookOf(name: string): string {
  // Those that leave no ink, or only stretch a word: Braille's blank and the Arabic tatweel.
  const inked = name.normalize("NFKD").replace(/[\p{Default_Ignorable_Code_Point}\p{C}\s\u2800\u0640]/gu, "");
  return inked.replace(/./gu, (letter) => TWIN_OF.get(letter) ?? letter).toLowerCase();
}

/** A capital I can pass for a small l, or be the capital of i. Neil and Nell are still two people. */
export function areAlike(one: string, other: string): boolean {
  return lookOf(one) === lookOf(other) || lookOf(one.toLowerCase()) === lookOf(other.toLowerCase());
}

/** It keeps joiners, such as Persian's half-space, and drops the marks that turn text round. */
export function cleanName(typed: unknown, taken: string[]): string {
  const text = typeof typed === "string" ? typed.normalize() : "";
  const name = text
    .replace(/[\p{Bidi_Control}\p{Cs}]/gu, "")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  if (!/\P{M}/u.test(lookOf(name))) throw new Refusal("Type a name for the others to know you by.", "name");
  if ([...name].length > LONGEST) throw new Refusal(`Use at most ${LONGEST} letters.`, "name");
  if (taken.some((other) => areAlike(other, name)))
    throw new Refusal("Somebody here has a name that looks the same. Choose another.", "name");
  return name;
}
