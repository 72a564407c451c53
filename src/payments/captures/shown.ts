import type { Moment } from '../../platform/db/transaction.ts';
import { earliest } from '../../platform/time.ts';
import type { ShownSale } from '../../ports/acquirer.ts';
import { isManual, type Payment, raise, type Sale, withSale } from '../payment.ts';
import { refundOf, withRefund } from '../refunds/refund.ts';
import { SALE_MISMATCH } from '../sales/cases.ts';

/** A voided sale shows that it was a charge only by this. A denied one may state an amount too, which means nothing. */
export function capturedCentsOf({ status, capturedCents }: ShownSale): number | undefined {
  return status === 'charged' || status === 'voided' ? capturedCents : undefined;
}

/**
 * `after` has taken in a sale as it was shown, with the amount that it held. Once it is captured its amount is what
 * the capture took, so that refunds, chargebacks and statements go by that.
 */
export function withCapturedAmount(
  before: Payment,
  after: Payment,
  shown: ShownSale,
  { now }: Moment,
): Payment {
  if (!isManual(after)) return after;
  const known = before.sales.find(({ id }) => id === shown.id);
  const sale = after.sales.find(({ id }) => id === shown.id) as Sale;
  const statedCents = capturedCentsOf(shown);
  if (!sale.wasCharged && statedCents === undefined) return after;

  const isOurs = before.captureCall.id !== null;
  const presumedCents = known?.wasCharged ? known.amountCents : isOurs ? before.captureCents : null;
  const amountCents = statedCents ?? presumedCents ?? sale.amountCents;
  // The kept sale dates the payment, whatever became of another before it.
  const earlier = known?.kept && !known.wasCharged ? null : after.capturedAt;
  const captured = {
    ...withSale(after, sale.id, { amountCents, wasCharged: true }),
    capturedAt: earlier ?? earliest(shown.capturedAt ?? now, now),
  };
  const refund = refundOf(captured, sale.id);
  if (refund) return withRefund(captured, refund, { amountCents });

  const { state, captureCents } = before;
  const isOtherAmount = state === 'capturing' && sale.status === 'charged' && amountCents !== captureCents;
  if (!isOtherAmount) return captured;
  const details = { by: 'capture', shown: { id: sale.id, tid: sale.tid, amountCents } } as const;
  return raise(captured, SALE_MISMATCH, { ...details, askedCents: captureCents as number });
}
