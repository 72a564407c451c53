import type { Selectable } from 'kysely';
import type { Settings } from '../../platform/config/settings.ts';
import { dayOf } from '../../platform/days.ts';
import type { StatementLinesTable } from '../../platform/db/tables.ts';
import { DAY, MINUTE, msBetween, plus } from '../../platform/time.ts';
import type { RecordedCharge, RecordedReversal } from './recorded.ts';

// Which of the statements' lines is which of Vigia's charges and reversals. Each cent of a line is given out once.

export type Line = Selectable<StatementLinesTable> & { cents: number };

/** A line, or the part of one that a reversal takes. */
export type Share = Pick<Line, 'cents' | 'feeCents' | 'day'>;

/** By TID. What is left pairs up too, unless the sale was voided: that one may rightly be in no file. */
export function pairCharges(
  charges: readonly RecordedCharge[],
  lines: readonly Line[],
): Map<RecordedCharge, Line> {
  const pairs = new Map<RecordedCharge, Line>();
  const tests: ((charge: RecordedCharge, line: Line) => boolean)[] = [
    ({ tid }, line) => tid === line.tid,
    ({ cents, isVoided }, line) => !isVoided && cents === line.cents,
    ({ tid, isVoided }, line) => !isVoided || !tid || !line.tid,
  ];
  for (const fits of tests) {
    for (const charge of charges.filter((each) => !pairs.has(each))) {
      const line = lines.find((each) => ![...pairs.values()].includes(each) && fits(charge, each));
      if (line) pairs.set(charge, line);
    }
  }
  return pairs;
}

/**
 * A file names no refund, and may add up those of one day. So each line goes first to a reversal of about its day and of
 * its very amount, and then to the nearest. Gives each reversal's shares, and what is left of each line.
 */
export function shareOut(
  settings: Settings,
  reversals: readonly RecordedReversal[],
  lines: readonly Line[],
): { shares: Map<RecordedReversal, Share[]>; left: Map<Line, Share> } {
  const shares = new Map(reversals.map((reversal) => [reversal, [] as Share[]]));
  const left = new Map<Line, Share>(lines.map((line) => [line, line]));
  for (const { reversal, line } of likeliestFirst(settings, reversals, lines)) {
    const [taken, rest] = [shares.get(reversal) as Share[], left.get(line) as Share];
    const wanted = reversal.cents - centsOf(taken);
    const cents = Math.abs(wanted) < Math.abs(rest.cents) ? wanted : rest.cents;
    if (cents === 0) continue;
    const feeCents = rest.feeCents && Math.round((rest.feeCents * cents) / rest.cents);
    taken.push({ cents, feeCents, day: line.day });
    left.set(line, {
      cents: rest.cents - cents,
      feeCents: rest.feeCents && rest.feeCents - (feeCents ?? 0),
      day: line.day,
    });
  }
  return { shares, left };
}

export function centsOf(parts: readonly { cents: number }[]): number {
  return parts.reduce((sum, { cents }) => sum + cents, 0);
}

function likeliestFirst(
  settings: Settings,
  reversals: readonly RecordedReversal[],
  lines: readonly Line[],
): { reversal: RecordedReversal; line: Line }[] {
  const pairs = reversals.flatMap((reversal) => {
    const { type, cents, at, askedAt, isUnproven = false } = reversal;
    // The acquirer's clock may be behind ours.
    const [day, firstDay] = [
      at && dayOf(settings, at),
      askedAt ? dayOf(settings, plus(askedAt, -5 * MINUTE)) : '',
    ];
    return lines
      .filter((line) => line.type === type && line.cents * cents > 0 && (line.day as string) >= firstDay)
      .map((line) => {
        const apart = day ? Math.abs(msBetween(new Date(day), new Date(line.day as string))) / DAY : 1;
        return {
          reversal,
          line,
          rank: [Number(isUnproven), Number(apart > 1), Number(line.cents !== cents), apart],
        };
      });
  });
  return pairs.sort(
    (a, b) => a.rank.map((part, index) => part - (b.rank[index] as number)).find(Boolean) ?? 0,
  );
}
