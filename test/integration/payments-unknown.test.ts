import { describe, expect } from 'vitest';
import { MAINTENANCE_PAGE, RESET_AFTER, RESET_BEFORE } from '../../sandbox/faults.ts';
import { latch } from '../support/eventually.ts';
import { newCode, pathOf, sharedFleet, test } from '../support/fixtures.ts';

const env = {
  PAYMENT_DEADLINE: '14s',
  CIELO_TIMEOUT: '3s',
  REFUND_DEADLINE: '4s',
};
const fleet = await sharedFleet({ env });
await fleet.runRoles(['payments']);
const { cielo } = fleet;

const callsAbout = ({ requestId }, kind) =>
  cielo.calls.filter((call) => call.kind === kind && call.key === requestId);
const saleStatusesOf = ({ requestId }) => cielo.salesOf(requestId).map(({ status }) => status);
const askedTimes = (payment, count) => fleet.until(() => callsAbout(payment, 'query').length >= count);
const chargeTurnsUp = ({ requestId }) => cielo.add({ merchantOrderId: requestId, amount: 129_900 });

const queryFaults = new Map();
cielo.queryFaults.always((key) => queryFaults.get(key));

/** Pays for the only unit of a new SKU. `queries` is what befalls every question about it. */
async function payUnder(fault, { queries, ...fields } = {}) {
  const [sku, token, sent] = [newCode(), `card-${newCode()}`, latch()];
  await fleet.stock(sku, 1);
  cielo.saleFaults.plan(token, { before: sent.opened, ...fault });
  const payment = await fleet.pay(token, { items: [{ sku, quantity: 1 }], ...fields });
  queryFaults.set(payment.requestId, queries);
  sent.open();
  return { ...payment, sku };
}

describe('with two payment workers, an unknown outcome', () => {
  test('that stays at status 0 is escalated on time, and refunded when the charge shows', async () => {
    const sku = newCode();
    await fleet.stock(sku, 1);
    const payment = await fleet.pay('unfinished', { items: [{ sku, quantity: 1 }] });
    await fleet.caseOpens('payment-unresolved', payment.id);
    expect((await fleet.stock(sku)).reserved).toBe(1);
    const { history } = await fleet.paymentReaches(payment, 'escalated');
    expect(history.find(({ to }) => to === 'escalated').at >= payment.resolveBy).toBe(true);
    expect([
      (await fleet.openCases(payment.id)).map(({ kind }) => kind),
      (await fleet.stock(sku)).available,
    ]).toEqual([['payment-escalated'], 1]);
    expect((await fleet.post(`/v1/payments/${payment.id}/confirm`)).status).toBe(409);
    expect((await fleet.get('/v1/status')).payments.oldestAmbiguousSeconds).toBeGreaterThan(10);

    cielo.salesOf(payment.requestId)[0].status = 2;
    expect(pathOf(await fleet.paymentReaches(payment, 'refunded')).slice(2)).toEqual([
      'ambiguous',
      'escalated',
      'refunding',
      'refunded',
    ]);
    expect([saleStatusesOf(payment), await fleet.openCases(payment.id)]).toEqual([[10], []]);
  });

  test('whose request never arrived is declined, but not before the grace period and three misses', async () => {
    const payment = await payUnder(RESET_BEFORE);
    const { history, reason } = await fleet.paymentReaches(payment, 'declined');
    const [unknownAt, declinedAt] = ['ambiguous', 'declined'].map((state) =>
      Date.parse(history.find(({ to }) => to === state).at),
    );
    expect(declinedAt - unknownAt).toBeGreaterThanOrEqual(2000);
    expect(history.filter(({ cause }) => cause === 'query-missed').length).toBeGreaterThanOrEqual(3);
    expect([reason, (await fleet.stock(payment.sku)).available, callsAbout(payment, 'sale').length]).toEqual([
      'not-found',
      1,
      1,
    ]);
  });

  test('declined as not found, and paid again, has its late charge refunded and counted as one duplicate', async () => {
    const first = await payUnder(RESET_BEFORE);
    await fleet.paymentReaches(first, 'declined');
    const second = await fleet.paymentReaches(
      await fleet.pay('approved', { purchaseId: first.purchaseId }),
      'confirmed',
    );
    chargeTurnsUp(first);
    await fleet.paymentReaches(first, 'refunded');
    expect([saleStatusesOf(first), saleStatusesOf(second), (await fleet.payment(second)).state]).toEqual([
      [10],
      [2],
      'confirmed',
    ]);
    expect((await fleet.get('/v1/status')).payments.duplicates).toBe(1);
  });

  test('refuses a second payment under a new key, and ends as one charge', async () => {
    const first = await payUnder(RESET_AFTER, { queries: { answer: { status: 500 } } });
    await fleet.paymentReaches(first, 'ambiguous');
    const again = await fleet.submit('approved', { purchaseId: first.purchaseId });
    queryFaults.delete(first.requestId);
    expect([again.status, again.json.payment]).toMatchObject([409, { id: first.id, state: 'ambiguous' }]);
    await fleet.paymentReaches(first, 'confirmed');
    expect([saleStatusesOf(first), (await fleet.stock(first.sku)).onHand]).toEqual([[2], 0]);
  });

  test('is not declined by a "not found" just after the sale', async () => {
    const sent = latch();
    const payment = await payUnder({ ...RESET_AFTER, before: sent.opened });
    cielo.queryFaults.plan(payment.requestId, { answer: { status: 404 } }, { answer: { status: 404 } });
    sent.open();
    const { history } = await fleet.paymentReaches(payment, 'confirmed');
    expect(history.filter(({ cause }) => cause === 'query-missed')).toHaveLength(2);
  });

  test.for([
    ['a 500', { answer: { status: 500 } }],
    ['a maintenance page', MAINTENANCE_PAGE],
    ['JSON with no list', { answer: { status: 200, body: {} } }],
  ])('is settled by no number of queries that get %s', async ([, queries]) => {
    const payment = await payUnder(RESET_AFTER, { queries });
    await askedTimes(payment, 6);
    const { state, history } = await fleet.payment(payment);
    expect([state, history.filter(({ cause }) => cause === 'query-missed')]).toEqual(['ambiguous', []]);
    queryFaults.delete(payment.requestId);
    await fleet.paymentReaches(payment, 'confirmed');
  });

  test.for([
    ['a 504', { status: 504 }],
    ['a redirect', { status: 307, headers: { location: '/1/sales/' } }],
    ['a page in a 200', MAINTENANCE_PAGE.answer],
    ['BP 900 in a 400', { status: 400, body: { ReturnCode: 'BP 900', ReturnMessage: 'Falha' } }],
  ])('after %s is sent once, though its job runs again', async ([, answer]) => {
    const payment = await payUnder({ answer, takesEffect: true });
    await fleet.until(() => callsAbout(payment, 'sale').length === 1);
    await fleet.runJob('authorize', { id: payment.id });
    expect(pathOf(await fleet.paymentReaches(payment, 'confirmed'))).toContain('ambiguous');
    expect(callsAbout(payment, 'sale')).toHaveLength(1);
  });

  test('is not asked about while its call is still finishing', async () => {
    const answer = latch();
    const payment = await payUnder({ after: answer.opened });
    await fleet.until(() => saleStatusesOf(payment).length === 1);
    await fleet.runJob('cielo-inquire', { id: payment.id });
    answer.open();
    expect(pathOf(await fleet.paymentReaches(payment, 'confirmed'))).toEqual([
      'pending',
      'authorizing',
      'confirmed',
    ]);
    expect(callsAbout(payment, 'query')).toEqual([]);
  });

  test.for([
    ['lost-denial', 'declined', [3]],
    ['held', 'declined', [10]],
    ['auto-cancel', 'refunded', [10]],
  ])('on the card "%s" ends %s, and is never confirmed', async ([token, state, statuses]) => {
    const payment = await fleet.pay(token);
    expect(pathOf(await fleet.paymentReaches(payment, state))).not.toContain('confirmed');
    expect(saleStatusesOf(payment)).toEqual(statuses);
  });
});

describe('with two payment workers, a refund', () => {
  async function refundUnder(...voidFaults) {
    const payment = await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
    cielo.voidFaults.plan(payment.requestId, ...voidFaults);
    expect((await fleet.post(`/v1/payments/${payment.id}/refund`)).json.state).toBe('refunding');
    return payment;
  }

  test.for([
    ['a 200 with status 2', { status: 200, body: { Status: 2, ReturnCode: '100' } }],
    ['error 309', { status: 400, body: [{ Code: 309, Message: 'Transaction not available to void' }] }],
    ['a 200 that claims success', { status: 200, body: { Status: 10 } }],
  ])(
    'that gets %s and did not work stays refunding, turns overdue, and is repeated 5 s later',
    async ([, answer]) => {
      const repeat = latch();
      const payment = await refundUnder({ answer }, { before: repeat.opened });
      await askedTimes(payment, 2);
      expect((await fleet.payment(payment)).state).toBe('refunding');
      expect((await fleet.submit('approved', { purchaseId: payment.purchaseId })).status).toBe(409);
      repeat.open();
      await fleet.paymentReaches(payment, 'refunded');
      await fleet.until(() => fleet.alertsOf('refund-overdue').some(({ text }) => text.includes(payment.id)));
      const [first, second] = callsAbout(payment, 'void');
      expect([second.at - first.at >= 5000, saleStatusesOf(payment)]).toEqual([true, [10]]);
    },
  );

  test('whose answer is lost is made once, and proven by a query', async () => {
    const payment = await refundUnder(RESET_AFTER);
    const { history } = await fleet.paymentReaches(payment, 'refunded');
    expect([callsAbout(payment, 'void').length, history.at(-2)]).toMatchObject([
      1,
      { cause: 'query-found', detail: expect.stringContaining('status 10') },
    ]);
  });

  test('that worked, and whose repeat gets error 309, ends refunded', async () => {
    const payment = await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
    const { paymentId: PaymentId } = cielo.salesOf(payment.requestId)[0];
    queryFaults.set(payment.requestId, {
      answer: { status: 200, body: { Payment: { PaymentId, Status: 2 } } },
    });
    await fleet.post(`/v1/payments/${payment.id}/refund`);
    await fleet.until(async () =>
      (await fleet.payment(payment)).history.some(({ detail }) => detail?.includes('309')),
    );
    queryFaults.delete(payment.requestId);
    await fleet.paymentReaches(payment, 'refunded');
    expect(saleStatusesOf(payment)).toEqual([10]);
  });

  test("follows an operator's cancel when the card was charged after all", async () => {
    const payment = await payUnder(RESET_AFTER, { queries: { answer: { status: 500 } } });
    await fleet.paymentReaches(payment, 'ambiguous');
    expect(
      (await fleet.post(`/v1/payments/${payment.id}/cancel`, { reason: 'customer rang' })).json.state,
    ).toBe('cancelled');
    expect((await fleet.stock(payment.sku)).available).toBe(1);
    queryFaults.delete(payment.requestId);
    const { history } = await fleet.paymentReaches(payment, 'refunded');
    expect(history.find(({ to }) => to === 'cancelled')).toMatchObject({
      operator: 'admin',
      detail: 'customer rang',
    });
  });

  test('is not repeated while queries show the sale neither standing nor voided', async () => {
    const payment = await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
    cielo.salesOf(payment.requestId)[0].status = 12;
    await fleet.post(`/v1/payments/${payment.id}/refund`);
    await askedTimes(payment, 4);
    expect(callsAbout(payment, 'void')).toHaveLength(1);
  });

  test.for([
    ['whose query fails at first', [2, 2], { failing: true }],
    ['that is finished later', [2, 0], { approvedIn: 1500 }],
    ['that the index shows later', [2, 2], { hiddenFor: 1500 }],
    ['that the index shows after a denial', [3, 2], { hiddenFor: 1500 }],
  ])('reaches a second sale %s', async ([, [first, second], { failing, approvedIn, hiddenFor = 0 }]) => {
    const payment = await payUnder(RESET_BEFORE, { queries: { answer: { status: 500 } } });
    await fleet.paymentReaches(payment, 'ambiguous');
    const sale = { merchantOrderId: payment.requestId, amount: 129_900 };
    cielo.add({ ...sale, status: first });
    const extra = cielo.add({
      ...sale,
      status: second,
      approvedAt: fleet.clock.time() + approvedIn,
      visibleAt: fleet.clock.time() + hiddenFor,
    });
    if (failing) cielo.queryFaults.plan(payment.requestId, {}, {}, { answer: { status: 500 } });
    queryFaults.delete(payment.requestId);
    await fleet.until(() => expect(extra.status).toBe(10));
  });

  test('of a payment that an operator confirmed, and that opens a case for having no sale, can be cancelled', async () => {
    const payment = await payUnder(RESET_BEFORE, { queries: { answer: { status: 500 } } });
    await fleet.paymentReaches(payment, 'ambiguous');
    const states = [];
    const act = async (action) =>
      states.push((await fleet.post(`/v1/payments/${payment.id}/${action}`)).json.state);
    await act('confirm');
    queryFaults.delete(payment.requestId);
    await fleet.caseOpens('payment-uncharged', payment.id);
    for (const action of ['refund', 'cancel']) await act(action);
    expect([states, (await fleet.stock(payment.sku)).onHand]).toEqual([
      ['confirmed', 'refunding', 'cancelled'],
      0,
    ]);
  });
});

test('a second sale under one request id is refunded while the first stays confirmed', async () => {
  cielo.listName = 'Payment';
  const { duplicates } = (await fleet.get('/v1/status')).payments;
  const payment = await fleet.pay('charged-twice');
  await fleet.until(() => expect(new Set(saleStatusesOf(payment))).toEqual(new Set([2, 10])));
  expect(pathOf(await fleet.payment(payment)).at(-1)).toBe('confirmed');
  expect((await fleet.get('/v1/status')).payments).toMatchObject({
    duplicates: duplicates + 1,
    ambiguousOpen: 0,
  });
});
