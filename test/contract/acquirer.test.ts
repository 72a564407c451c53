import { describe, expect } from 'vitest';
import { RESET_AFTER } from '../../sandbox/faults.ts';
import { newRequestId } from '../../src/calls/request-id.ts';
import { NO_SALES_KNOWN } from '../../src/payments/sales/asking.ts';
import { pathOf, test } from '../support/fixtures.ts';
import { saying } from '../support/saying.ts';
import { startSecondAcquirer } from './second-acquirer/server.ts';
import { withSecondAcquirer } from './second-acquirer/wiring.ts';
import { NO_ANSWERS, wired } from './support.ts';

// Each adapter comes with a stand-in that denies the card "denied", and that takes faults on sales and queries.
const ADAPTERS = {
  async cielo(context, isKeyWrong) {
    const { world, systems, call } = await wired(context, isKeyWrong && { CIELO_MERCHANT_KEY: 'wrong' });
    return { acquirer: systems.acquirer, call, standIn: world.cielo };
  },
  async second(context, isKeyWrong) {
    const standIn = await startSecondAcquirer();
    context.onTestFinished(standIn.stop);
    const settings = { ...standIn.settings, ...(isKeyWrong && { SECOND_KEY: 'wrong' }) };
    const { systems, call } = await wired(context, settings, withSecondAcquirer);
    return { acquirer: systems.acquirer, call, standIn };
  },
};

describe.concurrent.for(Object.keys(ADAPTERS))('the acquirer "%s"', (name) => {
  async function open(onTestFinished, isKeyWrong) {
    const { acquirer, call, standIn } = await ADAPTERS[name]({ onTestFinished }, isKeyWrong);
    const requestId = newRequestId();
    const charge = { requestId, amountCents: 129_900, installments: 1, customerName: 'Cliente Exemplo' };
    return {
      standIn,
      requestId,
      sell: async (token) =>
        acquirer.readSale(await call(acquirer.saleRequest(charge, { token, brand: 'Visa' }))),
      acquirer,
      giveBack: async (id, cents) =>
        acquirer.readVoid(await call(acquirer.voidRequest(id, cents)), cents !== undefined),
      find: (known) => acquirer.findSales(call, requestId, { ...NO_SALES_KNOWN, ...known }),
      has: () => acquirer.hasSale(call, requestId),
    };
  }

  test('shows a sale alike in its answer and in a query, and finds none before it', async ({
    onTestFinished,
  }) => {
    const { requestId, sell, find, has } = await open(onTestFinished);
    expect([await find(), await has()]).toEqual([{ sales: [] }, { ok: true, value: false }]);
    const { kind, sale } = await sell('approved');
    expect([kind, sale]).toMatchObject(['sale', { requestId, amountCents: 129_900, status: 'charged' }]);
    expect([await find(), await has()]).toEqual([{ sales: [sale] }, { ok: true, value: true }]);
  });

  test('shows a denial as a sale that is denied, and keeps the card and the customer out of its words', async ({
    onTestFinished,
  }) => {
    const { sell } = await open(onTestFinished);
    const [denied, approved] = [await sell('denied'), await sell('secret-token')];
    expect(denied).toMatchObject({ kind: 'sale', sale: { status: 'denied' } });
    expect(JSON.stringify(approved)).not.toMatch(/secret-token|Cliente/);
  });

  test('finds both sales of a request that was charged twice', async ({ onTestFinished }) => {
    const { sell, find } = await open(onTestFinished);
    const ids = [(await sell('approved')).sale.id, (await sell('approved')).sale.id];
    expect(new Set((await find()).sales.map(({ id }) => id))).toEqual(new Set(ids));
  });

  test('voids a sale, which a query then shows, and answers a repeat', async ({ onTestFinished }) => {
    const { sell, giveBack, find } = await open(onTestFinished);
    const { id } = (await sell('approved')).sale;
    expect([(await giveBack(id)).kind, (await giveBack(id)).kind]).toEqual(['answered', 'answered']);
    expect((await find({ undenied: [id], seekOthers: false })).sales).toMatchObject([
      { id, status: 'voided' },
    ]);
  });

  test('adds partial voids up, if it says that it has them', async ({ onTestFinished, skip }) => {
    const { acquirer, sell, giveBack, find } = await open(onTestFinished);
    skip(!acquirer.hasPartialVoids);
    const { id } = (await sell('approved')).sale;
    expect([(await giveBack(id, 100)).result, (await giveBack(id, 100)).result]).toEqual(['done', 'done']);
    expect((await find()).sales).toMatchObject([{ status: 'charged', voidedCents: 200 }]);
  });

  test.for(NO_ANSWERS)(
    'takes %s for no answer, to a sale or a query',
    async ([, fault], { onTestFinished }) => {
      const { standIn, sell, find, has } = await open(onTestFinished);
      for (const faults of [standIn.saleFaults, standIn.queryFaults]) faults.always(fault);
      expect(await Promise.all([sell('approved'), find(), has()])).toMatchObject([
        { kind: 'unknown' },
        { sales: [], failure: saying() },
        { ok: false },
      ]);
    },
  );

  test('tells a wrong key and a refused connection from a sale that may have been made', async ({
    onTestFinished,
  }) => {
    const { standIn, sell, find } = await open(onTestFinished, true);
    expect([(await sell('approved')).kind, (await find()).failure]).toEqual(['turned-away', saying()]);
    await standIn.stop();
    expect((await sell('approved')).kind).toBe('never-left');
  });
});

test('a second acquirer takes a payment whose answer is lost, and its refund, through the real pipeline', async ({
  start,
  onTestFinished,
}) => {
  const standIn = await startSecondAcquirer();
  onTestFinished(standIn.stop);
  const env = { ...standIn.settings, CIELO_MERCHANT_ID: '', CIELO_MERCHANT_KEY: '' };
  const fleet = await start({ env, choose: withSecondAcquirer });
  expect((await fleet.pay('approved', { capture: 'manual' })).errors).toMatchObject([{ field: 'capture' }]);
  standIn.saleFaults.plan(null, RESET_AFTER);

  const payment = await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
  await fleet.post(`/v1/payments/${payment.id}/refund`);
  expect(pathOf(await fleet.paymentReaches(payment, 'refunded')).slice(2)).toEqual([
    'ambiguous',
    'confirmed',
    'refunding',
    'refunded',
  ]);
  expect([standIn.charges, fleet.cielo.calls]).toMatchObject([
    [{ reference: payment.requestId, cents: 129_900, state: 'returned' }],
    [],
  ]);
});
