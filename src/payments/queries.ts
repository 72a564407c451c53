import { type Selectable, type SelectQueryBuilder, sql } from 'kysely';
import type { KnownRecord } from '../core/control.ts';
import type { Database } from '../platform/database.ts';
import { type Page, type PageQuery, toPage } from '../platform/paging.ts';
import type { PaymentState, PaymentsTable, Tables } from '../platform/tables.ts';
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

export async function listPayments(
  db: Database,
  { state, limit, cursor }: PageQuery & { state?: PaymentState | undefined },
): Promise<Page<PaymentRow>> {
  const matching = state ? db.selectFrom('payments').where('state', '=', state) : db.selectFrom('payments');
  const { total } = await matching
    .select((eb) => eb.fn.countAll<number>().as('total'))
    .executeTakeFirstOrThrow();
  const rows = await (cursor ? matching.where('seq', '<', cursor) : matching)
    .selectAll()
    .orderBy('seq', 'desc')
    .limit(limit + 1)
    .execute();
  return toPage(rows, total, limit, (row) => row.seq);
}
