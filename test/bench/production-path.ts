import { setTimeout as sleep } from 'node:timers/promises';
import { PAID } from '../../sandbox/pied/pied.ts';
import { withCluster } from '../support/cluster.ts';
import { eventually } from '../support/eventually.ts';
import { FLAT_OUT } from './contenders.ts';
import { median, must, percentile, round } from './measure.ts';

const TYPES = ['web', 'normalize', 'upsert', 'pied', 'dispatch', 'scheduler'];

// The fleet makes one call to PIED at a time, so this path is measured at a lower rate than the short one.
const PER_SECOND = 10;
const [WARM_UP, ORDERS] = [400, 1000];

/** A thin paid webhook, a fetch, a lookup, an insert and a read-back, with PIED and the ERP answering at once. */
export function productionPath() {
  const { ERP_LOOKUP_URL: _none, ...env } = FLAT_OUT;
  return withCluster({ types: TYPES, env }, async (cluster) => {
    const { pied, erp } = cluster;
    await eventually(async () => Boolean((await cluster.get('/v1/status')).lastPollAt));
    const began = Date.now();
    const orders = Array.from({ length: WARM_UP + ORDERS }, (_, index) => ({
      code: String(500_000_000 + index),
      paidAt: began + (1000 * index) / PER_SECOND,
    }));
    for (const { code, paidAt } of orders) {
      await sleep(paidAt - Date.now());
      await pied.save(code, PAID);
    }
    await eventually(
      async () =>
        (await cluster.count("calls where kind = 'insert' and verdict = 'found'")) === orders.length,
      90_000,
    );

    const fetches = pied.calls.filter(({ code }) => code !== null).length;
    must(
      erp.ledger.length === orders.length && fetches === orders.length,
      `each of ${orders.length} orders is fetched, inserted and read back once`,
    );
    const waits = orders.slice(WARM_UP).map(({ code, paidAt }) => erp.entriesOf(code)[0].at - paidAt);
    console.log(
      `Thin paid webhook to ERP at ${PER_SECOND} a second: median ${round(median(waits))} ms, p99 ${round(percentile(waits, 0.99))} ms`,
    );
  });
}
