import { sql } from 'kysely';
import pg from 'pg';
import { type Database, LOCK_NOT_AVAILABLE } from './database.ts';

// Well under the second after which Postgres looks for a deadlock, and fails one side of it.
const BRIEFLY = '100ms';

/**
 * Locks the tables until the transaction ends, beside workers that take them in any order. It never waits long
 * while it holds one: if a table is busy, it lets go of them all, and starts again by waiting for that one.
 */
export async function lockTables(
  tx: Database,
  tables: readonly string[],
  onWait: (table: string) => void,
  busy?: string,
): Promise<void> {
  await sql`savepoint unlocked`.execute(tx);
  for (const [index, table] of tables.entries()) {
    await sql`set local lock_timeout = ${sql.lit(table === busy ? '0' : BRIEFLY)}`.execute(tx);
    try {
      await sql`lock table ${sql.table(table)}`.execute(tx);
    } catch (error) {
      if (!(error instanceof pg.DatabaseError) || error.code !== LOCK_NOT_AVAILABLE) throw error;
      await sql`rollback to unlocked; release unlocked`.execute(tx);
      onWait(table);
      return lockTables(tx, [table, ...tables.toSpliced(index, 1)], onWait, table);
    }
  }
  await sql`release unlocked; set local lock_timeout = 0`.execute(tx);
}
