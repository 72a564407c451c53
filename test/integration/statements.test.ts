import { once } from 'node:events';
import { truncateSync } from 'node:fs';
import { request } from 'node:http';
import { describe, expect } from 'vitest';
import { asFile, cielo03, portalCsv } from '../../sandbox/cielo/statements.ts';
import { RESET_AFTER, RESET_BEFORE } from '../../sandbox/faults.ts';
import { LOGIN } from '../../sandbox/world.ts';
import { scratchFile, test } from '../support/fixtures.ts';
import { fleetAt, NOON } from '../support/statement-fleet.ts';

const divergence = (kind, { requestId }) => ({ kind, requestId });
const snapshot = (fleet) =>
  fleet.sql(
    "select (select count(*) from divergences) d, (select count(*) from cases) c, (select count(*) from history where entity <> 'statement') h, (select count(*) from statement_lines) s, (select count(*) from covered_days) v",
  );

describe('a statement', () => {
  test('matches a 22:30 sale to its day in São Paulo, takes twelve instalments for one sale, and counts the rest as foreign', async ({
    start,
  }) => {
    const fleet = await fleetAt(start, '2026-09-18T22:30:00');
    await fleet.paid({ installments: 12 });
    await fleet.paid();
    await fleet.paymentReaches(await fleet.pay('denied'), 'declined');
    fleet.cielo.add({ merchantOrderId: '', tid: '', amount: 5000, installments: 3 });
    fleet.cielo.sales[1].merchantOrderId = '';

    const clean = { sales: 3, matched: 2, foreign: 1, divergences: [] };
    expect(await fleet.apply()).toMatchObject({ ...clean, covers: ['2026-09-18'] });
    expect(await fleet.apply([], '2026-09-20')).toMatchObject({ covers: ['2026-09-19'], divergences: [] });
    expect((await fleet.upload(asFile(portalCsv(fleet.cielo.sales)))).json).toMatchObject({
      ...clean,
      covers: [],
    });
    expect(await fleet.openCases()).toEqual([]);
  });

  test('reveals a charge that nothing else did, which ends refunded and in the report', async ({ start }) => {
    const fleet = await fleetAt(start, NOON);
    const payment = await fleet.paymentReaches(
      await fleet.pay('denied', { purchaseId: '=cart' }),
      'declined',
    );
    fleet.cielo.sales[0].status = 2;
    await fleet.skipTo('2026-09-19T04:00:00');
    expect((await fleet.apply()).divergences).toEqual([divergence('charged-not-confirmed', payment)]);
    await fleet.paymentReaches(payment, 'refunded');
    expect([fleet.cielo.standing(), (await fleet.caseOpens('statement-divergence')).subject]).toEqual([
      [],
      payment.id,
    ]);

    const report = async (query) =>
      (await fleet.request('GET', `/v1/reports/wrongful-charges.csv?${query}`)).text
        .trim()
        .split('\r\n')
        .slice(1);
    expect((await report('from=2026-09-19&to=2026-09-19'))[0].split(';')).toEqual([
      payment.id,
      "'=cart",
      payment.requestId,
      fleet.cielo.sales[0].tid,
      '1299,00',
      'late-charge',
      ...['18/09/2026 12:00', '19/09/2026 04:00', '20/09/2026 04:00', '19/09/2026 04:00'].map((time) =>
        expect.stringContaining(time),
      ),
      'no',
      'no',
    ]);
    expect(await report('from=&to=2026-09-18')).toEqual([]);
    expect((await fleet.apply()).divergences).toEqual([]);
  });

  test('that shows a charge which no query confirms refunds nothing', async ({ start }) => {
    const fleet = await fleetAt(start, NOON);
    const payment = await fleet.paymentReaches(await fleet.pay('denied'), 'declined');
    await fleet.apply([{ ...fleet.cielo.sales[0], status: 2 }]);
    await fleet.until(async () => (await fleet.payment(payment)).history.at(-1).cause === 'query-found');
    await fleet.drain();
    expect([
      (await fleet.payment(payment)).state,
      fleet.cielo.calls.filter(({ kind }) => kind === 'void'),
    ]).toEqual(['declined', []]);
  });

  test('has an ambiguous payment asked about at once, and cancels an escalated one that it lacks', async ({
    start,
  }) => {
    const fleet = await fleetAt(start, NOON, { INQUIRY_GRACE: '1d', PAYMENT_DEADLINE: '30m' });
    fleet.cielo.saleFaults.plan(null, RESET_BEFORE, RESET_AFTER);
    const absent = await fleet.paymentReaches(await fleet.pay('approved'), 'ambiguous');
    await fleet.skipTo('2026-09-18T12:40:00');
    const charged = await fleet.paymentReaches(await fleet.pay('approved'), 'ambiguous');
    await fleet.paymentReaches(absent, 'escalated');

    expect((await fleet.upload(asFile(portalCsv(fleet.cielo.sales)))).json).toMatchObject({
      cancelled: 0,
      divergences: [divergence('charged-not-confirmed', charged)],
    });
    await fleet.paymentReaches(charged, 'confirmed');
    expect(await fleet.apply()).toMatchObject({ cancelled: 1, divergences: [] });
    expect(await fleet.payment(absent)).toMatchObject({ state: 'cancelled', reason: 'not-in-statement' });
  });

  test("has a second sale refunded while the first stands, though it comes in the next day's file", async ({
    start,
  }) => {
    const fleet = await fleetAt(start, NOON);
    const payment = await fleet.paid();
    await fleet.apply();
    await fleet.skipTo('2026-09-19T09:00:00');
    const second = fleet.cielo.add({ merchantOrderId: payment.requestId, amount: 129_900 });
    expect((await fleet.apply([second], '2026-09-20')).divergences).toEqual([
      divergence('duplicate-charge', payment),
    ]);
    await fleet.until(() => expect(fleet.cielo.sales.map(({ status }) => status)).toEqual([2, 10]));
    expect([(await fleet.payment(payment)).state, (await fleet.get('/v1/status')).payments]).toMatchObject([
      'confirmed',
      { duplicates: 1, divergences: 1 },
    ]);
    expect((await fleet.apply([second], '2026-09-21')).divergences).toEqual([]);
  });

  test('reveals a second sale of a payment whose first was refunded before any file listed it', async ({
    start,
  }) => {
    const fleet = await fleetAt(start, NOON);
    const payment = await fleet.paid();
    await fleet.post(`/v1/payments/${payment.id}/refund`);
    await fleet.paymentReaches(payment, 'refunded');
    const second = fleet.cielo.add({ merchantOrderId: payment.requestId, amount: 129_900 });
    expect((await fleet.apply([second])).divergences).toEqual([divergence('duplicate-charge', payment)]);
    await fleet.until(() => expect(fleet.cielo.standing()).toEqual([]));
  });

  test('leaves the other four divergences to a person, once, however often it is sent', async ({
    start,
    onTestFinished,
  }) => {
    const fleet = await fleetAt(start, NOON);
    const [absent, altered, cancelled, disputed, refunded] = [
      await fleet.paid(),
      await fleet.paid(),
      await fleet.paid(),
      await fleet.paid(),
      await fleet.paid(),
    ];
    await fleet.post(`/v1/payments/${refunded.id}/refund`);
    await fleet.paymentReaches(refunded, 'refunded');
    const [late, ...sales] = fleet.cielo.sales;
    Object.assign(sales[0], { amount: 129_901 });
    Object.assign(sales[1], { status: 11 });
    Object.assign(sales[2], { chargedBack: true });
    sales.push(fleet.cielo.add({ merchantOrderId: 'VGNOBODYKNOWS', amount: 700 }));
    const expected = [
      divergence('amount-mismatch', altered),
      divergence('reversed-at-acquirer', cancelled),
      divergence('reversed-at-acquirer', disputed),
      divergence('unknown-request', { requestId: 'VGNOBODYKNOWS' }),
      divergence('confirmed-not-charged', absent),
    ];

    const before = await snapshot(fleet);
    const path = scratchFile({ onTestFinished }, asFile(cielo03(sales, '2026-09-19')));
    expect(
      JSON.parse((await fleet.vigia('reconcile', path, '--dry-run', '--json')).stdout).divergences,
    ).toEqual(expected);
    expect(await snapshot(fleet)).toEqual(before);

    expect(await fleet.apply(sales)).toMatchObject({
      sales: 5,
      matched: 4,
      foreign: 0,
      divergences: expected,
    });
    const after = await snapshot(fleet);
    expect([(await fleet.apply(sales)).repeated, await snapshot(fleet)]).toEqual([true, after]);
    await fleet.drain();
    expect([
      (await fleet.openCases()).length,
      fleet.cielo.calls.filter(({ kind }) => kind === 'void').length,
    ]).toEqual([5, 1]);

    await fleet.upload(asFile(portalCsv([late])));
    expect(await fleet.openCases(absent.id)).toEqual([]);
  });

  test('sent again under a new date shows no new duplicates and no absences', async ({ start }) => {
    const fleet = await fleetAt(start, NOON);
    await fleet.paid();
    const firstDay = [...fleet.cielo.sales];
    await fleet.apply(firstDay);
    await fleet.skipTo('2026-09-19T12:00:00');
    await fleet.paid();
    expect(await fleet.apply(firstDay, '2026-09-20')).toMatchObject({
      covers: ['2026-09-18'],
      matched: 1,
      divergences: [],
    });
  });

  test("calls a sale made near midnight absent only after the next day's file", async ({ start }) => {
    const fleet = await fleetAt(start, '2026-09-18T23:58:00');
    const payment = await fleet.paid();
    expect((await fleet.apply([])).divergences).toEqual([]);
    expect((await fleet.apply([], '2026-09-20')).divergences).toEqual([
      divergence('confirmed-not-charged', payment),
    ]);
  });

  test("calls a 22:30 sale absent from its own day's file, with no wait for UTC's", async ({ start }) => {
    const fleet = await fleetAt(start, '2026-09-18T22:30:00');
    const payment = await fleet.paid();
    expect((await fleet.apply([])).divergences).toEqual([divergence('confirmed-not-charged', payment)]);
  });

  test('with one sale captured late proves nothing about the rest of that day', async ({ start }) => {
    const fleet = await fleetAt(start, NOON);
    await Promise.all([fleet.paid(), fleet.paid(), fleet.paid()]);
    expect(await fleet.apply(fleet.cielo.sales.slice(2), '2026-09-21')).toMatchObject({
      matched: 1,
      covers: [],
      divergences: [],
    });
  });

  test('never has the only standing sale refunded, when the merchant has voided the other of two', async ({
    start,
  }) => {
    const fleet = await fleetAt(start, NOON);
    const payment = await fleet.paid();
    fleet.cielo.add({ merchantOrderId: payment.requestId, amount: 129_900 });
    const file = asFile(cielo03(fleet.cielo.sales, '2026-09-19'));
    fleet.cielo.sales[0].status = 10;
    await fleet.upload(file);
    await fleet.until(async () => (await fleet.payment(payment)).history.at(-1).cause.startsWith('query'));
    await fleet.drain();
    expect(fleet.cielo.sales.map(({ status }) => status)).toEqual([10, 2]);
  });

  test('that is cut or too large is refused, and changes nothing', async ({ start, onTestFinished }) => {
    const fleet = await fleetAt(start, NOON);
    const before = await snapshot(fleet);
    const unknown = { merchantOrderId: 'VGX', tid: '1', amount: 1, installments: 99, status: 2, at: 1e12 };
    const cut = [...cielo03(Array(30).fill(unknown), '2026-09-19')].slice(0, -1);
    expect((await fleet.upload(asFile(cut))).json).toMatchObject({
      status: 422,
      line: 2971,
      detail: expect.stringContaining('cut short'),
    });

    const huge = request(`${fleet.url}/v1/statements`, {
      method: 'POST',
      auth: LOGIN,
      headers: { 'content-length': 2 ** 30 },
    });
    huge.flushHeaders();
    expect((await once(huge, 'response'))[0].statusCode).toBe(413);
    huge.destroy();
    const path = scratchFile({ onTestFinished }, '');
    truncateSync(path, 2 ** 30);
    expect(await fleet.vigia('reconcile', path)).toMatchObject({
      code: 1,
      stderr: 'vigia: The file is larger than the limit of 512 MiB.\n',
    });
    expect(await snapshot(fleet)).toEqual(before);
  });
});
