import { type Selectable, sql } from 'kysely';
import type { Context } from '../platform/context.ts';
import type { Database } from '../platform/db/database.ts';
import { openDatabase } from '../platform/db/database.ts';
import { ALWAYS, asRecords, type Condition, writeTogether } from '../platform/db/rows.ts';
import type { RewindsTable } from '../platform/db/tables.ts';
import { type Tx, transact } from '../platform/db/transaction.ts';
import { Failure, STORE } from '../platform/failure.ts';
import { recordDeed } from '../platform/history/audit.ts';
import { MINUTE, plus, SECOND, within } from '../platform/time.ts';
import { tickNudge } from '../work/periodic.ts';
import { requestPoll } from '../work/scheduled-tasks.ts';
import { attemptsOf, CALLS_IN_REDIS, type LoggedCall, lastCalls } from './call-log.ts';

// After a restore, or a failover to a replica that lags, Postgres has forgotten calls that the ERP and the
// acquirer remember. This file notices that, and marks what was unfinished. What follows from the marks is
// in each wing's doubt.ts, and the case is opened in src/recovery.

export type Rewind = Selectable<RewindsTable>;

export const REWIND_CASE = { kind: 'database-rewound', subject: 'database' } as const;

// Calls reach Redis in nearly the order of their commits, so a lost one is among the last few.
const CHECKED_CALLS = 16;

const REDIS_WAIT = SECOND / 4;

/** Whether the work must wait for Redis's sign. Only a claim does: all else goes on with Redis down. */
type Need = 'both-signs' | 'what-there-is';

async function callsToCheck(ctx: Pick<Context, 'redis'>, need: Need): Promise<string[]> {
  const read = lastCalls(ctx, CHECKED_CALLS);
  const calls = await (need === 'both-signs' ? read : within(REDIS_WAIT, read).catch(() => []));
  return [...new Set(calls.map(({ attemptId }) => attemptId))];
}

/**
 * Gives the work a condition for its own statement, so that looking for the signs costs no round trip.
 * If one shows, the statement fails. The rewind is then recorded, and the work runs again.
 */
export async function unlessRewound<T>(
  ctx: Context,
  need: Need,
  work: (noRewind: Condition) => Promise<T>,
): Promise<T> {
  const ids = await callsToCheck(ctx, need);
  const noRewind = sql`require_no_rewind(${ids})`;
  try {
    return await work(noRewind);
  } catch (error) {
    if ((error as { code?: string }).code !== 'VG001') throw error;
    await noteRewind(ctx, ids);
    return work(noRewind);
  }
}

/** Looks for the signs, and notes the time if both could be read and neither showed. */
export async function checkForRewind(ctx: Context): Promise<void> {
  const seenAt = ctx.redis.status === 'ready' ? sql`now()` : sql`seen_at`;
  await unlessRewound(ctx, 'what-there-is', (noRewind) =>
    sql`update database_identity set seen_at = ${seenAt}, parts = parts || read_identity() where ${noRewind}`.execute(
      ctx.db,
    ),
  );
}

/** The signs that show and have not been recorded. It changes nothing. */
export async function readSigns(ctx: Pick<Context, 'db' | 'redis'>): Promise<string[]> {
  return signsIn(ctx.db, await callsToCheck(ctx, 'what-there-is'));
}

async function signsIn(db: Database, attemptIds: readonly string[]): Promise<string[]> {
  const { rows } = await sql<{ signs: string[] }>`select signs_of_rewind(${attemptIds}) as signs`.execute(db);
  return rows[0]?.signs ?? [];
}

export async function declareRewind(ctx: Context, operator: string): Promise<void> {
  await noteRewind(ctx, await callsToCheck(ctx, 'what-there-is'), operator);
}

/** Of all the processes that see a sign at once, only the first records it. */
async function noteRewind(ctx: Context, attemptIds: readonly string[], declaredBy?: string): Promise<void> {
  const read = lastCalls(ctx, CALLS_IN_REDIS);
  // Noting these attempts takes their sign away, so the calls would never be read again.
  const calls = await (attemptIds.length > 0 ? read : read.catch(() => []));
  await patiently(ctx, async (tx) => {
    await requireWholeCopy(tx.db);
    const { seenAt } = await tx.db
      .selectFrom('databaseIdentity')
      .select('seenAt')
      .forUpdate()
      .executeTakeFirstOrThrow();
    const signs = await signsIn(tx.db, attemptIds);
    if (signs.length === 0 && !declaredBy) return;

    // No row may be added unmarked between these statements and their commit.
    await sql`lock table orders, payments in exclusive mode`.execute(tx.db);
    if (declaredBy)
      await recordDeed(tx, {
        entity: 'database',
        action: 'declare-restore',
        subject: 'database',
        operator: declaredBy,
      });
    const noticedAt = ctx.now();
    // A declared restore may show no sign. A running fleet has then overwritten `seen_at`, and the copy's
    // time is unknown.
    const isOverwritten =
      signs.length === 0 && seenAt > plus(noticedAt, -tx.settings.timings.fleet.goneAfter);
    await tx.db
      .insertInto('rewinds')
      .values({ signs, declaredBy, copyFrom: isOverwritten ? null : seenAt, noticedAt })
      .execute();
    await keepForgotten(tx.db, calls, attemptIds);
    await watchForgottenSales(tx, noticedAt);
    await markUnfinished(tx, seenAt, noticedAt);
    await pauseVoids(tx, noticedAt);
    await sql`update database_identity set parts = read_identity(), seen_at = now()`.execute(tx.db);
    await requestPoll(tx);
    tx.nudges.push(tickNudge('sweep'), tickNudge('deadline'));
    tx.logs.push([{ signs, declaredBy }, 'the database may have gone back']);
  });
}

const lastInLine = new WeakMap<Context['db'], Promise<unknown>>();

/** Marking a large backlog outlasts the pool's timeout, so it gets a connection of its own: one at a time in each process. */
function patiently(ctx: Context, work: (tx: Tx) => Promise<void>): Promise<void> {
  const done = Promise.allSettled([lastInLine.get(ctx.db)]).then(async () => {
    const db = openDatabase(ctx.settings.database, ctx.log, { size: 1, statementTimeout: 10 * MINUTE });
    await transact({ ...ctx, db }, work).finally(() => db.destroy());
  });
  lastInLine.set(ctx.db, done);
  return done;
}

/** `pg_restore` makes a table's triggers and foreign keys after its rows. Rows that it had yet to load would stay unmarked. */
async function requireWholeCopy(db: Database): Promise<void> {
  const { rows } = await sql`
    select from pg_trigger where tgrelid = 'orders'::regclass and tgname = 'doubt_new_order'
    union all select from pg_constraint where contype = 'f' and conrelid in ('sales'::regclass, 'refunds'::regclass)`.execute(
    db,
  );
  if (rows.length < 3) throw new Failure(STORE.beingRestored());
}

/** Postgres then knows these calls, and they are no sign any more. */
async function keepForgotten(
  db: Database,
  calls: LoggedCall[],
  checkedIds: readonly string[],
): Promise<void> {
  const fields = ['attemptId', 'kind', 'subject', 'at', 'requestId', 'purchaseId', 'amountCents'];
  const { columns, records } = asRecords('forgottenCalls', calls, fields);
  await writeTogether(db, [
    sql`insert into forgotten_calls (${columns}) select ${columns} from ${records}
      where not exists (select from attempts where id = attempt_id) on conflict do nothing`,
    attemptsOf([...checkedIds, ...calls.map(({ attemptId }) => attemptId)], ALWAYS),
  ]);
}

/** The first question waits a grace, for the acquirer's index and for the repeats that a shop makes by itself. */
async function watchForgottenSales({ db, settings }: Tx, noticedAt: Date): Promise<void> {
  await sql`
    insert into forgotten_sales (payment_id, request_id, purchase_id, amount_cents, sent_at, noticed_at, due_at)
    select distinct on (subject) subject::uuid, request_id, purchase_id, amount_cents, at,
      ${noticedAt}::timestamptz, ${plus(noticedAt, settings.timings.sales.grace)}::timestamptz
    from forgotten_calls
    where case when kind = 'sale' then not exists (select from payments where id = subject::uuid) end
    order by subject, at desc
    on conflict do nothing`.execute(db);
}

/** A void that Postgres and Redis have both forgotten may have just gone, and the acquirer wants a wait between two. */
async function pauseVoids({ db, settings }: Tx, noticedAt: Date): Promise<void> {
  const until = plus(noticedAt, settings.timings.voids.pauseAfterRewind);
  await sql`update breakers set paused_until = greatest(paused_until, ${until}) where name = 'voids'`.execute(
    db,
  );
}

async function markUnfinished({ db }: Tx, seenAt: Date, noticedAt: Date): Promise<void> {
  // A worker or a page may hold a row as it was in the gap. Its revision and version must never match again.
  const outranked = sql`revision = revision + 100000, version = version + 100`;
  await sql`
    update orders set ${outranked}, doubted_at = ${noticedAt}, doubt_polled = false,
      doubt_sent = exists (select from forgotten_calls where subject = code)
    where state not in ('delivered', 'dismissed')`.execute(db);
  // No order is sent, or looked for because of an earlier doubt, until PIED has been polled.
  await sql`
    update calls set due_at = null, state = case when orders.state = 'queued' then 'due' else 'closed' end
    from orders
    where kind = 'insert' and code = subject and calls.state in ('due', 'asking')
      and orders.state in ('captured', 'queued', 'rejected')`.execute(db);
  // With Redis down a rewind is noticed late, and deadlines pass meanwhile. So also mark the payments that
  // timed out since the copy.
  await sql`
    update payments set ${outranked}, rewound = true, review_at = ${noticedAt}
    where id in (
      select id from payments where state in ('pending', 'authorizing', 'ambiguous')
      union all select id from payments
      where (state = 'escalated' or state = 'declined' and reason = 'not-sent') and exists (
        select from history where subject = payments.id::text and at > ${seenAt} and cause in ('deadline', 'not-sent'))
      union all select payment_id from refunds where refunded_at is null and dropped_at is null
      union all select id from payments where state in ('declined', 'cancelled')
        and id = any(array(select subject::uuid from forgotten_calls where kind = 'void')))`.execute(db);
}

export function lastRewind(db: Database): Promise<Rewind | undefined> {
  return db.selectFrom('rewinds').selectAll().orderBy('id', 'desc').limit(1).executeTakeFirst();
}

/** Whether a rewind's case is open, is about to be, or was closed after `time`. */
export function hasRewindCaseSince(time: Date): Condition {
  return sql`(exists (select from rewinds where not announced) or exists (
    select from cases where subject = ${REWIND_CASE.subject} and kind = ${REWIND_CASE.kind}
      and (status = 'open' or closed_at > ${time})))`;
}
