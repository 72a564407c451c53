import type { Selectable } from 'kysely';
import type { LoggedCall } from '../calls/call-log.ts';
import type { CaseDetails, NewCase } from '../cases/kinds.ts';
import type { PaymentsTable, RefundsTable, SalesTable } from '../platform/db/tables.ts';
import type { Moment } from '../platform/db/transaction.ts';
import type { Step, Why } from '../platform/history/history.ts';
import { requireDeclared } from '../platform/rows/states.ts';
import { plus } from '../platform/time.ts';
import type { Card, DeclineCode } from '../ports/acquirer.ts';
import { PAYMENT_TRANSITIONS, type PaymentCause, type PaymentNote, type PaymentState } from './states.ts';
import type { Line } from './stock/stock.ts';

/** What the acquirer made of a payment's request. There should be one, and there may be several. */
export type Sale = Selectable<SalesTable>;

/** The giving back of one sale, or of a part of it. */
export type Refund = Selectable<RefundsTable>;

/** A charge that a statement shows, and no query does. It is wrongful from `foundAt` on. Times are ISO strings. */
export interface FileCharge {
  tid: string | null;
  amountCents: number;
  cause: 'late-charge' | 'second-sale';
  foundAt: string;
  refundedAt: string | null;
  /** The acquirer showed it reversed. Without this, `refundedAt` is an operator's mark. */
  isShownBack?: boolean;
  /** The reversal was a chargeback. */
  chargedBackCents?: number;
}

/** A security code is never stored with the card: the web that took it holds it in memory. */
export type StoredCard = Omit<Card, 'securityCode'> & { hasSecurityCode?: boolean };

/** The cases that follow from a payment's state, and that close when it changes. */
export type StateCase =
  'payment-unresolved' | 'payment-escalated' | 'payment-uncharged' | 'refund-refused' | 'refund-overdue';

export interface StoredPayment extends Selectable<PaymentsTable> {
  items: Line[];
  reserved: Line[] | null;
  card: StoredCard | null;
  declineCode: DeclineCode | null;
  metadata: Record<string, unknown> | null;
  fileCharges: FileCharge[] | null;
  concern: StateCase | null;
  sales: Sale[];
  refunds: Refund[];
}

/** A payment on its way through pure rules, with what must be written beside it. */
export interface Payment extends StoredPayment {
  steps: readonly Step[];
  /** Cases about something that happened, which only a person closes. */
  incidents: readonly NewCase[];
}

export function withNoSteps(payment: StoredPayment): Payment {
  return { ...payment, steps: [], incidents: [] };
}

/** The only way in which a state changes, so none changes undeclared or without its history. */
export function move(
  payment: Payment,
  to: PaymentState,
  why: Why<PaymentCause>,
  { settings, now }: Moment,
  patch: Partial<StoredPayment> = {},
): Payment {
  const step = { ...why, subject: payment.id, from: payment.state, to, requestId: payment.requestId };
  requireDeclared(PAYMENT_TRANSITIONS, step);
  const settler = to === 'escalated' ? 'deadline' : why.operator ? 'operator' : 'inquiry';
  return {
    ...payment,
    steps: [...payment.steps, step],
    state: to,
    reason: ['pending', 'authorizing', 'confirmed'].includes(to) ? null : why.cause,
    card: null,
    dueAt: null,
    // A call that lost its answer may have made other sales, which the index shows later.
    ...(payment.state === 'ambiguous' && {
      settledBy: settler,
      watchUntil: plus(payment.callEndedAt ?? now, settings.timings.sales.secondSaleWithin),
    }),
    ...(to === 'ambiguous' && { ambiguousAt: now }),
    ...(to === 'confirmed' && { confirmedAt: now }),
    ...(to === 'refunding' && { refundingAt: now }),
    ...patch,
  };
}

/** A line of history for something that changed no state, such as a question. */
export function note(payment: Payment, why: Why<PaymentNote>): Payment {
  const { id: subject, state, requestId } = payment;
  return { ...payment, steps: [...payment.steps, { ...why, subject, from: state, to: state, requestId }] };
}

export function withSale(payment: Payment, id: string, patch: Partial<Sale>): Payment {
  return { ...payment, sales: payment.sales.map((sale) => (sale.id === id ? { ...sale, ...patch } : sale)) };
}

export function aboutCall(
  kind: 'sale' | 'void',
  { id, requestId, purchaseId, amountCents }: StoredPayment,
): Omit<LoggedCall, 'attemptId' | 'at'> {
  return { kind, subject: id, requestId, purchaseId, amountCents };
}

/** Whether the customer is out of the money. */
export function stands({ status }: Pick<Sale, 'status'>): boolean {
  return status === 'charged' || status === 'held';
}

/** Whether the sale is over, and left no charge. */
export function cameToNothing({ status }: Pick<Sale, 'status'>): boolean {
  return status === 'denied' || status === 'voided';
}

/** Keeps asking about a payment that has been decided, in case a sale turns up after all. */
export function watched(
  { settings, now }: Moment,
  firstAskIn = settings.timings.sales.watchDecided.first,
): Pick<Payment, 'dueAt' | 'watchUntil'> {
  return { dueAt: plus(now, firstAskIn), watchUntil: plus(now, settings.timings.sales.watchFor) };
}

/** Has the next questions ask about the kept sale too: one now, and one when no index can lag any more. */
export function recheck(payment: Payment, { settings, now }: Moment): Payment {
  return { ...payment, dueAt: now, recheckUntil: plus(now, settings.timings.sales.grace) };
}

/** Opens a case about something that happened to the payment, when the payment is written. */
export function raise<Kind extends 'sale-mismatch' | 'sale-reversed'>(
  payment: Payment,
  kind: Kind,
  more: Omit<CaseDetails[Kind], 'purchaseId' | 'requestId' | 'amountCents'>,
): Payment {
  const { id: subject, purchaseId, requestId, amountCents } = payment;
  const details: object = { purchaseId, requestId, amountCents, ...more };
  return { ...payment, incidents: [...payment.incidents, { kind, subject, details } as NewCase] };
}

export function isDisputed({ sales }: Payment): boolean {
  return sales.some(({ chargedBackCents }) => chargedBackCents > 0);
}
