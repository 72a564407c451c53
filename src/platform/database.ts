import { Socket } from 'node:net';
import { CamelCasePlugin, Kysely, PostgresDialect } from 'kysely';
import pg from 'pg';
import type { Log } from './log.ts';
import type { Settings } from './settings.ts';
import type { Tables } from './tables.ts';
import { SECOND } from './time.ts';

export type Database = Kysely<Tables>;

export interface PoolOptions {
  size: number;
  /** The longest that a statement may run; 0 is no limit, for migrations. */
  statementTimeout?: number;
}

export function openDatabase(settings: Settings['database'], log: Log, options: PoolOptions): Database {
  const { size, statementTimeout = 30 * SECOND } = options;
  const pool = new pg.Pool({
    connectionString: withLibpqTls(settings),
    application_name: 'vigia',
    max: size,
    connectionTimeoutMillis: 10 * SECOND,
    idleTimeoutMillis: statementTimeout || 30 * SECOND,
    statement_timeout: statementTimeout,
    // A frozen process must not keep its row locks.
    idle_in_transaction_session_timeout: 15 * SECOND,
    stream: () => socketThatGivesUp(statementTimeout * 1.5),
    types: { getTypeParser },
  });
  pool.on('error', (err) => log.warn({ err }, 'lost an idle Postgres connection'));
  pool.on('connect', (client) =>
    client.on('error', () => {
      // The query in flight rejects with this error. Unheard, it would end the process.
    }),
  );
  return new Kysely({
    dialect: new PostgresDialect({ pool }),
    plugins: [new CamelCasePlugin({ maintainNestedObjectKeys: true })],
  });
}

/** Whether Postgres refused the values themselves, so that trying them again cannot help. */
export function isDataError(error: unknown): boolean {
  return error instanceof pg.DatabaseError && /^(22|23|54)/.test(error.code ?? '');
}

/** Whether Postgres is down, restarting, full or out of reach. */
export function isUnavailable(error: unknown): boolean {
  if (error instanceof pg.DatabaseError) return /^(08|53|57)/.test(error.code ?? '');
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

// A frozen or unreachable server never enforces its own statement timeout.
function socketThatGivesUp(silenceMs: number): Socket {
  const socket = new Socket();
  return socket.setTimeout(silenceMs, () => socket.destroy(new Error('Postgres stopped answering')));
}

// Ids, counts and cents all stay far below 2^53.
const getTypeParser: typeof pg.types.getTypeParser = (oid: number, format?: 'text' | 'binary') =>
  oid === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(oid, format);
