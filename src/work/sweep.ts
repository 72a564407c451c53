import { tickNudge } from '../../queues/producer.ts';
import { reviewPaymentsHold } from '../cases/holds.ts';
import { overdueChannels } from '../cases/outbox.ts';
import { countWebhookHours } from '../orders/inbox/hours.ts';
import { overdueEvents, reviewInbox } from '../orders/inbox/overdue.ts';
import { closeCasesOfReadEvents } from '../orders/inbox/reprocess.ts';
import { tendSpool } from '../orders/inbox/spool.ts';
import { forgetOldCalls } from '../orders/intake/budget.ts';
import { overduePolls } from '../orders/intake/poll-store.ts';
import { overdueOrders, reviewOrders } from '../orders/overdue.ts';
import { overduePayments } from '../payments/overdue.ts';
import { reviewShopEvents } from '../payments/send-shop-events.ts';
import { overdueUploads, reviewUploads } from '../payments/statements/overdue.ts';
import { type Context, nextStep } from '../platform/context.ts';
import { compactCounts } from '../platform/rows/state-counts.ts';
import { followRewind } from '../recovery/follow-up.ts';
import { tidyFailedJobs } from './failed-jobs.ts';
import { overdueChores } from './scheduled-tasks.ts';

/** Adds a job for whatever Postgres says is due, which is why any job may be lost. */
export async function sweep(ctx: Context): Promise<void> {
  const nudging = [
    overdueEvents,
    overdueOrders,
    overduePayments,
    overduePolls,
    overdueChannels,
    overdueChores,
    overdueUploads,
  ].map((overdue) => async () => {
    const allFitted = await ctx.addNudges(await overdue(ctx));
    // A queue that is full may empty well before the next sweep.
    if (!allFitted) ctx.nudge([tickNudge('sweep', nextStep(ctx))]);
  });
  const failures: unknown[] = [];
  // A step that fails must not keep the others from running.
  for (const step of [
    followRewind,
    ...nudging,
    reviewOrders,
    reviewPaymentsHold,
    reviewInbox,
    reviewShopEvents,
    reviewUploads,
    closeCasesOfReadEvents,
    tendSpool,
    tidyFailedJobs,
    forgetOldCalls,
    compactCounts,
    countWebhookHours,
  ]) {
    await step(ctx).catch((error: unknown) => failures.push(error));
  }
  if (failures.length > 0) throw failures[0];
}
