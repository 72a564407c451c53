import { z } from 'zod';
import type { KnownRecord } from '../core/control.ts';
import { tallyBy } from '../core/tallies.ts';
import type { Database } from '../platform/database.ts';
import { pageQuery, type Rows, readPage, searchText } from '../platform/paging.ts';
import { ORDER_STATES, type OrderState } from '../platform/tables.ts';
import type { StoredOrder } from './order.ts';
import { matchesSearch } from './search.ts';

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

export function countOrders(db: Database): Promise<Record<OrderState, number>> {
  return tallyBy(db, 'order', 'state', ORDER_STATES);
}

export function countUnsent(db: Database): Promise<Record<'recent' | 'backlog', number>> {
  return tallyBy(db, 'order', 'unsent', ['recent', 'backlog']);
}

export const ordersQuery = pageQuery.extend({
  state: z.enum(ORDER_STATES).optional(),
  unsent: z.enum(['recent', 'backlog']).optional(),
  q: searchText,
});

export function pageOfOrders(db: Database, query: z.infer<typeof ordersQuery>): Promise<Rows<StoredOrder>> {
  const { state, unsent, q } = query;
  const matching = db
    .selectFrom('orders')
    .selectAll()
    .where((eb) => eb.and({ state, unsent }));
  return readPage(
    (q ? matching.where(matchesSearch(q, query, Boolean(state ?? unsent))) : matching).$castTo<StoredOrder>(),
    'seq',
    query,
  );
}

export async function findOrders(db: Database, codes: readonly string[]): Promise<StoredOrder[]> {
  if (codes.length === 0) return [];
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
