import { createWriteStream } from 'node:fs';
import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { cielo03, portalCsv } from '../../sandbox/cielo/statements.ts';
import { LOGIN } from '../../sandbox/world.ts';
import { withCluster } from '../support/cluster.ts';
import { eventually } from '../support/eventually.ts';
import { launch } from '../support/processes.ts';
import { must, peakMemory, percentile, round, seconds, target } from './measure.ts';
import { seedPayments } from './seed.ts';

const DAY_BEGINS = new Date('2026-09-18T00:00:00-03:00');

function* salesOf(count) {
  for (let n = 1; n <= count; n++) {
    const digits = String(n).padStart(18, '0');
    yield {
      merchantOrderId: `VG${digits}`,
      tid: `T${digits}`,
      amount: 129_900,
      installments: 1,
      status: 2,
      at: +DAY_BEGINS + Math.floor((n * 86_399_000) / count),
    };
  }
}

/** Sends a webhook every 20 ms until `work` ends. Gives how long each took. */
async function webhooksDuring(cluster, work) {
  const waits = [];
  const isOver = work.then(() => true);
  do waits.push(1000 * (await seconds(() => cluster.webhook({ event: 'budget.created' }))));
  while (!(await Promise.race([sleep(20), isOver])));
  return waits;
}

/** Uploads a file beside webhooks, and beside held payments, each of which is due to be declined after 2 seconds. */
async function upload(cluster, path) {
  const calm = await webhooksDuring(cluster, sleep(10_000));
  const [{ from }] = await cluster.sql('select now() as from');
  const paying = setInterval(() => cluster.pay('approved'), 500);
  // From a process of its own, so that sending it does not delay the timing of the webhooks.
  const sending = launch('curl', [
    '-sS',
    '-u',
    LOGIN,
    '-X',
    'POST',
    '-T',
    path,
    `${cluster.url}/v1/statements`,
  ]);
  const took = seconds(() => sending.exited).finally(() => clearInterval(paying));
  const waits = await webhooksDuring(cluster, took);
  const result = JSON.parse(sending.stdout);
  await eventually(async () => (await cluster.count("payments where state = 'pending'")) === 0);
  const [{ late }] = await cluster.sql(
    `select max(1000 * extract(epoch from at - accepted_at))::int - 2000 as late
    from payments join history on subject = payments.id::text and to_state = 'declined' where state = 'declined' and accepted_at > $1`,
    from,
  );
  const row = {
    MiB: round((await stat(path)).size / 2 ** 20),
    seconds: round(await took, 1),
    'web MB': peakMemory(cluster.ofType('web').pid),
    'scheduler MB': peakMemory(cluster.ofType('scheduler').pid),
    'webhook p99 ms': round(percentile(waits, 0.99)),
    'slowest ms': round(Math.max(...waits)),
    'slowest without': round(Math.max(...calm)),
    'latest deadline ms': late,
  };
  return { result, row };
}

export async function statements() {
  const folder = await mkdtemp(`${tmpdir()}/vigia-`);
  const rows = {};
  for (const count of [48_000, 480_000]) {
    await withCluster(
      { types: ['web', 'scheduler'], env: { PAYMENT_DEADLINE: '4s', FLEET_STALLED_AFTER: '1h' } },
      async (cluster) => {
        await cluster.post('/v1/payments/hold');
        await seedPayments(cluster, { count, since: DAY_BEGINS, spanSeconds: 86_399 });
        for (const [format, lines] of Object.entries({
          CIELO03: cielo03(salesOf(count), '2026-09-19'),
          CSV: portalCsv(salesOf(count)),
        })) {
          await pipeline(lines, createWriteStream(`${folder}/file`, 'latin1'));
          const { result, row } = await upload(cluster, `${folder}/file`);
          must(
            result.matched === count && result.divergenceCount === 0,
            `${format} of ${count} sales matches them all`,
          );
          rows[`${format} ${count}`] = row;
        }
      },
    );
  }
  await rm(folder, { recursive: true });
  console.table(rows);
  target(
    ['CIELO03', 'CSV'].every(
      (format) => rows[`${format} 480000`].seconds <= 13 * rows[`${format} 48000`].seconds,
    ),
    'ten times the sales take about ten times as long',
  );
  target(
    Object.values(rows).every((row) => row['web MB'] < 200 && row['latest deadline ms'] < 2000),
    'web stays under 200 MB, and deadlines pass within 2 s',
  );
  target(
    Object.values(rows).every((row) => row['slowest ms'] <= row['slowest without'] + 100),
    'no webhook takes over 100 ms longer than without a file',
  );
}
