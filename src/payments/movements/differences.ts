import type { Settings } from '../../platform/config/settings.ts';
import { dayOf } from '../../platform/days.ts';
import type { DivergenceKind } from '../statements/finding.ts';
import type { DivergenceKey, Draft, KnownDivergence, Movement } from './movements.ts';
import { signOf } from './movements.ts';
import type { Line } from './pairing.ts';

// Each difference is a divergence, which has the case. So that an explanation lasts, a difference must keep its
// divergence and its day while other files and refunds come. These rules are pure.

/** These end when a later file shows what was absent. */
export const ABSENCES: DivergenceKind[] = ['confirmed-not-charged', 'refund-not-in-statement'];

const REVERSED = 'reversed-at-acquirer';

const OF_STRAYS: DivergenceKind[] = [
  'charged-not-confirmed',
  'duplicate-charge',
  'other-tid',
  'unknown-request',
];

/** For a charge that only a statement shows. Applying its file has nearly always recorded one. */
export function divergenceOfStray(
  { tid }: Line,
  known: readonly KnownDivergence[],
  listed: number,
): DivergenceKey {
  const fitting = known.filter(({ kind }) => OF_STRAYS.includes(kind));
  const fresh = { kind: listed > 1 ? 'duplicate-charge' : 'charged-not-confirmed', sales: listed } as const;
  const { kind, sales } = fitting.findLast((each) => each.tid === tid) ?? fitting.at(-1) ?? fresh;
  return { kind, sales };
}

/** What a file showed before Vigia knew of it stays a difference, though the amounts now agree, so that a person explains it. */
export function withDifferences(
  settings: Settings,
  given: readonly Draft[],
  known: readonly KnownDivergence[],
): Omit<Movement, 'requestId' | 'paymentId' | 'purchaseId'>[] {
  const caughtUp = reversalsCaughtUp(settings, given, known);
  const drafts = numberStrayReversals(given, [...caughtUp.keys()]);
  const past = known.filter(
    (each) => !ABSENCES.includes(each.kind) && draftsUnder(each, drafts).length === 0,
  );
  return drafts.map((draft) => {
    const { divergence, learnedAt: _learnedAt, ...movement } = draft;
    const own = past
      .filter((each) => (caughtUp.get(each) ?? likeliestDraft(each, drafts)) === draft)
      .map(({ kind, sales }) => ({ kind, sales, cents: 0 }));
    if (!divergence) return { ...movement, differences: own };
    const differences = [{ ...divergence, cents: surplusOf(draft) }, ...own];
    return { ...movement, differences, divergenceCents: sizeOf(draftsUnder(divergence, drafts)) };
  });
}

function surplusOf(draft: Draft): number {
  return signOf(draft) * (draft.listedCents - draft.recordedCents);
}

function draftsUnder({ kind, sales }: DivergenceKey, drafts: readonly Draft[]): Draft[] {
  return drafts.filter(({ divergence }) => divergence?.kind === kind && divergence.sales === sales);
}

/** The case of an unknown sale asks for its refund in the portal, so that refund is no news. */
function sizeOf(drafts: readonly Draft[]): number {
  const charges = drafts.filter(({ type }) => type === 'charge');
  return (charges.length > 0 ? charges : drafts).reduce((sum, draft) => sum + surplusOf(draft), 0);
}

/** Gives each divergence about a reversal the first reversal that had happened by then, and that Vigia learned of after it. */
function reversalsCaughtUp(
  settings: Settings,
  drafts: readonly Draft[],
  known: readonly KnownDivergence[],
): Map<KnownDivergence, Draft> {
  const learned = drafts.toSorted((a, b) => Number(a.learnedAt ?? 0) - Number(b.learnedAt ?? 0));
  const pairs = new Map<KnownDivergence, Draft>();
  for (const divergence of known.filter(({ kind }) => kind === REVERSED)) {
    const { foundAt } = divergence;
    const draft = learned.find(
      (each) =>
        each.learnedAt &&
        each.learnedAt >= foundAt &&
        each.day <= dayOf(settings, foundAt) &&
        ![...pairs.values()].includes(each),
    );
    if (draft) pairs.set(divergence, draft);
  }
  return pairs;
}

/** Reversals that only a statement shows take the numbers that are free, in the order of their days. */
function numberStrayReversals(drafts: readonly Draft[], taken: readonly DivergenceKey[]): Draft[] {
  let [reversed, undone] = [0, 0];
  return drafts.map((draft) => {
    if (draft.standing !== 'differs' || draft.divergence) return draft;
    // A cancellation that the acquirer undoes leaves its refund unmade. No refund has a number below zero.
    if (draft.type === 'refund' && draft.listedCents < 0)
      return { ...draft, divergence: { kind: 'refund-not-in-statement', sales: --undone } };
    do reversed++;
    while (taken.some(({ sales }) => sales === reversed));
    return { ...draft, divergence: { kind: REVERSED, sales: reversed } };
  });
}

function likeliestDraft({ kind, tid }: KnownDivergence, drafts: readonly Draft[]): Draft | undefined {
  const fitting = drafts.filter(({ type, learnedAt }) => (kind === REVERSED ? learnedAt : type === 'charge'));
  return fitting.find((each) => each.tid === tid) ?? fitting[0] ?? drafts[0];
}
