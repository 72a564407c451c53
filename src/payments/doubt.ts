import { givenUpOn, withNewInquiry, withQuestionAt } from '../calls/call.ts';
import type { Moment } from '../platform/db/transaction.ts';
import { isIn } from '../platform/rows/states.ts';
import { latest, plus } from '../platform/time.ts';
import { doubtCapture } from './captures/authorization.ts';
import { fileChargesLeft } from './file-charges.ts';
import type { FileCharge, Payment, Sale, StoredPayment } from './payment.ts';
import { askBy, cameToNothing, isInDoubt, isManual, move, watch, withCall } from './payment.ts';
import { refundOf, refundsOwed, withRefund } from './refunds/refund.ts';
import { becomeAmbiguous } from './sales/next-question.ts';
import { OPEN, UNCAPTURED } from './states.ts';

// A sale is unrecorded if it may have been made, and its goods shipped, in a gap that the journal does not cover. Before
// such a sale is sent, the acquirer is asked for it. Once it has been sent or given up on, its payment is in doubt: a
// charge that turns up after the purchase is off is left to a person. These rules are pure.

/** Whether it may repeat a payment of the gap, and no query has missed that one's sale yet. */
export function needsFirstQuestion({ call }: StoredPayment): boolean {
  return call.isUnrecorded && call.misses === 0 && call.id === null;
}

/** For a payment that was unfinished before such a gap. */
export function afterUnknownGap(payment: Payment, moment: Moment): Payment {
  const { now, settings } = moment;
  const owed = refundsOwed(payment);
  // A void may have gone in the gap. A whole one waits for a query that still shows the sale standing, and a partial one is never sent.
  const waiting = owed.reduce(
    (current, refund) =>
      withRefund(current, refund, {
        call: {
          ...withQuestionAt(withNewInquiry(refund.call, now), now, now),
          ...(refund.isPartial && { outcome: 'unknown', verdict: null, verdictAt: null }),
          repeatAt: latest(plus(now, settings.timings.sales.grace), refund.call.repeatAt ?? now),
        },
      }),
    payment,
  );

  if (isIn(payment, ...UNCAPTURED)) return doubtCapture(waiting, moment);
  if (isIn(payment, ...OPEN)) {
    // After a grace it may as well have been declined in the gap, and the customer may have paid again.
    const mayBeDeclined =
      now >= plus(payment.call.sentAt ?? payment.acceptedAt, settings.timings.sales.grace);
    const doubted = doubt(waiting, moment);
    return mayBeDeclined ? move(doubted, 'escalated', { cause: 'database-rewound' }, moment) : doubted;
  }
  return isIn(payment, 'escalated', 'declined', 'cancelled') && owed.length === 0
    ? watchInDoubt(waiting, moment)
    : waiting;
}

/** Makes an open payment ambiguous, with a question due at once. */
export function doubt(payment: Payment, moment: Moment): Payment {
  const { now } = moment;
  const { state, call, acceptedAt } = payment;
  const ended = state === 'authorizing' ? givenUpOn(call, now) : withNewInquiry(call, now);
  const ambiguous =
    state === 'ambiguous'
      ? payment
      : becomeAmbiguous(withCall(payment, ended), { cause: 'database-rewound' }, moment);
  return withCall(askBy(ambiguous, now), { sentAt: call.sentAt ?? acceptedAt, isUnrecorded: true });
}

function watchInDoubt(payment: Payment, moment: Moment): Payment {
  const ended = withCall(payment, { endedAt: payment.call.endedAt ?? moment.now, isUnrecorded: true });
  return watch(ended, moment, 'now');
}

export function settleDoubt(payment: Payment): Payment {
  return payment.call.isUnrecorded ? withCall(payment, { isUnrecorded: false }) : payment;
}

/** Comes after every rule. */
export function followDoubt(before: Payment, after: Payment, moment: Moment): Payment {
  if (isIn(after, 'confirmed', 'refunded')) return settleDoubt(after);
  // An authorization that was found by asking may be one of the gap, whose capture is still on its way.
  if (after.state === 'authorized' && isInDoubt(after))
    return settleDoubt(after.ambiguousAt ? doubtCapture(after, moment) : after);
  if (!isInDoubt(after) || isInDoubt(before) || !before.call.isUnrecorded) return after;
  // A sale that the first question missed may be why this one failed: it has used up the card's limit or token.
  if (after.state === 'declined' && after.refunds.length === 0)
    return withCall(watchInDoubt(after, moment), { watchUntil: before.call.watchUntil });
  return after.ambiguousAt ? after : settleDoubt(after);
}

/** Whether a sale is one on which the shop may have been told "confirmed". */
export function mayHaveBeenKept(payment: StoredPayment, sale: Sale): boolean {
  return (
    isInDoubt(payment) &&
    sale.status === 'charged' &&
    !payment.neverConfirm &&
    !refundOf(payment, sale.id) &&
    !payment.sales.some(({ kept }) => kept)
  );
}

/** Whether a voided sale is one of which the shop may have been told "refunding", and so is owed the end. */
export function mayHaveBeenRefunded(payment: StoredPayment, sale: Sale): boolean {
  return (
    isInDoubt(payment) &&
    sale.status === 'voided' &&
    (sale.wasCharged || !isManual(payment)) &&
    isIn(payment, 'declined', 'cancelled') &&
    payment.reason !== 'voided' &&
    payment.sales.every(cameToNothing)
  );
}

/** The charges that wait for a person to keep or refund them, one of the right amount first. */
export function chargesInDoubt(payment: StoredPayment): Sale[] {
  const isWrong = ({ amountCents }: Sale): number => Number(amountCents !== payment.amountCents);
  return isIn(payment, ...OPEN)
    ? []
    : payment.sales
        .filter((sale) => mayHaveBeenKept(payment, sale))
        .toSorted((a, b) => isWrong(a) - isWrong(b));
}

/** The statement's charges that a person may mark as refunded. A sale in doubt may be one of them, so it is decided first. */
export function fileChargesToDecide(payment: StoredPayment): FileCharge[] {
  return chargesInDoubt(payment).length > 0 ? [] : fileChargesLeft(payment);
}

/** Whether a charge, shown by a query or only by a statement, waits for a person to keep or refund it. */
export function hasChargeInDoubt(payment: StoredPayment): boolean {
  return isInDoubt(payment) && chargesInDoubt(payment).length + fileChargesLeft(payment).length > 0;
}
