import { reportLateness } from '../../cases/lateness.ts';
import { type Context, nextStep } from '../../platform/context.ts';
import { plus } from '../../platform/time.ts';
import { tickNudge } from '../../work/periodic.ts';
import { addOverdue } from '../../work/sweep.ts';
import { BATCH_SIZE, normalizeNudges } from './events.ts';
import { oldestPending } from './queries.ts';

// While jobs are waiting, most pending rows are in them, and adding them all again would double the
// backlog. Only the oldest batch is added then, so that a lost one still cannot starve.
export async function nudgeOverdueEvents(ctx: Context): Promise<void> {
  const { db, queues, settings, now } = ctx;
  const busy = (await queues.normalize.count()) + (await queues.upsert.count()) > 0;
  const limit = busy ? BATCH_SIZE : 250 * BATCH_SIZE;
  const events = await oldestPending(db, plus(now(), -settings.timings.sweep.interval), limit);
  // With more behind these, the workers would stand idle from their last job until the next sweep.
  const again = events.length === limit ? [tickNudge('sweep', nextStep(ctx))] : [];
  await addOverdue(ctx, [...normalizeNudges(events), ...again]);
}

export async function reviewInbox(ctx: Context): Promise<void> {
  const [oldest] = await oldestPending(ctx.db, ctx.now(), 1);
  await reportLateness(ctx, { kind: 'inbox-stuck', subject: 'inbox' }, oldest?.receivedAt);
}
