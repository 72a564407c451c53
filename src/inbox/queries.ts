import type { Selectable } from 'kysely';
import type { Database } from '../platform/database.ts';
import type { InboxTable } from '../platform/tables.ts';

export async function lastWebhookAt(db: Database): Promise<Date | null> {
  const { at } = await db
    .selectFrom('inbox')
    .select((eb) => eb.fn.max<Date | null>('receivedAt').as('at'))
    .where('source', '=', 'webhook')
    .executeTakeFirstOrThrow();
  return at;
}

export async function countEvents(db: Database, state: 'pending' | 'unreadable'): Promise<number> {
  const { count } = await db
    .selectFrom('inbox')
    .select((eb) => eb.fn.countAll<number>().as('count'))
    .where('state', '=', state)
    .executeTakeFirstOrThrow();
  return count;
}

/** Oldest first. */
export function pendingSince(
  db: Database,
  before: Date,
  limit: number,
): Promise<{ id: string; receivedAt: Date }[]> {
  return db
    .selectFrom('inbox')
    .select(['id', 'receivedAt'])
    .where('state', '=', 'pending')
    .where('receivedAt', '<=', before)
    .orderBy('receivedAt')
    .limit(limit)
    .execute();
}

export async function firstWebhookAfter(db: Database, time: Date): Promise<Date | null> {
  const { at } = await db
    .selectFrom('inbox')
    .select((eb) => eb.fn.min<Date | null>('receivedAt').as('at'))
    .where('source', '=', 'webhook')
    .where('receivedAt', '>', time)
    .executeTakeFirstOrThrow();
  return at;
}

export function findEvent(db: Database, id: string): Promise<Selectable<InboxTable> | undefined> {
  return db.selectFrom('inbox').selectAll().where('id', '=', id).executeTakeFirst();
}

/** Newest first. */
export function unreadableEvents(
  db: Database,
  limit: number,
): Promise<Omit<Selectable<InboxTable>, 'body' | 'state'>[]> {
  return db
    .selectFrom('inbox')
    .select(['id', 'source', 'receivedAt', 'problem'])
    .where('state', '=', 'unreadable')
    .orderBy('id', 'desc')
    .limit(limit)
    .execute();
}
