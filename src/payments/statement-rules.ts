import { isIn } from '../core/states.ts';
import type { Moment } from '../platform/transaction.ts';
import { move, note, type Payment, watched } from './payment.ts';

/** A file alone never confirms or refunds: it makes Vigia ask now, and keep asking. */
export function chargeRevealed(payment: Payment, moment: Moment): Payment {
  if (isIn(payment, 'pending', 'authorizing')) return payment;
  return {
    ...note(payment, { cause: 'statement' }),
    ...watched(moment, 0),
    revealedAt: payment.revealedAt ?? moment.now,
  };
}

/** A sale that a query has shown, such as a hold, is still followed up, though no file lists it. */
export function absenceProven(payment: Payment, moment: Moment): Payment {
  return payment.state === 'escalated'
    ? move(payment, 'cancelled', { cause: 'not-in-statement' }, moment, watched(moment, 0))
    : payment;
}
