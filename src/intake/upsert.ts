import type { Reading } from '../../queues/names.ts';
import type { Observation } from '../core/observation.ts';
import { markDone, markUnreadable } from '../inbox/events.ts';
import { upsertOrders } from '../orders/upsert.ts';
import type { Context } from '../platform/context.ts';
import { isDataError } from '../platform/database.ts';
import { describeError } from '../platform/text.ts';
import { transact } from '../platform/transaction.ts';

/** Merges a batch into its orders and marks its inbox rows done, in one transaction. */
export async function upsert(ctx: Context, readings: readonly Reading<Observation>[]): Promise<void> {
  const observations = readings.flatMap(({ observation }) => observation ?? []);
  const eventIds = readings.map(({ eventId }) => eventId);
  try {
    await transact(ctx, async (tx) => {
      await upsertOrders(tx, observations);
      await markDone(tx, eventIds);
    });
  } catch (error) {
    const [only, ...others] = readings;
    if (!only || !isDataError(error)) throw error;
    if (others.length === 0) {
      const details = {
        problem: `Postgres refused it (${describeError(error)})`,
        code: only.observation?.code,
      };
      return transact(ctx, (tx) => markUnreadable(tx, only.eventId, details));
    }
    // One event that Postgres refuses must not take its batch down with it, sweep after sweep.
    for (const reading of readings) await upsert(ctx, [reading]);
  }
}
