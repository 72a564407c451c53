import type { Moment } from '../platform/db/transaction.ts';
import { isIn } from '../platform/rows/states.ts';
import { comparableTid } from '../ports/statements.ts';
import {
  type FileCharge,
  isInDoubt,
  type Payment,
  type Sale,
  type StoredPayment,
  withSale,
} from './payment.ts';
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
  return fileCharges?.find(({ tid }) => tid === comparableTid(sale.tid) && tid !== null);
}

/** Where a TID is lacking, only the amount tells a statement's charge from a sale. */
export function mayBeSale(
  { tid, amountCents }: Pick<FileCharge, 'tid' | 'amountCents'>,
  sale: Sale,
): boolean {
  return tid && sale.tid ? tid === comparableTid(sale.tid) : amountCents === sale.amountCents;
}

/** The statement's charge that is surely this sale, or else one that may be. */
export function likeliestFileCharge(payment: StoredPayment, sale: Sale): FileCharge | undefined {
  // If a sale was voided in the portal, that is the refund which the operator marked.
  const isMarkSpent = payment.sales.some(
    ({ id, status }) => status === 'voided' && !payment.refunds.some(({ saleId }) => saleId === id),
  );
  // Nobody repays an authorization.
  const mayTakeMark = !isMarkSpent && sale.status !== 'held';
  const mayBeSame = (charge: FileCharge): boolean =>
    mayBeSale(charge, sale) && (mayTakeMark || !isMarked(charge));
  return chargeWithTidOf(payment, sale) ?? payment.fileCharges?.find(mayBeSame);
}

export function dropFileCharge(payment: Payment, dropped: FileCharge | undefined): Payment {
  const left = (payment.fileCharges ?? []).filter((charge) => charge !== dropped);
  return { ...payment, revealedAt: null, ...(dropped && { fileCharges: left.length > 0 ? left : null }) };
}

/** The sale takes the place of the statement's charge, and takes its chargeback, which a query may not list. */
export function replaceFileCharge(payment: Payment, charge: FileCharge | undefined, sale: Sale): Payment {
  const chargedBackCents = Math.max(sale.chargedBackCents, charge?.chargedBackCents ?? 0);
  const shownAt = charge?.chargedBackCents && charge.refundedAt ? new Date(charge.refundedAt) : null;
  const chargedBackAt = sale.chargedBackAt ?? shownAt;
  return withSale(dropFileCharge(payment, charge), sale.id, { chargedBackCents, chargedBackAt });
}

/** Those of a decided payment that have not gone back. */
export function fileChargesLeft(payment: StoredPayment): FileCharge[] {
  return isIn(payment, ...OPEN) ? [] : (payment.fileCharges ?? []).filter(({ refundedAt }) => !refundedAt);
}

/** While the purchase may yet be confirmed, a charge is not wrongful. */
export function fileChargesOwed(payment: StoredPayment): FileCharge[] {
  return isInDoubt(payment) ? [] : fileChargesLeft(payment);
}

/** A chargeback ends a statement's charge. Zero undoes the chargeback, and the charge stands again. */
export function disputeFileCharge(
  payment: Payment,
  tid: string | null,
  cents: number,
  { now }: Moment,
): Payment {
  const disputed = payment.fileCharges?.find(
    (charge) => charge.tid === tid && (cents > 0 ? !charge.refundedAt : charge.chargedBackCents),
  );
  if (!payment.fileCharges || !disputed) return payment;
  const patch = {
    refundedAt: cents > 0 ? now.toISOString() : null,
    isShownBack: cents > 0,
    chargedBackCents: Math.min(cents, disputed.amountCents),
  };
  const fileCharges = payment.fileCharges.map((charge) =>
    charge === disputed ? { ...charge, ...patch } : charge,
  );
  return { ...payment, fileCharges, revealedAt: null };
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
