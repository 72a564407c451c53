import { WORK } from '../../src/features.ts';
import { isBusinessTime } from '../../src/platform/calendar.ts';
import { openDatabase } from '../../src/platform/db/database.ts';
import { Stuck } from '../../src/platform/stuck.ts';
import { HOUR, MINUTE } from '../../src/platform/time.ts';
import { tickNudge } from '../../src/work/periodic.ts';
import { runJob } from '../../src/work/work.ts';
import { ROLE_NAMES } from '../../workers/roles.ts';

export const saoPaulo = (time) => (typeof time === 'string' ? new Date(`${time}-03:00`) : new Date(time));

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
  // These two go by the real clock.
  ERP_RATE_LIMIT: '10000',
  FLEET_STALLED_AFTER: '1d',
};

// Of Vigia's budget, a call takes PIED's processing time and this.
const ON_THE_WAY_MS = 5;

/**
 * A fleet with production's timings on a clock that the test moves. Web, Postgres, the simulators and each role's
 * handlers are real. A list of jobs in the order of their times stands in for BullMQ, and the periodic jobs run less
 * often than in production, which can only make Vigia later. Each call to PIED moves the clock by `callMs`.
 */
export async function replay(start, from, { env = {}, readings = {}, callMs = 300, before = () => {} } = {}) {
  let time = saoPaulo(from).getTime();
  const now = () => new Date(time);
  const fleet = await start({ now, without: ROLE_NAMES, env: { ...PRODUCTION, ...env } });
  const { ctx, pied } = fleet;

  Object.assign(pied.readings, readings);
  pied.meter.costMs = callMs;
  for (const route of [pied.pages, pied.fetches])
    route.always(() => {
      time += callMs && callMs + ON_THE_WAY_MS;
    });

  const agenda = [];
  function at(when, run, id) {
    if (id && agenda.some((entry) => entry.id === id)) return;
    const index = agenda.findLastIndex((entry) => entry.when <= when);
    agenda.splice(index + 1, 0, { when, run, id });
  }

  function nudge(nudges) {
    for (const { queue, name, data, dueAt } of nudges) {
      const run = () => runJob(workers, WORK, queue, data).catch(unlessStuck);
      at(Math.max(time, dueAt ?? time), run, `${queue} ${name} ${dueAt?.getTime()}`);
    }
    return true;
  }
  Object.assign(ctx, { nudge, addNudges: nudge });
  const upsert = Object.assign(Object.create(ctx.queues.upsert), {
    add: (name, data) => nudge([{ queue: 'upsert', name, data }]),
  });
  const db = openDatabase(ctx.settings.database, ctx.log, { size: 2, byKey: true });
  fleet.atStop(() => db.destroy());
  const workers = { ...ctx, db, queues: { ...ctx.queues, upsert } };

  function tick(minute) {
    const isOpen = isBusinessTime(ctx.settings.calendar, new Date(minute));
    const every = {
      poll: isOpen ? MINUTE : 2 * MINUTE,
      watchdog: 5 * MINUTE,
      sweep: isOpen ? 10 * MINUTE : HOUR,
    };
    nudge(Object.keys(every).flatMap((name) => (minute % every[name] === 0 ? tickNudge(name) : [])));
    at(minute + MINUTE, () => tick(minute + MINUTE));
  }

  /** Runs all that is due until then. */
  async function advanceTo(to) {
    const end = saoPaulo(to).getTime();
    while (agenda[0]?.when <= Math.max(end, time)) {
      const { when, run } = agenda.shift();
      time = Math.max(time, when);
      await run();
    }
    time = Math.max(time, end);
  }

  before(fleet);
  nudge([tickNudge('watchdog'), tickNudge('poll')]);
  tick(Math.ceil(time / MINUTE) * MINUTE);
  await advanceTo(time);
  return {
    ...fleet,
    now,
    at,
    advanceTo,
    /** Moves the clock with nothing running. */
    async skipTo(to) {
      await advanceTo(time);
      time = saoPaulo(to).getTime();
      agenda.length = 0;
      tick(Math.ceil(time / MINUTE) * MINUTE);
    },
    signOfLife: () => fleet.webhook({ event: 'budget.created' }),
    told: () => fleet.alerts.received.map(({ json, at: sentAt }) => ({ ...json, at: sentAt })),
  };
}

function unlessStuck(error) {
  if (!(error instanceof Stuck)) throw error;
}
