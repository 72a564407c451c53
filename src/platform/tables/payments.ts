import type { Generated } from 'kysely';
import type { Json } from './json.ts';

export const PAYMENT_STATES = [
  'pending',
  'authorizing',
  'ambiguous',
  'escalated',
  'confirmed',
  'declined',
  'cancelled',
  'refunding',
  'refunded',
] as const;
export type PaymentState = (typeof PAYMENT_STATES)[number];

export interface StockTable {
  sku: string;
  onHand: number;
  reserved: number;
}

export interface PaymentsTable {
  id: string;
  seq: Generated<number>;
  idempotencyKey: string;
  contentHash: string;
  purchaseId: string;
  /** One for life: the only call that is ever repeated under it is one that never left. */
  requestId: string;
  amountCents: number;
  installments: number;
  customerName: string;
  items: Json;
  /** The items that were tracked when it was accepted, for as long as they are reserved. */
  reserved: Json | null;
  card: Json | null;
  state: PaymentState;
  reason: string | null;
  acceptedAt: Date;
  resolveBy: Date;
  /** When to make its sale, to give up on the worker that is making it, or to ask about it. */
  dueAt: Date | null;
  /** When time alone next changes something: the warning, the deadline, a refund's term. */
  reviewAt: Date | null;
  concern: string | null;
  attempts: Generated<number>;
  attemptId: string | null;
  sentAt: Date | null;
  callEndedAt: Date | null;
  asks: Generated<number>;
  misses: Generated<number>;
  watchUntil: Date | null;
  /** The acquirer has said that it will void the sale by itself. */
  neverConfirm: Generated<boolean>;
  hasSale: Generated<boolean>;
  ambiguousAt: Date | null;
  /** What ended its ambiguity. */
  settledBy: 'inquiry' | 'operator' | 'deadline' | null;
  confirmedAt: Date | null;
  refundingAt: Date | null;
  /** When a statement showed a charge that no query has shown yet. */
  revealedAt: Date | null;
}

export interface SalesTable {
  paymentId: string;
  /** The acquirer's own id. */
  id: string;
  tid: string | null;
  amountCents: number;
  status: 'unfinished' | 'denied' | 'held' | 'charged' | 'voided';
  wasCharged: boolean;
  /** The one sale that pays for a confirmed purchase. */
  kept: boolean;
  refundCause: 'late-charge' | 'second-sale' | 'not-captured' | 'acquirer-cancelling' | 'operator' | null;
  foundAt: Date | null;
  refundBy: Date | null;
  refundedAt: Date | null;
  voids: number;
  voidDueAt: Date | null;
  /** Only a question put from then on can make another void due. */
  nextVoidAt: Date | null;
  lastAnswer: string | null;
}
