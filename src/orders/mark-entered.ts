import { inBatches } from '../platform/batches.ts';
import type { Context } from '../platform/context.ts';
import { transact } from '../platform/db/transaction.ts';
import type { Action } from '../platform/http/route.ts';
import { ORDER_ACTIONS, whyOf } from './actions.ts';
import { APPLIES } from './offers.ts';
import type { StoredOrder } from './order.ts';
import { findOrders } from './queries.ts';
import { changeOrders, ensureOrders, lockOrders } from './store.ts';

interface Marking {
  marked: number;
  /** Of those marked, the codes that PIED has not shown. Many of them suggest a wrong column. */
  notYetSeen: number;
  alreadyDelivered: number;
  /** Codes whose call to the ERP is out, and which therefore could not be marked. */
  sending: string[];
}

/** Marks a list of orders as entered by hand. Doing so again changes nothing. */
export async function markEntered(
  ctx: Context,
  codes: readonly string[],
  action: Action,
  dryRun: boolean,
): Promise<Marking> {
  const marking: Marking = { marked: 0, notYetSeen: 0, alreadyDelivered: 0, sending: [] };
  for (const batch of inBatches(codes, 500)) {
    const before = dryRun ? await findOrders(ctx.db, batch) : await markBatch(ctx, batch, action);
    const sending = before.filter(({ state }) => state === 'sending').map(({ code }) => code);
    // Marking one that the ERP's lookup does not show is a change: it ends the search and closes the case.
    const delivered = before.filter(
      ({ state, missingSince }) => state === 'delivered' && !missingSince,
    ).length;
    marking.sending.push(...sending);
    marking.alreadyDelivered += delivered;
    marking.marked += batch.length - sending.length - delivered;
    marking.notYetSeen +=
      batch.length - before.filter(({ facts, state }) => facts || state === 'delivered').length;
  }
  return marking;
}

/** Gives the orders as they were. */
function markBatch(ctx: Context, codes: string[], action: Action): Promise<StoredOrder[]> {
  const { apply } = ORDER_ACTIONS['mark-entered'];
  return transact(ctx, async (tx) => {
    await ensureOrders(tx, codes);
    const before = await lockOrders(tx, codes);
    await changeOrders(tx, before, (order) =>
      APPLIES['mark-entered'](order) ? apply(order, whyOf('mark-entered', action), tx) : order,
    );
    return before;
  });
}
