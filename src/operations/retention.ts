import { sql } from 'kysely';
import { planDuty } from '../core/duties.ts';
import { firstIdAt } from '../inbox/events.ts';
import { lastWebhookAt } from '../inbox/queries.ts';
import { lastPoll } from '../intake/polls.ts';
import type { Context } from '../platform/context.ts';
import type { Database } from '../platform/database.ts';
import { HOUR, plus } from '../platform/time.ts';

// Small enough that no statement holds the table for long.
const BATCH = 5000;

/** Deletes old raw events, sent messages and finished polls. Orders, payments, history and cases are kept for good. */
export async function applyRetention({ db, settings, now, log, stopping }: Context): Promise<void> {
  const cutoff = plus(now(), -settings.retention);
  let events = 0;
  for (let deleted = BATCH; deleted === BATCH; events += deleted) {
    stopping.signal.throwIfAborted();
    deleted = await deleteOldEvents(db, cutoff);
  }
  await db.deleteFrom('outbox').where('sentAt', '<', cutoff).execute();
  const cursor = await lastPoll(db, 'complete');
  await db
    .deleteFrom('polls')
    .where('finishedAt', '<', cutoff)
    .where('id', '<', cursor?.id ?? 0)
    .execute();

  await planDuty(db, 'retention', plus(now(), Math.min(HOUR, settings.retention)));
  if (events > 0) log.info({ events }, 'deleted old events');
}

/** Spares unfinished work, and the last webhook, from which silence is counted. */
async function deleteOldEvents(db: Database, cutoff: Date): Promise<number> {
  const { numAffectedRows } = await sql`
    delete from inbox where id in (
      select id from inbox
      where id < ${firstIdAt(cutoff)} and state <> 'pending'
        and (source <> 'webhook' or received_at < ${await lastWebhookAt(db)})
        and (state = 'done' or not exists (
          select from cases where kind = 'event-unreadable' and status = 'open' and subject = inbox.id::text))
      limit ${BATCH})
  `.execute(db);
  return Number(numAffectedRows);
}
