import type { RawBuilder } from 'kysely';
import { sql } from 'kysely';
import { z } from 'zod';
import { noCall } from '../calls/call.ts';
import type { KnownRecord } from '../calls/control.ts';
import { callIn, callsOf } from '../calls/store.ts';
import type { Context } from '../platform/context.ts';
import type { Database } from '../platform/db/database.ts';
import { isOneOf, rowsIn } from '../platform/db/rows.ts';
import { type PageQuery, pageQuery, type Rows, searchText } from '../platform/http/paging.ts';
import { type Period, periodQuery } from '../platform/http/period.ts';
import { notFound } from '../platform/http/problem.ts';
import type { Gap } from '../platform/journal/gap.ts';
import { countBy } from '../platform/rows/state-counts.ts';
import { type Listing, openListing } from '../platform/search/listing.ts';
import { newOrder, type StoredOrder } from './order.ts';
import { ORDER_STATES, type OrderState } from './states.ts';

/** Reads orders with their calls. `clauses` follow `from orders`. */
export function readOrders(db: Database, clauses: RawBuilder<unknown>): Promise<StoredOrder[]> {
  return selectOrders(db, sql`orders.*`, clauses);
}

const {
  facts: _facts,
  baseline: _baseline,
  sentBody: _sentBody,
  call: _call,
  gaps: _gaps,
  openKinds: _openKinds,
  ...SMALL_COLUMNS
} = newOrder('', new Date(0));

const OUTLINED = sql`${sql.join(Object.keys(SMALL_COLUMNS).map((field) => sql.ref(`orders.${field}`)))},
  coalesce(outline, facts) as facts, case when outline is null then baseline end as baseline, null as sent_body`;

/** For showing a line or a card of each. A large order comes without its items, so never change or send one of these. */
function readOutlines(db: Database, clauses: RawBuilder<unknown>): Promise<StoredOrder[]> {
  return selectOrders(db, OUTLINED, clauses);
}

async function selectOrders(
  db: Database,
  columns: RawBuilder<unknown>,
  clauses: RawBuilder<unknown>,
): Promise<StoredOrder[]> {
  const { rows } = await sql<StoredOrder>`
    select ${columns}, ${callsOf(sql`orders.code`, 'insert')} as call,
      (select json_agg(rewinds order by id) from rewinds where not is_covered or polled_at is null) as gaps,
      array(select kind from cases
        where orders.state = 'delivered' and subject = orders.code collate "default" and status = 'open') as open_kinds
    from orders ${clauses}`.execute(db);
  return rows.map((order) => ({
    ...order,
    call: callIn(order.call, noCall('insert', order.code)),
    gaps: rowsIn<Gap>(order.gaps),
  }));
}

/** Refuses an unknown code with a 404. */
export async function getOrder(db: Database, code: string): Promise<StoredOrder> {
  const [order] = await findOrders(db, [code]);
  if (!order) throw notFound({ en: `order ${code}`, ptBR: `o pedido ${code}` });
  return order;
}

/** The newest order that Vigia inserted by `time`. As a control it must also have been read back. */
export function newestInsertedBy(
  db: Database,
  time: Date,
  which: 'read back' | 'any',
): Promise<KnownRecord | undefined> {
  return db
    .selectFrom('calls')
    .innerJoin('orders', 'code', 'subject')
    .select(['code as key', 'sentAt as writtenAt'])
    .where((eb) => eb.and({ kind: 'insert', outcome: 'inserted', deliveredBy: 'insert' } as const))
    .$if(which === 'read back', (query) => query.where('verdict', '=', 'found'))
    .where('sentAt', '<=', time)
    .orderBy('sentAt', 'desc')
    .limit(1)
    .$castTo<KnownRecord>()
    .executeTakeFirst();
}

/** The orders that a lookup has shown most lately, and that are not known to have gone since. */
export async function lastReadBack(db: Database, limit: number): Promise<string[]> {
  const { rows } = await sql<{ subject: string }>`
    select subject from calls where kind = 'insert' and state = 'closed' and verdict = 'found' and sent_at is not null
    order by sent_at desc limit ${limit}`.execute(db);
  return rows.map(({ subject }) => subject);
}

export function countOrders(db: Database): Promise<Record<OrderState, number>> {
  return countBy(db, 'order', 'state', ORDER_STATES);
}

const UNSENT = ['recent', 'backlog', 'missing'] as const;

export function countUnsent(db: Database): Promise<Record<(typeof UNSENT)[number], number>> {
  return countBy(db, 'order', 'unsent', UNSENT);
}

export const ordersQuery = pageQuery.extend({
  state: z.enum(ORDER_STATES).optional(),
  unsent: z.enum(UNSENT).optional(),
  q: searchText.describe(
    'Starts of words in any order: code, customer, installer, tax number, name. Or the end of a code',
  ),
  ...periodQuery.shape,
});

/** The period is that in which Vigia first saw the order. */
interface OrderFilter extends Pick<z.infer<typeof ordersQuery>, 'state' | 'q'> {
  unsent?: (typeof UNSENT)[number] | null | undefined;
  period?: Period;
}

/** For a person, "delivered" leaves out the missing orders, although that is still their state. */
export function forPeople(filter: OrderFilter): OrderFilter {
  return filter.state === 'delivered' ? { ...filter, unsent: filter.unsent ?? null } : filter;
}

/** It gives outlines, unless `read` is `readOrders`. */
export function listOrders(
  db: Database,
  { state, unsent, q, period }: OrderFilter,
  read = readOutlines,
): Promise<Listing<StoredOrder>> {
  return openListing(db, 'orders', read, {
    columns: { state, unsent },
    period,
    search: q ? { text: q, named: (code) => sql`select seq from orders where code = ${code}` } : undefined,
  });
}

export async function pageOfOrders(db: Database, query: OrderFilter & PageQuery): Promise<Rows<StoredOrder>> {
  return (await listOrders(db, query, readOrders)).page(query);
}

export async function findOrders(db: Database, codes: readonly string[]): Promise<StoredOrder[]> {
  return codes.length === 0 ? [] : readOrders(db, sql`where ${isOneOf(sql`code`, codes)}`);
}

export async function findOutlines(db: Database, codes: readonly string[]): Promise<StoredOrder[]> {
  return codes.length === 0 ? [] : readOutlines(db, sql`where ${isOneOf(sql`code`, codes)}`);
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

/** Those whose unrecorded call is not settled, or that get one after the poll: the first by code, and how many there are. */
export async function ordersInDoubt(
  { db, settings }: Pick<Context, 'db' | 'settings'>,
  limit: number,
): Promise<{ items: StoredOrder[]; total: number }> {
  const isAskedAbout = sql`state in ('ambiguous', 'escalated')
    and code in (select subject from calls where kind = 'insert' and is_unrecorded and calls.state = 'asking')`;
  const waitsForPoll = sql`(state in ('queued', 'rejected') or state = 'captured' and unsent = 'recent')
    and first_seen_at <= (select max(noticed_at) from rewinds where not is_covered and polled_at is null)`;
  const isInDoubt = sql<boolean>`(${isAskedAbout} or ${settings.has.orderApi} and ${waitsForPoll})`;
  const { total } = await db
    .selectFrom('orders')
    .where(isInDoubt)
    .select((eb) => eb.fn.countAll<number>().as('total'))
    .executeTakeFirstOrThrow();
  return { items: await readOutlines(db, sql`where ${isInDoubt} order by code limit ${limit}`), total };
}
