import { describe, expect } from 'vitest';
import { HOUR } from '../../src/platform/time.ts';
import { test } from '../support/fixtures.ts';
import { forgetting } from '../support/forgetting.ts';
import { confirmed, countOf, FAILING, isMended, openOf, pageOf, submit } from '../support/gaps.ts';

const env = { PAYMENT_DEADLINE: '10m' };
const [UNFINISHED, CHARGED] = [0, 2];

const toldOf = ({ shop }, { id }) =>
  shop.received.filter(({ json }) => json.data.id === id).map(({ json }) => json.type);

describe('after a gap that the journal covers', () => {
  test('a paid purchase takes no second charge, and that needs no query', async ({ start }) => {
    const fleet = await start({ env });
    const { id, requestId, tid } = await forgetting(fleet, () => confirmed(fleet, 'cart'));
    await isMended(fleet);
    expect((await fleet.get('/v1/recovery')).forgottenCalls).toMatchObject([
      { kind: 'sale', subject: id, requestId, purchaseId: 'cart', state: 'confirmed' },
    ]);

    fleet.cielo.queryFaults.always(FAILING);
    expect(await submit(fleet, 'cart')).toMatchObject({ id, tid, state: 'confirmed' });
    expect(await submit(fleet, 'cart', { amountCents: 100 })).toMatchObject({ status: 422 });
    for (const hours of [0, 25]) {
      await fleet.skip(hours * HOUR);
      expect(await submit(fleet, 'cart', { key: `after-${hours}` })).toMatchObject({
        status: 409,
        type: expect.stringContaining('payment-exists'),
        payment: { id },
      });
    }
    await confirmed(fleet, 'another');
    expect(fleet.cielo.calls.map(({ kind }) => kind)).toEqual(['sale', 'sale']);
    expect((await fleet.get('/v1/payments')).total, 'a refused key is not stored').toBe(2);

    const page = await pageOf(fleet, `/payments/${id}`);
    expect(page).toContain(tid);
    expect(page, 'its name is lost, and nobody erased it').not.toMatch(/Cliente Exemplo|erased/i);
  });

  test('a purchase that was declined can be paid, and a late charge for it is refunded', async ({
    start,
  }) => {
    const fleet = await start({ env });
    const { cielo } = fleet;
    const declined = async (purchase, card) =>
      fleet.paymentReaches(await submit(fleet, purchase, { card }), 'declined');
    const absent = await forgetting(fleet, async () => {
      await declined('denied', 'denied');
      cielo.saleFaults.plan(null, FAILING, FAILING);
      return [await declined('late'), await declined('slow')];
    });
    await isMended(fleet);
    for (const purchase of ['denied', 'late']) await confirmed(fleet, purchase, { key: `${purchase}-again` });

    const [, slow] = absent.map(({ requestId }, index) =>
      cielo.add({ merchantOrderId: requestId, amount: 129_900, status: [CHARGED, UNFINISHED][index] }),
    );
    await fleet.until(async () => (await fleet.payment(absent[1])).tid !== null, HOUR);
    slow.status = CHARGED;
    await fleet.skip(HOUR);
    for (const payment of absent) await fleet.paymentReaches(payment, 'refunded');
    expect([cielo.standing().length, (await fleet.get('/v1/status')).payments.duplicates]).toEqual([2, 1]);
  });

  test('a payment whose outcome is unknown opens its case at the deadline, and its charge is refunded', async ({
    start,
  }) => {
    const fleet = await start({ env: { PAYMENT_DEADLINE: '20s' } });
    fleet.cielo.queryFaults.always(FAILING);
    const payment = await forgetting(fleet, async () =>
      fleet.paymentReaches(await submit(fleet, 'cart', { card: 'lost-answer' }), 'ambiguous'),
    );
    expect((await fleet.caseOpens('payment-escalated', payment.id)).happened).toContain('refunds a charge');
    fleet.cielo.queryFaults.always();
    await fleet.paymentReaches(payment, 'refunded');
    expect([countOf(fleet, 'sale'), await fleet.openCases(payment.id)]).toEqual([1, []]);
  });

  test('refunds that were made in it are not made again, and the shop hears nothing more', async ({
    start,
  }) => {
    const fleet = await start({ env });
    const late = await fleet.paymentReaches(await fleet.pay('late-charge'), 'declined');
    const owed = await confirmed(fleet, 'cart');
    await fleet.ctx.queues.refund.pause();
    await fleet.post(`/v1/payments/${owed.id}/refund`);
    const told = await forgetting(fleet, async () => {
      fleet.cielo.sales[0].visibleAt = 0;
      await fleet.ctx.queues.refund.resume();
      for (const payment of [late, owed])
        await fleet.until(() => toldOf(fleet, payment).at(-1) === 'payment.refunded');
      await fleet.drain();
      return fleet.shop.received.length;
    });
    await isMended(fleet);
    for (const payment of [late, owed])
      expect(await fleet.payment(payment)).toMatchObject({
        state: 'refunded',
        refundedCents: payment.amountCents,
      });
    expect([countOf(fleet, 'void'), fleet.shop.received.length]).toEqual([2, told]);
  });

  test("a chargeback's case is open again, unless a person had closed it", async ({ start }) => {
    const fleet = await start({ env });
    async function dispute({ id, requestId }) {
      const [sale] = fleet.cielo.salesOf(requestId);
      sale.chargedBack = true;
      const body = { PaymentId: sale.paymentId, ChangeType: 25 };
      await fleet.request('POST', '/webhooks/cielo/sandbox-cielo', {
        body,
        headers: { authorization: null },
      });
      return fleet.caseOpens('sale-reversed', id);
    }
    const before = await dispute(await confirmed(fleet, 'before'));
    const { subject, happened } = await forgetting(fleet, async () => {
      const [open, closed] = [await confirmed(fleet, 'open'), await confirmed(fleet, 'closed')];
      for (const { id } of [before, await dispute(closed)]) await fleet.post(`/v1/cases/${id}/close`);
      return dispute(open);
    });
    await isMended(fleet);
    expect(await openOf(fleet)).toEqual([`sale-reversed ${subject}`]);
    expect([(await fleet.openCases())[0].happened, await fleet.payment({ id: subject })]).toMatchObject([
      happened,
      { chargedBackCents: 129_900, refundableCents: 0 },
    ]);
    const { items } = await fleet.get('/v1/cases?status=closed&kind=sale-reversed');
    expect(items.map(({ closedBy }) => closedBy)).toEqual(['admin', 'admin']);
  });
});
