import { sql } from 'kysely';
import { breakerStore } from '../../calls/breaker-store.ts';
import { reportCalm, reportTrouble } from '../../cases/reported.ts';
import type { Context } from '../../platform/context.ts';
import { writeTogether } from '../../platform/db/rows.ts';
import { type Tx, transact } from '../../platform/db/transaction.ts';
import type { Message } from '../../platform/message.ts';
import { asStored, inEnglish } from '../../platform/message.ts';
import { Stuck } from '../../platform/stuck.ts';
import { backoff, msBetween, plus, SECOND } from '../../platform/time.ts';
import type { ListedOrder, Listing, OrderApi } from '../../ports/order-source.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { tickNudge } from '../../work/periodic.ts';
import { work } from '../../work/work.ts';
import { newEvent, normalizeNudges, storeEvents } from '../inbox/events.ts';
import { unlessKnown } from '../inbox/queries.ts';
import { ORDER } from '../messages.ts';
import { callPied, FETCH_BREAKER } from './call-pied.ts';
import { FILTER_IGNORED } from './cases.ts';
import { filterAfter, isNarrow } from './date-filter.ts';
import { afterPage } from './paging.ts';
import { forgetOldItems, noteItems } from './poll-items.ts';
import { isLook, lastPoll, type Poll, pageNudge, READ_PAGE } from './poll-store.ts';

type Page = Extract<Listing, { kind: 'page' }>;

/** Failures in a row after which a person is told. */
export const FAILING = 3;

// Some half an hour by default. A page that PIED cannot serve must not keep the others from being read again.
const FAILURES_BEFORE_RESTART = 8;

export const readingPages = work({
  ...READ_PAGE,
  isOn: ({ has }) => has.orderApi,
  rows: sql`select id as poll_id, due_at, failures > 0 as is_failing from polls where finished_at is null`,
  run: (ctx, { pollId }) => readNextPage(ctx, ctx.systems.orderSource.api as OrderApi, pollId),
});

/** Reads a poll's next page into the inbox, if it is due and nobody else is reading it. */
export async function readNextPage(ctx: Runtime, api: OrderApi, id: number): Promise<void> {
  const poll = await lease(ctx, id, api.timeout);
  if (!poll) return;

  const call = await callPied(
    ctx,
    api,
    { purpose: poll.purpose },
    {
      page: poll.page,
      filter: { changedSince: poll.since, isNarrow: isNarrow(poll) },
    },
  );
  if ('postponedUntil' in call) {
    await changePoll(ctx, poll, async () => ({ dueAt: call.postponedUntil }));
    return;
  }

  const { listing, costMs, beganAt } = call;
  await writeTogether(ctx.db, call.charge());
  // No fetch may follow for hours, so a page that is answered also ends the case of failing fetches.
  if (listing.kind === 'page') await breakerStore(ctx, FETCH_BREAKER).note({ kind: 'answered' });
  const { failures = 0, lastError } = await changePoll(ctx, poll, async (tx) =>
    listing.kind === 'page'
      ? {
          calls: poll.calls + 1,
          costMs: poll.costMs + costMs,
          ...(await takePage(tx, api, poll, listing, beganAt)),
        }
      : fail(tx, poll, listing.reason, listing.kind === 'throttled' ? listing.waitMs : 0),
  );
  if (failures > 0)
    throw new Stuck(
      `Page ${poll.page} of ${poll.purpose} ${id} will be read again: ${inEnglish(lastError ?? '')}`,
    );
}

function lease({ db, now }: Context, id: number, timeout: number): Promise<Poll | undefined> {
  return db
    .updateTable('polls')
    .set({ dueAt: plus(now(), timeout + 2 * SECOND) })
    .where('id', '=', id)
    .where('dueAt', '<=', now())
    .returningAll()
    .executeTakeFirst();
}

/** Applies a change unless the lease has passed to another reader. */
function changePoll(
  ctx: Context,
  leased: Poll,
  change: (tx: Tx) => Promise<Partial<Poll>>,
): Promise<Partial<Poll>> {
  return transact(ctx, async (tx) => {
    const current = await tx.db
      .selectFrom('polls')
      .select('dueAt')
      .where('id', '=', leased.id)
      .forUpdate()
      .executeTakeFirst();
    if (current?.dueAt?.getTime() !== leased.dueAt?.getTime()) return {};
    const patch = await change(tx);
    await tx.db
      .updateTable('polls')
      .set({ ...patch, lastError: patch.lastError && asStored(patch.lastError) })
      .where('id', '=', leased.id)
      .execute();
    tx.nudges.push(...pageNudge({ ...leased, ...patch }));
    return patch;
  });
}

/** Whether the date filter should have left the order out. Such an order counts as old backlog. */
function isStale({ filterSlack }: OrderApi, { lastUpdate }: ListedOrder, poll: Poll): boolean {
  return lastUpdate !== null && msBetween(lastUpdate, poll.since) > filterSlack;
}

/** What the first poll or a backfill shows paid is the old backlog. A proof's listing may overtake the first poll. */
async function backlogUntil({ db }: Tx, poll: Poll): Promise<Date | undefined> {
  if (poll.reason === 'first' || poll.reason === 'backfill') return poll.startedAt;
  if (poll.reason !== 'proof' || (await lastPoll(db, 'complete'))) return undefined;
  return ((await lastPoll(db, 'begun')) ?? poll).startedAt;
}

// Reading the backlog may go on for hours, and an order that changed meanwhile is not old.
function isListedAsBacklog({ changedAt }: ListedOrder, until: Date | undefined, now: Date): boolean {
  return until !== undefined && !(changedAt && changedAt > until && changedAt <= now);
}

/** Puts in the inbox what the poll has not shown before. Gives how many orders are new to it. */
async function storePage(
  tx: Tx,
  api: OrderApi,
  poll: Poll,
  orders: ListedOrder[],
  beganAt: Date,
): Promise<number> {
  const { fresh, added } = await noteItems(tx, poll, orders);
  const until = await backlogUntil(tx, poll);
  const events = (isLook(poll) ? await unlessKnown(tx.db, fresh) : fresh).map((order) =>
    newEvent(
      isStale(api, order, poll) || isListedAsBacklog(order, until, tx.now) ? 'backfill' : 'poll',
      beganAt,
      order.body,
    ),
  );
  await storeEvents(tx.db, events);
  tx.nudges.push(...normalizeNudges(events));
  return added;
}

async function takePage(
  tx: Tx,
  api: OrderApi,
  poll: Poll,
  { orders, total }: Page,
  beganAt: Date,
): Promise<Partial<Poll>> {
  const added = await storePage(tx, api, poll, orders, beganAt);
  const read = {
    total,
    seen: poll.seen + added,
    stale: poll.stale + orders.filter((order) => isStale(api, order, poll)).length,
    failures: 0,
    lastError: null,
  };
  if (read.stale > 0 && poll.stale === 0) await reportTrouble(tx, { ...IGNORED_DATE, details: {} });

  const next = afterPage(poll, { ...read, listed: orders.length }, api.pageSize);
  const filter = filterAfter(poll, orders, next === 'complete');
  if (filter === 'widened' && poll.filter === 'narrow')
    return { ...read, filter, page: 1, pass: 1, total: null, dueAt: tx.now };
  if (next === 'complete') return { ...read, filter, ...(await finish(tx, { ...poll, ...read })) };
  if (next !== 'short') return { ...read, filter, ...next, dueAt: tx.now };

  await tx.db.deleteFrom('pollItems').where('pollId', '=', poll.id).execute();
  const reason = ORDER.listsTooFew(read);
  return {
    ...(await fail(tx, { ...poll, failures: FAILING }, reason, tx.settings.poll.silentInterval)),
    page: 1,
    pass: 1,
    seen: 0,
  };
}

const IGNORED_DATE = { kind: FILTER_IGNORED, subject: 'lastUpdateAfter' } as const;

async function finish(tx: Tx, { id, purpose, seen, stale }: Poll): Promise<Partial<Poll>> {
  if (purpose === 'poll') await forgetOldItems(tx);
  if (purpose === 'poll' && stale === 0) await reportCalm(tx, IGNORED_DATE);
  tx.nudges.push(tickNudge('watchdog'));
  tx.logs.push([{ poll: id, orders: seen }, 'poll complete']);
  return { finishedAt: tx.now, dueAt: null };
}

async function fail(tx: Tx, poll: Poll, reason: Message, atLeastMs = 0): Promise<Partial<Poll>> {
  const { intake } = tx.settings.timings;
  const isUrgent = isLook(poll) && tx.settings.poll.isPaced;
  // A long wait that PIED asks for is as bad as several failures.
  const failures = Math.max(poll.failures + 1, atLeastMs > intake.longThrottle ? FAILING : 0);
  const wait = Math.max(backoff(failures, isUrgent ? intake.lookRetry : intake.pageRetry), atLeastMs);
  const page = poll.purpose === 'poll' && failures % FAILURES_BEFORE_RESTART === 0 ? 1 : poll.page;
  return { failures, page, lastError: reason, dueAt: plus(tx.now, wait) };
}
