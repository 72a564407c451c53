import { CHORES, type Chore } from '../../queues/names.ts';
import { type Nudge, tickNudge } from '../../queues/producer.ts';
import type { Context } from '../platform/context.ts';
import type { Database } from '../platform/db/database.ts';
import type { Tx } from '../platform/db/transaction.ts';

// When each periodic task is next due is kept in Postgres, so that a restart neither skips nor repeats one.

export type Task = Chore | 'poll';

/** Locks a task until the transaction ends. Null means that it was never planned, or is not wanted. */
export async function lockTask(tx: Tx, name: Task): Promise<Date | null> {
  const { dueAt } = await tx.db
    .insertInto('duties')
    .values({ name })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ name }))
    .returning('dueAt')
    .executeTakeFirstOrThrow();
  return dueAt;
}

export async function planTask(db: Database, name: Task, dueAt: Date | null): Promise<void> {
  await db
    .insertInto('duties')
    .values({ name, dueAt })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ dueAt }))
    .execute();
}

async function readTasks(db: Database): Promise<Partial<Record<Task, Date | null>>> {
  const rows = await db.selectFrom('duties').selectAll().execute();
  return Object.fromEntries(rows.map(({ name, dueAt }) => [name, dueAt]));
}

/** Asks for a poll that begins no earlier than now. */
export async function requestPoll(tx: Tx): Promise<void> {
  await planTask(tx.db, 'poll', tx.now);
  tx.nudges.push(tickNudge('poll'));
}

// A chore that was never planned runs at once, and plans itself.
export async function overdueChores({ db, now }: Context): Promise<Nudge[]> {
  const tasks = await readTasks(db);
  return CHORES.map(
    (chore) =>
      ({ queue: 'chores', name: chore, data: { chore }, dueAt: tasks[chore] ?? new Date(0) }) as const,
  ).filter(({ dueAt }) => dueAt <= now());
}
