import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { transact } from '../../platform/db/transaction.ts';
import type { Observation } from '../../ports/observation.ts';
import type { RawEvent } from '../../ports/order-source.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { work } from '../../work/work.ts';
import { batchName, isAnyPending, markUnreadable, NORMALIZE, readPending } from '../inbox/events.ts';
import { oldestPending } from '../inbox/queries.ts';
import type { Reading } from './upsert.ts';
import { upsertOrders } from './upsert.ts';

// Upsert's jobs carry whole orders, so they are few and of a bounded size. A backlog waits in Postgres.
const MAX_WAITING = 12;
const MAX_JOB_BYTES = 256 * 1024;

export const normalizing = work({
  ...NORMALIZE,
  feeds: 'upsert',
  async next({ db, now }) {
    const [oldest] = await oldestPending(db, now(), 1);
    return oldest && { name: oldest.id, dueAt: oldest.receivedAt };
  },
  isStuck: ({ db }, { eventIds }) => isAnyPending(db, eventIds),
  run: (ctx, { eventIds }) => normalizeEvents(ctx, eventIds),
});

/** An order that is too large for Redis, or whose job has failed, is named by its event, which upsert reads for itself. */
const batch = z.object({
  readings: z.array(z.object({ eventId: z.guid(), observation: z.custom<Observation | null>() })),
  largeEventIds: z.array(z.guid()).optional(),
});

type Batch = z.infer<typeof batch>;

const eventIdsOf = ({ readings, largeEventIds = [] }: Batch): string[] => [
  ...readings.map(({ eventId }) => eventId),
  ...largeEventIds,
];

export const upserting = work({
  kind: 'upsert',
  queue: 'upsert',
  job: batch,
  name: (job) => batchName(eventIdsOf(job)),
  isStuck: ({ db }, job) => isAnyPending(db, eventIdsOf(job)),
  async run(ctx, { readings, largeEventIds = [] }) {
    await upsertOrders(ctx, readings).catch(async (error: unknown) => {
      // This job holds customers' details, so Redis drops it. One with only ids takes its place, and is listed if it fails too.
      const byId = { readings: [], largeEventIds: readings.map(({ eventId }) => eventId) };
      await ctx.queues.upsert.add(batchName(byId.largeEventIds), byId);
      throw error;
    });
    await upsertEvents(ctx, largeEventIds);
  },
});

/** Reads inbox rows and merges them here, with no job between the two. */
export async function upsertEvents(ctx: Runtime, eventIds: readonly string[]): Promise<void> {
  for await (const events of readPending(ctx.db, eventIds))
    await upsertOrders(ctx, await readingsOf(ctx, events));
}

/** Reads inbox rows and hands what they say to upsert. An unreadable one is set aside and holds up no other. */
async function normalizeEvents(ctx: Runtime, eventIds: readonly string[]): Promise<void> {
  for await (const events of readPending(ctx.db, eventIds)) {
    for (const job of inJobs(await readingsOf(ctx, events))) {
      while ((await ctx.queues.upsert.count()) >= MAX_WAITING)
        await sleep(20, undefined, { signal: ctx.stopping.signal });
      await ctx.queues.upsert.add(
        upserting.name(job),
        job,
        job.readings.length > 0 ? { removeOnFail: true } : {},
      );
    }
  }
}

export async function readingsOf(ctx: Runtime, events: readonly RawEvent[]): Promise<Reading[]> {
  const readings: Reading[] = [];
  for (const event of events) {
    const read = ctx.systems.orderSource.readEvent(event);
    if (read.kind === 'unreadable') {
      const { codes } = ctx.systems.orderSource.skimEvent(event);
      await transact(ctx, (tx) =>
        markUnreadable(tx, event.id, codes, { problem: read.problem, code: read.code }),
      );
    } else {
      const traceparent = event.traceparent ?? undefined;
      const observation = read.kind === 'order' ? { ...read.observation, traceparent } : null;
      readings.push({ eventId: event.id, observation });
    }
  }
  return readings;
}

/** Halves a batch until each part fits. */
function inJobs(readings: Reading[]): Batch[] {
  const [first] = readings;
  if (!first) return [];
  if (Buffer.byteLength(JSON.stringify(readings)) <= MAX_JOB_BYTES) return [{ readings }];
  if (readings.length === 1) return [{ readings: [], largeEventIds: [first.eventId] }];
  const half = Math.ceil(readings.length / 2);
  return [...inJobs(readings.slice(0, half)), ...inJobs(readings.slice(half))];
}
