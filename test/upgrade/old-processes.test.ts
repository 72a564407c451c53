import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { inParallel } from '../support/load.ts';
import { CALLERS, OTHER_ROLES, test } from './deployment.ts';
import { callsOf, errorsOf, jobsIn } from './evidence.ts';
import { RELEASES } from './releases.ts';
import { refund, sendOrder, takePayment } from './traffic.ts';

const MOST_ORDERS = 5000;

// Far shorter than the migration holds its locks, so a webhook always waits for them.
const BETWEEN_WEBHOOKS = 20;

const unsafeCalls = ({ erp, cielo }) =>
  [...erp.calls, ...cielo.calls].filter(({ kind }) => ['insert', 'sale', 'void'].includes(kind));

describe.concurrent.for(RELEASES)('in an upgrade from release $name', (release) => {
  test('its web answers every webhook with 200, and its worker does not hold up the migration', async ({
    run,
  }) => {
    const deployment = await run(release);
    const { released, current, erp } = deployment;
    const codes = [];
    let sendUntil = MOST_ORDERS;
    const traffic = inParallel(MOST_ORDERS, 1, async (index) => {
      if (index >= sendUntil) return;
      codes.push(await sendOrder(released));
      await sleep(BETWEEN_WEBHOOKS);
    });
    await eventually(() => erp.ledger.length >= 10);
    await current.migrate();
    sendUntil = codes.length + 20;
    await traffic;
    expect(codes.length).toBeLessThan(MOST_ORDERS);

    await released.kill();
    await current.start('web', 'worker');
    await current.countReaches('orders', 'delivered', codes.length + 1);
    expect(codes.filter((code) => erp.entriesOf(code).length !== 1)).toEqual([]);
    expect(errorsOf(current)).toEqual([]);
  });

  test('a worker that is left running makes no unsafe call, and new workers then make each once', async ({
    run,
  }) => {
    const deployment = await run(release, [CALLERS, OTHER_ROLES]);
    const { released, current, cielo, erp } = deployment;
    // Its other roles would take the jobs that bring an order to the queue, and fail on them.
    await released.kill(OTHER_ROLES);
    const toRefund = await takePayment(released);
    await current.migrate();
    const before = unsafeCalls(deployment);

    await current.start('web', 'normalize upsert scheduler');
    const [code, toCharge] = [await sendOrder(current), await current.pay('approved')];
    await refund(current, toRefund);
    // A job that fails is logged, and the sweep may then remove it.
    const hasTried = async (queue, subject) =>
      released.logs().some((line) => line.queue === queue && line.job?.includes(subject)) ||
      (await jobsIn(deployment.redis, queue, 'completed')).includes(subject);
    await eventually(() => hasTried('dispatch', code));
    await eventually(() => hasTried('authorize', toCharge.id));
    await eventually(() => hasTried('refund', toRefund.id));
    expect(unsafeCalls(deployment)).toEqual(before);

    await released.kill();
    await current.start(CALLERS);
    await current.orderReaches(code, 'delivered');
    await current.paymentReaches(toCharge, 'confirmed');
    await current.paymentReaches(toRefund, 'refunded');
    expect([erp.entriesOf(code), callsOf(cielo, 'sale', toCharge), callsOf(cielo, 'void', toRefund)]).toEqual(
      [[expect.anything()], [expect.anything()], [expect.anything()]],
    );
  });
});
