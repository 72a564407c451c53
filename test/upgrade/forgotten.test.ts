import { describe, expect } from 'vitest';
import { backUp } from '../../sandbox/stores/stores.ts';
import { eventually } from '../support/eventually.ts';
import { CALLERS, OTHER_ROLES, test, upgrade } from './deployment.ts';
import { callsOf, errorsOf, standingSalesOf } from './evidence.ts';
import { LATER_RELEASES } from './releases.ts';
import { act, deliverOrder, sendOrder, takePayment, UNAVAILABLE } from './traffic.ts';

const submit = (side, card, purchaseId, key = purchaseId) => side.submit(card, { purchaseId }, key);

const refundPart = (side, { id }) =>
  side.asShop('POST', `/v1/payments/${id}/refunds`, { amountCents: 100 }, { 'idempotency-key': 'a' });

/** The release makes three sales, a partial refund and an insert, and a restore takes them away. Its Redis keeps the calls. */
async function forget({ released, env }) {
  const refunded = await takePayment(released);
  const restore = await backUp(env.DATABASE_URL);
  const pay = async (card, purchase, state) =>
    released.paymentReaches((await submit(released, card, purchase)).json, state);
  const [charged, repeated, denied, sent] = await Promise.all([
    pay('approved', 'charged', 'confirmed'),
    pay('approved', 'repeated', 'confirmed'),
    pay('denied', 'denied', 'declined'),
    deliverOrder(released),
    refundPart(released, refunded),
  ]);
  await eventually(async () => (await released.payment(refunded)).refundedCents === 100);
  await released.kill();
  await restore();
  return { refunded, charged, repeated, denied, sent };
}

describe.concurrent.for(LATER_RELEASES)('after an upgrade from release $name', (release) => {
  test('the calls that a restore made it forget are still known, and none is made again', async ({ run }) => {
    const deployment = await run(release);
    const { released, current, cielo, alerts, count } = deployment;
    const { refunded, charged, repeated, denied, sent } = await forget(deployment);
    cielo.salesOf(refunded.requestId)[0].voids[0].visibleAt = Infinity;
    alerts.faults.always(UNAVAILABLE);
    await released.start('web', CALLERS, OTHER_ROLES);
    const forgotten = await released.caseOpens('sale-forgotten', charged.id);
    await eventually(async () => (await count('forgotten_sales where finding is not null')) === 3);
    await eventually(async () => (await released.get('/v1/recovery')).rewind.polledAt !== null);
    await released.paymentReaches((await submit(released, 'approved', 'repeated')).json, 'confirmed');
    await released.kill(CALLERS);
    // Two repeats wait for a worker. Redis too has lost the sale of the first.
    const unlogged = await released.pay('approved');
    const { tid } = cielo.add({ merchantOrderId: unlogged.requestId, amount: unlogged.amountCents });
    expect((await refundPart(released, refunded)).status).toBe(202);
    await upgrade(deployment);

    expect(await current.openCases(charged.id)).toMatchObject([
      { id: forgotten.id, kind: 'payment-escalated' },
    ]);
    expect((await submit(current, 'approved', 'charged', 'new-key')).json.payment).toMatchObject({
      id: charged.id,
    });
    expect(await submit(current, 'approved', 'charged')).toMatchObject({
      status: 200,
      json: { id: charged.id },
    });
    expect((await current.get('/v1/payments?q=charged&state=escalated')).items).toMatchObject([
      { id: charged.id },
    ]);
    for (const page of [
      '',
      '/recovery',
      '/cases?status=closed',
      `/payments/${charged.id}`,
      `/orders/${sent}`,
    ])
      expect((await current.request('GET', `/console${page}`)).status, page).toBe(200);

    alerts.faults.always();
    await current.start('worker');
    expect(await current.paymentReaches(unlogged, 'confirmed')).toMatchObject({ tid });
    await current.paymentReaches(
      (await submit(current, 'approved', 'denied', 'another-key')).json,
      'confirmed',
    );
    await eventually(async () => (await current.payment(charged)).tid === charged.tid);
    expect(await current.openCases(charged.id)).toMatchObject([{ id: forgotten.id }]);
    await act(current, `/v1/payments/${charged.id}/confirm`);

    // A denied sale is still watched, and a charge for it is left to a person.
    cielo.add({ merchantOrderId: denied.requestId, amount: denied.amountCents });
    await current.caseOpens('payment-escalated', denied.id);

    expect((await current.caseOpens('refund-refused', refunded.id)).happened).toContain(
      'may be the same one',
    );
    // PIED dates it after the restore, so only its forgotten insert puts it in doubt.
    await sendOrder(current, {}, sent);
    await current.orderReaches(sent, 'delivered');
    expect(await current.statesOf(sent)).toContain('ambiguous');

    await eventually(async () => (await count('outbox where sent_at is null')) === 0);
    expect(alerts.received.some(({ json }) => json.subject === charged.id && json.status === 'open')).toBe(
      true,
    );
    expect(await count('rewinds'), 'the upgrade is not taken for another').toBe(1);
    const payments = [charged, repeated, denied, refunded, unlogged];
    expect({
      sales: payments.map((payment) => callsOf(cielo, 'sale', payment).length),
      voids: payments.map((payment) => callsOf(cielo, 'void', payment).length),
      standing: payments.map((payment) => standingSalesOf(cielo, payment).length),
      inserts: current.insertsOf(sent).length,
      errors: errorsOf(current),
    }).toEqual({
      sales: [1, 1, 1, 1, 0],
      voids: [0, 0, 0, 1, 0],
      standing: [1, 1, 1, 1, 1],
      inserts: 1,
      errors: [],
    });
  });
});
