import type { Selectable } from 'kysely';
import { lastWebhookAt } from '../inbox/queries.ts';
import type { Database } from '../platform/database.ts';
import type { SilencesTable } from '../platform/tables.ts';
import type { Tx } from '../platform/transaction.ts';

/** One episode: from the last webhook before it, to the first one after. */
export type Silence = Selectable<SilencesTable>;

/** Notes a run, and makes any other scheduler's run wait for this one. */
export async function lockWatchdog(tx: Tx): Promise<void> {
  await tx.db
    .insertInto('watchdog')
    .values({ watchingSince: tx.now, lastRunAt: tx.now })
    .onConflict((conflict) => conflict.column('singleton').doUpdateSet({ lastRunAt: tx.now }))
    .execute();
}

export function readWatchdog(db: Database): Promise<{ watchingSince: Date; lastRunAt: Date } | undefined> {
  return db.selectFrom('watchdog').select(['watchingSince', 'lastRunAt']).executeTakeFirst();
}

/** Before any webhook, silence counts from the first start. */
export async function silentSince(db: Database, now: Date): Promise<Date> {
  return (await lastWebhookAt(db)) ?? (await readWatchdog(db))?.watchingSince ?? now;
}

export function openSilence(db: Database): Promise<Silence | undefined> {
  return db.selectFrom('silences').selectAll().where('closed', '=', false).executeTakeFirst();
}

export async function beginSilence(tx: Tx, since: Date): Promise<void> {
  await tx.db.insertInto('silences').values({ since, noticedAt: tx.now }).execute();
}

export async function endSilence(
  tx: Tx,
  since: Date,
  end: Pick<Silence, 'endedAt' | 'closed'>,
): Promise<void> {
  await tx.db.updateTable('silences').set(end).where('since', '=', since).execute();
}
