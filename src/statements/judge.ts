import { comparableTid } from '../adapters/cielo/statement/entry.ts';
import { isIn } from '../core/states.ts';
import type { Sale, StoredPayment } from '../payments/payment.ts';
import type { DivergencesTable } from '../platform/tables.ts';
import type { FileSale, Suspect } from './match.ts';

export type Divergence = Omit<DivergencesTable, 'id' | 'foundAt'>;

/** Where a file and our record of one request disagree. What Vigia already knows and is giving back is no divergence. */
export function judge(
  { requestId, paymentId, inFile, tids }: Suspect,
  payment: StoredPayment | undefined,
): Divergence[] {
  const found = (kind: Divergence['kind'], sale: FileSale | undefined, sales = 1): Divergence[] =>
    sale ? [{ kind, requestId, paymentId, sales, amountCents: sale.amountCents }] : [];
  const sold = inFile.filter(({ isSale }) => isSale);
  if (!payment) return found('unknown-request', sold[0]);

  const standing = sold.filter(({ reversal }) => reversal <= 0);
  const reversed = inFile.filter(({ reversal }) => reversal > 0);
  const reversedTids = reversed.map(({ tid }) => tid);
  const listed = Math.max(standing.length, tids.filter((tid) => !reversedTids.includes(tid)).length);
  const known = knownCharges(payment, sold);
  const stranger = standing.find((sale) => isStranger(payment, sale));
  const charges = stranger ? Math.max(listed, known + 1) : listed;
  const unexplained = stranger ?? (charges > known ? standing[0] : undefined);

  return [
    ...found(
      'charged-not-confirmed',
      isIn(payment, 'confirmed', 'refunding', 'refunded')
        ? undefined
        : (unexplained ?? chargeOfCancelled(payment, standing)),
    ),
    ...found('duplicate-charge', charges > 1 ? unexplained : undefined, charges),
    ...found(
      'amount-mismatch',
      sold.find(({ amountCents }) => amountCents !== payment.amountCents),
    ),
    ...found(
      'reversed-at-acquirer',
      reversed.find((sale) => isNewsOfReversal(payment, sale, standing)),
    ),
  ];
}

function knownCharges({ sales, confirmedAt }: StoredPayment, sold: FileSale[]): number {
  // A voided hold is in no file, so it explains no sale with another TID.
  const mayBeListed = (sale: Sale): boolean => sold.some((inFile) => mayBeSame(sale, inFile));
  // An operator's confirmation stands for one charge, though no query has shown it.
  return Math.max(
    sales.filter((sale) => sale.wasCharged || (sale.status === 'voided' && mayBeListed(sale))).length,
    Number(confirmedAt !== null),
  );
}

// A charge given back on its own day is in no file either, so counting alone would take another for it.
function isStranger({ sales }: StoredPayment, inFile: FileSale): boolean {
  return sales.some(({ wasCharged }) => wasCharged) && !sales.some((sale) => mayBeSame(sale, inFile));
}

function mayBeSame(sale: Sale, { tid }: FileSale): boolean {
  return !tid || !sale.tid || comparableTid(sale.tid) === tid;
}

// An operator confirmed it, and then cancelled it for want of a sale.
function chargeOfCancelled(
  { confirmedAt, sales }: StoredPayment,
  standing: FileSale[],
): FileSale | undefined {
  return confirmedAt && sales.length === 0 ? standing[0] : undefined;
}

function isNewsOfReversal(
  payment: StoredPayment,
  { tid, isSale, isChargeback }: FileSale,
  standing: FileSale[],
): boolean {
  if (isChargeback) return true;
  if (payment.state !== 'confirmed') return false;
  const known = payment.sales.find((sale) => tid !== null && comparableTid(sale.tid ?? '') === tid);
  if (known) return known.kept;
  // With no TID to go by, it is taken for a second sale wherever there is one.
  return !payment.sales.some(({ refundCause }) => refundCause) && !(isSale && standing.length > 0);
}
