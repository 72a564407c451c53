import type { RawBuilder } from 'kysely';
import { sql } from 'kysely';
import { DateTime } from 'luxon';
import type { Span } from './calendar.ts';
import type { Settings } from './config/settings.ts';
import { DAY, msBetween, plus } from './time.ts';

// A day is an ISO date in business time, such as 2026-09-18.

type Zoned = Pick<Settings, 'calendar'>;

/** Both days are included. */
export interface DayRange {
  from: string;
  to: string;
}

// Kept, since a day's proof dates thousands of reversals, and Luxon takes ten times as long for each.
const FORMATS = new Map<string, Intl.DateTimeFormat>();

export function dayOf({ calendar: { zone } }: Zoned, time: Date): string {
  // Sweden writes its dates in the ISO form.
  const format = FORMATS.get(zone) ?? new Intl.DateTimeFormat('sv-SE', { timeZone: zone });
  FORMATS.set(zone, format);
  return format.format(time);
}

/** The same in SQL. */
export function dayInSql({ calendar }: Zoned, time: RawBuilder<unknown>): RawBuilder<string> {
  return sql`to_char(${time} at time zone ${sql.lit(calendar.zone)}, 'YYYY-MM-DD')`;
}

export function addDays(day: string, days: number): string {
  return plus(new Date(day), days * DAY)
    .toISOString()
    .slice(0, 10);
}

export function daysIn({ from, to }: DayRange): string[] {
  const count = msBetween(new Date(from), new Date(to)) / DAY + 1;
  return Array.from({ length: count }, (_, index) => addDays(from, index));
}

export function spanOf({ calendar }: Zoned, { from, to }: DayRange): Span {
  const startOf = (day: string): Date => DateTime.fromISO(day, { zone: calendar.zone }).toJSDate();
  return { from: startOf(from), to: startOf(addDays(to, 1)) };
}

export function monthOf(day: string): DayRange {
  const from = `${day.slice(0, 7)}-01`;
  return { from, to: addDays(`${addDays(from, 31).slice(0, 7)}-01`, -1) };
}
