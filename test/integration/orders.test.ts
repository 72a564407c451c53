import { describe, expect } from 'vitest';
import { UNKNOWN_SKU } from '../../sandbox/erp.ts';
import { costing, product, selling, thin } from '../../sandbox/pied/orders.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { DAY, SECOND } from '../../src/platform/time.ts';
import { eventually, latch } from '../support/eventually.ts';
import { newCode, sharedFleet, test, times, updated } from '../support/fixtures.ts';

const fleet = await sharedFleet({
  env: { PIED_GATE_PRIMEIRA_CAPTURA_DESDE: new Date(Date.now() - 30 * DAY).toISOString() },
});
await fleet.runRoles(['dispatch']);
const { pied, erp, ago } = fleet;
const REFUSED = selling(product(UNKNOWN_SKU, 'Inversor', 1, 3900));

async function expectDeliveredOnce(code, on = fleet) {
  const order = await on.orderReaches(code, 'delivered');
  await on.drain();
  expect(on.erp.entriesOf(code)).toHaveLength(1);
  return order;
}

describe('with two dispatch workers', () => {
  test('a paid order is fetched in full and reaches the ERP under the contract', async () => {
    const code = newCode();
    await pied.save(code);
    await pied.pay(code);
    const order = await expectDeliveredOnce(code);

    expect(order).toMatchObject({ code, paid: true, totalCents: 1_090_050 });
    expect(await fleet.statesOf(code)).toEqual(['captured', 'queued', 'sending', 'delivered']);
    const [{ body, requestId }] = erp.entriesOf(code);
    expect(Object.keys(body)).toEqual([
      'code',
      'totalCents',
      'createdAt',
      'customer',
      'installer',
      'items',
      'freight',
      'payment',
    ]);
    expect(body.items[0]).toEqual({
      sku: 'MOD-550',
      name: 'Módulo 550 W',
      quantity: 10,
      unitCents: 62_000,
      totalCents: 620_000,
    });
    expect(requestId).toBe(order.requestId);
    expect(fleet.logs()).toContain(`"code":"${code}","requestId":"${requestId}"`);
    expect(fleet.logs()).not.toMatch(/Cliente Exemplo|sandbox-token/);
  });

  test('fifteen identical webhooks at one instant make one insert', async () => {
    const code = newCode();
    const body = updated(thin(pied.put(code, PAID)));
    const answers = await Promise.all(times(15, () => fleet.webhook(body)));
    expect(answers.map(({ status }) => status)).toEqual(times(15, () => 200));
    await expectDeliveredOnce(code);
  });

  test('"paid" processed before "created" gives the same result as in order', async () => {
    const code = newCode();
    const created = thin(pied.put(code, { orderCreated: ago(60 * DAY), lastUpdate: ago(5000) }));
    await pied.pay(code);
    await fleet.orderReaches(code, 'captured');
    await fleet.webhook({ event: 'order.created', data: created });
    expect((await expectDeliveredOnce(code)).gate.why).toBe('transition');
    expect(await fleet.openCases(code)).toEqual([]);
  });

  test.for([
    ['received', 'delivered', 1],
    ['pending', 'captured', 0],
  ])(
    'two events with one timestamp that disagree are settled by a fetch: %s',
    async ([status, state, copies]) => {
      const code = newCode();
      const truth = pied.put(code, { payment: { type: 'pix', status }, lastUpdate: ago(1000) });
      for (const claimed of ['pending', 'received']) {
        await fleet.webhook(updated(thin({ ...truth, payment: { type: 'pix', status: claimed } })));
      }
      await fleet.until(() => pied.calls.some((call) => call.code === code));
      await fleet.drain();
      await fleet.orderReaches(code, state);
      expect(erp.entriesOf(code)).toHaveLength(copies);
    },
  );

  test('"paid" overtaken by "created" is delivered though neither says when it happened', async () => {
    const code = newCode();
    const undated = (fields) => updated({ ...thin(pied.put(code, fields)), lastUpdate: undefined });
    const [created, paid] = [undated({}), undated(PAID)];
    pied.fetches.plan(code, { answer: { status: 500 } });
    for (const event of [paid, created]) await fleet.webhook(event);
    await expectDeliveredOnce(code);
  });

  test('an API that lags behind the webhook opens a case, and the order goes once it catches up', async () => {
    const code = newCode();
    await pied.save(code, { lastUpdate: ago(60_000) });
    const lagging = pied.orders.get(code);
    await fleet.webhook(updated(thin({ ...lagging, ...PAID, lastUpdate: ago(1000) })));
    expect((await fleet.caseOpens('order-stranded', code)).happened).toContain('in doubt');
    pied.put(code, PAID);
    await expectDeliveredOnce(code);
  });

  test('a fetch that is behind the webhook in its amount alone is put aside', async () => {
    const code = newCode();
    const lagging = pied.put(code, { ...PAID, ...costing(1), lastUpdate: ago(60_000) });
    const current = pied.put(code, { ...PAID, ...costing(2), lastUpdate: ago(1000) });
    pied.fetches.plan(code, { answer: { status: 200, body: { data: { items: [lagging], totalItems: 1 } } } });
    await fleet.webhook(updated(thin(current)));
    await expectDeliveredOnce(code);
    expect(erp.entriesOf(code)[0].body.totalCents).toBe(200);
  });

  test('an order whose first fetch is slow is not called stranded meanwhile', async () => {
    const [code, answer] = [newCode(), latch()];
    pied.fetches.plan(code, { after: answer.opened });
    await fleet.webhook(updated({ ...thin(pied.put(code, PAID)), orderCreated: undefined }));
    await fleet.orderReaches(code, 'captured');
    await fleet.advance(1.5 * SECOND);
    expect(await fleet.openCases(code)).toEqual([]);
    answer.open();
    await expectDeliveredOnce(code);
  });

  test('a refused order whose payment has since been reversed is not sent by "enqueue"', async () => {
    const code = newCode();
    erp.inserts.plan(code, { answer: { status: 422 } });
    await pied.pay(code);
    await fleet.orderReaches(code, 'rejected');
    await pied.save(code, { payment: { type: 'pix', status: 'refunded' } });
    await fleet.until(async () => !(await fleet.order(code)).paid);
    expect((await fleet.post(`/v1/orders/${code}/enqueue`)).json).toMatchObject({
      state: 'captured',
      gate: { why: 'unpaid' },
    });
  });

  test('old state that arrives late does not overwrite new', async () => {
    const code = newCode();
    const stale = pied.put(code, { ...PAID, finalValue: 1, lastUpdate: ago(9000) });
    await fleet.webhook(updated(pied.put(code, { payment: { status: 'refunded' }, finalValue: 2 })));
    await fleet.orderReaches(code, 'captured');
    await fleet.webhook(updated(stale));
    await fleet.drain();
    expect(await fleet.order(code)).toMatchObject({ state: 'captured', paid: false, totalCents: 200 });
  });

  test.for(['123', '132', '213', '231', '312', '321'])(
    'unpaid, paid, then no status, arriving as %s, is paid at the last amount',
    async (arrival) => {
      const code = newCode();
      const order = pied.put(code, { ...PAID, ...costing(3), orderCreated: ago(60 * DAY) });
      const payments = { 1: { status: 'pending' }, 2: { status: 'received' }, 3: {} };
      const version = (n) => ({
        ...order,
        payment: payments[n],
        ...costing(Number(n)),
        lastUpdate: ago(90_000 - n * 10_000),
      });
      for (const n of arrival) await fleet.webhook(updated(version(n)));
      await expectDeliveredOnce(code);
      expect(await fleet.order(code)).toMatchObject({ paid: true, totalCents: 300 });
    },
  );

  test('NUL and a lone surrogate in an order do not stop it', async () => {
    const code = newCode();
    await pied.pay(code, { name: 'a\0b\ud800', invoice: { razaoSocial: 'Cli\0ente \udc00' } });
    await expectDeliveredOnce(code);
    expect(erp.entriesOf(code)[0].body.customer.name).toBe('Cliente \ufffd');
  });

  test("NUL and broken text in the ERP's refusal are recorded", async () => {
    const code = newCode();
    const body = Buffer.concat([Buffer.from('CFOP\0inválido \\ud800 '), Buffer.from([0xed, 0xa0, 0x80])]);
    erp.inserts.plan(code, { answer: { status: 400, body } });
    await pied.pay(code);
    expect((await fleet.orderReaches(code, 'rejected')).lastAnswer).toContain('CFOP inválido');
    expect((await fleet.caseOpens('order-rejected', code)).happened).toContain('CFOP inválido');
  });

  test('an order of 500 lines arrives whole', async () => {
    const code = newCode();
    await pied.pay(code, selling(...times(500, (line) => product(`SKU-${line}`, 'Peça', 1, 10))));
    await expectDeliveredOnce(code);
    expect(erp.entriesOf(code)[0].body.items.map(({ sku }) => sku)).toEqual(
      times(500, (line) => `SKU-${line}`),
    );
  });

  test('a ten-day-old order, never seen unpaid, that is paid today opens a case, and an operator sends it', async () => {
    const code = newCode();
    await pied.pay(code, { orderCreated: ago(10 * DAY) });
    await fleet.caseOpens('order-stranded', code);
    expect(await fleet.order(code)).toMatchObject({ state: 'captured', gate: { why: 'too-old' } });

    await fleet.post(`/v1/orders/${code}/enqueue`, { reason: 'not in the ERP' });
    const { history } = await expectDeliveredOnce(code);
    expect(history[1]).toMatchObject({ to: 'queued', operator: 'admin', detail: 'not in the ERP' });
    expect(await fleet.openCases(code)).toEqual([]);
  });

  test('a webhook without lastUpdate does not outrank the fetch that it caused', async () => {
    const code = newCode();
    await fleet.webhook(
      updated({ ...thin(pied.put(code, { ...PAID, lastUpdate: ago(60_000) })), lastUpdate: undefined }),
    );
    await expectDeliveredOnce(code);
    expect(erp.entriesOf(code)[0].body.items[0].sku).toBe('MOD-550');
    expect(pied.calls.filter((call) => call.code === code)).toHaveLength(1);
  });

  test('a delivered order can be neither dismissed nor enqueued nor unmarked', async () => {
    const code = newCode();
    await pied.pay(code);
    await fleet.orderReaches(code, 'delivered');
    for (const action of ['dismiss', 'enqueue', 'unmark-entered']) {
      const answer = await fleet.post(`/v1/orders/${code}/${action}`);
      expect([answer.status, answer.headers.get('content-type')]).toEqual([
        409,
        'application/problem+json; charset=utf-8',
      ]);
    }
    await expectDeliveredOnce(code);
  });

  test('an order that staff typed in is found before it is sent', async () => {
    const code = newCode();
    erp.typeIn(code);
    await pied.pay(code);
    await expectDeliveredOnce(code);
    expect(fleet.insertsOf(code)).toEqual([]);
  });

  test('an order marked as entered before it is seen is never sent, until the mark is undone', async () => {
    const code = newCode();
    await fleet.post(`/v1/orders/%20${code}%20/mark-entered`);
    await pied.pay(code);
    await fleet.drain();
    expect(await fleet.order(code)).toMatchObject({ state: 'delivered', paid: true });
    expect(erp.entriesOf(code)).toEqual([]);
    await fleet.post(`/v1/orders/${code}/unmark-entered`);
    await expectDeliveredOnce(code);
  });

  test('a dismissed order stays out when it is paid', async () => {
    const code = newCode();
    await pied.save(code);
    await fleet.orderReaches(code, 'captured');
    await fleet.post(`/v1/orders/${code}/dismiss`);
    await pied.pay(code);
    await fleet.drain();
    expect(await fleet.order(code)).toMatchObject({ state: 'dismissed', paid: true });
  });

  test('a change after delivery opens a case, and a repeat of the same order does not', async () => {
    const code = newCode();
    await pied.pay(code);
    await expectDeliveredOnce(code);
    await pied.save(code, { dealStatus: 'Faturado' });
    await fleet.drain();
    expect(await fleet.openCases(code)).toEqual([]);

    await pied.save(code, { finalValue: 5 });
    await fleet.caseOpens('order-changed', code);
    await pied.save(code, { payment: { type: 'pix', status: 'refunded' } });
    await fleet.drain();
    const [{ id, happened }] = await fleet.openCases(code);
    expect(happened).toContain('its amount changed, its payment changed');
    expect((await fleet.post(`/v1/cases/${id}/close`)).json).toMatchObject({
      status: 'closed',
      closedBy: 'admin',
    });
    await expectDeliveredOnce(code);
  });
});

test('lists are newest first, and their pages meet without gap or overlap', async () => {
  const codes = times(3, newCode);
  for (const code of codes) await fleet.post(`/v1/orders/${code}/mark-entered`);
  const first = await fleet.get('/v1/orders?state=delivered&limit=2');
  const rest = await fleet.get(`/v1/orders?state=delivered&limit=500&cursor=${first.next}`);
  const listed = [...first.items, ...rest.items].map(({ code }) => code);
  expect(listed.slice(0, 3)).toEqual(codes.toReversed());
  expect([new Set(listed).size, rest.next]).toEqual([first.total, null]);
  expect((await fleet.get('/v1/status')).orders.delivered).toBe(first.total);
  expect((await fleet.request('GET', '/v1/orders?limit=501')).json).toMatchObject({
    status: 400,
    errors: [{ field: 'limit' }],
  });
});

describe('with BullMQ', () => {
  test('a numeric code is dispatched twice, past its retained job, once PIED corrects a refused order', async ({
    startLive,
  }) => {
    const live = await startLive();
    const code = newCode();
    await live.pied.pay(code, { ...REFUSED, code: Number(code) });
    await live.caseOpens('order-rejected', code);
    await live.pied.save(code, selling(product('INV-5K', 'Inversor', 1, 3900)));
    await expectDeliveredOnce(code, live);
    await eventually(() => {
      const alerts = live.alertsOf('order-rejected').filter(({ subject }) => subject === code);
      expect(alerts.map(({ status }) => status)).toEqual(['open', 'closed']);
    });
  });

  test('a refused order is under Failed in Bull Board, and Retry there sends nothing', async ({
    startLive,
  }) => {
    const live = await startLive();
    const code = newCode();
    const failedJob = async () => {
      const { queues } = await live.get(
        '/queues/api/queues?activeQueue=dispatch&status=failed&jobsPerPage=100',
      );
      return (
        queues.find(({ name }) => name === 'dispatch').jobs.find(({ name }) => name === `order ${code}`) ??
        false
      );
    };
    await live.pied.pay(code, REFUSED);
    const job = await eventually(failedJob);
    expect(job.failedReason).toBe(`Order ${code} was rejected: HTTP 422 […]`);

    expect((await live.request('PUT', `/queues/api/queues/dispatch/${job.id}/retry`)).status).toBe(204);
    await eventually(async () => (await failedJob()).finishedOn > job.finishedOn);
    expect((await live.request('PUT', '/queues/api/queues/dispatch/retry/failed')).json.retried).toBe(1);
    expect((await live.get('/v1/audit')).items.map(({ subject }) => subject)).toEqual([
      `retry dispatch order ${code}`,
      `retry dispatch order ${code}`,
    ]);
    expect(live.insertsOf(code)).toHaveLength(1);
  });
});
