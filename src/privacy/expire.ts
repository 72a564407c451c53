import { sql } from 'kysely';
import { EVERYONE } from '../orders/erased.ts';
import { lockForErasure } from '../orders/inbox/erased-events.ts';
import { firstIdAt } from '../orders/inbox/events.ts';
import { IS_DEALT_WITH } from '../orders/inbox/reprocess.ts';
import { SHOP_CHANNEL } from '../payments/shop-events.ts';
import type { Context } from '../platform/context.ts';
import type { Condition } from '../platform/db/rows.ts';
import { transact } from '../platform/db/transaction.ts';
import { eraseOrders, erasePayments } from './erase-records.ts';

const BATCH = 200;

// Of each kind, in one run. Chores take turns, and a statement must not wait behind years of orders.
const BATCHES = 25;

// An unpaid order gets no history while it is haggled over in PIED.
const CHANGED_IN_PIED_AT = sql`to_timestamp((facts #>> '{content,claims,0,version}')::float8 / 1000)`;

/** Erases the orders and payments to which nothing has happened since `cutoff`. Gives whether more may be left. */
export async function expirePersonalData(ctx: Context, cutoff: Date): Promise<boolean> {
  const isAtRest = (subject: Condition): Condition => sql`
    not exists (select from history where subject = ${subject} and at >= ${cutoff} offset 0)
    and not exists (select from cases where subject = ${subject} collate "default" and status = 'open' offset 0)`;
  const orders = await expire(
    ctx,
    (tx, codes, options) => eraseOrders(tx, codes, EVERYONE, [], options),
    (passed) => sql`
      select code as key from orders
      where (erased_at is null or kept_party is not null)
        and (state in ('delivered', 'dismissed') or state = 'captured' and not paid and ${CHANGED_IN_PIED_AT} < ${cutoff})
        and first_seen_at < ${cutoff} and not exists (select from calls where subject = code and calls.state = 'asking')
        and code <> all(${passed}::text[]) and ${isAtRest(sql`code`)}
      order by first_seen_at`,
  );
  const payments = await expire(
    ctx,
    erasePayments,
    (passed) => sql`
      select id as key from payments
      where erased_at is null and state in ('confirmed', 'declined', 'cancelled', 'refunded') and accepted_at < ${cutoff}
        and open_case is null and id <> all(${passed}::uuid[]) and ${isAtRest(sql`payments.id::text`)}
        and not exists (
          select from outbox where channel = ${SHOP_CHANNEL} and topic = payments.id::text and sent_at is null offset 0)
      order by accepted_at`,
  );
  const events = await expireUnreadableEvents(ctx, cutoff);
  if (orders + payments > 0) ctx.log.info({ orders, payments }, 'erased old personal data');
  return Math.max(orders, payments, events) === BATCHES * BATCH;
}

/** Gives how many it erased. One that is locked, or has not ended after all, is passed over until the next run. */
async function expire(
  ctx: Context,
  erase: typeof erasePayments,
  dueWithout: (passed: string[]) => Condition,
): Promise<number> {
  const passed: string[] = [];
  let count = 0;
  while (count < BATCHES * BATCH) {
    ctx.stopping.signal.throwIfAborted();
    const limit = Math.min(BATCH, BATCHES * BATCH - count);
    const { rows } = await sql<{ key: string }>`${dueWithout(passed)} limit ${limit}`.execute(ctx.db);
    const keys = rows.map(({ key }) => key);
    if (keys.length === 0) break;
    const erased = await transact(ctx, async (tx) => {
      await lockForErasure(tx);
      return erase(tx, keys, { skipLocked: true });
    });
    passed.push(...keys.filter((key) => !erased.includes(key)));
    count += erased.length;
  }
  return count;
}

/** An unreadable event belongs to no order, so it goes by its own age once it is dealt with. */
async function expireUnreadableEvents({ db }: Context, cutoff: Date): Promise<number> {
  const { numAffectedRows } = await sql`
    update inbox set body = '' where id = any(array(
      select id from inbox
      where id < ${firstIdAt(cutoff)} and state = 'unreadable' and octet_length(body) > 0
        and ${IS_DEALT_WITH}
      limit ${BATCHES * BATCH}))
  `.execute(db);
  return Number(numAffectedRows);
}
