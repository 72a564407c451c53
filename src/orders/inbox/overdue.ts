import type { Nudge } from '../../../queues/producer.ts';
import { reportLateness } from '../../cases/lateness.ts';
import type { Context } from '../../platform/context.ts';
import { plus } from '../../platform/time.ts';
import { BATCH_SIZE, normalizeNudges } from './events.ts';
import { pendingSince } from './queries.ts';

// While jobs are waiting, most pending rows are in them, and adding them all again would double the
// backlog. Only the oldest batch is added then, so that a lost one still cannot starve.
export async function overdueEvents({ db, queues, settings, now }: Context): Promise<Nudge[]> {
  const busy = (await queues.normalize.count()) + (await queues.upsert.count()) > 0;
  const limit = busy ? BATCH_SIZE : 250 * BATCH_SIZE;
  return normalizeNudges(await pendingSince(db, plus(now(), -settings.timings.sweep.interval), limit));
}

export async function reviewInbox(ctx: Context): Promise<void> {
  const [oldest] = await pendingSince(ctx.db, ctx.now(), 1);
  await reportLateness(ctx, { kind: 'inbox-stuck', subject: 'inbox' }, oldest?.receivedAt);
}
