import type { Settings } from '../../platform/config/settings.ts';
import { HOUR, latest, MINUTE, plus } from '../../platform/time.ts';
import { ORDINARY_CALL_MS, pollAllowance, type SpentCall } from '../intake/budget.ts';
import type { Poll, PollReason } from '../intake/poll-store.ts';

// When the next poll begins, and why. A poll that is made because webhooks are quiet is a look. These rules are pure.

export interface Situation {
  last: Poll | undefined;
  requested: boolean;
  /** From when the silence of all webhooks is worth a look. It may lie ahead. */
  silentAt: Date;
  /** From when the silence of the webhooks about orders is worth a look. */
  ordersSilentAt: Date;
  /** When the last webhook came that could not be read. */
  unreadableAt: Date | undefined;
  everHeard: boolean;
  /** An alert is out, and the webhooks have not come back. */
  isOutage: boolean;
  /** When they came back after an alert. */
  returnedAt: Date | undefined;
  inBusinessHours: boolean;
  /** The last hour's calls to PIED. */
  calls: readonly SpentCall[];
  pageSize: number;
}

interface NextPoll {
  at: Date;
  reason: PollReason;
}

/** Gives nothing while a poll is under way. */
export function nextPoll(situation: Situation, settings: Settings, now: Date): NextPoll | undefined {
  const { last, requested, silentAt, ordersSilentAt, unreadableAt, returnedAt } = situation;
  if (!last) return { at: now, reason: 'first' };
  if (!last.finishedAt) return undefined;
  if (requested) return { at: now, reason: 'requested' };
  if (returnedAt && returnedAt > last.startedAt) return { at: now, reason: 'return' };

  const { interval, silentInterval, isPaced } = settings.poll;
  const affordable = affordableGap(last, situation, settings);
  const shortest = shortestGap(situation, settings);
  const gap = Math.max(shortest, affordable);
  const after = (ms: number): Date => plus(last.startedAt, ms);
  // With an interval set, the first look of a silence and the one that follows it do not wait.
  const isFirstLook = silentAt > last.startedAt;
  const candidates: (NextPoll | false)[] = [
    {
      at: latest(silentAt, isPaced ? after(gap) : after(isFirstLook ? 0 : silentInterval)),
      reason: 'silence',
    },
    // Only a poll can bring that webhook's order. It keeps to the budget's pace, since every webhook may be unreadable.
    unreadableAt !== undefined &&
      unreadableAt >= last.startedAt && { at: after(affordable), reason: 'unreadable' },
    // An order may have been paid between the last look and the webhook that ended the silence.
    last.inSilence && silentAt > now && { at: after(isPaced ? gap : 0), reason: 'return' },
    // Orders are often quiet for minutes while other webhooks come, so these looks spend half as much.
    {
      at: latest(
        ordersSilentAt,
        after(Math.max(isPaced ? Math.max(shortest, 2 * URGENT_GAP) : silentInterval, 2 * affordable)),
      ),
      reason: 'silence',
    },
    { at: after(interval), reason: 'interval' },
  ];
  return candidates
    .filter((candidate) => candidate !== false)
    .reduce((first, other) => (other.at < first.at ? other : first));
}

const URGENT_GAP = MINUTE;

// A paid order must reach the ERP within ten minutes at any hour. This leaves time for a look that fails at first.
const CALM_GAP = 5 * MINUTE;

/** From the start of one look to the start of the next, where no interval is set and the budget is ample. */
function shortestGap({ isOutage, inBusinessHours, everHeard, calls }: Situation, { poll }: Settings): number {
  if (calls.some(({ pausedUntil }) => pausedUntil !== null)) return poll.silentInterval;
  // Silence is normal at night, and before the webhook is first registered, when a backfill needs the budget.
  return everHeard && (isOutage || inBusinessHours) ? URGENT_GAP : CALM_GAP;
}

/** The gap at which polls like the last one spend exactly what the budget allows them. */
function affordableGap(last: Poll, { calls, pageSize }: Situation, { pied }: Settings): number {
  // The first poll reads a week of orders, so it says little about the next.
  if (last.reason === 'first') return 0;
  // One full page is followed by a second call, to see that there is no more.
  const total = last.total ?? 0;
  const pages = total < pageSize ? 1 : Math.max(2, Math.ceil(total / pageSize));
  const cost = pages * Math.max(ORDINARY_CALL_MS, last.costMs / Math.max(1, last.calls));
  return (HOUR * cost) / pollAllowance(calls, pied.budget);
}
