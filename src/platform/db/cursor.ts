import { sql } from 'kysely';
import type { Tx } from './transaction.ts';

/** Reads a result of any size in batches. One at a time in a transaction. */
export async function* inCursor<Row>(tx: Tx, query: ReturnType<typeof sql>): AsyncGenerator<Row[]> {
  await sql`declare batches no scroll cursor for ${query}`.execute(tx.db);
  for (;;) {
    const { rows } = await sql<Row>`fetch 500 from batches`.execute(tx.db);
    if (rows.length === 0) break;
    yield rows;
  }
  await sql`close batches`.execute(tx.db);
}
