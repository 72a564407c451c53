import { sql } from 'kysely';
import { checkForRewind } from '../../calls/rewinds.ts';
import { isTrue } from '../../platform/db/rows.ts';
import { wrongState } from '../../platform/http/problem.ts';
import { refusingStale, requireVersion } from '../../platform/rows/stale.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { repeatsAreExpected, requireAcquirer } from '../accept.ts';
import { PAYMENT_LABELS } from '../labels.ts';
import { type Refund, type StoredPayment, withNoSteps } from '../payment.ts';
import { paymentStore } from '../store.ts';
import { isRepeat, type RefundRequest, requestRefund } from './request.ts';

/** Stores a refund, or gives the one that this key made before. It calls nobody. */
export async function acceptRefund(
  ctx: Runtime,
  seen: StoredPayment,
  request: RefundRequest & { key: string; version?: number | undefined },
): Promise<{ payment: StoredPayment; refund: Refund; isNew: boolean }> {
  const { hasPartialVoids, name } = requireAcquirer(ctx);
  if (!hasPartialVoids && (request.amountCents ?? seen.amountCents) < seen.amountCents)
    throw wrongState({
      en: `${name} takes only whole refunds.`,
      ptBR: `${name} só aceita estornos do valor total.`,
    });
  await checkForRewind(ctx);
  // A payment that is newer than the rewind has no forgotten refund, unless it is itself a repeat.
  const wasThere = sql<boolean>`${seen.doubt !== null} or exists (select from rewinds where noticed_at >= ${seen.acceptedAt})`;
  const mayRepeat = await isTrue(ctx.db, sql`${repeatsAreExpected(ctx.now())} and (${wasThere})`);

  let isNew = false;
  const change = paymentStore(ctx).change(withNoSteps(seen), (current, moment) => {
    isNew = !isRepeat(current, request);
    if (!isNew) return current;
    requireVersion(current, request);
    return requestRefund(current, { ...request, mayRepeat }, moment);
  });
  const payment = await refusingStale(ctx, PAYMENT_LABELS, seen.id, change);
  return { payment, refund: payment.refunds.find(({ key }) => key === request.key) as Refund, isNew };
}
