import type { Monitor } from '../../cases/monitor.ts';
import type { Context } from '../../platform/context.ts';
import { HOUR, msBetween } from '../../platform/time.ts';
import { readStandstills, standstillsIn } from '../../work/standstills.ts';
import { POLL_FAILING, type PollFailure } from './cases.ts';
import type { Poll } from './poll-store.ts';
import { FAILING } from './read-page.ts';

// Twice what reading all of a 21,000-order account takes inside the budget, at 300 ms a page.
const ENDLESS = 12 * HOUR;

export const pollMonitor: Monitor<PollFailure> = {
  kind: POLL_FAILING,
  async see(ctx, told) {
    const troubles = [];
    for (const poll of await ctx.db
      .selectFrom('polls')
      .selectAll()
      .where('finishedAt', 'is', null)
      // A proof says itself that PIED gave it no listing.
      .where('reason', '<>', 'proof')
      .execute()) {
      const details = await failureOf(ctx, poll);
      // One good page is no recovery: the case of a poll ends when that poll does.
      const hasCase = told.some(
        ({ subject, openedAt }) => subject === poll.purpose && openedAt >= poll.startedAt,
      );
      if (details || hasCase)
        troubles.push({ subject: poll.purpose, details: details ?? {}, isSlight: !details });
    }
    return troubles;
  },
};

async function failureOf(ctx: Context, poll: Poll): Promise<PollFailure | undefined> {
  if (poll.failures >= FAILING) return { reason: poll.lastError ?? '' };
  if (poll.purpose === 'poll' && msBetween(poll.startedAt, ctx.now()) > ENDLESS) return { isEndless: true };
  const isUnread = poll.dueAt && msBetween(poll.dueAt, ctx.now()) >= ctx.settings.timings.stuckAfter;
  if (!isUnread || !ctx.settings.has.orderApi) return undefined;
  const [standstill = 'unknown' as const] = standstillsIn(await readStandstills(ctx), ['pied']);
  return { standstill };
}
