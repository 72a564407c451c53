import pg from 'pg';
import { describe, expect, test } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { inParallel } from '../support/load.ts';
import { runRelease, startDeployment } from './deployment.ts';
import { errorsOf } from './evidence.ts';
import { RELEASES } from './releases.ts';
import { sendOrder } from './traffic.ts';

const LONG_WAITS = "pg_locks where waitstart < now() - interval '500 ms'";
const MOST_ORDERS = 5000;

describe.for(RELEASES)('in a deploy over release $name', (release) => {
  test.for([
    ['inbox', 'orders'],
    ['orders', 'inbox'],
    ['outbox', 'payments'],
  ])(
    'the migration does not deadlock with a worker that holds %s and goes on to %s',
    async ([held, next], { onTestFinished }) => {
      const deployment = await startDeployment(release);
      const worker = new pg.Client(deployment.env.DATABASE_URL);
      onTestFinished(() => worker.end().then(deployment.stop));
      await worker.connect();
      await worker.query(`begin; delete from ${held}`);

      const migration = deployment.vigia('migrate');
      await eventually(async () => (await deployment.count(LONG_WAITS)) > 0);
      await worker.query(`delete from ${next}; commit`);
      expect(await migration).toMatchObject({
        code: 0,
        stderr: expect.stringContaining(`Waiting for the table ${held}, which is in use.`),
      });
    },
  );

  test('the migration gets its turn while orders and payments keep coming', async ({ onTestFinished }) => {
    const deployment = await startDeployment(release);
    onTestFinished(deployment.stop);
    const { released, current, erp } = deployment;
    await runRelease(deployment, 'worker');

    const [codes, payments] = [[], []];
    let isMigrated = false;
    const traffic = inParallel(MOST_ORDERS, 4, async () => {
      if (isMigrated) return;
      codes.push(await sendOrder(released));
      payments.push(await released.pay('approved'));
    });
    await eventually(() => erp.ledger.length >= 10);
    await current.migrate();
    isMigrated = true;
    await traffic;

    expect(codes.length).toBeLessThan(MOST_ORDERS);
    for (const code of codes) await released.orderReaches(code, 'delivered');
    for (const payment of payments) await released.paymentReaches(payment, 'confirmed');
    expect(codes.filter((code) => erp.entriesOf(code).length !== 1)).toEqual([]);
    expect(errorsOf(released)).toEqual([]);
  });
});
