import { type RawBuilder, sql } from 'kysely';
import type { Context } from '../platform/context.ts';
import type { Condition } from '../platform/db/rows.ts';

// No index holds all the places where a person may be named, and one would slow every order down for the
// sake of a rare request. So Postgres reads the table, and only what matches comes back.

const KEYS = { orders: 'seq', payments: 'seq', inbox: 'id', history: 'id', cases: 'id', outbox: 'id' };

// Small enough that each statement ends well within its timeout.
const ROWS = 20_000;

/** Runs a query over one range of a table after another. */
export async function* scan<Row>(
  { db, stopping }: Context,
  table: keyof typeof KEYS,
  queryOf: (inRange: Condition) => RawBuilder<unknown>,
): AsyncGenerator<Row> {
  const key = sql.ref(`${table}.${KEYS[table]}`);
  let from: Condition = sql`true`;
  for (;;) {
    stopping.signal.throwIfAborted();
    const next = await sql<{ key: unknown }>`
      select ${key} as key from ${sql.table(table)} where ${from} order by ${key} offset ${ROWS} limit 1
    `.execute(db);
    const end: unknown = next.rows[0]?.key;
    const { rows } = await queryOf(end === undefined ? from : sql`${from} and ${key} < ${end}`).execute(db);
    yield* rows as Row[];
    if (end === undefined) return;
    from = sql`${key} >= ${end}`;
  }
}

/** The ids of the rows for which a condition holds. */
export async function idsWhere<Id>(
  ctx: Context,
  table: Exclude<keyof typeof KEYS, 'orders'>,
  condition: Condition,
): Promise<Id[]> {
  const ids: Id[] = [];
  const query = (inRange: Condition): Condition =>
    sql`select id from ${sql.table(table)} where ${inRange} and (${condition})`;
  for await (const { id } of scan<{ id: Id }>(ctx, table, query)) ids.push(id);
  return ids;
}
