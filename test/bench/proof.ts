import { DateTime } from 'luxon';
import { startPostgres } from '../../sandbox/stores/stores.ts';
import { addDays } from '../../src/platform/days.ts';
import { MINUTE } from '../../src/platform/time.ts';
import { withCluster } from '../support/cluster.ts';
import { eventually } from '../support/eventually.ts';
import { must, peakMemory, round, seconds, target } from './measure.ts';
import { DAYS, seedProvenOrders, seedProvenPayments, ZONE } from './seed-proof.ts';

const TEMPLATE = '260000001';

/** `BENCH_SCALE=0.1` is a short form, with a tenth of the rows. */
const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const PER_DAY = Math.round(50_000 * SCALE);

// These speed the seeding up. What a query has to work with is as Postgres comes.
const SEEDING = {
  wal_level: 'minimal',
  max_wal_senders: 0,
  max_wal_size: '8GB',
  maintenance_work_mem: '512MB',
};

const query = (from, to) => `from=${from}&to=${to}`;

/** Leaves no process running, so that web's peak memory is that of the proof alone. */
async function seed(cluster, today) {
  await cluster.migrate();
  await cluster.start('web', 'worker');
  await cluster.pied.pay(TEMPLATE);
  await cluster.orderReaches(TEMPLATE, 'delivered');
  await Promise.all([...cluster.processes].map(({ kill }) => kill()));
  await seedProvenOrders(cluster, TEMPLATE, { count: Math.round(15_000 * SCALE), today });
  return seedProvenPayments(cluster, { perDay: PER_DAY, today });
}

/** Marks each past day as changed, as its statement would have. */
async function sumDays(cluster, today) {
  const took = await seconds(async () => {
    await cluster.sql(
      'insert into payment_days (day, changes, due_at) select $1::date - n, 1, now() from generate_series(1, $2::int) as n',
      today,
      DAYS,
    );
    await eventually(
      async () => (await cluster.count('payment_days where due_at is not null')) === 0,
      10 * MINUTE,
    );
  });
  const memory = peakMemory(cluster.ofType('worker').pid);
  console.log(
    `The worker summed ${DAYS} days in ${round(took)} s, ${round(took / DAYS, 2)} s a day, and held ${memory} MB`,
  );
}

/** Gives the slowest of three, the first of which finds nothing warm. */
async function slowest(cluster, path) {
  const [took, answers] = [[], []];
  for (let turn = 0; turn < 3; turn++)
    took.push(await seconds(async () => answers.push(await cluster.request('GET', path))));
  if (answers.some(({ status }) => status !== 200)) must(false, `${path} answers 200`);
  return { took: round(Math.max(...took), 2), text: answers[0].text };
}

async function readPages(cluster, today) {
  const day = addDays(today, -10);
  const ofDay = query(day, day);
  const pages = {
    'a month that has ended': `/console/proof?${query(addDays(today, -DAYS), addDays(today, -1))}`,
    'a month whose last day is today': `/console/proof?${query(addDays(today, 1 - DAYS), today)}`,
    'a day': `/console/proof?${ofDay}`,
    "the first of a day's charges": `/console/proof/rows?${ofDay}&sum=charged`,
    "the last of a day's charges": `/console/proof/rows?${ofDay}&sum=charged&cursor=${PER_DAY - 100}`,
    "a day's refunds": `/console/proof/rows?${ofDay}&sum=refunded`,
  };
  for (const [what, path] of Object.entries(pages)) {
    const { took } = await slowest(cluster, path);
    target(took <= 2, `the page of ${what} opens within 2 s: ${took} s`);
  }
  const { took, text } = await slowest(cluster, `/v1/proof.csv?${ofDay}`);
  console.log(`The CSV of a day took ${took} s`);
  must(new Set(text.match(/cart-\d+/g)).size >= PER_DAY, "the CSV has each of the day's payments");
}

export async function proof() {
  const today = DateTime.now().setZone(ZONE).toISODate();
  const postgres = await startPostgres({ settings: SEEDING });
  await withCluster({ types: [], databaseUrl: postgres.url }, async (cluster) => {
    let planted;
    const took = await seconds(async () => (planted = await seed(cluster, today)));
    console.log(
      `${DAYS * PER_DAY} payments in ${DAYS} days, and ${PER_DAY} today, seeded in ${round(took)} s`,
    );
    await cluster.start('web', 'worker');
    await sumDays(cluster, today);
    await readPages(cluster, today);

    const { payments } = await cluster.get(`/v1/proof?${query(addDays(today, -DAYS), addDays(today, -1))}`);
    must(
      payments.charged.cents === planted.chargedCents && payments.refunded.cents === planted.refundedCents,
      "the month's charges and refunds add up to what was seeded",
    );
    must(
      payments.differenceCount === planted.differences,
      `it finds the ${planted.differences} differences that were planted: ${payments.differenceCount}`,
    );
    const memory = peakMemory(cluster.ofType('web').pid);
    target(memory < 200, `web stays under 200 MB: ${memory} MB`);
  }).finally(postgres.remove);
}
