import { sql } from 'kysely';
import type { Settings } from '../config/settings.ts';
import type { Log } from '../log.ts';
import { type Database, openDatabase } from './database.ts';
import { lockTables } from './lock-tables.ts';
import { orders } from './migrations/001-orders.ts';
import { polls } from './migrations/002-polls.ts';
import { payments } from './migrations/003-payments.ts';
import { statements } from './migrations/004-statements.ts';
import { consoleSupport } from './migrations/005-console.ts';
import { engine } from './migrations/006-engine.ts';
import { readBack } from './migrations/007-read-back.ts';
import { fleet } from './migrations/008-fleet.ts';
import { rewindCare } from './migrations/009-rewinds.ts';
import { checkout } from './migrations/010-checkout.ts';
import { uploads } from './migrations/011-uploads.ts';
import { audit } from './migrations/012-audit.ts';
import { sessions } from './migrations/013-sessions.ts';
import { erasure } from './migrations/014-erasure.ts';
import { search } from './migrations/015-search.ts';
import { looks } from './migrations/016-looks.ts';
import { forgottenSales } from './migrations/017-forgotten-sales.ts';
import { retryAfter } from './migrations/019-retry-after.ts';

// By the table that records them. The first release fails on a name that it does not know, so later
// migrations are recorded where it does not look, and a rollback to it passes.
// Append only: a released migration is never edited.
const MIGRATIONS: Record<string, Record<string, string>> = {
  kysely_migration: {
    '001-orders': orders,
    '002-polls': polls,
    '003-payments': payments,
    '004-statements': statements,
    '005-console': consoleSupport,
  },
  later_migration: {
    '006-engine': engine,
    '007-read-back': readBack,
    '008-fleet': fleet,
    '009-rewinds': rewindCare,
    '010-checkout': checkout,
    '011-uploads': uploads,
    '012-audit': audit,
    '013-sessions': sessions,
    '014-erasure': erasure,
    '015-search': search,
    '016-looks': looks,
    '017-forgotten-sales': forgottenSales,
    '019-retry-after': retryAfter,
  },
};

const KNOWN = Object.values(MIGRATIONS).flatMap(Object.keys);

const OWN_TABLES = Object.values(MIGRATIONS)
  .flatMap((scripts) => Object.values(scripts))
  .flatMap((script) => script.match(/(?<=create table )\w+/g) ?? []);

export interface SchemaState {
  pending: string[];
  /** Applied by a later release. */
  newer: string[];
  /** Those of the newer ones under which this release cannot run. */
  forbidding: string[];
}

// The key under which the first release migrates, through Kysely. Kysely's own lock belongs to a session,
// and behind PgBouncer it would be left on one that nobody holds.
const LOCK = '3853314791062309107';

/** Applies what is missing, in one transaction, and gives the names applied. After a rollback there is nothing to do. */
export async function migrate(
  settings: Settings['database'],
  log: Log,
  onWait: (table: string) => void = () => {},
): Promise<{ applied: string[]; newer: string[] }> {
  const db = openDatabase(settings, log, { size: 1, statementTimeout: 0 });
  try {
    return await db.transaction().execute(async (tx) => {
      await sql`select pg_advisory_xact_lock(${LOCK})`.execute(tx);
      const { pending, newer, forbidding } = await readSchemaState(tx);
      if (forbidding.length > 0) throw new Error(tooNew(forbidding));
      if (pending.length > 0) await lockTables(tx, await existingTables(tx), onWait);
      for (const [table, scripts] of Object.entries(MIGRATIONS))
        for (const [name, script] of Object.entries(scripts))
          if (pending.includes(name)) await apply(tx, table, name, script);
      return { applied: pending, newer };
    });
  } finally {
    await db.destroy();
  }
}

/** Not the records of migrations, which a process reads as it starts, nor a user's own tables. */
async function existingTables(db: Database): Promise<string[]> {
  const { rows } = await sql<{ relname: string }>`
    select relname from pg_class
    where relname = any(${OWN_TABLES}) and relkind = 'r' and pg_table_is_visible(oid) order by oid`.execute(
    db,
  );
  return rows.map(({ relname }) => relname);
}

/** The record has the shape that Kysely's migrator gave it in the first release. */
async function apply(tx: Database, table: string, name: string, script: string): Promise<void> {
  const record = sql.table(table);
  await sql`create table if not exists ${record} (name varchar(255) primary key, timestamp varchar(255) not null)`.execute(
    tx,
  );
  await sql.raw(script).execute(tx);
  await sql`insert into ${record} values (${name}, ${new Date().toISOString()})`.execute(tx);
}

export function tooNew(forbidding: readonly string[]): string {
  return `This release cannot run under ${forbidding.join(', ')}, which a later one applied. Deploy that one again, or restore a backup`;
}

export async function readSchemaState(db: Database): Promise<SchemaState> {
  const applied: string[] = [];
  for (const table of Object.keys(MIGRATIONS)) applied.push(...(await namesIn(db, table)));
  const isNewer = (name: string): boolean => !KNOWN.includes(name);
  return {
    pending: KNOWN.filter((name) => !applied.includes(name)),
    newer: applied.filter(isNewer),
    forbidding: (await namesIn(db, 'required_migrations')).filter(isNewer),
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
