import type { StatementLinesTable } from '../../platform/db/tables.ts';
import { isIn } from '../../platform/rows/states.ts';
import { comparableTid } from '../../ports/statements.ts';
import type { FileCharge, Refund, Sale, StoredPayment } from '../payment.ts';
import { givenBack } from '../refunds/refund.ts';

// The money that has moved for a payment, by Vigia's own record. These rules are pure.

export type MovementType = StatementLinesTable['type'];

export interface RecordedCharge {
  tid: string | null;
  cents: number;
  reversals: RecordedReversal[];
}

export interface RecordedReversal {
  type: 'refund' | 'chargeback';
  /** Of its sale. */
  tid: string | null;
  /** Below zero for a chargeback that is undone. */
  cents: number;
  /** Null where Vigia knows only that it happened. */
  at: Date | null;
  /** Of a refund, its number. */
  number?: number;
  /** When Vigia's own void left, if that made it or may have. */
  voidedAt?: Date;
  /** No statement can show it before this time. */
  askedAt?: Date;
  /** It is owed, and counts as made only if a statement shows it. */
  isUnproven?: boolean;
}

/**
 * A sale that Vigia only ever saw voided may have been an authorization, which is no charge. It counts if `isListed` says that a
 * statement has it.
 */
export function recordedCharges(payment: StoredPayment, isListed: (sale: Sale) => boolean): RecordedCharge[] {
  const sales = payment.sales.filter(
    (sale) => sale.wasCharged || (sale.status === 'voided' && isListed(sale)),
  );
  const isOperatorsWord =
    sales.length === 0 && payment.confirmedAt && isIn(payment, 'confirmed', 'refunding');
  return [
    ...sales.map((sale) => ({
      tid: comparableTid(sale.tid),
      cents: sale.amountCents,
      reversals: [...refundsOfSale(payment, sale), ...chargebacksOf(sale)].filter(({ cents }) => cents !== 0),
    })),
    ...(isOperatorsWord ? [{ tid: null, cents: payment.amountCents, reversals: [] }] : []),
    ...(payment.fileCharges ?? []).flatMap(endedFileCharge),
  ];
}

/** When the money of a refund went back, as far as Vigia can tell: with its void, or else when that was shown. */
export function refundMadeAt(refund: Refund): Date | null {
  return refund.refundedAt && (voidSentAt(refund) ?? refund.refundedAt);
}

function voidSentAt({ call, proof }: Refund): Date | null {
  return proof !== 'operator' && [null, 'done', 'unknown'].includes(call.outcome) ? call.sentAt : null;
}

function refundsOfSale(payment: StoredPayment, sale: Sale): RecordedReversal[] {
  const about = { type: 'refund', tid: comparableTid(sale.tid) } as const;
  const refunds = payment.refunds
    .filter(({ saleId, droppedAt }) => saleId === sale.id && !droppedAt)
    .map((refund) => {
      const [voidedAt, isUnproven] = [voidSentAt(refund), !refund.refundedAt];
      return {
        ...about,
        cents: refund.amountCents,
        at: refundMadeAt(refund),
        number: refund.number,
        ...(voidedAt && { voidedAt }),
        ...((voidedAt !== null || isUnproven) && { askedAt: refund.foundAt }),
        isUnproven,
      };
    });
  // The merchant may have voided one of two sales in the portal, which leaves no refund.
  const voidedElsewhere = sale.status === 'voided' ? sale.amountCents - givenBack(payment, sale.id) : 0;
  return [...refunds, { ...about, cents: Math.max(0, voidedElsewhere), at: null }];
}

function chargebacksOf(sale: Sale): RecordedReversal[] {
  const about = { type: 'chargeback', tid: comparableTid(sale.tid) } as const;
  return [
    { ...about, cents: sale.chargedBackCents + sale.undisputedCents, at: sale.chargedBackAt },
    { ...about, cents: -sale.undisputedCents, at: null },
  ];
}

/** A charge that only a statement shows joins the record once it has gone back. Until then it is a difference. */
function endedFileCharge({ tid, amountCents, refundedAt, chargedBackCents }: FileCharge): RecordedCharge[] {
  if (!refundedAt) return [];
  const type = chargedBackCents ? 'chargeback' : 'refund';
  const reversal = { type, tid, cents: chargedBackCents || amountCents, at: new Date(refundedAt) } as const;
  return [{ tid, cents: amountCents, reversals: [reversal] }];
}
