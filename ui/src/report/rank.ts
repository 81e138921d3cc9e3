import { containing, type Finder } from "../shared/Filter";
import { type Phrase, phrasesOf, termsOf } from "./words";

/** What a row is found by. */
export interface Entry {
  name: string;
  text: string;
  /** Ways to say what it is about. The more of them a query covers, the plainer the hit. */
  subjects: string[];
  /** The kind of verb that it serves, such as `create`. */
  intent?: string;
}

/** How much it counts that a word is only a part of one of the row's. */
const PARTIAL = 0.4;
/** A row is kept if it answers this share of what the best row answers. */
const ENOUGH = 0.55;

function index({ name, text, subjects, intent }: Entry) {
  const terms = new Set(termsOf(text));
  return { name, intent, text: text.toLowerCase(), terms, subjects: subjects.map(termsOf) };
}

type Indexed = ReturnType<typeof index>;

function strength(phrase: Phrase, entry: Indexed): number {
  if (phrase.intent && phrase.intent === entry.intent) return 1;
  let best = entry.text.includes(phrase.text) ? PARTIAL : 0;
  for (const { terms, strength } of phrase.meanings) {
    if (strength > best && terms.every((term) => entry.terms.has(term))) best = strength;
  }
  return best;
}

/** Finds rows by plain words or by parts of their text, the best first. */
export function ranking<T>(rows: T[], entryOf: (row: T) => Entry): Finder<T> {
  let entries: Indexed[] | undefined;
  return (query) => {
    entries ??= rows.map((row) => index(entryOf(row)));
    const phrases = phrasesOf(query);
    if (phrases.length === 0) return containing(rows, (row) => entryOf(row).text)(query);

    const answered = entries.map(() => 0);
    for (const phrase of phrases) {
      const strengths = entries.map((entry) => strength(phrase, entry));
      const rarity = Math.log(1 + rows.length / Math.max(1, strengths.filter(Boolean).length));
      for (const [at, value] of strengths.entries())
        answered[at] = (answered[at] ?? 0) + value * rarity;
    }
    const least = ENOUGH * answered.reduce((a, b) => Math.max(a, b), 0);

    const said = new Map<string, number>();
    for (const { terms, strength } of phrases.flatMap(({ meanings }) => meanings)) {
      for (const term of terms) said.set(term, Math.max(strength, said.get(term) ?? 0));
    }
    const covered = (terms: string[]) => mean(terms.map((term) => said.get(term) ?? 0));
    // A piece of a name or of a path is meant letter for letter.
    const literal = /[_/.]/.test(query) ? query.trim().toLowerCase() : undefined;
    const hits = entries.flatMap(({ name, text, subjects, intent }, at) => {
      const share = answered[at] ?? 0;
      const isQuoted = literal !== undefined && text.includes(literal);
      if (!isQuoted && (share === 0 || share < least)) return [];
      const fit = intent === (phrases[0]?.intent ?? "read") ? 1.02 : 1;
      const score = share * fit * (1 + mean(subjects.map(covered)));
      return { row: rows[at] as T, score, exactness: Number(isQuoted) + Number(name === literal) };
    });
    return hits
      .sort((a, b) => b.exactness - a.exactness || b.score - a.score)
      .map(({ row }) => row);
  };
}

function mean(values: number[]): number {
  return values.reduce((a, b) => a + b, 0) / Math.max(1, values.length);
}
