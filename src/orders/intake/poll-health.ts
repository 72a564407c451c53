import { endCase, keepCaseOpen } from '../../cases/lasting.ts';
import type { Context } from '../../platform/context.ts';
import { type Tx, transact } from '../../platform/db/transaction.ts';
import { HOUR, msBetween, plus } from '../../platform/time.ts';
import { readStandstills, standstillsIn } from '../../work/standstills.ts';
import { POLL_FAILING, type PollFailure } from './cases.ts';
import { type Poll, pollsDueBy } from './poll-store.ts';
import { FAILING } from './read-page.ts';

// Twice what reading all of a 21,000-order account takes inside the budget, at 300 ms a page.
const ENDLESS = 12 * HOUR;

function keepFailingOpen(tx: Tx, poll: Poll, details: PollFailure): Promise<void> {
  return keepCaseOpen(tx, { kind: POLL_FAILING, subject: poll.purpose, details }, poll.startedAt);
}

/** Reports a poll that never ends, brings back a case that was closed by hand while it fails, or says that it has recovered. */
export async function reviewPoll(tx: Tx, { id }: Poll): Promise<void> {
  // Locked, so that no case opens for a poll that is just finishing.
  const poll = await tx.db.selectFrom('polls').selectAll().where('id', '=', id).forShare().executeTakeFirst();
  if (!poll) return;
  if (poll.finishedAt) {
    await endCase(tx, { kind: POLL_FAILING, subject: poll.purpose });
  } else if (poll.failures >= FAILING) {
    await keepFailingOpen(tx, poll, { reason: poll.lastError ?? '' });
  } else if (msBetween(poll.startedAt, tx.now) > ENDLESS) {
    await keepFailingOpen(tx, poll, { isEndless: true });
  }
}

export async function reportUnreadPolls(ctx: Context): Promise<void> {
  const unread = await pollsDueBy(ctx.db, plus(ctx.now(), -ctx.settings.timings.stuckAfter));
  if (unread.length === 0) return;
  const [standstill = 'unknown' as const] = standstillsIn(await readStandstills(ctx), ['pied']);
  await transact(ctx, async (tx) => {
    for (const poll of unread) await keepFailingOpen(tx, poll, { standstill });
  });
}
