import { lockDuty, planDuty } from '../core/duties.ts';
import { reportFailing } from '../intake/poll.ts';
import { beginPoll, lastPoll, type Poll, type PollReason, pollsDueBy } from '../intake/polls.ts';
import type { Context } from '../platform/context.ts';
import type { Settings } from '../platform/settings.ts';
import { earliest, HOUR, msBetween, plus } from '../platform/time.ts';
import { type Tx, transact } from '../platform/transaction.ts';
import { probeAt } from './rulers.ts';
import { findOpenSilence, silentSince } from './silences.ts';

interface Cadence {
  last: Pick<Poll, 'startedAt' | 'finishedAt' | 'inSilence'> | undefined;
  requested: boolean;
  /** When the present silence became worth polling for, if it has. */
  probingSince: Date | undefined;
  /** When webhooks came back after an alert. */
  returnedAt: Date | undefined;
}

/** Why a poll should begin now, if one should. */
function whyPoll(
  { last, requested, probingSince, returnedAt }: Cadence,
  intervals: Settings['poll'],
  now: Date,
): PollReason | undefined {
  if (!last) return 'first';
  if (!last.finishedAt) return undefined;
  if (requested) return 'requested';
  const age = msBetween(last.startedAt, now);
  if (returnedAt && returnedAt > last.startedAt) return 'return';
  if (probingSince && (probingSince > last.startedAt || age >= intervals.silentInterval)) return 'silence';
  if (!probingSince && last.inSilence) return 'return';
  return age >= intervals.interval ? 'interval' : undefined;
}

// Twice what reading all of a 21,000-order account takes inside the budget, at 300 ms a page.
const ENDLESS = 12 * HOUR;

/** Begins a poll if one is due, by what Postgres says. However often this runs, polls keep their pace. */
export async function keepPolling(ctx: Context): Promise<void> {
  if (!ctx.settings.pied.token) return;
  await transact(ctx, async (tx) => {
    const requested = (await lockDuty(tx, 'poll')) !== null;
    const cadence = { requested, last: await lastPoll(tx.db, 'begun'), ...(await readSilence(tx)) };
    const reason = whyPoll(cadence, tx.settings.poll, tx.now);
    if (reason) {
      await planDuty(tx.db, 'poll', null);
      await beginPoll(tx, reason, cadence.probingSince !== undefined);
    }
    if (cadence.last && !cadence.last.finishedAt && msBetween(cadence.last.startedAt, tx.now) > ENDLESS) {
      await reportFailing(tx, cadence.last, 'it has been reading for half a day');
    }
    for (const stalled of await pollsDueBy(tx.db, plus(tx.now, -tx.settings.stuckAfter))) {
      await reportFailing(tx, stalled, 'no pied worker is reading its pages');
    }
  });
}

async function readSilence({ db, settings, now }: Tx): Promise<Pick<Cadence, 'probingSince' | 'returnedAt'>> {
  const since = await silentSince(db, now);
  const silence = await findOpenSilence(db);
  const alertedAt = silence && silence.since >= since ? [silence.noticedAt] : [];
  const probingSince = earliest(probeAt(settings, since), ...alertedAt);
  return {
    probingSince: probingSince <= now ? probingSince : undefined,
    returnedAt: silence?.endedAt ?? undefined,
  };
}
