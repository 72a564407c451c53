import type { Selectable } from 'kysely';
import type { Settings } from '../../platform/config/settings.ts';
import type { DayRange } from '../../platform/days.ts';
import { addDays, dayOf, daysIn } from '../../platform/days.ts';
import type { DivergencesTable, StatementLinesTable } from '../../platform/db/tables.ts';
import { plus } from '../../platform/time.ts';
import type { StatementReader } from '../../ports/statements.ts';
import { mayBeSale } from '../file-charges.ts';
import type { StoredPayment } from '../payment.ts';
import type { DivergenceKind } from '../statements/finding.ts';
import type { Line, Share } from './pairing.ts';
import { centsOf, pairCharges, shareOut } from './pairing.ts';
import type { MovementType, RecordedCharge, RecordedReversal } from './recorded.ts';
import { recordedCharges } from './recorded.ts';

// One request's money, by Vigia's record and by the statements, side by side. These rules are pure.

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
}

export type KnownDivergence = Pick<Selectable<DivergencesTable>, 'kind' | 'sales' | 'tid'>;

/** `kind` and `sales` name its divergence. */
export interface PaymentDifference extends Omit<KnownDivergence, 'tid'> {
  /** How much more the statements leave the merchant than Vigia's record does. It is 0 once the record has caught up. */
  cents: number;
}

/** All that is known under one request id. */
export interface Account {
  requestId: string;
  payment: StoredPayment | undefined;
  lines: Selectable<StatementLinesTable>[];
  divergences: KnownDivergence[];
}

/** What it takes to say that the statements lack something. */
export interface Coverage extends Pick<StatementReader, 'saleDated' | 'refundListedWithin'> {
  settings: Settings;
  /** When the file of each day was first applied. */
  coveredAt: Map<string, Date>;
}

/** A movement whose difference, if it has one, is not yet worked out in money. */
type Draft = Omit<Movement, 'requestId' | 'paymentId' | 'purchaseId' | 'differences'> & {
  divergence?: Omit<KnownDivergence, 'tid'>;
};

/** 1 for money that comes to the merchant, and -1 for money that goes back. */
export const signOf = ({ type }: Pick<Movement, 'type'>): number => (type === 'charge' ? 1 : -1);

/** On whatever days they fall. A charge belongs to the day on which its payment was accepted, and a reversal to its own. */
export function movementsOf(account: Account, coverage: Coverage): Movement[] {
  const { requestId, payment } = account;
  const lines = account.lines
    .filter((line): line is Line => line.cents !== null)
    .sort((a, b) => `${a.day} ${a.type} ${a.tid}`.localeCompare(`${b.day} ${b.type} ${b.tid}`));
  const drafts = payment
    ? draftsOf(payment, account, lines, coverage)
    : lines.map((line) => onlyListed(line, line, { kind: 'unknown-request', sales: 1 }));
  const ids = { requestId, paymentId: payment?.id ?? null, purchaseId: payment?.purchaseId ?? null };
  const movements = drafts.map(({ divergence, ...draft }) => {
    const cents = signOf(draft) * (draft.listedCents - draft.recordedCents);
    return { ...ids, ...draft, differences: divergence ? [{ ...divergence, cents }] : [] };
  });
  return withPastDivergences(movements, account.divergences);
}

function onlyListed({ type, tid }: Line, share: Share, divergence: Draft['divergence']): Draft {
  const { cents: listedCents, feeCents, day } = share;
  return {
    day: day as string,
    type,
    tid: tid || null,
    recordedCents: 0,
    listedCents,
    feeCents,
    standing: 'differs',
    divergence,
  };
}

function draftsOf(payment: StoredPayment, account: Account, lines: Line[], coverage: Coverage): Draft[] {
  const day = dayOf(coverage.settings, payment.acceptedAt);
  const chargeLines = lines.filter(({ type }) => type === 'charge');
  const reversalLines = lines.filter(({ type }) => type !== 'charge');
  const charges = recordedCharges(payment, (sale) =>
    chargeLines.some(({ tid, cents }) => mayBeSale({ tid, amountCents: cents }, sale)),
  );
  const pairs = pairCharges(charges, chargeLines);
  const sale = saleDaysOf(payment, coverage);
  const inNoFile = charges.filter(
    (charge) =>
      !pairs.has(charge) &&
      charge.isVoided &&
      reversalLines.every(({ tid }) => tid !== charge.tid) &&
      charge.reversals.every(
        ({ askedAt, at }) => !askedAt || !at || dayOf(coverage.settings, at) <= sale.lastDay,
      ),
  );
  const others = charges.filter((charge) => !inNoFile.includes(charge));
  const unlisted = sale.isCovered ? 'voided-at-once' : 'awaited';
  const strays = chargeLines.filter((line) => ![...pairs.values()].includes(line));
  return [
    ...inNoFile.flatMap((charge): Draft[] => [
      { ...chargeDraft(charge, undefined, day), standing: unlisted },
      ...charge.reversals
        .filter(({ isUnproven }) => !isUnproven)
        .map(
          (reversal): Draft => ({
            ...reversalDraft(reversal, charge, [], day, coverage),
            standing: unlisted,
            divergence: undefined,
          }),
        ),
    ]),
    ...others.map((charge) =>
      judgeCharge(chargeDraft(charge, pairs.get(charge), day), account, sale.isCovered),
    ),
    ...strays.map((line) =>
      onlyListed(line, { ...line, day }, divergenceOfStray(line, account, chargeLines.length)),
    ),
    ...reversalDrafts(others, reversalLines, day, coverage),
  ];
}

function saleDaysOf(
  { call, acceptedAt }: StoredPayment,
  coverage: Coverage,
): { lastDay: string; isCovered: boolean } {
  const { settings, saleDated } = coverage;
  const sentAt = call.sentAt ?? acceptedAt;
  const days = {
    from: dayOf(settings, plus(sentAt, -saleDated.before)),
    to: dayOf(settings, plus(sentAt, saleDated.after)),
  };
  // A sale that was adopted after a restore is older than its payment, so its day is not known.
  return { lastDay: days.to, isCovered: call.id !== null && areCovered(days, sentAt, coverage) };
}

/** Whether each of these days has its file, the last of which came after `time`. */
function areCovered(days: DayRange, time: Date, { coveredAt }: Coverage): boolean {
  return daysIn(days).every((day) => coveredAt.has(day)) && (coveredAt.get(days.to) as Date) > time;
}

function chargeDraft({ tid, cents }: RecordedCharge, line: Line | undefined, day: string): Draft {
  const [listedCents, feeCents] = [line?.cents ?? 0, line?.feeCents ?? null];
  return {
    day,
    type: 'charge',
    tid: tid ?? (line?.tid || null),
    recordedCents: cents,
    listedCents,
    feeCents,
    standing: 'listed',
  };
}

function judgeCharge(draft: Draft, { lines, divergences }: Account, isCovered: boolean): Draft {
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

const OF_STRAYS: DivergenceKind[] = [
  'charged-not-confirmed',
  'duplicate-charge',
  'other-tid',
  'unknown-request',
];

/** Applying its file has nearly always recorded one. */
function divergenceOfStray({ tid }: Line, { divergences }: Account, listed: number): Draft['divergence'] {
  const known = divergences.filter(({ kind }) => OF_STRAYS.includes(kind));
  const fresh = { kind: listed > 1 ? 'duplicate-charge' : 'charged-not-confirmed', sales: listed } as const;
  const { kind, sales } = known.findLast((each) => each.tid === tid) ?? known.at(-1) ?? fresh;
  return { kind, sales };
}

function reversalDrafts(
  charges: RecordedCharge[],
  lines: Line[],
  saleDay: string,
  coverage: Coverage,
): Draft[] {
  const { shares, left } = shareOut(
    coverage.settings,
    charges.flatMap(({ reversals }) => reversals),
    lines,
  );
  const recorded = charges.flatMap((charge) =>
    charge.reversals.map((reversal) =>
      reversalDraft(reversal, charge, shares.get(reversal) ?? [], saleDay, coverage),
    ),
  );
  const unrecorded = lines.map((line, index) => {
    // A cancellation that the acquirer undoes leaves its refund unmade.
    const kind =
      line.type === 'refund' && line.cents < 0 ? 'refund-not-in-statement' : 'reversed-at-acquirer';
    return onlyListed(line, left.get(line) as Share, {
      kind,
      sales: kind === 'reversed-at-acquirer' ? index + 1 : -index - 1,
    });
  });
  return [...recorded, ...unrecorded].filter(
    ({ recordedCents, listedCents }) => recordedCents !== 0 || listedCents !== 0,
  );
}

function reversalDraft(
  { type, cents, at, askedAt, number = 0, isUnproven }: RecordedReversal,
  { tid }: RecordedCharge,
  shares: Share[],
  saleDay: string,
  coverage: Coverage,
): Draft {
  const listedCents = centsOf(shares);
  const hasFees = shares.length > 0 && shares.every(({ feeCents }) => feeCents !== null);
  // Vigia may learn of a reversal days later, from the file itself.
  const [day = saleDay] = [at && dayOf(coverage.settings, at), ...shares.map((share) => share.day)]
    .filter((each) => each !== null)
    .sort();
  const draft = {
    day,
    type,
    tid,
    recordedCents: isUnproven ? listedCents : cents,
    listedCents,
    feeCents: hasFees ? shares.reduce((sum, { feeCents }) => sum + (feeCents ?? 0), 0) : null,
  };
  if (draft.recordedCents === listedCents) return { ...draft, standing: 'listed' };
  // A chargeback has no such term: the acquirer may take the money only when the dispute ends.
  const { byVoid, otherwise } = coverage.refundListedWithin;
  const isOverdue =
    type === 'refund' &&
    at &&
    areCovered({ from: day, to: addDays(day, askedAt ? byVoid : otherwise) }, at, coverage);
  return isOverdue
    ? { ...draft, standing: 'differs', divergence: { kind: 'refund-not-in-statement', sales: number } }
    : { ...draft, standing: 'awaited' };
}

/** These end when a later file shows what was absent. */
export const ABSENCES: DivergenceKind[] = ['confirmed-not-charged', 'refund-not-in-statement'];

/** What a file showed before Vigia knew of it stays a difference, though the amounts now agree, so that a person explains it. */
function withPastDivergences(movements: Movement[], divergences: readonly KnownDivergence[]): Movement[] {
  const current = movements.flatMap(({ differences }) => differences);
  const past = divergences.filter(
    ({ kind, sales }) =>
      !ABSENCES.includes(kind) && !current.some((each) => each.kind === kind && each.sales === sales),
  );
  function movementOf({ kind, tid }: KnownDivergence): Movement | undefined {
    const ofType = movements.filter(({ type }) => (type !== 'charge') === (kind === 'reversed-at-acquirer'));
    const listed = ofType.filter(({ listedCents }) => listedCents !== 0);
    return listed.findLast((each) => each.tid === tid) ?? listed.at(-1) ?? ofType[0] ?? movements[0];
  }
  return movements.map((movement) => {
    const own = past
      .filter((each) => movementOf(each) === movement)
      .map(({ kind, sales }) => ({ kind, sales, cents: 0 }));
    return { ...movement, differences: [...movement.differences, ...own] };
  });
}
