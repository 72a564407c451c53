import type { Selectable } from 'kysely';
import type { DivergencesTable } from '../../platform/db/tables.ts';
import type { MovementType } from './recorded.ts';

// What the proof of payments is made of. account.ts works out the movements of one request, and day.ts those of a day.

/** A charge, a refund or a chargeback. Whatever day a file gives it, both of its amounts count on one day. */
export interface Movement {
  day: string;
  type: MovementType;
  requestId: string;
  /** Null for a request that only a statement shows. */
  paymentId: string | null;
  purchaseId: string | null;
  tid: string | null;
  /** By Vigia's record, and by the statements. Each is 0 where that side lacks it. */
  recordedCents: number;
  listedCents: number;
  feeCents: number | null;
  /** A sale that is voided on its own day may be in no file, and then neither is its refund. */
  standing: 'listed' | 'awaited' | 'voided-at-once' | 'differs';
  differences: PaymentDifference[];
  /** If it differs: what its divergence comes to, over all of the request's movements. An explanation holds while this does. */
  divergenceCents?: number;
}

/** With the request id, these name a divergence. */
export type DivergenceKey = Pick<Selectable<DivergencesTable>, 'kind' | 'sales'>;

export type KnownDivergence = DivergenceKey & Pick<Selectable<DivergencesTable>, 'tid' | 'foundAt'>;

export interface PaymentDifference extends DivergenceKey {
  /** How much more the statements leave the merchant than Vigia's record does. It is 0 once the record has caught up. */
  cents: number;
}

/** A movement whose differences are not yet worked out. */
export interface Draft extends Omit<Movement, 'requestId' | 'paymentId' | 'purchaseId' | 'differences'> {
  /** Why it differs. A reversal that only a statement shows has none yet, since those are numbered together. */
  divergence?: DivergenceKey;
  /** For a recorded reversal that was not Vigia's own void: when Vigia learned of it. */
  learnedAt?: Date;
}

/** 1 for money that comes to the merchant, and -1 for money that goes back. */
export const signOf = ({ type }: Pick<Movement, 'type'>): number => (type === 'charge' ? 1 : -1);
