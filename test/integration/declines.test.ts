import { describe, expect } from 'vitest';
import { RESET_AFTER } from '../../sandbox/faults.ts';
import { DAY, HOUR } from '../../src/platform/time.ts';
import { latch } from '../support/eventually.ts';
import { newCode, pathOf, sharedFleet, test } from '../support/fixtures.ts';

const env = { PAYMENT_DEADLINE: '5m', CIELO_TIMEOUT: '20s' };
const fleet = await sharedFleet({ env });
const card = (brand, token = 'approved') => ({ card: { token, brand } });
const decided = ({ id }, own = fleet) =>
  own.until(async () => {
    const { json } = await own.asShop('GET', `/v1/payments/${id}`);
    return ['confirmed', 'declined'].includes(json.state) && json;
  });
const pay = async (brand, token) => decided(await fleet.pay('', card(brand, token)));

/** The wait began between the payment's acceptance and now. */
function expectWait({ retryAfter, acceptedAt }, wait) {
  expect(Date.parse(retryAfter) - wait).toBeGreaterThanOrEqual(Date.parse(acceptedAt));
  expect(Date.parse(retryAfter) - wait).toBeLessThanOrEqual(fleet.now().getTime());
}

describe('a denial', () => {
  test.for([
    ['its answer', 'denied-51-25', {}, DAY],
    ['a query', 'denied-51-26', RESET_AFTER, 2 * DAY],
    ['Velocity', 'velocity', {}, HOUR],
  ])('learnt from %s tells the shop when the card may be tried again', async ([, token, fault, wait]) => {
    fleet.cielo.saleFaults.plan(token, fault);
    const payment = await pay('Mastercard', token);
    expect(payment).toMatchObject({ state: 'declined', reason: 'denied', declineCode: 'try-later' });
    expectWait(payment, wait);
    const event = await fleet.until(
      () =>
        fleet.shop.received.find(
          ({ json }) => json.type === 'payment.declined' && json.data.id === payment.id,
        ) ?? false,
    );
    expect(event.json.data.retryAfter).toBe(payment.retryAfter);
  });

  test.for([
    ['Mastercard', 'denied-51-03', 'use-another-card'],
    ['Visa', 'denied-51', 'try-later'],
    ['Mastercard', 'approved', null],
  ])('of %s as %s names no time', async ([brand, token, declineCode]) => {
    expect(await pay(brand, token)).toMatchObject({ declineCode, retryAfter: null });
  });

  test.for(['denied-51-21', 'denied-51-27'])(
    'as %s keeps its advice when a later query leaves that out',
    async (token) => {
      const { declineCode, retryAfter, ...payment } = await pay('Mastercard', token);
      const [sale] = fleet.cielo.salesOf(payment.requestId);
      sale.codes = { ReturnCode: '51' };
      await fleet.request('POST', '/webhooks/cielo/sandbox-cielo', {
        body: { PaymentId: sale.paymentId, ChangeType: 1 },
        headers: { authorization: null },
      });
      await fleet.until(async () =>
        (await fleet.payment(payment)).history.some(({ cause }) => cause === 'query-found'),
      );
      expect(await decided(payment)).toMatchObject({ declineCode, retryAfter });
    },
  );

  test('that a query showed with no advice takes the advice of its late answer', async () => {
    const [token, answer] = ['denied-51-40', latch()];
    fleet.cielo.saleFaults.plan(token, { after: answer.opened });
    const payment = await fleet.pay('', card('Mastercard', token));
    const sale = await fleet.until(() => fleet.cielo.salesOf(payment.requestId)[0] ?? false);
    sale.codes = { ReturnCode: '51' };
    await fleet.paymentReaches(payment, 'declined');
    answer.open();
    await fleet.until(async () =>
      (await fleet.payment(payment)).history.some(({ cause }) => cause === 'late-answer'),
    );
    expect((await decided(payment)).declineCode).toBe('use-another-card');
  });
});

test('error 302 is asked about, and the earlier sale pays for the purchase', async ({ start }) => {
  const own = await start({ env, without: ['payments'] });
  own.cielo.refusesRepeats = true;
  const payment = await own.pay('approved');
  own.cielo.add({ merchantOrderId: payment.requestId, amount: payment.amountCents });
  await own.runRoles(['payments']);
  await decided(payment, own);
  expect(pathOf(await own.payment(payment))).toEqual(['pending', 'authorizing', 'ambiguous', 'confirmed']);
  expect(own.cielo.standing()).toHaveLength(1);
});

describe('a payment', () => {
  test.for([
    ['card.brand', card('Hipercard'), 'Mastercard'],
    ['installments', { amountCents: 1499, installments: 3 }, 'R$ 5'],
    ['installments', { installments: 13 }, '12'],
    ...['Diners Club', 'Discover', 'JCB'].map((brand) => [
      'installments',
      { installments: 2, ...card(brand) },
      'must be 1',
    ]),
  ])('that Cielo would not take gets a 400 that names %s: %j', async ([field, fields, words]) => {
    expect((await fleet.submit('approved', fields)).json).toMatchObject({
      status: 400,
      errors: [{ field, message: expect.stringContaining(words) }],
    });
  });

  test.for([{ amountCents: 1500, installments: 3 }, { amountCents: 100 }, { installments: 12 }, card('JCB')])(
    'of %j is confirmed',
    async (fields) => {
      expect((await decided(await fleet.pay('approved', fields))).state).toBe('confirmed');
    },
  );

  test('may have as many instalments as Cielo has agreed to', async ({ start }) => {
    const own = await start({ env: { ...env, CIELO_MAX_INSTALLMENTS: '18' } });
    own.cielo.maxInstallments = 18;
    expect((await own.submit('approved', { installments: 19 })).status).toBe(400);
    expect((await decided(await own.pay('approved', { installments: 18 }), own)).state).toBe('confirmed');
  });

  test('that 0.2.0 accepted is given to its repeat, though a new one like it gets 400', async () => {
    const [key, purchaseId] = [newCode(), 'cart-of-0.2.0'];
    const { id } = await decided((await fleet.submit('denied', { purchaseId }, key)).json);
    const old = { purchaseId, amountCents: 600, installments: 3, ...card('Hipercard') };
    // What 0.2.0 stored for that request.
    await fleet.sql(
      'update payments set content_hash = $1 where id = $2',
      'g8yGxmzTzDiDMN_OUEeM-hhjxM4tcNng20BW1HNFRo8',
      id,
    );
    expect(await fleet.submit('', old, key)).toMatchObject({ status: 200, json: { id } });
    expect((await fleet.submit('', old)).status).toBe(400);
  });
});
