import pg from 'pg';
import { SECOND } from '../time.ts';

// What can be asked and done, over a new connection, about the server's end of one that has gone silent.

/** A session on the server. The process id alone may be another's after a restart or a failover. */
export interface Backend {
  pid: number;
  startedAt: string;
}

/** In whole microseconds, which read the same under any session's settings. */
export const STARTED_AT = '(extract(epoch from backend_start) * 1e6)::bigint::text';

// Until then, the answer to its last statement may be on its way.
const IDLE_AFTER = "interval '3 s'";

/** `idle` includes gone. If the question fails too, the server may only be slow, and the answer is `busy`. */
export async function activityOf(config: pg.ClientConfig, pid: number): Promise<'idle' | 'in-line' | 'busy'> {
  const running = await rowsOf<{ in_line: boolean | null }>(
    config,
    `select wait_event_type = 'Lock' as in_line from pg_stat_activity
      where pid = $1 and (state not like 'idle%' or state_change > now() - ${IDLE_AFTER})`,
    [pid],
  );
  if (running?.length === 0) return 'idle';
  return running?.[0]?.in_line ? 'in-line' : 'busy';
}

/**
 * Cancels Vigia's statements that wait for this session's rows, directly or not. Any that was cut off with it would
 * take the rows in its turn, and keep them until it was noticed. Nothing shows which were, but theirs all began
 * before the cut. The newest goes first, since cancelling one lets those behind it move up.
 */
export async function cancelLine(config: pg.ClientConfig, { pid, startedAt }: Backend): Promise<void> {
  await rowsOf(
    config,
    `with recursive waiters as materialized (
        select pid, pg_blocking_pids(pid) as blockers from pg_stat_activity where wait_event_type = 'Lock'),
      line (pid) as (
        select pid from pg_stat_activity where pid = $1 and ${STARTED_AT} = $2
        union select waiters.pid from line join waiters on line.pid = any(blockers))
      select pg_cancel_backend(pid) from line join pg_stat_activity using (pid)
      where pid <> $1 and wait_event in ('tuple', 'transactionid') and state_change < now() - ${IDLE_AFTER}
        and application_name = current_setting('application_name') and usename = session_user
      order by state_change desc`,
    [pid, startedAt],
  );
}

/** Frees its locks, and its place in the line for one. */
export async function terminate(config: pg.ClientConfig, { pid, startedAt }: Backend): Promise<void> {
  // Ending the wait for a synchronous replica would show a commit that the replica lacks.
  await rowsOf(
    config,
    `select pg_terminate_backend(pid) from pg_stat_activity
      where pid = $1 and ${STARTED_AT} = $2 and wait_event is distinct from 'SyncRep'`,
    [pid, startedAt],
  );
}

/** Gives nothing if the server cannot be asked. */
async function rowsOf<Row extends pg.QueryResultRow>(
  config: pg.ClientConfig,
  text: string,
  values: unknown[],
): Promise<Row[] | undefined> {
  const client = new pg.Client({ ...config, connectionTimeoutMillis: 3 * SECOND, query_timeout: 2 * SECOND });
  try {
    await client.on('error', ignore).connect();
    return (await client.query<Row>(text, values)).rows;
  } catch {
    return undefined;
  } finally {
    client.end().catch(ignore);
  }
}

/** For a client's error event. The query in flight rejects with the same error. Unheard, it would end the process. */
export function ignore(): void {}
