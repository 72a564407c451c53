import { createHash, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import type { Database } from '../../platform/db/database.ts';
import { MINUTE, SECOND } from '../../platform/time.ts';
import type { HeldLock } from '../../ports/erp.ts';

// A connector's lock is a row with a lease, on Postgres's clock. It needs no session and keeps no connection, so it
// works behind a pooler, and in a command that has a single connection.

const ASK_EVERY = SECOND / 20;

/** Waits for the lock while `isWanted`, and for at most a minute or two leases. `timeout` is that of a call. */
export async function takeLock(
  db: Database,
  given: string,
  timeout: number,
  isWanted: () => boolean,
): Promise<HeldLock | undefined> {
  // A name may hold a customer's tax number.
  const [name, holder] = [createHash('sha256').update(given).digest('hex'), randomUUID()];
  // A dead process's last call may still be at work in the ERP, so its lock outlasts that call.
  const lease = timeout + 2 * SECOND;
  const until = sql`clock_timestamp() + ${lease} * interval '1 ms'`;

  async function take(): Promise<boolean> {
    const { rows } = await sql`
      insert into connector_locks (name, holder, held_until) values (${name}, ${holder}, ${until})
      on conflict (name) do update set holder = excluded.holder, held_until = excluded.held_until
      where connector_locks.held_until < clock_timestamp() returning name`.execute(db);
    return rows.length > 0;
  }

  async function renew(): Promise<boolean> {
    const { rows } = await sql`
      update connector_locks set held_until = ${until} where name = ${name} and holder = ${holder} returning name`.execute(
      db,
    );
    return rows.length > 0;
  }

  const giveUpAt = performance.now() + Math.max(MINUTE, 2 * lease);
  while (!(await take())) {
    await sleep(ASK_EVERY * (1 + Math.random()));
    if (!isWanted() || performance.now() > giveUpAt) return undefined;
  }

  const renewal = setInterval(() => void Promise.allSettled([renew()]), SECOND).unref();
  return {
    renew,
    async release() {
      clearInterval(renewal);
      // If this fails, the lease frees it.
      await Promise.allSettled([
        sql`delete from connector_locks where name = ${name} and holder = ${holder}`.execute(db),
      ]);
    },
  };
}
