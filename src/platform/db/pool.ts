import type { Socket } from 'node:net';
import type { PostgresPool, PostgresPoolClient } from 'kysely';
import pg from 'pg';
import type { Log } from '../log.ts';
import { FLEET } from '../messages/calls.ts';
import { SECOND } from '../time.ts';
import { activityOf, type Backend, cancelLine, ignore, STARTED_AT, terminate } from './backend.ts';
import { preparingOn } from './prepared.ts';
import { applySettings } from './session-settings.ts';

// A pool whose connections have Vigia's own settings, with or without PgBouncer in
// between, and which drops connections that a failover has left read-only or silent.

export const READ_ONLY = '25006';

interface Session {
  /** Behind a pooler each transaction may get another session, so each must bring its own settings. */
  isPooled: boolean;
  /** The pool's `era` when it connected. It is dropped once that has passed. */
  era: number;
  client: PostgresPoolClient;
}

interface Greeting {
  direct: boolean;
  read_only: boolean;
  started_at: string;
}

// Longer than any ordinary statement takes.
const SUSPECT_AFTER = 6 * SECOND;

export interface PoolOptions {
  size: number;
  /** The longest that a statement may run; 0 is no limit, for migrations. */
  statementTimeout?: number;
  /**
   * For a worker, whose statements find a few rows by an index. Those that are marked are then prepared, and none
   * reads a whole table if it can help it: a plan made while a table was small would be kept as it grows.
   */
  byKey?: boolean | undefined;
}

export function openPool(config: pg.ClientConfig, options: PoolOptions, log: Log): PostgresPool {
  const { size, statementTimeout = 30 * SECOND, byKey = false } = options;
  const pool = new pg.Pool({
    ...config,
    max: size,
    connectionTimeoutMillis: 10 * SECOND,
    idleTimeoutMillis: statementTimeout || 30 * SECOND,
  });
  pool.on('error', (err) => log.warn({ err }, 'lost an idle Postgres connection'));
  pool.on('connect', (client) => client.on('error', ignore));

  const sessions = new WeakMap<pg.PoolClient, Session>();
  // When one connection turns out to lead to the old primary, the others do too.
  let era = 0;

  const settings = { statement_timeout: statementTimeout, ...(byKey && { enable_seqscan: 'off' }) };
  // The isolation level is fixed before a transaction's first query, so a setting would come too late.
  const beginPooled = `begin isolation level read committed; ${applySettings('transaction', settings)}`;

  async function begin(raw: pg.PoolClient): Promise<Session> {
    const { processID: pid, connection } = raw as unknown as {
      processID: number;
      connection: { stream: Socket };
    };
    const beganIn = era;
    const backend: Backend = { pid, startedAt: '' };
    let statement: object | undefined;
    let isInTransaction = false;
    const runPrepared = preparingOn(raw);

    async function send(text: string, values: unknown[] = []): Promise<pg.QueryResult> {
      statement = {};
      try {
        return await (byKey && !session.isPooled ? runPrepared(text, values) : raw.query(text, values));
      } catch (error) {
        if ((error as pg.DatabaseError).code === READ_ONLY) era++;
        throw error;
      } finally {
        statement = undefined;
      }
    }

    async function query(text: string, values: unknown[]): Promise<pg.QueryResult> {
      if (!session.isPooled) return send(text, values);
      if (text === 'commit' || text === 'rollback') isInTransaction = false;
      else if (!isInTransaction) return beginWith(text, values);
      return send(text, values);
    }

    async function beginWith(text: string, values: unknown[]): Promise<pg.QueryResult> {
      const begun = await send(beginPooled);
      isInTransaction = text === 'begin';
      if (isInTransaction) return begun;
      try {
        const result = await send(text, values);
        await send('commit');
        return result;
      } catch (error) {
        await send('rollback').catch(ignore);
        throw error;
      }
    }

    // One that waits for a lock shows no sign of its own, so it goes by the pool's other connections.
    async function isCutOff(): Promise<boolean> {
      const activity = await activityOf(config, pid);
      return activity === 'idle' || (activity === 'in-line' && beganIn !== era);
    }

    // A server that is frozen or gone never enforces its own statement timeout.
    let [silentFor, heardBytes] = [0, 0];
    async function checkSilence(socket: Socket): Promise<void> {
      const [waitedOn, bytes] = [statement, socket.bytesRead];
      silentFor = waitedOn && bytes === heardBytes ? silentFor + SUSPECT_AFTER : SUSPECT_AFTER;
      heardBytes = bytes;
      socket.setTimeout(SUSPECT_AFTER);
      if (!waitedOn) return;
      const isOverdue =
        statementTimeout > 0 && silentFor >= statementTimeout + (session.isPooled ? 0 : SUSPECT_AFTER);
      const isLost = isOverdue || (!session.isPooled && (await isCutOff()));
      const hasAnswered = (): boolean => statement !== waitedOn || socket.bytesRead !== bytes;
      if (!isLost || hasAnswered()) return;
      // Before the drop, since the server may hear the socket close, and pass the lock on.
      if (!isOverdue) await cancelLine(config, backend);
      if (hasAnswered()) return;
      if (beganIn === era) era++;
      socket.destroy(new Error(FLEET.postgresSilent()));
      if (!session.isPooled) await terminate(config, backend);
    }
    const socket = connection.stream;
    socket.setTimeout(SUSPECT_AFTER).on('timeout', () => void checkSilence(socket));

    const release = (isBroken?: boolean): void => raw.release(isBroken === true || session.era !== era);
    const session: Session = {
      isPooled: false,
      era,
      client: { query, release } as unknown as PostgresPoolClient,
    };
    // A pooler makes up the process id that it gives its client.
    const { rows } = await send(`
      select pg_backend_pid() = ${pid} as direct, current_setting('transaction_read_only') = 'on' as read_only,
        (select ${STARTED_AT} from pg_stat_get_activity(pg_backend_pid())) as started_at,
        case when pg_backend_pid() = ${pid} then (${applySettings('session', settings)}) end`);
    const { direct, read_only: isReadOnly, started_at: startedAt } = rows[0] as Greeting;
    backend.startedAt = startedAt;
    // One that begins read-only serves once, since it may stay so after the server has recovered.
    return Object.assign(session, { isPooled: !direct }, isReadOnly && { era: -1 });
  }

  async function connect(): Promise<PostgresPoolClient> {
    const raw = await pool.connect();
    const known = sessions.get(raw);
    if (known && known.era !== era) {
      raw.release(true);
      return connect();
    }
    const session =
      known ??
      (await begin(raw).catch((error: unknown) => {
        raw.release(true);
        throw error;
      }));
    sessions.set(raw, session);
    return session.client;
  }

  return { connect, end: () => pool.end() };
}
