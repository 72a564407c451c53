import type { Selectable } from 'kysely';
import { addDays, dayOf } from '../../platform/days.ts';
import type { StatementLinesTable } from '../../platform/db/tables.ts';
import { mayBeSale } from '../file-charges.ts';
import type { StoredPayment } from '../payment.ts';
import type { Coverage, SaleDays } from './coverage.ts';
import { areCovered, saleDaysOf } from './coverage.ts';
import { divergenceOfStray, withDifferences } from './differences.ts';
import type { Draft, KnownDivergence, Movement } from './movements.ts';
import type { Line, Share } from './pairing.ts';
import { centsOf, pairCharges, shareOut } from './pairing.ts';
import type { RecordedCharge, RecordedReversal } from './recorded.ts';
import { recordedCharges } from './recorded.ts';

// One request's money, by Vigia's record and by the statements, side by side. These rules are pure.

/** All that is known under one request id. `divergences` are oldest first. */
export interface Account {
  requestId: string;
  payment: StoredPayment | undefined;
  lines: Selectable<StatementLinesTable>[];
  divergences: KnownDivergence[];
}

/** On whatever days they fall. A charge belongs to the day on which its payment was accepted or later captured, and a reversal to its own. */
export function movementsOf(account: Account, coverage: Coverage): Movement[] {
  const { requestId, payment, divergences } = account;
  const lines = account.lines
    .filter((line): line is Line => line.cents !== null)
    .sort((a, b) => `${a.day} ${a.type} ${a.tid}`.localeCompare(`${b.day} ${b.type} ${b.tid}`));
  const drafts = payment
    ? draftsOf(payment, account, lines, coverage)
    : lines.map(
        (line): Draft => ({ ...onlyListed(line), divergence: { kind: 'unknown-request', sales: 1 } }),
      );
  const ids = { requestId, paymentId: payment?.id ?? null, purchaseId: payment?.purchaseId ?? null };
  return withDifferences(coverage.settings, drafts, divergences).map((movement) => ({ ...ids, ...movement }));
}

function onlyListed({ day, type, tid, cents: listedCents, feeCents }: Line): Draft {
  const amounts = { recordedCents: 0, listedCents, feeCents };
  return { day: day as string, type, tid: tid || null, ...amounts, standing: 'differs' };
}

function draftsOf(payment: StoredPayment, account: Account, lines: Line[], coverage: Coverage): Draft[] {
  const sale = saleDaysOf(payment, coverage);
  const chargeLines = lines.filter(({ type }) => type === 'charge');
  const reversalLines = lines.filter(({ type }) => type !== 'charge');
  const charges = recordedCharges(payment, (own) =>
    chargeLines.some(({ tid, cents }) => mayBeSale({ tid, amountCents: cents }, own)),
  );
  const mayBeInNoFile = (charge: RecordedCharge): boolean =>
    isVoidedAtOnce(charge, sale, coverage) && reversalLines.every(({ tid }) => tid !== charge.tid);
  const pairs = pairCharges(charges, chargeLines, mayBeInNoFile);
  const strays = chargeLines.filter((line) => ![...pairs.values()].includes(line));
  // An export that was taken before the void has the sale, though no daily file ever will.
  const inNoFile = charges.filter(
    (charge) => mayBeInNoFile(charge) && (pairs.get(charge)?.isFromExport ?? true),
  );
  const others = charges.filter((charge) => !inNoFile.includes(charge));
  return [
    ...inNoFile.flatMap((charge) => unlistedDrafts(charge, sale, coverage)),
    ...others.map((charge) => judgeCharge(chargeDraft(charge, pairs.get(charge), sale), account, sale)),
    ...strays.map((line) => ({
      ...onlyListed({ ...line, day: sale.day }),
      divergence: divergenceOfStray(line, account.divergences, chargeLines.length),
    })),
    ...reversalDrafts(others, reversalLines, sale, coverage),
  ];
}

/** Whether all of it may have gone back on its own day. A void that Vigia did not make may be older than the news of it. */
function isVoidedAtOnce(
  { cents, reversals }: RecordedCharge,
  sale: SaleDays,
  { settings }: Coverage,
): boolean {
  const isInTime = ({ voidedAt, isUnproven }: RecordedReversal): boolean =>
    voidedAt ? dayOf(settings, voidedAt) <= sale.lastDay : !isUnproven;
  return centsOf(reversals.filter((each) => each.type === 'refund' && isInTime(each))) >= cents;
}

/** A charge that was voided at once, and its refunds, which no file need list. */
function unlistedDrafts(charge: RecordedCharge, sale: SaleDays, coverage: Coverage): Draft[] {
  const proven = charge.reversals.filter(({ isUnproven }) => !isUnproven);
  const standing = sale.isCovered && centsOf(proven) === charge.cents ? 'voided-at-once' : 'awaited';
  return [
    chargeDraft(charge, undefined, sale),
    ...proven.map((reversal) => reversalDraft(reversal, [], sale, coverage)),
  ].map((draft) => ({ ...draft, standing }));
}

function chargeDraft({ tid, cents }: RecordedCharge, line: Line | undefined, { day }: SaleDays): Draft {
  const amounts = { recordedCents: cents, listedCents: line?.cents ?? 0, feeCents: line?.feeCents ?? null };
  return { day, type: 'charge', tid: tid ?? (line?.tid || null), ...amounts, standing: 'listed' };
}

function judgeCharge(draft: Draft, { lines, divergences }: Account, { isCovered }: SaleDays): Draft {
  if (draft.listedCents === draft.recordedCents) return draft;
  const kind = draft.listedCents === 0 ? 'confirmed-not-charged' : 'amount-mismatch';
  const isListedWithoutAmount = lines.some(({ cents }) => cents === null);
  const isSure =
    draft.listedCents !== 0 ||
    (!isListedWithoutAmount && (isCovered || divergences.some((known) => known.kind === kind)));
  return isSure
    ? { ...draft, standing: 'differs', divergence: { kind, sales: 1 } }
    : { ...draft, standing: 'awaited' };
}

function reversalDrafts(
  charges: RecordedCharge[],
  lines: Line[],
  sale: SaleDays,
  coverage: Coverage,
): Draft[] {
  const reversals = charges.flatMap((charge) => charge.reversals);
  const { shares, left } = shareOut(coverage, reversals, lines);
  return [
    ...reversals.map((reversal) =>
      judgeReversal(reversalDraft(reversal, shares.get(reversal) ?? [], sale, coverage), reversal, coverage),
    ),
    ...left.map(onlyListed),
  ].filter(({ recordedCents, listedCents }) => recordedCents !== 0 || listedCents !== 0);
}

function reversalDraft(
  { type, tid, cents, at, voidedAt, isUnproven }: RecordedReversal,
  shares: Share[],
  sale: SaleDays,
  { settings }: Coverage,
): Draft {
  const listedCents = centsOf(shares);
  const hasFees = shares.length > 0 && shares.every(({ feeCents }) => feeCents !== null);
  // Vigia may learn of a reversal days later, from the file itself.
  const [day = sale.day] = [at && dayOf(settings, at), ...shares.map((share) => share.day)]
    .filter((each) => each !== null)
    .sort();
  return {
    day,
    type,
    tid,
    recordedCents: isUnproven ? listedCents : cents,
    listedCents,
    feeCents: hasFees ? shares.reduce((sum, { feeCents }) => sum + (feeCents ?? 0), 0) : null,
    standing: 'listed',
    ...(at && !voidedAt && { learnedAt: at }),
  };
}

function judgeReversal(
  draft: Draft,
  { at, voidedAt, number = 0 }: RecordedReversal,
  coverage: Coverage,
): Draft {
  if (draft.listedCents === draft.recordedCents) return draft;
  const { byVoid, otherwise } = coverage.refundListedWithin;
  const term = { from: draft.day, to: addDays(draft.day, voidedAt ? byVoid : otherwise) };
  // A chargeback has no term: the acquirer may take the money only when the dispute ends.
  return draft.type === 'refund' && at && areCovered(term, at, coverage)
    ? { ...draft, standing: 'differs', divergence: { kind: 'refund-not-in-statement', sales: number } }
    : { ...draft, standing: 'awaited' };
}
