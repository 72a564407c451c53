import type { Database } from '../platform/database.ts';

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
