import type { Moment } from '../../platform/db/transaction.ts';
import { PAYMENT } from '../messages.ts';
import { note, type Payment, type Refund, raise, type Sale, withSale } from '../payment.ts';
import { SALE_REVERSED } from './cases.ts';
import { addRefund, endRefund } from './refund.ts';

// What the acquirer did by itself: a refund in its portal, or a chargeback. A query or a statement shows it.

/** The first reversal that a statement shows is a divergence, which has its own case. */
function needsCase({ refunds, sales }: Payment, by: 'query' | 'statement'): boolean {
  const wasDisputed = sales.some(
    ({ chargedBackCents, undisputedCents }) => chargedBackCents + undisputedCents > 0,
  );
  return by === 'query' || wasDisputed || refunds.some(({ cause }) => cause === 'acquirer');
}

function raiseReversal(
  payment: Payment,
  { amountCents }: Sale,
  what: 'refund' | 'chargeback',
  reversedCents: number,
): Payment {
  return raise(payment, SALE_REVERSED, { amountCents, what, reversedCents });
}

export function recordAcquirerRefund(
  payment: Payment,
  sale: Sale,
  amountCents: number,
  by: 'query' | 'statement',
  moment: Moment,
): Payment {
  const added = addRefund(payment, sale, { cause: 'acquirer', isPartial: true, amountCents }, moment);
  const refund = added.refunds.at(-1) as Refund;
  const ended = note(endRefund(added, refund, by, moment), {
    cause: 'refunded-at-acquirer',
    detail: PAYMENT.refund(refund),
  });
  return needsCase(payment, by) ? raiseReversal(ended, sale, 'refund', amountCents) : ended;
}

/** Zero undoes a chargeback. */
export function recordChargeback(
  payment: Payment,
  sale: Sale,
  cents: number,
  by: 'query' | 'statement',
  { now }: Moment,
): Payment {
  const chargedBackCents = Math.min(cents, sale.amountCents);
  if (chargedBackCents === sale.chargedBackCents) return payment;
  if (chargedBackCents === 0) {
    const undisputedCents = sale.undisputedCents + sale.chargedBackCents;
    return note(withSale(payment, sale.id, { chargedBackCents, undisputedCents }), {
      cause: 'chargeback-undone',
    });
  }
  const changed = note(
    withSale(payment, sale.id, { chargedBackCents, chargedBackAt: sale.chargedBackAt ?? now }),
    { cause: 'charged-back' },
  );
  return needsCase(payment, by) ? raiseReversal(changed, sale, 'chargeback', chargedBackCents) : changed;
}
