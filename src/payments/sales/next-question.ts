import { MISSES_NEEDED, nextAskAt, nextWatchAt } from '../../calls/inquiry.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import { isIn } from '../../platform/rows/states.ts';
import { earliest, earliestOf, isDue, latest, plus } from '../../platform/time.ts';
import type { Payment } from '../payment.ts';
import { nextQuestionAt } from '../refunds/proof.ts';
import { currentRefunds } from '../refunds/refund.ts';
import { inquiryOf, inquiryRules } from './attempt.ts';

/**
 * One question covers all of a payment's sales and refunds, so it is planned for the earliest moment at
 * which any of them wants one. `answered` is whether the last question was.
 */
export function planQuestion(payment: Payment, answered: boolean, moment: Moment): Payment {
  if (isIn(payment, 'pending', 'authorizing')) return payment;
  const { settings, now } = moment;
  const { watchFor, watchEscalated, watchDecided } = settings.timings.sales;
  const inquiry = inquiryOf(payment);
  const soon = nextAskAt(inquiry, inquiryRules(settings), now);
  const owed = currentRefunds(payment);

  // A decided payment is watched for a while, and for longer if it has a sale that may yet be charged.
  const mayYetCharge =
    !isIn(payment, 'ambiguous', 'escalated') && payment.sales.some(({ status }) => status === 'unfinished');
  const watchEnds = mayYetCharge
    ? latest(plus(inquiry.callEndedAt, watchFor), payment.watchUntil ?? now)
    : payment.watchUntil;
  const watchUntil = answered && isDue(watchEnds, now) ? null : watchEnds;

  // Money that is unknown after the deadline is asked about for good, ever less often once answers come.
  const isUnknown = payment.state === 'escalated' || (payment.state === 'refunding' && owed.length === 0);
  const canWait = answered && (payment.hasSale || payment.misses >= MISSES_NEEDED);

  const recheckUntil = answered && isDue(payment.recheckUntil, now) ? null : payment.recheckUntil;

  const wanted = [
    recheckUntil && (answered ? recheckUntil : soon),
    payment.state === 'ambiguous' && soon,
    isUnknown && (canWait ? nextWatchAt(payment.resolveBy, watchEscalated, now) : soon),
    watchUntil &&
      (answered ? earliest(nextWatchAt(inquiry.callEndedAt, watchDecided, now), watchUntil) : soon),
    ...owed.map((refund) => nextQuestionAt(refund, moment)),
  ];
  return { ...payment, watchUntil, recheckUntil, dueAt: earliestOf(wanted) };
}
