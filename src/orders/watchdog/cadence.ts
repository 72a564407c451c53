import type { CaseDetails } from '../../cases/kinds.ts';
import { endCase, keepCaseOpen } from '../../cases/lasting.ts';
import type { Settings } from '../../platform/config/settings.ts';
import type { Context } from '../../platform/context.ts';
import { type Tx, transact } from '../../platform/db/transaction.ts';
import { earliest, HOUR, msBetween, plus } from '../../platform/time.ts';
import { lockTask, planTask } from '../../records/scheduled-tasks.ts';
import { readStandstills, standstillsIn } from '../../records/standstills.ts';
import { beginPoll, lastPoll, type Poll, type PollReason, pollsDueBy } from '../intake/poll-store.ts';
import { FAILING } from '../intake/read-page.ts';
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
  if (!ctx.settings.has.orderApi) return;
  await transact(ctx, async (tx) => {
    const requested = (await lockTask(tx, 'poll')) !== null;
    const cadence = { requested, last: await lastPoll(tx.db, 'begun'), ...(await readSilence(tx)) };
    const reason = whyPoll(cadence, tx.settings.poll, tx.now);
    if (reason) {
      await planTask(tx.db, 'poll', null);
      await beginPoll(tx, reason, cadence.probingSince !== undefined);
    }
    if (cadence.last) await reviewPoll(tx, cadence.last);
  });
  await reportUnread(ctx);
}

function reportFailing(tx: Tx, poll: Poll, details: CaseDetails['poll-failing']): Promise<void> {
  return keepCaseOpen(tx, { kind: 'poll-failing', subject: poll.purpose, details }, poll.startedAt);
}

/** Also brings back a case that was closed by hand while the poll still fails, or says that it has recovered. */
async function reviewPoll(tx: Tx, { id }: Poll): Promise<void> {
  // Locked, so that no case opens for a poll that is just finishing.
  const poll = await tx.db.selectFrom('polls').selectAll().where('id', '=', id).forShare().executeTakeFirst();
  if (!poll) return;
  if (poll.finishedAt) {
    await endCase(tx, { kind: 'poll-failing', subject: poll.purpose });
  } else if (poll.failures >= FAILING) {
    await reportFailing(tx, poll, { reason: poll.lastError ?? '' });
  } else if (msBetween(poll.startedAt, tx.now) > ENDLESS) {
    await reportFailing(tx, poll, { reason: 'it has been reading for half a day', isEndless: true });
  }
}

async function reportUnread(ctx: Context): Promise<void> {
  const unread = await pollsDueBy(ctx.db, plus(ctx.now(), -ctx.settings.timings.stuckAfter));
  if (unread.length === 0) return;
  const [standstill = 'unknown' as const] = standstillsIn(await readStandstills(ctx), ['pied']);
  await transact(ctx, async (tx) => {
    for (const poll of unread)
      await reportFailing(tx, poll, { reason: 'no pied worker is reading its pages', standstill });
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
