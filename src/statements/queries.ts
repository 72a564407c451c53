import type { Selectable } from 'kysely';
import type { Database } from '../platform/database.ts';
import type { DivergencesTable, StatementsTable } from '../platform/tables.ts';

export function latestStatements(db: Database, limit: number): Promise<Selectable<StatementsTable>[]> {
  return db.selectFrom('statements').selectAll().orderBy('id', 'desc').limit(limit).execute();
}

export async function countDivergences(db: Database, since: Date): Promise<number> {
  const { count } = await db
    .selectFrom('divergences')
    .select((eb) => eb.fn.countAll<number>().as('count'))
    .where('foundAt', '>', since)
    .executeTakeFirstOrThrow();
  return count;
}

export function latestDivergences(db: Database, limit: number): Promise<Selectable<DivergencesTable>[]> {
  return db.selectFrom('divergences').selectAll().orderBy('id', 'desc').limit(limit).execute();
}
