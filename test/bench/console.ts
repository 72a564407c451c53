import { readFileSync } from 'node:fs';
import { DateTime } from 'luxon';
import { LOGIN } from '../../sandbox/world.ts';
import { DAY } from '../../src/platform/time.ts';
import { basic } from '../support/client.ts';
import { startCluster } from '../support/cluster.ts';
import { median, must, round, seconds, target } from './measure.ts';
import { seedAudit, seedInbox, seedOrders, seedPayments, VARIED_NAME } from './seed.ts';

const TEMPLATE = '260000001';

/** `BENCH_SCALE=0.1` is a short form, with a tenth of the rows on both sides. */
const SCALE = Number(process.env.BENCH_SCALE ?? 1);

async function filled(share) {
  const cluster = await startCluster({ types: ['web', 'worker'], env: { SWEEP_INTERVAL: '' } });
  const sized = (count) => Math.round(count * share * SCALE);
  await cluster.pied.pay(TEMPLATE);
  await cluster.orderReaches(TEMPLATE, 'delivered');
  await cluster.webhook('unreadable');
  await Promise.all([
    seedOrders(cluster, TEMPLATE, { count: sized(210_000) })
      .then(() => seedInbox(cluster, sized(420_000)))
      .then(() => seedAudit(cluster, sized(210_000))),
    seedPayments(cluster, {
      count: sized(1_000_000),
      since: new Date(Date.now() - 21 * DAY),
      spanSeconds: (21 * DAY) / 1000,
      name: VARIED_NAME,
    }),
  ]);
  await cluster.sql('checkpoint');
  return cluster;
}

const daysAgo = (days) => DateTime.now().setZone('America/Sao_Paulo').minus({ days }).toISODate();

const SEARCHES = [
  // In a third of the rows, in one of 35, in three old ones, in all the oldest and no others, and in none.
  'silva',
  'teixeira',
  'zozimo',
  'antiga',
  'nobody',
  's',
  'silv mar',
  'gustavo teixeira',
  'silva zozimo',
  'silva nobody',
  '98 765 432 0001 10',
];

const FILTERS = [
  `from=${daysAgo(15)}&to=${daysAgo(15)}`,
  `from=${daysAgo(15)}`,
  `to=${daysAgo(15)}`,
  'to=2001-01-01',
  `q=teixeira&to=${daysAgo(15)}`,
  'q=silva&state=ambiguous',
  ...SEARCHES.map((words) => `q=${words}`),
];

/** `ONE_DAY` stands for as many rows on both sides: one day of the whole, and ten days of the tenth. */
const PATHS = [
  '/console',
  '/console/cases',
  '/console/orders',
  '/console/orders?unsent=recent',
  '/console/orders?state=delivered',
  '/console/orders?q=100000077',
  '/console/orders?q=001777',
  '/console/orders?q=exemplo',
  ...FILTERS.map((filter) => `/console/orders?${filter}`),
  '/console/orders/100000077',
  '/console/payments',
  '/console/payments?state=ambiguous',
  '/console/payments?q=cart-77',
  '/console/payments?q=0001777',
  '/console/payments?q=key-77',
  '/console/payments?q=VG000000000000000077',
  ...FILTERS.map((filter) => `/console/payments?${filter}`),
  '/console/payments/0000004d-0000-4000-8000-000000000000',
  ...SEARCHES.map((words) => `/console/search?q=${words}`),
  '/console/statements',
  '/console/events',
  '/console/audit',
  '/console/audit?operator=operator-1',
  '/console/audit?operator=rare',
  `/console/audit?to=${daysAgo(300)}`,
  '/v1/audit',
  '/v1/audit?operator=rare',
  '/v1/audit?ONE_DAY',
  '/v1/audit.csv?ONE_DAY',
  '/v1/orders?q=zozimo',
  '/v1/orders?ONE_DAY',
  '/v1/orders.csv?ONE_DAY',
  '/v1/payments?q=zozimo',
  '/v1/payments?ONE_DAY',
  '/v1/payments.csv?ONE_DAY',
  '/v1/payments.csv?q=zozimo',
  '/v1/status',
  '/metrics',
];

/** Their `total` counts ten times as many matches, so they are shown and have no target. */
const COUNTING_PATHS = ['/v1/orders?q=silva', '/v1/payments?q=silva', `/v1/payments?to=${daysAgo(1)}`];

async function timed(clusters, paths, statuses) {
  const rows = {};
  for (const path of paths) {
    const took = [[], []];
    const began = Date.now();
    // A slow one gets three turns on each side.
    for (let turn = 0; turn < 42 && (turn < 6 || Date.now() - began < 3000); turn++) {
      const side = turn % 2;
      const address = path.replace('ONE_DAY', `from=${daysAgo(15)}&to=${daysAgo(side ? 15 : 6)}`);
      took[side].push(
        1000 *
          (await seconds(async () => statuses.add((await clusters[side].request('GET', address)).status))),
      );
    }
    const [tenth, whole] = took.map(median);
    rows[path.slice(0, 50)] = {
      'a tenth, ms': round(tenth, 1),
      'whole, ms': round(whole, 1),
      ratio: round(whole / tenth, 2),
    };
  }
  console.table(rows);
  return Object.values(rows);
}

/** Downloads a whole list, and gives the most memory that web held in each quarter of it. */
async function exportWhole(cluster, list) {
  const status = `/proc/${cluster.ofType('web').pid}/status`;
  const samples = [];
  let lines = 0;
  const took = await seconds(async () => {
    const response = await fetch(`${cluster.url}/v1/${list}.csv`, {
      headers: { authorization: basic(LOGIN) },
    });
    for await (const part of response.body) {
      lines += Buffer.from(part).toString('latin1').split('\n').length - 1;
      samples.push(Number(/VmRSS:\s+(\d+)/.exec(readFileSync(status, 'utf8'))[1]) / 1024);
    }
  });
  const quarter = samples.length / 4;
  const peaks = [0, 1, 2, 3].map((n) => round(Math.max(...samples.slice(n * quarter, (n + 1) * quarter))));
  console.log(
    `${list}.csv: ${lines - 1} rows in ${round(took)} s; web held ${peaks.join(', ')} MB by quarter`,
  );
  must(lines - 1 === (await cluster.count(list)), `${list}.csv has every row`);
  target(
    peaks[3] <= 1.2 * peaks[0],
    "web's memory in the last quarter is within a fifth of that in the first",
  );
}

/** The payer is found by a purchase, and their namesakes by the name: a rare one, and the commonest. */
async function exportPerson(cluster) {
  for (const name of ['Zózimo Antiga', 'Gustavo Teixeira Ramos', 'Maria Silva Santos', 'Maria Silva']) {
    await cluster.sql("update payments set customer_name = $1 where purchase_id = 'cart-77'", name);
    const took = await seconds(async () => {
      const { status } = await cluster.post('/v1/privacy/export', { purchaseId: 'cart-77', reason: 'asked' });
      must(status === 200, "a person's export answers 200");
    });
    console.log(`Finding the data and the namesakes of ${name} took ${round(1000 * took)} ms`);
  }
}

export async function consolePages() {
  const clusters = [];
  try {
    for (const share of [0.1, 1]) clusters.push(await filled(share));
    const statuses = new Set();
    const worst = Math.max(...(await timed(clusters, PATHS, statuses)).map(({ ratio }) => ratio));
    await timed(clusters, COUNTING_PATHS, statuses);
    must(statuses.size === 1 && statuses.has(200), 'every page answers 200');
    target(worst <= 3, `with ten times the data, no page takes over three times as long (worst: ${worst})`);
    for (const list of ['orders', 'payments']) await exportWhole(clusters[1], list);
    await exportPerson(clusters[1]);
  } finally {
    await Promise.all(clusters.map(({ stop }) => stop()));
  }
}
