import { parse } from 'csv-parse/sync';
import { describe, expect } from 'vitest';
import { newCode, test } from '../support/fixtures.ts';
import { proofOf } from '../support/proof.ts';
import { fleetAt, NOON } from '../support/statement-fleet.ts';

async function sheet(fleet, path) {
  const { status, text } = await fleet.request('GET', `/v1/${path}`);
  expect(status, text).toBe(200);
  return parse(text, { delimiter: ';', columns: true, bom: true });
}

describe('orders.csv', () => {
  const ANA = { razaoSocial: 'Ana Primeira', cpf: '529.982.247-25' };
  const BIA = { razaoSocial: 'Bia Segunda', cpf: '012.345.678-90' };
  const CAIO = { razaoSocial: 'Caio Terceiro', cpf: '111.444.777-35' };

  const rowOf = async (fleet, code) => (await sheet(fleet, 'orders.csv')).find(({ Code }) => Code === code);

  async function deliveredTo(fleet, invoice) {
    const code = newCode();
    await fleet.pied.pay(code, { invoice });
    await fleet.orderReaches(code, 'delivered');
    return code;
  }

  async function billTo(fleet, code, invoice) {
    await fleet.pied.save(code, { invoice });
    await fleet.until(async () =>
      (await fleet.openCases(code)).some(({ happened }) => happened.includes(invoice.razaoSocial)),
    );
  }

  test('gives when an order was paid, and who was sent, however often PIED has changed it since', async ({
    start,
  }) => {
    const fleet = await start({ at: '2026-09-17T12:00:00' });
    const code = await deliveredTo(fleet, ANA);
    const sent = { 'Customer sent': ANA.razaoSocial, 'Tax number sent': ANA.cpf };
    const row = await rowOf(fleet, code);
    expect(Object.keys(row).slice(-4)).toEqual(['Reversed in PIED', 'Paid at', ...Object.keys(sent)]);
    expect(row).toMatchObject({ ...sent, 'Paid at': '17/09/2026 12:00:00' });

    await billTo(fleet, code, BIA);
    await fleet.post(`/v1/cases/${(await fleet.caseOpens('order-changed', code)).id}/close`);
    await billTo(fleet, code, CAIO);
    expect(await rowOf(fleet, code)).toMatchObject({ ...sent, Customer: CAIO.razaoSocial });
  });

  test('gives the customer of the last insert, when an order was sent again under an open case', async ({
    start,
  }) => {
    const fleet = await start({ env: { ERP_LOOKUP_URL: '' } });
    const code = await deliveredTo(fleet, ANA);
    await billTo(fleet, code, BIA);
    await fleet.post(`/v1/orders/${code}/resend`);
    await fleet.until(() => fleet.insertsOf(code).length === 2);
    await fleet.orderReaches(code, 'delivered');
    expect((await rowOf(fleet, code))['Customer sent']).toBe(BIA.razaoSocial);
    await billTo(fleet, code, CAIO);
    expect((await rowOf(fleet, code))['Customer sent']).toBe(BIA.razaoSocial);
  });

  test('names nobody for an order that was only marked as entered, or whose customer is erased', async ({
    start,
  }) => {
    const fleet = await start({ env: { ERP_LOOKUP_URL: '' } });
    const marked = newCode();
    await fleet.pied.pay(marked, { invoice: CAIO, orderCreated: '2020-01-01T12:00:00Z' });
    await fleet.caseOpens('order-stranded', marked);
    await fleet.post(`/v1/orders/${marked}/mark-entered`);
    expect(await rowOf(fleet, marked)).toMatchObject({ Customer: CAIO.razaoSocial, 'Customer sent': '' });

    const code = await deliveredTo(fleet, ANA);
    await billTo(fleet, code, BIA);
    await fleet.post('/v1/privacy/erase', { taxId: ANA.cpf, reason: 'she asked' });
    expect(await rowOf(fleet, code)).toMatchObject({
      Customer: BIA.razaoSocial,
      'Customer sent': '',
      'Tax number sent': '',
    });
  });
});

const centsIn = (rows, column) => rows.reduce((sum, row) => sum + Number(row[column].replace(',', '')), 0);

const refund = (fleet, { id }, body) =>
  fleet.asShop('POST', `/v1/payments/${id}/refunds`, body, { 'idempotency-key': newCode() });

describe('refunds.csv', () => {
  const refusal = (ReturnCode) => ({ answer: { status: 200, body: { Status: 2, ReturnCode } } });

  test("has each refund on the day of its void, as the proof does, and not on its sale's or its request's", async ({
    start,
  }) => {
    const fleet = await fleetAt(start, '2026-09-17T23:59:50');
    const [early, late] = [await fleet.paid(), await fleet.paid()];
    await refund(fleet, early, { amountCents: 42_345, reason: 'one panel' });
    await fleet.until(async () => (await fleet.payment(early)).refundedCents === 42_345);
    await fleet.advanceTo('2026-09-17T23:59:58');
    fleet.cielo.voidFaults.plan(late.requestId, refusal('72'));
    await refund(fleet, late, {});
    await fleet.paymentReaches(late, 'refunded');

    const [first, second] = [
      await sheet(fleet, 'refunds.csv?from=2026-09-17&to=2026-09-17'),
      await sheet(fleet, 'refunds.csv?from=2026-09-18'),
    ];
    expect(first).toMatchObject([
      {
        Refund: `${early.id}-1`,
        State: 'made',
        Refunded: '423,45',
        Cause: 'By the shop',
        Reason: 'one panel',
      },
    ]);
    expect(second).toMatchObject([
      {
        Purchase: late.purchaseId,
        'Asked for at': '17/09/2026 23:59:58',
        'Made at': expect.stringMatching(/^18\/09/),
        'Proven at': expect.stringMatching(/^18\/09/),
        'Proven by': 'a query',
      },
    ]);
    for (const [day, rows] of [
      ['2026-09-17', first],
      ['2026-09-18', second],
    ])
      expect(centsIn(rows, 'Refunded')).toBe((await proofOf(fleet, day)).payments.refunded.cents);
  });

  test('keeps what is still owed or was given up out of what was refunded', async ({ start }) => {
    const fleet = await fleetAt(start, NOON, { LOCALE: 'pt-BR' });
    const payments = [await fleet.paid(), await fleet.paid(), await fleet.paid()];
    for (const [index, payment] of payments.entries()) {
      fleet.cielo.voidFaults.plan(payment.requestId, refusal('101'));
      await refund(fleet, payment, { amountCents: 100 * (index + 1) });
      await fleet.caseOpens('refund-refused', payment.id);
    }
    await fleet.post(`/v1/payments/${payments[1].id}/drop-refund`);
    await fleet.post(`/v1/payments/${payments[2].id}/mark-refunded`);
    expect(await sheet(fleet, 'refunds.csv')).toMatchObject([
      { Estado: 'ainda devido', Valor: '1,00', Estornado: '', 'Ainda devido': '1,00', 'Feito em': '' },
      { Estado: 'abandonado', Valor: '2,00', Estornado: '', 'Ainda devido': '' },
      { Estado: 'feito', Estornado: '3,00', 'Comprovado por': 'palavra de um operador' },
    ]);
  });

  test('has a second charge that only a statement shows, owed until it is marked as refunded', async ({
    start,
  }) => {
    const fleet = await fleetAt(start, NOON);
    const payment = await fleet.paid();
    const [sale] = fleet.cielo.sales;
    await fleet.apply([sale, { ...sale, tid: 'HIDDEN' }]);
    expect(await sheet(fleet, 'refunds.csv')).toMatchObject([
      { Payment: payment.id, TID: 'HIDDEN', State: 'still owed', 'Still owed': '1299,00' },
    ]);
    await fleet.post(`/v1/payments/${payment.id}/mark-refunded`);
    const rows = await sheet(fleet, 'refunds.csv?from=2026-09-18&to=2026-09-18');
    expect([centsIn(rows, 'Refunded'), (await proofOf(fleet, '2026-09-18')).payments.refunded.cents]).toEqual(
      [129_900, 129_900],
    );
  });
});

describe('divergences.csv', () => {
  test('says how the case of each stands, who closed it and why', async ({ start }) => {
    const fleet = await fleetAt(start, NOON);
    const payments = [await fleet.paid(), await fleet.paid(), await fleet.paid()];
    const [first, second, absent] = fleet.cielo.sales;
    await fleet.skipTo('2026-09-18T12:30:00');
    await fleet.apply([first, second].map((sale) => ({ ...sale, amount: 100 })));
    const { id } = await fleet.caseOpens('statement-divergence', payments[0].id);
    await fleet.post(`/v1/cases/${id}/close`, { reason: 'settled in the portal' });
    await fleet.apply([absent], '2026-09-20');

    const rows = await sheet(fleet, 'divergences.csv?from=2026-09-18&to=2026-09-18');
    expect(payments.map((payment) => rows.filter(({ Payment }) => Payment === payment.id))).toMatchObject([
      [
        {
          Kind: 'amount-mismatch',
          Case: String(id),
          'State of the case': 'explained',
          'Closed by': 'admin',
          Reason: 'settled in the portal',
        },
      ],
      [{ Purchase: payments[1].purchaseId, 'State of the case': 'open', 'Closed at': '' }],
      [{ Kind: 'confirmed-not-charged', 'State of the case': 'closed by itself', 'Closed by': '' }],
    ]);
    expect(await sheet(fleet, 'divergences.csv?from=2026-09-19')).toEqual([]);
  });
});

test('both give every row once, over several batches of rows that share one instant', async ({ start }) => {
  const fleet = await fleetAt(start, NOON, { LOCALE: 'pt-BR' });
  const [payments, at] = [[await fleet.paid(), await fleet.paid()], '2026-09-18 12:00:00.000123-03'];
  await fleet.stopRoles();
  await fleet.sql(
    `insert into refunds (payment_id, number, sale_id, amount_cents, cause, is_partial, found_at, refund_by, refunded_at)
    select payment_id, n, id, 1, 'shop', true, $1, $1, $1 from sales, generate_series(1, 300) as n`,
    at,
  );
  await fleet.sql(
    `insert into divergences (kind, request_id, sales, amount_cents, found_at)
    select 'unknown-request', 'VG' || n, 1, 1, $1 from generate_series(1, 1100) as n`,
    at,
  );
  const refunds = (await sheet(fleet, 'refunds.csv')).map(({ Estorno }) => Estorno);
  const divergences = (await sheet(fleet, 'divergences.csv')).map(({ Requisição }) => Requisição);
  expect([refunds, divergences].map((ids) => [ids.length, new Set(ids).size])).toEqual([
    [300 * payments.length, 300 * payments.length],
    [1100, 1100],
  ]);
});

test('both are recorded in the audit, unless their days are refused', async ({ start }) => {
  const fleet = await fleetAt(start, NOON);
  for (const list of ['refunds', 'divergences']) {
    expect(await sheet(fleet, `${list}.csv?from=2026-09-01`)).toEqual([]);
    for (const days of ['from=2026-09-02&to=2026-09-01', 'to=ontem'])
      expect((await fleet.request('GET', `/v1/${list}.csv?${days}`)).status).toBe(400);
  }
  expect((await fleet.get('/v1/audit')).items).toMatchObject([
    { operator: 'admin', action: 'export-divergences', subject: 'divergences.csv from=2026-09-01' },
    { operator: 'admin', action: 'export-refunds', subject: 'refunds.csv from=2026-09-01' },
  ]);
});
