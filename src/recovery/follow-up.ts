import { closeCases, openCases } from '../cases/cases.ts';
import { findOpenCase } from '../cases/queries.ts';
import { oldestPending } from '../orders/inbox/queries.ts';
import { lastPoll } from '../orders/intake/poll-store.ts';
import { ordersInDoubt } from '../orders/queries.ts';
import { reviewUnsent } from '../orders/replay.ts';
import { paymentsInDoubt } from '../payments/queries.ts';
import type { Context } from '../platform/context.ts';
import type { Database } from '../platform/db/database.ts';
import type { Tx } from '../platform/db/transaction.ts';
import { transact } from '../platform/db/transaction.ts';
import type { Rewind } from '../platform/journal/gap.ts';
import { lastRewind } from '../platform/journal/gap.ts';
import { REWIND_KEY, type RewindDetails } from './case.ts';

/** Opens the case of a rewind. One that is still open gives way to it, and the new one tells of both. */
export async function reportRewind(
  tx: Tx,
  { copyFrom, noticedAt, isCovered }: Rewind,
  found: Pick<RewindDetails, 'signs' | 'declaredBy' | 'putBack' | 'refused' | 'unknownUntil'>,
): Promise<void> {
  const { db } = tx;
  const earlier = (await findOpenCase(db, REWIND_KEY))?.details;
  const putBack = { ...earlier?.putBack };
  for (const [kind, count] of Object.entries(found.putBack ?? {}))
    putBack[kind] = (putBack[kind] ?? 0) + count;
  const details: RewindDetails = {
    ...(earlier && !earlier.isCovered && { unknownUntil: earlier.unknownUntil ?? earlier.noticedAt }),
    ...found,
    signs: [...new Set([...(earlier?.signs ?? []), ...found.signs])],
    copyFrom:
      [earlier?.copyFrom, copyFrom?.toISOString()].filter((time) => typeof time === 'string').toSorted()[0] ??
      null,
    noticedAt: noticedAt.toISOString(),
    isCovered: isCovered && (!earlier || earlier.isCovered === true),
    putBack,
    orders: (await ordersInDoubt(tx, 0)).total,
    payments: (await paymentsInDoubt(db, 0)).total,
  };
  await closeCases(tx, [REWIND_KEY], { quietly: true });
  await openCases(tx, [{ ...REWIND_KEY, details }]);
}

/** For the sweep. Once the poll that follows a rewind has been merged, the orders go on, and a covered gap's case closes. */
export async function followRewind(ctx: Context): Promise<void> {
  const { db, settings } = ctx;
  const rewind = await lastRewind(db);
  if (!rewind || rewind.polledAt) return;
  const polledAt = settings.has.orderApi ? await mergedPollAfter(db, rewind.noticedAt) : null;
  if (polledAt === undefined) return;
  await transact(ctx, async (tx) => {
    if (polledAt) {
      await tx.db
        .updateTable('rewinds')
        .set({ polledAt })
        .where('polledAt', 'is', null)
        .where('noticedAt', '<=', rewind.noticedAt)
        .execute();
      await reviewUnsent(tx);
    }
    const details = (await findOpenCase(tx.db, REWIND_KEY))?.details;
    if (details?.isCovered && details.noticedAt === rewind.noticedAt.toISOString())
      await closeCases(tx, [REWIND_KEY]);
  });
}

/** When a poll that began after that time ended, if all that it read has been merged. */
async function mergedPollAfter(db: Database, time: Date): Promise<Date | undefined> {
  const poll = await lastPoll(db, 'complete');
  if (!poll?.finishedAt || poll.startedAt < time) return undefined;
  return (await oldestPending(db, poll.finishedAt, 1)).length > 0 ? undefined : poll.finishedAt;
}
