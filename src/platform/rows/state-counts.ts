import { sql } from 'kysely';
import type { Context } from '../context.ts';
import type { Database } from '../db/database.ts';

// Triggers keep these, so that a count by state costs the same however many rows there are.

/** How many orders or payments have each of these values in a column. */
export async function countBy<Value extends string>(
  db: Database,
  entity: 'order' | 'payment',
  column: 'state' | 'unsent',
  values: readonly Value[],
): Promise<Record<Value, number>> {
  const rows = await db
    .selectFrom('stateCounts')
    .select([sql<string>`${sql.ref(column)}`.as('value'), sql<number>`sum(count)::bigint`.as('count')])
    .where('entity', '=', entity)
    .groupBy(column)
    .execute();
  return Object.fromEntries(
    values.map((value) => [value, rows.find((row) => row.value === value)?.count ?? 0]),
  ) as Record<Value, number>;
}

export function sumOf(counts: Record<string, number>): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}

export async function compactCounts({ db }: Context): Promise<void> {
  await sql`
    with taken as (
      delete from state_counts where ctid = any(array(
        select ctid from state_counts
        where exists (select from state_counts group by entity, state, unsent having count(*) > 1)
        for update skip locked))
      returning *)
    insert into state_counts select entity, state, unsent, sum(count) from taken group by 1, 2, 3 having sum(count) <> 0
  `.execute(db);
}
