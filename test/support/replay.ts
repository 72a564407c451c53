import { isBusinessTime } from '../../src/platform/calendar.ts';
import { HOUR, MINUTE } from '../../src/platform/time.ts';

const DEFAULTS = [
  'BUSINESS_DAYS',
  'BUSINESS_HOURS',
  'INQUIRY_GRACE',
  'ORDER_STUCK_AFTER',
  'SWEEP_INTERVAL',
  'PIED_API_BUDGET',
];

const PRODUCTION = {
  ...Object.fromEntries(DEFAULTS.map((name) => [name, ''])),
  PIED_TIMEOUT: '30s',
  ERP_TIMEOUT: '20s',
};

// Of Vigia's budget, a call takes PIED's processing time and this.
const ON_THE_WAY_MS = 5;

/** Less often than in production, which can only make Vigia later. */
function periodAt(calendar, minute, kind) {
  const isOpen = isBusinessTime(calendar, new Date(minute));
  const periods = { poll: isOpen ? MINUTE : 2 * MINUTE, watchdog: 5 * MINUTE };
  return periods[kind] ?? (isOpen ? 10 * MINUTE : HOUR);
}

/**
 * A fleet for playing hours or days of PIED's life. It has production's timings, runs its jobs stepwise, and its
 * periodic tasks on whole minutes. Each call to PIED moves the clock by `callMs`.
 */
export async function replay(start, from, { env = {}, readings = {}, callMs = 300, before = () => {} } = {}) {
  let calendar;
  const nextRuns = new Map();

  function nextRunOf({ kind, lastRun }) {
    if (nextRuns.get(kind) > lastRun) return nextRuns.get(kind);
    let minute = lastRun - (lastRun % MINUTE) + MINUTE;
    while (minute % periodAt(calendar, minute, kind) !== 0) minute += MINUTE;
    nextRuns.set(kind, minute);
    return minute;
  }

  function prepare(fleet) {
    const { pied, clock } = fleet;
    ({ calendar } = fleet.ctx.settings);
    Object.assign(pied.readings, readings);
    pied.meter.costMs = callMs;
    for (const route of [pied.pages, pied.fetches])
      route.always(() => clock.moveTo(clock.time() + (callMs && callMs + ON_THE_WAY_MS)));
    before(fleet);
  }

  const options = { at: from, env: { ...PRODUCTION, ...env }, stepwise: true, nextRunOf, before: prepare };
  const fleet = await start(options);
  return {
    ...fleet,
    at: fleet.clock.at,
    signOfLife: () => fleet.webhook({ event: 'budget.created' }),
    told: () => fleet.alerts.received.map(({ json, at: sentAt }) => ({ ...json, at: sentAt })),
  };
}
