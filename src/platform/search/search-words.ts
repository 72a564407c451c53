import { sql } from 'kysely';
import type { Database } from '../db/database.ts';
import { withOtherZeros, withoutLabels } from './spoken.ts';

// What an operator typed, as queries on the terms that `search_terms` makes (015-search.ts).

/** Words that a row must all have, each as the start of a word or the end of a code. */
export type Spelling = readonly string[];

const LONGEST_TERM = 60;

/** The ways to spell a search. A row matches if it fits any: "Agro-Pecuária" may be two words or one. */
export async function spellingsOf(db: Database, search: string): Promise<Spelling[]> {
  // With no number, a label may be a name: "Compra Fácil".
  const texts = /\d/.test(search) ? [search, withoutLabels(search)] : [search];
  const { rows } = await sql<{ form: string }>`
    select search_form(text) as form from unnest(${texts}::text[]) as text`.execute(db);
  const splittings = rows.flatMap(({ form }) => splittingsOf(form));
  const padded = splittings.flatMap((words) => {
    const longest = words.reduce((a, b) => (b.length > a.length ? b : a));
    return withOtherZeros(longest).map((other) => words.with(words.indexOf(longest), other));
  });
  return [...new Map([...splittings, ...padded].map((words) => [words.join(' '), words])).values()];
}

function splittingsOf(form: string): Spelling[] {
  const unpunctuated = form.replaceAll('-', '');
  return [
    form.replaceAll('-', ' '),
    unpunctuated,
    // A tax number typed with spaces, beside a name.
    unpunctuated.replace(/(?<=\d) +(?=\d)/g, ''),
    unpunctuated.replaceAll(' ', ''),
  ]
    .map((text) => [...new Set(text.split(' ').filter(Boolean))])
    .filter((words) => words.length > 0);
}

/** A tsquery, with `mark` before each term. A word holds no quote or backslash, which are punctuation. */
export function tsqueryOf(spellings: readonly Spelling[], mark = ''): string {
  const startOf = (letters: string[]): string => letters.slice(0, LONGEST_TERM).join('');
  const either = (word: string): string =>
    `('${mark}${startOf(Array.from(word))}':* | '${mark}<${startOf(Array.from(word).reverse())}':*)`;
  return spellings.map((words) => words.map(either).join(' & ')).join(' | ');
}

/**
 * The one or two words of a spelling that are worth asking an index for. An index lists every match of each word,
 * so a common word beside a rare one is cheaper to check on the rows that the rare one finds.
 */
export function rarestOf(words: Spelling, counts: ReadonlyMap<string, number>): Spelling {
  const countOf = (word: string): number => counts.get(word) ?? 0;
  const least = Math.min(...words.map(countOf));
  return words
    .filter((word) => countOf(word) <= 10 * least)
    .sort((a, b) => countOf(a) - countOf(b) || b.length - a.length)
    .slice(0, 2);
}
