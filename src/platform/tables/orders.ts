import type { Generated } from 'kysely';
import type { Json } from './json.ts';

export const ORDER_STATES = [
  'captured',
  'queued',
  'sending',
  'ambiguous',
  'escalated',
  'rejected',
  'delivered',
  'dismissed',
] as const;
export type OrderState = (typeof ORDER_STATES)[number];

export interface OrdersTable {
  code: string;
  seq: Generated<number>;
  state: Generated<OrderState>;
  firstSeenAt: Date;
  /** Null for an order that was marked as entered before PIED showed it. */
  facts: Json | null;
  paid: Generated<boolean>;
  totalCents: number | null;
  orderCreatedAt: Date | null;
  enqueuedByOperator: Generated<boolean>;
  /** When the gate let it through. */
  dueSince: Date | null;
  /** When to send it, to give up on its sender, or to ask about it. */
  dueAt: Date | null;
  attempts: Generated<number>;
  fetchAt: Date | null;
  fetchAttempts: Generated<number>;
  /** When a person is to be told, if it has not moved on by then. */
  reviewAt: Date | null;
  /** The case that its present state has raised. */
  concern: string | null;
  requestId: string | null;
  sentAt: Date | null;
  sentBody: string | null;
  callEndedAt: Date | null;
  asks: Generated<number>;
  misses: Generated<number>;
  lastAnswer: string | null;
  /** What "changed" compares with. */
  baseline: Json | null;
  deliveredAt: Date | null;
  deliveredBy: 'insert' | 'lookup' | 'operator' | null;
  /** The state that undoing an operator's mark goes back to. */
  markedFrom: OrderState | null;
  /** When a poll, and no webhook before it, showed it paid. */
  recoveredAt: Date | null;
  /** Set while it is paid, and neither delivered nor dismissed. */
  unsent: 'recent' | 'backlog' | null;
}

export interface DispatchControlTable {
  held: boolean;
  /** Inserts in a row that the ERP did not answer. */
  unanswered: number;
  pausedUntil: Date | null;
}
