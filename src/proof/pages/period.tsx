import { DateTime } from 'luxon';
import type { VNode } from 'preact';
import type { DayRange } from '../../platform/days.ts';
import { addDays, dayOf, monthOf } from '../../platform/days.ts';
import { periodQuery } from '../../platform/http/period.ts';
import { Problem, parseInput } from '../../platform/http/problem.ts';
import { link, useVisit, type Visit } from '../../ui/page.ts';
import type { Column } from '../../ui/parts.tsx';
import { provenPeriod, yesterday } from '../period.ts';
import type { ProofSum } from '../rows.ts';
import { periodInWords } from '../words.ts';

export const proofLink = ({ from, to }: DayRange): string => link('/proof', { from, to });

export const dayLink = (day: string): string => proofLink({ from: day, to: day });

export const rowsLink = ({ from, to }: DayRange, sum: ProofSum, cursor?: string): string =>
  link('/proof/rows', { from, to, sum, cursor });

export function csvLink(
  list: 'proof' | 'refunds' | 'divergences',
  { from, to }: DayRange,
  sum?: ProofSum,
): string {
  return `/v1/${list}.csv?${new URLSearchParams({ from, to, ...(sum && { sum }) }).toString()}`;
}

export function dayColumn(visit: Visit): Column<{ day: string }> {
  return [
    visit.say('Day', 'Dia'),
    ({ day }) => (
      <a href={dayLink(day)}>
        <time dateTime={day}>{visit.day(day)}</time>
      </a>
    ),
  ];
}

/** The month of a day, as far as it is over. Today can have no statement yet, and would keep its month from agreeing. */
function monthSoFar(visit: Visit, day: string): DayRange {
  const { from, to } = monthOf(day);
  const last = yesterday(visit);
  return { from, to: to <= last ? to : from > last ? from : last };
}

/** The period in the page's address, or why it can have no proof. With no dates, yesterday's month. */
export function periodShown(visit: Visit): DayRange | Problem {
  try {
    const days = parseInput(periodQuery, visit.query);
    return days.from || days.to ? provenPeriod(visit, days) : monthSoFar(visit, yesterday(visit));
  } catch (error) {
    if (error instanceof Problem) return error;
    throw error;
  }
}

export function monthInWords({ locale }: Visit, day: string): string {
  return DateTime.fromISO(day, { locale }).toLocaleString({ month: 'long', year: 'numeric' });
}

export function periodTitle(visit: Visit, period: DayRange): string {
  const { say, day } = visit;
  const [month, name] = [monthOf(period.from), monthInWords(visit, period.from)];
  if (period.from !== month.from || period.to > month.to || period.from === period.to)
    return periodInWords(visit, period);
  return period.to === month.to
    ? name
    : say(`${name}, to ${day(period.to)}`, `${name}, até ${day(period.to)}`);
}

/** Leads to the months on either side, or from one day to its month and its neighbours. `hasPast` is false once Vigia's first day is reached. */
export function PeriodLinks({
  period: { from, to },
  hasPast,
}: {
  period: DayRange;
  hasPast: boolean;
}): VNode {
  const visit = useVisit();
  const today = dayOf(visit.settings, visit.now);
  const isDay = from === to;
  const before = addDays(isDay ? from : monthOf(from).from, -1);
  const after = addDays(isDay ? to : monthOf(to).to, 1);
  const toMonth = (day: string): [string, string] => [
    proofLink(monthSoFar(visit, day)),
    monthInWords(visit, day),
  ];
  const toOther = (day: string): [string, string] => (isDay ? [dayLink(day), visit.day(day)] : toMonth(day));
  const [previous, next, month] = [toOther(before), toOther(after), toMonth(from)];
  return (
    <nav class="links">
      {hasPast && (
        <a href={previous[0]} rel="prev">
          ← {previous[1]}
        </a>
      )}
      {isDay && <a href={month[0]}>{month[1]}</a>}
      {after <= today && (
        <a href={next[0]} rel="next">
          {next[1]} →
        </a>
      )}
    </nav>
  );
}

export function PeriodForm({ period }: { period?: DayRange }): VNode {
  const { say, query, settings, now } = useVisit();
  const given = period ?? (query as Record<string, unknown>);
  const field = (name: keyof DayRange, label: string): VNode => (
    <label>
      {label}{' '}
      <input
        type="date"
        name={name}
        value={typeof given[name] === 'string' ? given[name] : undefined}
        max={dayOf(settings, now)}
        aria-invalid={!period}
      />
    </label>
  );
  return (
    <form action={link('/proof')} class="filters">
      {field('from', say('From', 'De'))}
      {field('to', say('To', 'Até'))}
      <button type="submit">{say('Show', 'Mostrar')}</button>
    </form>
  );
}
