import { sql } from 'kysely';
import { z } from 'zod';
import type { KnownRecord } from '../calls/control.ts';
import type { Database } from '../platform/db/database.ts';
import { ALWAYS, isOneOf } from '../platform/db/rows.ts';
import { type PageQuery, pageQuery, type Rows, searchText } from '../platform/http/paging.ts';
import { type Period, periodQuery } from '../platform/http/period.ts';
import { notFound } from '../platform/http/problem.ts';
import { countBy } from '../platform/rows/state-counts.ts';
import { type Listing, openListing } from '../platform/search/listing.ts';
import type { StoredOrder } from './order.ts';
import { ORDER_STATES, type OrderState } from './states.ts';

export function findOrder(db: Database, code: string, onlyIf = ALWAYS): Promise<StoredOrder | undefined> {
  return db
    .selectFrom('orders')
    .selectAll()
    .where(isOneOf(sql`code`, [code]).$castTo<boolean>())
    .where(onlyIf.$castTo<boolean>())
    .$castTo<StoredOrder>()
    .executeTakeFirst();
}

/** Refuses an unknown code with a 404. */
export async function getOrder(db: Database, code: string): Promise<StoredOrder> {
  const order = await findOrder(db, code);
  if (!order) throw notFound({ en: `order ${code}`, ptBR: `o pedido ${code}` });
  return order;
}

/** The newest order that Vigia inserted and then read back, among those sent by `time`. */
export function newestReadBackBy(db: Database, time: Date): Promise<KnownRecord | undefined> {
  return db
    .selectFrom('orders')
    .select(['code as key', 'sentAt as writtenAt'])
    .where('deliveredBy', '=', 'insert')
    .where('readBackAt', 'is not', null)
    .where('sentAt', '<=', time)
    .orderBy('sentAt', 'desc')
    .limit(1)
    .$castTo<KnownRecord>()
    .executeTakeFirst();
}

/** The newest of the orders that Vigia inserted by `time`, read back or not. */
export function newestInsertedBy(db: Database, time: Date): Promise<StoredOrder | undefined> {
  return db
    .selectFrom('orders')
    .selectAll()
    .where('deliveredBy', '=', 'insert')
    .where('sentAt', '<=', time)
    .orderBy('sentAt', 'desc')
    .limit(1)
    .$castTo<StoredOrder>()
    .executeTakeFirst();
}

export function countOrders(db: Database): Promise<Record<OrderState, number>> {
  return countBy(db, 'order', 'state', ORDER_STATES);
}

export function countUnsent(db: Database): Promise<Record<'recent' | 'backlog', number>> {
  return countBy(db, 'order', 'unsent', ['recent', 'backlog']);
}

export const ordersQuery = pageQuery.extend({
  state: z.enum(ORDER_STATES).optional(),
  unsent: z.enum(['recent', 'backlog']).optional(),
  q: searchText.describe(
    'Starts of words in any order: code, customer, installer, tax number, name. Or the end of a code',
  ),
  ...periodQuery.shape,
});

/** The period is that in which Vigia first saw the order. */
export type OrderFilter = Pick<z.infer<typeof ordersQuery>, 'state' | 'unsent' | 'q'> & { period?: Period };

export function listOrders(
  db: Database,
  { state, unsent, q, period }: OrderFilter,
): Promise<Listing<StoredOrder>> {
  return openListing(db, 'orders', {
    columns: { state, unsent },
    period,
    search: q ? { text: q, named: sql`select seq from orders where code = ${q}` } : undefined,
  });
}

export async function pageOfOrders(db: Database, query: OrderFilter & PageQuery): Promise<Rows<StoredOrder>> {
  return (await listOrders(db, query)).page(query);
}

export async function findOrders(db: Database, codes: readonly string[]): Promise<StoredOrder[]> {
  if (codes.length === 0) return [];
  return db
    .selectFrom('orders')
    .selectAll()
    .where(isOneOf(sql`code`, codes).$castTo<boolean>())
    .$castTo<StoredOrder>()
    .execute();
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
