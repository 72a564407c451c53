import type { Generated } from 'kysely';

export const DIVERGENCE_KINDS = [
  'charged-not-confirmed',
  'duplicate-charge',
  'confirmed-not-charged',
  'amount-mismatch',
  'reversed-at-acquirer',
  'unknown-request',
] as const;
export type DivergenceKind = (typeof DIVERGENCE_KINDS)[number];

export interface StatementsTable {
  id: Generated<number>;
  sha256: string;
  name: string;
  format: 'cielo03' | 'portal';
  appliedAt: Date;
  /** Null for the daily fetch. */
  appliedBy: string | null;
  covers: string[];
  sales: number;
  matched: number;
  foreignSales: number;
  divergences: number;
}

/** A day on which a file is due. It holds the sales of the day before. */
export interface ExpectedStatementsTable {
  day: string;
  arrived: Generated<boolean>;
  attempts: Generated<number>;
  lastError: string | null;
}

export interface DivergencesTable {
  id: Generated<number>;
  kind: DivergenceKind;
  requestId: string;
  paymentId: string | null;
  /** For a duplicate, how many sales: one more is a new divergence. Otherwise 1. */
  sales: number;
  amountCents: number;
  foundAt: Date;
}
