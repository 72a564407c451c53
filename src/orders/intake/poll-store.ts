import { type Selectable, sql } from 'kysely';
import type { Nudge } from '../../../queues/producer.ts';
import type { Context } from '../../platform/context.ts';
import type { Database } from '../../platform/db/database.ts';
import type { PollsTable } from '../../platform/db/tables.ts';
import type { Tx } from '../../platform/db/transaction.ts';
import { plus } from '../../platform/time.ts';

export type Poll = Selectable<PollsTable>;
export type PollReason = 'first' | 'interval' | 'requested' | 'silence' | 'return' | 'backfill';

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
  return insertPoll(tx, { purpose: 'poll', reason, inSilence, since });
}

/** Takes up an unfinished backfill from the same date, and replaces one from another. */
export async function beginBackfill(tx: Tx, since: Date): Promise<Poll> {
  const running = tx.db
    .selectFrom('polls')
    .selectAll()
    .where('purpose', '=', 'backfill')
    .where('finishedAt', 'is', null);
  const earlier = await running.forUpdate().executeTakeFirst();
  if (earlier?.since.getTime() === since.getTime()) return earlier;
  if (earlier) await tx.db.deleteFrom('polls').where('id', '=', earlier.id).execute();
  return insertPoll(tx, { purpose: 'backfill', reason: 'backfill', inSilence: false, since });
}

async function insertPoll(
  tx: Tx,
  what: Pick<Poll, 'purpose' | 'reason' | 'inSilence' | 'since'>,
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

export interface PollItem {
  /** The order's code, or a hash of one that has none. */
  key: string;
  changedAt: Date | null;
}

/** Gives the keys that this poll has not seen before, or not as they are now, and how many are new. */
export async function noteItems(
  tx: Tx,
  pollId: number,
  items: readonly PollItem[],
): Promise<{ keys: Set<string>; added: number }> {
  const { rows } = await sql<{ key: string; added: boolean }>`
    insert into poll_items (poll_id, key, changed_at)
    select distinct on (key) ${pollId}::bigint, key, "changedAt"
    from json_to_recordset(${JSON.stringify(items)}) as item (key text, "changedAt" timestamptz)
    on conflict (poll_id, key) do update set changed_at = excluded.changed_at
      where poll_items.changed_at is distinct from excluded.changed_at
    returning key, xmax = 0 as added
  `.execute(tx.db);
  return { keys: new Set(rows.map(({ key }) => key)), added: rows.filter(({ added }) => added).length };
}

/** An order that a recent poll shows, by PIED's own clock, to have changed inside a period. */
export function changeBetween(
  db: Database,
  from: Date,
  to: Date,
): Promise<{ code: string; at: Date } | undefined> {
  return db
    .selectFrom('pollItems')
    .select(['key as code', 'changedAt as at'])
    .where('changedAt', '>', from)
    .where('changedAt', '<=', to)
    .orderBy('changedAt')
    .limit(1)
    .$narrowType<{ at: Date }>()
    .executeTakeFirst();
}

export function pollsDueBy(db: Database, time: Date): Promise<Poll[]> {
  return db
    .selectFrom('polls')
    .selectAll()
    .where('finishedAt', 'is', null)
    .where('dueAt', '<=', time)
    .execute();
}

export async function overduePolls({ db, now }: Context): Promise<Nudge[]> {
  return (await pollsDueBy(db, now())).flatMap(pageNudge);
}

export function pageNudge({ id, purpose, page, dueAt }: Poll): Nudge[] {
  return dueAt
    ? [{ queue: 'pied', name: `${purpose} ${id}, page ${page}`, data: { pollId: id }, dueAt }]
    : [];
}
