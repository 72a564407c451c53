import { sql } from 'kysely';
import type { Settings } from '../config/settings.ts';
import type { Log } from '../log.ts';
import { type Database, openDatabase } from './database.ts';
import { lockTables } from './lock-tables.ts';
import { MIGRATIONS } from './migrations.ts';

export const OWN_TABLES = Object.values(MIGRATIONS).flatMap(
  (script) => script.match(/(?<=create table |rename to )\w+/g) ?? [],
);

interface SchemaState {
  pending: string[];
  /** Applied by a later release, so this one cannot run. */
  newer: string[];
}

// Every release migrates under this key. A lock that belonged to the session would, behind PgBouncer, be left on
// one that nobody holds.
const LOCK = '3853314791062309107';

/** Applies what is missing, in one transaction, and gives the names applied. */
export async function migrate(
  settings: Settings['database'],
  log: Log,
  onWait: (table: string) => void = () => {},
): Promise<string[]> {
  const db = openDatabase(settings, log, { size: 1, statementTimeout: 0 });
  try {
    return await db.transaction().execute(async (tx) => {
      await sql`select pg_advisory_xact_lock(${LOCK})`.execute(tx);
      const { pending, newer } = await readSchemaState(tx);
      if (newer.length > 0) throw new Error(tooNew(newer));
      if (pending.length > 0) await lockTables(tx, await existingTables(tx), onWait);
      for (const [name, script] of Object.entries(MIGRATIONS))
        if (pending.includes(name)) await apply(tx, name, script);
      return pending;
    });
  } finally {
    await db.destroy();
  }
}

/** Not the record of migrations, nor a user's own tables. */
async function existingTables(db: Database): Promise<string[]> {
  const { rows } = await sql<{ relname: string }>`
    select relname from pg_class
    where relname = any(${OWN_TABLES}) and relkind = 'r' and pg_table_is_visible(oid) order by oid`.execute(
    db,
  );
  return rows.map(({ relname }) => relname);
}

async function apply(tx: Database, name: string, script: string): Promise<void> {
  await sql`create table if not exists kysely_migration (name varchar(255) primary key, timestamp varchar(255) not null)`.execute(
    tx,
  );
  await sql.raw(script).execute(tx);
  await sql`insert into kysely_migration values (${name}, ${new Date().toISOString()})`.execute(tx);
}

export function tooNew(newer: readonly string[]): string {
  return `This release cannot run under ${newer.join(', ')}, which a later one applied. Deploy that one again, or restore a backup`;
}

export async function readSchemaState(db: Database): Promise<SchemaState> {
  // A database of release 0.2.0 records its migrations in both tables.
  const applied = [...(await namesIn(db, 'kysely_migration')), ...(await namesIn(db, 'later_migration'))];
  return {
    pending: Object.keys(MIGRATIONS).filter((name) => !applied.includes(name)),
    newer: applied.filter((name) => !(name in MIGRATIONS)),
  };
}

async function namesIn(db: Database, table: string): Promise<string[]> {
  const { rows: found } = await sql`select where to_regclass(${table}) is not null`.execute(db);
  if (found.length === 0) return [];
  const { rows } = await sql<{ name: string }>`select name from ${sql.table(table)} order by name`.execute(
    db,
  );
  return rows.map(({ name }) => name);
}
