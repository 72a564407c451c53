import { type Expression, type Selectable, type SelectQueryBuilder, sql } from 'kysely';
import { z } from 'zod';
import { comparableTid } from '../adapters/cielo/statement/entry.ts';
import type { KnownRecord } from '../core/control.ts';
import { tallyBy } from '../core/tallies.ts';
import type { Database } from '../platform/database.ts';
import { pageQuery, type Rows, readPage, searchText } from '../platform/paging.ts';
import { PAYMENT_STATES, type PaymentState, type PaymentsTable, type Tables } from '../platform/tables.ts';
import { DAY, plus } from '../platform/time.ts';
import type { StoredPayment } from './payment.ts';

export type PaymentRow = Selectable<PaymentsTable>;

export async function withSales(db: Database, rows: PaymentRow[]): Promise<StoredPayment[]> {
  const ids = rows.filter(({ hasSale }) => hasSale).map(({ id }) => id);
  const query = db
    .selectFrom('sales')
    .selectAll()
    .where((eb) => eb('paymentId', '=', eb.fn.any(eb.val(ids))));
  const sales = ids.length > 0 ? await query.orderBy('id').execute() : [];
  return rows.map(
    (row) => ({ ...row, sales: sales.filter(({ paymentId }) => paymentId === row.id) }) as StoredPayment,
  );
}

export function paymentsById(
  db: Database,
  ids: readonly string[],
): SelectQueryBuilder<Tables, 'payments', PaymentRow> {
  return db
    .selectFrom('payments')
    .selectAll()
    .where((eb) => eb('id', '=', eb.fn.any(eb.val(ids))));
}

export async function findPayments(db: Database, ids: readonly string[]): Promise<StoredPayment[]> {
  return withSales(db, await paymentsById(db, ids).execute());
}

export async function findPayment(db: Database, id: string): Promise<StoredPayment | undefined> {
  return (await findPayments(db, [id]))[0];
}

// The acquirer's query forgets a sale after three months.
const CONTROL_AGE = 60 * DAY;

/** The newest payment of which the acquirer has shown a sale, among those sent by `time`. */
export function newestSaleBy(db: Database, time: Date): Promise<KnownRecord | undefined> {
  return db
    .selectFrom('payments')
    .select(['requestId as key', 'sentAt as writtenAt'])
    .where(sql<boolean>`has_sale`)
    .where((eb) => eb.between('sentAt', plus(time, -CONTROL_AGE), time))
    .orderBy('sentAt', 'desc')
    .limit(1)
    .$castTo<KnownRecord>()
    .executeTakeFirst();
}

export function countPayments(db: Database): Promise<Record<PaymentState, number>> {
  return tallyBy(db, 'payment', 'state', PAYMENT_STATES);
}

export const paymentsQuery = pageQuery.extend({ state: z.enum(PAYMENT_STATES).optional(), q: searchText });

export function pageOfPayments(
  db: Database,
  query: z.infer<typeof paymentsQuery>,
): Promise<Rows<PaymentRow>> {
  const { state, q } = query;
  const matching = db
    .selectFrom('payments')
    .selectAll()
    .where((eb) => eb.and({ state }));
  return readPage(q ? matching.where(matchesSearch(q)) : matching, 'seq', query);
}

/** A whole id of any kind, or the start of a customer's name. */
function matchesSearch(q: string): Expression<boolean> {
  const name = sql`(lower(${q}) collate "C")`;
  return sql`id = any(array(
    select id from payments where purchase_id = ${q} or request_id = ${q.toUpperCase()} or id = ${z.guid().safeParse(q).data ?? null}
    union all select payment_id from sales where ltrim(upper(tid), '0') = ${comparableTid(q)}
    union all (select id from payments where lower(customer_name) collate "C" between ${name} and ${name} || chr(1114111) order by lower(customer_name) collate "C" limit 200)))`;
}
