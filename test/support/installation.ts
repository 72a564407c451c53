import { wire } from '../../cli/wiring.ts';
import { startPostgres, startRedis } from '../../sandbox/stores/stores.ts';
import { migrate } from '../../src/platform/db/migrate.ts';
import { createLog } from '../../src/platform/log.ts';
import { connectTo } from './databases.ts';
import { vigia } from './processes.ts';

async function onOwnServer(log) {
  const postgres = await startPostgres();
  await migrate({ url: postgres.url }, log);
  return { ...connectTo(postgres.url, postgres.remove), postgres };
}

/**
 * What a fleet in this process runs on: a database, a Redis, a log, and settings that point at them and at `world`.
 * With no `postgresUrl` it also has a Postgres server of its own, for a test to stop.
 * `choose` stands for the wiring's choice of adapters.
 */
export async function install({ world, defaults, databaseOn }, { postgresUrl, env: overrides = {}, choose }) {
  const lines = [];
  const log = createLog('info', { write: (line) => lines.push(line) });
  const [redis, database] = await Promise.all([
    startRedis(),
    postgresUrl ? databaseOn(postgresUrl) : onOwnServer(log),
  ]);
  const env = {
    ...world.settings,
    DATABASE_URL: database.url,
    REDIS_URL: redis.url,
    PORT: '0',
    ...defaults,
    ...(typeof overrides === 'function' ? overrides(world) : overrides),
  };

  return {
    env,
    redis,
    postgres: database.postgres,
    pools: env.DATABASE_URL === database.url ? database.pools : undefined,
    log,
    /** One process's settings and adapters. */
    wire: (otherEnv) => wire({ ...env, ...otherEnv }, choose),
    sql: database.sql,
    logs: () => lines.join(''),
    alertsOf: (kind) => world.alerts.received.map(({ json }) => json).filter((alert) => alert.kind === kind),
    vigia: (...args) => vigia(args, env),
    remove: () => Promise.all([redis.stop('SIGKILL').then(redis.remove), database.remove()]),
  };
}
