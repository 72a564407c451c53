import { CamelCasePlugin, Kysely, PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import type { Settings } from '../config/settings.ts';
import { messageOf } from '../failure.ts';
import type { Log } from '../log.ts';
import type { Message } from '../message.ts';
import { within } from '../time.ts';
import { openPool, type PoolOptions, READ_ONLY } from './pool.ts';
import type { Tables } from './tables.ts';

export type Database = Kysely<Tables>;

export function openDatabase(settings: Settings['database'], log: Log, options: PoolOptions): Database {
  const config = {
    connectionString: withLibpqTls(settings),
    application_name: 'vigia',
    types: { getTypeParser },
  };
  const pool = openPool(config, options, log);
  return new Kysely({
    dialect: new PostgresDialect({ pool }),
    plugins: [new CamelCasePlugin({ maintainNestedObjectKeys: true })],
  });
}

/** Why Postgres takes no write, or nothing if it does. It asks to delete no row, so nothing changes. */
export function postgresProblem(db: Database, waitMs: number): Promise<Message | undefined> {
  return within(waitMs, sql`delete from inbox where false`.execute(db)).then(() => undefined, messageOf);
}

/** Postgres's code for a wait that passed `lock_timeout`. */
export const LOCK_NOT_AVAILABLE = '55P03';

/** Whether Postgres refused the values themselves, so that trying them again cannot help. */
export function isDataError(error: unknown): boolean {
  return error instanceof pg.DatabaseError && /^(22|23|54)/.test(error.code ?? '');
}

/** Whether Postgres is down, restarting, full, read-only or out of reach. */
export function isUnavailable(error: unknown): boolean {
  if (error instanceof pg.DatabaseError)
    return /^(08|53|57)/.test(error.code ?? '') || error.code === READ_ONLY;
  const { code = '', message = '' } = error as Partial<NodeJS.ErrnoException>;
  // pg gives its own connection errors no code.
  return (/^E[A-Z_]+$/.test(code) && !code.startsWith('ERR_')) || /connect|stopped answering/i.test(message);
}

// `sslmode` then means what it means to psql: `require` encrypts, `verify-full` also verifies.
function withLibpqTls({ url, requireTls }: Settings['database']): string {
  const parsed = new URL(url);
  parsed.searchParams.set('uselibpqcompat', 'true');
  if (requireTls && !parsed.searchParams.has('sslmode')) parsed.searchParams.set('sslmode', 'require');
  return parsed.href;
}

// Ids, counts and cents all stay far below 2^53.
const getTypeParser: typeof pg.types.getTypeParser = (oid: number, format?: 'text' | 'binary') =>
  oid === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(oid, format);
