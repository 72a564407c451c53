import { setTimeout as sleep } from 'node:timers/promises';
import { ROLE_NAMES } from '../../workers/roles.ts';
import { withCluster } from '../support/cluster.ts';
import { inParallel } from '../support/load.ts';
import { FLAT_OUT } from './contenders.ts';
import { must, peakMemory, round, seconds, target } from './measure.ts';
import { sendEvents } from './order-runs.ts';

const EVENTS = 200_000;

/** One process of each type drains a backlog, while orders, payments and an operator keep every pool in use. */
export function backlog() {
  return withCluster({ types: ['web'], env: { ...FLAT_OUT, PAYMENT_DEADLINE: '' } }, async (cluster) => {
    await sendEvents({ port: cluster.env.PORT }, EVENTS);
    let [connections, redisMb, code] = [0, 0, 400_000_000];
    await cluster.start(...ROLE_NAMES);
    const took = await seconds(async () => {
      while ((await cluster.get('/v1/status')).inbox.pending > 100) {
        await inParallel(5, 5, () =>
          Promise.all([cluster.pied.pay(String(code++)), cluster.pay('approved')]),
        );
        connections = Math.max(
          connections,
          await cluster.count("pg_stat_activity where application_name = 'vigia'"),
        );
        redisMb = peakMemory(cluster.redis.pid());
        await sleep(2000);
      }
    });

    const memory = Object.fromEntries([...cluster.processes].map(({ type, pid }) => [type, peakMemory(pid)]));
    console.log(`Drained in ${round(took)} s. Peak MB:`, { ...memory, Redis: redisMb });
    must(
      (await cluster.count("orders where code like '3%'")) === EVENTS / 5,
      'every order of the backlog has its row',
    );
    target(Math.max(...Object.values(memory)) < 200, 'every process under 200 MB');
    target(connections <= 20, `at most 20 Postgres connections: ${connections}`);
  });
}
