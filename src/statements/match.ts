import { sql } from 'kysely';
import type { Entries, Entry, Heading } from '../adapters/cielo/statement/entry.ts';
import { REQUEST_ID_PREFIX } from '../platform/call-once.ts';
import { inCursor } from '../platform/cursor.ts';
import type { Tx } from '../platform/transaction.ts';

// A file may not fit in memory, so it is matched in Postgres, in tables that last for one transaction.

const BATCH = 2000;

/** The lines of one sale, or one reversal that names no sale, with the payment that they belong to. */
export interface FileSale extends Pick<Entry, 'tid' | 'isSale' | 'amountCents'> {
  /** Above zero if it stands cancelled or charged back. */
  reversal: number;
  isChargeback: boolean;
}

/** Fills `file_sales`, matching by request id and then by TID. */
export async function loadSales(tx: Tx, entries: Entries): Promise<Heading> {
  await sql`
    create temp table file_lines (key text collate "C", tid text collate "C", reference text collate "C",
      "isSale" boolean, reversal integer, "isChargeback" boolean, "amountCents" bigint, "soldAt" timestamp) on commit drop
  `.execute(tx.db);
  const heading = await loadLines(tx, entries);
  await sql`
    analyze file_lines;
    create temp table file_sales on commit drop as
    select sale.*, coalesce(payments.id, (select payment_id from sales where ltrim(upper(sales.tid), '0') = sale.tid limit 1)) as payment_id
    from (
      select min(tid) as tid, max(reference) as reference, bool_or("isSale") as is_sale, sum(reversal)::int as reversal,
        bool_or("isChargeback") as is_chargeback, min("soldAt") as sold_at,
        coalesce(max("amountCents") filter (where "isSale"), max("amountCents")) as amount_cents
      from file_lines group by key
    ) as sale
    left join payments on payments.request_id = sale.reference;
    analyze file_sales
  `.execute(tx.db);
  return heading;
}

async function loadLines(tx: Tx, entries: Entries): Promise<Heading> {
  for (let batch: Entry[] = []; ; ) {
    const next = await entries.next();
    if (!next.done) batch.push(next.value);
    if (!next.done && batch.length < BATCH) continue;
    await sql`insert into file_lines select * from json_populate_recordset(null::file_lines, ${JSON.stringify(batch)})`.execute(
      tx.db,
    );
    if (next.done) return next.value;
    batch = [];
  }
}

const isOurs = sql`starts_with(coalesce(reference, ''), ${sql.lit(REQUEST_ID_PREFIX)})`;

export interface Counts {
  sales: number;
  matched: number;
  foreign: number;
  unnamedReversals: number;
}

export async function countSales(tx: Tx): Promise<Counts> {
  const { rows } = await sql<Counts>`
    select count(*) as sales, count(payment_id) as matched, count(*) filter (where payment_id is null and not ${isOurs}) as "foreign",
      (select count(*) from file_sales where not is_sale and tid is null and reference is null) as unnamed_reversals
    from file_sales where is_sale
  `.execute(tx.db);
  return rows[0] as Counts;
}

/** Remembers which payments some file has shown, and under which TIDs. An empty TID stands for none. */
export async function rememberSales(tx: Tx): Promise<void> {
  await sql`
    insert into statement_sales (payment_id, tid)
    select payment_id, coalesce(tid, '') from file_sales where is_sale and payment_id is not null
    on conflict do nothing
  `.execute(tx.db);
}

export interface Suspect {
  requestId: string;
  /** Null for a request id of our form that we do not know. */
  paymentId: string | null;
  inFile: FileSale[];
  /** The TIDs that all files so far have shown for it. */
  tids: string[];
}

/** All but the plain case, which is one sale, of the right amount, for a confirmed payment. */
export function suspects(tx: Tx): AsyncGenerator<Suspect[]> {
  return inCursor<Suspect>(
    tx,
    sql`
      select coalesce(payments.request_id, reference) as request_id, payments.id as payment_id,
        json_agg(json_build_object('tid', tid, 'isSale', is_sale, 'amountCents', file_sales.amount_cents,
          'reversal', reversal, 'isChargeback', is_chargeback)) as in_file,
        array(select tid from statement_sales where payment_id = payments.id and tid <> '') as tids
      from file_sales left join payments on payments.id = payment_id
      where payment_id is not null or (is_sale and ${isOurs})
      group by 1, payments.id
      having payments.state is distinct from 'confirmed' or count(*) > 1 or bool_or(reversal <> 0)
        or bool_or(file_sales.amount_cents <> payments.amount_cents)
        or (select count(*) from statement_sales where payment_id = payments.id and tid <> '') > 1
      order by payments.id, 1`,
  );
}
