import type { Database } from '../platform/db/database.ts';
import type { Message } from '../platform/message.ts';

/** The latest sign that calls to an outside system are failing. A breaker may let them flow all the same. */
export interface CallFailure {
  /** What came back, where a row has kept it. */
  answer: Message | null;
}

export async function failingInserts(db: Database): Promise<CallFailure | undefined> {
  const retried = await db
    .selectFrom('calls')
    .innerJoin('orders', 'code', 'subject')
    .select((eb) => eb.fn.coalesce('problem', 'answer').as('answer'))
    .where('kind', '=', 'insert')
    .where('calls.state', '=', 'due')
    .where('tries', '>', 0)
    .orderBy('seq', 'desc')
    .limit(1)
    .executeTakeFirst();
  return retried ?? (await lastWentUnanswered(db, 'inserts'));
}

/** A call that asking has since shown to have worked does not count. */
export async function lastWentUnanswered(
  db: Database,
  name: 'inserts' | 'sales',
): Promise<CallFailure | undefined> {
  const breaker = await db
    .selectFrom('breakers')
    .select('name')
    .where('name', '=', name)
    .where('unanswered', '>', 0)
    .where((eb) => eb.or([eb('workedAt', 'is', null), eb('workedAt', '<', eb.ref('failedAt'))]))
    .executeTakeFirst();
  return breaker && { answer: null };
}
