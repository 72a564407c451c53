import type { Selectable } from 'kysely';
import { type Call, closeCall, noCall } from '../calls/call.ts';
import type { NewCase } from '../cases/kind.ts';
import type { OrdersTable } from '../platform/db/tables.ts';
import type { Step, Why } from '../platform/history/history.ts';
import { Problem } from '../platform/http/problem.ts';
import type { Gap } from '../platform/journal/gap.ts';
import type { Subject } from '../platform/log.ts';
import type { Message } from '../platform/message.ts';
import { requireDeclared } from '../platform/rows/states.ts';
import type { Baseline } from './changes.ts';
import type { Facts, Shown } from './merge.ts';
import type { OrderParty } from './parties.ts';
import { ORDER_TRANSITIONS, type OrderCause, type OrderState } from './states.ts';

/** The sale that the ERP holds under an order's code, where it is cancelled or has another total. */
export interface ErpDifference {
  erpId: string | null;
  erpCents: number | null;
  orderCents: number | null;
  cancelled: boolean;
}

/** A delivery that a resend or a mark has set aside. It stands again if the ERP has the order, or if the mark is undone. */
export interface EarlierDelivery {
  at: number;
  by: NonNullable<Order['deliveredBy']>;
  erpId: string | null;
}

/** The cases that follow from an order's state, and that close when it changes. */
export type StateCase =
  | 'order-stranded'
  | 'order-stuck'
  | 'order-rejected'
  | 'order-escalated'
  | 'order-missing'
  | 'order-differs'
  | 'order-paid-after-erasure';

export interface StoredOrder extends Selectable<OrdersTable> {
  facts: Facts | null;
  outline: Facts | null;
  baseline: Baseline | null;
  erpDifference: ErpDifference | null;
  earlierDelivery: EarlierDelivery | null;
  openCase: StateCase | null;
  lastShown: Shown | null;
  markedFrom: OrderState | null;
  /** Its newest insert. */
  call: Call;
  /** The gaps in the database that may still matter to an order, oldest first. They are read with it. */
  gaps: Gap[];
  /** The kinds of a delivered order's open cases. They are read with it too. */
  openKinds: string[];
}

/** An order on its way through pure rules, with what must be written beside it. */
export interface Order extends StoredOrder {
  steps: readonly Step[];
  /** Cases about something that happened, which only a person closes. */
  incidents: readonly NewCase[];
  /** The parties that PIED has just shown, for the index of parties. */
  newParties?: readonly OrderParty[];
}

export function withNoSteps(order: StoredOrder): Order {
  return { ...order, steps: [], incidents: [], newParties: [] };
}

/** An order that is not stored yet. */
export function newOrder(code: string, now: Date): StoredOrder {
  return {
    code,
    seq: 0,
    revision: 0,
    version: 0,
    state: 'captured',
    firstSeenAt: now,
    facts: null,
    outline: null,
    paid: false,
    paidAt: null,
    totalCents: null,
    orderCreatedAt: null,
    enqueuedByOperator: false,
    dueSince: null,
    fetchAt: null,
    fetchAttempts: 0,
    reviewAt: null,
    openCase: null,
    sentBody: null,
    problem: null,
    call: noCall('insert', code),
    baseline: null,
    deliveredAt: null,
    deliveredBy: null,
    markedFrom: null,
    erpId: null,
    missingSince: null,
    resends: 0,
    sendIncomplete: false,
    journalNumber: 0,
    lastShown: null,
    gaps: [],
    openKinds: [],
    earlierDelivery: null,
    recoveredAt: null,
    unsent: null,
    erasedAt: null,
    keptParty: null,
    erpDifference: null,
    acceptedTotalCents: null,
    deliveredTotalCents: null,
    traceparent: null,
  };
}

export function subjectOf({ code, traceparent }: StoredOrder): Subject {
  return { code, ...(traceparent && { traceparent }) };
}

/** The only way in which a state changes, so none changes undeclared or without its history. It closes the call, unless `patch` has one. */
export function move(
  order: Order,
  to: OrderState,
  why: Why<OrderCause>,
  patch: Partial<StoredOrder> = {},
): Order {
  const moved = { ...order, call: closeCall(order.call), ...patch, state: to };
  const step = { ...why, subject: order.code, from: order.state, to, requestId: moved.call.id };
  requireDeclared(ORDER_TRANSITIONS, step);
  return { ...moved, steps: [...order.steps, step] };
}

export function markDelivered(
  order: Order,
  by: NonNullable<Order['deliveredBy']>,
  why: Why<OrderCause>,
  now: Date,
): Order {
  const witness =
    by === 'operator' ? { markedFrom: order.state } : { markedFrom: null, earlierDelivery: null };
  return move(order, 'delivered', why, { deliveredAt: now, deliveredBy: by, ...witness });
}

/** For a delivered order. */
export function setAside({
  deliveredAt,
  deliveredBy,
  erpId,
}: Order): Pick<Order, 'earlierDelivery' | 'erpId'> {
  const by = deliveredBy as EarlierDelivery['by'];
  return { earlierDelivery: { at: Number(deliveredAt), by, erpId }, erpId: null };
}

export function reinstated({ at, by, erpId }: EarlierDelivery): Partial<StoredOrder> {
  return { deliveredAt: new Date(at), deliveredBy: by, markedFrom: null, erpId, earlierDelivery: null };
}

/** When Vigia's own insert brought the order to the ERP. Nobody knows when one that was typed in got there. */
export function deliveryTimeOf({ deliveredAt, deliveredBy, missingSince, call }: StoredOrder): Date | null {
  if (missingSince) return null;
  if (deliveredBy === 'insert') return deliveredAt;
  const mayHaveLanded = !call.isUnrecorded && (call.outcome === 'unknown' || call.outcome === 'inserted');
  return deliveredBy === 'lookup' && mayHaveLanded ? call.sentAt : null;
}

/** For an order that stops being `delivered`. What a lookup showed of it no longer holds. */
export function undelivered({ call }: Order): Partial<StoredOrder> & { call: Call } {
  return {
    deliveredAt: null,
    deliveredBy: null,
    markedFrom: null,
    erpId: null,
    missingSince: null,
    fetchAt: null,
    fetchAttempts: 0,
    call: { ...closeCall(call), verdict: null, verdictAt: null },
  };
}

/** For an order that is queued afresh: earlier failures no longer count against it. */
export function dueAfresh(call: Call, now: Date): Pick<StoredOrder, 'dueSince' | 'call'> {
  return { dueSince: now, call: { ...closeCall(call), tries: 0, rounds: 0 } };
}

/** Whether it is delivered, and still looked for in the ERP. */
export function awaitsReadBack({ state, call }: StoredOrder): boolean {
  return state === 'delivered' && call.state === 'asking';
}

/** When a lookup showed the delivered order. */
export function readBackAt({ state, call }: StoredOrder): Date | null {
  return state === 'delivered' && call.verdict === 'found' ? call.verdictAt : null;
}

/** What the last call about the order came to, whether to PIED or to the ERP. */
export function lastAnswerOf({ problem, call }: StoredOrder): Message | null {
  return problem ?? call.answer;
}

export function raise<Details extends object>(order: Order, incident: NewCase<Details>): Order {
  return { ...order, incidents: [...order.incidents, incident] };
}

/** Its personal data is gone, so there is nothing left to send. */
export function isErased({ erasedAt }: Pick<StoredOrder, 'erasedAt'>): boolean {
  return erasedAt !== null;
}

/** For whatever would send an erased order, or show what would be sent. */
export function erasedRefusal({ code }: Pick<StoredOrder, 'code'>): Problem {
  return new Problem(409, 'erased', {
    en: `The personal data of order ${code} was erased, so Vigia cannot send it. If the ERP needs it, type it in from PIED.`,
    ptBR: `Os dados pessoais do pedido ${code} foram apagados, então o Vigia não pode enviá-lo. Se o ERP precisar dele, digite-o a partir da PIED.`,
  });
}
