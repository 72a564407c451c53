import { type Selectable, sql } from 'kysely';
import type { Nudge } from '../../queues/producer.ts';
import { inBatches } from '../platform/batches.ts';
import type { Context } from '../platform/context.ts';
import type { Database } from '../platform/database.ts';
import { Stuck } from '../platform/stuck.ts';
import type { OutboxTable } from '../platform/tables.ts';
import { backoff, plus, SECOND } from '../platform/time.ts';
import type { Tx } from '../platform/transaction.ts';

export type Message = Selectable<OutboxTable>;

/** Messages of one topic go out in the order in which they were posted. */
export interface Posting {
  channel: string;
  topic: string;
  payload: object;
}

export const SEND_TIMEOUT = 10 * SECOND;

/** Stores messages with the change that caused them. Each is then sent at least once. */
export async function post(tx: Tx, postings: readonly Posting[]): Promise<void> {
  for (const batch of inBatches(postings, 1000)) {
    const rows = batch.map(({ channel, topic, payload }) => ({
      channel,
      topic,
      payload: JSON.stringify(payload),
      createdAt: tx.now,
      dueAt: tx.now,
    }));
    await tx.db.insertInto('outbox').values(rows).execute();
  }
  tx.nudges.push(...[...new Set(postings.map(({ channel }) => channel))].map(notifyNudge));
}

/**
 * Sends messages as one delivery, unless another worker already has them. `send` gives the reason
 * for a failure, or nothing; after a failure they fall due again, later each time.
 */
export async function deliver(
  ctx: Context,
  messages: readonly Message[],
  send: () => Promise<string | undefined>,
): Promise<void> {
  const ids = messages.map(({ id }) => id);
  const attempts = await lease(ctx, ids);
  if (attempts === undefined) return;

  const failure = await send();
  const { sweepInterval } = ctx.settings;
  const retryAt = plus(ctx.now(), backoff(attempts, sweepInterval / 2, 30 * sweepInterval));
  await ctx.db
    .updateTable('outbox')
    .set(failure ? { dueAt: retryAt, lastError: failure } : { dueAt: null, sentAt: ctx.now() })
    .where((eb) => eb('id', '=', eb.fn.any(eb.val(ids))))
    .where('sentAt', 'is', null)
    .execute();
  if (failure) throw new Stuck(`${messages[0]?.channel} did not take a message: ${failure}`);
}

async function lease(ctx: Context, ids: number[]): Promise<number | undefined> {
  const leased = await ctx.db
    .updateTable('outbox')
    .set((eb) => ({ dueAt: plus(ctx.now(), 2 * SEND_TIMEOUT), attempts: eb('attempts', '+', 1) }))
    .where((eb) => eb('id', '=', eb.fn.any(eb.val(ids))))
    .where('dueAt', '<=', ctx.now())
    .returning('attempts')
    .execute();
  return leased.length === 0 ? undefined : Math.max(...leased.map(({ attempts }) => attempts));
}

/** The due messages that no earlier one of their topic is holding back. */
export function nextOfEachTopic({ db, now }: Context, channel: string, limit: number): Promise<Message[]> {
  return db
    .selectFrom('outbox')
    .selectAll()
    .where('channel', '=', channel)
    .where('dueAt', '<=', now())
    .where(
      sql<boolean>`id = (select min(id) from outbox earlier
        where earlier.channel = outbox.channel and earlier.topic = outbox.topic and earlier.sent_at is null)`,
    )
    .orderBy('dueAt')
    .limit(limit)
    .execute();
}

export function oldestUnsent(db: Database, channel: string): Promise<Message | undefined> {
  const unsent = db.selectFrom('outbox').where('channel', '=', channel).where('dueAt', 'is not', null);
  return unsent.selectAll().orderBy('createdAt').limit(1).executeTakeFirst();
}

export async function overdueChannels(ctx: Context): Promise<Nudge[]> {
  const rows = await ctx.db
    .selectFrom('outbox')
    .select('channel')
    .distinct()
    .where('dueAt', '<=', ctx.now())
    .execute();
  return rows.map(({ channel }) => notifyNudge(channel));
}

function notifyNudge(channel: string): Nudge {
  return { queue: 'notify', name: channel, data: { channel } };
}
