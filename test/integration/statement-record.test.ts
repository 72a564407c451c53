import { describe, expect } from 'vitest';
import { asFile, cielo03, cielo03Of, portalCsv } from '../../sandbox/cielo/statements.ts';
import { RESET_BEFORE } from '../../sandbox/faults.ts';
import { test } from '../support/fixtures.ts';
import { fleetAt, NOON } from '../support/statement-fleet.ts';

const page = async (fleet, path) => (await fleet.request('GET', `/console${path}`)).text;
const report = async (fleet) =>
  (await fleet.request('GET', '/v1/reports/wrongful-charges.csv')).text.trim().split('\r\n').slice(1);
const voidsOf = ({ cielo }) => cielo.calls.filter(({ kind }) => kind === 'void');

describe("finance's record", () => {
  test('has a charge that only a statement shows: in the report, by its TID, and overdue at its term', async ({
    start,
  }) => {
    const fleet = await fleetAt(start, NOON);
    const payment = await fleet.paymentReaches(await fleet.pay('invalid'), 'declined');
    await fleet.apply([
      {
        merchantOrderId: payment.requestId,
        tid: '77AB',
        amount: 129_900,
        installments: 1,
        status: 2,
        at: Date.parse(payment.acceptedAt),
      },
    ]);
    expect(await report(fleet)).toEqual([
      expect.stringMatching(
        /;77AB;1299,00;late-charge;.*;18\/09\/2026 12:00:\d\d;19\/09\/2026 12:00:\d\d;;no;no$/,
      ),
    ]);
    expect(await page(fleet, '/payments?q=77ab')).toContain(payment.id);
    expect(await page(fleet, '/wrongful-charges')).toMatch(/Still owed<\/h3><strong>R\$1,299.00/);

    await fleet.skipTo('2026-09-19T12:05:00');
    expect((await fleet.caseOpens('refund-overdue')).happened).toContain(
      'Only a statement shows the charge (TID 77AB)',
    );
    await fleet.post(`/v1/payments/${payment.id}/mark-refunded`);
    expect([await report(fleet), (await fleet.openCases()).map(({ kind }) => kind)]).toEqual([
      [expect.stringMatching(/12:05:\d\d;yes;no$/)],
      expect.not.arrayContaining(['refund-overdue']),
    ]);
  });

  test.for([
    ['mark-refunded', 'declined', 1],
    ['confirm', 'confirmed', 0],
  ])(
    'has a case for a charge in doubt that only a statement shows, which %s ends',
    async ([action, state, reported], { start }) => {
      const fleet = await fleetAt(start, NOON);
      const payment = await fleet.paymentReaches(await fleet.pay('invalid'), 'declined');
      await fleet.sql('update calls set is_unrecorded = true');
      fleet.cielo.add({ merchantOrderId: payment.requestId, amount: 129_900, visibleAt: Infinity });
      await fleet.apply();
      expect((await fleet.caseOpens('payment-escalated')).toDo).toContain('only a statement shows');
      expect(await page(fleet, `/payments/${payment.id}`)).toMatch(
        /Keep the charge.*Mark R\$1,299.00 as refunded/s,
      );
      expect(await report(fleet)).toEqual([]);

      expect((await fleet.post(`/v1/payments/${payment.id}/${action}`)).json.state).toBe(state);
      expect(await report(fleet)).toHaveLength(reported);
      expect((await fleet.openCases()).map(({ kind }) => kind)).not.toContain('payment-escalated');
    },
  );

  test('has one refund of a charge that was repaid by hand before any query showed it', async ({ start }) => {
    const fleet = await fleetAt(start, NOON);
    const payment = await fleet.paymentReaches(await fleet.pay('invalid'), 'declined');
    const sale = fleet.cielo.add({
      merchantOrderId: payment.requestId,
      amount: 129_900,
      visibleAt: Infinity,
    });
    await fleet.apply();
    await fleet.post(`/v1/payments/${payment.id}/mark-refunded`, { reason: 'by Pix' });
    const reported = await report(fleet);

    await fleet.skipTo('2026-09-18T15:00:00');
    sale.visibleAt = 0;
    const { refunds } = await fleet.paymentReaches(payment, 'refunded');
    expect([voidsOf(fleet), refunds]).toMatchObject([[], [{ state: 'refunded', proof: 'operator' }]]);

    const notified = await fleet.request('POST', '/webhooks/cielo/sandbox-cielo', {
      body: { PaymentId: sale.paymentId, ChangeType: 1 },
    });
    expect([notified.status, (await fleet.apply([sale], '2026-09-20')).divergences]).toEqual([200, []]);
    await fleet.until(async () => {
      const causes = (await fleet.payment(payment)).history.map(({ cause }) => cause);
      expect(causes.join()).toMatch(/notification,query-/);
    });
    await fleet.drain();
    expect([voidsOf(fleet), await report(fleet)]).toEqual([[], reported]);
    const text = await page(fleet, `/payments/${payment.id}`);
    expect(text).toContain('Marked as refunded by an operator');
    expect(text).not.toMatch(/<td[^>]*>(Voided|Given back)/);
  });

  test('says that a sale was cancelled or charged back, tells the shop, and offers no refund', async ({
    start,
  }) => {
    const fleet = await fleetAt(start, NOON);
    const [cancelled, disputed, partly] = [await fleet.paid(), await fleet.paid(), await fleet.paid()];
    const [first, second, third] = fleet.cielo.sales;
    const result = await fleet.apply([
      { ...first, status: 11 },
      { ...second, chargedBack: true },
      { ...third, voids: [{ amount: 900 }] },
    ]);
    expect(result).toMatchObject({ reversals: 3, divergenceCount: 3 });
    expect(await Promise.all([cancelled, disputed, partly].map(fleet.payment))).toMatchObject([
      { state: 'refunded', refunds: [{ cause: 'acquirer', proof: 'statement' }] },
      { chargedBackCents: 129_900 },
      { state: 'confirmed', refundedCents: 900 },
    ]);
    for (const { id } of [cancelled, disputed]) {
      expect(await page(fleet, `/payments/${id}`)).not.toContain(`${id}/refund"`);
      expect((await fleet.post(`/v1/payments/${id}/refund`)).status).toBe(409);
    }
    await fleet.until(() =>
      expect(fleet.shop.received.map(({ json }) => json.type)).toEqual(
        expect.arrayContaining(['payment.refunded', 'payment.charged_back', 'payment.refund_completed']),
      ),
    );
    expect(voidsOf(fleet)).toEqual([]);
  });

  test("takes Vigia's own partial refund for no divergence, in either format", async ({ start }) => {
    const fleet = await fleetAt(start, NOON);
    const payment = await fleet.paid();
    await fleet.asShop(
      'POST',
      `/v1/payments/${payment.id}/refunds`,
      { amountCents: 900 },
      { 'idempotency-key': 'key' },
    );
    await fleet.until(async () => (await fleet.payment(payment)).refundedCents === 900);
    expect((await fleet.apply()).divergences).toEqual([]);
    const exported = [...portalCsv(fleet.cielo.sales)].join('').replace('Aprovada', 'Parcialmente cancelada');
    expect((await fleet.upload(exported)).json.divergences).toEqual([]);
    await fleet.drain();
    expect(await fleet.payment(payment)).toMatchObject({ state: 'confirmed', refundedCents: 900 });
  });

  test('has every charge of a declined payment that only a statement shows', async ({ start }) => {
    const fleet = await fleetAt(start, NOON);
    const { requestId, acceptedAt } = await fleet.paymentReaches(await fleet.pay('invalid'), 'declined');
    const sale = {
      merchantOrderId: requestId,
      amount: 129_900,
      installments: 1,
      status: 2,
      at: Date.parse(acceptedAt),
    };
    await fleet.apply(['7A', '7B', '7C'].map((tid) => ({ ...sale, tid })));
    expect((await report(fleet)).map((row) => row.match(/;(7[A-C]);/)[1]).toSorted()).toEqual([
      '7A',
      '7B',
      '7C',
    ]);
  });

  test("asks how much went back of a sale that the portal's export calls cancelled", async ({ start }) => {
    const fleet = await fleetAt(start, NOON);
    const payment = await fleet.paid();
    fleet.cielo.sales[0].voids.push({ amount: 1000, visibleAt: 0 });
    await fleet.upload([...portalCsv(fleet.cielo.sales)].join('').replace('Aprovada', 'Cancelada'));
    await fleet.until(async () =>
      expect(await fleet.payment(payment)).toMatchObject({ state: 'confirmed', refundedCents: 1000 }),
    );
  });

  test('raises a chargeback that follows a partial cancellation, and lets no query bring it back once undone', async ({
    start,
  }) => {
    const fleet = await fleetAt(start, NOON);
    const payment = await fleet.paid();
    const [sale] = fleet.cielo.sales;
    sale.voids.push({ amount: 900, visibleAt: 0 });
    await fleet.apply();
    await fleet.drain();
    sale.chargedBack = true;
    await fleet.apply([{ ...sale, voids: [] }], '2026-09-20');
    await fleet.caseOpens('sale-reversed', payment.id);

    const undone = { sale, type: 'chargeback-undone', cents: sale.amount, at: sale.at };
    await fleet.upload(asFile(cielo03Of([undone], '2026-09-21')));
    await fleet.asShop(
      'POST',
      `/v1/payments/${payment.id}/refunds`,
      { amountCents: 100 },
      { 'idempotency-key': 'key' },
    );
    await fleet.until(() => expect(voidsOf(fleet)).toHaveLength(1));
    expect((await fleet.payment(payment)).chargedBackCents).toBe(0);
  });

  test('adds up the parts that separate files cancel of a sale too old to query, each once', async ({
    start,
  }) => {
    const fleet = await fleetAt(start, NOON);
    const payment = await fleet.paid();
    const sale = fleet.cielo.sales.pop();
    await fleet.skipTo('2027-01-20T12:00:00');
    const refundedAfter = async (cents, day, fileDay) => {
      const at = Date.parse(`${day}T12:00:00-03:00`);
      const other = { ...sale, merchantOrderId: 'TILL', tid: `9${cents}`, at };
      const lines = [
        { sale: other, type: 'sale', cents: other.amount, at },
        { sale, type: 'refund', cents: -cents, at },
      ];
      expect((await fleet.upload(asFile(cielo03Of(lines, fileDay)))).status).toBe(200);
      return (await fleet.payment(payment)).refundedCents;
    };
    expect(await refundedAfter(30_000, '2027-01-10', '2027-01-11')).toBe(30_000);
    expect(await refundedAfter(10_000, '2027-01-12', '2027-01-13')).toBe(40_000);
    expect(await refundedAfter(10_000, '2027-01-12', '2027-01-14')).toBe(40_000);
    expect(await refundedAfter(89_900, '2027-01-15', '2027-01-16')).toBe(129_900);
    expect((await fleet.payment(payment)).state).toBe('refunded');
  });

  test("covers the day before when day D's file dates its evening sales D", async ({ start }) => {
    const fleet = await fleetAt(start, '2026-09-18T21:00:00');
    await Promise.all([fleet.paid(), fleet.paid()]);
    const dated = fleet.cielo.sales.map((sale) => ({ ...sale, at: sale.at + 86_400_000 }));
    expect(await fleet.apply(dated)).toMatchObject({ covers: ['2026-09-18'], divergences: [] });
    expect(await fleet.apply(dated, '2026-09-20')).toMatchObject({ covers: ['2026-09-18'] });
  });

  test('names a row of unknown status, takes it for no sale, and asks about it', async ({ start }) => {
    const fleet = await fleetAt(start, NOON);
    const payment = await fleet.paymentReaches(await fleet.pay('denied'), 'declined');
    await fleet.paid();
    const { json } = await fleet.upload(
      [...portalCsv(fleet.cielo.sales)].join('').replace('Não aprovada', 'Rejeitada'),
    );
    expect(json).toMatchObject({
      sales: 1,
      divergences: [],
      unknownRows: [{ line: 11, status: 'Rejeitada', requestId: payment.requestId }],
    });
    await fleet.until(async () => (await fleet.payment(payment)).history.at(-1).cause === 'query-found');
    expect(await page(fleet, `/statements/${json.id}`)).toContain('&quot;Rejeitada&quot;, on line 11');
  });

  test('has a divergence for a confirmed payment that is listed only under another TID', async ({
    start,
  }) => {
    const fleet = await fleetAt(start, NOON);
    const { requestId, purchaseId } = await fleet.paid();
    expect((await fleet.apply([{ ...fleet.cielo.sales[0], tid: '99ZZ' }])).divergences).toEqual([
      { kind: 'other-tid', requestId },
    ]);
    expect(await page(fleet, '/divergences')).toMatch(
      new RegExp(`${purchaseId}.*99ZZ.*confirmed.*open`, 's'),
    );
    expect([await report(fleet), voidsOf(fleet)]).toEqual([[], []]);
  });

  test('warns of what a file cancels and cannot match, and says of the same file that it was already applied', async ({
    start,
  }) => {
    const fleet = await fleetAt(start, NOON, { INQUIRY_GRACE: '1d', PAYMENT_DEADLINE: '30m' });
    fleet.cielo.saleFaults.plan(null, RESET_BEFORE);
    const absent = await fleet.paymentReaches(await fleet.pay('approved'), 'ambiguous');
    await fleet.skipTo('2026-09-18T12:40:00');
    await fleet.paymentReaches(absent, 'escalated');
    const lines = [
      ...cielo03(
        [
          {
            merchantOrderId: '',
            tid: '',
            amount: 500,
            installments: 1,
            status: 2,
            chargedBack: true,
            at: Date.parse(absent.acceptedAt),
          },
        ],
        '2026-09-19',
      ),
    ];
    const [first, again] = [
      (await fleet.upload(asFile(lines))).json,
      (await fleet.upload(asFile(lines))).json,
    ];
    expect(await page(fleet, `/statements/${first.id}`)).toMatch(
      /notice warn.*never charged: 1\..*name no sale: 1\./s,
    );
    expect(await page(fleet, `/statements/${again.id}`)).toContain('already applied');
    expect(again).toEqual({ ...first, id: again.id, repeated: true });
  });

  test('answers a report whose first day is after its last on the page, and streams a long one whole', async ({
    start,
  }) => {
    const fleet = await fleetAt(start, NOON);
    const { status, text } = await fleet.request(
      'GET',
      '/console/wrongful-charges.csv?from=2026-09-30&to=2026-09-01',
    );
    expect([status, text]).toEqual([400, expect.stringContaining('the first not after the last')]);

    const { id } = await fleet.paid();
    await fleet.sql(
      `insert into sales (payment_id, id, tid, amount_cents, status, was_charged, kept) select $1, n, 'T' || n, 1, 'voided', true, false from generate_series(1, 5000) n`,
      id,
    );
    // With no statistics, each refund would be matched against every sale.
    await fleet.sql('analyze sales');
    await fleet.sql(
      `insert into refunds (payment_id, number, sale_id, amount_cents, cause, found_at, refund_by, refunded_at)
      select $1, n, n, 1, 'second-sale', '2026-09-18 15:00Z'::timestamptz + n * interval '300 microseconds', now(), now() from generate_series(1, 5000) n`,
      id,
    );
    await fleet.sql('analyze refunds');
    const rows = await report(fleet);
    expect([rows.length, new Set(rows).size]).toEqual([5000, 5000]);
  });
});
