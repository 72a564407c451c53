import type { Context } from '../platform/context.ts';
import { transact } from '../platform/db/transaction.ts';
import type { Message } from '../platform/message.ts';
import { plus } from '../platform/time.ts';
import type { CaseKey } from './kind.ts';
import { endCases, keepCaseOpen, owedSince, unendedCases } from './lasting.ts';
import type { Case } from './queries.ts';

/** The details of a case about the oldest thing in a line. */
export interface Lateness {
  since: string;
  answer: Message | null;
}

interface Options<Details extends Lateness> {
  limit?: number;
  /** For a case of the same kind that was opened for another cause. */
  isKept?: (open: Case<Details>) => boolean;
}

/** Keeps a case open for as long as the oldest thing in a line has waited too long. */
export function reportLateness<Details extends Lateness>(
  ctx: Context,
  key: CaseKey<Details>,
  waitingSince: Date | undefined,
  answer: Message | null = null,
  { limit = ctx.settings.timings.stuckAfter, isKept = () => false }: Options<Details> = {},
): Promise<void> {
  return transact(ctx, async (tx) => {
    if (!waitingSince || plus(waitingSince, limit) > tx.now) {
      const unended = await unendedCases(tx.db, key, owedSince(tx.now));
      return endCases(
        tx,
        unended.filter((found) => !isKept(found)),
      );
    }
    const details = { since: waitingSince.toISOString(), answer };
    return keepCaseOpen<Lateness>(tx, { ...key, details }, waitingSince);
  });
}
