import type { Selectable } from 'kysely';
import type { Context } from '../../platform/context.ts';
import type { PiedCallsTable } from '../../platform/db/tables.ts';
import { HOUR, latest, plus } from '../../platform/time.ts';

// PIED meters processing time by the hour, and answers 429 past it.

export type Purpose = PiedCallsTable['purpose'];
export type SpentCall = Pick<Selectable<PiedCallsTable>, 'purpose' | 'at' | 'costMs' | 'pausedUntil'>;

/** The part of the budget that other purposes must leave unspent, so that none can starve another. */
const RESERVED: Record<Purpose, number> = { fetch: 0.2, poll: 0.2, backfill: 0 };

/** How much of an hour's budget one purpose can have to itself. */
export function shareOf(purpose: Purpose): number {
  return 1 - Object.values(RESERVED).reduce((a, b) => a + b) + RESERVED[purpose];
}

/** When `purpose` may next call, given the last hour's calls, oldest first. */
export function nextCallAt(calls: readonly SpentCall[], purpose: Purpose, budget: number, now: Date): Date {
  const spent = { fetch: 0, poll: 0, backfill: 0 };
  for (const call of calls) spent[call.purpose] += call.costMs;
  const claimed = (of: Purpose): number =>
    of === purpose ? spent[of] : Math.max(spent[of], RESERVED[of] * budget);

  let at = calls.reduce((time, { pausedUntil }) => latest(time, pausedUntil ?? time), now);
  for (const call of calls) {
    if (claimed('fetch') + claimed('poll') + claimed('backfill') < budget) break;
    spent[call.purpose] -= call.costMs;
    at = latest(at, plus(call.at, HOUR));
  }
  return at;
}

/** When the budget and any 429 next allow a call, if not now. */
export async function postponedUntil(
  { db, settings, now }: Context,
  purpose: Purpose,
): Promise<Date | undefined> {
  const time = now();
  const calls = await db
    .selectFrom('piedCalls')
    .select(['purpose', 'at', 'costMs', 'pausedUntil'])
    .where('at', '>', plus(time, -HOUR))
    .orderBy('at')
    .execute();
  const at = nextCallAt(calls, purpose, settings.pied.budget, time);
  return at > time ? at : undefined;
}

export async function forgetOldCalls({ db, now }: Context): Promise<void> {
  await db.deleteFrom('piedCalls').where('at', '<', plus(now(), -HOUR)).execute();
}
