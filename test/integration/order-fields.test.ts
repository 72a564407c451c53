import { describe, expect, test } from 'vitest';
import { product } from '../../sandbox/pied/orders.ts';
import { newCode, sharedFleet } from '../support/fixtures.ts';

const fleet = await sharedFleet();
const { pied, erp } = fleet;

async function bodyFor(fields, code = newCode()) {
  await pied.pay(code, fields);
  await fleet.orderReaches(code, 'delivered');
  return erp.entriesOf(code)[0].body;
}

describe('stray white space', () => {
  test('in texts and product codes reaches no ERP', async () => {
    const { customer, items } = await bodyFor({
      invoice: { razaoSocial: 'Cliente\tExemplo\r\n Ltda', address: { city: '\u200bSão\u00a0Paulo\u0085' } },
      products: [product('\ufeffMOD-550\u200b\t', 'Módulo\n550 W', 1, 10_650)],
    });
    expect([customer.name, customer.address.city]).toEqual(['Cliente Exemplo Ltda', 'São Paulo']);
    expect(items).toMatchObject([{ sku: 'MOD-550', name: 'Módulo 550 W' }]);
  });

  test("around an order's code makes no other order", async () => {
    const code = newCode();
    const data = { ...pied.put(code), code: `\u200b${code}\t` };
    await fleet.webhook({ event: 'order.created', data });
    await fleet.orderReaches(code, 'captured');
  });
});

describe('a tax number that identifies nobody', () => {
  test.for([
    { cpf: '111.111.111-11' },
    { cpf: 9_999_999_999 },
    { cpf: 'XXX.XXX.XXX-XX' },
    { cpf: 'não informado' },
    { cpf: '123' },
    { cpf: '123.456.789-00' },
    { cpf: '999.999.999-00' },
    { cnpj: '00.000.000/0001-00' },
    { cnpj: '99.999.999/9999-99' },
    { cnpj: '11.111.111/0001-91' },
  ])('reaches no ERP: %j', async (number) => {
    const body = await bodyFor({
      invoice: { razaoSocial: 'Cliente Exemplo', ...number },
      company: { companyName: 'Instaladora Exemplo', ...number },
    });
    expect([body.customer, body.installer]).toMatchObject([{ taxId: null }, { taxId: null }]);
  });

  test('does not hide the real number beside it', async () => {
    const invoice = { razaoSocial: 'Cliente Exemplo', cnpj: '11.111.111/1111-11', cpf: '529.982.247-25' };
    expect((await bodyFor({ invoice })).customer.taxId).toBe('52998224725');
  });

  test('is not any number with many zeros', async () => {
    const invoice = { razaoSocial: 'Cliente Exemplo', cnpj: '00.000.000/0001-91' };
    expect((await bodyFor({ invoice })).customer.taxId).toBe('00000000000191');
  });
});

describe('with no setting', () => {
  test.for([
    { dealStatus: 'Cancelado' },
    { dealStatus: ' CANCELADA ' },
    { dealStatus: 'Pedido cancelado' },
    { dealStatus: 'Negócio cancelado pelo cliente' },
    { dealStatus: 'Cancelled' },
    { dealStatus: 'Cancelado - cliente' },
    { dealStatus: 'Cancelados/Perdidos' },
    { removed: 1 },
    { removed: 'true' },
  ])('a paid order with %j is left out', async (fields) => {
    const code = newCode();
    await pied.save(code);
    await fleet.orderReaches(code, 'captured');
    await fleet.webhook({
      event: 'order.updated',
      data: pied.put(code, { ...fields, payment: { status: 'received' } }),
    });
    await fleet.drain();
    expect(await fleet.order(code)).toMatchObject({
      state: 'captured',
      paid: true,
      gate: { why: 'removed' },
    });
  });

  test.for([
    { dealStatus: 'Cancelamento solicitado' },
    { dealStatus: 'Não cancelado' },
    { dealStatus: 'Boleto cancelado' },
    { removed: 0 },
  ])('a paid order with %j is sent', async (fields) => {
    expect(await bodyFor(fields)).toMatchObject({ totalCents: 1_090_050 });
  });
});
