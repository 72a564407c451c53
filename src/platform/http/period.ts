import { type Expression, sql } from 'kysely';
import { DateTime } from 'luxon';
import { z } from 'zod';
import type { Settings } from '../config/settings.ts';
import { FIELD } from '../fields.ts';
import { inEnglish } from '../message.ts';
import { Problem } from './problem.ts';

const day = z.iso.date(FIELD.notDate.code);

export const periodQuery = z.object({
  from: day.optional().describe('The first day, in business time'),
  to: day.optional().describe('The last day, which is included'),
});

export type Days = z.infer<typeof periodQuery>;

/** `from` is included and `to` is not. Either end may be open. */
export interface Period {
  from: Date | undefined;
  to: Date | undefined;
}

export function isInOrder({ from, to }: Days): boolean {
  return !from || !to || from <= to;
}

/** Refuses days in the wrong order with a 400. */
export function periodOf({ calendar }: Pick<Settings, 'calendar'>, { from, to }: Days): Period {
  if (!isInOrder({ from, to }))
    throw new Problem(
      400,
      'invalid-request',
      {
        en: 'The first day must not be after the last.',
        ptBR: 'O primeiro dia não pode ser depois do último.',
      },
      { errors: [{ field: 'to', message: inEnglish(FIELD.beforeFrom()) }] },
    );
  const startOf = (date: string, days: number): Date =>
    DateTime.fromISO(date, { zone: calendar.zone }).plus({ days }).startOf('day').toJSDate();
  return { from: from ? startOf(from, 0) : undefined, to: to ? startOf(to, 1) : undefined };
}

export function isWithin(column: string, { from, to }: Period): Expression<boolean> {
  const at = sql.ref(column);
  return sql`(${from ? sql`${at} >= ${from}` : sql`true`} and ${to ? sql`${at} < ${to}` : sql`true`})`;
}
