import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, test as base, expect, inject } from 'vitest';
import { startCluster } from './cluster.ts';
import { eventually } from './eventually.ts';
import { startFleet } from './fleet.ts';

const startOnSharedPostgres = (options) => startFleet({ postgresUrl: inject('postgresUrl'), ...options });

/** One fleet for a whole file, whose tests keep to subjects of their own. */
export async function sharedFleet(options) {
  const fleet = await startOnSharedPostgres(options);
  afterAll(fleet.stop);
  return fleet;
}

/** `start` gives a test a fleet of its own, and stops it afterwards. */
export const test = base.extend({
  async start({ onTestFinished }, use) {
    await use(async (options) => {
      const fleet = await startOnSharedPostgres(options);
      onTestFinished(fleet.stop);
      return fleet;
    });
  },
  /** The same for a fleet of real processes, with stores of its own. Its first poll is over. */
  async deploy({ onTestFinished }, use) {
    await use(async (options) => {
      const cluster = await startCluster({ types: ['web', 'worker'], ...options });
      onTestFinished(cluster.stop);
      if (cluster.ofType('web') && (cluster.ofType('worker') || cluster.ofType('pied')))
        await eventually(async () => Boolean((await cluster.get('/v1/status')).lastPollAt));
      return cluster;
    });
  },
});

export const TWO_DISPATCHERS = ['dispatch', 'dispatch'];

export const TWO_PAYMENT_WORKERS = ['payments', 'payments'];

/** The states that a payment has been in, without the lines of history that changed none. */
export const pathOf = ({ history }) => history.filter(({ from, to }) => from !== to).map(({ to }) => to);

let lastCode = 260_100_000;

/** Numeric, as every real code is. */
export const newCode = () => String(++lastCode);

/** Writes a file that lasts as long as the test. */
export function scratchFile({ onTestFinished }, content, name = 'list.csv') {
  const folder = mkdtempSync(join(tmpdir(), 'vigia-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

export const updated = (data) => ({ event: 'order.updated', data });

export const ago = (ms) => new Date(Date.now() - ms).toISOString();

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** One order and one payment go all the way, once each. */
export async function tradeFlows(fleet) {
  const code = newCode();
  await fleet.pied.pay(code);
  const payment = await eventually(async () => {
    const { status, json } = await fleet.submit('approved', { purchaseId: `cart-${code}` }, code);
    return status < 300 && json;
  });
  await fleet.orderReaches(code, 'delivered');
  await fleet.paymentReaches(payment, 'confirmed');
  expect(fleet.erp.entriesOf(code)).toHaveLength(1);
}
