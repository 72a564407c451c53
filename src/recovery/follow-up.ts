import { lastRewind } from '../calls/rewinds.ts';
import { closeCases, openCases } from '../cases/cases.ts';
import { findOpenCase } from '../cases/queries.ts';
import { ordersInDoubt, settleDoubts } from '../orders/doubt-store.ts';
import { paymentsInDoubt } from '../payments/queries.ts';
import type { Context } from '../platform/context.ts';
import { transact } from '../platform/db/transaction.ts';
import { REWIND_KEY } from './case.ts';
import { forgottenCalls } from './forgotten.ts';

/** For the sweep: all that follows the noticing of a rewind. */
export async function followRewind(ctx: Context): Promise<void> {
  const rewind = await lastRewind(ctx.db);
  if (!rewind) return;
  await announceRewind(ctx);
  await settleDoubts(ctx, rewind);
}

/** Opens the case of a rewind that has none. One that is still open gives way to it. Gives whether it did. */
export async function announceRewind(ctx: Context): Promise<boolean> {
  if ((await lastRewind(ctx.db))?.announced !== false) return false;
  return transact(ctx, async (tx) => {
    const { db } = tx;
    const rewinds = await db
      .updateTable('rewinds')
      .set({ announced: true })
      .where('announced', '=', false)
      .returningAll()
      .execute();
    const last = rewinds.toSorted((a, b) => a.id - b.id).at(-1);
    if (!last) return false;
    const earlier = await findOpenCase(db, REWIND_KEY);
    const [copyFrom = null] = [
      earlier?.details.copyFrom,
      ...rewinds.map((rewind) => rewind.copyFrom?.toISOString()),
    ]
      .filter((time) => typeof time === 'string')
      .toSorted();
    const details = {
      signs: [...new Set([...(earlier?.details.signs ?? []), ...rewinds.flatMap(({ signs }) => signs)])],
      declaredBy: last.declaredBy,
      copyFrom,
      noticedAt: last.noticedAt.toISOString(),
      orders: (await ordersInDoubt(db, 0)).total,
      payments: (await paymentsInDoubt(db, 0)).total,
      calls: (await forgottenCalls(db, copyFrom ? new Date(copyFrom) : null)).length,
    };
    await closeCases(tx, [REWIND_KEY], { quietly: true });
    await openCases(tx, [{ ...REWIND_KEY, details }]);
    return true;
  });
}
