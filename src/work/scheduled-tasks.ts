import type { Selectable } from 'kysely';
import type { Database } from '../platform/db/database.ts';
import type { ScheduledTasksTable } from '../platform/db/tables.ts';
import type { Tx } from '../platform/db/transaction.ts';
import type { Message } from '../platform/message.ts';
import { asStored } from '../platform/message.ts';
import { tickNudge } from './periodic.ts';

// When each periodic task is next due is kept in Postgres, so that a restart neither skips nor repeats one.

/** Locks a task until the transaction ends. Null means that it was never planned, or is not wanted. */
export async function lockTask(tx: Tx, name: string): Promise<Date | null> {
  const { dueAt } = await tx.db
    .insertInto('scheduledTasks')
    .values({ name })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ name }))
    .returning('dueAt')
    .executeTakeFirstOrThrow();
  return dueAt;
}

/** `problem` is why the task's last run left that undone. */
export async function planTask(
  db: Database,
  name: string,
  dueAt: Date | null,
  problem?: Message,
): Promise<void> {
  const plan = { dueAt, problem: asStored(problem) };
  await db
    .insertInto('scheduledTasks')
    .values({ name, ...plan })
    .onConflict((conflict) => conflict.column('name').doUpdateSet(plan))
    .execute();
}

export function readTask(db: Database, name: string): Promise<Selectable<ScheduledTasksTable> | undefined> {
  return db.selectFrom('scheduledTasks').selectAll().where('name', '=', name).executeTakeFirst();
}

/** Asks for a poll that begins no earlier than now. */
export async function requestPoll(tx: Tx): Promise<void> {
  await planTask(tx.db, 'poll', tx.now);
  tx.nudges.push(tickNudge('poll'));
}
