import { sql } from 'kysely';
import { holdCase } from '../cases/holds.ts';
import { findOpenCase } from '../cases/queries.ts';
import { inBatches, togetherOrApart } from '../platform/batches.ts';
import type { Context } from '../platform/context.ts';
import { transact } from '../platform/db/transaction.ts';
import type { Rule } from '../platform/rows/writer.ts';
import { latest, plus } from '../platform/time.ts';
import { DISPATCH_HOLD } from './hold.ts';
import { oldestPending } from './inbox/queries.ts';
import type { Order } from './order.ts';
import { review } from './state-case.ts';
import { changeOrders, lockOrders } from './store.ts';

// Per sweep. The oldest go first, and the next sweep takes the rest.
const LIMIT = 2000;

/** Opens the cases of late and stranded orders, and lets through those that changed settings admit. */
export async function reviewOrders(ctx: Context): Promise<void> {
  const holdIsReported = (await findOpenCase(ctx.db, holdCase(DISPATCH_HOLD))) !== undefined;
  const codes = new Set([...(await dueForReview(ctx)), ...(await insideFences(ctx))]);
  const [unread] = codes.size > 0 ? await oldestPending(ctx.db, ctx.now(), 1) : [];
  const around = { holdIsReported, unreadSince: unread?.receivedAt };
  const failures = [];
  // An order that is locked waits for the next sweep, and one whose rule fails holds up no other.
  for (const batch of inBatches([...codes], 200)) {
    const rule: Rule<Order> = (order, moment) => review(order, around, moment);
    failures.push(
      ...(await togetherOrApart(batch, (some) =>
        transact(ctx, async (tx) => changeOrders(tx, await lockOrders(tx, some, { skipLocked: true }), rule)),
      )),
    );
  }
  if (failures[0]) throw failures[0].error;
}

async function dueForReview({ db, settings, now }: Context): Promise<string[]> {
  const orders = db.selectFrom('orders').select('code').limit(LIMIT);
  const late = await orders
    .where('reviewAt', '<=', now())
    .where('openCase', 'is', null)
    .orderBy('reviewAt')
    .execute();
  // With the token taken away, the fetch that these wait for will never be made.
  const unfetchable = settings.has.orderApi ? [] : await orders.where('fetchAt', 'is not', null).execute();
  return [...late, ...unfetchable].map(({ code }) => code);
}

async function insideFences({ db, settings, now }: Context): Promise<string[]> {
  const { floor, window } = settings.gate;
  if (!floor) return [];
  const { rows } = await sql<{ code: string }>`
    select code from orders
    where state = 'captured' and paid and erased_at is null and order_created_at >= ${latest(floor, plus(now(), -window))}
      and facts #>> '{content,claims,0,value,removed}' = 'false'
    limit ${LIMIT}
  `.execute(db);
  return rows.map(({ code }) => code);
}
