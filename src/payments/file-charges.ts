import type { Moment } from '../platform/db/transaction.ts';
import { comparableTid } from '../ports/statements.ts';
import { isIn } from '../records/states.ts';
import type { FileCharge, Payment, Sale, StoredPayment } from './payment.ts';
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
  return {
    ...revealed,
    fileCharges: [...known, { ...charge, foundAt: now.toISOString(), refundedAt: null }],
  };
}

/** For a sale that is now kept or owed a refund: a statement's charge that may be this sale needs no record of its own. */
export function explainFileCharge(payment: Payment, sale: Sale): Payment {
  const [charges, tid] = [payment.fileCharges ?? [], comparableTid(sale.tid ?? '')];
  const explained =
    charges.find((charge) => charge.tid === tid) ?? charges.find((charge) => !charge.tid || !tid);
  const left = charges.filter((charge) => charge !== explained);
  return { ...payment, revealedAt: null, ...(explained && { fileCharges: left.length > 0 ? left : null }) };
}

/** While the purchase may yet be confirmed, a charge is not wrongful. */
export function fileChargesOwed(payment: StoredPayment): FileCharge[] {
  if (isIn(payment, ...OPEN) || payment.doubt === 'open') return [];
  return (payment.fileCharges ?? []).filter(({ refundedAt }) => !refundedAt);
}

export function endFileCharges(
  payment: Payment,
  isGivenBack: (charge: FileCharge) => boolean,
  { now }: Moment,
): Payment {
  const ends = (charge: FileCharge): boolean => !charge.refundedAt && isGivenBack(charge);
  if (!payment.fileCharges?.some(ends)) return payment;
  const fileCharges = payment.fileCharges.map((charge) =>
    ends(charge) ? { ...charge, refundedAt: now.toISOString() } : charge,
  );
  return { ...payment, fileCharges, revealedAt: null };
}
