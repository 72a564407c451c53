import { describe, expect } from 'vitest';
import { idsOf } from '../../src/payments/accept.ts';
import { HOUR } from '../../src/platform/time.ts';
import { test } from '../support/fixtures.ts';
import { forgetting } from '../support/forgetting.ts';
import { chargeInDoubt, confirmed, countOf, FAILING, LOST, pageOf, submit } from '../support/gaps.ts';

/** A fleet that has lost a confirmed payment of the purchase `cart`, and its journal too. */
async function afterLoss(start, env) {
  const fleet = await start({ env: { PAYMENT_DEADLINE: '10m', ...env } });
  const lost = await forgetting(fleet, () => confirmed(fleet, 'cart'), LOST);
  fleet.shop.received.length = 0;
  return { fleet, lost, sale: fleet.cielo.sales[0] };
}

const PAYMENT_EXISTS = { status: 409, type: expect.stringContaining('payment-exists') };

test("a payment's ids follow from its key and purchase, in every release", () => {
  expect(idsOf('key', 'cart')).toEqual({
    id: '4130574b-9d43-5fc6-a168-86146c3460a3',
    requestId: 'VGSW996AN51SEJ16X35B',
  });
  expect(idsOf('keyc', 'art').requestId).not.toBe(idsOf('key', 'cart').requestId);
});

describe('a payment that was lost with the journal', () => {
  test('can be found by its key, and a repeat with another amount is left to a person', async ({ start }) => {
    const { fleet, lost } = await afterLoss(start, { PAYMENT_DEADLINE: '8s' });
    const { id, requestId, tid } = lost;
    expect((await fleet.asShop('GET', `/v1/payments/${id}`)).json).toMatchObject({
      status: 404,
      detail: expect.stringContaining('same Idempotency-Key'),
    });
    expect(await fleet.get('/v1/recovery/sales?key=cart&purchaseId=cart')).toEqual({
      requestId,
      paymentId: null,
      sales: [{ tid, amountCents: 129_900, status: 'charged' }],
    });
    expect(await pageOf(fleet, `/recovery?requestId=${requestId.toLowerCase()}`)).toContain(tid);
    expect((await fleet.request('GET', '/v1/recovery/sales?key=cart')).status).toBe(400);
    fleet.cielo.queryFaults.always(FAILING);
    expect(await pageOf(fleet, `/recovery?requestId=${requestId}`)).toContain('Cielo did not answer');

    fleet.cielo.queryFaults.always();
    await submit(fleet, 'cart', { amountCents: 100 });
    await chargeInDoubt(fleet, lost);
    await fleet.drain();
    expect([countOf(fleet, 'sale'), countOf(fleet, 'void')]).toEqual([1, 0]);
  });

  test('is adopted under a hold, and repeats are expected until a day after the case was closed', async ({
    start,
  }) => {
    const { fleet } = await afterLoss(start);
    await fleet.post('/v1/payments/hold');
    await confirmed(fleet, 'cart');
    await fleet.post('/v1/payments/release');
    await fleet.post(`/v1/cases/${(await fleet.caseOpens('database-rewound')).id}/close`);

    const [seen, closedAt] = [[], fleet.clock.time()];
    for (const hours of [23, 25]) {
      await fleet.skipTo(closedAt + hours * HOUR);
      const purchase = `cart-${hours}`;
      const { requestId } = await confirmed(fleet, purchase);
      expect(await submit(fleet, purchase, { key: `${purchase}-again` })).toMatchObject(PAYMENT_EXISTS);
      seen.push({
        firstCall: fleet.cielo.calls.find(({ key }) => key === requestId).kind,
        stored: (await fleet.get(`/v1/payments?purchaseId=${purchase}`)).total,
      });
    }
    expect(seen).toEqual([
      { firstCall: 'query', stored: 2 },
      { firstCall: 'sale', stored: 1 },
    ]);
  });

  test('ends with one sale standing if queries hid the first from its repeat', async ({ start }) => {
    const { fleet, lost, sale } = await afterLoss(start);
    sale.visibleAt = Infinity;
    await confirmed(fleet, 'cart');
    sale.visibleAt = 0;
    await fleet.until(() =>
      expect([fleet.cielo.sales.length, fleet.cielo.standing().length]).toEqual([2, 1]),
    );
    expect((await fleet.payment(lost)).state).toBe('confirmed');
  });

  test('is neither sent nor called declined while queries fail, and the wait shows and alerts', async ({
    start,
  }) => {
    const { fleet, lost } = await afterLoss(start, { PAYMENT_DEADLINE: '20s' });
    const salesFlow = async () => (await fleet.get('/v1/status')).sales;
    fleet.cielo.queryFaults.always(FAILING);
    await submit(fleet, 'cart');
    await fleet.caseOpens('acquirer-unreachable', 'cielo queries');
    expect([await salesFlow(), await pageOf(fleet, '')]).toEqual([
      'waiting',
      expect.stringContaining('Waiting for queries'),
    ]);
    await fleet.until(() => fleet.alertsOf('acquirer-unreachable')[0].text.includes('Sales are waiting'));

    await fleet.paymentReaches(lost, 'escalated');
    fleet.cielo.queryFaults.always();
    await chargeInDoubt(fleet, lost);
    await fleet.until(async () => (await fleet.openCases('cielo queries')).length === 0);
    expect([countOf(fleet, 'sale'), fleet.shop.received, await salesFlow()]).toEqual([1, [], 'open']);
  });

  test('whose repeat is refused leaves the hidden first sale to a person, who cannot keep it once the purchase is paid again', async ({
    start,
  }) => {
    const { fleet, lost, sale } = await afterLoss(start, { INQUIRY_GRACE: '5s' });
    sale.visibleAt = Infinity;
    await fleet.paymentReaches(await submit(fleet, 'cart', { card: 'invalid' }), 'declined');
    await confirmed(fleet, 'cart', { key: 'new' });
    sale.visibleAt = 0;
    await chargeInDoubt(fleet, lost);
    expect((await fleet.caseOpens('payment-escalated', lost.id)).happened).toContain('does not void');

    expect((await fleet.post(`/v1/payments/${lost.id}/confirm`)).json).toMatchObject({
      status: 409,
      detail: expect.stringContaining('can only be refunded'),
    });
    await fleet.post(`/v1/payments/${lost.id}/refund`);
    await fleet.paymentReaches(lost, 'refunded');
    expect([
      countOf(fleet, 'sale'),
      fleet.cielo.standing().length,
      (await fleet.get('/v1/status')).payments.duplicates,
    ]).toEqual([3, 1, 1]);
  });
});

describe('a repeated key whose purchase has another payment is refused, and its charge', () => {
  test('is refunded and reported if that one is confirmed', async ({ start }) => {
    const { fleet, lost } = await afterLoss(start);
    const again = await confirmed(fleet, 'cart', { key: 'new' });
    fleet.cielo.queryFaults.always(FAILING);
    for (let repeat = 0; repeat < 2; repeat++)
      expect(await submit(fleet, 'cart')).toMatchObject({ ...PAYMENT_EXISTS, payment: { id: again.id } });
    expect((await fleet.payment(lost)).message, 'the purchase is paid').not.toContain('try again');
    fleet.cielo.queryFaults.always();
    await fleet.paymentReaches(lost, 'refunded');
    expect(fleet.cielo.standing()).toMatchObject([{ tid: again.tid }]);
    expect((await fleet.request('GET', '/v1/reports/wrongful-charges.csv')).text).toContain(lost.id);
    expect((await fleet.get('/v1/status')).payments.duplicates).toBe(1);
  });

  test('is left to a person if that one is still open', async ({ start }) => {
    const { fleet, lost } = await afterLoss(start);
    await fleet.ctx.queues.authorize.pause();
    const other = await submit(fleet, 'cart', { key: 'new', card: 'denied' });
    expect(await submit(fleet, 'cart')).toMatchObject(PAYMENT_EXISTS);
    await fleet.ctx.queues.authorize.resume();
    await fleet.paymentReaches(other, 'declined');
    await chargeInDoubt(fleet, lost);
    expect((await fleet.post(`/v1/payments/${lost.id}/confirm`)).json.state).toBe('confirmed');
    await fleet.drain();
    expect(fleet.cielo.standing()).toMatchObject([{ tid: lost.tid }]);
  });
});
