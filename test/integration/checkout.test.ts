import { describe, expect } from 'vitest';
import { LOST_ANSWER } from '../../sandbox/faults.ts';
import { paymentBody } from '../support/client.ts';
import { eventually, latch } from '../support/eventually.ts';
import { newCode, pathOf, sharedFleet, test } from '../support/fixtures.ts';

const env = { PAYMENT_DEADLINE: '5m', CIELO_TIMEOUT: '20s' };
const fleet = await sharedFleet({ env });
const bodyOf = ({ cielo }, { requestId }) =>
  cielo.calls.find(({ kind, key }) => kind === 'sale' && key === requestId)?.body;
const withCode = (securityCode, token = 'approved') => ({ card: { token, brand: 'Visa', securityCode } });
const payAndWait = (own, token, fields, wait = 20) =>
  own.asShop('POST', '/v1/payments', paymentBody(token, fields), {
    'idempotency-key': newCode(),
    prefer: `wait=${wait}`,
  });
const denial = (ReturnCode) => ({
  answer: { status: 201, body: { Payment: { PaymentId: newCode(), Status: 3, ReturnCode } } },
});

describe('a checkout', () => {
  test('sends every field as Cielo takes it, waits for the outcome, and gives what an invoice needs', async () => {
    const metadata = { cart: { id: 7, coupon_code: 'ÁGUA' } };
    const { status, headers, json } = await payAndWait(fleet, '', {
      installments: 3,
      customer: {
        name: "João D'Ávila & Filhos 2",
        taxId: '12.345.678/0001-95',
        email: 'compras@example.com',
      },
      card: { token: 'approved', brand: 'american express', usage: 'used' },
      softDescriptor: 'LOJA SOLAR',
      authentication: { eci: '5', cavv: 'AAABBB==', version: '2.2.0', referenceId: 'ref-1' },
      metadata,
    });
    expect([status, headers.get('preference-applied'), json]).toMatchObject([
      202,
      'wait=20',
      {
        state: 'confirmed',
        installments: 3,
        tid: fleet.cielo.salesOf(json.requestId)[0].tid,
        nsu: expect.any(String),
        authorizationCode: '123456',
        declineCode: null,
        metadata,
      },
    ]);
    expect(bodyOf(fleet, json)).toMatchObject({
      Customer: {
        Name: 'Joao DAvila Filhos',
        Identity: '12345678000195',
        IdentityType: 'CNPJ',
        Email: 'compras@example.com',
      },
      Payment: {
        SoftDescriptor: 'LOJA SOLAR',
        CreditCard: { Brand: 'Amex', CardOnFile: { Usage: 'Used' } },
        ExternalAuthentication: { Eci: '5', Cavv: 'AAABBB==', Version: '2.2.0', ReferenceId: 'ref-1' },
      },
    });
    expect(JSON.stringify(await fleet.sql('select payments::text from payments'))).not.toContain('AAABBB');
  });

  test.for([
    ['card.brand', { card: { token: 'approved', brand: 'Banricompras' } }],
    ['customer.name', { customer: { name: '1234' } }],
    ['customer.taxId', { customer: { name: 'Cliente', taxId: '123' } }],
    ['card.securityCode', withCode('12345')],
    ['softDescriptor', { softDescriptor: 'far too long for a bill' }],
    ['metadata', { metadata: { note: 'x'.repeat(5000) } }],
    ['metadata', { metadata: { a: [[[[[[1]]]]]] } }],
    ['metadata', { metadata: { card: '4111 1111 1111 1111' } }],
    ['metadata', { metadata: { nul: '\0' } }],
  ])('with a bad %s gets a 400 that names it (%#)', async ([field, fields]) => {
    expect((await fleet.submit('approved', fields)).json).toMatchObject({ status: 400, errors: [{ field }] });
  });

  test('that is not decided within its wait is answered as it stands', async () => {
    const [token, answer] = [newCode(), latch()];
    fleet.cielo.saleFaults.plan(token, { before: answer.opened });
    const { json } = await payAndWait(fleet, token, {}, 1);
    answer.open();
    expect(['pending', 'authorizing']).toContain(json.state);
    expect(
      (await fleet.asShop('GET', `/v1/payments/${json.id}`, undefined, { prefer: 'wait=20' })).json.state,
    ).toBe('confirmed');
  });

  test("is found by its purchase with the shop's token, which opens no other list", async () => {
    const purchaseId = newCode();
    for (const token of ['denied', 'approved']) await payAndWait(fleet, token, { purchaseId });
    expect((await fleet.asShop('GET', `/v1/payments?purchaseId=${purchaseId}`)).json).toMatchObject({
      total: 2,
      items: [{ state: 'confirmed' }, { state: 'declined' }],
    });
    for (const query of ['', '?purchaseId=', '?state=confirmed'])
      expect((await fleet.asShop('GET', `/v1/payments${query}`)).status).toBe(401);
  });

  test('whose answer never comes is confirmed while the call is still out, and is sent once', async () => {
    const token = newCode();
    fleet.cielo.saleFaults.plan(token, LOST_ANSWER);
    const asked = payAndWait(fleet, token, {}, 25);
    await eventually(() =>
      fleet.cielo.calls.some(({ body }) => body?.Payment.CreditCard.CardToken === token),
    );
    await fleet.idle();
    const { json } = await asked;
    const payment = await fleet.payment(json);
    expect([pathOf(payment).at(-1), payment.history.find(({ to }) => to === 'ambiguous').detail]).toEqual([
      'confirmed',
      'asked while its call was still out',
    ]);
    expect(fleet.cielo.salesOf(json.requestId)).toHaveLength(1);
  });

  test.for([
    ['05', 'use-another-card'],
    ['51', 'try-later'],
    ['54', 'check-details'],
    ['91', 'try-again'],
  ])('that is denied with code %s says %s', async ([code, declineCode]) => {
    const token = newCode();
    fleet.cielo.saleFaults.plan(token, denial(code));
    expect((await payAndWait(fleet, token)).json).toMatchObject({ state: 'declined', declineCode });
  });

  test.for([
    ['a 400 with code 129', { answer: { status: 400, body: [{ Code: 129 }] } }],
    ['a 400 with code 132', { answer: { status: 400, body: [{ Code: 132 }] } }],
    ['status 3 with code 002', denial('002')],
  ])('that gets %s opens a case, and does not blame the card', async ([, fault], { start }) => {
    const own = await start({ env });
    own.cielo.saleFaults.always(fault);
    expect((await payAndWait(own, 'approved')).json).toMatchObject({
      state: 'declined',
      declineCode: 'merchant-problem',
      message: expect.not.stringContaining('card'),
    });
    await own.caseOpens('acquirer-unreachable');
  });
});
