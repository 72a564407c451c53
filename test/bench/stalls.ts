import { setTimeout as sleep } from 'node:timers/promises';
import { withCluster } from '../support/cluster.ts';
import { eventually } from '../support/eventually.ts';
import { failOverPostgres, failOverRedis, makeReadOnly } from '../support/failover.ts';
import { allReport, STALLS } from '../support/stalls.ts';
import { must, round, seconds, target } from './measure.ts';

// Blank is the default.
const env = Object.fromEntries(
  [
    'SWEEP_INTERVAL',
    'INQUIRY_GRACE',
    'ORDER_STUCK_AFTER',
    'PAYMENT_DEADLINE',
    'ERP_TIMEOUT',
    'CIELO_TIMEOUT',
  ].map((name) => [name, '']),
);
const PATIENCE = 600_000;

async function timeAlerts(name, { types, begin, names }) {
  await withCluster({ types, env }, async (cluster) => {
    const alerts = () => cluster.alertsOf('fleet-stalled');
    await allReport(cluster);
    const end = await begin(cluster);
    const toAlert = await seconds(() => eventually(() => alerts().length > 0, PATIENCE));
    // A second alert would come from another process, within a few beats.
    await sleep(40_000);
    await end();
    const toAllClear = await seconds(() => eventually(() => alerts().length > 1, PATIENCE));
    await sleep(25_000);
    must(
      alerts()
        .map(({ status }) => status)
        .join() === 'open,closed' && names.test(alerts()[0].text),
      `${name}: one alert names it, and one says that it is over`,
    );
    target(
      toAlert < 120,
      `${name}: alert after ${round(toAlert)} s, all clear ${round(toAllClear)} s after its end`,
    );
  });
}

/** Each ends with the store reachable, and gives any server that it started. */
const FAILOVERS = {
  'Redis, demoted': ({ redis, relays }) => failOverRedis(redis, relays.redis),
  'Redis, silent': ({ redis, relays }) => failOverRedis(redis, relays.redis).finally(relays.redis.silence),
  'Postgres, silent': ({ postgres, relays }) => failOverPostgres(postgres, relays.postgres),
  async 'Postgres, read-only'({ postgres }) {
    const mend = await makeReadOnly(postgres);
    await sleep(5000);
    await mend();
  },
};

async function timeRecovery(name, failOver) {
  await withCluster({ types: ['web', 'worker'], env, relayed: true }, async (cluster) => {
    const { pied, erp, cielo } = cluster;
    async function trade(code) {
      const sales = cielo.sales.length;
      await Promise.all([
        pied.pay(code),
        eventually(async () => (await cluster.submit('approved', { purchaseId: code }, code)).status < 300),
      ]);
      await eventually(() => erp.entriesOf(code).length > 0 && cielo.sales.length > sales, PATIENCE);
    }
    await eventually(async () => Boolean((await cluster.get('/v1/status')).lastPollAt));
    await trade('260000001');
    const replica = await failOver(cluster);
    const took = await seconds(() => trade('260000002')).finally(replica?.remove);
    target(took < 30, `${name}: an order and a payment are through after ${round(took, 1)} s`);
  });
}

/** At the default timings: how soon a stall is told of, and how soon work goes on after a failover. */
export async function stalls() {
  await Promise.all(Object.entries(STALLS).map(([name, stall]) => timeAlerts(name, stall)));
  await Promise.all(Object.entries(FAILOVERS).map(([name, failOver]) => timeRecovery(name, failOver)));
}
