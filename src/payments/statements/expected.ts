import type { Selectable } from 'kysely';
import { DateTime } from 'luxon';
import { closeCases } from '../../cases/cases.ts';
import { atMinute } from '../../platform/calendar.ts';
import type { Settings } from '../../platform/config/settings.ts';
import type { ExpectedStatementsTable } from '../../platform/db/tables.ts';
import type { Tx } from '../../platform/db/transaction.ts';

export type Expected = Selectable<ExpectedStatementsTable>;

// How far back a missing file is still fetched, and a long stop made up for.
const DAYS_BACK = 14;

export function addDays(day: string, days: number): string {
  return DateTime.fromISO(day).plus({ days }).toFormat('yyyy-MM-dd');
}

export function today({ calendar }: Settings, now: Date): string {
  return DateTime.fromJSDate(now, { zone: calendar.zone }).toFormat('yyyy-MM-dd');
}

export function dueAtOn({ calendar, statements }: Settings, day: string): Date {
  return atMinute(DateTime.fromISO(day, { zone: calendar.zone }), statements.minuteOfDay);
}

/** The files that are due and have not come. None is expected until there is a URL, or a daily file was applied. */
export async function awaitedStatements({ db, settings, now }: Tx): Promise<Expected[]> {
  const day = today(settings, now);
  const { last, covered } = await db
    .selectNoFrom((eb) => [
      eb
        .selectFrom('expectedStatements')
        .select((row) => row.fn.max<string | null>('day').as('day'))
        .as('last'),
      eb
        .selectFrom('coveredDays')
        .select((row) => row.fn.min<Date | null>('coveredAt').as('at'))
        .as('covered'),
    ])
    .executeTakeFirstOrThrow();
  const firstByHand = covered && addDays(today(settings, covered), 1);
  const from = last ? addDays(last, 1) : settings.statements.url ? day : firstByHand;
  if (!from || (!settings.statements.url && !covered)) return [];

  const recent = Array.from({ length: DAYS_BACK }, (_, back) => addDays(day, -back));
  const due = recent.filter((other) => other >= from && dueAtOn(settings, other) <= now);
  for (const other of due) {
    const arrived = db.selectFrom('coveredDays').select('day').where('day', '=', addDays(other, -1));
    await db
      .insertInto('expectedStatements')
      .values((eb) => ({ day: other, arrived: eb.exists(arrived).$castTo<boolean>() }))
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
  return db
    .selectFrom('expectedStatements')
    .selectAll()
    .where('arrived', '=', false)
    .where('day', 'in', recent)
    .orderBy('day')
    .execute();
}

/** However it came, the file that covers a day is the one due on the day after. */
export async function noteArrival(tx: Tx, covers: readonly string[]): Promise<void> {
  if (covers.length === 0) return;
  const days = covers.map((day) => addDays(day, 1));
  await tx.db.updateTable('expectedStatements').set({ arrived: true }).where('day', 'in', days).execute();
  await closeCases(
    tx,
    days.map((subject) => ({ kind: 'statement-missing', subject })),
  );
}

/** Where the file that is due on a day is. */
export function urlOf(template: string, day: string): string {
  return template.replaceAll('{date}', day).replaceAll('{yyyymmdd}', day.replaceAll('-', ''));
}
