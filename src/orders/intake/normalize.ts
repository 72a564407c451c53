import { setTimeout as sleep } from 'node:timers/promises';
import type { Payloads, Reading } from '../../../queues/names.ts';
import type { Runtime } from '../../calls/runtime.ts';
import { transact } from '../../platform/db/transaction.ts';
import type { Observation } from '../../ports/observation.ts';
import type { RawEvent } from '../../ports/order-source.ts';
import { markUnreadable, readPending } from '../inbox/events.ts';

// Upsert's jobs carry whole orders, so they are few and of a bounded size. A backlog waits in Postgres.
const MAX_WAITING = 12;
const MAX_JOB_BYTES = 256 * 1024;

/** Reads inbox rows and hands what they say to upsert. An unreadable one is set aside and holds up no other. */
export async function normalizeEvents(ctx: Runtime, eventIds: readonly string[]): Promise<void> {
  for await (const events of readPending(ctx.db, eventIds)) {
    for (const job of inJobs(await readingsOf(ctx, events))) {
      while ((await ctx.queues.upsert.count()) >= MAX_WAITING)
        await sleep(20, undefined, { signal: ctx.stopping.signal });
      const ids = [...job.readings.map(({ eventId }) => eventId), ...(job.largeEventIds ?? [])];
      await ctx.queues.upsert.add(`${ids.length} from ${ids[0]}`, job);
    }
  }
}

export async function readingsOf(ctx: Runtime, events: readonly RawEvent[]): Promise<Reading<Observation>[]> {
  const readings: Reading<Observation>[] = [];
  for (const event of events) {
    const read = ctx.systems.orderSource.readEvent(event);
    if (read.kind === 'unreadable')
      await transact(ctx, (tx) => markUnreadable(tx, event.id, { problem: read.problem, code: read.code }));
    else readings.push({ eventId: event.id, observation: read.kind === 'order' ? read.observation : null });
  }
  return readings;
}

/** Halves a batch until each part fits. */
function inJobs(readings: Reading<Observation>[]): Payloads['upsert'][] {
  const [first] = readings;
  if (!first) return [];
  if (Buffer.byteLength(JSON.stringify(readings)) <= MAX_JOB_BYTES) return [{ readings }];
  if (readings.length === 1) return [{ readings: [], largeEventIds: [first.eventId] }];
  const half = Math.ceil(readings.length / 2);
  return [...inJobs(readings.slice(0, half)), ...inJobs(readings.slice(half))];
}
