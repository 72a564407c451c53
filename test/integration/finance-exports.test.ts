import { parse } from 'csv-parse/sync';
import { describe, expect } from 'vitest';
import { newCode, test } from '../support/fixtures.ts';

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
