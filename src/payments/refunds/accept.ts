import { sql } from 'kysely';
import { isTrue } from '../../platform/db/rows.ts';
import { wrongState } from '../../platform/http/problem.ts';
import { ensureJournaled } from '../../platform/journal/journal.ts';
import { refusingStale } from '../../platform/rows/stale.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { requireAcquirer } from '../accept.ts';
import { requireUnchanged } from '../act.ts';
import { PAYMENT_LABELS } from '../labels.ts';
import { type Refund, type StoredPayment, withNoSteps } from '../payment.ts';
import { repeatsAreExpected, UNKNOWN_GAP_END } from '../queries.ts';
import { paymentStore } from '../store.ts';
import { isRepeat, type RefundRequest, requestRefund } from './request.ts';

/** Stores a refund, or gives the one that this key made before. It calls nobody. */
export async function acceptRefund(
  ctx: Runtime,
  seen: StoredPayment,
  request: RefundRequest & { version?: number | undefined },
): Promise<{ payment: StoredPayment; refund: Refund; isNew: boolean }> {
  const { hasPartialVoids, name } = requireAcquirer(ctx);
  if (!hasPartialVoids && (request.amountCents ?? seen.amountCents) < seen.amountCents)
    throw wrongState({
      en: `${name} takes only whole refunds.`,
      ptBR: `${name} só aceita estornos do valor total.`,
    });
  // A newer payment has no refund in the gap, unless it is itself a repeat whose sale was found by asking.
  const mayRepeat = await isTrue(
    ctx.db,
    sql`${repeatsAreExpected(ctx.now())} and (${seen.ambiguousAt !== null} or ${UNKNOWN_GAP_END} >= ${seen.acceptedAt})`,
  );
  let isNew = false;
  const change = paymentStore(ctx).change(withNoSteps(seen), (current, moment) => {
    isNew = !isRepeat(current, request);
    if (!isNew) return current;
    requireUnchanged(current, request);
    return requestRefund(current, { ...request, mayRepeat }, moment);
  });
  const payment = await refusingStale(ctx, PAYMENT_LABELS, seen.id, change);
  if (!isNew) await ensureJournaled(ctx, 'payment', [seen.id]);
  const refund = payment.refunds.findLast(({ key }) => key === (request.key ?? null)) as Refund;
  return { payment, refund, isNew };
}
