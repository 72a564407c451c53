import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { thin } from '../../sandbox/pied/orders.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { paymentBody } from '../support/client.ts';
import { eventually } from '../support/eventually.ts';
import { newCode, scratchFile, test, updated } from '../support/fixtures.ts';
import { ROOT } from '../support/processes.ts';

const [CHECKOUT, SHIPMENT] = ['a1'.repeat(16), 'b2'.repeat(16)];
const CALLER = 'c3'.repeat(8);

test('with an SDK preloaded, a payment and an order are one trace each, though Redis loses their jobs', async ({
  deploy,
  onTestFinished,
}) => {
  const file = scratchFile({ onTestFinished }, '', 'spans.jsonl');
  const env = {
    NODE_OPTIONS: `--import ${ROOT}test/support/record-spans.js`,
    SPANS_FILE: file,
    PAYMENT_DEADLINE: '5m',
  };
  const fleet = await deploy({ sharesPostgres: true, types: ['web'], env });
  const spans = () => readFileSync(file, 'utf8').split('\n').slice(0, -1).map(JSON.parse);

  /** The way from the trace's first span to each of its spans. */
  function pathsIn(traceId) {
    const own = spans().filter((span) => span.traceId === traceId);
    function pathTo({ name, parentId }) {
      const parent = own.find(({ spanId }) => spanId === parentId);
      return parent ? `${pathTo(parent)} > ${name}` : name;
    }
    return own.map(pathTo);
  }
  const under = (key, traceId) => ({ 'idempotency-key': key, traceparent: `00-${traceId}-${CALLER}-01` });

  const customer = { name: 'Cliente Exemplo', email: 'cliente@example.com', taxId: '12345678000195' };
  const body = paymentBody('lost-answer', {
    customer,
    capture: 'manual',
    metadata: { note: 'a private note' },
  });
  const payment = (await fleet.asShop('POST', '/v1/payments', body, under('pay', CHECKOUT))).json;
  const [web, code] = [fleet.ofType('web'), newCode()];
  await fleet.flushRedis();
  const worker = fleet.spawn('worker');
  await fleet.paymentReaches(payment, 'authorized');
  const waiting = { ...under('ship', SHIPMENT), prefer: 'wait=20' };
  await fleet.asShop('POST', `/v1/payments/${payment.id}/capture`, {}, waiting);
  await fleet.asShop('POST', `/v1/payments/${payment.id}/refunds`, {}, { 'idempotency-key': 'back' });
  await fleet.paymentReaches(payment, 'refunded');

  const PAY = 'POST /v1/payments';
  const ofPayment = [
    `${PAY} > charge > POST`,
    `${PAY} > ask-about-payment > GET`,
    `${PAY} > capture > PUT`,
    `${PAY} > void > PUT`,
  ];
  await eventually(() => expect(pathsIn(CHECKOUT)).toEqual(expect.arrayContaining(ofPayment)));
  const ids = { 'vigia.payment.id': payment.id, 'vigia.purchase.id': body.purchaseId };
  const named = (name) => spans().find((span) => span.name === name);
  expect(named(PAY)).toMatchObject({
    parentId: CALLER,
    attributes: { ...ids, 'http.response.status_code': 202 },
  });
  expect(named('charge').attributes).toEqual(ids);
  expect(named('POST').attributes).toEqual({
    'http.request.method': 'POST',
    'server.address': '127.0.0.1',
    'error.type': 'unknown',
  });
  expect(named('POST /v1/payments/:id/capture')).toMatchObject({
    traceId: SHIPMENT,
    links: [{ context: { traceId: CHECKOUT } }],
  });
  const lines = (web.stdout + worker.stdout).split('\n').filter((line) => line.includes(payment.id));
  expect([
    lines.length > 4,
    lines.filter((line) => !line.includes(`"traceparent":"00-${CHECKOUT}-`)),
  ]).toEqual([true, []]);

  // PIED sends no traceparent, so the trace begins at its webhook. That is thin, and the order is fetched.
  await eventually(async () => Boolean((await fleet.get('/v1/status')).lastPollAt));
  const order = fleet.pied.put(code, PAID);
  await fleet.request('POST', '/webhooks/pied/sandbox', { body: updated(thin(order)) });
  await fleet.orderReaches(code, 'delivered');
  const HOOK = 'POST /webhooks/pied';
  const ofOrder = [
    `${HOOK} > fetch-order > GET`,
    `${HOOK} > send-order > POST`,
    `${HOOK} > ask-about-order > GET`,
  ];
  await eventually(() => expect(pathsIn(named(HOOK).traceId)).toEqual(expect.arrayContaining(ofOrder)));
  expect(named('send-order').attributes).toEqual({ 'vigia.order.code': code });

  expect(readFileSync(file, 'utf8')).not.toMatch(/sandbox|lost-answer|cliente|12345678000195|private|:\/\//i);
});
