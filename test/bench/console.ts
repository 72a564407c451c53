import { DAY } from '../../src/platform/time.ts';
import { startCluster } from '../support/cluster.ts';
import { median, must, round, seconds, target } from './measure.ts';
import { seedInbox, seedOrders, seedPayments } from './seed.ts';

const TEMPLATE = '260000001';

async function filled(share) {
  const cluster = await startCluster({ types: ['web', 'worker'], env: { SWEEP_INTERVAL: '' } });
  await cluster.pied.pay(TEMPLATE);
  await cluster.orderReaches(TEMPLATE, 'delivered');
  await cluster.webhook('unreadable');
  await Promise.all([
    seedOrders(cluster, TEMPLATE, { count: 210_000 * share }).then(() => seedInbox(cluster, 420_000 * share)),
    seedPayments(cluster, {
      count: 1_000_000 * share,
      since: new Date(Date.now() - 21 * DAY),
      spanSeconds: (21 * DAY) / 1000,
    }),
  ]);
  await cluster.sql('checkpoint');
  return cluster;
}

const PATHS = [
  '/console',
  '/console/cases',
  '/console/orders',
  '/console/orders?unsent=recent',
  '/console/orders?state=delivered',
  '/console/orders?q=100000077',
  '/console/orders?q=nobody',
  '/console/orders?q=exemplo',
  '/console/orders/100000077',
  '/console/payments',
  '/console/payments?state=ambiguous',
  '/console/payments?q=cart-77',
  '/console/payments?q=cliente',
  '/console/payments/0000004d-0000-4000-8000-000000000000',
  '/console/statements',
  '/console/events',
  '/v1/status',
  '/metrics',
];

export async function consolePages() {
  const clusters = [await filled(0.1), await filled(1)];
  const rows = {};
  const statuses = new Set();
  for (const path of PATHS) {
    const took = [[], []];
    for (let turn = 0; turn < 42; turn++) {
      took[turn % 2].push(
        1000 *
          (await seconds(async () => statuses.add((await clusters[turn % 2].request('GET', path)).status))),
      );
    }
    const [tenth, whole] = took.map(median);
    rows[path.slice(0, 40)] = {
      'a tenth, ms': round(tenth, 1),
      'whole, ms': round(whole, 1),
      ratio: round(whole / tenth, 2),
    };
  }
  await Promise.all(clusters.map(({ stop }) => stop()));
  console.table(rows);
  must(statuses.size === 1 && statuses.has(200), 'every page answers 200');
  target(
    Object.values(rows).every(({ ratio }) => ratio <= 3),
    'with ten times the data, no page takes over three times as long',
  );
}
