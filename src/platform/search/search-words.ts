import { sql } from 'kysely';
import type { Database } from '../db/database.ts';
import { withOtherZeros, withoutLabels } from './spoken.ts';

// What an operator typed, as queries on the terms that `search_terms` makes (015-search.ts).

/** Words that a row must all have, each as the start of a word or the end of a code. */
export type Reading = readonly string[];

const LONGEST_TERM = 60;

/** The ways to read a search. A row matches if it fits any: "Agro-Pecuária" may be two words or one. */
export async function readingsOf(db: Database, search: string): Promise<Reading[]> {
  // With no number, a label may be a name: "Compra Fácil".
  const texts = /\d/.test(search) ? [search, withoutLabels(search)] : [search];
  const { rows } = await sql<{ form: string }>`
    select search_form(text) as form from unnest(${texts}::text[]) as text`.execute(db);
  const spellings = rows.flatMap(({ form }) => spellingsOf(form));
  const padded = spellings.flatMap((words) => {
    const longest = words.reduce((a, b) => (b.length > a.length ? b : a));
    return withOtherZeros(longest).map((other) => words.with(words.indexOf(longest), other));
  });
  return [...new Map([...spellings, ...padded].map((words) => [words.join(' '), words])).values()];
}

function spellingsOf(form: string): Reading[] {
  const unpunctuated = form.replaceAll('-', '');
  return [
    form.replaceAll('-', ' '),
    unpunctuated,
    // A tax number typed with spaces, beside a name.
    unpunctuated.replace(/(?<=\d) +(?=\d)/g, ''),
    unpunctuated.replaceAll(' ', ''),
  ]
    .map((spelling) => [...new Set(spelling.split(' ').filter(Boolean))])
    .filter((words) => words.length > 0);
}

/** A tsquery, with `mark` before each term. A word holds no quote or backslash, which are punctuation. */
export function tsqueryOf(readings: readonly Reading[], mark = ''): string {
  const startOf = (letters: string[]): string => letters.slice(0, LONGEST_TERM).join('');
  const either = (word: string): string =>
    `('${mark}${startOf(Array.from(word))}':* | '${mark}<${startOf(Array.from(word).reverse())}':*)`;
  return readings.map((words) => words.map(either).join(' & ')).join(' | ');
}

/**
 * The one or two words of a reading that are worth asking an index for. An index lists every match of each word,
 * so a common word beside a rare one is cheaper to check on the rows that the rare one finds.
 */
export function rarestOf(words: Reading, counts: ReadonlyMap<string, number>): Reading {
  const countOf = (word: string): number => counts.get(word) ?? 0;
  const least = Math.min(...words.map(countOf));
  return words
    .filter((word) => countOf(word) <= 10 * least)
    .sort((a, b) => countOf(a) - countOf(b) || b.length - a.length)
    .slice(0, 2);
}
