import type { ColumnType, Generated } from 'kysely';

/** Written as JSON text, read back parsed. Its shape belongs to the feature that owns the table. */
type Json = ColumnType<unknown, string, string>;

export type Source = 'webhook' | 'fetch' | 'poll' | 'backfill';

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

export interface Tables {
  inbox: InboxTable;
  orders: OrdersTable;
  dispatchControl: DispatchControlTable;
  piedCalls: PiedCallsTable;
  history: HistoryTable;
  cases: CasesTable;
  outbox: OutboxTable;
  duties: { name: string; dueAt: Date | null };
  polls: PollsTable;
  pollItems: { pollId: number; key: string; changedAt: Date | null };
  watchdog: { singleton: Generated<boolean>; watchingSince: Date; lastRunAt: Date };
  silences: SilencesTable;
}

export interface InboxTable {
  id: string;
  source: Source;
  /** When the webhook arrived, or when the request to PIED began. */
  receivedAt: Date;
  body: Buffer;
  state: Generated<'pending' | 'done' | 'unreadable'>;
  problem: string | null;
}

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
}

export interface DispatchControlTable {
  held: boolean;
  /** Inserts in a row that the ERP did not answer. */
  unanswered: number;
  pausedUntil: Date | null;
}

export interface PiedCallsTable {
  id: Generated<number>;
  purpose: Exclude<Source, 'webhook'>;
  at: Date;
  costMs: number;
  pausedUntil: Date | null;
}

export interface HistoryTable {
  id: Generated<number>;
  entity: 'order' | 'dispatch' | 'poll';
  subject: string;
  at: Date;
  fromState: string | null;
  toState: string;
  cause: string;
  detail: string | null;
  operator: string | null;
  requestId: string | null;
}

export interface CasesTable {
  id: Generated<number>;
  kind: string;
  subject: string;
  status: Generated<'open' | 'closed'>;
  details: Json;
  openedAt: Date;
  closedAt: Date | null;
  closedBy: string | null;
  closeReason: string | null;
}

export interface OutboxTable {
  id: Generated<number>;
  channel: string;
  topic: string;
  payload: Json;
  createdAt: Date;
  dueAt: Date | null;
  attempts: Generated<number>;
  lastError: string | null;
  sentAt: Date | null;
}

export interface PollsTable {
  id: Generated<number>;
  purpose: 'poll' | 'backfill';
  reason: 'first' | 'interval' | 'requested' | 'silence' | 'return' | 'backfill';
  inSilence: boolean;
  /** It reads the orders changed since then. */
  since: Date;
  startedAt: Date;
  finishedAt: Date | null;
  /** When to read the next page, or to give up on its reader. */
  dueAt: Date | null;
  page: Generated<number>;
  pass: Generated<number>;
  total: number | null;
  seen: Generated<number>;
  /** Orders listed that the date filter should have left out. */
  stale: Generated<number>;
  calls: Generated<number>;
  costMs: Generated<number>;
  failures: Generated<number>;
  lastError: string | null;
}

export interface SilencesTable {
  since: Date;
  noticedAt: Date;
  endedAt: Date | null;
  closed: Generated<boolean>;
}
