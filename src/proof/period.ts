import type { DayRange } from '../platform/days.ts';
import { addDays, dayOf, monthOf } from '../platform/days.ts';
import type { Moment } from '../platform/db/transaction.ts';
import type { Days } from '../platform/http/period.ts';
import { periodOf } from '../platform/http/period.ts';
import { Problem } from '../platform/http/problem.ts';

const LONGEST_DAYS = 366;

export function yesterday({ settings, now }: Moment): string {
  return addDays(dayOf(settings, now), -1);
}

export function lastMonth({ settings, now }: Moment): DayRange {
  return monthOf(addDays(monthOf(dayOf(settings, now)).from, -1));
}

/** By default, yesterday. A first day alone runs to yesterday. Refuses days that can have no proof with a 400. */
export function provenPeriod(moment: Moment, days: Days): DayRange {
  const to = days.to ?? ([yesterday(moment), days.from ?? ''].sort().at(-1) as string);
  const from = days.from ?? to;
  periodOf(moment.settings, { from, to });
  const today = dayOf(moment.settings, moment.now);
  if (to > today)
    throw new Problem(400, 'invalid-request', {
      en: `The period ends in the future. Its last day can be today, ${today}, at the latest.`,
      ptBR: `O período termina no futuro. O último dia pode ser no máximo hoje, ${today.split('-').reverse().join('/')}.`,
    });
  if (from <= addDays(to, -LONGEST_DAYS))
    throw new Problem(400, 'invalid-request', {
      en: `The period is over a year long. Ask for at most ${LONGEST_DAYS} days at a time.`,
      ptBR: `O período passa de um ano. Peça no máximo ${LONGEST_DAYS} dias de cada vez.`,
    });
  return { from, to };
}
