import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { freePort } from '../../sandbox/stores/daemon.ts';
import { startCluster } from '../support/cluster.ts';
import { createDatabase, query } from '../support/databases.ts';
import { launch, ROOT, UP } from '../support/processes.ts';
import { seedInbox, seedOrders } from './seed.ts';

const PEERS = `${ROOT}test/bench/peers`;

/** Production's pace, with the limiter lifted, and no lookup, since no peer makes one. */
export const FLAT_OUT = {
  SWEEP_INTERVAL: '',
  INQUIRY_GRACE: '',
  ORDER_STUCK_AFTER: '',
  ERP_TIMEOUT: '',
  ERP_LOOKUP_URL: '',
  ERP_RATE_LIMIT: '100000',
};

export async function startVigia({ filled }) {
  const cluster = await startCluster({ types: ['web'], env: FLAT_OUT });
  if (filled) {
    const [worker] = await cluster.start('worker');
    await cluster.pied.pay('260000001');
    await cluster.orderReaches('260000001', 'delivered');
    await worker.kill();
    await Promise.all([seedOrders(cluster, '260000001', { count: 210_000 }), seedInbox(cluster, 1_000_000)]);
    await cluster.sql('checkpoint');
  }
  return {
    ...cluster,
    port: cluster.env.PORT,
    // The textbook's workers take 100 jobs at once.
    startWorkers: () =>
      Promise.all([
        cluster.start('normalize', 'upsert', 'scheduler'),
        cluster.spawn('dispatch', { ERP_CONCURRENCY: '100' }).printed(UP),
      ]),
    async useDispatchers(count) {
      await Promise.all(
        [...cluster.processes].filter(({ type }) => type === 'dispatch').map(({ kill }) => kill()),
      );
      await cluster.start(...Array(count).fill('dispatch'));
    },
    async forgetWebhooks() {
      await cluster.sql("delete from inbox where state = 'pending'");
      await cluster.sql('vacuum inbox');
      await cluster.flushRedis();
    },
    isDone: async () =>
      (await cluster.sql("select from inbox where state = 'pending' order by received_at desc limit 1"))
        .length === 0,
  };
}

/** A peer on a cluster's own Postgres, Redis and ERP, in a database of its own. */
export async function startPeer(name, workers, host) {
  if (!existsSync(`${PEERS}/node_modules`))
    execFileSync('npm', ['ci', '--ignore-scripts'], { cwd: PEERS, stdio: 'inherit' });
  const DATABASE_URL = await createDatabase(host.postgres.url, 'template0');
  await query(
    DATABASE_URL,
    'create table orders (code text collate "C" primary key, version bigint, paid boolean, content json, delivered boolean)',
  );
  const env = { ...host.env, DATABASE_URL, REDIS_URL: `${host.redis.url}/1`, PORT: String(await freePort()) };
  const processes = [];

  function start(role) {
    processes.push(launch(process.execPath, [`${PEERS}/${name}.js`, role], env));
    return processes.at(-1).printed(UP);
  }

  await start('web');
  return {
    port: env.PORT,
    erp: host.erp,
    startWorkers: () => Promise.all(workers.map(start)),
    async isDone([first, last], version) {
      const done = await query(
        DATABASE_URL,
        "select count(*) from orders where code between $1 and $2 and content ->> 'totalCents' = $3",
        [first, last, version * 100],
      );
      return Number(done[0].count) === last - first + 1;
    },
    stop: () => Promise.all(processes.map(({ kill }) => kill())),
  };
}
