import { sql } from 'kysely';
import { DateTime } from 'luxon';
import { beginCheck } from '../orders/checks/store.ts';
import { takesOrders } from '../orders/wing.ts';
import { markDays } from '../payments/movements/marks.ts';
import { atMinute, nextOpening } from '../platform/calendar.ts';
import type { Settings } from '../platform/config/settings.ts';
import type { DayRange } from '../platform/days.ts';
import { addDays, dayOf, daysIn, monthOf, spanOf } from '../platform/days.ts';
import type { Moment, Tx } from '../platform/db/transaction.ts';
import { transact } from '../platform/db/transaction.ts';
import { recordDeed } from '../platform/history/audit.ts';
import type { Operator } from '../platform/roles.ts';
import { may, requireRole } from '../platform/roles.ts';
import { DAY, latest, plus } from '../platform/time.ts';
import type { ErpList } from '../ports/erp.ts';
import type { Runtime } from '../ports/runtime.ts';
import { lockTask, planTask } from '../work/scheduled-tasks.ts';
import { lastMonth, yesterday } from './period.ts';

/** Whoever may close a case of either wing may ask for a check. */
export function requireChecker(who: Operator): void {
  if (!may(who, 'payments')) requireRole(who, 'orders');
}

/** Gives the id of the orders' check, if there are orders to check. `operator` is null for the morning's. */
export async function checkAfresh(
  tx: Tx,
  period: DayRange,
  operator: string | null,
  list?: ErpList,
): Promise<number | undefined> {
  const { settings } = tx;
  if (operator)
    await recordDeed(tx, {
      entity: 'proof',
      action: 'check-proof',
      subject: `${period.from} ${period.to}`,
      operator,
    });
  const id = takesOrders(settings) ? await beginCheck(tx, period, operator, list) : undefined;
  if (settings.has.acquirer) await markDays(tx, sql`select unnest(${daysIn(period)}::text[])`);
  return id;
}

// Early enough for the digest to have the result, and late enough for yesterday to be over.
const BEFORE_OPENING_MINUTES = 120;
const AFTER_MIDNIGHT_MINUTES = 15;

const DAYS_MADE_UP = 31;

/** Checks yesterday, with any day that a stopped fleet left out. On the first business day of a month it checks last month too. */
export function checkEachMorning(ctx: Runtime): Promise<void> {
  return transact(ctx, async (tx) => {
    const { settings, now } = tx;
    const dueAt = await lockTask(tx, 'proof');
    if (dueAt && dueAt > now) return;
    await planTask(tx.db, 'proof', nextMorning(tx));
    if (!dueAt) return;
    const to = yesterday(tx);
    const from = addDays(dayOf(settings, latest(dueAt, plus(now, -DAYS_MADE_UP * DAY))), -1);
    const closesMonth = daysIn({ from: addDays(from, 1), to: addDays(to, 1) }).some((day) =>
      isFirstBusinessDay(settings, day),
    );
    // One check for both, since PIED would list the same orders twice.
    await checkAfresh(
      tx,
      { from: closesMonth ? ([from, lastMonth(tx).from].sort()[0] as string) : from, to },
      null,
    );
  });
}

function nextMorning({ settings: { calendar }, now }: Moment): Date {
  const minute = Math.max(calendar.hours.opens - BEFORE_OPENING_MINUTES, AFTER_MIDNIGHT_MINUTES);
  const today = DateTime.fromJSDate(now, { zone: calendar.zone });
  return atMinute(today, minute) > now ? atMinute(today, minute) : atMinute(today.plus({ days: 1 }), minute);
}

export function isFirstBusinessDay(settings: Settings, day: string): boolean {
  const monthBegins = spanOf(settings, monthOf(day)).from;
  return dayOf(settings, nextOpening(settings.calendar, plus(monthBegins, -1))) === day;
}
