import { randomUUID } from 'node:crypto';
import { startWorld } from '../../sandbox/world.ts';
import { sweepAll } from '../../src/features.ts';
import { SECOND } from '../../src/platform/time.ts';
import { startWeb } from '../../src/web/server.ts';
import { markStopped, writeReport } from '../../src/work/processes.ts';
import { ROLE_NAMES } from '../../workers/roles.ts';
import { watchActivity } from './activity.ts';
import { createAgenda } from './agenda.ts';
import { clientOf } from './client.ts';
import { createClock, saoPaulo } from './clock.ts';
import { onClock, openClockRuntime } from './clock-runtime.ts';
import { install } from './installation.ts';
import { usedDatabase } from './used-databases.ts';
import { createWaits } from './waits.ts';

// The limiter goes by Redis's clock, where a minute of calls would fall into one second.
const DEFAULTS = { ERP_RATE_LIMIT: '100000', CIELO_QUERY_RATE_LIMIT: '100000' };

const noSelfWatch = () => ({ stop() {} });

/**
 * A fleet on a clock that the test moves. Web, the handlers, Postgres, Redis and the simulators are real. An agenda
 * stands in for BullMQ, and there is no self-watch. Jobs run as soon as they are due, and time passes only in a wait.
 *
 * - `at` is the time at which it starts, and each role in `without` does not run.
 * - A job that throws anything but `Stuck` fails the next wait, unless `jobsMayFail`.
 * - With `stepwise`, jobs run one at a time and only during a wait, so that a story has the same times in every run.
 * - `before` gets the fleet before its first job. The other options are those of `install` and `createWaits`.
 */
export async function startFleet({ at = new Date(), without = [], stepwise, before, ...options } = {}) {
  const clock = createClock(saoPaulo(at));
  // Each job, request and deed of a simulator takes a millisecond, so that no two happen at one instant.
  function tick() {
    if (!stepwise) clock.moveTo(clock.time() + 1);
    return clock.now();
  }
  const activity = watchActivity(clock);
  const agenda = createAgenda(clock, activity, { stepwise, onJob: tick });
  const parts = { clock, activity, agenda };

  const world = await startWorld(tick, activity.hold);
  world.cielo.queryLimit = Infinity;
  const { wire, log, pools, remove, ...installed } = await install(
    { world, defaults: DEFAULTS, databaseOn: usedDatabase },
    options,
  );
  const sql = (text, ...values) => installed.sql(onClock(text, clock), ...values);
  const wiring = await wire();
  const { advanceTo, until } = createWaits(parts, wiring.settings, options);
  const advance = (ms) => advanceTo(clock.time() + ms);
  const stoppers = [];

  async function runWeb(otherEnv) {
    const ctx = await openClockRuntime(
      otherEnv ? await wire(otherEnv) : wiring,
      { log, db: pools?.web },
      parts,
    );
    ctx.http = activity.watchCalls(ctx.http);
    const web = await startWeb(ctx, noSelfWatch);
    let stopped;
    const stop = () => (stopped ??= web.stop().then(ctx.close));
    stoppers.push(stop);
    return { ...clientOf(`http://127.0.0.1:${web.port}`, world, { until, onRequest: tick }), ctx, stop };
  }

  /** Runs roles, under other settings if need be. Gives the function that stops them, once their jobs have ended. */
  async function runRoles(roles, otherEnv) {
    const ctx = await openClockRuntime(await wire(otherEnv), { log, db: pools?.workers }, parts);
    const id = await reportForGood(ctx, roles);
    const worker = agenda.addWorker(ctx, roles);
    function takeNoMore() {
      agenda.removeWorker(worker);
      ctx.stopping.abort();
    }
    stoppers.push(async () => {
      takeNoMore();
      await Promise.all(worker.jobs);
      await ctx.close();
    });
    return async () => {
      takeNoMore();
      await until(() => worker.jobs.size === 0);
      await markStopped(ctx.db, id);
    };
  }

  const web = await runWeb();
  world.pied.webhook.register(`${web.url}/webhooks/pied`);
  const idle = () => until(() => activity.running().length === 0);

  const fleet = {
    ...world,
    ...installed,
    ...web,
    sql,
    runWeb,
    runRoles,
    stopRoles: await runRoles(ROLE_NAMES.filter((role) => !without.includes(role))),
    clock,
    now: clock.now,
    ago: (ms) => new Date(clock.time() - ms).toISOString(),
    advance,
    advanceTo: (time) => advanceTo(saoPaulo(time).getTime()),
    /** Moves the clock with nothing running on the way. What falls due meanwhile runs in the next wait. */
    async skipTo(time) {
      await advance(0);
      clock.moveTo(saoPaulo(time).getTime());
    },
    skip: (ms) => fleet.skipTo(clock.time() + ms),
    /** Adds a job that nothing asked for, as a repeat or Bull Board would, and lets it run. */
    async runJob(queue, data) {
      agenda.add([{ queue, name: randomUUID(), data }]);
      await advance(0);
    },
    /** Lets time pass until no job is running. */
    idle,
    /** Lets the fleet do all that is due in the next moment, so that a test can then say that something did not happen. */
    async drain() {
      await until(async () => (await sql("select from inbox where state = 'pending'")).length === 0);
      await advance(SECOND / 4);
      await sweepAll(web.ctx);
      await idle();
    },
    async stop() {
      await Promise.all([world.stop(), ...stoppers.map((stop) => stop())]);
      await activity.comesToRest();
      await remove();
    },
  };

  before?.(fleet);
  // What the first poll sees paid is the old backlog, so a test begins after it.
  await advance(0);
  return fleet;
}

/** With no self-watch to keep it fresh, a process's row says that it was seen in a far future. */
async function reportForGood({ db, settings }, roles) {
  const id = randomUUID();
  const health = { lastJobAt: null, redisProblem: null, clockSkewMs: 0, droppedLogLines: 0 };
  await writeReport(db, { id, roles, release: settings.release, host: 'test', ...health });
  await db.updateTable('processes').set({ seenAt: '2999-01-01' }).where('id', '=', id).execute();
  return id;
}
