import { Redis } from 'ioredis';
import pg from 'pg';
import { freePort } from '../../sandbox/stores/daemon.ts';
import { startPostgres, startRedis } from '../../sandbox/stores/stores.ts';
import { startWorld } from '../../sandbox/world.ts';
import { clientOf } from './client.ts';
import { launch, UP, VIGIA, vigia } from './processes.ts';

const READ_SPOOL = `local jobs = {}
for _, key in ipairs(redis.call('KEYS', 'bull:spool:[0-9]*')) do
  if not key:find(':%a+$') then table.insert(jobs, redis.call('HGET', key, 'data')) end
end
return jobs`;

/**
 * The fleet as it is deployed: each of `types` (`web`, `worker`, or roles with spaces between) is a
 * process, and the stores are its own and write to disk. The simulated world runs in this process.
 */
export async function startCluster({ types, env: overrides = {}, program = VIGIA }) {
  const [world, postgres, redis] = await Promise.all([
    startWorld(),
    startPostgres({ durable: true }),
    startRedis(),
  ]);
  const env = {
    ...world.settings,
    DATABASE_URL: postgres.url,
    REDIS_URL: redis.url,
    PORT: String(await freePort()),
    ...overrides,
  };
  const migrated = await vigia(['migrate'], env);
  if (migrated.code !== 0) throw new Error(migrated.stderr);
  const pool = new pg.Pool({ connectionString: postgres.url, max: 2 }).on('error', () => {});
  const processes = new Set();
  const crashes = [];

  function spawn(type, moreEnv) {
    const args = type === 'web' || type === 'worker' ? [type] : ['worker', ...type.split(' ')];
    const running = Object.assign(
      launch(process.execPath, [program, ...args], { ...env, ...moreEnv }, { keep: 20_000 }),
      { type },
    );
    processes.add(running);
    void running.exited.then((code) => {
      processes.delete(running);
      if (!running.wasEnded) crashes.push(`${type}, with code ${code}:\n${running.stderr}`);
    });
    return running;
  }

  const start = (...more) => Promise.all(more.map((type) => spawn(type).printed(UP)));
  await start(...types);
  const client = clientOf(`http://127.0.0.1:${env.PORT}`, world);
  world.pied.webhook.register(`${client.url}/webhooks/pied`);
  const sql = async (text, ...values) => (await pool.query(text, values)).rows;

  return {
    ...world,
    ...client,
    env,
    postgres,
    redis,
    processes,
    crashes,
    spawn,
    start,
    sql,
    count: async (from) => Number((await sql(`select count(*) from ${from}`))[0].count),
    /** Gives the webhooks that were in the spool at that instant. */
    async flushRedis() {
      const client = new Redis(redis.url);
      const [[, jobs]] = await client.multi().eval(READ_SPOOL, 0).flushall().exec();
      client.disconnect();
      return jobs.flatMap((data) => JSON.parse(data).events);
    },
    async stop() {
      await Promise.all([...processes].map(({ kill }) => kill()));
      await Promise.all([pool.end(), world.stop()]);
      await Promise.all([postgres.remove(), redis.remove()]);
    },
  };
}

export async function withCluster(options, use) {
  const cluster = await startCluster(options);
  try {
    return await use(cluster);
  } finally {
    await cluster.stop();
  }
}
