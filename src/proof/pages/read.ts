import { countDaysToSum } from '../../payments/movements/queries.ts';
import type { DayRange } from '../../platform/days.ts';
import type { Runtime } from '../../ports/runtime.ts';
import type { Proof } from '../proof.ts';
import { readProof } from '../proof.ts';

// A page adds up this many charges itself. For more it shows the stored sums, and leaves the work to a worker.
const SUMMED_BY_A_PAGE = 20_000;

/** `daysBehind` counts the days whose sums are shown as they were before a change. */
export async function readShownProof(
  ctx: Runtime,
  period: DayRange,
): Promise<Proof & { daysBehind: number }> {
  const { days, charges } = await countDaysToSum(ctx.db, period);
  const asStored = ctx.settings.has.acquirer && charges > SUMMED_BY_A_PAGE;
  return { ...(await readProof(ctx, period, { asStored })), daysBehind: asStored ? days : 0 };
}
