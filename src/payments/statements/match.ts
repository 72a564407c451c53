import { sql } from 'kysely';
import { REQUEST_ID_PREFIX } from '../../calls/request-id.ts';
import { dayInSql } from '../../platform/days.ts';
import { inCursor } from '../../platform/db/cursor.ts';
import type { Tx } from '../../platform/db/transaction.ts';
import type { Entries, Entry, Heading } from '../../ports/statements.ts';
import { JOIN_SALE_CALL } from '../queries.ts';
import type { Finding } from './finding.ts';

// A file may not fit in memory, so it is matched in Postgres, in tables that last for one transaction.

const BATCH = 2000;

/** The lines of one sale, or one reversal that names no sale, with the payment that they belong to. */
export interface FileSale extends Pick<Entry, 'tid' | 'isSale' | 'amountCents'> {
  /** Whether it has a cancellation that is not undone, and of how much: 0 where the file does not say. */
  isCancelled: boolean;
  cancelledCents: number;
  /** What other files have cancelled of it. It is 0 while a query can still give the sum. */
  cancelledOnOtherDays: number;
  /** Above zero for a chargeback, and below for one that is undone. */
  chargebackCents: number;
}

/** Fills `file_sales`, matching by request id and then by TID. */
export async function loadSales(tx: Tx, entries: Entries, signal: AbortSignal): Promise<Heading> {
  await sql`
    create temp table file_lines (key text collate "C", tid text collate "C", reference text collate "C", "isSale" boolean,
      reversal integer, "isChargeback" boolean, "reversedCents" bigint, "amountCents" bigint, "soldAt" timestamp, unknown json,
      "feeCents" bigint, "postedOn" text) on commit drop
  `.execute(tx.db);
  const heading = await loadLines(tx, entries, signal);
  await sql`
    analyze file_lines;
    create temp table file_sales on commit drop as
    select sale.*, coalesce(payments.id, (select payment_id from sales where ltrim(upper(sales.tid), '0') = sale.tid limit 1)) as payment_id,
      case when capture_by is null then sent_at else captured_at end as sent_at
    from (
      select key, min(tid) as tid, max(reference) as reference, bool_or("isSale") as is_sale, bool_or(reversal <> 0) as has_reversal,
        coalesce(sum(reversal) filter (where not "isChargeback"), 0) > 0 as is_cancelled,
        coalesce(sum(reversal * "reversedCents") filter (where not "isChargeback"), 0)::bigint as cancelled_cents,
        coalesce(sum(reversal * "reversedCents") filter (where "isChargeback"), 0)::bigint as chargeback_cents,
        max("postedOn") filter (where "isChargeback") as charged_back_on, min("soldAt") as sold_at,
        coalesce(max("amountCents") filter (where "isSale"), max("amountCents")) as amount_cents,
        (case when bool_and("feeCents" is not null) filter (where "isSale") then sum("feeCents") filter (where "isSale") end)::bigint as fee_cents
      from file_lines where unknown is null group by key
    ) as sale
    left join payments on payments.request_id = sale.reference
    left ${JOIN_SALE_CALL};
    -- The planner takes a day's payments for a handful, and would scan the whole file for each.
    create index on file_sales (payment_id);
    analyze file_sales
  `.execute(tx.db);
  return heading;
}

async function loadLines(tx: Tx, entries: Entries, signal: AbortSignal): Promise<Heading> {
  try {
    for (let batch: Entry[] = []; ; ) {
      const next = await entries.next();
      if (!next.done) batch.push(next.value);
      if (!next.done && batch.length < BATCH) continue;
      signal.throwIfAborted();
      await sql`insert into file_lines select * from json_populate_recordset(null::file_lines, ${JSON.stringify(batch)})`.execute(
        tx.db,
      );
      if (next.done) return next.value;
      batch = [];
    }
  } finally {
    // The reader has a file open, and may have unpacked one.
    await entries.return({ format: '', days: [] });
  }
}

export const isOurs = sql`starts_with(coalesce(reference, ''), ${sql.lit(REQUEST_ID_PREFIX)})`;

interface Counts {
  sales: number;
  matched: number;
  foreign: number;
}

export async function countSales(tx: Tx): Promise<Counts> {
  const { rows } = await sql<Counts>`
    select count(*) as sales, count(payment_id) as matched, count(*) filter (where payment_id is null and not ${isOurs}) as "foreign"
    from file_sales where is_sale
  `.execute(tx.db);
  return rows[0] as Counts;
}

export interface Suspect {
  requestId: string;
  /** Null for a request id of our form that we do not know. */
  paymentId: string | null;
  inFile: FileSale[];
  /** The TIDs that earlier files have shown for it. */
  tids: string[];
}

/**
 * All but the plain case, which is one sale, of the right amount and TID, for a confirmed payment. Queries no longer show
 * a payment that was accepted before `queriesFrom`.
 */
export function suspects(tx: Tx, queriesFrom: Date): AsyncGenerator<Suspect[]> {
  const cancelledOnOtherDays = sql`(
    select coalesce(sum(earlier.cents), 0) from statement_lines earlier
    where accepted_at < ${queriesFrom} and is_cancelled
      and (earlier.request_id, earlier.type, earlier.tid) = (payments.request_id, 'refund', coalesce(file_sales.tid, ''))
      and (earlier.request_id, earlier.tid, earlier.day) not in (
        select request_id, tid, day from file_movements where type = 'refund' and request_id is not null))`;
  // An old file that is given again, as after a restore, must not bring back a chargeback that has since been undone.
  const isUndone = sql`chargeback_cents > 0 and exists (
    select from sales where sales.payment_id = payments.id and undisputed_cents > 0
      and charged_back_on <= ${dayInSql(tx.settings, sql`charged_back_at`)})`;
  const unusual = sql`
    select coalesce(payments.request_id, reference)
    from file_sales
    left join payments on payments.id = file_sales.payment_id
    left join sales on sales.payment_id = payments.id and kept
    left join statement_lines earlier on earlier.request_id = payments.request_id and earlier.type = 'charge'
      and earlier.tid not in ('', coalesce(file_sales.tid, ltrim(upper(sales.tid), '0'), ''))
    where payments.id is not null or (is_sale and ${isOurs})
    group by 1
    having count(*) > 1 or bool_or(payments.state is distinct from 'confirmed' or has_reversal or earlier.tid is not null
      or file_sales.amount_cents <> coalesce(sales.amount_cents, payments.amount_cents) or file_sales.tid <> ltrim(upper(sales.tid), '0'))`;
  return inCursor<Suspect>(
    tx,
    sql`
      select request_id, payment_id, in_file,
        array(select tid from statement_lines where request_id = listed.request_id and type = 'charge' and tid <> '') as tids
      from (
        select coalesce(payments.request_id, reference) as request_id, payments.id as payment_id, payments.seq,
          json_agg(json_build_object('tid', file_sales.tid, 'isSale', is_sale, 'amountCents', file_sales.amount_cents,
            'isCancelled', is_cancelled, 'cancelledCents', cancelled_cents, 'cancelledOnOtherDays', ${cancelledOnOtherDays},
            'chargebackCents', case when ${isUndone} then 0 else chargeback_cents end)) as in_file
        from file_sales left join payments on payments.id = file_sales.payment_id
        where coalesce(payments.request_id, reference) in (${unusual})
        group by 1, payments.id
      ) as listed
      order by seq, request_id`,
  );
}

/** What concerns no payment's record, and a person should still see. */
export function oddLines(tx: Tx): AsyncGenerator<Finding[]> {
  return inCursor<Finding>(
    tx,
    sql`
      (select 'unknown-status' as kind, reference as request_id, tid, 0 as amount_cents, 1 as sales,
        coalesce((select id from payments where request_id = reference),
          (select payment_id from sales where ltrim(upper(sales.tid), '0') = file_lines.tid limit 1)) as payment_id,
        (unknown ->> 'line') || ' ' || (unknown ->> 'status') as detail
      from file_lines where unknown is not null order by (unknown ->> 'line')::integer)
      union all
      select 'unnamed-reversal', null, null, amount_cents, 1, null, null from file_sales where not is_sale and tid is null and reference is null`,
  );
}
