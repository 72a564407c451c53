import { sql } from 'kysely';
import { inBatches } from '../batches.ts';
import type { Context } from '../context.ts';
import type { Database } from '../db/database.ts';
import { NEWEST_MIGRATION } from '../db/migrations.ts';
import { ALWAYS, type Condition, isTrue, PREPARED, type Write } from '../db/rows.ts';
import type { Tx } from '../db/transaction.ts';
import { describeError } from '../text.ts';
import { SECOND, within } from '../time.ts';
import { aboutOf, type Entry, encode, type StoredEntry } from './entry.ts';
import { append, readTip, type Tip } from './stream.ts';

// An entry is committed with its decision, in the table `journal`, and is then added to Redis. If that fails, the next
// check of the journal adds it. No decision commits while Redis has an entry that the table lacks.

/** One transaction's dealings with the journal. */
export interface Journaling {
  /** The journal's end before the commit. It is read once, if it is needed. */
  tip: () => Promise<Tip>;
  entries: Pick<StoredEntry, 'id' | 'entry'>[];
  /** Set by a claim, and told whether its call may go. */
  onAppended?: (isSafe: boolean) => void;
}

// Only a claim needs Redis. All else goes on without it, after these waits.
const READ_WAIT = SECOND / 4;
const APPEND_WAIT = SECOND / 2;

export function beginJournaling(ctx: Pick<Context, 'redis'>): Journaling {
  let tip: Promise<Tip> | undefined;
  return { entries: [], tip: () => (tip ??= readTip(ctx)) };
}

/**
 * A condition for the work's own statement, so that the check costs Postgres no round trip. If the database is behind
 * the journal the statement fails, and `inScope` runs the work again once it has caught up. A claim also fails in a
 * process that is older than the schema.
 */
export async function caughtUp({ journal }: Tx): Promise<Condition> {
  if (!journal) return ALWAYS;
  const isClaim = journal.onAppended !== undefined;
  const tip = await (isClaim ? journal.tip() : within(READ_WAIT, journal.tip()).catch(() => undefined));
  return knowsEntries(tip?.ids ?? [], isClaim ? NEWEST_MIGRATION : null);
}

/** The same as a statement of its own, for work that decides on what it reads. */
export async function requireCaughtUp(tx: Tx): Promise<void> {
  await isTrue(tx.db, await caughtUp(tx));
}

export function knowsEntries(ids: readonly string[], claimingUnder: string | null = null): Condition {
  return sql`(select require_caught_up(${ids}, ${claimingUnder}))`;
}

/** `require_caught_up` shares this advisory lock, and a replay holds it alone. */
export const REPLAY_LOCK = 28_001;

export function isReplayOlderThan(db: Database, ms: number): Promise<boolean> {
  return isTrue(
    db,
    sql`exists (
      select from pg_locks join pg_stat_activity using (pid)
      where locktype = 'advisory' and objid = ${REPLAY_LOCK} and mode = 'ExclusiveLock' and datname = current_database()
        and xact_start < clock_timestamp() - ${ms} * interval '1 ms')`,
  );
}

/** The condition may name an entry's `about`. */
export function storingOfEntries(entries: readonly StoredEntry[], onlyIf: Condition): Write {
  if (entries.length === 0) return undefined;
  return sql`
    insert into journal (id, about, entry)
    select * from json_to_recordset(${JSON.stringify(entries)}) as added (id text, about text, entry text) where ${onlyIf}`;
}

/** For a decision that is not a change of an order or a payment. Any earlier entries about it that wait go first. */
export async function recordEntries(tx: Tx, entries: readonly Omit<Entry, 'at'>[]): Promise<void> {
  if (!tx.journal || entries.length === 0) return;
  const stored = entries.map((entry) => encode({ ...entry, at: tx.now }));
  const { rows } = await sql<StoredEntry>`
    with added as (${storingOfEntries(stored, await caughtUp(tx))}) ${unconfirmedAbout(entries)}`.execute(
    tx.db,
  );
  tx.journal.entries.push(...rows, ...stored);
}

function unconfirmedAbout(subjects: readonly Pick<Entry, 'kind' | 'subject'>[]): Condition {
  return sql`select id, entry from journal where about = any(${subjects.map(aboutOf)}) and entry is not null order by seq`;
}

/** After the commit. It never fails. */
export async function endJournaling(ctx: Context, { tip, entries, onAppended }: Journaling): Promise<void> {
  if (entries.length === 0) return;
  // In the order of their commits. While Redis is away, trying them all each time would only add to the load.
  const isFew = ctx.leftOver.size > 0 && ctx.leftOver.size <= 20;
  const appending = isFew ? appendLeftOver(ctx).then(() => append(ctx, entries)) : append(ctx, entries);
  const epoch = await (onAppended ? appending : within(APPEND_WAIT, appending)).catch((error) => {
    ctx.log.debug({ reason: describeError(error) }, 'left an entry to the next check of the journal');
    for (const { id, entry } of entries) if (ctx.leftOver.size < MAX_LEFT_OVER) ctx.leftOver.set(id, entry);
  });
  if (onAppended) onAppended(epoch === (await tip()).epoch);
}

// Some 10 MB. Postgres has them all, so these matter only if it goes back before Redis takes writes again.
const MAX_LEFT_OVER = 5000;

export async function appendLeftOver(ctx: Context): Promise<void> {
  const entries = [...ctx.leftOver].map(([id, entry]) => ({ id, entry }));
  for (const some of inBatches(entries, 200)) {
    await append(ctx, some);
    for (const { id } of some) ctx.leftOver.delete(id);
  }
}

/**
 * For what is about to be told to someone, and was decided by another process. That one may have died between its
 * commit and Redis.
 */
export async function ensureJournaled(
  ctx: Context,
  kind: string,
  subjects: readonly string[],
): Promise<void> {
  if (subjects.length === 0) return;
  const about = subjects.map((subject) => ({ kind, subject }));
  const { rows } = await sql<StoredEntry>`${PREPARED} ${unconfirmedAbout(about)}`.execute(ctx.db);
  await endJournaling(ctx, { ...beginJournaling(ctx), entries: rows });
}

// Several times as many as Redis knows by their ids, so that an entry which is added twice is never taken for a lost one.
const IDS_KEPT = 20_000;

/** Gives how many it deleted. */
export async function forgetOldEntries(db: Database, limit: number): Promise<number> {
  const { numAffectedRows } = await sql`
    delete from journal where id = any(array(
      select id from journal where entry is null and seq <= (select max(seq) from journal) - ${IDS_KEPT} limit ${limit}))`.execute(
    db,
  );
  return Number(numAffectedRows);
}
