import { CHORES } from '../../queues/names.ts';
import { addNudges, type Nudge } from '../../queues/producer.ts';
import { closeCases, openCaseOnce } from '../cases/cases.ts';
import { readDuties } from '../core/duties.ts';
import { overdueChannels } from '../core/outbox.ts';
import { compactTallies } from '../core/tallies.ts';
import { BATCH_SIZE, normalizeNudges } from '../inbox/events.ts';
import { countWebhookHours } from '../inbox/hours.ts';
import { pendingSince } from '../inbox/queries.ts';
import { forgetOldCalls } from '../intake/budget.ts';
import { overduePolls } from '../intake/polls.ts';
import { overdueOrders, reviewOrders } from '../orders/overdue.ts';
import { overduePayments } from '../payments/overdue.ts';
import { reviewShopEvents } from '../payments/shop-events.ts';
import type { Context } from '../platform/context.ts';
import { plus } from '../platform/time.ts';
import { transact } from '../platform/transaction.ts';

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

// While jobs are waiting, most pending rows are in them, and adding them all again would double the
// backlog. Only the oldest batch is added then, so that a lost one still cannot starve.
async function overdueEvents({ db, queues, settings, now }: Context): Promise<Nudge[]> {
  const busy = (await queues.normalize.count()) + (await queues.upsert.count()) > 0;
  const limit = busy ? BATCH_SIZE : 250 * BATCH_SIZE;
  return normalizeNudges(await pendingSince(db, plus(now(), -settings.sweepInterval), limit));
}

// A chore that was never planned runs at once, and plans itself.
async function overdueChores({ db, now }: Context): Promise<Nudge[]> {
  const duties = await readDuties(db);
  return CHORES.map(
    (chore) =>
      ({ queue: 'chores', name: chore, data: { chore }, dueAt: duties[chore] ?? new Date(0) }) as const,
  ).filter(({ dueAt }) => dueAt <= now());
}

async function reviewInbox(ctx: Context): Promise<void> {
  const [oldest] = await pendingSince(ctx.db, plus(ctx.now(), -ctx.settings.erp.stuckAfter), 1);
  const key = { kind: 'inbox-stuck', subject: 'inbox' } as const;
  await transact(ctx, (tx) =>
    oldest
      ? openCaseOnce(tx, { ...key, details: { since: oldest.receivedAt.toISOString() } }, oldest.receivedAt)
      : closeCases(tx, [key]),
  );
}

// BullMQ fails a job for good once its workers have died often enough, whatever its attempts.
async function retrySpool({ queues }: Context): Promise<void> {
  await queues.spool.retryJobs({ state: 'failed' });
}
