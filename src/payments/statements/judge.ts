import { timesMade } from '../../calls/call.ts';
import { isIn } from '../../platform/rows/states.ts';
import { comparableTid } from '../../ports/statements.ts';
import { keptAuthorization } from '../captures/authorization.ts';
import { isManual, type Sale, type StoredPayment, stands } from '../payment.ts';
import { refundOf, sumOfCents } from '../refunds/refund.ts';
import type { Finding } from './finding.ts';
import type { FileSale, Suspect } from './match.ts';

/** What a file shows of one request that our record lacks. What Vigia already knows and is giving back is no divergence. */
export function judge(
  { requestId, paymentId, inFile, tids: earlier }: Suspect,
  payment: StoredPayment | undefined,
  isExport: boolean,
): Finding[] {
  const found = (kind: Finding['kind'], sale: FileSale | undefined, more?: Partial<Finding>): Finding[] =>
    sale
      ? [
          {
            kind,
            requestId,
            paymentId,
            tid: sale.tid,
            amountCents: sale.amountCents,
            sales: 1,
            detail: null,
            ...more,
          },
        ]
      : [];
  const sold = inFile.filter(({ isSale }) => isSale);
  if (!payment) return found('unknown-request', sold[0]);
  // Its capture's answer was lost, or it was captured in the portal. A query then confirms it, and the proof checks the line.
  const authorization = keptAuthorization(payment);
  if (authorization && inFile.every((sale) => mayBeSame(authorization, sale)))
    return found('ask', inFile[0], { amountCents: 0 });

  const standing = sold.filter((sale) => !isReversed(sale));
  const reversedTids = inFile.filter(isReversed).map(({ tid }) => tid);
  const tids = [...new Set([...earlier, ...sold.flatMap(({ tid }) => tid ?? [])])];
  const listed = Math.max(standing.length, tids.filter((tid) => !reversedTids.includes(tid)).length);
  const known = knownCharges(payment, sold);
  const stranger = standing.find((sale) => isStranger(payment, sale));
  const charges = stranger ? Math.max(listed, known + 1) : listed;
  const unexplained = stranger ?? (charges > known ? standing.at(-1) : undefined);
  // Each further charge needs a finding, or it would be in no report.
  const others = standing
    .filter((sale) => sale.tid && sale !== unexplained && !payment.sales.some((own) => mayBeSame(own, sale)))
    .slice(0, Math.max(0, charges - known - 1));
  const wasConfirmed = isIn(payment, 'confirmed', 'refunding', 'refunded');
  // No file has the sale that was kept, so this may be that very sale and no second one.
  const isOnlyListing =
    payment.state === 'confirmed' &&
    stranger &&
    tids.length === 1 &&
    inFile.length === 1 &&
    payment.refunds.length === 0;

  const reversed = inFile.find((sale) => isNewsOfReversal(payment, sale, standing));
  return [
    ...found(
      'charged-not-confirmed',
      wasConfirmed ? undefined : (others[0] ?? unexplained ?? chargeOfCancelled(payment, standing)),
    ),
    ...others
      .slice(Number(!wasConfirmed))
      .flatMap((sale) => found('duplicate-charge', sale, { sales: charges })),
    ...(isOnlyListing
      ? found('other-tid', stranger)
      : found('duplicate-charge', charges > 1 ? unexplained : undefined, { sales: charges })),
    ...found(
      'amount-mismatch',
      sold.find((sale) => sale.amountCents !== centsExpectedOf(payment, sale)),
    ),
    ...found(
      'reversed-at-acquirer',
      reversed,
      reversed && { amountCents: reversedCentsOf(reversed, isExport) },
    ),
    ...inFile.flatMap((sale) =>
      reversalsOf(payment, sale, isExport || standing.length > 0).flatMap(([kind, amountCents]) =>
        found(kind, sale, { amountCents: kind === 'ask' && isExport ? 0 : amountCents }),
      ),
    ),
  ];
}

function centsExpectedOf(payment: StoredPayment, inFile: FileSale): number {
  const captured =
    isManual(payment) && payment.sales.find((sale) => sale.wasCharged && mayBeSame(sale, inFile));
  return (captured || payment).amountCents;
}

/** 0 where the file does not say: an export calls a sale cancelled whatever the part. */
function reversedCentsOf({ chargebackCents, cancelledCents }: FileSale, isExport: boolean): number {
  if (chargebackCents > 0) return chargebackCents;
  return isExport ? 0 : cancelledCents;
}

function isReversed({ chargebackCents, cancelledCents, amountCents }: FileSale): boolean {
  return chargebackCents > 0 || cancelledCents >= amountCents;
}

/** The sale that a line reverses. With no TID to go by, it is taken for a second sale wherever there is one. */
export function reversedSale({ sales, refunds }: StoredPayment, tid: string | null): Sale | undefined {
  const named = sales.find((sale) => tid !== null && comparableTid(sale.tid) === tid);
  const mayBeKept = (sale: Sale): boolean =>
    sale.kept && (!tid || !sale.tid) && refunds.every(({ isPartial }) => isPartial);
  return named ?? sales.find(mayBeKept);
}

/**
 * What a sale's reversals write on its payment, each with its amount. `needsQuery` is for an export, which calls a sale
 * cancelled whatever the part, and for a merchant who may have voided one sale of two.
 */
function reversalsOf(
  payment: StoredPayment,
  inFile: FileSale,
  needsQuery: boolean,
): [Finding['kind'], number][] {
  const { tid, isCancelled, cancelledOnOtherDays, chargebackCents } = inFile;
  const cancelledCents = inFile.cancelledCents + cancelledOnOtherDays;
  const sale = reversedSale(payment, tid);
  if (!sale || !stands(sale)) {
    const charge = payment.fileCharges?.find((other) => other.tid === tid);
    if (charge?.chargedBackCents && chargebackCents < 0) return [['chargeback-undone', -chargebackCents]];
    if (!charge || charge.refundedAt || !isReversed(inFile)) return [];
    return [chargebackCents > 0 ? ['chargeback', chargebackCents] : ['cancellation', inFile.amountCents]];
  }

  const isWhole = cancelledCents >= sale.amountCents;
  const isUnclear =
    isWhole && !cancelledOnOtherDays && sale.kept && (payment.refunds.length > 0 || needsQuery);
  const isNew = isWhole
    ? sale.kept || refundOf(payment, sale.id) !== undefined
    : cancelledCents > sale.voidedCents && sale.kept;
  const writes = {
    chargeback: chargebackCents > sale.chargedBackCents,
    'chargeback-undone': chargebackCents < 0 && sale.chargedBackCents > 0,
    cancellation: isNew && !isUnclear,
    ask: isCancelled && sale.kept && (isUnclear || !isWhole),
  };
  return (Object.keys(writes) as (keyof typeof writes)[])
    .filter((kind) => writes[kind])
    .map((kind) => [
      kind,
      Math.abs(kind === 'chargeback' || kind === 'chargeback-undone' ? chargebackCents : cancelledCents),
    ]);
}

function knownCharges({ sales, confirmedAt }: StoredPayment, sold: FileSale[]): number {
  // A voided authorization is in no file, so it explains no sale with another TID.
  const mayBeListed = (sale: Sale): boolean => sold.some((inFile) => mayBeSame(sale, inFile));
  // An operator's confirmation stands for one charge, though no query has shown it.
  return Math.max(
    sales.filter((sale) => sale.wasCharged || (sale.status === 'voided' && mayBeListed(sale))).length,
    Number(confirmedAt !== null),
  );
}

// Compares TIDs, not counts: a sale voided on its own day is in no file, so a count would mistake a second
// sale for it.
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

function isNewsOfReversal(payment: StoredPayment, inFile: FileSale, standing: FileSale[]): boolean {
  const { tid, isSale, isCancelled, cancelledCents, chargebackCents } = inFile;
  const sale = reversedSale(payment, tid);
  if (chargebackCents > (sale?.chargedBackCents ?? 0)) return true;
  if (!isCancelled || payment.state !== 'confirmed') return false;

  const ours = sumOfCents(
    payment.refunds.filter(
      ({ isPartial, call, refundedAt }) => isPartial && (timesMade(call) > 0 || refundedAt),
    ),
  );
  if (ours > 0 && cancelledCents <= ours) return false;
  if (tid && sale?.tid) return sale.kept;
  return (
    payment.refunds.every(({ isPartial }) => isPartial) &&
    !(isSale && standing.some((other) => other !== inFile))
  );
}
