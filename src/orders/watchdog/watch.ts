import { sql } from 'kysely';
import { deadlineIn, failureOf, isSuccess } from '../../calls/http.ts';
import { openCases } from '../../cases/cases.ts';
import type { Monitor } from '../../cases/monitor.ts';
import { findOpenCase } from '../../cases/queries.ts';
import { lockKind } from '../../cases/reconcile.ts';
import { type Tx, transact } from '../../platform/db/transaction.ts';
import { inEnglish } from '../../platform/message.ts';
import { plus, SECOND } from '../../platform/time.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { periodic, tickNudge } from '../../work/periodic.ts';
import { lastWebhookAt, oldestPending } from '../inbox/queries.ts';
import { lastSpooledAt } from '../inbox/spool.ts';
import { lastPoll } from '../intake/poll-store.ts';
import { recoveredSince } from '../queries.ts';
import { findAlarm } from './alarm.ts';
import { type SilenceDetails, WEBHOOK_SILENCE } from './silence-case.ts';
import {
  beginSilence,
  endOfSilence,
  endSilence,
  findOpenSilence,
  lockWatchdog,
  type Silence,
} from './silences.ts';

const CASE = { kind: WEBHOOK_SILENCE, subject: 'webhook' } as const;

export const watching = periodic('watchdog', ({ watchdog }) => watchdog.interval, watch);

/** One run of the watchdog. The heartbeat follows only a run that worked. */
export async function watch(ctx: Runtime): Promise<void> {
  await checkSilence(ctx);
  const url = ctx.settings.watchdog.heartbeatUrl;
  if (!url) return;
  const outcome = await ctx.http.call({ method: 'GET', url, maxAnswerBytes: 0 }, deadlineIn(10 * SECOND));
  if (!isSuccess(outcome))
    ctx.log.warn({ reason: inEnglish(failureOf(outcome)) }, 'the heartbeat was not taken');
}

async function checkSilence(ctx: Runtime): Promise<void> {
  const spooledAt = await lastSpooledAt(ctx);
  await transact(ctx, async (tx) => {
    await lockWatchdog(tx);
    const silence = await findOpenSilence(tx.db);
    if (silence) return followSilence(tx, silence);

    const alarm = (await usesPied(tx)) && (await findAlarm(tx, spooledAt));
    if (!alarm) return;
    await beginSilence(tx, alarm);
    const details = {
      ...alarm,
      since: alarm.since.toISOString(),
      everHeard: (await lastWebhookAt(tx.db)) !== null,
      polls: tx.settings.has.orderApi,
    };
    await reportSilence(tx, details);
  });
}

/** A silence that begins in the calm spell after another takes over that one's case, with no new alert. */
async function reportSilence(tx: Tx, details: SilenceDetails): Promise<void> {
  await lockKind(tx, CASE.kind);
  const earlier = await findOpenCase(tx.db, CASE);
  if (!earlier) return openCases(tx, [{ ...CASE, details }]);
  const { since, firstSince = since } = earlier.details;
  await tx.db
    .updateTable('cases')
    .set({ details: JSON.stringify({ ...details, firstSince }), calmSince: null })
    .where('id', '=', earlier.id)
    .execute();
}

// An installation that only takes payments expects no webhook.
async function usesPied({ db, settings: { pied, has } }: Tx): Promise<boolean> {
  return pied.webhookSecrets.length > 0 || has.orderApi || (await lastWebhookAt(db)) !== null;
}

/** Once webhooks are back, the closing notice waits for the last poll, so that its list is whole. */
async function followSilence(tx: Tx, silence: Silence): Promise<void> {
  const { db, settings, now } = tx;
  const { since } = silence;
  const endedAt = await endOfSilence(db, silence);
  if (!endedAt) return;

  const poll = await lastPoll(db, 'complete');
  const polled = poll?.finishedAt && poll.startedAt >= endedAt ? poll.finishedAt : undefined;
  const caughtUp = polled !== undefined && (await oldestPending(db, polled, 1)).length === 0;
  const closed =
    caughtUp ||
    !settings.has.orderApi ||
    now >= plus(endedAt, settings.poll.silentInterval + settings.watchdog.interval);
  await endSilence(tx, since, { endedAt, closed });
  if (closed) {
    const firstSince = (await findOpenCase(db, CASE))?.details.firstSince;
    const orders = await recoveredSince(db, new Date(firstSince ?? since));
    const ending = { at: endedAt.toISOString(), caughtUp, ...orders };
    await db
      .updateTable('cases')
      .set({ details: sql`details || ${JSON.stringify({ ending })}::jsonb` })
      .where('kind', '=', CASE.kind.name)
      .where((eb) => eb('status', '=', 'open').or('openedAt', '>=', silence.noticedAt))
      .execute();
    tx.nudges.push(tickNudge('sweep'));
  } else if (!polled) {
    tx.nudges.push(tickNudge('poll'));
  } else {
    tx.nudges.push(tickNudge('watchdog', plus(now, settings.timings.sweep.step)));
  }
}

/** The watchdog opens the case of a silence, since only it knows the evidence. This keeps it until the silence closes. */
export const silenceMonitor: Monitor<SilenceDetails> = {
  kind: WEBHOOK_SILENCE,
  async see({ db }, told) {
    const last = told.at(-1);
    const silence = last && (await findOpenSilence(db));
    if (!silence) return [];
    const { subject, details, closedBy, closedAt } = last;
    if (!closedBy || !closedAt) return [{ subject, details }];
    const cameBack = { closedBy, closedAt: closedAt.toISOString() };
    return [
      {
        subject,
        details: { ...details, cameBack },
        isSlight: (await endOfSilence(db, silence)) !== undefined,
      },
    ];
  },
};
