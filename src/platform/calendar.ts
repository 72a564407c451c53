import { easter } from 'date-easter';
import { DateTime } from 'luxon';
import type { Settings } from './config/settings.ts';
import { earliest, latest, msBetween, plus } from './time.ts';

type Calendar = Settings['calendar'];

/** `business` counts only business hours. `weekday` counts business days round the clock. */
export type Ruler = 'business' | 'weekday';

export interface Span {
  from: Date;
  to: Date;
}

// Carnival and Corpus Christi are not among them: by federal law they are optional days off.
const BRAZIL_FIXED = ['01-01', '04-21', '05-01', '09-07', '10-12', '11-02', '11-15', '11-20', '12-25'];

function isBrazilianHoliday(day: DateTime): boolean {
  const goodFriday = DateTime.fromISO(easter(day.year).toString()).minus({ days: 2 });
  return [...BRAZIL_FIXED, goodFriday.toFormat('MM-dd')].includes(day.toFormat('MM-dd'));
}

function isBusinessDay({ days, holidays }: Calendar, day: DateTime): boolean {
  if (!days.includes(day.weekday) || holidays.includes(day.toISODate() ?? '')) return false;
  return !(holidays.includes('BR') && isBrazilianHoliday(day));
}

/** The spans that a ruler counts, without end, from the one that holds or follows `from`. */
function* spansFrom(calendar: Calendar, ruler: Ruler, from: Date): Generator<Span, never> {
  const { opens, closes } = ruler === 'business' ? calendar.hours : { opens: 0, closes: 24 * 60 };
  for (let day = DateTime.fromJSDate(from, { zone: calendar.zone }); ; day = day.plus({ days: 1 })) {
    const to = atMinute(day, closes);
    if (to > from && isBusinessDay(calendar, day)) yield { from: atMinute(day, opens), to };
  }
}

/** By the wall clock, so that a day on which the clocks change opens at the usual time. */
export function atMinute(day: DateTime, minuteOfDay: number): Date {
  if (minuteOfDay === 24 * 60) return day.plus({ days: 1 }).startOf('day').toJSDate();
  return day
    .set({ hour: Math.floor(minuteOfDay / 60), minute: minuteOfDay % 60, second: 0, millisecond: 0 })
    .toJSDate();
}

/** The parts of a period that a ruler counts. */
export function countedSpans(calendar: Calendar, ruler: Ruler, period: Span): Span[] {
  const counted: Span[] = [];
  for (const { from, to } of spansFrom(calendar, ruler, period.from)) {
    if (from >= period.to) break;
    counted.push({ from: latest(from, period.from), to: earliest(to, period.to) });
  }
  return counted;
}

export function countedMs(calendar: Calendar, ruler: Ruler, period: Span): number {
  return countedSpans(calendar, ruler, period).reduce((sum, { from, to }) => sum + msBetween(from, to), 0);
}

/** When a ruler has counted `ms` since `from`. */
export function whenCounted(calendar: Calendar, ruler: Ruler, from: Date, ms: number): Date {
  const spans = spansFrom(calendar, ruler, from);
  for (let left = ms; ; ) {
    const span = spans.next().value;
    const start = latest(span.from, from);
    if (left <= msBetween(start, span.to)) return plus(start, left);
    left -= msBetween(start, span.to);
  }
}

export function isBusinessTime(calendar: Calendar, time: Date): boolean {
  return spansFrom(calendar, 'business', time).next().value.from <= time;
}

export function nextOpening(calendar: Calendar, after: Date): Date {
  const spans = spansFrom(calendar, 'business', after);
  const { from } = spans.next().value;
  return from > after ? from : spans.next().value.from;
}
