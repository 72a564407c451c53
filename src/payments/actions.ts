import { timesMade, withQuestionAt, withVerdict } from '../calls/call.ts';
import type { Moment } from '../platform/db/transaction.ts';
import type { Why } from '../platform/history/history.ts';
import { inEnglish } from '../platform/message.ts';
import { isIn } from '../platform/rows/states.ts';
import { cancelAuthorization, requestCapture } from './captures/request.ts';
import { chargesInDoubt, fileChargesToDecide, settleDoubt } from './doubt.ts';
import { dropFileCharge, endFileCharges } from './file-charges.ts';
import {
  askBy,
  type FileCharge,
  isInDoubt,
  isManual,
  move,
  note,
  type Payment,
  type Refund,
  type StoredPayment,
  watch,
  withCall,
} from './payment.ts';
import { endRefund, oweRefund, refundsOwed, withRefund } from './refunds/refund.ts';
import { keptSale, refundableCents, requestRefund } from './refunds/request.ts';
import { idleRefund } from './refunds/void-outcomes.ts';
import { followRefunds, keepSale } from './sales/apply-sales.ts';
import { UNCAPTURED } from './states.ts';

interface PaymentAction {
  summary: string;
  isAllowed: (payment: StoredPayment) => boolean;
  apply: (payment: Payment, why: Why<'operator'>, moment: Moment) => Payment;
}

/** The charge that pays for the purchase, if it is confirmed while only a statement shows one. */
function fileChargeToKeep({ fileCharges, amountCents }: StoredPayment): FileCharge | undefined {
  return fileCharges?.find((charge) => !charge.refundedAt && charge.amountCents === amountCents);
}

function mayBeConfirmedUnseen(payment: StoredPayment): boolean {
  if (payment.neverConfirm || payment.refunds.length > 0) return false;
  // The portal would show only an authorization, which pays for nothing and cannot be captured until a query names it.
  if (isManual(payment) && !fileChargeToKeep(payment)) return false;
  if (!isInDoubt(payment) || payment.state === 'ambiguous') return payment.state === 'ambiguous';
  return (
    payment.state === 'escalated' ||
    (isIn(payment, 'declined', 'cancelled') && Boolean(fileChargeToKeep(payment)))
  );
}

/** What an operator can do to a payment. Whatever they decide, the acquirer is still asked. */
export const PAYMENT_ACTIONS = {
  confirm: {
    summary:
      "Confirm an ambiguous payment that the acquirer's portal shows as charged, or keep a charge that is in doubt",
    isAllowed: (payment) =>
      !payment.hasRival && (chargesInDoubt(payment).length > 0 || mayBeConfirmedUnseen(payment)),
    apply(payment, why, moment) {
      const [charge] = chargesInDoubt(payment);
      const kept = charge ? keepSale(payment, charge) : dropFileCharge(payment, fileChargeToKeep(payment));
      const cause = payment.state === 'ambiguous' ? why.cause : 'kept';
      // The operator has seen what the queries so far missed, so only later misses speak against the charge.
      return withCall(watch(move(kept, 'confirmed', { ...why, cause }, moment), moment, 'now'), {
        misses: 0,
      });
    },
  },
  capture: {
    summary: 'Capture an authorized payment, whole or in part. The same key again answers 200',
    isAllowed: ({ state }) => state === 'authorized',
    apply: (payment, { operator, detail }, moment) =>
      requestCapture(payment, { operator, reason: detail && inEnglish(detail) }, moment),
  },
  cancel: {
    summary: 'Cancel an authorized payment. An operator can also cancel one whose outcome is unknown',
    isAllowed: (payment) =>
      (isIn(payment, ...UNCAPTURED) && payment.captureCall.state !== 'out') ||
      (isIn(payment, 'ambiguous', 'escalated') && chargesInDoubt(payment).length === 0) ||
      (payment.state === 'refunding' && refundsOwed(payment).length === 0),
    // A doubt stays open: the operator has seen no charge, and so has decided nothing about one.
    apply: (payment, why, moment) =>
      isIn(payment, ...UNCAPTURED)
        ? cancelAuthorization(payment, why, moment)
        : watch(move(payment, 'cancelled', why, moment), moment, 'now'),
  },
  refund: {
    summary: 'Refund all that is left of a confirmed payment, or a charge that is in doubt',
    isAllowed: (payment) =>
      refundableCents(payment) > 0 ||
      (payment.state === 'confirmed' && !keptSale(payment)) ||
      chargesInDoubt(payment).length > 0,
    apply(payment, why, moment) {
      if (keptSale(payment))
        return requestRefund(
          payment,
          { operator: why.operator, reason: why.detail && inEnglish(why.detail) },
          moment,
        );
      const charges = chargesInDoubt(payment);
      // One that an operator confirmed may have no known sale yet, and that must be found first.
      const refunding = askBy(move(settleDoubt(payment), 'refunding', why, moment), moment.now);
      return charges.reduce((current, sale) => oweRefund(current, sale, 'operator', moment), refunding);
    },
  },
  'mark-refunded': {
    summary:
      'Record that the money of the oldest unfinished refund has gone back, where no query can prove it',
    isAllowed: (payment) => idleRefund(payment) !== undefined || fileChargesToDecide(payment).length > 0,
    apply(payment, why, moment) {
      const [refund, [charge]] = [idleRefund(payment), fileChargesToDecide(payment)];
      const noted = note(payment, { ...why, cause: 'mark-refunded' });
      if (!refund) return endFileCharges(noted, (other) => other === charge, 'operator', moment);
      // If it repeats an unrecorded refund, that one was taken for the acquirer's own.
      const twin =
        refund.call.isUnrecorded &&
        payment.refunds.find(
          ({ cause, amountCents, refundedAt }) =>
            cause === 'acquirer' && amountCents === refund.amountCents && refundedAt,
        );
      const merged = twin ? withRefund(noted, twin, { refundedAt: null, droppedAt: moment.now }) : noted;
      return askBy(followRefunds(endRefund(merged, refund, 'operator', moment), moment), moment.now);
    },
  },
  'retry-refund': {
    summary: "Send a refund that waits for a person, once the acquirer's portal shows that it was not made",
    isAllowed(payment) {
      const refund = idleRefund(payment);
      // No void goes out for a sale with a chargeback.
      const sale = payment.sales.find(({ id }) => id === refund?.saleId);
      return Boolean(refund?.help) && !sale?.chargedBackCents;
    },
    apply(payment, why, { now }) {
      const refund = idleRefund(payment) as Refund;
      const { outcome, repeatAt } = refund.call;
      const call = {
        ...withQuestionAt(withVerdict(refund.call, 'absent', now), now, now),
        outcome: timesMade(refund.call) > 0 ? outcome : null,
        repeatAt: outcome === 'tomorrow' ? now : repeatAt,
        isUnrecorded: false,
      };
      return withRefund(note(payment, { ...why, cause: 'retry-refund' }), refund, {
        call,
        help: null,
      });
    },
  },
  'drop-refund': {
    summary: 'Give up a partial refund that waits for a person',
    isAllowed: (payment) =>
      payment.state === 'confirmed' && Boolean(idleRefund(payment)?.isPartial && idleRefund(payment)?.help),
    apply: (payment, why, { now }) =>
      withRefund(note(payment, { ...why, cause: 'drop-refund' }), idleRefund(payment) as Refund, {
        droppedAt: now,
        help: null,
      }),
  },
} satisfies Record<string, PaymentAction>;

export type PaymentActionName = keyof typeof PAYMENT_ACTIONS;
