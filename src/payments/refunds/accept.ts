import { sql } from 'kysely';
import { isTrue } from '../../platform/db/rows.ts';
import { wrongState } from '../../platform/http/problem.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { requireAcquirer } from '../accept.ts';
import { type Accepted, changeAsAsked } from '../act.ts';
import { type Refund, type StoredPayment } from '../payment.ts';
import { repeatsAreExpected, UNKNOWN_GAP_END } from '../queries.ts';
import { isRepeat, type RefundRequest, requestRefund } from './request.ts';

/** Stores a refund, or gives the one that this key made before. It calls nobody. */
export async function acceptRefund(
  ctx: Runtime,
  seen: StoredPayment,
  request: RefundRequest & { version?: number | undefined },
): Promise<Accepted & { refund: Refund }> {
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
  const { payment, isNew } = await changeAsAsked(
    ctx,
    seen,
    request,
    (current, moment) => requestRefund(current, { ...request, mayRepeat }, moment),
    (current) => isRepeat(current, request),
  );
  const refund = payment.refunds.findLast(({ key }) => key === (request.key ?? null)) as Refund;
  return { payment, refund, isNew };
}
