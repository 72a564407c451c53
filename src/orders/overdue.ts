import { sql } from 'kysely';
import type { Nudge } from '../../queues/producer.ts';
import { findOpenCase } from '../cases/queries.ts';
import { inBatches } from '../platform/batches.ts';
import type { Context } from '../platform/context.ts';
import { latest, plus } from '../platform/time.ts';
import { transact } from '../platform/transaction.ts';
import { review } from './concern.ts';
import { HOLD_CASE, readFlow } from './flow-control.ts';
import { changeOrders, erpNudge, fetchNudge } from './store.ts';

// Of each kind of work, per sweep. The oldest go first, and the next sweep takes the rest.
const LIMIT = 2000;

/** Jobs for the orders whose work is due. */
export async function overdueOrders(ctx: Context): Promise<Nudge[]> {
  const now = ctx.now();
  const flow = ctx.settings.erp.url ? await readFlow(ctx.db, now) : 'held';
  const sendable = { open: LIMIT, probing: 1, paused: 0, held: 0 }[flow];

  const orders = ctx.db.selectFrom('orders').select(['code', 'state', 'dueAt', 'fetchAt']);
  const due = orders.where('dueAt', '<=', now).orderBy('dueAt');
  const toSend = await due.where('state', '=', 'queued').limit(sendable).execute();
  const toAsk = await due.where('state', '<>', 'queued').limit(LIMIT).execute();
  const toFetch = await orders.where('fetchAt', '<=', now).orderBy('fetchAt').limit(LIMIT).execute();
  return [...[...toSend, ...toAsk].flatMap(erpNudge), ...toFetch.flatMap(fetchNudge)];
}

/** Opens the cases of late and stranded orders, and lets through those that a newly set floor admits. */
export async function reviewOrders(ctx: Context): Promise<void> {
  const holdIsReported = (await findOpenCase(ctx.db, HOLD_CASE)) !== undefined;
  const codes = new Set([...(await dueForReview(ctx)), ...(await insideFences(ctx))]);
  for (const batch of inBatches([...codes], 200)) {
    await transact(ctx, (tx) => changeOrders(tx, batch, (order) => review(order, holdIsReported, tx)));
  }
}

async function dueForReview({ db, now }: Context): Promise<string[]> {
  const rows = await db
    .selectFrom('orders')
    .select('code')
    .where('reviewAt', '<=', now())
    .where('concern', 'is', null)
    .orderBy('reviewAt')
    .limit(LIMIT)
    .execute();
  return rows.map(({ code }) => code);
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
