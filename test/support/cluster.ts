import { Redis } from 'ioredis';
import pg from 'pg';
import { freePort } from '../../sandbox/stores/daemon.ts';
import { startPostgres, startRedis } from '../../sandbox/stores/stores.ts';
import { startWorld } from '../../sandbox/world.ts';
import { migrate as migrateHere } from '../../src/platform/db/migrate.ts';
import { createLog } from '../../src/platform/log.ts';
import { clientOf } from './client.ts';
import { launch, UP, VIGIA, vigia } from './processes.ts';
import { startTcpRelay } from './relay.ts';

const READ_SPOOL = `local jobs = {}
for _, key in ipairs(redis.call('KEYS', 'bull:spool:[0-9]*')) do
  if not key:find(':%a+$') then table.insert(jobs, redis.call('HGET', key, 'data')) end
end
return jobs`;

/**
 * The fleet as it is deployed: each of `types` (`web`, `worker`, or roles with spaces between) is a
 * process, and the stores are its own and write to disk. The simulated world runs in this process.
 * With `databaseUrl` it takes that migrated database, and has no Postgres of its own.
 * With `relayed`, the processes reach each store through `relays`. `launcher` is a command that runs each.
 * `program` makes the schema and runs the processes, unless `migrate` or `spawn` is given another.
 */
export async function startCluster({
  types,
  env: overrides = {},
  databaseUrl,
  program = VIGIA,
  keep = 20_000,
  relayed = false,
  launcher = [],
  onCrash = () => {},
}) {
  const [world, postgres, redis] = await Promise.all([
    startWorld(),
    databaseUrl ? { url: databaseUrl, remove() {} } : startPostgres({ durable: true }),
    startRedis(),
  ]);
  const relays = relayed && {
    postgres: await startTcpRelay(postgres.url),
    redis: await startTcpRelay(redis.url),
  };
  const env = {
    ...world.settings,
    DATABASE_URL: (relays || { postgres }).postgres.url,
    REDIS_URL: (relays || { redis }).redis.url,
    PORT: String(await freePort()),
    ...overrides,
  };

  async function migrate(from = program) {
    const migration = launch(process.execPath, [from, 'migrate'], env);
    if ((await migration.exited) !== 0) throw new Error(migration.stderr);
  }

  // Starting a process for it takes longer than the migration.
  if (!databaseUrl) await (program === VIGIA ? migrateHere(postgres, createLog('silent')) : migrate());
  const poolOf = ({ url }) => new pg.Pool({ connectionString: url, max: 2 }).on('error', () => {});
  let pool = poolOf(postgres);
  const processes = new Set();
  const crashes = [];

  function spawn(type, moreEnv, from = program) {
    const args = type === 'web' || type === 'worker' ? [type] : ['worker', ...type.split(' ')];
    const [command, ...rest] = [...launcher, process.execPath, from, ...args];
    const running = Object.assign(launch(command, rest, { ...env, ...moreEnv }, { keep }), { type });
    processes.add(running);
    void running.exited.then((code) => {
      processes.delete(running);
      if (running.wasEnded) return;
      crashes.push(`${type}, with code ${code ?? running.child.signalCode}:\n${running.lastWords}`);
      onCrash(crashes.at(-1));
    });
    return running;
  }

  const start = (...more) => Promise.all(more.map((type) => spawn(type).printed(UP)));
  await start(...types);
  const client = clientOf(`http://127.0.0.1:${env.PORT}`, world);
  world.pied.webhook.register(`${client.url}/webhooks/pied`);
  const sql = async (text, ...values) => (await pool.query(text, values)).rows;

  async function readSpool(andThen) {
    const redisClient = new Redis(env.REDIS_URL);
    const [[, jobs]] = await andThen(redisClient.multi().eval(READ_SPOOL, 0)).exec();
    redisClient.disconnect();
    return jobs.flatMap((data) => JSON.parse(data).events);
  }

  const cluster = {
    ...world,
    ...client,
    env,
    postgres,
    redis,
    relays,
    processes,
    ofType: (type) => [...processes].find((running) => running.type === type),
    alertsOf: (kind) => world.alerts.received.map(({ json }) => json).filter((alert) => alert.kind === kind),
    vigia: (...args) => vigia(args, env),
    crashes,
    migrate,
    spawn,
    start,
    sql,
    count: async (from) => Number((await sql(`select count(*) from ${from}`))[0].count),
    /** After a failover. */
    async usePostgres(server) {
      const [old, oldPool] = [cluster.postgres, pool];
      [cluster.postgres, pool] = [server, poolOf(server)];
      await Promise.all([oldPool.end(), old.remove()]);
    },
    spooled: () => readSpool((commands) => commands),
    /** Gives the webhooks that were in the spool at that instant. */
    flushRedis: () => readSpool((commands) => commands.flushall()),
    async stop() {
      await Promise.all([...processes].map(({ kill }) => kill()));
      await Promise.all([pool.end(), world.stop(), ...Object.values(relays).map(({ stop }) => stop())]);
      await Promise.all([cluster.postgres.remove(), cluster.redis.remove()]);
    },
  };
  return cluster;
}

export async function withCluster(options, use) {
  const cluster = await startCluster(options);
  try {
    return await use(cluster);
  } finally {
    await cluster.stop();
  }
}
