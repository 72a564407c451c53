import type { RawBuilder } from 'kysely';
import { sql } from 'kysely';
import { z } from 'zod';
import type { Amount } from '../../platform/amount.ts';
import { amount, totalOf } from '../../platform/amount.ts';
import { addDays, dayInSql, dayOf, daysIn } from '../../platform/days.ts';
import type { Tx } from '../../platform/db/transaction.ts';
import type { Heading, StatementReader } from '../../ports/statements.ts';
import { daysOfLines, daysOfReversals } from '../movements/marks.ts';
import { isOurs } from './match.ts';

// The money in the loaded file: its totals, and the lines that the proof later sets against Vigia's record.

export const statementTotals = z
  .object({
    charged: amount,
    refunded: amount,
    chargedBack: amount,
    feesCents: z.int(),
    netCents: z.int().describe('Charges less refunds, chargebacks and fees, of the lines that state a fee'),
    withoutFees: amount.describe('The lines that state no fee, and so are not in `netCents`'),
  })
  .meta({ title: 'StatementTotals' });

export const fileTotals = statementTotals.extend({ foreign: amount.describe('Sales of other channels') });

export type FileTotals = z.infer<typeof fileTotals>;

/**
 * Fills `file_movements`. A line with no request id is another channel's. An export calls a sale cancelled whatever the part
 * and the day, so no amount of such a sale counts.
 *
 * A reversal is put on a day that its file covers, which a file sent again under a new date then repeats. Its posting date
 * chooses among several days.
 */
export async function loadMovements(tx: Tx, { days }: Heading, covers: readonly string[]): Promise<void> {
  const isExport = sql.lit(days.length === 0);
  const lastDay = sql.lit(covers.at(-1) ?? days.at(-1) ?? dayOf(tx.settings, tx.now));
  const postedOn = sql`case when "postedOn" between ${sql.lit(covers[0] ?? '')} and ${lastDay} then "postedOn" else ${lastDay} end`;
  await sql`
    create temp table file_movements on commit drop as
    select coalesce(payments.request_id, case when ${isOurs} then reference end) as request_id,
      coalesce(captured_at, accepted_at) as charged_at,
      line.type, coalesce(line.tid, '') as tid, line.day, line.cents, line.fee_cents, ${isExport} as is_from_export
    from (
      select payment_id, reference, 'charge' as type, tid,
        case when payment_id is null then least(to_char(sold_at, 'YYYY-MM-DD'), ${lastDay}) end as day,
        case when not (${isExport} and has_reversal) then amount_cents end as cents, fee_cents
      from file_sales where is_sale
      union all
      select payment_id, file_sales.reference, case when "isChargeback" then 'chargeback' else 'refund' end, file_sales.tid, ${postedOn},
        sum(reversal * "reversedCents")::bigint, (case when bool_and("feeCents" is not null) then sum("feeCents") end)::bigint
      from file_lines join file_sales using (key) where reversal <> 0 and not ${isExport}
      group by 1, 2, 3, 4, 5 having sum(reversal * "reversedCents") <> 0
    ) as line left join payments on payments.id = payment_id;
    analyze file_movements
  `.execute(tx.db);
}

export async function totalsOfFile(tx: Tx): Promise<FileTotals> {
  const { rows } = await sql<Amount & { type: string; isOwn: boolean; hasFee: boolean; fees: number }>`
    select type, request_id is not null as is_own, fee_cents is not null as has_fee, count(*), sum(cents)::bigint as cents,
      coalesce(sum(fee_cents), 0)::bigint as fees
    from file_movements where cents is not null group by 1, 2, 3`.execute(tx.db);
  const own = rows.filter(({ isOwn }) => isOwn);
  const ofType = (wanted: string): Amount => totalOf(own.filter(({ type }) => type === wanted));
  return {
    charged: ofType('charge'),
    refunded: ofType('refund'),
    chargedBack: ofType('chargeback'),
    feesCents: own.reduce((sum, { fees }) => sum + fees, 0),
    netCents: own
      .filter(({ hasFee }) => hasFee)
      .reduce((sum, { type, cents, fees }) => sum + (type === 'charge' ? cents : -cents) - fees, 0),
    withoutFees: totalOf(own.filter(({ hasFee }) => !hasFee)),
    foreign: totalOf(rows.filter(({ isOwn, type }) => !isOwn && type === 'charge')),
  };
}

/**
 * A line that an earlier file has shown is kept once, with the newer amount, though an export never overrules a daily file.
 * A charge with its TID replaces one without. Gives whether any line was new or changed.
 */
export async function rememberLines(tx: Tx): Promise<boolean> {
  const isSameCharge = sql`kept.request_id = line.request_id and kept.type = 'charge' and line.type = 'charge'`;
  await sql`
    delete from statement_lines kept using file_movements line where ${isSameCharge} and kept.tid = '' and line.tid <> ''`.execute(
    tx.db,
  );
  const { numAffectedRows } = await sql`
    insert into statement_lines as kept (request_id, type, tid, day, cents, fee_cents, is_from_export)
    select request_id, type, tid, min(day), case when type = 'charge' then max(cents) else sum(cents) end,
      case when type = 'charge' then max(fee_cents) else sum(fee_cents) end, bool_and(is_from_export)
    from file_movements line
    where request_id is not null and (tid <> '' or not exists (select from statement_lines kept where ${isSameCharge} and kept.tid <> ''))
    group by 1, 2, 3, case when type <> 'charge' then day end
    on conflict (request_id, type, tid, (case when type = 'charge' then '' else day end)) do update
    set cents = excluded.cents, fee_cents = excluded.fee_cents, is_from_export = excluded.is_from_export,
      day = least(kept.day, excluded.day)
    where excluded.cents is not null and (kept.cents is null or kept.is_from_export or not excluded.is_from_export)
      and ((kept.cents, kept.is_from_export) is distinct from (excluded.cents, excluded.is_from_export)
        or kept.fee_cents is null and excluded.fee_cents is not null or excluded.day < kept.day)
  `.execute(tx.db);
  return Boolean(numAffectedRows);
}

/** Selects the days whose sums the loaded file may change, by what it shows and by what it lacks. */
export function daysTouched(
  { settings }: Tx,
  covers: readonly string[],
  { refundListedWithin }: StatementReader,
): RawBuilder<unknown> {
  const [first, last] = [covers[0], covers.at(-1)];
  const mayAwait =
    first && last
      ? daysIn({ from: addDays(first, -refundListedWithin.otherwise), to: addDays(last, 1) })
      : [];
  const chargedOn = dayInSql(settings, sql`charged_at`);
  // The last is for the refund of a sale that was voided at once, which Vigia may have learned of on any later day.
  return sql`
    select coalesce(day, ${chargedOn}) from file_movements where request_id is not null
    union select ${chargedOn} from file_movements line where type <> 'charge' and charged_at is not null and not exists (
      select from statement_lines where request_id = line.request_id and type = 'charge' and tid = line.tid and not is_from_export)
    union ${daysOfLines(sql`select request_id from file_movements`)}
    union ${daysOfReversals(settings, sql`select request_id from file_movements where type <> 'charge'`)}
    union select unnest(${covers}::text[])
    union select day from payment_days where day = any(${mayAwait}) and (final_in is null or sums #> '{awaited,count}' <> '0')
    union select day from unsettled_movements where type = 'refund' and recorded_cents > listed_cents and kind is null`;
}
