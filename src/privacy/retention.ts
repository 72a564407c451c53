import { sql } from 'kysely';
import { firstIdAt } from '../orders/inbox/events.ts';
import { lastWebhookAt } from '../orders/inbox/queries.ts';
import { IS_DEALT_WITH } from '../orders/inbox/reprocess.ts';
import { lastPoll } from '../orders/intake/poll-store.ts';
import { forgetUploads } from '../payments/statements/overdue.ts';
import type { Context } from '../platform/context.ts';
import type { Database } from '../platform/db/database.ts';
import { forgetOldEntries } from '../platform/journal/journal.ts';
import { HOUR, plus } from '../platform/time.ts';
import { forgetProcesses } from '../work/processes.ts';
import { planTask } from '../work/scheduled-tasks.ts';
import { expirePersonalData } from './expire.ts';

// Small enough that no statement holds the table for long.
const BATCH = 5000;

/** Deletes old raw events, sent messages and finished polls. Orders, payments, history and cases are kept, less their personal data if that has a limit. */
export async function applyRetention(ctx: Context): Promise<void> {
  const { db, settings, now, log, stopping } = ctx;
  const cutoff = plus(now(), -settings.retention);
  async function deleteAll(deleteSome: (db: Database, cutoff: Date) => Promise<number>): Promise<number> {
    let count = 0;
    for (let deleted = BATCH; deleted === BATCH; count += deleted) {
      stopping.signal.throwIfAborted();
      deleted = await deleteSome(db, cutoff);
    }
    return count;
  }
  const events = await deleteAll(deleteOldEvents);
  await deleteAll(deleteSentMessages);
  await forgetProcesses(db);
  await deleteAll(() => forgetOldEntries(db, BATCH));
  await forgetUploads(ctx, cutoff);
  const cursor = await lastPoll(db, 'complete');
  await db
    .deleteFrom('polls')
    .where('finishedAt', '<', cutoff)
    .where('id', '<', cursor?.id ?? 0)
    .execute();

  const { personalDataRetention: kept } = settings;
  const hasMore = kept !== undefined && (await expirePersonalData(ctx, plus(now(), -kept)));

  const wait = hasMore ? 0 : Math.min(HOUR, settings.retention, kept ?? HOUR);
  await planTask(db, 'retention', plus(now(), wait));
  if (events > 0) log.info({ events }, 'deleted old events');
}

/** Spares unfinished work, and the last webhook, from which silence is counted. */
async function deleteOldEvents(db: Database, cutoff: Date): Promise<number> {
  const { numAffectedRows } = await sql`
    delete from inbox where id in (
      select id from inbox
      where id < ${firstIdAt(cutoff)} and state <> 'pending'
        and (source <> 'webhook' or received_at < ${await lastWebhookAt(db)})
        and ${IS_DEALT_WITH}
      limit ${BATCH})
  `.execute(db);
  return Number(numAffectedRows);
}

async function deleteSentMessages(db: Database, cutoff: Date): Promise<number> {
  const { numAffectedRows } = await sql`
    delete from outbox where id = any(array(select id from outbox where sent_at < ${cutoff} order by sent_at limit ${BATCH}))
  `.execute(db);
  return Number(numAffectedRows);
}
