import { tickNudge } from '../../queues/producer.ts';
import { closeCases, openCases } from '../cases/cases.ts';
import type { CaseDetails } from '../cases/kinds.ts';
import { firstWebhookAfter, lastWebhookAt, pendingSince } from '../inbox/queries.ts';
import { lastSpooledAt } from '../inbox/spool.ts';
import { changeBetween, lastPoll } from '../intake/polls.ts';
import { recoveredSince } from '../orders/queries.ts';
import type { Context } from '../platform/context.ts';
import { deadlineIn, failureOf, isSuccess } from '../platform/outbound.ts';
import { MINUTE, plus, SECOND } from '../platform/time.ts';
import { type Tx, transact } from '../platform/transaction.ts';
import { rulerReached } from './rulers.ts';
import {
  beginSilence,
  endSilence,
  findOpenSilence,
  lockWatchdog,
  type Silence,
  silentSince,
} from './silences.ts';

const CASE = { kind: 'webhook-silence', subject: 'webhook' } as const;

/** One run of the watchdog. The heartbeat follows only a run that worked. */
export async function watch(ctx: Context): Promise<void> {
  await checkSilence(ctx);
  const url = ctx.settings.watchdog.heartbeatUrl;
  if (!url) return;
  const outcome = await ctx.http.call({ method: 'GET', url }, deadlineIn(10 * SECOND));
  if (!isSuccess(outcome)) ctx.log.warn({ reason: failureOf(outcome) }, 'the heartbeat was not taken');
}

async function checkSilence(ctx: Context): Promise<void> {
  const spooledAt = await lastSpooledAt(ctx);
  await transact(ctx, async (tx) => {
    await lockWatchdog(tx);
    const silence = await findOpenSilence(tx.db);
    if (silence) return followSilence(tx, silence);

    const since = await silentSince(tx.db, tx.now);
    const isAlive = spooledAt && spooledAt > since && !(await causeForAlarm(tx, spooledAt));
    const cause = !isAlive && (await usesPied(tx)) && (await causeForAlarm(tx, since));
    if (!cause) return;
    await beginSilence(tx, since);
    const details = {
      ...cause,
      since: since.toISOString(),
      everHeard: (await lastWebhookAt(tx.db)) !== null,
      polls: Boolean(tx.settings.pied.token),
    };
    await openCases(tx, [{ ...CASE, details }]);
  });
}

// An installation that only takes payments expects no webhook.
async function usesPied({ db, settings: { pied } }: Tx): Promise<boolean> {
  return pied.webhookSecrets.length > 0 || pied.token !== undefined || (await lastWebhookAt(db)) !== null;
}

type Alarm = Pick<CaseDetails['webhook-silence'], 'why' | 'evidence'>;

async function causeForAlarm({ db, settings, now }: Tx, since: Date): Promise<Alarm | undefined> {
  // Before it, the last webhook may have been that change's. After it, that change's may be on its way.
  const slack = Math.min(2 * MINUTE, (settings.watchdog.probeAfter * 2) / 15);
  const change = await changeBetween(db, plus(since, slack), plus(now, -slack));
  if (change) return { why: 'evidence', evidence: { code: change.code, at: change.at.toISOString() } };
  const { alertAt, ruler } = rulerReached(settings, since);
  return alertAt <= now ? { why: ruler } : undefined;
}

/** Once webhooks are back, the closing notice waits for the last poll, so that its list is whole. */
async function followSilence(tx: Tx, { since }: Silence): Promise<void> {
  const { db, settings, now } = tx;
  const endedAt = await firstWebhookAfter(db, since);
  if (!endedAt) return;

  const poll = await lastPoll(db, 'complete');
  const polled = poll?.finishedAt && poll.startedAt >= endedAt ? poll.finishedAt : undefined;
  const caughtUp = polled !== undefined && (await pendingSince(db, polled, 1)).length === 0;
  const closed =
    caughtUp ||
    !settings.pied.token ||
    now >= plus(endedAt, settings.poll.silentInterval + settings.watchdog.interval);
  await endSilence(tx, since, { endedAt, closed });
  if (closed) {
    await closeCases(tx, [CASE], {
      details: { ending: { at: endedAt.toISOString(), caughtUp, ...(await recoveredSince(db, since)) } },
    });
  } else if (!polled) {
    tx.nudges.push(tickNudge('poll'));
  } else {
    tx.nudges.push(tickNudge('watchdog', plus(now, settings.sweepInterval / 5)));
  }
}
