import { dayOf } from './days.ts';
import { type CieloSale, voidedOf } from './ledger.ts';

// The money that a sale moves, and the day on which each part of it is posted.

export type ListedSale = Pick<
  CieloSale,
  'merchantOrderId' | 'tid' | 'amount' | 'installments' | 'status' | 'at'
> &
  Partial<CieloSale>;

export interface Posting {
  sale: ListedSale;
  type: 'sale' | 'refund' | 'chargeback' | 'chargeback-undone';
  /** Below zero for money that the merchant gives up. */
  cents: number;
  at: number;
}

export function postingsOf(sale: ListedSale): Posting[] {
  const { amount, status, voids = [], chargebackUndoneAt } = sale;
  if (sale.isUnlisted || ![2, 10, 11].includes(status)) return [];
  const capturedAt = sale.capturedAt ?? sale.approvedAt ?? sale.at;
  const posting = (type: Posting['type'], cents: number, at = capturedAt): Posting => ({
    sale,
    type,
    cents,
    at,
  });
  return [
    posting('sale', amount),
    ...voids.map((part) => posting('refund', -part.amount, part.postedAt)),
    posting('refund', status === 2 ? 0 : voidedOf(voids) - amount, sale.voidPostedAt),
    posting('chargeback', sale.chargedBack ? -amount : 0, sale.chargedBackAt),
    posting('chargeback-undone', chargebackUndoneAt ? amount : 0, chargebackUndoneAt),
  ].filter(({ cents }) => cents !== 0);
}

/** What the file processed on a day holds: all that was posted on the day before. */
export function postingsFor(sales: readonly ListedSale[], processedOn: string): Posting[] {
  return sales.flatMap(postingsOf).filter(({ at }) => dayOf(at, 1) === processedOn);
}

/** In hundredths of a percent. The first is that of a sale in Cielo's test kit, and the second is made up. */
export function feeRateOf({ installments }: ListedSale): number {
  return installments > 1 ? 349 : 299;
}

/** What Cielo keeps of some of a sale's money. A reversal gives its share of the fee back. */
export function feeOf(sale: ListedSale, cents: number): number {
  return Math.sign(cents) * Math.round((Math.abs(cents) * feeRateOf(sale)) / 10_000);
}
