import { HOUR, msBetween } from '../../platform/time.ts';
import { shareOf } from './budget.ts';
import type { Poll } from './poll-store.ts';

/** Milliseconds until a poll ends, at the pace so far. Most of a long one is spent waiting for the next hour's budget. */
export function estimateLeft(
  poll: Poll,
  { budget, pageSize }: { budget: number; pageSize: number },
  isWaiting: boolean,
  now: Date,
): number | undefined {
  if (poll.total === null || poll.calls === 0) return undefined;
  const pagesLeft = Math.max(0, Math.ceil(poll.total / pageSize) - poll.page + 1);
  const costLeft = (pagesLeft * poll.costMs) / poll.calls;
  const share = shareOf(poll.purpose) * budget;
  const spentOfShare = isWaiting ? 0 : poll.costMs % share;
  const wait = isWaiting && poll.dueAt ? Math.max(0, msBetween(now, poll.dueAt)) : 0;
  const cost = spentOfShare + costLeft;
  const byBudget =
    wait + (cost <= share ? costLeft : Math.floor(cost / share) * HOUR - spentOfShare + (cost % share));
  // A backfill also waits between its pages, for as long as looks need.
  const byPace =
    isWaiting && poll.purpose === 'backfill' ? (msBetween(poll.startedAt, now) + wait) / poll.calls : 0;
  return Math.max(byBudget, pagesLeft * byPace);
}
