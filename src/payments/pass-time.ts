import { givenUpOn, isAbandoned } from '../calls/call.ts';
import type { Moment } from '../platform/db/transaction.ts';
import { msBetween, plus } from '../platform/time.ts';
import { endAbandonedCapture } from './captures/authorization.ts';
import { doubt, needsFirstQuestion } from './doubt.ts';
import { PAYMENT } from './messages.ts';
import { isInDoubt, move, type Payment, type StoredPayment, withCall } from './payment.ts';
import { endAbandonedVoids } from './refunds/void-outcomes.ts';
import { becomeAmbiguous } from './sales/next-question.ts';

// What time alone does to a payment. None of it calls the acquirer, so none of it waits for the limiter.

type Term = Pick<StoredPayment, 'acceptedAt' | 'resolveBy'>;

const termOf = ({ acceptedAt, resolveBy }: Term): number => msBetween(acceptedAt, resolveBy);

/** When a payment whose sale has not been sent is declined. */
export function sendBy(payment: Term, { settings }: Pick<Moment, 'settings'>): Date {
  return plus(payment.acceptedAt, Math.min(settings.timings.sales.sendWithin, termOf(payment) / 2));
}

/** When a payment that is still unknown opens a case: ten minutes before the deadline, by default. */
export function warnAt(payment: Term): Date {
  return plus(payment.resolveBy, -termOf(payment) / 3);
}

/** Comes before every other rule, so that nothing is sent or confirmed once its time has passed. */
export function passTime(payment: Payment, moment: Moment): Payment {
  const { state, resolveBy, call } = payment;
  const { now } = moment;
  // One that no query has cleared may repeat a payment that was confirmed, so it cannot be called declined.
  if (state === 'pending' && now >= sendBy(payment, moment))
    return needsFirstQuestion(payment)
      ? passTime(doubt(payment, moment), moment)
      : move(payment, 'declined', { cause: 'not-sent' }, moment);
  if (isAbandoned(call, now) || (call.state === 'out' && now >= resolveBy)) {
    const why = { cause: 'no-answer', detail: PAYMENT.workerLost() } as const;
    return passTime(becomeAmbiguous(withCall(payment, givenUpOn(call, now)), why, moment), moment);
  }
  const isLate = state === 'ambiguous' && now >= resolveBy;
  const cause = isInDoubt(payment) ? 'database-rewound' : 'deadline';
  const moved = isLate ? move(payment, 'escalated', { cause }, moment) : payment;
  return endAbandonedVoids(endAbandonedCapture(moved, moment), moment);
}
