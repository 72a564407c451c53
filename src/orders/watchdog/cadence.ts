import { isBusinessTime } from '../../platform/calendar.ts';
import { type Tx, transact } from '../../platform/db/transaction.ts';
import { earliest, MINUTE, plus } from '../../platform/time.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { periodic, tickNudge } from '../../work/periodic.ts';
import { lockTask, planTask } from '../../work/scheduled-tasks.ts';
import { lastUnreadableWebhookAt, lastWebhookAt } from '../inbox/queries.ts';
import { recentCalls } from '../intake/budget.ts';
import { beginPoll, lastPoll } from '../intake/poll-store.ts';
import { nextPoll, type Situation } from './pace.ts';
import { probeAt } from './rulers.ts';
import { endOfSilence, findOpenSilence, ordersSilentSince, silentSince } from './silences.ts';

// A poll that is due this soon gets a job at its very time, since the periodic one may come ten seconds late.
const SOON = MINUTE;

/** It only looks whether a poll is due, so it can be frequent. */
export const polling = periodic(
  'poll',
  ({ timings, poll }) => Math.min(timings.sweep.interval, poll.silentInterval),
  keepPolling,
);

/** Begins a poll if one is due, by what Postgres says. However often this runs, polls keep their pace. */
export async function keepPolling(ctx: Runtime): Promise<void> {
  const { api } = ctx.systems.orderSource;
  if (!api) return;
  await transact(ctx, async (tx) => {
    const situation = await readSituation(tx, api.pageSize);
    const next = nextPoll(situation, tx.settings, tx.now);
    if (next && next.at <= tx.now) {
      await planTask(tx.db, 'poll', null);
      await beginPoll(tx, next.reason, situation.silentAt <= tx.now);
    } else if (next && next.at <= plus(tx.now, SOON)) {
      tx.nudges.push(tickNudge('poll', next.at));
    }
  });
}

async function readSituation(tx: Tx, pageSize: number): Promise<Situation> {
  const { db, settings, now } = tx;
  const requested = (await lockTask(tx, 'poll')) !== null;
  const silence = await findOpenSilence(db);
  const returnedAt = silence && (await endOfSilence(db, silence));
  const alertedAt = silence && !returnedAt ? [silence.noticedAt] : [];
  return {
    requested,
    last: await lastPoll(db, 'begun'),
    silentAt: earliest(probeAt(settings, await silentSince(db, now)), ...alertedAt),
    ordersSilentAt: probeAt(settings, await ordersSilentSince(tx)),
    unreadableAt: await lastUnreadableWebhookAt(db),
    everHeard: (await lastWebhookAt(db)) !== null,
    isOutage: alertedAt.length > 0,
    returnedAt,
    inBusinessHours: isBusinessTime(settings.calendar, now),
    calls: await recentCalls(db, now),
    pageSize,
  };
}
