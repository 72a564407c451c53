import type { Call } from '../../calls/call.ts';
import { closeCall, due, noCall, withNewInquiry, withVerdict } from '../../calls/call.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import { plus } from '../../platform/time.ts';
import { dropFileCharge, isMarked, likeliestFileCharge, replaceFileCharge } from '../file-charges.ts';
import {
  type FileCharge,
  type Payment,
  type Refund,
  type Sale,
  type StoredPayment,
  stands,
  withSale,
} from '../payment.ts';

// A refund is owed, its sale is voided, and a query follows. This file has how one begins and ends. What a void
// does to it is in void-outcomes.ts, and what a query does is in proof.ts. All three are pure; void.ts makes the call.

/** The refund of a whole sale. A sale has at most one. */
export function refundOf({ refunds }: StoredPayment, saleId: string): Refund | undefined {
  return refunds.find((refund) => refund.saleId === saleId && !refund.isPartial);
}

/** The refunds that nothing has yet shown given back, oldest first. */
export function refundsOwed({ sales, refunds }: StoredPayment): Refund[] {
  return refunds.filter(({ isPartial, refundedAt, droppedAt, saleId }) =>
    isPartial ? !refundedAt && !droppedAt : sales.some((sale) => sale.id === saleId && stands(sale)),
  );
}

/** The refunds of a sale go one at a time. This is the one whose turn it is. */
export function currentRefund(payment: StoredPayment, saleId: string): Refund | undefined {
  return refundsOwed(payment).find((refund) => refund.saleId === saleId);
}

export function currentRefunds(payment: StoredPayment): Refund[] {
  return payment.sales.flatMap(({ id }) => currentRefund(payment, id) ?? []);
}

export function withRefund(payment: Payment, { number }: Refund, patch: Partial<Refund>): Payment {
  const refunds = payment.refunds.map((refund) =>
    refund.number === number ? { ...refund, ...patch } : refund,
  );
  return { ...payment, refunds };
}

export function sumOfCents(parts: readonly { amountCents: number }[]): number {
  return parts.reduce((sum, { amountCents }) => sum + amountCents, 0);
}

/** How much of a sale is known to have gone back. */
export function givenBack({ refunds }: StoredPayment, saleId: string): number {
  return sumOfCents(refunds.filter((refund) => refund.saleId === saleId && refund.refundedAt));
}

/** The call of the refund that is added next. */
export function nextVoidOf({ id, refunds }: StoredPayment): Call {
  return noCall('void', id, refunds.length + 1);
}

/** Whether the last money to go back did so only on an operator's word. */
export function endsByMark({ refunds }: StoredPayment): boolean {
  return refunds.toSorted((a, b) => Number(a.refundedAt) - Number(b.refundedAt)).at(-1)?.proof === 'operator';
}

export function termFrom(foundAt: Date, { settings }: Moment): Pick<Refund, 'foundAt' | 'refundBy'> {
  return { foundAt, refundBy: plus(foundAt, settings.timings.voids.term) };
}

export function addRefund(
  payment: Payment,
  sale: Sale,
  fields: Pick<Refund, 'cause'> & Partial<Refund>,
  moment: Moment,
): Payment {
  const refund: Refund = {
    paymentId: payment.id,
    number: payment.refunds.length + 1,
    saleId: sale.id,
    amountCents: sale.amountCents,
    isPartial: false,
    key: null,
    askedCents: null,
    reason: null,
    ...termFrom(fields.foundAt ?? moment.now, moment),
    call: nextVoidOf(payment),
    help: null,
    refundedAt: null,
    proof: null,
    droppedAt: null,
    ...fields,
  };
  return { ...payment, refunds: [...payment.refunds, refund] };
}

/** Owes the whole of a sale. The term of a wrongful charge counts from its discovery, by a statement if that came first. */
export function oweRefund(
  payment: Payment,
  sale: Sale,
  cause: Refund['cause'],
  moment: Moment,
  request: Partial<Refund> = {},
): Payment {
  const { settings, now } = moment;
  // The kept sale was never a statement's wrongful charge.
  const charge = sale.kept ? undefined : likeliestFileCharge(payment, sale);
  if (isMarked(charge)) return recordMarkedRefund(payment, sale, charge, moment);
  const revealedAt = charge ? new Date(charge.foundAt) : payment.revealedAt;
  const foundAt = (cause !== 'operator' && cause !== 'shop' && revealedAt) || now;
  // The acquirer's own cancellation is asked about like a void of ours, and so gets its chance first.
  const call =
    cause === 'acquirer-cancelling'
      ? {
          ...withNewInquiry(nextVoidOf(payment), now),
          repeatAt: plus(now, settings.timings.voids.ownCancellation),
        }
      : due(nextVoidOf(payment), now);
  const owing = addRefund(
    replaceFileCharge(payment, charge, sale),
    sale,
    { ...request, call, cause, foundAt },
    moment,
  );
  return withSale(owing, sale.id, { kept: false });
}

/** For the sale of a statement's charge that an operator has marked as refunded. A void would repay it again. */
export function recordMarkedRefund(
  payment: Payment,
  sale: Sale,
  charge: FileCharge & { refundedAt: string },
  moment: Moment,
): Payment {
  const charged = withSale(dropFileCharge(payment, charge), sale.id, { wasCharged: true });
  const owing = refundOf(charged, sale.id)
    ? charged
    : addRefund(charged, sale, { cause: charge.cause, foundAt: new Date(charge.foundAt) }, moment);
  const marked = { ...moment, now: new Date(charge.refundedAt) };
  return endRefund(owing, refundOf(owing, sale.id) as Refund, 'operator', marked);
}

/** Once all of a sale has gone back it no longer stands, whatever a query may say. */
export function endRefund(
  payment: Payment,
  refund: Refund,
  proof: Refund['proof'],
  { now }: Moment,
): Payment {
  const call = closeCall(refund.call.id ? withVerdict(refund.call, 'found', now) : refund.call);
  const ended = withRefund(payment, refund, { refundedAt: now, proof, help: null, call });
  const sale = payment.sales.find(({ id }) => id === refund.saleId) as Sale;
  const isAllBack = !refund.isPartial || givenBack(ended, sale.id) >= sale.amountCents;
  return isAllBack && stands(sale) ? withSale(ended, sale.id, { status: 'voided', kept: false }) : ended;
}

/** Whether it only frees an amount that was held on the card and never charged, so that no money goes back. */
export function isRelease({ sales }: StoredPayment, { saleId }: Refund): boolean {
  return !sales.some(({ id, wasCharged }) => id === saleId && wasCharged);
}
