import { Webhook } from 'standardwebhooks';
import { describe, expect } from 'vitest';
import { RESET_AFTER } from '../../sandbox/faults.ts';
import { paymentBody } from '../support/client.ts';
import { newCode, pathOf, sharedFleet, test, times } from '../support/fixtures.ts';
import { customerOf } from '../support/ledgers.ts';

const fleet = await sharedFleet({
  env: { PAYMENT_DEADLINE: '5m', CIELO_TIMEOUT: '10s' },
});
await fleet.runRoles(['payments']);
const { cielo } = fleet;
const saleStatusesOf = (answers) => answers.map(({ status }) => status).sort((a, b) => a - b);
const saleOf = ({ requestId }) =>
  cielo.calls.find(({ kind, key }) => kind === 'sale' && key === requestId).body;

describe('with two payment workers', () => {
  test('a payment is accepted, charged once and confirmed, takes its stock, and leaves no token behind', async () => {
    const [sku, token] = [newCode(), `token-${newCode()}`];
    await fleet.stock(sku, 5);
    const items = [
      { sku, quantity: 1 },
      { sku: 'never-put', quantity: 99 },
      { sku, quantity: 2 },
    ];
    const { status, json } = await fleet.submit(token, { items, installments: 3 });
    expect([status, json]).toMatchObject([
      202,
      { state: 'pending', reason: null, requestId: expect.stringMatching(/^VG[0-9A-Z]{18}$/) },
    ]);
    expect(json.message).toMatch(/being confirmed.*30 minutes.*not pay again/);

    expect(pathOf(await fleet.paymentReaches(json, 'confirmed'))).toEqual([
      'pending',
      'authorizing',
      'confirmed',
    ]);
    expect(saleOf(json)).toEqual({
      MerchantOrderId: json.requestId,
      Customer: { Name: 'Cliente Exemplo' },
      Payment: {
        Type: 'CreditCard',
        Amount: 129_900,
        Installments: 3,
        Capture: true,
        CreditCard: { CardToken: token, Brand: 'Visa' },
      },
    });
    expect(await fleet.stock(sku)).toMatchObject({ onHand: 2, reserved: 0, available: 2 });
    expect((await fleet.asShop('GET', `/v1/payments/${json.id}`)).json.state).toBe('confirmed');
    const stored = await fleet.sql(
      'select payments::text from payments union all select history::text from history union all select outbox::text from outbox',
    );
    expect(JSON.stringify(stored) + fleet.logs()).not.toContain(token);
    expect(fleet.logs()).not.toMatch(/Cliente Exemplo|CIELOSANDBOXKEY/);
  });

  test.for([
    ['ana@construção.com.br', 'ana@xn--construo-xza3b.com.br'],
    [' Ana@Example.com ', 'Ana@Example.com'],
    ['p&d@example.com', undefined],
    ['joão@example.com', undefined],
  ])('the address %j costs no payment, and goes to Cielo as %j', async ([email, sent]) => {
    const { status, json } = await fleet.submit('approved', { customer: { name: 'Ana', email } });
    expect(status).toBe(202);
    expect(saleOf(await fleet.paymentReaches(json, 'confirmed')).Customer).toEqual({
      Name: 'Ana',
      Email: sent,
    });
  });

  test.for([[null], ['']])('an optional detail that is %j counts as left out', async ([blank]) => {
    const [purchaseId, key] = [newCode(), newCode()];
    const blanks = {
      customer: { name: 'Ana', email: blank, taxId: blank },
      card: { token: 'approved', brand: 'Visa', paymentToken: blank, securityCode: blank, usage: blank },
      authentication: {
        eci: '05',
        cavv: blank,
        xid: blank,
        version: blank,
        referenceId: blank,
        dataOnly: blank,
      },
      softDescriptor: blank,
      metadata: blank,
    };
    const without = { customer: { name: 'Ana' }, authentication: { eci: '05' } };
    const first = await fleet.submit('approved', { purchaseId, ...blanks }, key);
    const repeat = await fleet.submit('approved', { purchaseId, ...without }, key);
    expect([first.status, repeat.status]).toEqual([202, 200]);
  });

  const BY_CARDHOLDER = { Category: 'C1', Subcategory: 'CredentialsOnFile' };

  test.for([
    [{ token: 'approved', brand: 'Mastercard' }, { CardToken: 'approved', Brand: 'Master' }, BY_CARDHOLDER],
    [
      { paymentToken: 'approved', brand: 'Master', usage: 'first' },
      { PaymentToken: 'approved', Brand: 'Master', CardOnFile: { Usage: 'First' } },
      BY_CARDHOLDER,
    ],
    [
      { token: 'approved', brand: 'Visa', usage: 'used' },
      { CardToken: 'approved', Brand: 'Visa', CardOnFile: { Usage: 'Used', Reason: 'Unscheduled' } },
      undefined,
    ],
    [{ paymentToken: 'approved', brand: 'Master' }, { PaymentToken: 'approved', Brand: 'Master' }, undefined],
  ])('a sale on %j says whether the card is stored, and who started it', async ([card, sent, indicator]) => {
    const { Payment } = saleOf(await fleet.paymentReaches(await fleet.pay('', { card }), 'confirmed'));
    expect([Payment.CreditCard, Payment.InitiatedTransactionIndicator]).toEqual([sent, indicator]);
  });

  test.for([
    ['denied', 'denied'],
    ['invalid', 'refused'],
  ])(
    'the card "%s" is declined, frees its stock, and may be followed by another',
    async ([token, reason]) => {
      const purchase = { purchaseId: newCode(), items: [{ sku: newCode(), quantity: 1 }] };
      await fleet.stock(purchase.items[0].sku, 1);
      expect(await fleet.paymentReaches(await fleet.pay(token, purchase), 'declined')).toMatchObject({
        reason,
        message: expect.stringContaining('not charged'),
      });
      await fleet.paymentReaches(await fleet.pay('approved', purchase), 'confirmed');
    },
  );

  test('twenty requests at once under one key make one sale', async () => {
    const [purchaseId, key] = [newCode(), newCode()];
    const answers = await Promise.all(
      times(20, (index) => fleet.submit('approved', { purchaseId }, index % 2 ? key : `"${key}"`)),
    );
    expect(saleStatusesOf(answers)).toEqual([...times(19, () => 200), 202]);
    expect(new Set(answers.map(({ json }) => json.id)).size).toBe(1);
    await fleet.paymentReaches(answers[0].json, 'confirmed');
    expect(cielo.salesOf(answers[0].json.requestId)).toHaveLength(1);
    expect((await fleet.submit('approved', { purchaseId, installments: 1 }, key)).json.state).toBe(
      'confirmed',
    );
    expect((await fleet.submit('approved', { purchaseId, amountCents: 1 }, key)).status).toBe(422);
  });

  test('twenty requests at once for one purchase under different keys make one sale', async () => {
    const purchase = { purchaseId: newCode(), customer: { name: customerOf(newCode()) } };
    const answers = await Promise.all(times(20, () => fleet.submit('approved', purchase)));
    expect(saleStatusesOf(answers)).toEqual([202, ...times(19, () => 409)]);
    const [id, ...others] = new Set(answers.map(({ json }) => json.payment?.id ?? json.id));
    await fleet.paymentReaches({ id }, 'confirmed');
    expect([
      others,
      cielo.sales.filter(({ customer }) => customer === purchase.customer.name).length,
    ]).toEqual([[], 1]);
  });

  test('buyers of the last unit do not oversell it, whatever the order of their items', async () => {
    const [last, plenty] = [newCode(), newCode()];
    await Promise.all([fleet.stock(last, 1), fleet.stock(plenty, 100)]);
    const items = [last, plenty].map((sku) => ({ sku, quantity: 1 }));
    const answers = await Promise.all(
      times(12, (index) => fleet.submit('approved', { items: index % 2 ? items : items.toReversed() })),
    );
    expect(saleStatusesOf(answers)).toEqual([202, ...times(11, () => 409)]);
    expect(answers.find(({ status }) => status === 409).json).toMatchObject({
      type: 'urn:vigia:problem:out-of-stock',
      items: [{ sku: last, available: 0 }],
    });
    await fleet.paymentReaches(answers.find(({ status }) => status === 202).json, 'confirmed');
    expect([(await fleet.stock(last)).onHand, (await fleet.stock(plenty)).available]).toEqual([0, 99]);
  });

  test.for([
    ['amountCents', { amountCents: 0 }],
    ['amountCents', { amountCents: -1 }],
    ['amountCents', { amountCents: 12.5 }],
    ['amountCents', { amountCents: 1e15 }],
    ['amountCents', { amountCents: '100' }],
    ['installments', { installments: 0 }],
    ['discount', { discount: 1 }],
    ['card.number', { card: { token: 'approved', brand: 'Visa', number: '4111111111111111' } }],
    ['card.cvv', { card: { token: 'approved', brand: 'Visa', cvv: '123' } }],
    ['card.token', { card: { token: '4111 1111 1111 1111', brand: 'Visa' } }],
    ['card.token', { card: { token: '4111111111111111|12/30|123', brand: 'Visa' } }],
    ['card.token', { card: { brand: 'Visa' } }],
    ['customer.name', { customer: { name: 'card 4111-1111-1111-1111' } }],
    ['purchaseId', { purchaseId: 'a\0b' }],
  ])('a bad %s gets a 400 that names it, and reserves nothing (%#)', async ([field, fields]) => {
    const sku = newCode();
    await fleet.stock(sku, 1);
    const { status, json, text } = await fleet.submit('approved', {
      items: [{ sku, quantity: 1 }],
      ...fields,
    });
    expect([status, json.errors[0].field, (await fleet.stock(sku)).available]).toEqual([400, field, 1]);
    expect(text + fleet.logs()).not.toMatch(/4111.?1111/);
  });

  test('a missing key, a body past the limit and an unknown id are each refused', async () => {
    expect((await fleet.asShop('POST', '/v1/payments', paymentBody('approved'))).json).toMatchObject({
      status: 400,
      detail: 'Idempotency-Key: is required',
    });
    expect((await fleet.submit('approved', { purchaseId: 'x'.repeat(70_000) })).status).toBe(413);
    expect((await fleet.asShop('GET', '/v1/payments/nothing')).status).toBe(404);
  });

  test("the shop gets a payment's events signed and in order, though it fails at first", async () => {
    const purchaseId = newCode();
    let refusals = 2;
    fleet.shop.faults.always((body) =>
      body.includes(`"purchaseId":"${purchaseId}"`) && refusals-- > 0
        ? { answer: { status: 500 } }
        : undefined,
    );
    cielo.saleFaults.plan(purchaseId + 'x', RESET_AFTER);
    const { id } = await fleet.pay(purchaseId + 'x', { purchaseId });
    const events = () => fleet.shop.received.filter(({ json }) => json.data.id === id);
    await fleet.until(() => events().length === 2);

    const verified = events().map(({ body, headers }) =>
      new Webhook(fleet.env.SHOP_WEBHOOK_SECRET).verify(body, headers),
    );
    expect(verified).toMatchObject([
      { type: 'payment.ambiguous', timestamp: expect.any(String), data: { purchaseId, state: 'ambiguous' } },
      { type: 'payment.confirmed', data: { state: 'confirmed', message: 'Your payment is confirmed.' } },
    ]);
  });
});

describe('by its settings', () => {
  test('the customer is told in Portuguese', async ({ start }) => {
    const { pay } = await start({ env: { LOCALE: 'pt-BR' } });
    expect((await pay('approved')).message).toMatch(/confirmando.*30 minutos.*não pague novamente/);
  });

  test('payments are off with no merchant', async ({ start }) => {
    const { submit } = await start({ env: { CIELO_MERCHANT_ID: '', CIELO_MERCHANT_KEY: '' } });
    expect((await submit('approved')).json).toMatchObject({
      status: 503,
      detail: expect.stringContaining('CIELO_MERCHANT_ID'),
    });
  });

  test('a wrong merchant key declines cleanly and opens a case, as does a shop that takes no events', async ({
    start,
  }) => {
    const wrong = await start({ env: { CIELO_MERCHANT_KEY: 'wrong', ORDER_STUCK_AFTER: '300ms' } });
    await wrong.shop.stop();
    expect((await wrong.paymentReaches(await wrong.pay('approved'), 'declined')).reason).toBe('not-sent');
    expect((await wrong.caseOpens('acquirer-unreachable')).happened).toContain('HTTP 401');
    await wrong.caseOpens('shop-unreachable');
  });
});

test('a body that is not UTF-8 gets 400, so that no garbled name is stored', async ({ start }) => {
  const own = await start();
  const body = JSON.stringify(paymentBody('approved', { customer: { name: 'João Exemplo' } }));
  const answer = await own.asShop('POST', '/v1/payments', Buffer.from(body, 'latin1'), {
    'idempotency-key': 'a',
  });
  expect(answer).toMatchObject({ status: 400, json: { detail: 'The body is not UTF-8.' } });
});
