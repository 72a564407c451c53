import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { startCluster } from '../support/cluster.ts';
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

/** Whether each order in a range of codes has its last version, which its amount shows. */
const finishLine =
  (sql, cents) =>
  async ([first, last], version) => {
    const atVersion = async (from) => {
      const [{ count }] = await sql(
        `select count(*) from orders where code between $1 and $2 and ${cents} = $3`,
        from,
        last,
        100 * version,
      );
      return Number(count) === last - from + 1;
    };
    return (await atVersion(last)) && atVersion(first);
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
    isDone: finishLine(cluster.sql, 'total_cents'),
  };
}

/** A peer with stores and an ERP of its own, set up as Vigia's are. */
export async function startPeer(name, workers) {
  if (!existsSync(`${PEERS}/node_modules`))
    execFileSync('npm', ['ci', '--ignore-scripts'], { cwd: PEERS, stdio: 'inherit' });
  const { env, erp, sql, stop } = await startCluster({ types: [] });
  await sql(`drop schema public cascade; create schema public;
    create table orders (code text collate "C" primary key, version bigint, paid boolean, content json, delivered boolean, cents bigint)`);
  const processes = [];

  function start(role) {
    processes.push(launch(process.execPath, [`${PEERS}/${name}.js`, role], env));
    return processes.at(-1).printed(UP);
  }

  await start('web');
  return {
    port: env.PORT,
    erp,
    startWorkers: () => Promise.all(workers.map(start)),
    isDone: finishLine(sql, 'cents'),
    stop: () => Promise.all(processes.map(({ kill }) => kill())).then(stop),
  };
}
