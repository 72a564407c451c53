import { sql } from 'kysely';
import type { Nudge } from '../../queues/producer.ts';
import { readFlow } from '../calls/breaker-store.ts';
import { holdCase } from '../cases/holds.ts';
import { findOpenCase } from '../cases/queries.ts';
import { inBatches, togetherOrApart } from '../platform/batches.ts';
import type { Context } from '../platform/context.ts';
import { transact } from '../platform/db/transaction.ts';
import type { Rule } from '../platform/rows/writer.ts';
import { latest, plus } from '../platform/time.ts';
import type { Order } from './order.ts';
import { review } from './state-case.ts';
import { doubtNudge, erpNudge, fetchNudge, lockAndChangeOrders, readBackNudge } from './store.ts';

// Of each kind of work, per sweep. The oldest go first, and the next sweep takes the rest.
const LIMIT = 2000;

/** Jobs for the orders whose work is due. */
export async function overdueOrders(ctx: Context): Promise<Nudge[]> {
  const now = ctx.now();
  const flow = ctx.settings.has.erp ? await readFlow(ctx.db, 'inserts', now) : 'held';
  const sendable = { open: LIMIT, probing: 1, paused: 0, held: 0 }[flow];

  const orders = ctx.db
    .selectFrom('orders')
    .select(['code', 'state', 'dueAt', 'fetchAt', 'readBackDueAt', 'doubtDueAt']);
  const due = orders.where('dueAt', '<=', now).orderBy('dueAt');
  const toSend = await due.where('state', '=', 'queued').limit(sendable).execute();
  const toAsk = await due.where('state', '<>', 'queued').limit(LIMIT).execute();
  const toReadBack = await orders
    .where('readBackDueAt', '<=', now)
    .orderBy('readBackDueAt')
    .limit(LIMIT)
    .execute();
  const inDoubt = await orders.where('doubtDueAt', '<=', now).orderBy('doubtDueAt').limit(LIMIT).execute();
  const toFetch = ctx.settings.has.orderApi
    ? await orders
        .where('fetchAt', '<=', now)
        .orderBy(sql`state = 'delivered'`)
        .orderBy('fetchAt')
        .limit(LIMIT)
        .execute()
    : [];
  return [
    ...[...toSend, ...toAsk].flatMap(erpNudge),
    ...toReadBack.flatMap(readBackNudge),
    ...inDoubt.flatMap(doubtNudge),
    ...toFetch.flatMap(fetchNudge),
  ];
}

/** Opens the cases of late and stranded orders, and lets through those that changed settings admit. */
export async function reviewOrders(ctx: Context): Promise<void> {
  const holdIsReported = (await findOpenCase(ctx.db, holdCase('dispatch'))) !== undefined;
  const codes = new Set([...(await dueForReview(ctx)), ...(await insideFences(ctx))]);
  const failures = [];
  // An order that is locked waits for the next sweep, and one whose rule fails holds up no other.
  for (const batch of inBatches([...codes], 200)) {
    const rule: Rule<Order> = (order, moment) => review(order, holdIsReported, moment);
    failures.push(
      ...(await togetherOrApart(batch, (some) =>
        transact(ctx, (tx) => lockAndChangeOrders(tx, some, rule, { skipLocked: true })),
      )),
    );
  }
  if (failures[0]) throw failures[0].error;
}

async function dueForReview({ db, settings, now }: Context): Promise<string[]> {
  const orders = db.selectFrom('orders').select('code').limit(LIMIT);
  const late = await orders
    .where('reviewAt', '<=', now())
    .where('concern', 'is', null)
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
    where state = 'captured' and paid and order_created_at >= ${latest(floor, plus(now(), -window))}
      and facts #>> '{content,claims,0,value,removed}' = 'false'
    limit ${LIMIT}
  `.execute(db);
  return rows.map(({ code }) => code);
}
