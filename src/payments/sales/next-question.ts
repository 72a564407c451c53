import type { Call } from '../../calls/call.ts';
import { closeCall, withQuestionAt } from '../../calls/call.ts';
import type { Terms } from '../../calls/inquiry.ts';
import { MISSES_NEEDED, nextQuestionAt, nextWatchAt, planned } from '../../calls/inquiry.ts';
import type { Settings } from '../../platform/config/settings.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import type { Why } from '../../platform/history/history.ts';
import { isIn } from '../../platform/rows/states.ts';
import { earliest, earliestOf, isDue, latest, plus } from '../../platform/time.ts';
import type { Payment, StoredPayment } from '../payment.ts';
import { move, withCall } from '../payment.ts';
import { voidTermsOf } from '../refunds/proof.ts';
import { currentRefunds, withRefund } from '../refunds/refund.ts';

/** A late charge can be refunded, so even with no control the wait has an end. */
function settlingTerms({ timings: { sales } }: Settings): Terms {
  return { ask: sales.ask, absence: { grace: sales.grace, trustsWithoutControl: true } };
}

export function mayBeAbsent(payment: StoredPayment): boolean {
  return isIn(payment, 'ambiguous', 'escalated') && payment.sales.length === 0;
}

/** Any other payment is only watched: its misses are counted, and settle nothing. */
export function termsOf(payment: StoredPayment, settings: Settings): Terms {
  return mayBeAbsent(payment) ? settlingTerms(settings) : { ask: settings.timings.sales.watchDecided };
}

/** For a payment whose call has ended, or has been given up on, with no known outcome. */
export function becomeAmbiguous(
  payment: Payment,
  why: Why<'no-answer' | 'unfinished' | 'database-rewound'>,
  moment: Moment,
): Payment {
  return move(payment, 'ambiguous', why, moment, {
    call: planned(payment.call, settlingTerms(moment.settings), moment.now),
  });
}

/** Plans the next question about the payment's sale, and about each void. `answered` is whether the last one was. */
export function planQuestion(payment: Payment, answered: boolean, moment: Moment): Payment {
  if (isIn(payment, 'pending', 'authorizing')) return payment;
  const withVoids = currentRefunds(payment)
    .filter(({ call }) => call.state === 'asking')
    .reduce(
      (current, refund) =>
        withRefund(current, refund, { call: planned(refund.call, voidTermsOf(refund, moment), moment.now) }),
      payment,
    );
  return withCall(withVoids, planSale(payment, answered, moment));
}

function planSale(payment: Payment, answered: boolean, { settings, now }: Moment): Call {
  const { call, sales, state, acceptedAt, resolveBy } = payment;
  const { watchFor, watchEscalated, watchDecided } = settings.timings.sales;
  const endedAt = call.endedAt ?? acceptedAt;
  const soon = nextQuestionAt(call, settlingTerms(settings), now);

  // A decided payment is watched for a while, and for longer if it has a sale that may yet be charged.
  const mayYetCharge =
    !isIn(payment, 'ambiguous', 'escalated') && sales.some(({ status }) => status === 'unfinished');
  const watchEnds = mayYetCharge ? latest(plus(endedAt, watchFor), call.watchUntil ?? now) : call.watchUntil;
  const watchUntil = answered && isDue(watchEnds, now) ? null : watchEnds;
  const recheckUntil = answered && isDue(call.recheckUntil, now) ? null : call.recheckUntil;
  // Money that is unknown after the deadline is asked about for good, ever less often once answers come.
  const isUnknown = state === 'escalated' || (state === 'refunding' && currentRefunds(payment).length === 0);
  const canWait = answered && (sales.length > 0 || call.misses >= MISSES_NEEDED);

  const dueAt = earliestOf([
    recheckUntil && (answered ? recheckUntil : soon),
    state === 'ambiguous' && soon,
    isUnknown && (canWait ? nextWatchAt(resolveBy, watchEscalated, now) : soon),
    watchUntil && (answered ? earliest(nextWatchAt(endedAt, watchDecided, now), watchUntil) : soon),
  ]);
  return { ...(dueAt ? withQuestionAt(call, dueAt, endedAt) : closeCall(call)), watchUntil, recheckUntil };
}
