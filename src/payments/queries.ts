import { type RawBuilder, sql } from 'kysely';
import { z } from 'zod';
import { noCall } from '../calls/call.ts';
import type { KnownRecord } from '../calls/control.ts';
import { callIn, callsOf } from '../calls/store.ts';
import type { Database } from '../platform/db/database.ts';
import type { Condition } from '../platform/db/rows.ts';
import { ALWAYS, isOneOf, rowsIn } from '../platform/db/rows.ts';
import { pageQuery, searchText } from '../platform/http/paging.ts';
import { type Period, periodQuery } from '../platform/http/period.ts';
import { notFound } from '../platform/http/problem.ts';
import { identifier } from '../platform/http/route.ts';
import { GAP_CASE } from '../platform/journal/gap.ts';
import { countBy } from '../platform/rows/state-counts.ts';
import { type Listing, openListing } from '../platform/search/listing.ts';
import { DAY, plus } from '../platform/time.ts';
import { FACT_NAMES, FACTS, IS_IN_DOUBT } from './facts.ts';
import type { Refund, Sale, StoredPayment } from './payment.ts';
import { namedBy } from './search.ts';
import { PAYMENT_STATES, type PaymentState } from './states.ts';

/** Reads payments with their sales, refunds and calls. `clauses` follow `from payments`. */
export async function readPayments(db: Database, clauses: RawBuilder<unknown>): Promise<StoredPayment[]> {
  const { rows } = await sql<StoredPayment>`
    select payments.*, ${callsOf(sql`payments.id::text`, 'sale', 'capture', 'void')} as call,
      (select json_agg(sales order by id) from sales where payment_id = payments.id) as sales,
      (select json_agg(refunds order by number) from refunds where payment_id = payments.id) as refunds,
      payments.state in ('declined', 'cancelled') and exists (
        select from payments as rival where rival.purchase_id = payments.purchase_id
          and rival.state in ('pending', 'authorizing', 'ambiguous', 'escalated', 'authorized', 'capturing', 'confirmed')
          offset 0) as has_rival
    from payments ${clauses}`.execute(db);
  return rows.map((payment) => ({
    ...payment,
    call: callIn(payment.call, noCall('sale', payment.id)),
    captureCall: callIn(payment.call, noCall('capture', payment.id)),
    sales: rowsIn<Sale>(payment.sales),
    refunds: rowsIn<Refund>(payment.refunds).map((refund) => ({
      ...refund,
      call: callIn(payment.call, noCall('void', payment.id, refund.number)),
    })),
  }));
}

export function findPayments(db: Database, ids: readonly string[]): Promise<StoredPayment[]> {
  return readPayments(db, sql`where id = any(${ids})`);
}

export async function getPayment(db: Database, id: string, onlyIf = ALWAYS): Promise<StoredPayment> {
  const [payment] = z.guid().safeParse(id).success
    ? await readPayments(db, sql`where ${isOneOf(sql`id`, [id])} and ${onlyIf}`)
    : [];
  if (!payment) throw notFound({ en: 'such payment', ptBR: 'esse pagamento' });
  return payment;
}

/** The newest payment of which the acquirer has shown a sale, among those sent by `time`. */
export async function newestSaleBy(db: Database, time: Date): Promise<KnownRecord | undefined> {
  const { rows } = await sql<KnownRecord>`
    select (select request_id from payments where id = subject::uuid) as key, sent_at as written_at
    from calls where kind = 'sale' and verdict = 'found' and sent_at <= ${time} order by sent_at desc limit 1`.execute(
    db,
  );
  return rows[0];
}

/** To follow `from payments`. It brings the `sent_at` of each payment's sale. The key is compared both ways, so that either side's index can serve. */
export const JOIN_SALE_CALL = sql`join (
  select subject, sent_at, id is not null as was_sent from calls where kind = 'sale' and state <> 'replaced'
) as sale_call on sale_call.subject = payments.id::text and sale_call.subject::uuid = payments.id`;

export function countPayments(db: Database): Promise<Record<PaymentState, number>> {
  return countBy(db, 'payment', 'state', PAYMENT_STATES);
}

export const paymentsQuery = pageQuery.extend({
  state: z.enum(PAYMENT_STATES).optional(),
  only: z.enum(FACT_NAMES).optional().describe('Those of which this is true, whatever else is'),
  purchaseId: identifier(100).optional(),
  q: searchText.describe(
    'Starts of words in any order: purchase, request id, customer, tax number. Or the end of a purchase or request id, the start of an e-mail address or of a value in `metadata`, or a whole id, TID, NSU, authorization code or idempotency key',
  ),
  ...periodQuery.shape,
});

/** The period is that in which Vigia accepted the payment. */
type PaymentFilter = Pick<z.infer<typeof paymentsQuery>, 'state' | 'only' | 'purchaseId' | 'q'> & {
  period?: Period;
};

export function listPayments(
  db: Database,
  { state, only, purchaseId, q, period }: PaymentFilter,
): Promise<Listing<StoredPayment>> {
  return openListing(db, 'payments', readPayments, {
    columns: { state, purchaseId },
    where: only && FACTS[only],
    period,
    search: q ? { text: q, named: namedBy } : undefined,
  });
}

/** Whether a gap that the journal does not cover was being worked through a day ago, or since. The shop may then repeat its payments. */
export function repeatsAreExpected(now: Date): Condition {
  return sql`exists (
    select from cases where subject = ${GAP_CASE.subject} and kind = ${GAP_CASE.kind}
      and details ->> 'isCovered' is distinct from 'true' and (status = 'open' or closed_at > ${plus(now, -DAY)}))`;
}

/** When the last such gap was noticed. */
export const UNKNOWN_GAP_END = sql<Date | null>`(select max(noticed_at) from rewinds where not is_covered)`;

/** The sales that cannot go because the question before each got no answer, and the most tries that one has had. */
export async function salesWaiting(db: Database): Promise<{ count: number; tries: number }> {
  const { rows } = await sql<{ count: number; tries: number }>`
    select count(*), coalesce(max(tries), 0) as tries from calls
    where kind = 'sale' and is_unrecorded and state = 'due' and id is null and misses = 0 and tries > 0`.execute(
    db,
  );
  return rows[0] as { count: number; tries: number };
}

/** Those in doubt that are unknown, or whose charge waits for a person: the oldest, and how many there are. */
export async function paymentsInDoubt(
  db: Database,
  limit: number,
): Promise<{ items: StoredPayment[]; total: number }> {
  const { total } = await db
    .selectFrom('payments')
    .where(IS_IN_DOUBT)
    .select((eb) => eb.fn.countAll<number>().as('total'))
    .executeTakeFirstOrThrow();
  return { items: await readPayments(db, sql`where ${IS_IN_DOUBT} order by seq limit ${limit}`), total };
}
