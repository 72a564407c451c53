import type { Selectable } from 'kysely';
import type { Context } from '../../platform/context.ts';
import type { Database } from '../../platform/db/database.ts';
import type { PiedCallsTable } from '../../platform/db/tables.ts';
import { HOUR, latest, plus } from '../../platform/time.ts';

// PIED meters processing time by the hour, and answers 429 past it.

export type Purpose = PiedCallsTable['purpose'];
export type SpentCall = Pick<Selectable<PiedCallsTable>, 'purpose' | 'at' | 'costMs' | 'pausedUntil'>;

export interface NextCall {
  purpose: Purpose;
  page: number;
  /** For the fetch of a delivered order. */
  canWait?: boolean | undefined;
}

/** The part of the budget that other purposes must leave unspent, so that none can starve another. */
const RESERVED: Record<Purpose, number> = { fetch: 0.2, poll: 0.2, backfill: 0 };

/** How much of an hour's budget one purpose can have to itself. */
export function shareOf(purpose: Purpose): number {
  return 1 - Object.values(RESERVED).reduce((a, b) => a + b) + RESERVED[purpose];
}

function spentBy(calls: readonly SpentCall[]): Record<Purpose, number> {
  const spent = { fetch: 0, poll: 0, backfill: 0 };
  for (const call of calls) spent[call.purpose] += call.costMs;
  return spent;
}

/** How much of an hour's budget is left to polls, at the rate at which fetches have been spending. */
export function pollAllowance(calls: readonly SpentCall[], budget: number): number {
  return Math.max(budget - Math.max(spentBy(calls).fetch, RESERVED.fetch * budget), RESERVED.poll * budget);
}

// PIED also limits requests an hour, and does not say to how many. So looks count a quick call as an ordinary one.
export const ORDINARY_CALL_MS = 300;

// Some three pages, which fit in what a poll may borrow from fetches.
const BACKFILL_SLACK = 1 / 30;

/**
 * A backfill gets the time that polls have left unused. An outage may begin at any moment, so it waits until looks
 * at their full pace from then on would fit in every hour that has already begun. At 300 ms a page that is at most
 * 60 pages an hour, and almost none during an outage.
 */
function backfillFitsAt(calls: readonly SpentCall[], budget: number, now: Date): Date {
  const pages = calls.filter(({ purpose }) => purpose !== 'fetch');
  const allowance = pollAllowance(calls, budget);
  let spent = pages.reduce((sum, { costMs }) => sum + costMs, 0);
  const hourOfLooks = allowance * Math.min(1, Math.max(1, spent / pages.length) / ORDINARY_CALL_MS);
  let at = now;
  for (const page of pages) {
    const left = allowance + BACKFILL_SLACK * budget - spent;
    at = latest(at, plus(page.at, HOUR * (1 - Math.max(0, left) / hourOfLooks)));
    spent -= page.costMs;
  }
  return at;
}

// Looks are paced to their allowance, but an hour holds a whole number of them. So that the last is not cut off
// halfway, a poll's first pages may borrow half of what is kept for fetches.
const SHORT_POLL_PAGES = 10;

/** When a call may be made, given the last hour's calls, oldest first. */
export function nextCallAt(
  calls: readonly SpentCall[],
  { purpose, page, canWait }: NextCall,
  budget: number,
  now: Date,
): Date {
  const spent = spentBy(calls);
  const kept = purpose === 'poll' && page <= SHORT_POLL_PAGES ? budget / 2 : budget;
  const claimed = (of: Purpose): number =>
    of === purpose ? spent[of] : Math.max(spent[of], RESERVED[of] * kept);
  const free = (): number => budget - claimed('fetch') - claimed('poll') - claimed('backfill');
  // A fetch that can wait takes nothing from the looks, and leaves room for the fetches of unsent orders.
  const forFetches = RESERVED.fetch * budget;
  const fits = (): boolean => (canWait ? spent.fetch < forFetches && free() > forFetches / 2 : free() > 0);

  const from = purpose === 'backfill' ? backfillFitsAt(calls, budget, now) : now;
  let at = calls.reduce((time, { pausedUntil }) => latest(time, pausedUntil ?? time), from);
  for (const call of calls) {
    if (fits()) break;
    spent[call.purpose] -= call.costMs;
    at = latest(at, plus(call.at, HOUR));
  }
  return at;
}

/** The last hour's, oldest first. */
export function recentCalls(db: Database, now: Date): Promise<SpentCall[]> {
  return db
    .selectFrom('piedCalls')
    .select(['purpose', 'at', 'costMs', 'pausedUntil'])
    .where('at', '>', plus(now, -HOUR))
    .orderBy('at')
    .execute();
}

/** When the budget and any 429 next allow a call, if not now. */
export async function postponedUntil(
  { db, settings, now }: Context,
  call: NextCall,
): Promise<Date | undefined> {
  const time = now();
  const at = nextCallAt(await recentCalls(db, time), call, settings.pied.budget, time);
  return at > time ? at : undefined;
}

export async function forgetOldCalls({ db, now }: Context): Promise<void> {
  await db.deleteFrom('piedCalls').where('at', '<', plus(now(), -HOUR)).execute();
}
