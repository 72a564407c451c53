import { type RawBuilder, type Selectable, type SelectQueryBuilder, sql } from 'kysely';
import { z } from 'zod';
import type { KnownRecord } from '../calls/control.ts';
import type { Database } from '../platform/db/database.ts';
import { ALWAYS } from '../platform/db/rows.ts';
import type { PaymentsTable, Tables } from '../platform/db/tables.ts';
import { pageQuery, searchText } from '../platform/http/paging.ts';
import { type Period, periodQuery } from '../platform/http/period.ts';
import { notFound } from '../platform/http/problem.ts';
import { identifier } from '../platform/http/route.ts';
import { countBy } from '../platform/rows/state-counts.ts';
import { type Listing, openListing } from '../platform/search/listing.ts';
import { comparableTid } from '../ports/statements.ts';
import type { StoredPayment } from './payment.ts';
import { PAYMENT_STATES, type PaymentState } from './states.ts';

export type PaymentRow = Selectable<PaymentsTable>;

/**
 * Adds each payment's sales and refunds. They may be newer than the row, which is harmless: its revision
 * has then moved on too, and a write that rests on this read will not match.
 */
export async function withSales(db: Database, rows: PaymentRow[]): Promise<StoredPayment[]> {
  const ids = rows.filter(({ hasSale }) => hasSale).map(({ id }) => id);
  const isOfThese = sql<boolean>`payment_id = any(${ids})`;
  const [sales, refunds] =
    ids.length === 0
      ? [[], []]
      : [
          await db.selectFrom('sales').selectAll().where(isOfThese).orderBy('id').execute(),
          await db.selectFrom('refunds').selectAll().where(isOfThese).orderBy('number').execute(),
        ];
  const byId = new Map(rows.map((row) => [row.id, { ...row, sales: [], refunds: [] } as StoredPayment]));
  for (const sale of sales) byId.get(sale.paymentId)?.sales.push(sale);
  for (const refund of refunds) byId.get(refund.paymentId)?.refunds.push(refund);
  return [...byId.values()];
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

export async function findPayment(
  db: Database,
  id: string,
  onlyIf = ALWAYS,
): Promise<StoredPayment | undefined> {
  return (await withSales(db, await paymentsById(db, [id]).where(onlyIf.$castTo<boolean>()).execute()))[0];
}

export async function getPayment(db: Database, id: string): Promise<StoredPayment> {
  const payment = z.guid().safeParse(id).success && (await findPayment(db, id));
  if (!payment) throw notFound({ en: 'such payment', ptBR: 'esse pagamento' });
  return payment;
}

/** The newest payment of which the acquirer has shown a sale, among those sent by `time`. */
export function newestSaleBy(db: Database, time: Date): Promise<KnownRecord | undefined> {
  return db
    .selectFrom('payments')
    .select(['requestId as key', 'sentAt as writtenAt'])
    .where(sql<boolean>`has_sale`)
    .where('sentAt', '<=', time)
    .orderBy('sentAt', 'desc')
    .limit(1)
    .$castTo<KnownRecord>()
    .executeTakeFirst();
}

export function countPayments(db: Database): Promise<Record<PaymentState, number>> {
  return countBy(db, 'payment', 'state', PAYMENT_STATES);
}

export const paymentsQuery = pageQuery.extend({
  state: z.enum(PAYMENT_STATES).optional(),
  purchaseId: identifier(100).optional(),
  q: searchText.describe(
    'Starts of words in any order: purchase, request id, customer, tax number. Or the end of a purchase or request id, or a whole id or TID',
  ),
  ...periodQuery.shape,
});

/** The period is that in which Vigia accepted the payment. */
export type PaymentFilter = Pick<z.infer<typeof paymentsQuery>, 'state' | 'purchaseId' | 'q'> & {
  period?: Period;
};

export function listPayments(
  db: Database,
  { state, purchaseId, q, period }: PaymentFilter,
): Promise<Listing<PaymentRow>> {
  return openListing(db, 'payments', {
    columns: { state, purchaseId },
    period,
    search: q ? { text: q, named: namedBy(q) } : undefined,
  });
}

/** By a whole id of any kind. */
function namedBy(q: string): RawBuilder<unknown> {
  return sql`
    select seq from payments where purchase_id = ${q} or request_id = ${q.toUpperCase()} or id = any(array(
      select ${z.guid().safeParse(q).data ?? null}::uuid
      union all select payment_id from sales where ltrim(upper(tid), '0') = ${comparableTid(q)}
      union all select payment_id from divergences where tid = ${comparableTid(q)}))`;
}

/** Those that a rewind has left unknown, or whose charge waits for a person: the oldest, and how many there are. */
export async function paymentsInDoubt(
  db: Database,
  limit: number,
): Promise<{ items: StoredPayment[]; total: number }> {
  const payments = db.selectFrom('payments').where(sql<boolean>`(doubt = 'open' or rewound)
    and (state in ('pending', 'authorizing', 'ambiguous') or concern = 'payment-escalated' and doubt = 'open')`);
  const { total } = await payments
    .select((eb) => eb.fn.countAll<number>().as('total'))
    .executeTakeFirstOrThrow();
  return {
    items: await withSales(db, await payments.selectAll().orderBy('seq').limit(limit).execute()),
    total,
  };
}
