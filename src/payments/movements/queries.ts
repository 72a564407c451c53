import type { RawBuilder } from 'kysely';
import { sql } from 'kysely';
import type { Explanation } from '../../cases/queries.ts';
import type { Amount } from '../../platform/amount.ts';
import { totalOf } from '../../platform/amount.ts';
import type { DayRange } from '../../platform/days.ts';
import { dayOf, daysIn } from '../../platform/days.ts';
import type { Database } from '../../platform/db/database.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { STATEMENT_DIVERGENCE } from '../statements/divergence-case.ts';
import { readCoverage } from './day.ts';
import type { Movement, PaymentDifference } from './movements.ts';
import { sumDay } from './sum-day.ts';
import type { PaymentSums } from './sums.ts';
import { addSums } from './sums.ts';

export interface PaymentDay {
  day: string;
  sums: PaymentSums;
  /** `check` is a day that has not been added up. */
  lacks: ('statement' | 'check')[];
  differences: number;
  unexplained: Amount;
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
  const stored = await db.selectFrom('paymentDays').selectAll().where(isInDays(period)).execute();
  const firstDay = dayOf(settings, first?.acceptedAt ?? ctx.now());
  const days: Pick<PaymentDay, 'day' | 'sums' | 'lacks'>[] = [];
  for (const day of daysIn(period).filter((each) => each >= firstDay || coveredAt.has(each))) {
    const row = stored.find((each) => each.day === day);
    const isCurrent = row?.finalIn === settings.calendar.zone && row.summedChanges === row.changes;
    const sums =
      isCurrent || asStored ? (row?.sums as PaymentSums | null | undefined) : await sumDay(ctx, day);
    days.push({
      day,
      sums: sums ?? addSums([]),
      lacks: coveredAt.has(day) ? (sums ? [] : ['check']) : ['statement'],
    });
  }
  const { rows } = await sql<Amount & { day: string; differences: number }>`
    select day, count(*) as differences, count(*) filter (where closed_by is null) as count,
      coalesce(sum(cents) filter (where closed_by is null), 0)::bigint as cents
    from (${differencesIn(period)}) as differences group by day`.execute(db);
  return days.map((day) => {
    const found = rows.find((row) => row.day === day.day);
    return { ...day, differences: found?.differences ?? 0, unexplained: totalOf([found]) };
  });
}

const isInDays = ({ from, to }: DayRange): RawBuilder<boolean> => sql`day between ${from} and ${to}`;

export interface ListedDifference
  extends PaymentDifference,
    Pick<
      Movement,
      'day' | 'type' | 'requestId' | 'paymentId' | 'purchaseId' | 'recordedCents' | 'listedCents'
    >,
    Explanation {}

/** A divergence is explained by the first case that told of it and that a person closed. */
function differencesIn(period: DayRange): RawBuilder<ListedDifference> {
  return sql`
    select unsettled.*, (select purchase_id from payments where id = unsettled.payment_id) as purchase_id, told.*
    from unsettled_movements as unsettled
    left join divergences using (request_id, kind, sales)
    left join lateral (
      select id as case_id, status = 'open' as is_case_open, closed_by, close_reason from cases
      where cases.kind = ${STATEMENT_DIVERGENCE.name} and opened_at >= found_at
        and subject = coalesce(divergences.payment_id::text, divergences.request_id) collate "default"
      order by closed_by is null, case when closed_by is null then -id else id end limit 1) as told on true
    where unsettled.kind is not null and ${isInDays(period)}`;
}

/** As they were last summed. Those that nobody has explained come first. */
export async function listPaymentDifferences(
  db: Database,
  period: DayRange,
  limit: number,
): Promise<ListedDifference[]> {
  const { rows } = await sql<ListedDifference>`
    select * from (${differencesIn(period)}) as differences order by closed_by is not null, day, request_id, id limit ${limit}`.execute(
    db,
  );
  return rows;
}
