import { describe, expect } from 'vitest';
import { voidedOf } from '../../sandbox/cielo/ledger.ts';
import { RESET_AFTER, RESET_BEFORE } from '../../sandbox/faults.ts';
import { voiding } from '../../src/payments/refunds/void.ts';
import { SECOND } from '../../src/platform/time.ts';
import { dueNudges } from '../../src/work/due.ts';
import { ROLE_NAMES } from '../../workers/roles.ts';
import { eventually, latch } from '../support/eventually.ts';
import { newCode, sharedFleet, test, times } from '../support/fixtures.ts';
import { startAgain, takeBackup } from '../support/forgetting.ts';
import { fleetAt, NOON } from '../support/statement-fleet.ts';

const env = { PAYMENT_DEADLINE: '5m', CIELO_TIMEOUT: '10s' };
const shared = await sharedFleet({ env });
const refusal = (ReturnCode) => ({ answer: { status: 200, body: { Status: 2, ReturnCode } } });

/** A confirmed payment of R$ 1,299.00, with what a test needs to act on it and to look at it. */
async function paid(fleet = shared) {
  const { id, requestId } = await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
  const [sale] = fleet.cielo.salesOf(requestId);
  const read = () => fleet.payment({ id });
  return {
    id,
    sale,
    read,
    refund: (body, key = newCode()) =>
      fleet.asShop('POST', `/v1/payments/${id}/refunds`, body, { 'idempotency-key': key }),
    act: (action) => fleet.post(`/v1/payments/${id}/${action}`),
    failVoids: (...faults) => fleet.cielo.voidFaults.plan(requestId, ...faults),
    voids: () => fleet.cielo.calls.filter(({ kind, key }) => kind === 'void' && key === requestId),
    shows: (fields) => fleet.until(async () => expect(await read()).toMatchObject(fields)),
    events: () =>
      fleet.shop.received
        .filter(({ json }) => json.data.id === id)
        .map(({ json }) => json.type.replace('payment.', '')),
    notify: (PaymentId = sale.paymentId) =>
      fleet.request('POST', '/webhooks/cielo/sandbox-cielo', {
        body: { PaymentId, ChangeType: 25 },
        headers: { authorization: null },
      }),
  };
}

test("the shop learns neither an operator's name nor their reason, by any answer or event", async () => {
  const { id, read, refund, shows, events } = await paid();
  const { version, purchaseId } = await read();
  const byOperator = { amountCents: 100, reason: 'we suspect fraud' };
  const own = await shared.request('POST', `/v1/payments/${id}/refunds`, {
    body: byOperator,
    headers: { 'idempotency-key': 'mine' },
  });
  await shows({ refunds: [{ state: 'refunded', reason: byOperator.reason }] });
  await shared.until(() => events().includes('refund_completed'));

  const stale = await refund({ amountCents: 100, version });
  const answers = [
    stale,
    await refund({ amountCents: 100 }, 'mine'),
    await shared.asShop('GET', `/v1/payments/${id}`),
    await shared.asShop('GET', `/v1/payments?purchaseId=${purchaseId}`),
  ];
  expect(answers.map(({ status }) => status)).toEqual([409, 200, 200, 200]);
  expect([stale.json.type, own.json.refund.reason]).toEqual(['urn:vigia:problem:stale', byOperator.reason]);
  for (const { json } of [...answers, ...shared.shop.received])
    expect.soft(JSON.stringify(json)).not.toMatch(/admin|fraud/);
});

describe("the shop's refund", () => {
  test('in parts gives back each once, five seconds apart, and then the payment is refunded', async () => {
    const payment = await paid();
    const answers = await Promise.all(
      times(6, () => payment.refund({ amountCents: 30_000, reason: 'one panel' }, 'first')),
    );
    expect(answers.map(({ status }) => status).toSorted((a, b) => a - b)).toEqual([
      200, 200, 200, 200, 200, 202,
    ]);
    expect([
      (await payment.refund({ amountCents: 1 }, 'first')).status,
      (await payment.refund({ amountCents: 100_000 })).json,
    ]).toMatchObject([422, { status: 409, refundableCents: 99_900 }]);
    await payment.shows({
      state: 'confirmed',
      refundedCents: 30_000,
      refunds: [{ state: 'refunded', proof: 'query', reason: 'one panel' }],
    });

    expect((await payment.refund({})).json).toMatchObject({
      state: 'refunding',
      refund: { amountCents: 99_900, state: 'pending' },
    });
    await payment.shows({ state: 'refunded', refundedCents: 129_900 });
    const [first, second, ...more] = payment.voids();
    expect([second.at - first.at >= 5000, more, payment.sale.voids.map(({ amount }) => amount)]).toEqual([
      true,
      [],
      [30_000, 99_900],
    ]);
    await shared.until(() =>
      expect(payment.events()).toEqual([
        'confirmed',
        'refund_requested',
        'refund_completed',
        'refund_requested',
        'refunding',
        'refund_completed',
        'refunded',
      ]),
    );
    expect([(await payment.refund({})).status, await shared.openCases(payment.id)]).toEqual([409, []]);
  });

  test('asked for by many at once never passes what was charged', async () => {
    const payment = await paid();
    const answers = await Promise.all(times(8, () => payment.refund({ amountCents: 50_000 })));
    expect(answers.filter(({ status }) => status === 202)).toHaveLength(2);
    await payment.shows({ refundedCents: 100_000, refundableCents: 29_900 });
  });

  test('of the whole names no amount, and is in no report of wrongful charges', async () => {
    const payment = await paid();
    await payment.refund(undefined);
    await payment.shows({ state: 'refunded', refundedCents: 129_900 });
    expect([payment.sale.status, payment.sale.voids]).toEqual([10, []]);
    expect((await shared.request('GET', '/v1/reports/wrongful-charges.csv')).text).not.toContain(payment.id);
  });

  test('whose answer is lost is proven by the voided amount, and is not repeated', async () => {
    const payment = await paid();
    payment.failVoids(RESET_AFTER);
    await payment.refund({ amountCents: 100 });
    await payment.shows({ refundedCents: 100 });
    expect(payment.voids()).toHaveLength(1);
  });

  test('that never shows goes to a person, is not taken for an earlier refund in the portal, and goes again on their word', async () => {
    const payment = await paid();
    payment.sale.voids.push({ amount: 100, visibleAt: 0 });
    payment.failVoids(RESET_BEFORE);
    await payment.refund({ amountCents: 100 });
    expect((await shared.caseOpens('refund-refused', payment.id)).happened).toContain('not sent again');
    expect([payment.voids().length, (await payment.read()).refunds]).toMatchObject([
      1,
      [{ state: 'pending', needsOperator: true }, { cause: 'acquirer' }],
    ]);
    await payment.act('retry-refund');
    await payment.shows({ refundedCents: 200 });
    expect(voidedOf(payment.sale.voids)).toBe(200);
  });

  test('whose worker is killed in mid-call is made once', async ({ startLive }) => {
    const fleet = await startLive({ env: { ...env, CIELO_TIMEOUT: '3s' }, apart: ['payments'] });
    const payment = await paid(fleet);
    payment.failVoids({ after: latch().opened });
    await payment.refund({ amountCents: 100 });
    await eventually(() => payment.sale.voids.length > 0);
    await fleet.processes[0].kill();
    await fleet.runRoles(['payments']);
    await payment.shows({ refundedCents: 100 });
    expect(payment.voids()).toHaveLength(1);
  });

  test('that is refused for want of balance is sent again, and the timeline says what happened', async () => {
    const payment = await paid();
    payment.failVoids(refusal('72'));
    await payment.refund({ amountCents: 100 });
    await payment.shows({ refundedCents: 100 });
    expect(
      (await payment.read()).history.map(({ cause }) => cause).filter((cause) => cause.startsWith('void')),
    ).toEqual(['void-refused', 'void']);
  });

  test.for([
    ['mark-refunded', {}, { state: 'refunded', refunds: [{ proof: 'operator' }] }],
    [
      'drop-refund',
      { amountCents: 100 },
      { state: 'confirmed', refundableCents: 129_900, refunds: [{ state: 'dropped' }] },
    ],
  ])('that is refused for good goes to a person at once, and ends by %s', async ([action, body, ending]) => {
    const payment = await paid();
    payment.failVoids(refusal('101'));
    await payment.refund(body);
    await shared.caseOpens('refund-refused', payment.id);
    const { text } = await shared.request('GET', `/console/payments/${payment.id}`);
    expect([
      /The acquirer refused the void.*/s.test(text),
      /Void sent|Given back/.test(text),
      text.includes(action),
    ]).toEqual([true, false, true]);
    expect([(await payment.act(action)).json, (await payment.act(action)).status]).toMatchObject([
      ending,
      409,
    ]);
    expect([payment.voids().length, await shared.openCases(payment.id)]).toEqual([1, []]);
  });

  test('that cannot connect says so on the timeline', async ({ start }) => {
    const fleet = await start({ env });
    const payment = await paid(fleet);
    await fleet.cielo.api.stop();
    await payment.refund({});
    await fleet.until(async () =>
      expect((await fleet.request('GET', `/console/payments/${payment.id}`)).text).toMatch(
        /Owed, and not yet sent.*The void could not be sent/s,
      ),
    );
  });

  test('that cannot be made until tomorrow waits for tomorrow, and raises nothing', async ({ start }) => {
    const fleet = await fleetAt(start, NOON, { ...env, REFUND_DEADLINE: '2h' });
    const payment = await paid(fleet);
    payment.failVoids(refusal('340'));
    await payment.refund({ amountCents: 100 });
    await fleet.until(async () =>
      (await payment.read()).history.some(({ cause }) => cause === 'void-tomorrow'),
    );
    await fleet.skipTo('2026-09-18T23:50:00');
    await fleet.drain();
    expect([payment.voids().length, await fleet.openCases()]).toEqual([1, []]);
    await fleet.skipTo('2026-09-19T00:05:00');
    await payment.shows({ refundedCents: 100 });
  });

  test("of a sale too old for a query ends on the void's own answer, or else by a person", async ({
    start,
  }) => {
    const fleet = await fleetAt(start, NOON, env);
    const [whole, part, unanswered] = [await paid(fleet), await paid(fleet), await paid(fleet)];
    await fleet.skipTo('2027-01-18T12:00:00');
    unanswered.failVoids(RESET_AFTER);
    await Promise.all([
      whole.refund({}),
      part.refund({ amountCents: 100 }),
      unanswered.refund({ amountCents: 100 }),
    ]);
    await whole.shows({ state: 'refunded', refunds: [{ proof: 'answer' }] });
    await part.shows({ refundedCents: 100, refunds: [{ proof: 'answer' }] });
    await fleet.caseOpens('refund-refused', unanswered.id);
    expect([(await unanswered.act('mark-refunded')).json.refundedCents, unanswered.voids().length]).toEqual([
      100, 1,
    ]);
  });

  test('that waits is not taken for a larger refund in the portal', async () => {
    const payment = await paid();
    payment.failVoids(refusal('43'));
    await payment.refund({ amountCents: 3000 });
    await shared.until(() => expect(payment.voids()).toHaveLength(1));
    payment.sale.voids.push({ amount: 5000, visibleAt: 0 });
    await payment.shows({ refundedCents: 8000 });
    expect(voidedOf(payment.sale.voids)).toBe(8000);
  });

  test('that waits is not sent once the sale has a chargeback', async () => {
    const payment = await paid();
    payment.failVoids(refusal('43'));
    await payment.refund({ amountCents: 3000 });
    await shared.until(() => expect(payment.voids()).toHaveLength(1));
    payment.sale.chargedBack = true;
    expect((await shared.caseOpens('refund-refused', payment.id)).happened).toContain('has a chargeback');
    expect((await payment.act('retry-refund')).status, 'it would send nothing').toBe(409);
    expect([(await payment.act('drop-refund')).status, payment.voids().length]).toEqual([200, 1]);
  });

  test('that has waited longest is the first that a sweep takes', async ({ start }) => {
    const fleet = await start({ env });
    const payments = [await paid(fleet), await paid(fleet)];
    await fleet.stopRoles();
    await fleet.runRoles(ROLE_NAMES.filter((name) => !['payments', 'scheduler'].includes(name)));
    for (const { refund } of payments.toReversed()) await refund({});
    const voids = await dueNudges(fleet.ctx, voiding);
    expect(voids.map(({ data }) => data.id)).toEqual([payments[1].id, payments[0].id]);
  });

  test('that was lost with the journal is not made again by its repeat', async ({ start }) => {
    const fleet = await start({ env });
    const payment = await paid(fleet);
    const restore = await takeBackup(fleet);
    await payment.refund({ amountCents: 100 }, 'key');
    await payment.shows({ refundedCents: 100 });
    await restore({ redis: 'lost' });
    payment.sale.voids[0].visibleAt = Infinity;
    await startAgain(fleet);
    await payment.refund({ amountCents: 100 }, 'key');
    expect((await fleet.caseOpens('refund-refused', payment.id)).happened).toContain('may be the same one');
    expect([(await payment.act('mark-refunded')).json.refundedCents, payment.voids().length]).toEqual([
      100, 1,
    ]);

    const newer = await paid(fleet);
    await newer.refund({ amountCents: 100 });
    await newer.shows({ refundedCents: 100 });
  });

  test('that was lost with the journal is recorded when a query shows it, as made outside Vigia', async ({
    start,
  }) => {
    const fleet = await start({ env });
    const payment = await paid(fleet);
    const restore = await takeBackup(fleet);
    await payment.refund({ amountCents: 100 });
    await payment.shows({ refundedCents: 100 });
    await restore({ redis: 'lost' });
    await startAgain(fleet);
    await payment.notify();

    await fleet.caseOpens('sale-reversed', payment.id);
    expect([(await payment.read()).refundedCents, payment.voids().length]).toEqual([100, 1]);
  });
});

describe("Cielo's notification", () => {
  test.for([
    [
      'a refund in the portal',
      (sale) => Object.assign(sale, { status: 11 }),
      { state: 'refunded', refundedCents: 129_900 },
      'refunded',
    ],
    [
      'a partial one',
      (sale) => sale.voids.push({ amount: 900, visibleAt: 0 }),
      { state: 'confirmed', refundedCents: 900, refundableCents: 129_000 },
      'refund_completed',
    ],
    [
      'a chargeback',
      (sale) => Object.assign(sale, { chargedBack: true }),
      { chargedBackCents: 129_900, refundableCents: 0 },
      'charged_back',
    ],
  ])('of %s is written on the payment, once, and sent to the shop', async ([, happen, fields, event]) => {
    const payment = await paid();
    happen(payment.sale);
    for (const { status } of await Promise.all([payment.notify(), payment.notify()]))
      expect(status).toBe(200);
    await payment.shows(fields);
    await shared.caseOpens('sale-reversed', payment.id);
    await shared.advance(20 * SECOND);
    await shared.until(() => expect(payment.events().filter((name) => name === event)).toHaveLength(1));
    expect((await shared.request('GET', `/console/payments/${payment.id}`)).text).toMatch(
      /Refunded outside Vigia|data-standing="charged-back"/,
    );
    expect(payment.voids()).toEqual([]);
  });

  test('is believed only as far as a query agrees, even one that lags', async () => {
    const payment = await paid();
    await payment.notify();
    await shared.until(async () => (await payment.read()).history.at(-1).cause === 'query-found');
    expect(await payment.read()).toMatchObject({ state: 'confirmed', refunds: [] });
    payment.sale.status = 11;
    await payment.notify();
    await payment.shows({ state: 'refunded' });
  });

  test('of a refund in the portal is written though the first search fails', async () => {
    const payment = await paid();
    payment.sale.status = 11;
    shared.cielo.queryFaults.plan(payment.sale.merchantOrderId, { answer: { status: 503 } });
    await payment.notify();
    await payment.shows({ state: 'refunded', refundedCents: 129_900 });
  });

  test('of a second sale that no search shows has that sale voided', async () => {
    const payment = await paid();
    const second = shared.cielo.add({
      merchantOrderId: payment.sale.merchantOrderId,
      amount: 129_900,
      visibleAt: Infinity,
    });
    await payment.notify(second.paymentId);
    await shared.until(() => expect([payment.sale.status, second.status]).toEqual([2, 10]));
  });

  test('needs the secret, which is not logged, and is dropped if Cielo never shows its sale', async ({
    start,
  }) => {
    const [fleet, unset] = await Promise.all([start(), start({ env: { CIELO_NOTIFICATION_SECRET: '' } })]);
    const post = async (own, secret, body) =>
      (await own.request('POST', `/webhooks/cielo/${secret}`, { body })).status;
    const body = { PaymentId: 'unknown' };
    expect([
      await post(fleet, 'wrong', body),
      await post(unset, 'sandbox-cielo', body),
      await post(fleet, 'sandbox-cielo', { RecurrentPaymentId: 'x' }),
      await post(fleet, 'sandbox-cielo', body),
    ]).toEqual([401, 401, 200, 200]);
    await fleet.until(async () => (await fleet.sql('select from sale_notices')).length === 0);
    expect([fleet.cielo.calls.length, fleet.logs().includes('sandbox-cielo')]).toEqual([10, false]);
  });
});
