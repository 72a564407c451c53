import type { Cause } from '../core/history.ts';
import { isIn } from '../core/states.ts';
import type { Context } from '../platform/context.ts';
import { wrongState } from '../platform/problem.ts';
import type { Action } from '../platform/route.ts';
import { type Moment, transact } from '../platform/transaction.ts';
import { move, type Payment, refundsOwed, type StoredPayment, watched } from './payment.ts';
import { oweRefund } from './sales.ts';
import { changePayment } from './store.ts';

interface PaymentAction {
  summary: string;
  isAllowed: (payment: StoredPayment) => boolean;
  apply: (payment: Payment, cause: Cause, moment: Moment) => Payment;
}

/** What an operator can do to a payment. Whatever they decide, the acquirer is still asked. */
export const PAYMENT_ACTIONS = {
  confirm: {
    summary: "Confirm an ambiguous payment that the acquirer's portal shows as charged",
    isAllowed: (payment) =>
      payment.state === 'ambiguous' &&
      !payment.neverConfirm &&
      !payment.sales.some(({ refundCause }) => refundCause),
    // The operator has seen what the queries so far missed, so only later misses speak against the charge.
    apply: (payment, cause, moment) =>
      move(payment, 'confirmed', cause, moment, { ...watched(moment, 0), misses: 0 }),
  },
  cancel: {
    summary: 'Cancel a payment whose outcome is unknown; a charge that turns up is refunded',
    isAllowed: (payment) =>
      isIn(payment, 'ambiguous', 'escalated') ||
      (payment.state === 'refunding' && refundsOwed(payment).length === 0),
    apply: (payment, cause, moment) => move(payment, 'cancelled', cause, moment, watched(moment, 0)),
  },
  refund: {
    summary: 'Refund a confirmed payment in full',
    isAllowed: (payment) => payment.state === 'confirmed',
    apply(payment, cause, moment) {
      const kept = payment.sales.find((sale) => sale.kept && sale.status === 'charged');
      // One that an operator confirmed may have no known sale yet, and that must be found first.
      const refunding = move(payment, 'refunding', cause, moment, {
        dueAt: kept ? payment.dueAt : moment.now,
      });
      return kept ? oweRefund(refunding, kept, 'operator', moment) : refunding;
    },
  },
} satisfies Record<string, PaymentAction>;

export type PaymentActionName = keyof typeof PAYMENT_ACTIONS;

export function actOnPayment(
  ctx: Context,
  id: string,
  name: PaymentActionName,
  { operator, reason }: Action,
): Promise<Payment> {
  const { isAllowed, apply }: PaymentAction = PAYMENT_ACTIONS[name];
  return transact(ctx, (tx) =>
    changePayment(tx, id, (payment) => {
      if (isAllowed(payment)) return apply(payment, { cause: 'operator', operator, detail: reason }, tx);
      const voiding =
        payment.neverConfirm || refundsOwed(payment).length > 0 ? ' and its sale is being voided' : '';
      throw wrongState(`Payment ${id} is ${payment.state}${voiding}, so "${name}" does not apply.`);
    }),
  );
}
