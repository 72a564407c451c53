import type { KnownRecord } from '../core/control.ts';
import type { Database } from '../platform/database.ts';
import { type Page, type PageQuery, toPage } from '../platform/paging.ts';
import { ORDER_STATES, type OrderState } from '../platform/tables.ts';
import type { StoredOrder } from './order.ts';

export function findOrder(db: Database, code: string): Promise<StoredOrder | undefined> {
  return db
    .selectFrom('orders')
    .selectAll()
    .where('code', '=', code)
    .$castTo<StoredOrder>()
    .executeTakeFirst();
}

/** The newest order whose insert the ERP confirmed, among those sent by `time`. */
export function newestInsertedBy(db: Database, time: Date): Promise<KnownRecord | undefined> {
  return db
    .selectFrom('orders')
    .select(['code as key', 'sentAt as writtenAt'])
    .where('deliveredBy', '=', 'insert')
    .where('sentAt', '<=', time)
    .orderBy('sentAt', 'desc')
    .limit(1)
    .$castTo<KnownRecord>()
    .executeTakeFirst();
}

export async function countOrders(db: Database): Promise<Record<OrderState, number>> {
  const rows = await db
    .selectFrom('orders')
    .select((eb) => ['state', eb.fn.countAll<number>().as('count')])
    .groupBy('state')
    .execute();
  const counts = ORDER_STATES.map((state) => [state, rows.find((row) => row.state === state)?.count ?? 0]);
  return Object.fromEntries(counts) as Record<OrderState, number>;
}

export type OrderSummary = Pick<
  StoredOrder,
  'code' | 'seq' | 'state' | 'paid' | 'totalCents' | 'firstSeenAt'
>;

export async function listOrders(
  db: Database,
  { state, limit, cursor }: PageQuery & { state?: OrderState | undefined },
): Promise<Page<OrderSummary>> {
  const matching = state ? db.selectFrom('orders').where('state', '=', state) : db.selectFrom('orders');
  const { total } = await matching
    .select((eb) => eb.fn.countAll<number>().as('total'))
    .executeTakeFirstOrThrow();
  const rows = await (cursor ? matching.where('seq', '<', cursor) : matching)
    .select(['code', 'seq', 'state', 'paid', 'totalCents', 'firstSeenAt'])
    .orderBy('seq', 'desc')
    .limit(limit + 1)
    .execute();
  return toPage(rows, total, limit, (row) => row.seq);
}

export function findOrders(db: Database, codes: readonly string[]): Promise<StoredOrder[]> {
  return db.selectFrom('orders').selectAll().where('code', 'in', codes).$castTo<StoredOrder>().execute();
}

/** The orders whose payment only a poll has shown since `time`: those that went on, and those that the gate left out. */
export async function recoveredSince(
  db: Database,
  time: Date,
): Promise<{ recovered: string[]; stranded: string[] }> {
  const rows = await db
    .selectFrom('orders')
    .select(['code', 'state'])
    .where('recoveredAt', '>', time)
    .where('paid', '=', true)
    .orderBy('code')
    .execute();
  const codesWhere = (captured: boolean): string[] =>
    rows.filter(({ state }) => (state === 'captured') === captured).map(({ code }) => code);
  return { recovered: codesWhere(false), stranded: codesWhere(true) };
}
