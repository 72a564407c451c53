import { CHORES, type Chore } from '../../queues/names.ts';
import { type Nudge, tickNudge } from '../../queues/producer.ts';
import type { Context } from '../platform/context.ts';
import type { Database } from '../platform/database.ts';
import type { Tx } from '../platform/transaction.ts';

// When each periodic duty is next due is kept in Postgres, so that a restart neither skips nor repeats one.

export type Duty = Chore | 'poll';

/** Locks a duty until the transaction ends. Null means that it was never planned, or is not wanted. */
export async function lockDuty(tx: Tx, name: Duty): Promise<Date | null> {
  const { dueAt } = await tx.db
    .insertInto('duties')
    .values({ name })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ name }))
    .returning('dueAt')
    .executeTakeFirstOrThrow();
  return dueAt;
}

export async function planDuty(db: Database, name: Duty, dueAt: Date | null): Promise<void> {
  await db
    .insertInto('duties')
    .values({ name, dueAt })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ dueAt }))
    .execute();
}

export async function readDuties(db: Database): Promise<Partial<Record<Duty, Date | null>>> {
  const rows = await db.selectFrom('duties').selectAll().execute();
  return Object.fromEntries(rows.map(({ name, dueAt }) => [name, dueAt]));
}

/** Asks for a poll that begins no earlier than now. */
export async function requestPoll(tx: Tx): Promise<void> {
  await planDuty(tx.db, 'poll', tx.now);
  tx.nudges.push(tickNudge('poll'));
}

// A chore that was never planned runs at once, and plans itself.
export async function overdueChores({ db, now }: Context): Promise<Nudge[]> {
  const duties = await readDuties(db);
  return CHORES.map(
    (chore) =>
      ({ queue: 'chores', name: chore, data: { chore }, dueAt: duties[chore] ?? new Date(0) }) as const,
  ).filter(({ dueAt }) => dueAt <= now());
}
