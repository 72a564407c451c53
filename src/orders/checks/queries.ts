import type { RawBuilder } from 'kysely';
import { sql } from 'kysely';
import type { Explanation } from '../../cases/queries.ts';
import type { Amount } from '../../platform/amount.ts';
import { totalOf } from '../../platform/amount.ts';
import type { Settings } from '../../platform/config/settings.ts';
import type { Context } from '../../platform/context.ts';
import type { DayRange } from '../../platform/days.ts';
import { dayInSql, dayOf, daysIn, spanOf } from '../../platform/days.ts';
import { isWithin } from '../../platform/http/period.ts';
import type { OrderResult } from './judge.ts';
import { beganAt } from './listing.ts';
import type { Check } from './store.ts';

export const ORDER_PLACES = ['inErp', 'dismissed', 'waiting', 'differing', 'backlog'] as const;

export type OrderPlace = (typeof ORDER_PLACES)[number];

/** `check` is a day or an order that no check has seen as it now is, and `pied` a check that got no listing. */
export type OrderLack = NonNullable<OrderResult['lacks']> | 'check' | 'pied';

export interface ProvenOrder extends Omit<OrderResult, 'lacks'>, Explanation {
  code: string;
  day: string;
  paidAt: Date;
  checkedAt: Date | null;
  lacks: OrderLack | null;
}

/** Each order of the period as its last check left it. If its case has since ended by itself, that finding is out of date. */
function provenIn(settings: Settings, period: DayRange): RawBuilder<ProvenOrder> {
  return sql`
    select orders.code, ${dayInSql(settings, sql`paid_at`)} as day, paid_at, checked_at,
      case when is_unchecked then 'waiting' else place end as place,
      case when is_unchecked then 'check' else lacks end as lacks,
      case when not is_unchecked then result.kind end as kind,
      coalesce(pied_cents, total_cents) as pied_cents, erp_cents, copies,
      cases.id as case_id, status = 'open' as is_case_open, closed_by, close_reason
    from orders
    left join proof_orders as result using (code)
    left join cases on cases.id = case_id and place = 'differing',
    lateral (select place is null or coalesce(status = 'closed' and closed_by is null, false) as is_unchecked) as age
    where ${isWithin('paid_at', spanOf(settings, period))}`;
}

export interface OrderDay {
  day: string;
  sums: Record<OrderPlace, Amount>;
  lacks: OrderLack[];
  /** When its last check began, and what kept PIED or the ERP from answering that. */
  check: Pick<Check, 'startedAt' | 'piedProblem' | 'erpProblem'> | undefined;
  differences: number;
  unexplained: Amount;
}

/** The days of a period, from Vigia's first on. */
export async function readOrderDays(ctx: Context, period: DayRange): Promise<OrderDay[]> {
  const { db, settings } = ctx;
  const { rows } = await sql<
    Pick<ProvenOrder, 'day' | 'place' | 'lacks'> & Amount & { isExplained: boolean }
  >`
    select day, place, lacks, closed_by is not null as is_explained, count(*), coalesce(sum(pied_cents), 0)::bigint as cents
    from (${provenIn(settings, period)}) as proven group by 1, 2, 3, 4`.execute(db);
  const checks = await db
    .selectFrom('proofChecks')
    .select([
      'firstDay',
      'lastDay',
      'startedAt',
      'piedProblem',
      'erpProblem',
      sql<boolean>`unlisted is not null`.as('isListed'),
    ])
    .where('finishedAt', 'is not', null)
    .where('firstDay', '<=', period.to)
    .where('lastDay', '>=', period.from)
    .orderBy('id', 'desc')
    .execute();
  const [firstDay, today] = [dayOf(settings, await beganAt(ctx)), dayOf(settings, ctx.now())];
  return daysIn(period).flatMap((day) => {
    const own = rows.filter((row) => row.day === day);
    if (day < firstDay && own.length === 0) return [];
    const check = checks.find((each) => each.firstDay <= day && day <= each.lastDay);
    // A check that began before the day was over may have missed its last orders.
    const isChecked = check && (day === today || dayOf(settings, check.startedAt) > day);
    const lacks = [
      !isChecked && 'check',
      check?.isListed === false && 'pied',
      ...own.map((row) => row.lacks),
    ];
    const sumOf = (place: OrderPlace): Amount => totalOf(own.filter((row) => row.place === place));
    return {
      day,
      sums: Object.fromEntries(ORDER_PLACES.map((place) => [place, sumOf(place)])) as OrderDay['sums'],
      lacks: [...new Set(lacks.filter(Boolean))] as OrderLack[],
      check,
      differences: sumOf('differing').count,
      unexplained: totalOf(own.filter(({ place, isExplained }) => place === 'differing' && !isExplained)),
    };
  });
}

interface Wanted {
  /** `paid` is every place but the backlog. By default, all. */
  sum?: OrderPlace | 'paid' | undefined;
  afterCode?: string | undefined;
  limit: number;
}

/** By code. */
export async function listProvenOrders(
  { db, settings }: Context,
  period: DayRange,
  { sum, afterCode = '', limit }: Wanted,
): Promise<ProvenOrder[]> {
  const places = ORDER_PLACES.filter(
    (place) => !sum || (sum === 'paid' ? place !== 'backlog' : place === sum),
  );
  const { rows } = await sql<ProvenOrder>`
    select * from (${provenIn(settings, period)}) as proven where place = any(${places}) and code > ${afterCode} order by code limit ${limit}`.execute(
    db,
  );
  return rows;
}

/** Those that nobody has explained come first. */
export async function listOrderDifferences(
  { db, settings }: Context,
  period: DayRange,
  limit: number,
): Promise<ProvenOrder[]> {
  const { rows } = await sql<ProvenOrder>`
    select * from (${provenIn(settings, period)}) as proven where place = 'differing' order by closed_by is not null, day, code limit ${limit}`.execute(
    db,
  );
  return rows;
}
