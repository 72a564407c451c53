import { DateTime } from 'luxon';

export const DAY = 86_400_000;

/** Cielo's days are Brazil's. */
export const local = (at: number): DateTime => DateTime.fromMillis(at, { zone: 'America/Sao_Paulo' });

/** The day in Brazil, some days on. */
export function dayOf(at: number, days = 0): string {
  return local(at).plus({ days }).toFormat('yyyy-MM-dd');
}
