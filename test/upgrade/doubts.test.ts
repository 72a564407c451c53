import { describe, expect } from 'vitest';
import { UNKNOWN_SKU } from '../../sandbox/erp.ts';
import { product, selling } from '../../sandbox/pied/orders.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { eventually } from '../support/eventually.ts';
import { CALLERS, OTHER_ROLES, test, upgrade } from './deployment.ts';
import { callsOf, errorsOf } from './evidence.ts';
import { LATER_RELEASES } from './releases.ts';
import { act, ago, newCode, takePayment, UNAVAILABLE } from './traffic.ts';

const GRACE = 2000;
const DAY = 86_400_000;

const doubtsIn = async (side) => {
  const { orders, payments } = await side.get('/v1/recovery');
  return { orders: orders.items, payments: payments.items };
};

/** How far the release has got with an order in doubt: what runs after the restore, and the sign of it. */
const STAGES = [
  { stage: 'have been seen by no process', running: [], sign: 'not doubt_polled' },
  { stage: 'wait for a poll', running: ['web'], sign: 'not doubt_polled' },
  { stage: 'are being looked for', running: ['web', OTHER_ROLES], sign: 'doubt_due_at is not null' },
  { stage: 'have gone to a person', running: ['web', 'worker'], sign: "state = 'escalated'" },
];

/** Leaves four orders, two payments and a partial refund unsent, as a backup would have them. Nothing then runs. */
async function leaveUnsent({ released, pied }) {
  const [sent, unsent, rejected, stranded] = Array.from({ length: 4 }, newCode);
  const pay = (code, fields) =>
    released.webhook({ event: 'order.updated', data: pied.put(code, { ...PAID, ...fields }) });
  await pay(rejected, selling(product(UNKNOWN_SKU, 'Fora de linha', 1, 620)));
  await pay(stranded, { orderCreated: ago(10 * DAY) });
  const refunding = await takePayment(released);
  await released.orderReaches(rejected, 'rejected');
  await released.kill(CALLERS);
  for (const code of [sent, unsent]) await pay(code);
  const [charged, uncharged] = [await released.pay('approved'), await released.pay('approved')];
  const part = [{ amountCents: 100 }, { 'idempotency-key': 'a' }];
  expect((await released.asShop('POST', `/v1/payments/${refunding.id}/refunds`, ...part)).status).toBe(202);
  await released.countReaches('orders', 'queued', 2);
  await released.kill();
  // After a grace the shop may have been told "declined", so only a person can keep a charge.
  await eventually(() => Date.now() > Date.parse(uncharged.acceptedAt) + GRACE);
  return { orders: [sent, unsent, rejected, stranded], charged, uncharged, refunding };
}

describe.concurrent.for(LATER_RELEASES)('after an upgrade from release $name', (release) => {
  test.for(STAGES)(
    'nothing that a restore put in doubt is sent or voided, where its orders $stage',
    async ({ running, sign }, { run }) => {
      const deployment = await run(release, [CALLERS, OTHER_ROLES]);
      const { released, current, erp, cielo, count } = deployment;
      const { orders, charged, uncharged, refunding } = await leaveUnsent(deployment);
      const [sent, unsent, rejected, stranded] = orders;
      // What happened in the gap. The release is told none of it.
      for (const code of [sent, rejected]) erp.typeIn(code);
      cielo.add({ merchantOrderId: charged.requestId, amount: charged.amountCents });
      for (const questions of [erp.lookups, cielo.queryFaults]) questions.always(UNAVAILABLE);

      expect(await released.vigia('restored')).toMatchObject({ code: 0 });
      await released.start(...running);
      await eventually(async () => (await count(`orders where doubted_at is not null and ${sign}`)) === 4);
      const isUp = running.includes('web');
      if (isUp) await released.countReaches('payments', 'escalated', 2);
      const before = isUp ? await doubtsIn(released) : { orders: [{}, {}, {}, {}], payments: [{}, {}] };
      await upgrade(deployment);
      await current.countReaches('payments', 'escalated', 2);
      const after = await doubtsIn(current);
      expect(after.orders.map(({ code }) => code)).toEqual(orders);
      // An order that is being looked for is now ambiguous.
      expect(after).toMatchObject({
        orders: before.orders.map(({ state: _state, version: _version, ...order }) => order),
        payments: before.payments,
      });

      for (const questions of [erp.lookups, cielo.queryFaults]) questions.always();
      await current.start('worker');
      for (const code of [sent, rejected]) await current.orderReaches(code, 'delivered');
      for (const code of [unsent, stranded]) await current.caseOpens('order-escalated', code);
      await current.paymentReaches(uncharged, 'cancelled');
      await eventually(async () => (await current.payment(refunding)).refunds[0].needsOperator);
      await eventually(async () => (await doubtsIn(current)).payments.some(({ isCharged }) => isCharged));
      expect(orders.map((code) => current.insertsOf(code).length)).toEqual([0, 0, 1, 0]);
      expect(await current.openCases(rejected)).toEqual([]);

      await act(current, `/v1/payments/${charged.id}/confirm`);
      await act(current, `/v1/orders/${unsent}/enqueue`);
      await current.orderReaches(unsent, 'delivered');
      expect([sent, unsent].map((code) => erp.entriesOf(code).length)).toEqual([1, 1]);
      expect([
        ...[charged, uncharged].flatMap((payment) => callsOf(cielo, 'sale', payment)),
        ...[charged, refunding].flatMap((payment) => callsOf(cielo, 'void', payment)),
        ...errorsOf(current),
      ]).toEqual([]);
    },
  );
});
