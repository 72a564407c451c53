import { once } from 'node:events';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdtemp, rm, stat } from 'node:fs/promises';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { cielo03, portalCsv } from '../../sandbox/cielo/statements.ts';
import { LOGIN } from '../../sandbox/world.ts';
import { withCluster } from '../support/cluster.ts';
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

/** Uploads a file while a webhook is sent every 20 ms. */
async function upload(cluster, path) {
  const waits = [];
  let result;
  const sending = request(`${cluster.url}/v1/statements`, { method: 'POST', auth: LOGIN });
  const took = seconds(async () => {
    const [[response]] = await Promise.all([
      once(sending, 'response'),
      pipeline(createReadStream(path), sending),
    ]);
    result = await json(response);
  });
  while (!result) {
    waits.push(1000 * (await seconds(() => cluster.webhook({ event: 'budget.created' }))));
    await Promise.race([sleep(20), took]);
  }
  const [{ pid }] = cluster.processes;
  const row = {
    MiB: round((await stat(path)).size / 2 ** 20),
    seconds: round(await took, 1),
    'web MB': peakMemory(pid),
    'webhook p99 ms': round(percentile(waits, 0.99)),
    'slowest ms': round(Math.max(...waits)),
  };
  return { result, row };
}

export async function statements() {
  const folder = await mkdtemp(`${tmpdir()}/vigia-`);
  const rows = {};
  for (const count of [48_000, 480_000]) {
    await withCluster({ types: ['web'] }, async (cluster) => {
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
    });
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
    Object.values(rows).every((row) => row['web MB'] < 256 && row['slowest ms'] < 2000),
    'under 256 MB, and every webhook answered within 2 s',
  );
}
