import { describe, expect } from 'vitest';
import { PAID } from '../../sandbox/pied/pied.ts';
import { declareRewind } from '../../src/calls/rewinds.ts';
import { idsOf } from '../../src/payments/accept.ts';
import { keepDeadlines } from '../../src/payments/deadlines.ts';
import { HOUR, MINUTE } from '../../src/platform/time.ts';
import { latch } from '../support/eventually.ts';
import { newCode, test, times, tradeFlows, updated } from '../support/fixtures.ts';
import { forgetting } from '../support/forgetting.ts';

const env = { PAYMENT_DEADLINE: '10m' };
const FAILING = { answer: { status: 500 } };
const countOf = ({ cielo }, kind) => cielo.calls.filter((call) => call.kind === kind).length;
const chargeInDoubt = (fleet) =>
  fleet.until(
    async () => (await fleet.get('/v1/recovery')).payments.items.find(({ isCharged }) => isCharged) ?? false,
  );

const submit = async (fleet, fields) =>
  (await fleet.submit('approved', { purchaseId: 'cart', ...fields }, 'key')).json;
const forgetPayment = (fleet, options) =>
  forgetting(fleet, async () => fleet.paymentReaches(await submit(fleet), 'confirmed'), options);

test("a payment's ids follow from its key and purchase, in every release", () => {
  expect(idsOf('key', 'cart')).toEqual({
    id: '4130574b-9d43-5fc6-a168-86146c3460a3',
    requestId: 'VGSW996AN51SEJ16X35B',
  });
  expect(idsOf('keyc', 'art').requestId).not.toBe(idsOf('key', 'cart').requestId);
});

describe.for(['identity', 'calls'])('the sign of %s is seen before', (sign) => {
  /** Only the work under test can see the sign, since each test starts just the role that it needs. */
  async function startIdle(start) {
    const fleet = await start({
      env: { ...env, ERP_LOOKUP_URL: '', PIED_API_TOKEN: '' },
      without: ['dispatch', 'payments', 'scheduler'],
    });
    const showSign = () =>
      sign === 'identity'
        ? fleet.sql(`update database_identity set parts = parts || '{"timeline": "another"}'`)
        : fleet.ctx.redis.lpush(
            'vigia:calls',
            JSON.stringify({ attemptId: 'VGLOST', kind: 'insert', subject: '1', at: fleet.ago(0) }),
          );
    const runDueWorkOf = (role) => fleet.runRoles([role]).then(() => fleet.advance(0));
    return { ...fleet, showSign, runDueWorkOf };
  }

  test('an insert', async ({ start }) => {
    const fleet = await startIdle(start);
    const code = newCode();
    await fleet.webhook(updated(fleet.pied.put(code, PAID)));
    await fleet.orderReaches(code, 'queued');
    await fleet.showSign();
    await fleet.runDueWorkOf('dispatch');
    expect([fleet.erp.calls, await fleet.sql('select signs from rewinds')]).toEqual([
      [],
      [{ signs: [sign] }],
    ]);
  });

  test('a sale', async ({ start }) => {
    const fleet = await startIdle(start);
    await fleet.pay('approved');
    await fleet.showSign();
    await fleet.runDueWorkOf('payments');
    expect([countOf(fleet, 'sale'), await fleet.sql('select doubt from payments')]).toEqual([
      0,
      [{ doubt: 'open' }],
    ]);
  });

  test('a payment is accepted, which is then new work', async ({ start }) => {
    const fleet = await startIdle(start);
    await fleet.showSign();
    const payment = await fleet.pay('approved');
    await fleet.runDueWorkOf('payments');
    expect([fleet.cielo.calls.map(({ kind }) => kind), (await fleet.payment(payment)).state]).toEqual([
      ['query', 'sale'],
      'confirmed',
    ]);
  });

  test.for(['a deadline', 'a question'])('%s ends a purchase', async (what, { start }) => {
    const fleet = await startIdle(start);
    const stopPayments = await fleet.runRoles(['payments']);
    // No question may settle it before the sign.
    fleet.cielo.queryFaults.always(FAILING);
    const payment = await fleet.paymentReaches(await fleet.pay('lost-answer'), 'ambiguous');
    await stopPayments();
    fleet.cielo.queryFaults.always();
    await fleet.showSign();
    await fleet.skip(11 * MINUTE);
    if (what === 'a deadline') await keepDeadlines(fleet.ctx);
    await fleet.runDueWorkOf('payments');
    expect(await fleet.payment(payment)).toMatchObject({
      state: 'escalated',
      reason: 'database-rewound',
      message: expect.not.stringContaining('cancelled'),
    });
    expect(
      await fleet.sql(
        "select from refunds union all select from outbox where payload::text like '%payment.escalated%'",
      ),
    ).toEqual([]);
  });
});

describe('a payment that the copy lacks', () => {
  test('can be found from the case, by the calls that Redis kept and by its key', async ({ start }) => {
    const fleet = await start({ env });
    const { id, requestId } = await forgetPayment(fleet);
    expect((await fleet.asShop('GET', `/v1/payments/${id}`)).json).toMatchObject({
      status: 404,
      detail: expect.stringContaining('same Idempotency-Key'),
    });
    expect((await fleet.get('/v1/recovery')).forgottenCalls).toMatchObject([
      { kind: 'sale', subject: id, requestId, purchaseId: 'cart', state: null },
    ]);
    const [{ tid }] = fleet.cielo.sales;
    expect(await fleet.get('/v1/recovery/sales?key=key&purchaseId=cart')).toEqual({
      requestId,
      paymentId: null,
      sales: [{ tid, amountCents: 129_900, status: 'charged' }],
    });
    expect((await fleet.request('GET', '/console')).text).toContain('href="/console/recovery"');
    expect(
      (await fleet.request('GET', `/console/recovery?requestId=${requestId.toLowerCase()}`)).text,
    ).toContain(tid);

    expect((await fleet.request('GET', '/v1/recovery/sales?key=key')).status).toBe(400);
    fleet.cielo.queryFaults.always(FAILING);
    expect((await fleet.request('GET', `/console/recovery?requestId=${requestId}`)).text).toContain(
      'Cielo did not answer',
    );
  });

  test('is not sent again while queries hide its sale, if Redis remembers the call', async ({ start }) => {
    const fleet = await start({ env });
    await forgetPayment(fleet);
    fleet.cielo.sales[0].visibleAt = Infinity;
    const payment = await submit(fleet);
    await fleet.paymentReaches(payment, 'declined');
    fleet.cielo.sales[0].visibleAt = 0;
    await chargeInDoubt(fleet);
    await fleet.post(`/v1/payments/${payment.id}/confirm`);
    await fleet.drain();
    expect([(await fleet.payment(payment)).state, countOf(fleet, 'sale'), countOf(fleet, 'void')]).toEqual([
      'confirmed',
      1,
      0,
    ]);
  });

  test('keeps its purchase from being charged under a new key, for as long as its charge may stand', async ({
    start,
  }) => {
    const fleet = await start({ env: { ...env, INQUIRY_GRACE: '1m' } });
    await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
    const { id } = await forgetPayment(fleet);
    const [control, forgotten] = fleet.cielo.sales;
    const payAgain = async () => (await fleet.submit('approved', { purchaseId: 'cart' }, 'new-key')).json;
    expect(await payAgain()).toMatchObject({
      status: 409,
      type: expect.stringContaining('payment-forgotten'),
      paymentId: id,
    });
    forgotten.visibleAt = Infinity;
    expect(await payAgain(), 'the index may lag').toMatchObject({ status: 503 });
    await fleet.skip(HOUR);
    control.visibleAt = Infinity;
    expect(await payAgain(), 'the index shows nothing').toMatchObject({ status: 503 });
    [control.visibleAt, forgotten.visibleAt] = [0, 0];
    fleet.cielo.queryFaults.always(FAILING);
    expect(await payAgain(), 'queries fail').toMatchObject({ status: 503 });

    fleet.cielo.queryFaults.always();
    await fleet.paymentReaches(await submit(fleet), 'confirmed');
    expect((await payAgain()).type).toContain('payment-exists');
    expect([countOf(fleet, 'sale'), (await fleet.get('/v1/payments')).total]).toEqual([2, 2]);
  });

  test('keeps no other purchase waiting while the acquirer is asked about it', async ({ startLive }) => {
    const fleet = await startLive({ env: { ...env, DATABASE_POOL_SIZE: '2', CIELO_TIMEOUT: '30s' } });
    await forgetPayment(fleet);
    const answer = latch();
    fleet.cielo.queryFaults.always({ after: answer.opened });
    const payAgain = async (n) => (await fleet.submit('approved', { purchaseId: 'cart' }, `key-${n}`)).status;
    const statuses = [];
    const repeats = times(6, async (n) => statuses.push(await payAgain(n)));
    await fleet.until(() => statuses.length === 4);

    expect((await fleet.submit('approved')).status).toBe(202);
    answer.open();
    await Promise.all(repeats);
    expect([...statuses, await payAgain(6)]).toEqual([503, 503, 503, 503, 409, 409, 409]);
  });

  test.for(['was denied', 'never arrived'])(
    'lets its purchase be paid under a new key if its sale %s',
    async (fate, { start }) => {
      const fleet = await start({ env });
      await forgetting(fleet, async () => {
        if (fate === 'never arrived') fleet.cielo.saleFaults.plan(null, { answer: { status: 500 } });
        const token = fate === 'was denied' ? 'denied' : 'approved';
        await fleet.paymentReaches(await fleet.pay(token, { purchaseId: 'cart' }), 'declined');
      });
      if (fate === 'never arrived') await fleet.skip(HOUR);
      await fleet.paymentReaches(await submit(fleet), 'confirmed');
      expect(fleet.cielo.standing()).toHaveLength(1);
    },
  );

  test('ends with one sale standing if queries hid the first and Redis was lost', async ({ start }) => {
    const fleet = await start({ env });
    await forgetPayment(fleet, { redis: 'lost' });
    fleet.cielo.sales[0].visibleAt = Infinity;
    const payment = await submit(fleet);
    await fleet.paymentReaches(payment, 'confirmed');
    fleet.cielo.sales[0].visibleAt = 0;
    await fleet.until(() =>
      expect([fleet.cielo.sales.length, fleet.cielo.standing().length]).toEqual([2, 1]),
    );
    expect((await fleet.payment(payment)).state).toBe('confirmed');
  });

  test('is neither sent nor called declined while queries fail', async ({ start }) => {
    const fleet = await start({ env: { PAYMENT_DEADLINE: '6s' } });
    await forgetPayment(fleet, { redis: 'lost' });
    fleet.cielo.queryFaults.always(FAILING);
    await fleet.paymentReaches(await submit(fleet), 'escalated');
    fleet.cielo.queryFaults.always();
    await chargeInDoubt(fleet);
    expect([countOf(fleet, 'sale'), fleet.shop.received.map(({ json }) => json.type)]).toEqual([
      1,
      ['payment.confirmed'],
    ]);
  });

  test('whose repeat is refused leaves the hidden first sale to a person, who cannot keep it once the purchase is paid again', async ({
    start,
  }) => {
    const fleet = await start({ env: { ...env, INQUIRY_GRACE: '5s' } });
    const { id } = await forgetPayment(fleet, { redis: 'lost' });
    fleet.cielo.sales[0].visibleAt = Infinity;
    fleet.cielo.saleFaults.plan(null, { answer: { status: 400, body: [{ Code: 126 }] } });
    await fleet.paymentReaches(await submit(fleet), 'declined');
    await fleet.paymentReaches(await fleet.pay('approved', { purchaseId: 'cart' }), 'confirmed');
    fleet.cielo.sales[0].visibleAt = 0;
    await chargeInDoubt(fleet);
    expect((await fleet.caseOpens('payment-escalated', id)).happened).toContain('does not void');

    expect((await fleet.post(`/v1/payments/${id}/confirm`)).json).toMatchObject({
      status: 409,
      detail: expect.stringContaining('can only be refunded'),
    });
    await fleet.post(`/v1/payments/${id}/refund`);
    await fleet.paymentReaches({ id }, 'refunded');
    expect([
      countOf(fleet, 'sale'),
      fleet.cielo.standing().length,
      (await fleet.get('/v1/status')).payments.duplicates,
    ]).toEqual([3, 1, 1]);
  });

  test('and is repeated with another amount is left to a person', async ({ start }) => {
    const fleet = await start({ env: { PAYMENT_DEADLINE: '8s' } });
    await forgetPayment(fleet, { redis: 'lost' });
    await submit(fleet, { amountCents: 100 });
    await chargeInDoubt(fleet);
    await fleet.drain();
    expect([countOf(fleet, 'sale'), countOf(fleet, 'void')]).toEqual([1, 0]);
  });

  test('is adopted under a hold, and is asked about until a day after the case was closed', async ({
    start,
  }) => {
    const fleet = await start({ env });
    await forgetPayment(fleet, { redis: 'lost' });
    await fleet.post('/v1/payments/hold');
    await fleet.paymentReaches(await submit(fleet), 'confirmed');
    await fleet.post('/v1/payments/release');
    await fleet.post(`/v1/cases/${(await fleet.caseOpens('database-rewound')).id}/close`);

    const firstCalls = [];
    const closedAt = fleet.clock.time();
    for (const hours of [23, 25]) {
      await fleet.skipTo(closedAt + hours * HOUR);
      const { requestId } = await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
      firstCalls.push(fleet.cielo.calls.find(({ key }) => key === requestId).kind);
    }
    expect(firstCalls).toEqual(['query', 'sale']);
  });
});

describe('what was unfinished in the copy', () => {
  test('a refund is asked about, and one that was made since is not sent again', async ({ start }) => {
    const fleet = await start({ env });
    const payment = await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
    await fleet.ctx.queues.refund.pause();
    await fleet.post(`/v1/payments/${payment.id}/refund`);
    await forgetting(fleet, () =>
      fleet.ctx.queues.refund.resume().then(() => fleet.paymentReaches(payment, 'refunded')),
    );
    await fleet.paymentReaches(payment, 'refunded');
    expect(countOf(fleet, 'void')).toBe(1);
  });

  test('a declined payment whose late charge was given back in the gap ends as refunded, as the shop was promised', async ({
    start,
  }) => {
    const fleet = await start({ env });
    const payment = await fleet.paymentReaches(await fleet.pay('late-charge'), 'declined');
    await forgetting(fleet, async () => {
      fleet.cielo.sales[0].visibleAt = 0;
      await fleet.paymentReaches(payment, 'refunded');
      await fleet.until(() => fleet.shop.received.at(-1).json.type === 'payment.refunded');
      fleet.shop.received.length = 0;
    });
    expect(await fleet.paymentReaches(payment, 'refunded')).toMatchObject({
      refundedCents: payment.amountCents,
    });
    await fleet.until(() => expect(fleet.shop.received.at(-1)?.json.type).toBe('payment.refunded'));
    await fleet.drain();
    expect(countOf(fleet, 'void')).toBe(1);
  });

  test('a payment that was never sent ends by itself, with no sale', async ({ start }) => {
    const fleet = await start({ env });
    await fleet.ctx.queues.authorize.pause();
    const payment = await fleet.pay('approved');
    await declareRewind(fleet.ctx, 'admin');
    await fleet.ctx.queues.authorize.resume();
    await fleet.until(async () =>
      expect(await fleet.payment(payment)).toMatchObject({ reason: 'not-found' }),
    );
    expect([countOf(fleet, 'sale'), await fleet.openCases(payment.id)]).toEqual([0, []]);
  });

  test('an order goes only on an enqueue that answers the doubt, and never from a page of the gap', async ({
    start,
  }) => {
    const fleet = await start();
    const code = newCode();
    await fleet.post('/v1/dispatch/hold');
    await fleet.pied.pay(code);
    const { version } = await fleet.orderReaches(code, 'queued');
    fleet.pied.pages.always(FAILING);
    await declareRewind(fleet.ctx, 'admin');
    await fleet.post('/v1/dispatch/release');
    const enqueue = (body) => fleet.post(`/v1/orders/${code}/enqueue`, { reason: 'a test', ...body });
    expect((await enqueue({ version: version + 1 })).status).toBe(409);
    await tradeFlows(fleet);

    await enqueue();
    await fleet.orderReaches(code, 'escalated');
    expect(fleet.insertsOf(code)).toEqual([]);
    await enqueue();
    await fleet.orderReaches(code, 'delivered');
  });

  test('an unpaid order that an operator had enqueued is not freed by being unpaid', async ({ start }) => {
    const fleet = await start({ env: { ERP_LOOKUP_URL: '' } });
    const code = newCode();
    await fleet.ctx.queues.dispatch.pause();
    await fleet.webhook(updated(fleet.pied.put(code)));
    await fleet.orderReaches(code, 'captured');
    await fleet.post(`/v1/orders/${code}/enqueue`);
    await forgetting(
      fleet,
      () => fleet.ctx.queues.dispatch.resume().then(() => fleet.orderReaches(code, 'delivered')),
      { redis: 'lost' },
    );
    await fleet.orderReaches(code, 'escalated');
    expect(fleet.insertsOf(code)).toHaveLength(1);
  });

  test('a payment whose deadline passed before the sign could be read is in doubt too', async ({
    startLive,
  }) => {
    const fleet = await startLive({ env: { PAYMENT_DEADLINE: '5s' } });
    fleet.cielo.queryFaults.always(FAILING);
    const payment = await fleet.paymentReaches(await fleet.pay('lost-answer'), 'ambiguous');
    await fleet.redis.stop();
    await fleet.paymentReaches(payment, 'escalated');
    await fleet.sql('delete from attempts');
    fleet.cielo.queryFaults.always();
    await fleet.redis.start();
    await chargeInDoubt(fleet);
    expect(countOf(fleet, 'void')).toBe(0);
  });

  test('a payment that is cancelled while queries fail keeps its good sale for a person to decide', async ({
    start,
  }) => {
    const fleet = await start({ env });
    await fleet.ctx.queues.authorize.pause();
    const payment = await fleet.pay('approved');
    await forgetting(fleet, async () => {
      await fleet.ctx.queues.authorize.resume();
      await fleet.paymentReaches(payment, 'confirmed');
      fleet.cielo.queryFaults.always(FAILING);
    });
    await fleet.until(async () => (await fleet.payment(payment)).history.at(-1).cause === 'query-failed');
    const { text } = await fleet.request('GET', `/console/payments/${payment.id}`);
    expect(text).toContain('The acquirer has not answered, so there may be a sale');
    expect(text).toContain('waits for you to keep or refund it');

    expect((await fleet.post(`/v1/payments/${payment.id}/cancel`)).json.state).toBe('cancelled');
    fleet.cielo.queryFaults.always();
    await fleet.until(async () => (await fleet.payment(payment)).tid !== null);
    await fleet.drain();
    expect([countOf(fleet, 'void'), await fleet.openCases(payment.id)]).toMatchObject([
      0,
      [{ kind: 'payment-escalated' }],
    ]);
    expect((await fleet.post(`/v1/payments/${payment.id}/confirm`)).json.state).toBe('confirmed');
  });

  test('the button that refunds two charges in doubt names their sum, and a page that showed one is refused', async ({
    start,
  }) => {
    const fleet = await start({ env });
    await fleet.ctx.queues.authorize.pause();
    const payment = await fleet.pay('approved');
    await declareRewind(fleet.ctx, 'admin');
    await fleet.paymentReaches(payment, 'declined');
    const pageText = async () => (await fleet.request('GET', `/console/payments/${payment.id}`)).text;
    expect(await pageText()).toContain('The acquirer showed none when it was asked');

    const charge = () => fleet.cielo.add({ merchantOrderId: payment.requestId, amount: 129_900 });
    charge();
    const { version } = await chargeInDoubt(fleet);
    const { tid } = charge();
    await fleet.until(async () => (await pageText()).includes(tid));
    expect(await pageText()).toContain('Refund R$2,598.00');
    const stale = await fleet.post(`/v1/payments/${payment.id}/refund`, { reason: 'a test', version });
    expect(stale.status).toBe(409);
  });

  test('an order that the gate leaves out is looked for too, and an enqueue sends it', async ({ start }) => {
    const fleet = await start({ env: { PIED_GATE_PRIMEIRA_CAPTURA_DESDE: '' } });
    const [typed, absent] = times(2, newCode);
    await forgetting(fleet, async () => {
      for (const code of [typed, absent]) fleet.pied.put(code, PAID);
      fleet.erp.typeIn(typed);
    });
    await fleet.orderReaches(typed, 'delivered');
    await fleet.orderReaches(absent, 'escalated');
    await fleet.post(`/v1/orders/${absent}/enqueue`);
    await fleet.orderReaches(absent, 'delivered');
    expect(fleet.erp.ledger).toHaveLength(2);
  });

  test("an order of the gap is not taken for new when PIED's clock is hours ahead", async ({ start }) => {
    const fleet = await start({ env: { ERP_LOOKUP_URL: '' } });
    const code = newCode();
    await forgetting(
      fleet,
      () =>
        fleet.pied
          .pay(code, { orderCreated: fleet.ago(-3 * HOUR) })
          .then(() => fleet.orderReaches(code, 'delivered')),
      { redis: 'lost' },
    );
    await fleet.orderReaches(code, 'escalated');
    expect(fleet.insertsOf(code)).toHaveLength(1);
  });

  test('with no PIED token, an order is free only if a webhook shows it new or still unpaid', async ({
    start,
  }) => {
    const fleet = await start({ env: { PIED_API_TOKEN: '', ERP_LOOKUP_URL: '' } });
    const [old, stillUnpaid, fresh] = times(3, newCode);
    const send = (code, fields) => fleet.webhook(updated(fleet.pied.put(code, fields)));
    await Promise.all([send(old), send(stillUnpaid)]);
    await fleet.countReaches('orders', 'captured', 2);
    await declareRewind(fleet.ctx, 'admin');
    await send(stillUnpaid);
    await fleet.drain();
    for (const code of [old, stillUnpaid, fresh]) await send(code, PAID);
    await fleet.orderReaches(old, 'escalated');
    await fleet.countReaches('orders', 'delivered', 2);
  });

  test('declaring it twice leaves one case open', async ({ start }) => {
    const fleet = await start();
    for (let run = 0; run < 2; run++)
      expect(await fleet.vigia('restored', '--json')).toMatchObject({ code: 0 });
    expect(await fleet.openCases()).toMatchObject([{ kind: 'database-rewound' }]);
    expect((await fleet.vigia('doctor')).stdout).toMatch(/warn +Restore .*cannot be recovered/);
  });
});
