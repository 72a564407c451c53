import { sql } from 'kysely';
import type { DayRange } from '../../platform/days.ts';
import type { Database } from '../../platform/db/database.ts';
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
  const { rows } = await sql<{ days: number; charges: number }>`
    select count(*) as days, coalesce(sum((sums #>> '{charged,count}')::integer), 0) as charges
    from payment_days where due_at is not null and day between ${period.from} and ${period.to}`.execute(
    ctx.db,
  );
  const { days = 0, charges = 0 } = rows[0] ?? {};
  const asStored = ctx.settings.has.acquirer && charges > SUMMED_BY_A_PAGE;
  return { ...(await readProof(ctx, period, { asStored })), daysBehind: asStored ? days : 0 };
}

/** Of all the payments' differences, explained or not. */
export async function centsOfDifferences(db: Database, { from, to }: DayRange): Promise<number> {
  const { rows } = await sql<{ cents: number }>`
    select coalesce(sum(cents), 0)::bigint as cents from unsettled_movements where day between ${from} and ${to}`.execute(
    db,
  );
  return rows[0]?.cents ?? 0;
}
