import type { Cause } from '../core/history.ts';
import { nextAskAt } from '../core/inquiry.ts';
import { isDue, MINUTE, msBetween, plus } from '../platform/time.ts';
import type { Moment } from '../platform/transaction.ts';
import { move, type Payment, type StoredPayment } from './payment.ts';

// What time alone does to a payment. None of it calls the acquirer, so none of it waits for the limiter.

type Term = Pick<StoredPayment, 'acceptedAt' | 'resolveBy'>;

const termOf = ({ acceptedAt, resolveBy }: Term): number => msBetween(acceptedAt, resolveBy);

// Two minutes: past that the customer has left the page, and a charge would be a surprise.
export const sendBy = (payment: Term): Date =>
  plus(payment.acceptedAt, Math.min(2 * MINUTE, termOf(payment) / 2));

// Ten minutes before the deadline, by default.
export const warnAt = (payment: Term): Date => plus(payment.resolveBy, -termOf(payment) / 3);

/** Comes before every other rule, so that nothing is sent or confirmed once its time has passed. */
export function passTime(payment: Payment, moment: Moment): Payment {
  const { state, resolveBy, dueAt } = payment;
  const { now } = moment;
  if (state === 'pending' && now >= sendBy(payment))
    return move(payment, 'declined', { cause: 'not-sent' }, moment);
  if (state === 'authorizing' && (isDue(dueAt, now) || now >= resolveBy)) {
    return passTime(
      becomeAmbiguous(
        payment,
        { cause: 'no-answer', detail: 'its worker did not report back' },
        moment,
        dueAt ?? now,
      ),
      moment,
    );
  }
  if (state === 'ambiguous' && now >= resolveBy)
    return move(payment, 'escalated', { cause: 'deadline' }, moment, { dueAt });
  return payment;
}

export function becomeAmbiguous(
  payment: Payment,
  cause: Cause,
  moment: Moment,
  callEndedAt = moment.now,
): Payment {
  const dueAt = nextAskAt({ callEndedAt, asks: 0, misses: 0 }, moment.settings.grace, moment.now);
  return move(payment, 'ambiguous', cause, moment, { callEndedAt, dueAt });
}
