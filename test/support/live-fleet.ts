import { startWorld } from '../../sandbox/world.ts';
import { openRuntime } from '../../src/calls/runtime.ts';
import { sweepAll } from '../../src/features.ts';
import { lastPoll } from '../../src/orders/intake/poll-store.ts';
import { startWeb } from '../../src/web/server.ts';
import { ROLE_NAMES } from '../../workers/roles.ts';
import { startWorkers } from '../../workers/start.ts';
import { clientOf } from './client.ts';
import { newDatabase } from './databases.ts';
import { eventually } from './eventually.ts';
import { install } from './installation.ts';
import { launchVigia, UP } from './processes.ts';

// Many tests leave a role out on purpose, or stop a store for as long as a busy machine takes to bring it back.
const DEFAULTS = { FLEET_STALLED_AFTER: '10m', ORDER_STUCK_AFTER: '10m' };

/**
 * A fleet with real BullMQ workers and the self-watch, on the real clock. Each role in `apart` runs as a process of
 * its own, each in `without` does not run, and the rest run in this process with web. The other options are `install`'s.
 */
export async function startLiveFleet({ apart = [], without = [], now, ...options } = {}) {
  const world = await startWorld(now);
  const { wire, log, remove, ...installed } = await install(
    { world, defaults: DEFAULTS, databaseOn: newDatabase },
    options,
  );
  const { env, sql } = installed;
  const processes = [];
  const stoppers = [];

  async function runWeb(otherEnv) {
    const own = await openRuntime(await wire(otherEnv), { log, poolSize: 6, now });
    const web = await startWeb(own);
    let stopped;
    const stop = () => (stopped ??= web.stop().then(own.close));
    stoppers.push(stop);
    return { ...clientOf(`http://127.0.0.1:${web.port}`, world), ctx: own, stop };
  }

  async function runRoles(roles, otherEnv) {
    const own = await openRuntime(await wire(otherEnv), { log, poolSize: 6, now });
    const workers = startWorkers(own, roles);
    const stop = () => workers.stop().then(own.close);
    stoppers.push(stop);
    return stop;
  }

  function spawnWorker(role) {
    const worker = launchVigia(['worker', role], env);
    processes.push(worker);
    return worker.printed(UP);
  }

  const web = await runWeb();
  const { ctx } = web;
  world.pied.webhook.register(`${web.url}/webhooks/pied`);

  async function isIdle() {
    const queues = Object.entries(ctx.queues).filter(([name]) => !['schedule', 'chores'].includes(name));
    // Twice, since a job can move from a queue not yet counted to one already counted.
    for (const [, queue] of [...queues, ...queues]) {
      if ((await queue.getJobCountByTypes('waiting', 'active', 'prioritized')) > 0) return false;
    }
    return true;
  }

  const stopRoles = await runRoles(ROLE_NAMES.filter((role) => ![...apart, ...without].includes(role)));
  await Promise.all(apart.map(spawnWorker));
  // What the first poll sees paid is the old backlog, so a test begins after it.
  if (env.PIED_API_TOKEN && without.every((role) => !['pied', 'scheduler'].includes(role))) {
    await eventually(async () => (await lastPoll(ctx.db, 'complete')) !== undefined);
  }

  return {
    ...world,
    ...installed,
    ...web,
    processes,
    runWeb,
    runRoles,
    stopRoles,
    logs: () => installed.logs() + processes.map(({ stdout }) => stdout).join(''),
    idle: () => eventually(isIdle),
    /** Lets the fleet do all that is due, so that a test can then say that something did not happen. */
    async drain() {
      await eventually(async () => (await sql("select from inbox where state = 'pending'")).length === 0);
      await sweepAll(ctx);
      await eventually(isIdle);
    },
    async stop() {
      await Promise.all([...processes.map(({ kill }) => kill()), world.stop()]);
      await Promise.all(stoppers.map((stop) => stop()));
      await remove();
    },
  };
}
