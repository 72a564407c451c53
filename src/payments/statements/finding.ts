import type { DivergencesTable } from '../../platform/db/tables.ts';

export type DivergenceKind = DivergencesTable['kind'];

export const DIVERGENCE_KINDS = [
  'charged-not-confirmed',
  'duplicate-charge',
  'confirmed-not-charged',
  'amount-mismatch',
  'reversed-at-acquirer',
  'unknown-request',
  'other-tid',
  'refund-not-in-statement',
] as const satisfies DivergenceKind[];

/** What a file writes on a payment or a case, or lists for a person, with no case of its own. */
export type ChangeKind =
  | 'never-charged'
  | 'cancellation'
  | 'chargeback'
  | 'chargeback-undone'
  | 'ask'
  | 'absence-explained'
  | 'unknown-status'
  | 'unnamed-reversal';

/** One thing that a file shows. The findings of a file are all that it changes. */
export interface Finding {
  kind: DivergenceKind | ChangeKind;
  requestId: string | null;
  paymentId: string | null;
  tid: string | null;
  /** Of the sale, or of the reversal if it is about one. 0 where the file does not say. */
  amountCents: number;
  /** For a duplicate, how many sales. Otherwise 1. */
  sales: number;
  /** For a row of unknown status: its line's number, a space, and the status. */
  detail: string | null;
}

export type Divergence = Finding & { kind: DivergenceKind; requestId: string };

export function isDivergence(finding: Finding): finding is Divergence {
  return (DIVERGENCE_KINDS as readonly string[]).includes(finding.kind);
}
