import type { Tx } from '../../platform/db/transaction.ts';
import { latest, plus } from '../../platform/time.ts';
import { tickNudge } from '../../work/periodic.ts';
import { firstWebhookAfter } from '../inbox/queries.ts';
import { firstChangeAfter, type ListedChange } from '../intake/poll-items.ts';
import { rulerReached } from './rulers.ts';
import type { SilenceDetails } from './silence-case.ts';
import { ordersSilentSince, silentSince } from './silences.ts';

type Alarm = Pick<SilenceDetails, 'why' | 'evidence' | 'onlyOrders'> & { since: Date };

/** Why a person must be told now, if one must. `spooledAt` is the time of a webhook that still waits in Redis. */
export async function findAlarm(tx: Tx, spooledAt: Date | undefined): Promise<Alarm | undefined> {
  const withSpool = (since: Date): Date => latest(since, spooledAt ?? since);
  const since = await silentSince(tx.db, tx.now);
  const heardAt = withSpool(since);

  const change = await changeWithoutWebhook(tx, heardAt);
  if (change) return { since, ...asEvidence(change) };
  const { alertAt, ruler } = rulerReached(tx.settings, heardAt);
  if (alertAt <= tx.now) return { since, why: ruler };

  // No limit fits orders alone, whose normal gaps are unknown, so only evidence counts.
  const ordersSince = withSpool(await ordersSilentSince(tx));
  const missed = await changeWithoutWebhook(tx, ordersSince);
  if (!missed) return undefined;

  // A quote that came about when the order changed may be the last webhook before a full outage. What follows tells.
  const { webhookDelay } = tx.settings.watchdog;
  if (plus(heardAt, 2 * webhookDelay) <= tx.now) return { since, ...asEvidence(missed) };
  if (await firstWebhookAfter(tx.db, plus(missed.at, webhookDelay), 'others'))
    return { since: ordersSince, onlyOrders: true, ...asEvidence(missed) };
  tx.nudges.push(tickNudge('watchdog', plus(tx.now, webhookDelay / 4)));
  return undefined;
}

/**
 * An order that changed in the silence. If its webhook may still be on its way, the watchdog runs again when it is overdue.
 * No route of PIED's says whether the webhook is on. This evidence needs no margin for a quiet lunch, so it comes some
 * 40 minutes before a ruler would.
 */
async function changeWithoutWebhook(tx: Tx, since: Date): Promise<ListedChange | undefined> {
  const { webhookDelay } = tx.settings.watchdog;
  const change = await firstChangeAfter(tx.db, since, webhookDelay);
  if (!change) return undefined;
  const overdueAt = plus(change.at, webhookDelay);
  if (overdueAt <= tx.now) return change;
  tx.nudges.push(tickNudge('watchdog', overdueAt));
  return undefined;
}

function asEvidence({ code, at, after }: ListedChange): Pick<Alarm, 'why' | 'evidence'> {
  return {
    why: 'evidence',
    evidence: { code, at: at.toISOString(), ...(after && { after: after.toISOString() }) },
  };
}
