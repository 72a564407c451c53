import { type Expression, sql } from 'kysely';
import type { PageQuery } from '../platform/paging.ts';
import type { Write } from '../platform/rows.ts';
import { newest } from './merge.ts';
import type { StoredOrder } from './order.ts';

/** Words without case or accents. A tax number is one word, however it is punctuated. */
function wordsOf(text: string): string[] {
  const plain = text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
  return (
    plain
      .replace(/(?<=\S)[./-](?=\S)/g, '')
      .match(/[\p{L}\p{N}]{1,60}/gu)
      ?.slice(0, 60) ?? []
  );
}

function textOf({ code, facts }: StoredOrder): string {
  const { name, customer, installer } = facts ? newest(facts).value : {};
  return [
    code,
    ...[customer, installer].flatMap((party) => [party?.name, party?.tradeName, party?.taxId]),
    name,
  ].join(' ');
}

/** Adds what is new to the words by which an order is found. A thin observation thus takes none away. */
export function searchTermsOf(pairs: readonly { before: StoredOrder; after: StoredOrder }[]): Write {
  const changed = pairs
    .filter(
      ({ before, after }) =>
        !before.facts || (before.facts !== after.facts && textOf(before) !== textOf(after)),
    )
    .map(({ after }) => after);
  if (changed.length === 0) return undefined;
  return sql`
    insert into order_terms (seq, terms)
    select seq, words::tsvector from unnest(${changed.map(({ seq }) => seq)}::bigint[], ${changed.map((order) => wordsOf(textOf(order)).join(' '))}::text[]) as given (seq, words)
    on conflict (seq) do update set terms = order_terms.terms || excluded.terms
      where order_terms.terms <> order_terms.terms || excluded.terms
  `;
}

/**
 * Orders that have every word asked for; the last may be only the start of one. A common word fills the
 * page from the newest orders alone. Only a rarer one goes to the index, which must list all its matches.
 */
export function matchesSearch(
  search: string,
  { cursor = Number.MAX_SAFE_INTEGER, limit }: PageQuery,
  isFiltered: boolean,
): Expression<boolean> {
  const words = wordsOf(search);
  const matches = sql`terms @@ ${words.length > 0 ? `${words.join(' & ')}:*` : ''}::tsquery`;
  return sql`seq = any(array(
    with newest as (
      select seq from (select * from order_terms where seq < ${cursor} order by seq desc limit 1000) as recent where ${matches})
    select seq from newest
    union all
    select seq from order_terms where ${matches} and (${isFiltered} or (select count(*) from newest) <= ${limit})))`;
}
