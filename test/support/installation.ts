import pg from 'pg';
import { wire } from '../../cli/wiring.ts';
import { startPostgres, startRedis } from '../../sandbox/stores/stores.ts';
import { migrate } from '../../src/platform/db/migrate.ts';
import { createLog } from '../../src/platform/log.ts';
import { createDatabase, dropDatabase } from './databases.ts';
import { vigia } from './processes.ts';

/**
 * What a fleet in this process runs on: a database, a Redis, a log, and settings that point at them and at `world`.
 * With no `postgresUrl` it also has a Postgres server of its own, for a test to stop.
 */
export async function install(world, defaults, { postgresUrl, env: overrides = {}, choose }) {
  const [redis, postgres, database] = await Promise.all([
    startRedis(),
    postgresUrl ? undefined : startPostgres(),
    postgresUrl && createDatabase(postgresUrl),
  ]);
  const databaseUrl = postgres?.url ?? database;
  const env = {
    ...world.settings,
    DATABASE_URL: databaseUrl,
    REDIS_URL: redis.url,
    PORT: '0',
    ...defaults,
    ...(typeof overrides === 'function' ? overrides(world) : overrides),
  };
  const lines = [];
  const log = createLog('info', { write: (line) => lines.push(line) });
  if (postgres) await migrate({ url: databaseUrl }, log);
  const pool = new pg.Pool({ connectionString: databaseUrl, max: 2 }).on('error', () => {});

  return {
    env,
    redis,
    postgres,
    log,
    /** One process's settings and adapters. */
    wire: (otherEnv) => wire({ ...env, ...otherEnv }, choose),
    sql: async (text, ...values) => (await pool.query(text, values)).rows,
    logs: () => lines.join(''),
    alertsOf: (kind) => world.alerts.received.map(({ json }) => json).filter((alert) => alert.kind === kind),
    vigia: (...args) => vigia(args, env),
    async remove() {
      await Promise.all([pool.end(), redis.stop('SIGKILL')]);
      await Promise.all([redis.remove(), postgres ? postgres.remove() : dropDatabase(postgresUrl, database)]);
    },
  };
}
