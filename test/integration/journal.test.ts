import { describe, expect } from 'vitest';
import { checkJournal } from '../../src/recovery/check.ts';
import { dumpOf, placesWith } from '../support/dumps.ts';
import { newCode, test } from '../support/fixtures.ts';
import { forgetting } from '../support/forgetting.ts';

const FAILING = { answer: { status: 500 } };
const countOf = ({ cielo }, kind) => cielo.calls.filter((call) => call.kind === kind).length;
const refund = (fleet, { id }, key, amountCents) =>
  fleet.asShop('POST', `/v1/payments/${id}/refunds`, { amountCents }, { 'idempotency-key': key });

/** Lets the fleet settle, and gives the kinds of the cases that are then open. */
async function openAtEnd(fleet) {
  await fleet.until(() => fleet.alertsOf('database-rewound').some(({ status }) => status === 'closed'));
  await fleet.drain();
  return (await fleet.openCases()).map(({ kind }) => kind);
}

describe('a gap that the journal covers', () => {
  test('leaves each payment, refund and stock level as the shop last saw it, and tells the shop nothing again', async ({
    start,
  }) => {
    const fleet = await start();
    const items = [{ sku: 'MOD', quantity: 2 }];
    await fleet.stock('MOD', 20);
    const older = await fleet.paymentReaches(await fleet.pay('approved', { items }), 'confirmed');
    const read = (payments) =>
      Promise.all(payments.map(async ({ id }) => (await fleet.asShop('GET', `/v1/payments/${id}`)).json));
    const submit = () => fleet.submit('approved', { purchaseId: 'cart', items }, 'its-key');

    const seen = await forgetting(fleet, async () => {
      const kept = await fleet.paymentReaches((await submit()).json, 'confirmed');
      await fleet.stock('MOD', 10);
      const denied = await fleet.paymentReaches(await fleet.pay('denied', { items }), 'declined');
      const refunded = await fleet.paymentReaches(await fleet.pay('approved', { items }), 'confirmed');
      await Promise.all([refund(fleet, older, 'part', 1000), refund(fleet, refunded, 'whole')]);
      await fleet.paymentReaches(refunded, 'refunded');
      await fleet.until(async () => (await fleet.payment(older)).refundedCents === 1000);
      await fleet.drain();
      const payments = await read([older, kept, denied, refunded]);
      return {
        payments,
        stock: await fleet.stock('MOD'),
        events: fleet.shop.received.length,
        calls: fleet.cielo.calls.length,
      };
    });

    expect(await openAtEnd(fleet)).toEqual([]);
    expect(fleet.alertsOf('database-rewound')[0].text).toMatch(
      /journal had all of it.*payments 4, stock levels 1.*names/,
    );
    expect(await read(seen.payments)).toEqual(seen.payments);
    expect([await fleet.stock('MOD'), seen.stock.onHand]).toEqual([seen.stock, 8]);
    expect(await submit()).toMatchObject({ status: 200, json: seen.payments[1] });
    expect((await refund(fleet, older, 'part', 1000)).status).toBe(200);
    expect((await fleet.submit('approved', { purchaseId: 'cart' })).status).toBe(409);
    await fleet.drain();
    expect([fleet.shop.received.length, fleet.cielo.calls.length]).toEqual([seen.events, seen.calls]);
  });

  test('tells the shop what it had not yet taken, under the same id and in order', async ({ start }) => {
    const fleet = await start();
    fleet.shop.faults.always(FAILING);
    const payment = await forgetting(fleet, async () => {
      const paid = await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
      await refund(fleet, paid, 'whole');
      return fleet.paymentReaches(paid, 'refunded').finally(async () => {
        fleet.ids = (
          await fleet.sql(
            "select payload ->> 'id' as id from outbox where channel = 'shop' order by outbox.id",
          )
        ).map(({ id }) => id);
      });
    });
    fleet.shop.faults.always();
    expect(await openAtEnd(fleet)).toEqual([]);
    await fleet.until(() => fleet.shop.received.at(-1)?.json.type === 'payment.refunded');
    expect(fleet.shop.received.map(({ headers }) => headers['webhook-id'])).toEqual(fleet.ids);
    expect(fleet.shop.received.map(({ json }) => json.data.id)).toEqual(fleet.ids.map(() => payment.id));
  });

  test('asks about a sale whose answer was lost, and declines a payment that lost its card unsent', async ({
    start,
  }) => {
    const fleet = await start();
    fleet.cielo.queryFaults.always(FAILING);
    const [unknown, unsent] = await forgetting(fleet, async () => {
      const ambiguous = await fleet.paymentReaches(await fleet.pay('lost-answer'), 'ambiguous');
      await fleet.ctx.queues.authorize.pause();
      return [ambiguous, await fleet.pay('approved')];
    });
    fleet.cielo.queryFaults.always();
    await fleet.ctx.queues.authorize.resume();
    await fleet.paymentReaches(unknown, 'confirmed');
    expect(await fleet.payment(unsent)).toMatchObject({
      state: 'declined',
      reason: 'not-sent',
      declineCode: 'try-again',
    });
    expect([await openAtEnd(fleet), countOf(fleet, 'sale'), countOf(fleet, 'void')]).toEqual([[], 1, 0]);
  });

  test('keeps deliveries, dismissals, marks and holds, and sends the rest once', async ({ start }) => {
    const fleet = await start({ env: { ERP_LOOKUP_URL: '' } });
    const { pied, erp } = fleet;
    const [known, sent, fraud, typed, held] = Array.from({ length: 5 }, newCode);
    await pied.save(known);
    await fleet.orderReaches(known, 'captured');
    const delivered = await forgetting(fleet, async () => {
      for (const code of [sent, fraud, typed, held]) await pied.save(code);
      await fleet.countReaches('orders', 'captured', 5);
      await fleet.post(`/v1/orders/${fraud}/dismiss`);
      await fleet.post(`/v1/orders/${typed}/mark-entered`);
      for (const code of [known, sent, fraud, typed]) await pied.pay(code);
      await fleet.countReaches('orders', 'delivered', 3);
      await fleet.post('/v1/dispatch/hold');
      await pied.pay(held);
      await fleet.orderReaches(held, 'queued');
      return fleet.order(sent);
    });

    expect(await openAtEnd(fleet)).toEqual(['dispatch-held']);
    const { deliveredAt, erpId, requestId, totalCents } = delivered;
    expect(await fleet.order(sent)).toMatchObject({
      state: 'delivered',
      deliveredAt,
      erpId,
      requestId,
      totalCents,
    });
    expect((await fleet.order(fraud)).history).toContainEqual(
      expect.objectContaining({ to: 'dismissed', operator: 'admin', detail: null }),
    );
    await fleet.post('/v1/dispatch/release');
    await fleet.orderReaches(held, 'delivered');
    await fleet.drain();
    expect([known, sent, fraud, typed, held].map((code) => erp.entriesOf(code).length)).toEqual([
      1, 1, 0, 0, 1,
    ]);
    expect(await fleet.openCases()).toEqual([]);
  });

  test('does not bring back a person who was erased in it, and the journal never held them', async ({
    start,
  }) => {
    const fleet = await start();
    const customer = { name: 'Zuleica Exemplo', taxId: '52998224725', email: 'zuleica@example.com' };
    const details = [...Object.values(customer), 'a secret note'];
    const pay = async () =>
      fleet.paymentReaches(
        await fleet.pay('approved', { customer, metadata: { note: 'a secret note' } }),
        'confirmed',
      );
    await pay();
    await fleet.drain();
    await forgetting(fleet, async () => {
      await pay();
      await fleet.drain();
      expect(placesWith(await dumpOf(fleet), details).filter((place) => place.includes('journal'))).toEqual(
        [],
      );
      expect((await fleet.post('/v1/privacy/erase', { taxId: customer.taxId, reason: 'asked' })).status).toBe(
        200,
      );
    });
    expect(await openAtEnd(fleet)).toEqual([]);
    await checkJournal(fleet.ctx);
    expect(placesWith(await dumpOf(fleet), details)).toEqual([]);
  });
});
