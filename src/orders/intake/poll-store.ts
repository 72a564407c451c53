import { type Selectable, sql } from 'kysely';
import { z } from 'zod';
import type { Nudge } from '../../../queues/producer.ts';
import type { Database } from '../../platform/db/database.ts';
import { isTrue } from '../../platform/db/rows.ts';
import type { PollsTable } from '../../platform/db/tables.ts';
import type { Tx } from '../../platform/db/transaction.ts';
import { HOUR, plus } from '../../platform/time.ts';
import { lockTask } from '../../work/scheduled-tasks.ts';
import { jobKind, nudgeOf } from '../../work/work.ts';

export type Poll = Selectable<PollsTable>;
export type PollReason =
  'first' | 'interval' | 'requested' | 'silence' | 'return' | 'unreadable' | 'backfill' | 'proof';

export function findPoll(db: Database, id: number): Promise<Poll | undefined> {
  return db.selectFrom('polls').selectAll().where('id', '=', id).executeTakeFirst();
}

/** The regular poll that began last. Backfills stand apart, and move no cursor. */
export function lastPoll(db: Database, which: 'begun' | 'complete'): Promise<Poll | undefined> {
  const polls = db
    .selectFrom('polls')
    .selectAll()
    .where('purpose', '=', 'poll')
    .orderBy('id', 'desc')
    .limit(1);
  return (which === 'complete' ? polls.where('finishedAt', 'is not', null) : polls).executeTakeFirst();
}

/** The cursor is when the last complete poll began. Before any, the poll reads the rescue window. */
export async function beginPoll(tx: Tx, reason: PollReason, inSilence: boolean): Promise<Poll> {
  const since = (await lastPoll(tx.db, 'complete'))?.startedAt ?? plus(tx.now, -tx.settings.gate.window);
  const filter = isLook({ reason }) && !(await wasWidenedLately(tx)) ? 'narrow' : 'wide';
  return insertPoll(tx, { purpose: 'poll', reason, inSilence, since, filter });
}

/** A poll that is made because webhooks are quiet, were quiet, or cannot be read. Looks are frequent, so they read and store less. */
export function isLook({ reason }: Pick<Poll, 'reason'>): boolean {
  return reason === 'silence' || reason === 'return' || reason === 'unreadable';
}

// A narrow filter that fails wastes a call, so it is tried once an hour. No hour has a hundred polls.
async function wasWidenedLately({ db, now }: Tx): Promise<boolean> {
  const recent = await db
    .selectFrom('polls')
    .select(['filter', 'startedAt'])
    .orderBy('id', 'desc')
    .limit(100)
    .execute();
  return recent.some(({ filter, startedAt }) => filter === 'widened' && startedAt > plus(now, -HOUR));
}

/** Takes up an unfinished backfill from the same date, and replaces one from another. */
export async function beginBackfill(tx: Tx, since: Date): Promise<Poll> {
  const running = tx.db
    .selectFrom('polls')
    .selectAll()
    .where('reason', '=', 'backfill')
    .where('finishedAt', 'is', null);
  const earlier = await running.forUpdate().executeTakeFirst();
  if (earlier?.since.getTime() === since.getTime()) return earlier;
  if (earlier) await tx.db.deleteFrom('polls').where('id', '=', earlier.id).execute();
  return insertPoll(tx, { purpose: 'backfill', reason: 'backfill', inSilence: false, since, filter: 'wide' });
}

/** A proof's listing is paced like a backfill. There is one at a time, so this gives nothing while another runs. */
export async function beginListing(tx: Tx, since: Date): Promise<Poll | undefined> {
  await lockTask(tx, 'proof');
  if (await isTrue(tx.db, sql`exists (select from polls where reason = 'proof' and finished_at is null)`))
    return undefined;
  return insertPoll(tx, { purpose: 'backfill', reason: 'proof', inSilence: false, since, filter: 'wide' });
}

async function insertPoll(
  tx: Tx,
  what: Pick<Poll, 'purpose' | 'reason' | 'inSilence' | 'since' | 'filter'>,
): Promise<Poll> {
  const poll = await tx.db
    .insertInto('polls')
    .values({ ...what, startedAt: tx.now, dueAt: tx.now })
    .returningAll()
    .executeTakeFirstOrThrow();
  tx.nudges.push(...pageNudge(poll));
  tx.logs.push([{ poll: poll.id, reason: poll.reason }, 'poll began']);
  return poll;
}

/** Cuts short the wait of any poll that is backing off. A pause for a 429 still holds. */
export async function retryPollsNow(tx: Tx): Promise<void> {
  const polls = await tx.db
    .updateTable('polls')
    .set({ dueAt: tx.now })
    .where('finishedAt', 'is', null)
    .where('failures', '>', 0)
    .returningAll()
    .execute();
  tx.nudges.push(...polls.flatMap(pageNudge));
}

export const READ_PAGE = jobKind({
  kind: 'read-page',
  queue: 'pied',
  job: z.object({ pollId: z.int() }),
  name: ({ pollId }) => `poll ${pollId}`,
  ignoresLimit: true,
});

export function pageNudge({ id, dueAt }: Poll): Nudge[] {
  return dueAt ? [nudgeOf(READ_PAGE, { pollId: id }, { dueAt })] : [];
}
