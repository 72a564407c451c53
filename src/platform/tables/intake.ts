import type { Generated } from 'kysely';

export type Source = 'webhook' | 'fetch' | 'poll' | 'backfill';

export interface InboxTable {
  id: string;
  source: Source;
  /** When the webhook arrived, or when the request to PIED began. */
  receivedAt: Date;
  body: Buffer;
  state: Generated<'pending' | 'done' | 'unreadable'>;
  problem: string | null;
}

export interface PiedCallsTable {
  id: Generated<number>;
  purpose: Exclude<Source, 'webhook'>;
  at: Date;
  costMs: number;
  pausedUntil: Date | null;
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
