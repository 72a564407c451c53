import { sql } from 'kysely';
import type { Database } from '../platform/db/database.ts';
import type { StoredOrder } from './order.ts';
import { readOrders } from './queries.ts';

/** The orders that were refused with the same words. */
export interface RefusedGroup {
  key: string;
  /** The answer, with `…` for what differs from call to call. */
  words: string;
  count: number;
  since: Date;
  /** The ids of their open cases. */
  cases: number[];
}

const TIME_OR_UUID = String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.:Z+-]*|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}`;

// An answer may quote the order's code, the request's id or the time, and still have the same cause.
const REFUSED = sql`(
  select cases.id, cases.opened_at, orders.code, regexp_replace(
    replace(replace(cases.details ->> 'answer', coalesce(calls.id, ''), '…'), orders.code, '…'),
    ${TIME_OR_UUID}, '…', 'gi') as words
  from cases join orders on orders.code = cases.subject collate "C"
  left join calls on calls.subject = orders.code and calls.kind = 'insert' and calls.state <> 'replaced'
  where cases.kind = 'order-rejected' and cases.status = 'open'
) as refused`;

/** Largest first. */
export async function groupRefusals(db: Database): Promise<RefusedGroup[]> {
  const { rows } = await sql<RefusedGroup>`
    select md5(words) as key, words, count(*) as count, min(opened_at) as since, json_agg(id) as cases
    from ${REFUSED} group by words order by count desc, since
  `.execute(db);
  return rows;
}

/** Oldest first. */
export function ordersOfGroup(db: Database, key: string, limit: number): Promise<StoredOrder[]> {
  return readOrders(
    db,
    sql`join ${REFUSED} using (code) where md5(words) = ${key} order by refused.id limit ${limit}`,
  );
}
