import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Context } from '../../platform/context.ts';
import { transact } from '../../platform/db/transaction.ts';
import { latest, SECOND } from '../../platform/time.ts';
import type { RawEvent } from '../../ports/order-source.ts';
import { requestPoll } from '../../work/scheduled-tasks.ts';
import { work } from '../../work/work.ts';
import { batchName, normalizeNudges, storeEvents } from './events.ts';
import { recountFrom } from './hours.ts';

const spooledEvent = z.object({
  id: z.string(),
  receivedAt: z.string(),
  base64: z.string(),
  traceparent: z.string().nullish(),
});

/** A webhook body that waits in Redis because Postgres did not take it. */
type SpooledEvent = z.infer<typeof spooledEvent>;

export const unspooling = work({
  kind: 'unspool',
  queue: 'spool',
  job: z.object({ events: z.array(spooledEvent) }),
  name: ({ events }) => batchName(events.map(({ id }) => id)),
  run: (ctx, { events }) =>
    unspool(ctx, events).catch(async (error: unknown) => {
      // However long the spool, a Postgres that is still down is tried only twice a second.
      await sleep(SECOND / 2);
      throw error;
    }),
});

// A full Redis hands out no job, and so could never be emptied. This counts what the spool holds.
const BYTES_KEY = 'vigia:spool-bytes';

// What Redis keeps for a job and an event, beside the body.
const bytesOf = (events: readonly SpooledEvent[]): number =>
  events.reduce((sum, { base64 }) => sum + Math.ceil(1.2 * base64.length) + 100, 1000);

/** Keeps webhooks in Redis until Postgres is back. Throws if the spool is full. */
export async function spool({ queues, redis, settings }: Context, raw: readonly RawEvent[]): Promise<void> {
  const events = raw.map(({ id, receivedAt, body, traceparent }) => ({
    id,
    traceparent,
    receivedAt: receivedAt.toISOString(),
    base64: body.toString('base64'),
  }));
  const bytes = bytesOf(events);
  if ((await redis.incrby(BYTES_KEY, bytes)) > settings.redis.spoolBytes) {
    await redis.decrby(BYTES_KEY, bytes);
    throw new Error('the spool is full');
  }
  await queues.spool.add(unspooling.name({ events }), { events });
}

/** Whether an ordinary webhook would still fit. */
export async function spoolHasRoom({ redis, settings }: Context): Promise<boolean> {
  return Number(await redis.get(BYTES_KEY)) + 4096 < settings.redis.spoolBytes;
}

export async function tendSpool({ queues, redis }: Context): Promise<void> {
  // BullMQ fails a job for good once its workers have died often enough, whatever its attempts.
  await queues.spool.retryJobs({ state: 'failed' });
  // A process that dies between a job and its count leaves the count wrong.
  if ((await queues.spool.getJobCountByTypes('waiting', 'active', 'delayed')) === 0)
    await redis.del(BYTES_KEY);
}

export function rawEventOf({ id, receivedAt, base64, traceparent }: SpooledEvent): RawEvent {
  return {
    id,
    source: 'webhook',
    receivedAt: new Date(receivedAt),
    body: Buffer.from(base64, 'base64'),
    traceparent,
  };
}

/** Moves them to the inbox under their original time. */
async function unspool(ctx: Context, spooled: readonly SpooledEvent[]): Promise<void> {
  const events = spooled.map(rawEventOf);
  await transact(ctx, async (tx) => {
    await storeEvents(tx.db, events);
    await recountFrom(tx.db, events[0]?.receivedAt ?? tx.now);
    tx.nudges.push(...normalizeNudges(events));
    // Redis may have lost others, or refused them.
    await requestPoll(tx);
  });
  await ctx.redis.decrby(BYTES_KEY, bytesOf(spooled));
}

/** A webhook that is still in the spool is a sign of life too. */
export async function lastSpooledAt({ queues }: Context): Promise<Date | undefined> {
  const jobs = await queues.spool.getJobs(['waiting', 'active', 'delayed'], 0, 0);
  const [first, ...others] = jobs
    .flatMap((job): SpooledEvent[] => job?.data.events ?? [])
    .map(({ receivedAt }) => new Date(receivedAt));
  return first && latest(first, ...others);
}

/** Why the inbox refuses spooled webhooks, if it has refused one that was tried after `time`. */
export async function unspoolProblem({ queues }: Context, time: Date): Promise<string | undefined> {
  const jobs = await queues.spool.getJobs(['waiting', 'active', 'delayed'], 0, 0);
  return jobs.find((job) => job?.failedReason && (job.processedOn ?? 0) > time.getTime())?.failedReason;
}
