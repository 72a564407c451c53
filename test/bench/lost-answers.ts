import { setTimeout as sleep } from 'node:timers/promises';
import { withCluster } from '../support/cluster.ts';
import { eventually } from '../support/eventually.ts';
import { busiestSecond } from '../support/load.ts';
import { must, percentile, round, target } from './measure.ts';

const SALES = 60;

// Empty settings are unset, so these are the defaults.
const env = { CIELO_TIMEOUT: '', INQUIRY_GRACE: '', PAYMENT_DEADLINE: '', SWEEP_INTERVAL: '' };

/** Two sales a second are made and never answered. The acquirer's queries take 200 ms, and show a sale after a second. */
export function lostAnswers() {
  return withCluster({ types: ['web', 'payments', 'scheduler'], env }, async (cluster) => {
    const { cielo } = cluster;
    cielo.indexLag = 1000;
    cielo.queryFaults.always({ after: 200 });
    for (let sale = 0; sale < SALES; sale++) await Promise.all([cluster.pay('lost-answer'), sleep(500)]);
    await eventually(
      async () => (await cluster.count("payments where state = 'confirmed'")) === SALES,
      120_000,
    );

    const waits = (
      await cluster.sql('select extract(epoch from confirmed_at - accepted_at)::float8 as wait from payments')
    ).map(({ wait }) => wait);
    const busiest = busiestSecond(cielo.calls.filter(({ kind }) => kind === 'query').map(({ at }) => at));
    console.table([
      {
        'median s': round(percentile(waits, 0.5), 1),
        'slowest s': round(Math.max(...waits), 1),
        'most queries in a second': busiest,
      },
    ]);
    must(
      cielo.sales.length === SALES && busiest <= 20,
      'each is sent once, and queries stay within 20 a second',
    );
    target(Math.max(...waits) <= 10, 'each is confirmed within 10 s of acceptance');
  });
}
