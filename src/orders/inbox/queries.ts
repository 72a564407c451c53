import { hash } from 'node:crypto';
import { type Selectable, sql } from 'kysely';
import { asCase, type Case, readCases } from '../../cases/queries.ts';
import type { Database } from '../../platform/db/database.ts';
import type { CasesTable, InboxTable } from '../../platform/db/tables.ts';
import type { ListedOrder } from '../../ports/order-source.ts';
import { EVENT_UNREADABLE } from './unreadable-case.ts';

export async function lastWebhookAt(db: Database): Promise<Date | null> {
  const { at } = await db
    .selectFrom('inbox')
    .select((eb) => eb.fn.max<Date | null>('receivedAt').as('at'))
    .where('source', '=', 'webhook')
    .executeTakeFirstOrThrow();
  return at;
}

/**
 * The last one after `time`. A webhook that came before `readBy` and has not been read may be about an order, and so
 * counts. A newer one is about to be read, and a stream of those must not hide a silence.
 */
export async function lastOrderWebhookAt(db: Database, time: Date, readBy: Date): Promise<Date | undefined> {
  const last = await db
    .selectFrom('inbox')
    .select('receivedAt')
    .where('source', '=', 'webhook')
    .where('receivedAt', '>', time)
    .where((eb) =>
      eb('orderCode', 'is not', null).or(eb('state', '<>', 'done').and('receivedAt', '<', readBy)),
    )
    .orderBy('receivedAt', 'desc')
    .limit(1)
    .executeTakeFirst();
  return last?.receivedAt;
}

export async function lastUnreadableWebhookAt(db: Database): Promise<Date | undefined> {
  const last = await db
    .selectFrom('inbox')
    .select('receivedAt')
    .where('state', '=', 'unreadable')
    .where('source', '=', 'webhook')
    .orderBy('id', 'desc')
    .limit(1)
    .executeTakeFirst();
  return last?.receivedAt;
}

/** Leaves out the orders whose newest event has these very bytes. */
export async function unlessKnown(db: Database, orders: readonly ListedOrder[]): Promise<ListedOrder[]> {
  const hashes = orders.map(({ body }) => hash('sha256', body));
  const { rows } = await sql<{ digest: string }>`
    select digest from unnest(${orders.map(({ code }) => code ?? null)}::text[], ${hashes}::text[]) as listed (code, digest)
    where digest = encode(sha256((select body from inbox where order_code = code order by received_at desc limit 1)), 'hex')
  `.execute(db);
  const known = new Set(rows.map(({ digest }) => digest));
  return orders.filter((_, index) => !known.has(hashes[index] ?? ''));
}

export async function countEvents(db: Database, state: 'pending' | 'unreadable'): Promise<number> {
  const { count } = await db
    .selectFrom('inbox')
    .select((eb) => eb.fn.countAll<number>().as('count'))
    .where('state', '=', state)
    .executeTakeFirstOrThrow();
  return count;
}

export function oldestPending(
  db: Database,
  receivedBy: Date,
  limit: number,
): Promise<{ id: string; receivedAt: Date }[]> {
  return db
    .selectFrom('inbox')
    .select(['id', 'receivedAt'])
    .where('state', '=', 'pending')
    .where('receivedAt', '<=', receivedBy)
    .orderBy('receivedAt')
    .limit(limit)
    .execute();
}

export async function firstWebhookAfter(
  db: Database,
  time: Date,
  which: 'any' | 'about-orders' | 'others',
): Promise<Date | null> {
  const { at } = await db
    .selectFrom('inbox')
    .select((eb) => eb.fn.min<Date | null>('receivedAt').as('at'))
    .where('source', '=', 'webhook')
    .where('receivedAt', '>', time)
    .$if(which === 'about-orders', (webhooks) => webhooks.where('orderCode', 'is not', null))
    .$if(which === 'others', (webhooks) =>
      webhooks.where('orderCode', 'is', null).where('state', '=', 'done'),
    )
    .executeTakeFirstOrThrow();
  return at;
}

export function findEvent(db: Database, id: string): Promise<Selectable<InboxTable> | undefined> {
  return db.selectFrom('inbox').selectAll().where('id', '=', id).executeTakeFirst();
}

/** For a row of `inbox`. */
export const CASE_SUBJECT = sql<string>`coalesce(inbox.first_event_id, inbox.id)::text`;

export type UnreadableEvent = Pick<Selectable<InboxTable>, 'id' | 'source' | 'receivedAt' | 'problem'> &
  Pick<Selectable<CasesTable>, 'closedAt' | 'closedBy' | 'closeReason'>;

/** Newest first, each with how its last case was closed. One is dealt with once that case is closed. */
export function unreadableEvents(
  db: Database,
  which: 'waiting' | 'dealt-with' | { holding: string },
  limit: number,
): Promise<UnreadableEvent[]> {
  return db
    .selectFrom('inbox')
    .leftJoinLateral(
      (eb) =>
        eb
          .selectFrom('cases')
          .select(['closedAt', 'closedBy', 'closeReason'])
          .where('kind', '=', 'event-unreadable')
          .where('subject', '=', CASE_SUBJECT)
          .orderBy('cases.id', 'desc')
          .limit(1)
          .as('last'),
      (join) => join.onTrue(),
    )
    .select(['id', 'source', 'receivedAt', 'problem', 'closedAt', 'closedBy', 'closeReason'])
    .where('state', '=', 'unreadable')
    .where((eb) =>
      typeof which === 'object'
        ? sql<boolean>`position(${Buffer.from(which.holding)}::bytea in body) > 0`
        : eb('closedAt', which === 'waiting' ? 'is' : 'is not', null),
    )
    .orderBy('id', 'desc')
    .limit(limit)
    .execute();
}

/** Every case that an event has had, oldest first. */
export async function casesOfEvent(db: Database, id: string): Promise<Case[]> {
  const rows = await readCases(db, sql`kind = ${EVENT_UNREADABLE.name} and subject = ${id}`);
  return rows.map((row) => asCase(EVENT_UNREADABLE, row));
}
