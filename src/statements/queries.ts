import type { Selectable } from 'kysely';
import type { Database } from '../platform/database.ts';
import type { StatementsTable } from '../platform/tables.ts';

export function latestStatements(db: Database, limit: number): Promise<Selectable<StatementsTable>[]> {
  return db.selectFrom('statements').selectAll().orderBy('id', 'desc').limit(limit).execute();
}
