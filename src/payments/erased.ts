import { ERASED } from '../platform/erased.ts';
import { isIn } from '../platform/rows/states.ts';
import { fileChargesOwed } from './file-charges.ts';
import type { Payment, StoredPayment } from './payment.ts';
import { refundsOwed } from './refunds/refund.ts';

// What erasing does to a payment. Asking about it and refunding it need nothing that goes. These rules are pure.

/** Whether it is decided, owes nothing and waits for nobody. */
export function hasEnded(payment: StoredPayment): boolean {
  return (
    isIn(payment, 'confirmed', 'declined', 'cancelled', 'refunded') &&
    payment.openCase === null &&
    refundsOwed(payment).length + fileChargesOwed(payment).length === 0
  );
}

/** Every column that holds a customer's details, as it is without them. The card went when it was sent. */
export const NO_DETAILS = {
  customerName: ERASED,
  customerTaxId: null,
  customerEmail: null,
  metadata: null,
  // Whoever knew the rest of the request could try every CPF against it.
  contentHash: '',
} satisfies Partial<StoredPayment>;

/** The idempotency key stays, so that a repeat of the request charges nothing. */
export function erase(payment: Payment, now: Date): Payment {
  return {
    ...payment,
    ...NO_DETAILS,
    erasedAt: payment.erasedAt ?? now,
    call: { ...payment.call, answer: null },
    captureCall: { ...payment.captureCall, answer: null },
    refunds: payment.refunds.map((refund) => ({
      ...refund,
      reason: null,
      call: { ...refund.call, answer: null },
    })),
  };
}
