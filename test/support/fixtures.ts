import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, test as base, expect, inject } from 'vitest';
import { startCluster } from './cluster.ts';
import { newDatabase } from './databases.ts';
import { eventually } from './eventually.ts';
import { startFleet } from './fleet.ts';
import { startLiveFleet } from './live-fleet.ts';

const onSharedPostgres = (begin, atEnd) => async (options) => {
  const fleet = await begin({ postgresUrl: inject('postgresUrl'), ...options });
  atEnd(fleet.stop);
  return fleet;
};

/** One fleet for a whole file, whose tests keep to subjects of their own. They share its clock, so they run in turn. */
export const sharedFleet = onSharedPostgres(startFleet, afterAll);

export const sharedLiveFleet = onSharedPostgres(startLiveFleet, afterAll);

/** Each of these gives a test a fleet of its own, and stops it afterwards. */
export const test = base.extend({
  /** On a clock that the test moves. */
  async start({ onTestFinished }, use) {
    await use(onSharedPostgres(startFleet, onTestFinished));
  },
  /** With real BullMQ workers, on the real clock. */
  async startLive({ onTestFinished }, use) {
    await use(onSharedPostgres(startLiveFleet, onTestFinished));
  },
  /** Of real processes, with stores of its own, or with `sharesPostgres` only a Redis. Its first poll is over. */
  async deploy({ onTestFinished }, use) {
    await use(async ({ sharesPostgres, ...options } = {}) => {
      const database = sharesPostgres ? await newDatabase(inject('postgresUrl')) : undefined;
      if (database) onTestFinished(database.remove);
      const cluster = await startCluster({
        types: ['web', 'worker'],
        databaseUrl: database?.url,
        ...options,
      });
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
  const payment = await fleet.until(async () => {
    const { status, json } = await fleet.submit('approved', { purchaseId: `cart-${code}` }, code);
    return status < 300 && json;
  });
  await fleet.orderReaches(code, 'delivered');
  await fleet.paymentReaches(payment, 'confirmed');
  expect(fleet.erp.entriesOf(code)).toHaveLength(1);
}
