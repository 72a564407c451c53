import { type Inquiry, MISSES_NEEDED, nextAskAt, nextWatchAt } from '../core/inquiry.ts';
import { paced } from '../core/pace.ts';
import { isIn } from '../core/states.ts';
import { earliest, earliestOf, HOUR, isDue, latest, plus } from '../platform/time.ts';
import type { Moment } from '../platform/transaction.ts';
import { DEADLINES_WATCHED, type Payment, refundsOwed, type StoredPayment } from './payment.ts';

export function inquiryOf({ callEndedAt, acceptedAt, asks, misses }: StoredPayment): Inquiry {
  return { callEndedAt: callEndedAt ?? acceptedAt, asks, misses };
}

/** Plans the next question, from all that is still unknown. `answered` is whether the last one was. */
export function planQuestion(payment: Payment, answered: boolean, { settings, now }: Moment): Payment {
  const { grace } = settings;
  if (isIn(payment, 'pending', 'authorizing')) return payment;
  const inquiry = inquiryOf(payment);
  const soon = nextAskAt(inquiry, grace, now);
  const owed = refundsOwed(payment);
  const mayYetCharge =
    !isIn(payment, 'ambiguous', 'escalated') && payment.sales.some(({ status }) => status === 'unfinished');
  const watchEnds = mayYetCharge
    ? latest(
        plus(inquiry.callEndedAt, DEADLINES_WATCHED * settings.payments.deadline),
        payment.watchUntil ?? now,
      )
    : payment.watchUntil;
  const watchUntil = answered && isDue(watchEnds, now) ? null : watchEnds;

  const isUnknown = payment.state === 'escalated' || (payment.state === 'refunding' && owed.length === 0);
  const mayLinger = answered && (payment.hasSale || payment.misses >= MISSES_NEEDED);
  const wanted = [
    payment.state === 'ambiguous' && soon,
    isUnknown && (mayLinger ? nextWatchAt(payment.resolveBy, grace / 2, paced(settings, HOUR), now) : soon),
    watchUntil &&
      (answered
        ? earliest(nextWatchAt(inquiry.callEndedAt, grace, paced(settings, 6 * HOUR), now), watchUntil)
        : soon),
    // A void that is due plans its own question.
    ...owed
      .filter(({ voidDueAt }) => !voidDueAt)
      .map(({ nextVoidAt }) => (nextVoidAt && nextVoidAt > now ? nextVoidAt : soon)),
  ];
  return { ...payment, watchUntil, dueAt: earliestOf(wanted) };
}
