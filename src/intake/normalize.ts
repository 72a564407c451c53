import { setTimeout as sleep } from 'node:timers/promises';
import type { Reading } from '../../queues/names.ts';
import { readEvent } from '../adapters/pied/events.ts';
import type { Observation } from '../core/observation.ts';
import { markUnreadable, readPending } from '../inbox/events.ts';
import type { Context } from '../platform/context.ts';
import { transact } from '../platform/transaction.ts';

// Upsert's jobs carry whole orders. A job here ends only once they are few, so a backlog waits in Postgres.
const MAX_WAITING = 50;

/** Reads inbox rows and hands what they say to upsert. An unreadable one is set aside and holds up no other. */
export async function normalize(ctx: Context, eventIds: readonly string[]): Promise<void> {
  for await (const events of readPending(ctx.db, eventIds)) {
    const read = events.map((event) => ({
      eventId: event.id,
      ...readEvent(event, ctx.settings.calendar.zone),
    }));
    const readings = read
      .filter((event) => event.kind !== 'unreadable')
      .map(
        (event): Reading<Observation> => ({
          eventId: event.eventId,
          observation: event.kind === 'order' ? event.observation : null,
        }),
      );
    if (readings.length > 0)
      await ctx.queues.upsert.add(`${readings.length} from ${readings[0]?.eventId}`, { readings });

    for (const { eventId, problem, code } of read.filter((event) => event.kind === 'unreadable')) {
      await transact(ctx, (tx) => markUnreadable(tx, eventId, { problem, code }));
    }
  }
  while ((await ctx.queues.upsert.count()) >= MAX_WAITING)
    await sleep(100, undefined, { signal: ctx.stopping.signal });
}
