import type { Selectable } from 'kysely';
import { type Call, closeCall, questionDueAt, withQuestionAt } from '../calls/call.ts';
import type { CaseKind, NewCase } from '../cases/kind.ts';
import type { PaymentsTable, RefundsTable, SalesTable } from '../platform/db/tables.ts';
import type { Moment } from '../platform/db/transaction.ts';
import type { Step, Why } from '../platform/history/history.ts';
import type { Subject } from '../platform/log.ts';
import { isIn, requireDeclared } from '../platform/rows/states.ts';
import { earliest, earliestOf, latest, plus } from '../platform/time.ts';
import type { Card, DeclineCode } from '../ports/acquirer.ts';
import type { Purchase } from './cases/shared.ts';
import {
  PAYMENT_TRANSITIONS,
  type PaymentCause,
  type PaymentNote,
  type PaymentReason,
  type PaymentState,
  reasonOf,
} from './states.ts';
import type { Line } from './stock/stock.ts';

/** What the acquirer made of a payment's request. There should be one, and there may be several. */
export type Sale = Selectable<SalesTable>;

/** The giving back of one sale, or of a part of it. */
export interface Refund extends Selectable<RefundsTable> {
  /** Its newest void. */
  call: Call;
}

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
  | 'payment-unresolved'
  | 'payment-escalated'
  | 'payment-uncharged'
  | 'capture-due'
  | 'refund-refused'
  | 'refund-overdue';

export interface StoredPayment extends Selectable<PaymentsTable> {
  items: Line[];
  reserved: Line[] | null;
  card: StoredCard | null;
  reason: PaymentReason | null;
  declineCode: DeclineCode | null;
  metadata: Record<string, unknown> | null;
  fileCharges: FileCharge[] | null;
  openCase: StateCase | null;
  /** The call that makes its sale. */
  call: Call;
  /** Its newest capture. While the payment is authorized, it only asks whether somebody else has captured or voided the authorization. */
  captureCall: Call;
  sales: Sale[];
  refunds: Refund[];
  /** It is declined or cancelled, and its purchase has a live payment. This is read with it, and not stored. */
  hasRival?: boolean;
}

/** A payment on its way through pure rules, with what must be written beside it. */
export interface Payment extends StoredPayment {
  steps: readonly Step[];
  /** Cases about something that happened, which only a person closes. */
  incidents: readonly NewCase[];
}

export function subjectOf({
  id,
  purchaseId,
  traceparent,
}: Pick<StoredPayment, 'id' | 'purchaseId' | 'traceparent'>): Subject {
  return { payment: id, purchaseId, ...(traceparent && { traceparent }) };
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
  // A call that lost its answer may have made other sales, which the index shows later.
  const watchUntil =
    payment.state === 'ambiguous'
      ? latest(
          plus(payment.call.endedAt ?? now, settings.timings.sales.secondSaleWithin),
          payment.call.watchUntil ?? new Date(0),
        )
      : payment.call.watchUntil;
  const call = payment.call.state === 'asking' ? { ...payment.call, watchUntil } : closeCall(payment.call);
  return {
    ...payment,
    steps: [...payment.steps, step],
    state: to,
    reason: reasonOf(to, why.cause),
    // Every change of state erases the card's token. Only a sale that never left puts it back.
    card: null,
    call,
    ...(payment.state === 'ambiguous' && { settledBy: settler }),
    ...(to === 'ambiguous' && { ambiguousAt: now }),
    ...(to === 'capturing' && { capturingAt: now }),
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

/** Whether the customer is out of the money. */
export function stands({ status }: Pick<Sale, 'status'>): boolean {
  return status === 'charged' || status === 'held';
}

/** Whether the sale is over, and left no charge. */
export function cameToNothing({ status }: Pick<Sale, 'status'>): boolean {
  return status === 'denied' || status === 'voided';
}

export function withCall(payment: Payment, patch: Partial<Call>): Payment {
  return { ...payment, call: { ...payment.call, ...patch } };
}

/** Has the acquirer asked about the payment at that time, or sooner if a question is planned already. */
export function askBy(payment: Payment, time: Date): Payment {
  const { call, acceptedAt } = payment;
  return withCall(payment, withQuestionAt(call, earliest(time, call.dueAt ?? time), acceptedAt));
}

/** Keeps asking about a payment that has been decided, in case a sale turns up after all. */
export function watch(payment: Payment, { settings, now }: Moment, first: 'now' | 'later'): Payment {
  const { watchDecided, watchFor } = settings.timings.sales;
  const dueAt = plus(now, first === 'now' ? 0 : watchDecided.first);
  return withCall(payment, {
    ...withQuestionAt(payment.call, dueAt, payment.acceptedAt),
    watchUntil: plus(now, watchFor),
  });
}

/** Has the next questions ask about the kept sale too: one now, and one when no index can lag any more. */
export function recheck(payment: Payment, { settings, now }: Moment): Payment {
  return withCall(askBy(payment, now), { recheckUntil: plus(now, settings.timings.sales.grace) });
}

export function callsOfPayment({ call, captureCall, refunds }: StoredPayment): Call[] {
  return [call, captureCall, ...refunds.map((refund) => refund.call)];
}

/** One question covers the payment's sale, its capture and its voids, so it is due when the first of those calls wants one. */
export function nextQuestionOf(payment: StoredPayment): Date | null {
  if (isIn(payment, 'pending', 'authorizing')) return null;
  return earliestOf(callsOfPayment(payment).map(questionDueAt));
}

/** Opens a case about something that happened to the payment, when the payment is written. */
export function raise<Details extends Purchase>(
  payment: Payment,
  kind: CaseKind<Details>,
  more: Omit<Details, keyof Purchase> & Partial<Purchase>,
): Payment {
  const { id: subject, purchaseId, requestId, amountCents } = payment;
  const details = { purchaseId, requestId, amountCents, ...more };
  return { ...payment, incidents: [...payment.incidents, { kind, subject, details }] };
}

export function isDisputed({ sales }: Payment): boolean {
  return sales.some(({ chargedBackCents }) => chargedBackCents > 0);
}

/** Its charges count on the day of this time. */
export function chargedAtOf({ capturedAt, acceptedAt }: StoredPayment): Date {
  return capturedAt ?? acceptedAt;
}

/** See doubt.ts. */
export function isInDoubt(payment: StoredPayment): boolean {
  return payment.call.isUnrecorded && !isIn(payment, 'pending', 'authorizing');
}

/** Whether its sale only holds the amount, for a later capture. */
export function isManual({ captureBy }: Pick<StoredPayment, 'captureBy'>): boolean {
  return captureBy !== null;
}
