import { sql } from 'kysely';
import { roomUnder } from '../../calls/breaker-store.ts';
import { openEngine } from '../../calls/engine.ts';
import { Paused } from '../../calls/pause.ts';
import type { Context } from '../../platform/context.ts';
import type { Erp } from '../../ports/erp.ts';
import { BY_PRIORITY, type Room, work } from '../../work/work.ts';
import { ASK, SEND } from '../jobs.ts';
import { orderStore } from '../store.ts';
import { askAboutOrder, dispatchOrder } from './deliver.ts';
import { originalsIn } from './erp-order.ts';
import { isErpPaused } from './flow.ts';

// A pause that the ERP has asked for costs an order no try and no question. Its work stays due, and the sweep adds the
// job again afterwards. An order that waits too long opens `order-stuck`, as for any other cause.

async function roomInPause(ctx: Context): Promise<Room | undefined> {
  return (await isErpPaused(ctx)) ? { limit: 0 } : undefined;
}

function leaveIfPaused(error: unknown): void {
  if (!(error instanceof Paused)) throw error;
}

export const sendingOrders = work({
  ...SEND,
  isOn: ({ has }) => has.erp,
  rows: sql`
    select subject as code, due_at, tries > 0 as is_failing from calls where kind = 'insert' and state = 'due'
    union all select code, null, true from orders where state = 'rejected'`,
  room: async (ctx) => (await roomInPause(ctx)) ?? roomUnder(ctx, 'inserts'),
  run: (ctx, { code }) =>
    dispatchOrder(openEngine(ctx, orderStore(ctx)), ctx.systems.erp as Erp, code, originalsIn(ctx)).catch(
      leaveIfPaused,
    ),
});

/** It is on even with no ERP, since an order that was being sent must reach a person. */
export const askingAboutOrders = work({
  ...ASK,
  rows: sql`
    select code, due_at, (orders.state = 'delivered')::integer as priority, orders.state = 'escalated' as is_failing
    from calls join orders on code = subject where kind = 'insert' and calls.state in ('out', 'asking')`,
  orderBy: BY_PRIORITY,
  room: roomInPause,
  run: (ctx, { code }) =>
    askAboutOrder(openEngine(ctx, orderStore(ctx)), ctx.systems.erp, code).catch(leaveIfPaused),
});
