import { sql } from 'kysely';
import type { Span } from '../../platform/calendar.ts';
import type { Context } from '../../platform/context.ts';
import { spanOf } from '../../platform/days.ts';
import { isTrue } from '../../platform/db/rows.ts';
import type { Tx } from '../../platform/db/transaction.ts';
import { isWithin } from '../../platform/http/period.ts';
import { Stuck } from '../../platform/stuck.ts';
import { earliest, earliestOf, HOUR, latest, plus } from '../../platform/time.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { BATCH_SIZE } from '../inbox/events.ts';
import { CASE_SUBJECT, oldestPending } from '../inbox/queries.ts';
import { EVENT_UNREADABLE } from '../inbox/unreadable-case.ts';
import { postponedUntil } from '../intake/budget.ts';
import { upsertEvents } from '../intake/normalize.ts';
import { CLOCK_SLACK } from '../intake/poll-items.ts';
import type { Poll } from '../intake/poll-store.ts';
import { beginListing, findPoll } from '../intake/poll-store.ts';
import { readNextPage } from '../intake/read-page.ts';
import { ORDER } from '../messages.ts';
import { readWatchdog } from '../watchdog/silences.ts';
import type { Check, CheckStep } from './store.ts';
import { daysOfCheck, patienceOf, TOO_MANY_ABSENT } from './store.ts';

// The first stage of a check. PIED's listing goes through the inbox like any poll's, so an order that Vigia never saw is
// taken in, and the gate decides on it as usual.

// A webhook may come just after midnight for a change just before it.
const MARGIN = HOUR;

/** When Vigia began to watch PIED. It has nothing to say of the days before. */
export async function beganAt({ db, now }: Context): Promise<Date> {
  const first = await db
    .selectFrom('orders')
    .select('firstSeenAt')
    .orderBy('seq')
    .limit(1)
    .executeTakeFirst();
  return earliestOf([first?.firstSeenAt, (await readWatchdog(db))?.watchingSince]) ?? now();
}

export async function listStep(ctx: Runtime, check: Check): Promise<CheckStep> {
  const { db, settings, systems } = ctx;
  const { api } = systems.orderSource;
  const [span, began] = [spanOf(settings, daysOfCheck(check)), await beganAt(ctx)];
  if (!api) return async () => ({ stage: 'comparing' });
  if (span.to <= began) return async () => ({ stage: 'comparing', unlisted: [] });

  if (!check.pollId) {
    return async (tx) => {
      // PIED lists only by "changed since". What changed before Vigia began is the old backlog.
      const poll = await beginListing(tx, plus(latest(span.from, began), -MARGIN));
      return poll ? { pollId: poll.id } : { dueAt: plus(tx.now, settings.timings.sweep.interval) };
    };
  }
  await readNextPage(ctx, api, check.pollId).catch((error: unknown) => {
    if (!(error instanceof Stuck)) throw error;
  });
  const poll = await findPoll(db, check.pollId);
  if (!poll) return async () => ({});
  if (poll.failures >= patienceOf(check) || hasEndedShort(poll))
    return (tx) => endListing(tx, poll, { piedProblem: poll.lastError });
  if (!poll.finishedAt) {
    // Its next page may be an hour of budget away. Or a worker may be reading it, and be done long before its lease ends.
    const allowedAt = await postponedUntil(ctx, poll);
    return async ({ now }) => ({
      dueAt: earliest(poll.dueAt as Date, allowedAt ?? plus(now, settings.timings.sweep.step)),
    });
  }

  const pending = (await oldestPending(db, poll.finishedAt, BATCH_SIZE)).map(({ id }) => id);
  await upsertEvents(ctx, pending);
  return pending.length > 0
    ? async () => ({})
    : async (tx) =>
        endListing(tx, poll, (await findUnreadable(tx, poll)) ?? (await findUnlisted(tx, poll, span)));
}

/** Such a listing has been read several times over. Each of its pages is answered, so its failures never add up. */
function hasEndedShort({ lastError }: Poll): boolean {
  return typeof lastError === 'object' && lastError?.code === ORDER.listsTooFew.code;
}

async function endListing(tx: Tx, { id }: Poll, outcome: Partial<Check>): ReturnType<CheckStep> {
  await tx.db.deleteFrom('polls').where('id', '=', id).execute();
  return { ...outcome, stage: 'comparing' };
}

/** An order that cannot be read may be paid, and would be in no sum. Closing its case says that a person has seen to it. */
async function findUnreadable({ db }: Tx, { since }: Poll): Promise<Partial<Check> | undefined> {
  const isAny = await isTrue(
    db,
    sql`exists (select from inbox join cases on subject = ${CASE_SUBJECT} and kind = ${EVENT_UNREADABLE.name} and status = 'open'
      where state = 'unreadable' and source = 'poll' and received_at >= ${since})`,
  );
  return isAny ? { piedProblem: ORDER.listsUnreadable() } : undefined;
}

/** An order is expected in the listing only if PIED's own time, or else a webhook, shows that it changed in the days listed. */
async function findUnlisted({ db }: Tx, poll: Poll, span: Span): Promise<Partial<Check>> {
  const changedAt = sql`coalesce(nullif((facts ->> 'paidAsOf')::float8, 0),
    case when facts #>> '{firstSeenPaid,source}' = 'webhook' then (facts #>> '{firstSeenPaid,at}')::float8 end)`;
  const { rows } = await sql<{ expected: number; unlisted: string[] | null }>`
    select count(*) as expected, array_agg(code) filter (where not exists (select from poll_items where poll_id = ${poll.id} and key = code)) as unlisted
    from orders
    where ${isWithin('paid_at', span)} and ${changedAt} >= ${plus(poll.since, MARGIN).getTime()}
      -- PIED's API can lag behind its webhook.
      and paid_at < ${plus(poll.startedAt, -CLOCK_SLACK)}`.execute(db);
  const [expected, unlisted] = [rows[0]?.expected ?? 0, rows[0]?.unlisted ?? []];
  const isDoubtful = unlisted.length >= TOO_MANY_ABSENT && 2 * unlisted.length > expected;
  return isDoubtful
    ? { piedProblem: ORDER.leavesOut({ unlisted: unlisted.length, expected }) }
    : { unlisted };
}
