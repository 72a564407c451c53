import type { Sighting } from '../adapters/cielo/sale.ts';
import type { Cause } from '../core/history.ts';
import { paced } from '../core/pace.ts';
import { isIn } from '../core/states.ts';
import { MINUTE, plus } from '../platform/time.ts';
import type { Moment } from '../platform/transaction.ts';
import { move, type Payment, refundsOwed, type Sale, watched, withSale } from './payment.ts';

/** What the acquirer said, in answer to the sale itself or to a query. */
export interface News {
  sales: readonly Sighting[];
  /** Whether the request id is known to have no sale beyond these and those seen before. */
  complete: boolean;
  /** When the question was put. */
  asOf: Date;
  cause: Cause;
}

/**
 * The one rule for whatever the acquirer shows, whenever it does: at most one charge is kept, and only
 * for a purchase that is still on. Every other sale that stands is given back.
 */
export function learn(payment: Payment, news: News, moment: Moment): Payment {
  const seen = news.sales.reduce(takeSighting, payment);
  const judged = news.sales.reduce(
    (current, sighting) => keepOrRefund(current, sighting, news, moment),
    seen,
  );
  return followSales(judged, news, moment);
}

function takeSighting(
  payment: Payment,
  { id, tid, amountCents, status: shown, isCancelling }: Sighting,
): Payment {
  const known = payment.sales.find((sale) => sale.id === id);
  // A stale or muddled answer undoes nothing: only "voided" ends a charge, and nothing ends "voided".
  const holds =
    known &&
    (shown === 'unfinished' ||
      known.status === 'voided' ||
      (known.status === 'charged' && shown !== 'voided'));
  const status = holds ? known.status : shown;
  const sale: Sale = {
    ...(known ?? { ...NO_REFUND, paymentId: payment.id, id, kept: false }),
    tid: tid ?? known?.tid ?? null,
    amountCents: amountCents ?? payment.amountCents,
    status,
    wasCharged: status === 'charged' || (known?.wasCharged ?? false),
  };
  const sales = known
    ? payment.sales.map((other) => (other === known ? sale : other))
    : [...payment.sales, sale];
  return { ...payment, sales, hasSale: true, neverConfirm: payment.neverConfirm || isCancelling };
}

const NO_REFUND = {
  refundCause: null,
  foundAt: null,
  refundBy: null,
  refundedAt: null,
  voids: 0,
  voidDueAt: null,
  nextVoidAt: null,
  lastAnswer: null,
};

function keepOrRefund(
  payment: Payment,
  { id, status: shown }: Sighting,
  news: News,
  moment: Moment,
): Payment {
  const sale = payment.sales.find((other) => other.id === id) as Sale;
  if (sale.status !== 'charged' && sale.status !== 'held') {
    const refundedAt = sale.refundCause ? (sale.refundedAt ?? moment.now) : null;
    return withSale(payment, id, { refundedAt, voidDueAt: null, kept: false });
  }
  if (sale.kept) return payment;
  if (sale.refundCause) {
    // A void is repeated only when a question, put well after the last one ended, shows the sale standing.
    const mayVoid = shown === sale.status && (sale.nextVoidAt === null || news.asOf >= sale.nextVoidAt);
    return mayVoid ? withSale(payment, id, { voidDueAt: sale.voidDueAt ?? moment.now }) : payment;
  }

  const isWanted =
    isIn(payment, 'authorizing', 'ambiguous', 'confirmed') && !payment.sales.some(({ kept }) => kept);
  if (isWanted && sale.status === 'charged' && !payment.neverConfirm)
    return withSale({ ...payment, revealedAt: null }, id, { kept: true });
  return oweRefund(payment, sale, causeOfRefund(payment, sale), moment);
}

function causeOfRefund(payment: Payment, sale: Sale): NonNullable<Sale['refundCause']> {
  if (sale.status === 'held') return 'not-captured';
  if (payment.sales.some((other) => other !== sale && other.wasCharged && (other.kept || other.refundCause)))
    return 'second-sale';
  if (payment.neverConfirm) return 'acquirer-cancelling';
  return payment.state === 'refunding' && payment.confirmedAt ? 'operator' : 'late-charge';
}

/** The refund's term counts from the charge's discovery, by a statement if that came first. */
export function oweRefund(
  payment: Payment,
  { id }: Sale,
  refundCause: NonNullable<Sale['refundCause']>,
  { settings, now }: Moment,
): Payment {
  const foundAt = (refundCause !== 'operator' && payment.revealedAt) || now;
  const refundBy = plus(foundAt, settings.payments.refundDeadline);
  // The acquirer's own cancellation gets its chance first.
  const turn =
    refundCause === 'acquirer-cancelling'
      ? { nextVoidAt: plus(now, paced(settings, MINUTE)) }
      : { voidDueAt: now };
  return withSale({ ...payment, revealedAt: null }, id, {
    kept: false,
    refundCause,
    foundAt,
    refundBy,
    ...turn,
  });
}

function followSales(payment: Payment, news: News, moment: Moment): Payment {
  const { sales } = payment;
  const step = (to: Payment['state'], cause: string): Payment =>
    followSales(
      move(payment, to, { ...news.cause, cause }, moment, to === 'cancelled' ? watched(moment) : {}),
      news,
      moment,
    );
  const owed = refundsOwed(payment);
  const chargeOwed = owed.find(({ wasCharged }) => wasCharged);
  const noneStands =
    news.complete &&
    sales.length > 0 &&
    sales.every(({ status }) => status === 'denied' || status === 'voided');
  const whyNot = sales.some(({ status }) => status === 'voided') ? 'voided' : 'denied';

  if (isIn(payment, 'authorizing', 'ambiguous')) {
    if (sales.some(({ kept }) => kept)) return step('confirmed', news.cause.cause);
    if (chargeOwed || noneStands) return step('declined', chargeOwed ? 'voided' : whyNot);
  }
  if (isIn(payment, 'escalated', 'declined', 'cancelled') && chargeOwed)
    return step('refunding', chargeOwed.refundCause ?? '');
  if (payment.state === 'escalated' && noneStands) return step('cancelled', whyNot);
  if (payment.state === 'refunding' && owed.length === 0 && sales.some(({ status }) => status === 'voided'))
    return step('refunded', 'voided');
  return payment;
}
