// Text to terms, with the English of `src/present/vocabulary.rs`.

import { stemmer } from "stemmer";
import { report } from "./data";

const { lexicon, stop_words, verbs } = report.vocabulary;
const STOP_WORDS = new Set(stop_words);

/** How much a word of a near meaning counts for. */
const NEAR = 0.6;

export function wordsOf(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase();
  return spaced.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

const stems = new Map<string, string>();

function stem(word: string): string {
  const found = stems.get(word) ?? stemmer(word);
  stems.set(word, found);
  return found;
}

export function termsOf(text: string): string[] {
  return wordsOf(text)
    .filter((word) => !STOP_WORDS.has(word))
    .map(stem);
}

interface Meaning {
  terms: string[];
  strength: number;
}

/** By the stems of a phrase, what else it may mean. */
const SYNONYMS = new Map<string, Meaning[]>();

function addSynonyms(said: string[], meant: string[], strength: number): void {
  const meanings = meant.map((phrase) => ({ terms: termsOf(phrase), strength }));
  for (const phrase of said) {
    const key = wordsOf(phrase).map(stem).join(" ");
    SYNONYMS.set(key, [...(SYNONYMS.get(key) ?? []), ...meanings]);
  }
}

for (const line of lexicon.split("\n").filter((line) => /^[^#\s]/.test(line))) {
  const [said = "", meant = said] = line.split(">");
  addSynonyms(said.split(/[,=~]/), meant.split(/[,=~]/), line.includes("=") ? 1 : NEAR);
}
for (const [word, others] of report.services.flatMap((each) => Object.entries(each.synonyms))) {
  addSynonyms([word, ...others], [word, ...others], 1);
}

/** By verb, the intent that it tells. */
const INTENTS = new Map(
  Object.entries(verbs).flatMap(([intent, { plain, telling }]) =>
    `${plain},${telling}`.split(",").map((verb) => [verb, intent]),
  ),
);

/** A word or a phrase of a query. */
export interface Phrase {
  text: string;
  meanings: Meaning[];
  /** What it wants done, if it is the verb that the query opens with. */
  intent?: string;
}

const LONGEST_PHRASE = 4;

export function phrasesOf(query: string): Phrase[] {
  const words = wordsOf(query);
  const phrases: Phrase[] = [];
  while (words.length > 0) {
    const intentOf = (some: string[]) =>
      phrases.length === 0 ? INTENTS.get(some.join(" ")) : undefined;
    const synonymsOf = (some: string[]) => SYNONYMS.get(some.map(stem).join(" "));
    const known = words.slice(0, LONGEST_PHRASE);
    while (known.length > 1 && !intentOf(known) && !synonymsOf(known)) known.pop();
    words.splice(0, known.length);
    const [text, intent] = [known.join(" "), intentOf(known)];
    const all = [{ terms: termsOf(text), strength: 1 }, ...(synonymsOf(known) ?? [])];
    const meanings = all.filter(({ terms }) => terms.length > 0);
    // In "add a new tag", the second verb says nothing more.
    const opening = phrases.length === 1 ? verbs[phrases[0]?.intent ?? ""] : undefined;
    if (opening?.plain.split(",").includes(text)) continue;
    if (intent || meanings.length > 0) phrases.push({ text, meanings, intent });
  }
  return phrases;
}
