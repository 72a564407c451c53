import { expect } from 'vitest';
import { PAID } from '../../sandbox/pied/pied.ts';
import { newEvent } from '../../src/orders/inbox/events.ts';
import { spool } from '../../src/orders/inbox/spool.ts';
import { paymentBody } from '../support/client.ts';
import { newCode, sharedFleet, test, updated } from '../support/fixtures.ts';

// No SDK is preloaded here.
const fleet = await sharedFleet();

const [TRACE, SPAN] = ['4bf92f3577b34da6a3ce929d0e0e4736', '00f067aa0ba902b7'];
const traceparent = `00-${TRACE}-${SPAN}-01`;

const linesWith = (text) =>
  fleet
    .logs()
    .split('\n')
    .filter((line) => line.includes(text));

async function pay(token, header) {
  const body = paymentBody(token);
  const headers = { 'idempotency-key': body.purchaseId, traceparent: header };
  return (await fleet.asShop('POST', '/v1/payments', body, headers)).json;
}

test("each line about a payment has its purchase id and its request's traceparent, once", async () => {
  const payment = await pay('unfinished', traceparent);
  await fleet.paymentReaches(payment, 'refunded');
  const lines = linesWith(payment.id);
  expect(lines.map((line) => JSON.parse(line).msg)).toEqual(
    expect.arrayContaining([
      'payment accepted',
      'payment authorizing',
      'payment escalated',
      'case opened',
      'payment refunded',
      'case closed',
    ]),
  );
  for (const line of lines) {
    expect(JSON.parse(line)).toMatchObject({
      payment: payment.id,
      purchaseId: payment.purchaseId,
      traceparent,
    });
    expect(line.match(/"(payment|purchaseId|traceparent)":/g)).toHaveLength(3);
  }
});

test('a repeat is not logged as an acceptance, and leaves the payment in its first trace', async () => {
  const body = paymentBody('lost-answer');
  const send = (header) =>
    fleet.asShop('POST', '/v1/payments', body, { 'idempotency-key': 'twice', traceparent: header });
  const { json: payment } = await send(traceparent);
  await send(`00-${'1'.repeat(32)}-${SPAN}-01`);
  await fleet.paymentReaches(payment, 'confirmed');
  const lines = linesWith(payment.id).map(JSON.parse);
  expect(lines.filter(({ msg }) => msg === 'payment accepted')).toHaveLength(1);
  expect(new Set(lines.map((line) => line.traceparent))).toEqual(new Set([traceparent]));
});

test('a case that a person closes is logged with its purchase id', async () => {
  const payment = await fleet.paymentReaches(await pay('refund-refused'), 'confirmed');
  await fleet.post(`/v1/payments/${payment.id}/refund`);
  await fleet.post(`/v1/cases/${(await fleet.caseOpens('refund-refused', payment.id)).id}/close`);
  expect(JSON.parse(linesWith(payment.id).at(-1))).toMatchObject({
    msg: 'case closed',
    purchaseId: payment.purchaseId,
  });
});

test.for([
  ['"} nonsense', undefined],
  [traceparent.toUpperCase(), undefined],
  [`00-${'0'.repeat(32)}-${SPAN}-01`, undefined],
  [`00-${TRACE}-${'0'.repeat(16)}-01`, undefined],
  [`ff-${TRACE}-${SPAN}-01`, undefined],
  [`${traceparent}-more`, undefined],
  [`${traceparent}, ${traceparent}`, undefined],
  [`01-${TRACE}-${SPAN}-00-more`, `00-${TRACE}-${SPAN}-00`],
])('a payment with the traceparent %s is made, and logged with %s', async ([header, logged]) => {
  const payment = await fleet.paymentReaches(await pay('approved', header), 'confirmed');
  expect(linesWith(payment.id).map((line) => JSON.parse(line).traceparent)).toEqual([logged, logged, logged]);
});

test('the lines of an order have the traceparent of the webhook that let it go', async () => {
  const code = newCode();
  const send = (order, header) =>
    fleet.request('POST', '/webhooks/pied/sandbox', {
      body: updated(order),
      headers: { traceparent: header },
    });
  await send(fleet.pied.put(code), `00-${'1'.repeat(32)}-${SPAN}-01`);
  await fleet.orderReaches(code, 'captured');
  await send(fleet.pied.put(code, PAID), traceparent);
  await fleet.orderReaches(code, 'delivered');
  expect(linesWith(code).map(JSON.parse)).toMatchObject(
    ['queued', 'sending', 'delivered'].map((state) => ({ msg: `order ${state}`, traceparent })),
  );
});

test('a webhook that waited in the spool keeps its traceparent', async () => {
  const code = newCode();
  const body = Buffer.from(JSON.stringify(updated(fleet.pied.put(code, PAID))));
  await spool(fleet.ctx, [newEvent('webhook', fleet.now(), body, traceparent)]);
  await fleet.orderReaches(code, 'delivered');
  expect(JSON.parse(linesWith(code).at(-1))).toMatchObject({ msg: 'order delivered', traceparent });
});
