import { sql } from 'kysely';
import { openRowReplay } from '../calls/row-replay.ts';
import { inBatches } from '../platform/batches.ts';
import type { Tx } from '../platform/db/transaction.ts';
import type { Entry } from '../platform/journal/entry.ts';
import type { RowEntry } from '../platform/rows/images.ts';
import type { Features, Replay } from '../ports/feature.ts';
import type { OrderImage } from './image.ts';
import { putBackOrder } from './image.ts';
import { newOrder, withNoSteps } from './order.ts';
import { changeOrders, lockOrders, ORDERS } from './store.ts';

export const ordersReplay: Replay = { kinds: ['order'], putBack, finish: reviewUnsent };

async function putBack(tx: Tx, entries: readonly Entry[], features: Features): Promise<void> {
  const replay = await openRowReplay(tx, ORDERS, entries, features);
  for (const entry of entries) {
    const { image } = entry.data as RowEntry<OrderImage>;
    const blank = withNoSteps(newOrder(entry.subject, image.firstSeenAt));
    replay.take(entry, blank, (stored) => putBackOrder(stored, image));
  }
  await replay.write({
    writesBeside: ORDERS.writesBeside,
    callChangesOf: ({ before, after }) => [[before.call, after.call]],
  });
}

/** Applies the usual rules to each order that is on its way to the ERP, once a gap has been noticed or polled. */
export async function reviewUnsent(tx: Tx): Promise<void> {
  const { rows } = await sql<{ code: string }>`
    select code from orders where state in ('queued', 'sending', 'ambiguous', 'escalated', 'rejected')
    union select code from orders where unsent = 'recent' order by code`.execute(tx.db);
  const codes = rows.map(({ code }) => code);
  for (const some of inBatches(codes, 200))
    await changeOrders(tx, await lockOrders(tx, some), (order) => order);
}
