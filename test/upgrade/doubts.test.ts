import { describe, expect } from 'vitest';
import { PAID } from '../../sandbox/pied/pied.ts';
import { eventually } from '../support/eventually.ts';
import { CALLERS, OTHER_ROLES, test, upgrade } from './deployment.ts';
import { callsOf, errorsOf } from './evidence.ts';
import { LATER_RELEASES } from './releases.ts';
import { act, newCode, takePayment, UNAVAILABLE } from './traffic.ts';

const GRACE = 2000;

const doubtsIn = async (side) => {
  const { orders, payments } = await side.get('/v1/recovery');
  return { orders: orders.items, payments: payments.items };
};

/** How far the release has got with an order in doubt: the worker that runs after the restore, and the sign of it. */
const STAGES = [
  ['wait for a poll', undefined, 'not doubt_polled'],
  ['are being looked for', OTHER_ROLES, 'doubt_due_at is not null'],
  ['have gone to a person', 'worker', "state = 'escalated'"],
];

/** Leaves two orders, two payments and a partial refund unsent, as a backup would have them. */
async function leaveUnsent({ released, pied }) {
  const refunding = await takePayment(released);
  await released.kill(CALLERS);
  const [sent, unsent] = [newCode(), newCode()];
  for (const code of [sent, unsent])
    await released.webhook({ event: 'order.updated', data: pied.put(code, PAID) });
  const [charged, uncharged] = [await released.pay('approved'), await released.pay('approved')];
  const part = [{ amountCents: 100 }, { 'idempotency-key': 'a' }];
  expect((await released.asShop('POST', `/v1/payments/${refunding.id}/refunds`, ...part)).status).toBe(202);
  await released.countReaches('orders', 'queued', 2);
  await released.kill(OTHER_ROLES);
  // After a grace the shop may have been told "declined", so only a person can keep a charge.
  await eventually(() => Date.now() > Date.parse(uncharged.acceptedAt) + GRACE);
  return { sent, unsent, charged, uncharged, refunding };
}

describe.concurrent.for(LATER_RELEASES)('after an upgrade from release $name', (release) => {
  test.for(STAGES)(
    'nothing that a restore put in doubt is sent or voided, where its orders %s',
    async ([, worker, sign], { run }) => {
      const deployment = await run(release, [CALLERS, OTHER_ROLES]);
      const { released, current, erp, cielo, count } = deployment;
      const { sent, unsent, charged, uncharged, refunding } = await leaveUnsent(deployment);
      // What happened in the gap. The release is told none of it.
      erp.typeIn(sent);
      cielo.add({ merchantOrderId: charged.requestId, amount: charged.amountCents });
      for (const questions of [erp.lookups, cielo.queryFaults]) questions.always(UNAVAILABLE);

      expect(await released.vigia('restored')).toMatchObject({ code: 0 });
      if (worker) await released.start(worker);
      await eventually(async () => (await count(`orders where doubted_at is not null and ${sign}`)) === 2);
      await released.countReaches('payments', 'escalated', 2);
      const doubts = await doubtsIn(released);
      await upgrade(deployment);
      expect([doubts.orders.length, doubts.payments.length]).toEqual([2, 2]);
      expect(await doubtsIn(current)).toMatchObject(doubts);

      for (const questions of [erp.lookups, cielo.queryFaults]) questions.always();
      await current.start('worker');
      await current.orderReaches(sent, 'delivered');
      await current.orderReaches(unsent, 'escalated');
      await current.paymentReaches(uncharged, 'cancelled');
      await eventually(async () => (await current.payment(refunding)).refunds[0].needsOperator);
      await eventually(async () => (await doubtsIn(current)).payments.some(({ isCharged }) => isCharged));
      expect([sent, unsent].flatMap(current.insertsOf)).toEqual([]);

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
