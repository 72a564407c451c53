import { withVerdict } from '../../calls/call.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import type { Why } from '../../platform/history/history.ts';
import { isIn } from '../../platform/rows/states.ts';
import type { ShownSale } from '../../ports/acquirer.ts';
import { comparableTid } from '../../ports/statements.ts';
import { keptAuthorization } from '../captures/authorization.ts';
import { withCapturedAmount } from '../captures/shown.ts';
import { mayHaveBeenKept, mayHaveBeenRefunded } from '../doubt.ts';
import {
  chargeWithTidOf,
  endFileCharges,
  isMarked,
  likeliestFileCharge,
  replaceFileCharge,
} from '../file-charges.ts';
import {
  cameToNothing,
  isManual,
  move,
  type Payment,
  type Refund,
  raise,
  type Sale,
  stands,
  watch,
  withSale,
} from '../payment.ts';
import { afterSaleShown } from '../refunds/proof.ts';
import {
  currentRefund,
  endsByMark,
  oweRefund,
  recordMarkedRefund,
  refundOf,
  refundsOwed,
  termFrom,
  withRefund,
} from '../refunds/refund.ts';
import { recordChargeback } from '../refunds/reversals.ts';
import { type PaymentCause, UNCAPTURED } from '../states.ts';
import { SALE_MISMATCH } from './cases.ts';
import { recordDecline } from './decline.ts';

/** What the acquirer said, in answer to the sale itself or to a query. */
export interface SalesNews {
  sales: readonly ShownSale[];
  /** Whether the request id is known to have no sale beyond these and those seen before. */
  complete: boolean;
  /** When the question was put. */
  asOf: Date;
  why: Why<'answered' | 'late-answer' | 'found'>;
}

/**
 * The one rule for whatever the acquirer shows, whenever it does: at most one sale is kept, only of the
 * right amount, and only for a purchase that is still on. Every other sale that stands is given back,
 * unless the database has gone back and a person must decide.
 */
export function applySales(payment: Payment, news: SalesNews, moment: Moment): Payment {
  const sales = news.sales.filter((shown) => news.complete || !endsKeptSale(payment, shown));
  const seen = sales.reduce(
    (current, shown) => withCapturedAmount(current, recordSale(current, shown, moment), shown, moment),
    recordDecline(payment, news, moment),
  );
  const uncaptured = payment.sales.filter(({ id, wasCharged }) => !wasCharged && refundOf(payment, id));
  const captured = uncaptured.reduce((current, { id }) => followCapture(current, id, moment), seen);
  const judged = sales.reduce((current, shown) => keepOrRefund(current, shown, news, moment), captured);
  const followed = sales.reduce(
    (current, shown) =>
      followReversals(
        current,
        shown,
        payment.sales.some(({ id, kept }) => kept && id === shown.id),
        news,
        moment,
      ),
    judged,
  );
  return followSales(followed, news, moment);
}

/**
 * Whether the kept sale shows as voided with no refund of ours. Another sale may still pay for the purchase, so
 * this news waits for an answer that lists them all.
 */
function endsKeptSale(payment: Payment, shown: ShownSale): boolean {
  const isKept = payment.sales.some(({ id, kept }) => kept && id === shown.id);
  return isKept && shown.status === 'voided' && !currentRefund(payment, shown.id);
}

/** Brings the payment's state in line with its sales and refunds, with nothing new from the acquirer. */
export function followRefunds(payment: Payment, moment: Moment): Payment {
  return followSales(
    payment,
    { sales: [], complete: false, asOf: moment.now, why: { cause: 'found' } },
    moment,
  );
}

function recordSale(
  payment: Payment,
  { id, tid, amountCents, status: shown, isCancelling, ...more }: ShownSale,
  { now }: Moment,
): Payment {
  const known = payment.sales.find((sale) => sale.id === id);
  // A stale or muddled answer undoes nothing: only "voided" ends a charge, and nothing ends "voided".
  const keepsStatus =
    known &&
    (shown === 'unfinished' ||
      known.status === 'voided' ||
      (known.status === 'charged' && shown !== 'voided'));
  const status = keepsStatus ? known.status : shown;
  const sale: Sale = {
    paymentId: payment.id,
    id,
    tid: tid ?? known?.tid ?? null,
    amountCents: amountCents ?? known?.amountCents ?? payment.amountCents,
    status,
    wasCharged: status === 'charged' || (known?.wasCharged ?? false),
    kept: (known?.kept ?? false) && stands({ status }),
    nsu: more.nsu ?? known?.nsu ?? null,
    authorizationCode: more.authorizationCode ?? known?.authorizationCode ?? null,
    voidedCents: Math.max(more.voidedCents ?? 0, known?.voidedCents ?? 0),
    chargedBackCents: known?.chargedBackCents ?? 0,
    chargedBackAt: known?.chargedBackAt ?? null,
    undisputedCents: known?.undisputedCents ?? 0,
  };
  const sales = known
    ? payment.sales.map((other) => (other === known ? sale : other))
    : [...payment.sales, sale];
  return {
    ...payment,
    sales,
    call: payment.call.verdict === 'found' ? payment.call : withVerdict(payment.call, 'found', now),
    neverConfirm: payment.neverConfirm || isCancelling,
  };
}

/** An authorization that is being voided may turn out to be a statement's charge, which is then not repaid a second time. */
function followCapture(payment: Payment, saleId: string, moment: Moment): Payment {
  const sale = payment.sales.find(({ id }) => id === saleId) as Sale;
  const charge = sale.wasCharged ? likeliestFileCharge(payment, sale) : undefined;
  if (!charge) return payment;
  // An authorization is no wrongful charge, so this one counts from the statement.
  const dated = withRefund(
    payment,
    refundOf(payment, saleId) as Refund,
    termFrom(new Date(charge.foundAt), moment),
  );
  return isMarked(charge)
    ? recordMarkedRefund(dated, sale, charge, moment)
    : replaceFileCharge(dated, charge, sale);
}

function keepOrRefund(payment: Payment, shown: ShownSale, { asOf, why }: SalesNews, moment: Moment): Payment {
  const sale = payment.sales.find(({ id }) => id === shown.id) as Sale;
  const inFile = chargeWithTidOf(payment, sale);
  if (isMarked(inFile) && stands(sale) && !sale.kept)
    return recordMarkedRefund(payment, sale, inFile, moment);
  if (refundOf(payment, sale.id)) return afterSaleShown(payment, sale, shown, asOf, moment);
  if (mayHaveBeenRefunded(payment, sale)) {
    // A query no longer shows whether it was a charge or only an authorization. Nearly all are charges.
    const charged = withSale(payment, sale.id, { wasCharged: true });
    const refunding = move(charged, 'refunding', { ...why, cause: 'late-charge' }, moment);
    return afterSaleShown(oweRefund(refunding, sale, 'late-charge', moment), sale, shown, asOf, moment);
  }
  if (sale.kept || !stands(sale)) return payment;

  const isInDoubt = mayHaveBeenKept(payment, sale);
  // As it was shown, since a partial capture lowers the sale's own amount.
  if ((shown.amountCents ?? sale.amountCents) !== payment.amountCents)
    return isInDoubt
      ? payment
      : oweRefund(raiseMismatch(payment, sale, 'query'), sale, 'wrong-amount', moment);
  const isWanted =
    isIn(payment, 'authorizing', 'ambiguous', 'confirmed') && !payment.sales.some(({ kept }) => kept);
  const isGood = sale.status === 'charged' || (isManual(payment) && payment.state !== 'confirmed');
  if (isWanted && isGood && !payment.neverConfirm) return keepSale(payment, sale);
  // Somebody has captured another of the payment's sales, and the goods may have gone on that.
  const authorization = keptAuthorization(payment);
  if (authorization && sale.status === 'charged' && !payment.neverConfirm)
    return keepSale(oweRefund(payment, authorization, 'not-captured', moment), sale);
  return isInDoubt ? payment : oweRefund(payment, sale, causeOfRefund(payment, sale), moment);
}

/** What became of a sale after it was kept: partial refunds, and whatever the acquirer did by itself. */
function followReversals(
  payment: Payment,
  shown: ShownSale,
  wasKept: boolean,
  news: SalesNews,
  moment: Moment,
): Payment {
  const sale = payment.sales.find(({ id }) => id === shown.id) as Sale;
  const disputedCents = (shown.chargedBackCents ?? 0) - sale.undisputedCents;
  const disputed =
    disputedCents > sale.chargedBackCents
      ? recordChargeback(payment, sale, disputedCents, 'query', moment)
      : payment;
  if (refundOf(payment, sale.id)) {
    const inFile = sale.status === 'voided' && chargeWithTidOf(payment, sale);
    return endFileCharges(disputed, (charge) => charge === inFile, 'acquirer', moment);
  }

  // The merchant may have voided one of two sales, and then the other pays for the purchase.
  const isOnlySale =
    news.complete && payment.sales.every(({ kept, status }) => !kept && status !== 'unfinished');
  if (sale.kept || currentRefund(payment, sale.id) || (wasKept && isOnlySale))
    return afterSaleShown(disputed, sale, shown, news.asOf, moment);
  return endFileCharges(
    disputed,
    ({ tid }) => sale.status === 'voided' && !wasKept && [null, comparableTid(sale.tid)].includes(tid),
    'acquirer',
    moment,
  );
}

function causeOfRefund(payment: Payment, sale: Sale): Refund['cause'] {
  if (sale.status === 'held') return 'not-captured';
  const isJudged = ({ id, kept }: Sale): boolean => kept || refundOf(payment, id) !== undefined;
  if (payment.sales.some((other) => other !== sale && other.wasCharged && isJudged(other)))
    return 'second-sale';
  if (payment.neverConfirm) return 'acquirer-cancelling';
  return payment.state === 'refunding' && payment.confirmedAt ? 'operator' : 'late-charge';
}

/** Of an answer that does not match, only the sale's id is believed, and only under our own request id. */
export function noteMismatchedAnswer(payment: Payment, shown: ShownSale, moment: Moment): Payment {
  const isOwn = shown.requestId === payment.requestId && !payment.sales.some(({ id }) => id === shown.id);
  const known = isOwn ? recordSale(payment, { ...shown, status: 'unfinished' }, moment) : payment;
  return raiseMismatch(known, shown, 'answer');
}

function raiseMismatch(
  payment: Payment,
  shown: Pick<ShownSale, 'id' | 'tid'> & Partial<Pick<ShownSale, 'amountCents' | 'requestId'>>,
  by: 'answer' | 'query',
): Payment {
  const { id, tid, amountCents, requestId } = shown;
  return raise(payment, SALE_MISMATCH, { by, shown: { id, tid, amountCents, requestId } });
}

/** Brings the payment's state in line with its sales, in as many steps as that takes. */
function followSales(payment: Payment, news: SalesNews, moment: Moment): Payment {
  const { sales } = payment;
  function step(to: Payment['state'], cause: PaymentCause): Payment {
    const moved = move(payment, to, { ...news.why, cause }, moment);
    return followSales(to === 'cancelled' ? watch(moved, moment, 'later') : moved, news, moment);
  }
  const owed = refundsOwed(payment);
  // A refund that was marked before its sale showed is never owed, and the shop must hear of it all the same.
  const chargeRefund = [...owed, ...payment.refunds.filter(({ proof }) => proof === 'operator')].find(
    ({ saleId }) => sales.some(({ id, wasCharged }) => id === saleId && wasCharged),
  );
  const noneStands = news.complete && sales.length > 0 && sales.every(cameToNothing);
  const whyNot = sales.some(({ status }) => status === 'voided') ? 'voided' : 'denied';

  const kept = sales.find((sale) => sale.kept);
  if (isIn(payment, ...UNCAPTURED)) {
    if (!kept) return step('cancelled', whyNot);
    if (kept.status === 'charged')
      return step('confirmed', payment.state === 'capturing' ? news.why.cause : 'captured-at-acquirer');
  }
  if (isIn(payment, 'authorizing', 'ambiguous')) {
    if (kept) return step(kept.status === 'held' ? 'authorized' : 'confirmed', news.why.cause);
    if (chargeRefund || noneStands) return step('declined', chargeRefund ? 'voided' : whyNot);
  }
  if (isIn(payment, 'escalated', 'declined', 'cancelled') && chargeRefund)
    return step('refunding', chargeRefund.cause as PaymentCause);
  const isAllBack = payment.refunds.some(
    ({ isPartial, saleId }) =>
      isPartial && sales.some(({ id, status }) => id === saleId && status === 'voided'),
  );
  if (payment.state === 'confirmed' && isAllBack && !kept) return step('refunding', 'refunded-at-acquirer');
  if (payment.state === 'escalated' && noneStands) return step('cancelled', whyNot);
  if (payment.state === 'refunding' && owed.length === 0 && sales.some(({ status }) => status === 'voided'))
    return move(
      payment,
      'refunded',
      { ...news.why, cause: endsByMark(payment) ? 'marked' : 'voided' },
      moment,
    );
  return payment;
}

/** A statement's charge that may be the kept sale needs no record of its own. A marked one waits for the sale that it repaid. */
export function keepSale(payment: Payment, sale: Sale): Payment {
  const charge = likeliestFileCharge(payment, sale);
  return withSale(replaceFileCharge(payment, isMarked(charge) ? undefined : charge, sale), sale.id, {
    kept: true,
  });
}
