import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { TEAM } from '../../sandbox/world.ts';
import { basic, paymentBody } from '../support/client.ts';
import { newCode, sharedFleet, test } from '../support/fixtures.ts';
import { judgeOf } from '../support/openapi.ts';

const fleet = await sharedFleet({ env: TEAM });
const document = await fleet.get('/openapi.json');
const { schemas } = document.components;
const judge = judgeOf(document);

const SHOP = { authorization: 'Bearer sandbox-shop' };
const under = (key) => ({ ...SHOP, 'idempotency-key': key });

/** Makes a request, which must end as `expected` and as the document says. Gives the answer's body. */
async function answers(expected, line, body, headers, web = fleet) {
  const [method, url] = line.split(' ');
  const answer = await web.request(method, url, { body, headers });
  const slug = answer.status >= 400 ? ` ${answer.json.type.split(':').at(-1)}` : '';
  expect(`${line}: ${answer.status}${slug}`).toBe(`${line}: ${expected}`);
  expect(judge.answer(method, url, answer)).toEqual([]);
  if (body?.constructor === Object && answer.status < 300)
    expect(judge.request(method, url, body)).toEqual([]);
  return answer.json;
}

test("each of the shop's answers has the body that the document gives for its status", async () => {
  const PAY = 'POST /v1/payments';
  const customer = { name: 'Cliente Exemplo', taxId: '12.345.678/0001-95' };
  const body = paymentBody('approved', { customer });
  const payment = await answers(202, PAY, body, under('first'));
  await fleet.paymentReaches(payment, 'confirmed');
  await answers(200, PAY, body, under('first'));
  await answers('400 invalid-request', PAY, { ...body, amountCents: 0 }, under('zero'));
  await answers('400 invalid-request', PAY, '{', under('cut'));
  await answers('401 unauthorized', PAY, body, { authorization: 'Bearer wrong' });
  await answers('409 payment-exists', PAY, body, under('second'));
  await answers('413 too-large', PAY, { padding: 'x'.repeat(70_000) }, under('large'));
  const inLatin1 = { ...under('latin'), 'content-type': 'application/json; charset=latin1' };
  await answers('415 invalid-request', PAY, body, inLatin1);
  await answers('422 key-reused', PAY, { ...body, amountCents: 1 }, under('first'));

  await answers('404 not-found', 'GET /v1/stock/RARE', undefined, SHOP);
  await answers(200, 'PUT /v1/stock/RARE', { onHand: 1 }, SHOP);
  const items = [{ sku: 'RARE', quantity: 2 }];
  await answers('409 out-of-stock', PAY, paymentBody('approved', { items }), under('short'));

  await answers(200, `GET /v1/payments/${payment.id}`, undefined, SHOP);
  await answers(200, `GET /v1/payments?purchaseId=${body.purchaseId}`, undefined, SHOP);
  await answers('404 not-found', `GET /v1/payments/${randomUUID()}`, undefined, SHOP);

  const REFUND = `POST /v1/payments/${payment.id}/refunds`;
  await answers(202, REFUND, { amountCents: 100 }, under('part'));
  await answers(200, REFUND, { amountCents: 100 }, under('part'));
  await answers('422 key-reused', REFUND, { amountCents: 200 }, under('part'));
  await answers('409 more-than-left', REFUND, { amountCents: body.amountCents }, under('all'));
  await answers('409 stale', REFUND, { version: 0 }, under('old'));
  await answers(202, REFUND, {}, under('rest'));
  await answers('409 wrong-state', REFUND, {}, under('again'));

  const hold = async () =>
    fleet.paymentReaches(await fleet.pay('approved', { capture: 'manual' }), 'authorized');
  const [shipped, unwanted] = [await hold(), await hold()];
  const CAPTURE = `POST /v1/payments/${shipped.id}/capture`;
  await answers('409 more-than-authorized', CAPTURE, { amountCents: body.amountCents + 1 }, under('more'));
  await answers(202, CAPTURE, {}, under('ship'));
  await answers(200, CAPTURE, {}, under('ship'));
  await answers('422 key-reused', CAPTURE, { amountCents: 1 }, under('ship'));
  await answers('409 wrong-state', `POST /v1/payments/${shipped.id}/cancel`, {}, SHOP);
  await answers(200, `POST /v1/payments/${unwanted.id}/cancel`, {}, SHOP);

  const withoutAcquirer = await fleet.runWeb({ CIELO_MERCHANT_ID: '', CIELO_MERCHANT_KEY: '' });
  await answers('503 not-configured', PAY, paymentBody('approved'), under('off'), withoutAcquirer);
  await withoutAcquirer.stop();

  const stopping = await fleet.runWeb();
  await stopping.ctx.securityCodes.drain();
  const card = { token: 'approved', brand: 'Visa', securityCode: '123' };
  await answers('503 unavailable', PAY, paymentBody('', { card }), under('late'), stopping);
  await stopping.stop();
});

test("so has each of an operator's", async () => {
  const code = newCode();
  await fleet.pied.pay(code);
  await fleet.orderReaches(code, 'delivered');
  const { id, purchaseId } = await fleet.paymentReaches(await fleet.pay('denied'), 'declined');
  const queries = {
    '/v1/recovery/sales': '?key=lost&purchaseId=cart-1',
    '/v1/reports/wrongful-charges.csv': '?from=2026-09-01&to=2026-09-30',
  };
  for (const [path, { get }] of Object.entries(document.paths))
    if (get?.tags.includes('operator') && !path.includes('{'))
      await answers(200, `GET ${path}${queries[path] ?? ''}`);
  await answers(200, `GET /v1/orders/${code}`);
  await answers(200, `GET /v1/payments/${id}/history`);

  const reason = { reason: 'a test' };
  await answers('403 forbidden', 'POST /v1/poll', reason, { authorization: basic('viewer:sandbox') });
  await answers('403 cross-site', 'POST /v1/poll', reason, { 'sec-fetch-site': 'cross-site' });
  await answers(202, 'POST /v1/poll', {});
  await answers('409 wrong-state', `POST /v1/orders/${code}/enqueue`, reason);
  await answers('409 stale', `POST /v1/payments/${id}/cancel`, { ...reason, version: 0 });
  await answers('409 stale', 'POST /v1/payments/hold', { version: 99 });
  await answers(200, 'POST /v1/privacy/export', { ...reason, purchaseId });
  const upload = await answers(202, 'POST /v1/statements', 'no statement', { prefer: 'respond-async' });
  await fleet.drain();
  await answers('422 unreadable-file', `GET /v1/statements/${upload.id}`);
});

test('each event is of one type in the document, and has the fields of that type', async () => {
  const [disputed, refused] = [await fleet.pay('lost-answer'), await fleet.pay('refund-refused')];
  for (const payment of [disputed, refused]) await fleet.paymentReaches(payment, 'confirmed');
  await answers(202, `POST /v1/payments/${refused.id}/refunds`, { amountCents: 100 }, under('part'));
  await fleet.caseOpens('refund-refused', refused.id);
  await answers(200, `POST /v1/payments/${refused.id}/drop-refund`, { reason: 'a test' });
  const [sale] = fleet.cielo.salesOf(disputed.requestId);
  fleet.cielo.chargeBack(sale);
  await fleet.post('/webhooks/cielo/sandbox-cielo', { PaymentId: sale.paymentId, ChangeType: 7 });
  await fleet.pay('late-charge');

  const events = () => fleet.shop.received.map(({ json }) => json);
  const types =
    'confirmed declined refunding refunded charged_back refund_requested refund_delayed refund_dropped';
  await fleet.until(() =>
    expect(events().map(({ type }) => type)).toEqual(
      expect.arrayContaining(types.split(' ').map((name) => `payment.${name}`)),
    ),
  );
  expect(events().flatMap(judge.event)).toEqual([]);
  const { refund: _refund, ...bare } = events().find(({ refund }) => refund);
  expect(judge.event(bare)).toHaveLength(1);
  expect(Object.keys(schemas.PaymentEvent.discriminator.mapping)).toHaveLength(
    schemas.PaymentEvent.oneOf.length,
  );
});

test('no input has a default, which some generators would take for a required field', () => {
  expect(schemas.PaymentRequest.required).toEqual(['purchaseId', 'amountCents', 'customer', 'card']);
  expect(JSON.stringify(document)).not.toContain('"default":');
});

test("the guide lists the document's reasons", () => {
  const [, listed] = /Otherwise it is one of (.+?)\.\n/s.exec(readFileSync('docs/payments/shop.md', 'utf8'));
  expect(listed.match(/(?<=`)[a-z-]+(?=`)/g).sort()).toEqual(
    schemas.Payment.properties.reason.anyOf[0].enum.toSorted(),
  );
});
