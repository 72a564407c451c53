import { sql } from 'kysely';
import type { Heading } from '../adapters/cielo/statement/entry.ts';
import { inCursor } from '../platform/cursor.ts';
import type { Tx } from '../platform/transaction.ts';

// The acquirer's clock is not ours, and it may finish a sale half an hour after it was sent.
const BEFORE = sql`interval '2 minutes'`;
const AFTER = sql`interval '35 minutes'`;

const dayOf = (time: ReturnType<typeof sql>): ReturnType<typeof sql> => sql`to_char(${time}, 'YYYY-MM-DD')`;

/**
 * The days whose sales the loaded file lists in full, now noted as covered. They are those of its
 * header, unless most of its sales are from another day: then it is that day sent again under a new date.
 */
export async function coverDays(tx: Tx, { days }: Heading): Promise<string[]> {
  if (days.length === 0) return [];
  const { rows } = await sql<{ day: string | null }>`
    select case when not array[${dayOf(sql`sold_at`)}, ${dayOf(sql`sold_at + ${AFTER}`)}] && ${days}::text[] then ${dayOf(sql`sold_at`)} end as day
    from file_sales where is_sale group by 1 order by count(*) desc, 1 nulls first limit 1
  `.execute(tx.db);
  const other = rows[0]?.day;
  if (other && !(await listsMostOf(tx, other))) return [];
  const covered = other ? [other] : days;
  await tx.db
    .insertInto('coveredDays')
    .values(covered.map((day) => ({ day, coveredAt: tx.now })))
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return covered;
}

// One sale captured late, in a quiet day's file, is not its day sent again.
async function listsMostOf({ db, settings }: Tx, day: string): Promise<boolean> {
  const midnight = (days: number): ReturnType<typeof sql> =>
    sql`((${day}::date + ${days}::int)::timestamp at time zone ${settings.calendar.zone})`;
  const { rows } = await sql<{ most: boolean }>`
    select 2 * count(listed.payment_id) >= count(*) as most
    from payments left join (select distinct payment_id from file_sales) as listed on listed.payment_id = id
    where state = 'confirmed' and sent_at >= ${midnight(0)} and sent_at < ${midnight(1)}
  `.execute(db);
  return rows[0]?.most ?? false;
}

export interface Absent {
  id: string;
  requestId: string;
  state: 'confirmed' | 'escalated';
  amountCents: number;
}

/** Payments of these days that no file has shown, though every day on which their sale could fall is covered. */
export async function* absentPayments(tx: Tx, days: readonly string[]): AsyncGenerator<Absent[]> {
  if (days.length === 0) return;
  const { zone } = tx.settings.calendar;
  const [from, to] = [
    sql`(${days[0]}::timestamp at time zone ${zone}) - ${AFTER}`,
    sql`((${days.at(-1)}::date + 1)::timestamp at time zone ${zone}) + ${BEFORE}`,
  ];
  const sent = sql`(sent_at at time zone ${zone})`;
  yield* inCursor<Absent>(
    tx,
    sql`
      select id, request_id, state, amount_cents from payments
      join covered_days first_day on first_day.day = ${dayOf(sql`${sent} - ${BEFORE}`)} and first_day.covered_at > sent_at
      join covered_days last_day on last_day.day = ${dayOf(sql`${sent} + ${AFTER}`)}
      where state in ('confirmed', 'escalated') and sent_at >= ${from} and sent_at < ${to}
        and not exists (select from statement_sales where payment_id = payments.id)
      order by id`,
  );
}
