import type { SpooledEvent } from '../../queues/names.ts';
import { requestPoll } from '../core/duties.ts';
import type { Context } from '../platform/context.ts';
import { latest } from '../platform/time.ts';
import { transact } from '../platform/transaction.ts';
import { type InboxEvent, normalizeNudges, storeEvents } from './events.ts';
import { recountFrom } from './hours.ts';

/** Keeps webhooks in Redis until Postgres is back. */
export async function spool({ queues }: Context, events: readonly InboxEvent[]): Promise<void> {
  await queues.spool.add(`${events.length} from ${events[0]?.id}`, {
    events: events.map(({ id, receivedAt, body }) => ({
      id,
      receivedAt: receivedAt.toISOString(),
      base64: body.toString('base64'),
    })),
  });
}

/** Moves them to the inbox under their original time. */
export async function unspool(ctx: Context, spooled: readonly SpooledEvent[]): Promise<void> {
  const events = spooled.map(
    ({ id, receivedAt, base64 }): InboxEvent => ({
      id,
      source: 'webhook',
      receivedAt: new Date(receivedAt),
      body: Buffer.from(base64, 'base64'),
    }),
  );
  await transact(ctx, async (tx) => {
    await storeEvents(tx.db, events);
    await recountFrom(tx.db, events[0]?.receivedAt ?? tx.now);
    tx.nudges.push(...normalizeNudges(events));
    // Redis may have lost others, or refused them.
    await requestPoll(tx);
  });
}

/** A webhook that is still in the spool is a sign of life too. */
export async function lastSpooledAt({ queues }: Context): Promise<Date | undefined> {
  const jobs = await queues.spool.getJobs(['waiting', 'active', 'delayed'], 0, 0);
  const [first, ...others] = jobs
    .flatMap((job) => job?.data.events ?? [])
    .map(({ receivedAt }) => new Date(receivedAt));
  return first && latest(first, ...others);
}
