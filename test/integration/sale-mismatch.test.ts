import { parse } from 'csv-parse/sync';
import { describe, expect } from 'vitest';
import { latch } from '../support/eventually.ts';
import { pathOf, test } from '../support/fixtures.ts';

const env = { PAYMENT_DEADLINE: '30m', CIELO_TIMEOUT: '1m', INQUIRY_GRACE: '1s' };

const AMOUNT = 129_900;
const OTHER_ORDER = 'OUTROPEDIDO1';

const voidsOf = ({ cielo }) => cielo.calls.filter(({ kind }) => kind === 'void').map(({ key }) => key);

/**
 * `sell` makes the sales in the acquirer's ledger, and gives the one that the answer shows as charged.
 * Queries wait until the payment has been seen ambiguous under its case.
 */
async function payMismatched(fleet, sell) {
  const [answer, sold, seen] = [{ status: 201 }, latch(), latch()];
  fleet.cielo.saleFaults.always({ before: sold.opened, answer });
  fleet.cielo.queryFaults.always({ before: seen.opened });
  const payment = await fleet.pay('approved', { amountCents: AMOUNT });
  const { merchantOrderId, paymentId, tid, amount } = sell(payment.requestId);
  answer.body = {
    MerchantOrderId: merchantOrderId,
    Payment: { PaymentId: paymentId, Status: 2, Tid: tid, Amount: amount, ReturnCode: '6' },
  };
  sold.open();

  await fleet.paymentReaches(payment, 'ambiguous');
  await fleet.caseOpens('sale-mismatch', payment.id);
  seen.open();
  return payment;
}

describe('a sale answered as charged', () => {
  test.for([
    ['another amount', { amount: 100 }],
    ['another order id', { merchantOrderId: OTHER_ORDER }],
  ])('with %s is confirmed only by a query that shows the right sale', async ([, wrong], { start }) => {
    const fleet = await start({ env });
    const payment = await payMismatched(fleet, (merchantOrderId) => ({
      ...fleet.cielo.add({ merchantOrderId, amount: AMOUNT }),
      ...wrong,
    }));
    const path = pathOf(await fleet.paymentReaches(payment, 'confirmed'));
    await fleet.drain();
    expect([path, voidsOf(fleet)]).toEqual([['pending', 'authorizing', 'ambiguous', 'confirmed'], []]);
  });

  test('that really is of another amount is refunded, and reported as a wrongful charge', async ({
    start,
  }) => {
    const fleet = await start({ env });
    const payment = await payMismatched(fleet, (merchantOrderId) =>
      fleet.cielo.add({ merchantOrderId, amount: 100 }),
    );
    expect(pathOf(await fleet.paymentReaches(payment, 'refunded'))).not.toContain('confirmed');
    expect(fleet.cielo.standing()).toEqual([]);
    const { text } = await fleet.request('GET', '/v1/reports/wrongful-charges.csv');
    expect(parse(text, { delimiter: ';', columns: true, bom: true })).toMatchObject([
      { Payment: payment.id, Amount: '1,00', Cause: 'wrong-amount' },
    ]);
  });

  test('with another amount, written as text, is refunded by its id while no search shows it', async ({
    start,
  }) => {
    const fleet = await start({ env });
    fleet.cielo.indexLag = Infinity;
    const payment = await payMismatched(fleet, (merchantOrderId) => ({
      ...fleet.cielo.add({ merchantOrderId, amount: 100 }),
      amount: '100',
    }));
    await fleet.paymentReaches(payment, 'refunded');
    expect(fleet.cielo.standing()).toEqual([]);
  });

  test("that is another order's is left standing when the payment's own is refunded", async ({ start }) => {
    const fleet = await start({ env });
    const foreign = fleet.cielo.add({ merchantOrderId: OTHER_ORDER, amount: AMOUNT });
    const payment = await payMismatched(fleet, (merchantOrderId) => {
      fleet.cielo.add({ merchantOrderId, amount: AMOUNT });
      return foreign;
    });
    await fleet.paymentReaches(payment, 'confirmed');
    await fleet.post(`/v1/payments/${payment.id}/refund`);
    await fleet.paymentReaches(payment, 'refunded');
    await fleet.drain();
    expect([voidsOf(fleet), fleet.cielo.standing()]).toEqual([[payment.requestId], [foreign]]);
  });

  test("that is another order's is left standing when the payment has none, and is declined", async ({
    start,
  }) => {
    const fleet = await start({ env });
    const foreign = fleet.cielo.add({ merchantOrderId: OTHER_ORDER, amount: AMOUNT });
    const payment = await payMismatched(fleet, () => foreign);
    expect(pathOf(await fleet.paymentReaches(payment, 'declined'))).not.toContain('confirmed');
    expect((await fleet.caseOpens('sale-mismatch', payment.id)).happened).toContain(foreign.tid);
    await fleet.drain();
    expect(voidsOf(fleet)).toEqual([]);
  });
});
