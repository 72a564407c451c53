import { parse } from 'csv-parse/sync';
import { describe, expect } from 'vitest';
import { asFile, cielo03, portalCsv } from '../../sandbox/cielo/statements.ts';
import { textOf } from '../support/english.ts';
import { test } from '../support/fixtures.ts';
import { pageOf } from '../support/gaps.ts';
import { authorized } from '../support/holds.ts';
import { fleetAt, NOON } from '../support/statement-fleet.ts';

const read = async (fleet, path) => textOf(await pageOf(fleet, path));

async function sheet(fleet, name) {
  const { text } = await fleet.request('GET', `/v1/${name}.csv`);
  return parse(text, { delimiter: ';', columns: true, bom: true });
}

describe.concurrent('a statement', () => {
  test("gives a partial cancellation its own amount, and an export's none", async ({ start }) => {
    const fleet = await fleetAt(start, NOON);
    const [payment, exported] = [
      await fleet.paid({ amountCents: 40_000 }),
      await fleet.paid({ amountCents: 40_000 }),
    ];
    const [sale, other] = fleet.cielo.sales;
    fleet.cielo.giveBack(sale, 15_000);
    const daily = await fleet.apply();
    fleet.cielo.giveBack(other, 5000);
    const { json } = await fleet.upload([...portalCsv([other])].join('').replace('Aprovada', 'Cancelada'));
    await fleet.caseOpens('sale-reversed', exported.id);
    await fleet.drain();

    const amountsIn = (text) => [...new Set(text.match(/R\$[\d.]+\d/g))];
    const told = async ({ id }) => (await fleet.caseOpens('statement-divergence', id)).happened;
    const changes = async ({ id }) => (await read(fleet, `/statements/${id}`)).split('What it changed')[1];
    expect(
      [await told(payment), await changes(daily), await read(fleet, '/divergences')].map(amountsIn),
    ).toEqual([['R$150.00'], ['R$150.00'], ['R$150.00']]);
    expect([await told(exported), await changes(json)].map(amountsIn)).toEqual([[], []]);
    expect((await sheet(fleet, 'divergences')).map(({ Amount }) => Amount)).toEqual(['150,00', '']);
    expect((await sheet(fleet, 'refunds')).map(({ Amount }) => Amount)).toEqual(['150,00', '50,00']);
  });

  test('that is sent again under a new date says that it changed nothing, unless it has more', async ({
    start,
  }) => {
    const fleet = await fleetAt(start, NOON);
    const [partly] = [await fleet.paid(), await fleet.paid()];
    const { sales } = fleet.cielo;
    fleet.cielo.giveBack(sales[0], 900);
    const listed = [sales[0], { ...sales[1], amount: 100 }];
    const first = await fleet.apply(listed);
    await fleet.advance(60_000);
    const before = [await fleet.payment(partly), await fleet.openCases()];

    const copy = await fleet.apply(listed, '2026-09-20');
    await fleet.drain();
    expect([first.nothingNew, copy.nothingNew]).toEqual([false, true]);
    expect([await fleet.payment(partly), await fleet.openCases()]).toEqual(before);
    const page = await read(fleet, `/statements/${copy.id}`);
    expect(page).toContain('Nothing new; nothing was changed');
    expect(page).not.toMatch(/Applied|What it changed/);
    expect(await read(fleet, '/statements')).toMatch(/Latest files.*Nothing new.*Applied/);

    const fuller = await fleet.apply([...listed, { ...sales[1], tid: '88' }], '2026-09-21');
    const quietDay = (await fleet.upload(asFile(cielo03([], '2026-09-10')))).json;
    expect([fuller.nothingNew, quietDay.nothingNew]).toEqual([false, false]);
  });

  test('fixes the day on which each of its charges was found, whichever is marked or voided later', async ({
    start,
  }) => {
    const fleet = await fleetAt(start, NOON);
    const payment = await fleet.paymentReaches(await fleet.pay('invalid'), 'declined');
    const charge = { merchantOrderId: payment.requestId, amount: 129_900, visibleAt: Infinity };
    const sales = [fleet.cielo.add(charge), fleet.cielo.add(charge)];
    await fleet.apply();
    const found = async () =>
      (await sheet(fleet, 'reports/wrongful-charges'))
        .map((row) => [row.TID, row['Found at'], row['Refund due at']].join())
        .toSorted((a, b) => a.localeCompare(b));
    const before = await found();

    await fleet.skipTo('2026-09-18T15:00:00');
    await fleet.post(`/v1/payments/${payment.id}/mark-refunded`);
    expect(await found()).toEqual(before);
    for (const sale of sales) sale.visibleAt = 0;
    await fleet.paymentReaches(payment, 'refunded');
    expect([await found(), before.length]).toEqual([before, 2]);
  });

  test('has its charges with no payment found by request id and by each TID', async ({ start }) => {
    const fleet = await fleetAt(start, NOON);
    const requestId = 'VG0123456789ABCDEFGH';
    const sales = [12_345, 500].map((amount) => fleet.cielo.add({ merchantOrderId: requestId, amount }));
    await fleet.apply();
    const { id } = await fleet.caseOpens('statement-divergence', requestId);
    for (const page of ['/search', '/payments']) {
      expect(await read(fleet, `${page}?q=${requestId.toLowerCase()}`)).toMatch(
        /with no payment.*123\.45.*5\.00/,
      );
      for (const { tid } of sales) expect(await pageOf(fleet, `${page}?q=${tid}`)).toContain(`/cases/${id}"`);
      expect(await read(fleet, `${page}?q=VG0`)).not.toContain('with no payment');
    }
  });
});

test('a refund that an operator marks is not said to be voided, and the shop gets its usual reason', async ({
  start,
}) => {
  const fleet = await fleetAt(start, NOON);
  const payment = await fleet.paid();
  fleet.cielo.voidFaults.plan(payment.requestId, {
    answer: { status: 200, body: { Status: 2, ReturnCode: '101' } },
  });
  await fleet.post(`/v1/payments/${payment.id}/refund`);
  await fleet.caseOpens('refund-refused', payment.id);
  await fleet.post(`/v1/payments/${payment.id}/mark-refunded`);
  const { reason, history } = await fleet.payment(payment);
  expect([reason, history.find(({ to }) => to === 'refunded').cause]).toEqual(['voided', 'marked']);
  expect(await read(fleet, `/payments/${payment.id}`)).not.toContain('Voided');
});

test('an authorization that is released is not called money that goes back', async ({ start }) => {
  const fleet = await fleetAt(start, NOON);
  const payment = await authorized(fleet);
  const page = () => read(fleet, `/payments/${payment.id}`);
  await fleet.post('/v1/payments/hold');
  await payment.cancel();
  expect(await page()).toMatch(/An authorization of R\$\s?1,299.00 is still to be released/);
  expect(await page()).not.toMatch(/go back|waiting for a refund/i);
  expect((await fleet.request('GET', '/v1/payments.csv?only=refund-waiting')).text).not.toContain(payment.id);

  await fleet.post('/v1/payments/release');
  await fleet.until(async () => expect((await payment.read()).refunds[0].state).toBe('refunded'), 60_000);
  expect(await page()).toContain('Authorization released, as shown at');
  expect(await page()).not.toMatch(/Given back|Voided/);
});
