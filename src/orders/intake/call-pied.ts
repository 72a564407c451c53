import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import type { BreakerSpec } from '../../calls/breaker-store.ts';
import { deadlineIn } from '../../calls/http.ts';
import { ALWAYS, type Condition, type Write, writeTogether } from '../../platform/db/rows.ts';
import { HOUR, msBetween, plus, SECOND } from '../../platform/time.ts';
import type { Listing, ListQuery, OrderApi } from '../../ports/order-source.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { type NextCall, nextCallAt, type SpentCall } from './budget.ts';

// Every call to PIED goes through here. A call's cost is known only when it ends, so the fleet makes one
// at a time: a worker takes the turn, checks the budget, calls, and gives the turn back as it charges the call.

/** Fetches are never slowed, since the budget already spaces them. A poll that fails has a case of its own. */
export const FETCH_BREAKER: BreakerSpec = { name: 'fetches' };

interface PiedCall {
  beganAt: Date;
  listing: Listing;
  costMs: number;
  /** Charges the budget and gives the turn back. The caller must write it, beside what it stores or alone. */
  charge: (onlyIf?: Condition) => Write[];
}

// A call that hangs is mostly the network's time. Charging it whole would black out the next hour.
const MAX_FAILURE_COST = SECOND;

const TURN_RETRY_MS = 50;

type PiedCaller = Pick<Runtime, 'db' | 'settings' | 'http' | 'now' | 'stopping'>;

/** Calls PIED, or says until when the budget or a 429 forbids it. */
export async function callPied(
  ctx: PiedCaller,
  api: OrderApi,
  { purpose, canWait }: Omit<NextCall, 'page'>,
  query: ListQuery,
): Promise<PiedCall | { postponedUntil: Date }> {
  const { settings } = ctx;
  const { turn, calls } = await takeTurn(ctx, api.timeout);
  const giveBack = (onlyIf: Condition): Write =>
    sql`update pied_lock set taken_until = null where turn = ${turn} and ${onlyIf}`;

  const beganAt = ctx.now();
  const allowedAt = nextCallAt(calls, { purpose, canWait, page: query.page }, settings.pied.budget, beganAt);
  if (allowedAt > beganAt) {
    await writeTogether(ctx.db, [giveBack(ALWAYS)]);
    return { postponedUntil: allowedAt };
  }

  const listing = await api.list((request) => ctx.http.call(request, deadlineIn(api.timeout)), query);
  const at = ctx.now();
  // Bounded, since the clock may be set while the call is out.
  const elapsed = Math.min(Math.max(0, msBetween(beganAt, at)), api.timeout);
  const costMs = listing.kind === 'page' ? elapsed : Math.min(elapsed, MAX_FAILURE_COST);
  // A 429 pauses every purpose.
  const pausedUntil =
    listing.kind === 'throttled' ? plus(at, listing.waitMs ?? settings.timings.intake.throttled) : null;
  const charge = (onlyIf = ALWAYS): Write[] => [
    sql`insert into pied_calls (purpose, at, cost_ms, paused_until) select ${purpose}, ${at}, ${costMs}, ${pausedUntil} where ${onlyIf}`,
    giveBack(onlyIf),
  ];
  return { beganAt, listing, costMs, charge };
}

/** Waits for the turn, and gives it with the last hour's calls, oldest first. */
async function takeTurn(
  { db, now, stopping }: PiedCaller,
  timeout: number,
): Promise<{ turn: number; calls: SpentCall[] }> {
  for (;;) {
    // The calls are read as they stood when the statement began, so the turn must not have passed since then.
    const { rows } = await sql<{ turn: number } & (SpentCall | { at: null })>`
      with taken as (
        update pied_lock set turn = turn + 1, taken_until = ${plus(now(), timeout + 2 * SECOND)}
        where coalesce(taken_until <= ${now()}, true) and turn = (select turn from pied_lock)
        returning turn)
      select turn, purpose, at, cost_ms, paused_until
      from taken left join pied_calls on at > ${plus(now(), -HOUR)} order by at
    `.execute(db);
    if (rows[0]) return { turn: rows[0].turn, calls: rows.filter((row) => row.at !== null) };
    await sleep(TURN_RETRY_MS, undefined, { signal: stopping.signal });
  }
}
