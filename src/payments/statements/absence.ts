import { sql } from 'kysely';
import { inCursor } from '../../platform/db/cursor.ts';
import type { Tx } from '../../platform/db/transaction.ts';
import type { Heading, StatementReader } from '../../ports/statements.ts';
import { JOIN_SALE_CALL } from '../queries.ts';

type SaleDated = StatementReader['saleDated'];

const interval = (ms: number): ReturnType<typeof sql> => sql`${sql.lit(`${ms} milliseconds`)}::interval`;

/** Each payment, with when its card was charged if it was: as its sale was sent, or else at its later capture. */
const CHARGES = sql`(
  select id, seq, request_id, state, amount_cents, sent_at, was_sent from payments ${JOIN_SALE_CALL} where captured_at is null
  union all
  select id, seq, request_id, state, coalesce((select amount_cents from sales where payment_id = payments.id and kept), amount_cents),
    captured_at, true
  from payments where captured_at is not null) as payments`;

const dayOf = (time: ReturnType<typeof sql>): ReturnType<typeof sql> => sql`to_char(${time}, 'YYYY-MM-DD')`;

/**
 * The days whose sales the loaded file lists in full. They are those of its header, unless most of its sales are
 * from an earlier day: then it is that day sent again under a new date.
 */
export async function daysCovered(tx: Tx, { days }: Heading, { after }: SaleDated): Promise<string[]> {
  if (days.length === 0) return [];
  // An evening sale may be dated the day after, so where we know when it was sent, that counts.
  const time = sql`least(sold_at, sent_at at time zone ${tx.settings.calendar.zone})`;
  const { rows } = await sql<{ day: string | null }>`
    select case when ${dayOf(sql`time + ${interval(after)}`)} < ${days[0]} then ${dayOf(sql`time`)} end as day
    from (select ${time} as time from file_sales where is_sale) as sales group by 1 order by count(*) desc, 1 nulls first limit 1
  `.execute(tx.db);
  if (rows.length === 0) return (await quietDaySentAgain(tx, days)) ?? days;
  const other = rows[0]?.day;
  if (!other) return days;
  return (await listsMostOf(tx, other)) ? [other] : [];
}

/** A file with no sale is an earlier day's if that day had no sales, and its own file showed these very reversals. */
async function quietDaySentAgain(tx: Tx, days: readonly string[]): Promise<string[] | undefined> {
  const { rows } = await sql<{ day: string }>`
    select day from (select min("postedOn") as day from file_lines having min("postedOn") = max("postedOn")) as posted
    where day < ${days[0]} and (
      select bool_and(exists (select from statement_lines line where line.request_id = payments.request_id
        and line.day = posted.day and cents in (cancelled_cents, chargeback_cents)))
      from file_sales join payments on payments.id = payment_id)`.execute(tx.db);
  return rows[0] && (await listsMostOf(tx, rows[0].day)) ? [rows[0].day] : undefined;
}

/** Gives whether any of the days was not covered before. */
export async function noteCovered(tx: Tx, days: readonly string[]): Promise<boolean> {
  if (days.length === 0) return false;
  const { numInsertedOrUpdatedRows } = await tx.db
    .insertInto('coveredDays')
    .values(days.map((day) => ({ day, coveredAt: tx.now })))
    .onConflict((conflict) => conflict.doNothing())
    .executeTakeFirstOrThrow();
  return Boolean(numInsertedOrUpdatedRows);
}

// One sale captured late, in a quiet day's file, is not its day sent again.
async function listsMostOf({ db, settings }: Tx, day: string): Promise<boolean> {
  const midnight = (days: number): ReturnType<typeof sql> =>
    sql`((${day}::date + ${days}::int)::timestamp at time zone ${settings.calendar.zone})`;
  const { rows } = await sql<{ most: boolean }>`
    select 2 * count(*) filter (where exists (select from file_sales where payment_id = payments.id and is_sale)) >= count(*) as most
    from ${CHARGES}
    where state = 'confirmed' and sent_at >= ${midnight(0)} and sent_at < ${midnight(1)}
  `.execute(db);
  return rows[0]?.most ?? false;
}

interface Absent {
  id: string;
  requestId: string;
  state: 'confirmed' | 'escalated';
  amountCents: number;
}

/** Payments of these days that no file has shown, though every day on which their sale could fall is covered. */
export async function* absentPayments(
  tx: Tx,
  days: readonly string[],
  { before, after }: SaleDated,
): AsyncGenerator<Absent[]> {
  if (days.length === 0) return;
  const { zone } = tx.settings.calendar;
  const [from, to] = [
    sql`(${days[0]}::timestamp at time zone ${zone}) - ${interval(after)}`,
    sql`((${days.at(-1)}::date + 1)::timestamp at time zone ${zone}) + ${interval(before)}`,
  ];
  const sent = sql`(sent_at at time zone ${zone})`;
  yield* inCursor<Absent>(
    tx,
    sql`
      with covered as (
        select day, min(covered_at) as covered_at
        from (select * from covered_days union all select unnest(${days}::text[]), ${tx.now}::timestamptz) as all_days group by day)
      select id, request_id, state, amount_cents from ${CHARGES}
      join covered first_day on first_day.day = ${dayOf(sql`${sent} - ${interval(before)}`)} and first_day.covered_at > sent_at
      join covered last_day on last_day.day = ${dayOf(sql`${sent} + ${interval(after)}`)}
      where state in ('confirmed', 'escalated') and sent_at >= ${from} and sent_at < ${to}
        -- An adopted sale is older than its payment, so its day is not known.
        and (was_sent or not exists (select from history where history.subject = payments.id::text and cause = 'database-rewound'))
        and not exists (select from file_sales where payment_id = payments.id and is_sale)
        and not exists (select from statement_lines where request_id = payments.request_id and type = 'charge')
      order by seq`,
  );
}
