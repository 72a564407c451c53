import { createHash } from 'node:crypto';
import { sql } from 'kysely';
import type { Database } from '../../platform/db/database.ts';
import type { Tx } from '../../platform/db/transaction.ts';
import { MINUTE, plus } from '../../platform/time.ts';
import type { ListedOrder } from '../../ports/order-source.ts';
import type { Poll } from './poll-store.ts';

// What each recent poll has listed. A poll counts its orders here, and the watchdog finds its evidence here.

/** How far PIED's clock may be from ours. */
export const CLOCK_SLACK = 2 * MINUTE;

// A change counts as evidence only once its webhook is overdue, and by then a later poll may show a later one.
const KEPT_FOR = 5 * MINUTE;

// A time in the wrong zone is half an hour off or more, so one that is this recent is in the right zone.
const PRESUMED_WITHIN = 10 * MINUTE;

function believed({ presumedUpdate: time }: ListedOrder, now: Date): Date | null {
  return time && time > plus(now, -PRESUMED_WITHIN) && time < now ? time : null;
}

function keyOf({ code, body }: ListedOrder): string {
  return code ?? createHash('sha1').update(body).digest('hex');
}

/** Gives the orders that this poll has not shown before, or not as they are now, and how many are new to it. */
export async function noteItems(
  tx: Tx,
  poll: Poll,
  orders: readonly ListedOrder[],
): Promise<{ fresh: ListedOrder[]; added: number }> {
  const items = orders.map((order) => ({
    key: keyOf(order),
    at: order.changedAt && order.changedAt <= plus(tx.now, CLOCK_SLACK) ? order.changedAt : null,
    by: believed(order, tx.now),
    fingerprint: order.fingerprint,
    undated: order.code !== undefined && order.lastUpdate === null,
  }));
  // Where PIED's own times show no change, a difference from the poll before still does. A narrow poll
  // listed fewer orders, so one that it lacks need not be new.
  const { rows } = await sql<{ key: string; added: boolean }>`
    with before as (
      select id, started_at, filter from polls
      where purpose = 'poll' and finished_at is not null and ${poll.purpose === 'poll'} order by id desc limit 1)
    insert into poll_items (poll_id, key, fingerprint, changed_at, changed_after, changed_by)
    select distinct on (item.key) ${poll.id}::bigint, item.key, item.fingerprint, item.at, differs.since, differs.until
    from json_to_recordset(${JSON.stringify(items)})
      as item (key text, at timestamptz, by timestamptz, fingerprint text, undated boolean)
    left join lateral (
      select before.started_at as since, case when item.by > before.started_at then item.by else ${tx.now} end as until
      from before left join poll_items known on known.poll_id = before.id and known.key = item.key
      where item.undated and coalesce(item.at <= before.started_at, true)
        and (known.fingerprint <> item.fingerprint or (known.key is null and before.filter <> 'proven'))) as differs on true
    on conflict (poll_id, key) do update
      set fingerprint = excluded.fingerprint, changed_at = excluded.changed_at,
        changed_after = excluded.changed_after, changed_by = excluded.changed_by
      where poll_items.fingerprint is distinct from excluded.fingerprint
    returning key, xmax = 0 as added
  `.execute(tx.db);
  const keys = new Set(rows.map(({ key }) => key));
  return {
    fresh: orders.filter((order) => keys.has(keyOf(order))),
    added: rows.filter(({ added }) => added).length,
  };
}

/** For a poll that is finishing. Its own items stay, since the next poll is compared with them. */
export async function forgetOldItems(tx: Tx): Promise<void> {
  await tx.db
    .deleteFrom('pollItems')
    .using('polls')
    .whereRef('polls.id', '=', 'pollId')
    // A proof deletes its own listing, once it has read it.
    .where('polls.reason', '<>', 'proof')
    .where('polls.finishedAt', '<', plus(tx.now, -KEPT_FOR))
    .execute();
}

export interface ListedChange {
  code: string;
  at: Date;
  /** Set where the change is only known to lie between this and `at`. */
  after: Date | null;
}

/**
 * The first change after `time` that a recent poll shows. `margin` leaves out a change that a webhook before
 * `time` may have told of: PIED's clock may be ahead, and its listing may lag behind its webhook.
 */
export async function firstChangeAfter(
  db: Database,
  time: Date,
  margin: number,
): Promise<ListedChange | undefined> {
  const { rows } = await sql<ListedChange>`
    select key as code, coalesce(changed_by, changed_at) as at, changed_after as after from poll_items
    where case when changed_after is null then changed_at > ${plus(time, margin)}
      else changed_after >= ${time} and not exists (
        select from inbox
        where order_code = key and source = 'webhook'
          and received_at > changed_after - ${margin} * interval '1 ms') end
    order by at limit 1
  `.execute(db);
  return rows[0];
}
