import { sql } from 'kysely';
import type { Rewind } from '../calls/rewinds.ts';
import { inBatches } from '../platform/batches.ts';
import type { Context } from '../platform/context.ts';
import type { Database } from '../platform/db/database.ts';
import { transact } from '../platform/db/transaction.ts';
import { afterPoll } from './doubt.ts';
import { oldestPending } from './inbox/queries.ts';
import { lastPoll } from './intake/poll-store.ts';
import type { StoredOrder } from './order.ts';
import { readOrders } from './queries.ts';
import { changeOrders, lockOrders } from './store.ts';

// Per sweep. Paid orders go first, and the next sweep takes the rest.
const LIMIT = 2000;

const IS_DOUBTED = sql<boolean>`doubted_at is not null and state not in ('delivered', 'dismissed')`;

// The same as `isInDoubt`.
const MATTERS = sql<boolean>`(state <> 'captured' or unsent is not distinct from 'recent')`;

/** Once the poll that follows a rewind has been merged, frees the orders that it clears and sends the others on. */
export async function settleDoubts(ctx: Context, rewind: Rewind): Promise<void> {
  const { db, settings } = ctx;
  const polledAt = rewind.polledAt ?? (await notePoll(db, rewind));
  if (!polledAt && settings.has.orderApi) return;

  const waiting = await db
    .selectFrom('orders')
    .select('code')
    .where(IS_DOUBTED)
    .where('doubtPolled', '=', false)
    .where('doubtedAt', '<=', rewind.noticedAt)
    .orderBy(MATTERS, 'desc')
    .limit(LIMIT)
    .execute();
  for (const batch of inBatches(
    waiting.map(({ code }) => code),
    200,
  )) {
    await transact(ctx, async (tx) =>
      changeOrders(tx, await lockOrders(tx, batch, { skipLocked: true }), (order) =>
        order.doubtedAt && order.doubtedAt > rewind.noticedAt ? order : afterPoll(order, polledAt),
      ),
    );
  }
}

async function notePoll(db: Database, { id, noticedAt }: Rewind): Promise<Date | undefined> {
  const poll = await lastPoll(db, 'complete');
  if (!poll?.finishedAt || poll.startedAt < noticedAt) return undefined;
  if ((await oldestPending(db, poll.finishedAt, 1)).length > 0) return undefined;
  await db
    .updateTable('rewinds')
    .set({ polledAt: poll.finishedAt })
    .where('id', '<=', id)
    .where('polledAt', 'is', null)
    .execute();
  return poll.finishedAt;
}

/** The first of them by code, and how many there are. */
export async function ordersInDoubt(
  db: Database,
  limit: number,
): Promise<{ items: StoredOrder[]; total: number }> {
  const orders = db.selectFrom('orders').where(IS_DOUBTED).where(MATTERS);
  const { total } = await orders
    .select((eb) => eb.fn.countAll<number>().as('total'))
    .executeTakeFirstOrThrow();
  return {
    items: await readOrders(db, sql`where ${IS_DOUBTED} and ${MATTERS} order by code limit ${limit}`),
    total,
  };
}
