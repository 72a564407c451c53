import type { Selectable } from 'kysely';
import { addDays, dayOf } from '../../platform/days.ts';
import type { StatementLinesTable } from '../../platform/db/tables.ts';
import { MINUTE, plus } from '../../platform/time.ts';
import type { Coverage } from './coverage.ts';
import type { RecordedCharge, RecordedReversal } from './recorded.ts';

// Which of the statements' lines is which of Vigia's charges and reversals. Each cent of a line is given out once.

export type Line = Selectable<StatementLinesTable> & { cents: number };

/** A line, or the part of one that a reversal takes. */
export type Share = Pick<Line, 'cents' | 'feeCents' | 'day'>;

/** By TID. What is left pairs up too, unless the sale may rightly be in no file. */
export function pairCharges(
  charges: readonly RecordedCharge[],
  lines: readonly Line[],
  mayBeInNoFile: (charge: RecordedCharge) => boolean,
): Map<RecordedCharge, Line> {
  const pairs = new Map<RecordedCharge, Line>();
  const tests: ((charge: RecordedCharge, line: Line) => boolean)[] = [
    ({ tid }, line) => tid === line.tid,
    (charge, line) => !mayBeInNoFile(charge) && charge.cents === line.cents,
    (charge, line) => !mayBeInNoFile(charge) || !charge.tid || !line.tid,
  ];
  for (const fits of tests) {
    for (const charge of charges.filter((each) => !pairs.has(each))) {
      const line = lines.find((each) => ![...pairs.values()].includes(each) && fits(charge, each));
      if (line) pairs.set(charge, line);
    }
  }
  return pairs;
}

/** A file names no refund, and may add up those of one day. Gives each reversal's shares, and what is left of the lines. */
export function shareOut(
  coverage: Coverage,
  reversals: readonly RecordedReversal[],
  lines: readonly Line[],
): { shares: Map<RecordedReversal, Share[]>; left: Line[] } {
  const shares = new Map(reversals.map((reversal) => [reversal, [] as Share[]]));
  const left = new Map(lines.map((line) => [line, line]));
  for (const { reversal, line } of likeliestFirst(coverage, reversals, lines)) {
    const [taken, rest] = [shares.get(reversal) as Share[], left.get(line) as Line];
    const wanted = reversal.cents - centsOf(taken);
    const cents = Math.abs(wanted) < Math.abs(rest.cents) ? wanted : rest.cents;
    if (cents === 0) continue;
    const feeCents = rest.feeCents && Math.round((rest.feeCents * cents) / rest.cents);
    taken.push({ cents, feeCents, day: line.day });
    left.set(line, {
      ...rest,
      cents: rest.cents - cents,
      feeCents: rest.feeCents && rest.feeCents - (feeCents ?? 0),
    });
  }
  return { shares, left: [...left.values()] };
}

export function centsOf(parts: readonly { cents: number }[]): number {
  return parts.reduce((sum, { cents }) => sum + cents, 0);
}

/**
 * Lines are given out day by day, each first to the reversals of its sale that are within their term. Among those, one of
 * its very amount goes first, and then the one whose term ends soonest. Otherwise a refund that is listed a day late would
 * lose its line to the next day's, and look absent.
 */
function likeliestFirst(
  { settings, refundListedWithin: { byVoid, otherwise } }: Coverage,
  reversals: readonly RecordedReversal[],
  lines: readonly Line[],
): { reversal: RecordedReversal; line: Line }[] {
  const pairs = reversals.flatMap((reversal) => {
    const { type, tid, cents, at, askedAt, voidedAt, isUnproven = false } = reversal;
    // The acquirer's clock may be behind ours.
    const firstDay = askedAt ? dayOf(settings, plus(askedAt, -5 * MINUTE)) : '';
    const lastDay = at && addDays(dayOf(settings, at), voidedAt ? byVoid : otherwise);
    return lines
      .filter((line) => line.type === type && line.cents * cents > 0 && (line.day as string) >= firstDay)
      .map((line) => {
        const isOfAnotherSale = Boolean(tid && line.tid) && tid !== line.tid;
        const isLate = lastDay !== null && (line.day as string) > lastDay;
        const [listedOn, termEnds] = [line.day, lastDay].map((day) =>
          day ? Date.parse(day) : Number.MAX_VALUE,
        );
        const rank = [isOfAnotherSale, isUnproven, isLate, listedOn, line.cents !== cents, termEnds];
        return { reversal, line, rank: rank.map(Number) };
      });
  });
  return pairs.sort(
    (a, b) => a.rank.map((part, index) => part - (b.rank[index] as number)).find(Boolean) ?? 0,
  );
}
