import type { Generated } from 'kysely';
import type { Json } from './json.ts';

export interface HistoryTable {
  id: Generated<number>;
  entity: 'order' | 'payment' | 'dispatch' | 'poll' | 'event';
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

export interface TalliesTable {
  entity: 'order' | 'payment';
  state: string;
  unsent: string | null;
  count: number;
}
