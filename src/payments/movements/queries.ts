import type { RawBuilder } from 'kysely';
import { sql } from 'kysely';
import type { Explanation } from '../../cases/queries.ts';
import type { Amount } from '../../platform/amount.ts';
import { totalOf } from '../../platform/amount.ts';
import type { DayRange } from '../../platform/days.ts';
import { dayOf, daysIn } from '../../platform/days.ts';
import type { Database } from '../../platform/db/database.ts';
import { isTrue } from '../../platform/db/rows.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { JOIN_EXPLANATION } from './cases.ts';
import { readCoverage } from './day.ts';
import type { Movement, PaymentDifference } from './movements.ts';
import { IS_APPLYING, sumDay } from './sum-day.ts';
import type { PaymentSums } from './sums.ts';
import { addSums } from './sums.ts';

export interface PaymentDay {
  day: string;
  sums: PaymentSums;
  /** `check` is a day that has not been added up, or whose file Vigia is still taking in. */
  lacks: ('statement' | 'check')[];
  differences: number;
  unexplained: Amount;
  explainedCents: number;
}

/**
 * The days of a period, from Vigia's first payment on. A day whose sums are out of date is added up first, unless
 * `asStored` asks for a quick answer.
 */
export async function readPaymentDays(
  ctx: Runtime,
  period: DayRange,
  asStored = false,
): Promise<PaymentDay[]> {
  const { db, settings } = ctx;
  const { coveredAt } = await readCoverage(ctx);
  const first = await db
    .selectFrom('payments')
    .select('acceptedAt')
    .orderBy('seq')
    .limit(1)
    .executeTakeFirst();
  const firstDay = dayOf(settings, first?.acceptedAt ?? ctx.now());
  const stored = await readStoredDays(ctx, period);
  const days: { day: string; sums: PaymentSums | null | undefined; isSure: boolean }[] = [];
  for (const day of daysIn(period).filter((each) => each >= firstDay || coveredAt.has(each))) {
    const row = stored.find((each) => each.day === day);
    if (row?.isCurrent || asStored)
      days.push({ day, sums: row?.sums, isSure: Boolean(row?.sums && !row.isMarked) });
    else days.push({ day, isSure: !(await isTrue(db, IS_APPLYING)), sums: await sumDay(ctx, day) });
  }
  const counts = await countDifferences(db, period);
  return days.map(({ day, sums, isSure }) => {
    const found = counts.find((row) => row.day === day);
    return {
      day,
      sums: sums ?? addSums([]),
      lacks: coveredAt.has(day) ? (isSure && !found?.withoutCase ? [] : ['check']) : ['statement'],
      differences: found?.differences ?? 0,
      unexplained: totalOf([found]),
      explainedCents: found?.explainedCents ?? 0,
    };
  });
}

/** The days that wait to be added up again, and how many charges they had when they last were. */
export async function countDaysToSum(
  db: Database,
  period: DayRange,
): Promise<{ days: number; charges: number }> {
  const { rows } = await sql<{ days: number; charges: number }>`
    select count(*) as days, coalesce(sum((sums #>> '{charged,count}')::integer), 0) as charges
    from payment_days where due_at is not null and ${isInDays(period)}`.execute(db);
  return rows[0] as { days: number; charges: number };
}

interface StoredDay {
  day: string;
  sums: PaymentSums | null;
  isMarked: boolean;
  isCurrent: boolean;
}

/** Accepting a payment marks no day. After a restore, though, it may take over the sale of a request that was unknown. */
async function readStoredDays({ db, settings }: Runtime, period: DayRange): Promise<StoredDay[]> {
  const { rows } = await sql<StoredDay>`
    select day, sums, due_at is not null as is_marked, coalesce(final_in = ${settings.calendar.zone}, false) and summed_changes = changes and not exists (
        select from unsettled_movements as unsettled join payments using (request_id)
        where unsettled.day = payment_days.day and payment_id is null) as is_current
    from payment_days where ${isInDays(period)}`.execute(db);
  return rows;
}

/** The amount is of those that nobody has explained. */
type DifferenceCount = Amount & {
  day: string;
  differences: number;
  withoutCase: number;
  explainedCents: number;
};

async function countDifferences(db: Database, period: DayRange): Promise<DifferenceCount[]> {
  const isUnexplained = sql`case_id is not null and closed_by is null`;
  const { rows } = await sql<DifferenceCount>`
    select day, count(case_id) as differences, count(*) - count(case_id) as without_case,
      count(*) filter (where ${isUnexplained}) as count, coalesce(sum(cents) filter (where ${isUnexplained}), 0)::bigint as cents,
      coalesce(sum(cents) filter (where closed_by is not null), 0)::bigint as explained_cents
    from (${differencesIn(period)}) as differences group by day`.execute(db);
  return rows;
}

const isInDays = ({ from, to }: DayRange): RawBuilder<boolean> => sql`day between ${from} and ${to}`;

export interface ListedDifference
  extends PaymentDifference,
    Pick<
      Movement,
      'day' | 'type' | 'requestId' | 'paymentId' | 'purchaseId' | 'recordedCents' | 'listedCents'
    >,
    Explanation {}

/** A divergence is explained by the first case that told of it and that a person closed. One with no case yet is not sure. */
function differencesIn(period: DayRange): RawBuilder<ListedDifference> {
  return sql`
    select unsettled.*, (select purchase_id from payments where id = unsettled.payment_id) as purchase_id, told.*
    from unsettled_movements as unsettled
    left join divergences using (request_id, kind, sales)
    ${JOIN_EXPLANATION}
    where unsettled.kind is not null and ${isInDays(period)}`;
}

/** As they were last summed. Those that nobody has explained come first. */
export async function listPaymentDifferences(
  db: Database,
  period: DayRange,
  limit: number,
): Promise<ListedDifference[]> {
  const { rows } = await sql<ListedDifference>`
    select * from (${differencesIn(period)}) as differences where case_id is not null
    order by closed_by is not null, day, request_id, id limit ${limit}`.execute(db);
  return rows;
}
