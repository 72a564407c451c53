import type { PostgresPool, PostgresPoolClient } from 'kysely';
import pg from 'pg';
import { Failure, STORE } from '../failure.ts';
import type { Log } from '../log.ts';
import { SECOND } from '../time.ts';
import { behindPooler, type Send } from './pooler.ts';
import { preparingOn } from './prepared.ts';
import { applySettings } from './session-settings.ts';

// A pool whose connections have Vigia's own settings, with or without PgBouncer in
// between, and which drops connections that a failover has left read-only or silent.

export const READ_ONLY = '25006';

// Shorter than the 15 seconds for which a session that is cut off keeps its locks. Those that were cut off
// while they waited behind it thus give up first. Otherwise each would keep the locks for 15 seconds in its turn.
const STATEMENT_TIMEOUT = 10 * SECOND;

// A server that works reports a statement's timeout itself. One that has not done so this much later is frozen or gone.
const SILENCE_MARGIN = 2 * SECOND;

export interface PoolOptions {
  size: number;
  /** The longest that a statement may run; 0 is no limit, for migrations. */
  statementTimeout?: number;
}

export function openPool(config: pg.ClientConfig, options: PoolOptions, log: Log): PostgresPool {
  const { size, statementTimeout = STATEMENT_TIMEOUT } = options;
  const pool = new pg.Pool({
    ...config,
    max: size,
    connectionTimeoutMillis: 10 * SECOND,
    idleTimeoutMillis: 30 * SECOND,
    query_timeout: statementTimeout && statementTimeout + SILENCE_MARGIN,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10 * SECOND,
  });
  const clients = new Map<pg.PoolClient, Promise<PostgresPoolClient>>();
  pool.on('error', (err) => log.warn({ err }, 'lost an idle Postgres connection'));
  // The query in flight rejects with the same error. Unheard, the event would end the process.
  pool.on('connect', (raw) => raw.on('error', () => {}));
  pool.on('remove', (raw) => clients.delete(raw));

  /** When one connection has gone silent, the others lead to the same server. */
  function dropAll(): Error {
    const error = new Failure(STORE.postgresSilent());
    for (const raw of clients.keys()) raw.connection.stream.destroy(error);
    return error;
  }

  async function setUp(raw: pg.PoolClient): Promise<PostgresPoolClient> {
    let isSpent = false;
    function fail(error: pg.DatabaseError): never {
      const isSilent = error.message === 'Query read timeout';
      isSpent ||= isSilent || error.code === READ_ONLY;
      throw isSilent ? dropAll() : error;
    }

    const { isDirect, isReadOnly } = await greet(raw, statementTimeout).catch(fail);
    // One that begins read-only serves once, since it may stay so after the server has recovered.
    isSpent = isReadOnly;
    const run: Send = isDirect ? preparingOn(raw) : (text, values) => raw.query(text, values);
    const send: Send = (text, values) => run(text, values).catch(fail);
    return {
      query: isDirect ? send : behindPooler(send, applySettings('transaction', statementTimeout)),
      release: (isBroken?: boolean) => raw.release(isBroken === true || isSpent),
    } as unknown as PostgresPoolClient;
  }

  async function connect(): Promise<PostgresPoolClient> {
    const raw = await pool.connect();
    const client = clients.get(raw) ?? setUp(raw);
    clients.set(raw, client);
    return client.catch((error: unknown) => {
      raw.release(true);
      throw error;
    });
  }

  return { connect, end: () => pool.end() };
}

interface Greeting {
  /** No pooler stands in between. */
  isDirect: boolean;
  isReadOnly: boolean;
}

/** Finds out where a new connection leads. If that is straight to Postgres, it also applies Vigia's settings. */
async function greet(raw: pg.PoolClient, statementTimeout: number): Promise<Greeting> {
  // A pooler makes up the process id that it gives its client.
  const isDirect = `pg_backend_pid() = ${(raw as unknown as { processID: number }).processID}`;
  const { rows } = await raw.query<Greeting>(`
    select ${isDirect} as "isDirect", current_setting('transaction_read_only') = 'on' as "isReadOnly",
      case when ${isDirect} then (${applySettings('session', statementTimeout)}) end`);
  return rows[0] as Greeting;
}
