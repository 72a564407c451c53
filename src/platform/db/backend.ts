import pg from 'pg';
import { SECOND } from '../time.ts';

// What can be asked and done, over a new connection, about the server's end of one that has gone silent.

/** A session on the server. The process id alone may be another's after a restart or a failover. */
export interface Backend {
  pid: number;
  startedAt: string;
}

export const STARTED_AT = 'extract(epoch from backend_start)::text';

const THE_BACKEND = `pg_stat_activity where pid = $1 and ${STARTED_AT} = $2`;

/** Whether it is idle or gone. If the question fails too, the server may only be slow. */
export async function isIdle(config: pg.ClientConfig, backend: Backend): Promise<boolean> {
  const running = `select from ${THE_BACKEND} and (state not like 'idle%' or state_change > now() - interval '3 s')`;
  return (await countRows(config, running, backend)) === 0;
}

/**
 * Frees its locks, and its place in the line for one. Left alone, each cut-off transaction in a line would
 * take the lock in its turn, and keep it until it timed out.
 */
export async function terminate(config: pg.ClientConfig, backend: Backend): Promise<void> {
  await countRows(config, `select pg_terminate_backend(pid) from ${THE_BACKEND}`, backend);
}

/** Gives null if the server cannot be asked. */
async function countRows(config: pg.ClientConfig, text: string, backend: Backend): Promise<number | null> {
  const client = new pg.Client({ ...config, connectionTimeoutMillis: 3 * SECOND, query_timeout: 2 * SECOND });
  try {
    await client.on('error', ignore).connect();
    return (await client.query(text, [backend.pid, backend.startedAt])).rowCount;
  } catch {
    return null;
  } finally {
    client.end().catch(ignore);
  }
}

/** For a client's error event. The query in flight rejects with the same error. Unheard, it would end the process. */
export function ignore(): void {}
