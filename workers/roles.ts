import type { QueueName, RoleName } from '../queues/names.ts';
import { WORK } from '../src/features.ts';
import type { Runtime } from '../src/ports/runtime.ts';

/** To Postgres. With web's five, one process of each role stays within 20. */
const CONNECTIONS: Record<RoleName, number> = {
  normalize: 1,
  upsert: 2,
  dispatch: 3,
  pied: 1,
  payments: 3,
  scheduler: 3,
};

export const ROLE_NAMES = Object.keys(CONNECTIONS) as RoleName[];

export function poolFor(roles: readonly RoleName[]): { poolSize: number } {
  const wanted = roles.reduce((sum, role) => sum + CONNECTIONS[role], 0);
  return { poolSize: Math.min(8, wanted) };
}

interface Pace {
  /** Jobs at once, in each process. */
  concurrency: number;
  /** BullMQ's own limiter: a coarse cap on jobs across the fleet. Calls have their exact limit elsewhere. */
  jobsPerSecond?: number | undefined;
}

export function paceOf({ settings, systems: { acquirer, alertChannels } }: Runtime): Record<QueueName, Pace> {
  const batches = { concurrency: 2, jobsPerSecond: settings.batchRateLimit };
  // Twice the calls allowed, since many jobs find nothing to do.
  const erp = { concurrency: settings.erp.concurrency, jobsPerSecond: 2 * settings.erp.rateLimit };
  const queriesPerSecond = acquirer?.limits.query.perSecond ?? 1;
  return {
    spool: { concurrency: 1 },
    normalize: batches,
    upsert: batches,
    dispatch: erp,
    'erp-inquire': erp,
    // The fleet makes one call to PIED at a time. A poll's job waits behind the fetches already there, and no others.
    pied: { concurrency: 1 },
    authorize: { concurrency: acquirer?.concurrency ?? 1 },
    // A warehouse may capture a day's orders at once, and that must not crowd out the checkout.
    capture: { concurrency: 5 },
    // Enough for one process to fill the limit. More would wait at the limiter, where priorities do not count.
    'cielo-inquire': { concurrency: Math.min(queriesPerSecond, 20), jobsPerSecond: 5 * queriesPerSecond },
    // Each void is followed by queries, so more than their limit would only queue up behind it.
    refund: { concurrency: 5, jobsPerSecond: queriesPerSecond },
    schedule: { concurrency: WORK.filter(({ every }) => every).length },
    chores: { concurrency: 1 },
    // One for each channel and for the shop, so that a dead one delays no other.
    notify: { concurrency: Math.max(5, alertChannels.length + 1) },
  };
}
