import { sql } from 'kysely';
import type { Write } from '../platform/db/rows.ts';
import type { Change } from '../platform/rows/writer.ts';
import { newest } from './merge.ts';
import type { StoredOrder } from './order.ts';

function textOf({ facts }: StoredOrder): string {
  const { name, customer, installer } = facts ? newest(facts).value : {};
  return [
    ...[customer, installer].flatMap((party) => [party?.name, party?.tradeName, party?.taxId]),
    name,
  ].join(' ');
}

/** Adds what is new to the words by which an order is found. A thin observation thus takes none away. */
export function searchTermsOf(changes: readonly Change<StoredOrder>[]): Write {
  const changed = changes
    .filter(
      ({ before, after }) =>
        !before.facts || (before.facts !== after.facts && textOf(before) !== textOf(after)),
    )
    .map(({ after }) => after);
  if (changed.length === 0) return undefined;
  return sql`
    insert into order_terms (seq, terms)
    select seq, search_terms(array[key], words)
    from unnest(${changed.map(({ code }) => code)}::text[], ${changed.map(textOf)}::text[]) as given (key, words)
    join written using (key)
    on conflict (seq) do update set terms = order_terms.terms || excluded.terms
      where order_terms.terms <> order_terms.terms || excluded.terms
  `;
}
