import type { Moment } from '../platform/db/transaction.ts';
import { comparableTid } from '../ports/statements.ts';
import { isIn } from '../records/states.ts';
import { type FileCharge, type Payment, type Sale, type StoredPayment, withSale } from './payment.ts';
import { OPEN } from './states.ts';

// A wrongful charge counts from the first sight of it, even when only a statement shows it. Vigia cannot void it
// until a query names its sale, so until then it is kept here, beside the refunds. These rules are pure.

export function addFileCharge(
  payment: Payment,
  charge: Pick<FileCharge, 'tid' | 'amountCents' | 'cause'>,
  { now }: Moment,
): Payment {
  const known = payment.fileCharges ?? [];
  const revealed = { ...payment, revealedAt: payment.revealedAt ?? now };
  if (known.some(({ tid }) => tid === charge.tid)) return revealed;
  // The portal's export may lack TIDs, so one charge can come with its TID in one file and without it in another.
  const same = known.find(({ tid, cause }) => cause === charge.cause && (!tid || !charge.tid));
  if (same) {
    const named = { ...same, tid: same.tid ?? charge.tid };
    return { ...revealed, fileCharges: known.map((other) => (other === same ? named : other)) };
  }
  return {
    ...revealed,
    fileCharges: [...known, { ...charge, foundAt: now.toISOString(), refundedAt: null }],
  };
}

export function isMarked(charge: FileCharge | undefined): charge is FileCharge & { refundedAt: string } {
  return Boolean(charge?.refundedAt && !charge.isShownBack);
}

/** The statement's charge that is surely this sale. */
export function chargeWithTidOf({ fileCharges }: StoredPayment, sale: Sale): FileCharge | undefined {
  return fileCharges?.find(({ tid }) => tid === comparableTid(sale.tid ?? '') && tid !== null);
}

/** That one, or else one that may be this sale because a TID is lacking. */
export function likeliestFileCharge(payment: StoredPayment, sale: Sale): FileCharge | undefined {
  // If a sale was voided in the portal, that is the refund which the operator marked.
  const isMarkSpent = payment.sales.some(
    ({ id, status }) => status === 'voided' && !payment.refunds.some(({ saleId }) => saleId === id),
  );
  const mayBeSame = (charge: FileCharge): boolean =>
    (!charge.tid || !sale.tid) && !(isMarkSpent && isMarked(charge));
  return chargeWithTidOf(payment, sale) ?? payment.fileCharges?.find(mayBeSame);
}

export function dropFileCharge(payment: Payment, dropped: FileCharge | undefined): Payment {
  const left = (payment.fileCharges ?? []).filter((charge) => charge !== dropped);
  return { ...payment, revealedAt: null, ...(dropped && { fileCharges: left.length > 0 ? left : null }) };
}

/** A statement's charge that may be the kept sale needs no record of its own. A marked one waits for the sale that it repaid. */
export function keepSale(payment: Payment, sale: Sale): Payment {
  const charge = likeliestFileCharge(payment, sale);
  return withSale(dropFileCharge(payment, isMarked(charge) ? undefined : charge), sale.id, { kept: true });
}

/** While the purchase may yet be confirmed, a charge is not wrongful. */
export function fileChargesOwed(payment: StoredPayment): FileCharge[] {
  if (isIn(payment, ...OPEN) || payment.doubt === 'open') return [];
  return (payment.fileCharges ?? []).filter(({ refundedAt }) => !refundedAt);
}

export function endFileCharges(
  payment: Payment,
  isGivenBack: (charge: FileCharge) => boolean,
  by: 'operator' | 'acquirer',
  { now }: Moment,
): Payment {
  const ends = (charge: FileCharge): boolean => !charge.refundedAt && isGivenBack(charge);
  if (!payment.fileCharges?.some(ends)) return payment;
  const fileCharges = payment.fileCharges.map((charge) =>
    ends(charge) ? { ...charge, refundedAt: now.toISOString(), isShownBack: by === 'acquirer' } : charge,
  );
  return { ...payment, fileCharges, revealedAt: null };
}
