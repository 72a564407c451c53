import type { Context } from '../platform/context.ts';
import { plus } from '../platform/time.ts';
import { transact } from '../platform/transaction.ts';
import { closeCases, openCaseOnce } from './cases.ts';

/** Keeps a case open for as long as the oldest thing in a line has waited too long. */
export function reportLateness(
  ctx: Context,
  key: { kind: 'inbox-stuck' | 'shop-unreachable'; subject: string },
  waitingSince: Date | undefined,
  answer: string | null = null,
): Promise<void> {
  return transact(ctx, (tx) => {
    if (!waitingSince || plus(waitingSince, tx.settings.stuckAfter) > tx.now) return closeCases(tx, [key]);
    const details = { since: waitingSince.toISOString(), answer };
    return openCaseOnce(tx, { ...key, details }, waitingSince);
  });
}
