import type { Selectable } from 'kysely';
import type { Card } from '../adapters/cielo/writes.ts';
import type { Cause, Step } from '../core/history.ts';
import { LONG_GRACE } from '../core/inquiry.ts';
import type { PaymentState, PaymentsTable, SalesTable } from '../platform/tables.ts';
import { plus } from '../platform/time.ts';
import type { Moment } from '../platform/transaction.ts';
import type { Line } from '../stock/stock.ts';

export type Sale = SalesTable;
export type Concern =
  'payment-unresolved' | 'payment-escalated' | 'payment-uncharged' | 'refund-refused' | 'refund-overdue';

export interface StoredPayment extends Selectable<PaymentsTable> {
  items: Line[];
  reserved: Line[] | null;
  card: Card | null;
  concern: Concern | null;
  sales: Sale[];
}

/** A locked payment on its way through pure rules, with the history to be written beside it. */
export interface Payment extends StoredPayment {
  steps: readonly Step[];
}

/** The states in which the purchase is undecided, and its stock reserved. */
export const OPEN: PaymentState[] = ['pending', 'authorizing', 'ambiguous'];

/** The only way in which a state changes, so none changes without its history. */
export function move(
  payment: Payment,
  to: PaymentState,
  cause: Cause,
  { settings, now }: Moment,
  patch: Partial<StoredPayment> = {},
): Payment {
  const settler = to === 'escalated' ? 'deadline' : cause.operator ? 'operator' : 'inquiry';
  return {
    ...note(payment, cause, to),
    state: to,
    reason: ['pending', 'authorizing', 'confirmed'].includes(to) ? null : cause.cause,
    card: null,
    dueAt: null,
    // A call that lost its answer may have made other sales, which the index shows later.
    ...(payment.state === 'ambiguous' && {
      settledBy: settler,
      watchUntil: plus(payment.callEndedAt ?? now, LONG_GRACE * settings.grace),
    }),
    ...(to === 'ambiguous' && { ambiguousAt: now }),
    ...(to === 'confirmed' && { confirmedAt: now }),
    ...(to === 'refunding' && { refundingAt: now }),
    ...patch,
  };
}

/** A line of history for something that changed no state, such as a question. */
export function note(payment: Payment, cause: Cause, to = payment.state): Payment {
  const step = { ...cause, subject: payment.id, from: payment.state, to, requestId: payment.requestId };
  return { ...payment, steps: [...payment.steps, step] };
}

export function withSale(payment: Payment, id: string, patch: Partial<Sale>): Payment {
  return { ...payment, sales: payment.sales.map((sale) => (sale.id === id ? { ...sale, ...patch } : sale)) };
}

/** Sales that are to be given back, and that no query has yet shown voided. */
export function refundsOwed({ sales }: StoredPayment): Sale[] {
  return sales.filter(
    ({ refundCause, status }) => refundCause && (status === 'charged' || status === 'held'),
  );
}

// Two days by default: a sale that the acquirer finishes late is in its daily file by then.
export const DEADLINES_WATCHED = 96;

/** Keeps asking about a payment that has been decided, in case a sale turns up after all. */
export function watched(
  { settings, now }: Moment,
  firstAskIn = settings.grace,
): Pick<Payment, 'dueAt' | 'watchUntil'> {
  return {
    dueAt: plus(now, firstAskIn),
    watchUntil: plus(now, DEADLINES_WATCHED * settings.payments.deadline),
  };
}
