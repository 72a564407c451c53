import { addNudges } from '../../queues/producer.ts';
import { overdueChores } from '../core/duties.ts';
import { overdueChannels } from '../core/outbox.ts';
import { compactTallies } from '../core/tallies.ts';
import { countWebhookHours } from '../inbox/hours.ts';
import { overdueEvents, retrySpool, reviewInbox } from '../inbox/overdue.ts';
import { forgetOldCalls } from '../intake/budget.ts';
import { overduePolls } from '../intake/polls.ts';
import { overdueOrders, reviewOrders } from '../orders/overdue.ts';
import { overduePayments } from '../payments/overdue.ts';
import { reviewShopEvents } from '../payments/shop-events.ts';
import type { Context } from '../platform/context.ts';

/** Adds a job for whatever Postgres says is due, which is why any job may be lost. */
export async function sweep(ctx: Context): Promise<void> {
  const nudging = [
    overdueEvents,
    overdueOrders,
    overduePayments,
    overduePolls,
    overdueChannels,
    overdueChores,
  ].map((overdue) => async () => addNudges(ctx.queues, await overdue(ctx), ctx.now()));
  const failures: unknown[] = [];
  // A step that fails must not keep the others from running.
  for (const step of [
    ...nudging,
    reviewOrders,
    reviewInbox,
    reviewShopEvents,
    retrySpool,
    forgetOldCalls,
    compactTallies,
    countWebhookHours,
  ]) {
    await step(ctx).catch((error: unknown) => failures.push(error));
  }
  if (failures.length > 0) throw failures[0];
}
