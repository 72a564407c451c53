import { type Migration, Migrator, sql } from 'kysely';
import { type Database, openDatabase } from './database.ts';
import type { Log } from './log.ts';
import { orders } from './migrations/001-orders.ts';
import { polls } from './migrations/002-polls.ts';
import { payments } from './migrations/003-payments.ts';
import { statements } from './migrations/004-statements.ts';
import { consoleSupport } from './migrations/005-console.ts';
import type { Settings } from './settings.ts';

// Append only: a released migration is never edited.
const MIGRATIONS: Record<string, string> = {
  '001-orders': orders,
  '002-polls': polls,
  '003-payments': payments,
  '004-statements': statements,
  '005-console': consoleSupport,
};

/** Applies what is missing, in one transaction under a lock, and returns the names applied. */
export async function migrate(settings: Settings['database'], log: Log): Promise<string[]> {
  const db = openDatabase(settings, log, { size: 1, statementTimeout: 0 });
  try {
    const { error, results = [] } = await migrator(db).migrateToLatest();
    if (error) throw error;
    return results.map((result) => result.migrationName);
  } finally {
    await db.destroy();
  }
}

export async function pendingMigrations(db: Database): Promise<string[]> {
  const migrations = await migrator(db).getMigrations();
  return migrations.filter(({ executedAt }) => !executedAt).map(({ name }) => name);
}

function migrator(db: Database): Migrator {
  const migrations = Object.entries(MIGRATIONS).map(([name, script]): [string, Migration] => [
    name,
    {
      up: async (tx) => {
        await sql.raw(script).execute(tx);
      },
    },
  ]);
  return new Migrator({
    db: db.withoutPlugins(),
    provider: { getMigrations: async () => Object.fromEntries(migrations) },
  });
}
