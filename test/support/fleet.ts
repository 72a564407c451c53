import { wire } from '../../cli/wiring.ts';
import { startPostgres, startRedis } from '../../sandbox/stores/stores.ts';
import { startWorld } from '../../sandbox/world.ts';
import { openRuntime } from '../../src/calls/runtime.ts';
import { sweepAll } from '../../src/features.ts';
import { lastPoll } from '../../src/orders/intake/poll-store.ts';
import { migrate } from '../../src/platform/db/migrate.ts';
import { createLog } from '../../src/platform/log.ts';
import { startWeb } from '../../src/web/server.ts';
import { ROLE_NAMES } from '../../workers/roles.ts';
import { startWorkers } from '../../workers/start.ts';
import { clientOf } from './client.ts';
import { createDatabase, query } from './databases.ts';
import { eventually } from './eventually.ts';
import { launchVigia, UP, vigia } from './processes.ts';

/**
 * A whole fleet, with a database, a Redis and a simulated world of its own. Each role in `apart` runs
 * as a process of its own, each in `without` does not run, and the rest run in this process with web.
 * With no `postgresUrl` it also has a Postgres server of its own, for a test to stop.
 * `choose` stands for the wiring's choice of adapters, in this process.
 */
export async function startFleet({
  postgresUrl,
  env: overrides = {},
  apart = [],
  without = [],
  now,
  choose,
} = {}) {
  const [world, redis, postgres] = await Promise.all([
    startWorld(now),
    startRedis(),
    postgresUrl ? undefined : startPostgres(),
  ]);
  const databaseUrl = postgres?.url ?? (await createDatabase(postgresUrl));
  const env = {
    ...world.settings,
    DATABASE_URL: databaseUrl,
    REDIS_URL: redis.url,
    PORT: '0',
    // Many tests leave a role out on purpose.
    FLEET_STALLED_AFTER: '10m',
    ...(typeof overrides === 'function' ? overrides(world) : overrides),
  };
  const wiring = await wire(env, choose);
  const lines = [];
  const log = createLog('info', { write: (line) => lines.push(line) });
  if (postgres) await migrate(wiring.settings.database, log);

  const ctx = await openRuntime(wiring, { log, poolSize: 6, now });
  const web = await startWeb(ctx);
  const url = `http://127.0.0.1:${web.port}`;
  world.pied.webhook.register(`${url}/webhooks/pied`);

  const processes = [];
  const stoppers = [];

  function spawnWorker(...roles) {
    const worker = launchVigia(['worker', ...roles], env);
    processes.push(worker);
    return worker.printed(UP);
  }

  /** Runs roles in this process, under other settings if need be. Gives the function that stops them. */
  async function runRoles(roles, otherEnv = {}) {
    const own = await openRuntime(await wire({ ...env, ...otherEnv }, choose), {
      log,
      poolSize: 6,
      byKey: true,
      now,
    });
    const workers = startWorkers(own, roles);
    const stop = () => workers.stop().then(own.close);
    stoppers.push(stop);
    return stop;
  }

  async function isIdle() {
    const queues = Object.entries(ctx.queues).filter(([name]) => !['schedule', 'chores'].includes(name));
    // Twice, since a job can move from a queue not yet counted to one already counted.
    for (const [, queue] of [...queues, ...queues]) {
      if ((await queue.getJobCountByTypes('waiting', 'active', 'prioritized')) > 0) return false;
    }
    return true;
  }

  const stopRoles = await runRoles(ROLE_NAMES.filter((role) => ![...apart, ...without].includes(role)));
  await Promise.all(apart.map((role) => spawnWorker(role)));
  // What the first poll sees paid is the old backlog, so a test begins after it.
  if (env.PIED_API_TOKEN && without.every((role) => !['pied', 'scheduler'].includes(role))) {
    await eventually(async () => (await lastPoll(ctx.db, 'complete')) !== undefined);
  }

  return {
    ...world,
    ...clientOf(url, world),
    env,
    ctx,
    redis,
    postgres,
    processes,
    runRoles,
    atStop: (stop) => stoppers.push(stop),
    stopRoles,
    sql: (text, ...values) => query(databaseUrl, text, values),
    logs: () => lines.join('') + processes.map(({ stdout }) => stdout).join(''),
    alertsOf: (kind) => world.alerts.received.map(({ json }) => json).filter((alert) => alert.kind === kind),
    vigia: (...args) => vigia(args, env),
    idle: () => eventually(isIdle),
    /** Lets the fleet do all that is due, so that a test can then say that something did not happen. */
    async drain() {
      await eventually(
        async () => (await query(databaseUrl, "select from inbox where state = 'pending'")).length === 0,
      );
      await sweepAll(ctx);
      await eventually(isIdle);
    },
    async stop() {
      await Promise.all([...processes.map(({ kill }) => kill()), world.stop()]);
      await Promise.all([...stoppers.map((stop) => stop()), web.stop()]);
      await ctx.close();
      await Promise.all([redis.remove(), postgres?.remove()]);
    },
  };
}
