import { gzipSync } from 'node:zlib';
import { describe, expect } from 'vitest';
import { product, selling } from '../../sandbox/pied/orders.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { taxId } from '../../src/platform/tax-id.ts';
import { SECOND } from '../../src/platform/time.ts';
import { ago, newCode, sharedFleet, test, times, updated } from '../support/fixtures.ts';

const fleet = await sharedFleet({
  env: { PIED_CANCELLED_STATUSES: 'Cancelado, Negócio perdido', ORDER_STUCK_AFTER: '10m' },
});
const { pied, erp } = fleet;

const bodyOf = async (code) => (await fleet.orderReaches(code, 'delivered')) && erp.entriesOf(code)[0].body;
const pageOf = async (path) => (await fleet.request('GET', `/console${path}`)).text;

async function delivered(fields) {
  const code = newCode();
  await pied.pay(code, fields);
  await fleet.orderReaches(code, 'delivered');
  return code;
}

/** As a poll would bring it. */
const showInFull = (code, fields) => fleet.webhook(updated(pied.put(code, fields)));

describe('after delivery', () => {
  const freightTo = (patio, CEP = '13000-000') => ({
    freight: { type: 'CIF', price: 250.5, address: { patio, number: '100', CEP } },
  });

  test.for([
    [
      'who is billed',
      { invoice: { razaoSocial: 'Outro Cliente', cpf: '111.444.777-35' } },
      /was Cliente Exemplo \d+, [\d.-]{14}; is now Outro Cliente, 111\.444\.777-35/,
    ],
    ['where the goods go', freightTo('Rua Nova'), /was Rua do Exemplo, 100, Centro.*; is now Rua Nova, 100/],
    ['the amount', { finalValue: 5 }, /was R\$10,900\.50; is now R\$5\.00/],
    [
      'an item',
      { products: [product('MOD-550', 'Módulo 550 W', 12, 620)] },
      /was 10 × MOD-550.*INV-5K.*; is now 12 × MOD-550/,
    ],
    [
      'the payment',
      { payment: { type: 'boleto', status: 'refunded' } },
      /was paid, pix; is now not paid, boleto/,
    ],
    [
      'the status, to a cancelled one',
      { dealStatus: 'CANCELADO' },
      /was active; is now removed or cancelled/,
    ],
  ])('a change of %s opens a case with the old and new values', async ([, change, words]) => {
    const code = await delivered();
    await showInFull(code, change);
    expect((await fleet.caseOpens('order-changed', code)).happened).toMatch(words);
  });

  test('a second change keeps the value that the ERP has, and gives the newest', async () => {
    const code = await delivered();
    await pied.save(code, { finalValue: 5 });
    await fleet.caseOpens('order-changed', code);
    await pied.save(code, { finalValue: 6 });
    await fleet.until(async () =>
      expect(await fleet.openCases(code)).toMatchObject([
        { happened: expect.stringContaining('was R$10,900.50; is now R$6.00') },
      ]),
    );
  });

  test('a webhook that gives only part of the customer and the freight is no change', async () => {
    const code = await delivered(freightTo('Estrada do Sítio'));
    await fleet.webhook(
      updated({ code, invoice: { razaoSocial: `Cliente Exemplo ${code}` }, freight: { type: 'CIF' } }),
    );
    await fleet.drain();
    expect([await fleet.openCases(code), await pageOf(`/orders/${code}`)]).toEqual([
      [],
      expect.stringContaining(`· ${taxId(`00${code}`)}`),
    ]);
  });

  test('another spelling of the same address is no change', async () => {
    const code = await delivered(freightTo('Rua São João', '01310-100'));
    await showInFull(code, freightTo('RUA SAO JOAO', 1_310_100));
    await fleet.drain();
    expect(await fleet.openCases(code)).toEqual([]);
  });

  test('a routine thin webhook leaves the customer and the SKUs on the pages, and hides no later change', async () => {
    const code = await delivered();
    // Until a fetch brings the order in full again.
    pied.fetches.plan(
      code,
      ...times(8, () => ({ answer: { status: 200, body: { data: [], totalItems: 0 } } })),
    );
    await pied.save(code, { stockStatus: 'Separado' });
    await fleet.drain();
    expect(await pageOf(`/orders/${code}`)).toMatch(
      /What PIED sent.*Cliente Exemplo.*Came by webhook.*MOD-550/s,
    );
    expect(await pageOf(`/orders?q=${code}`)).toContain(`Cliente Exemplo ${code}`);
    await showInFull(code, { invoice: { razaoSocial: 'Outro Cliente' } });
    await fleet.caseOpens('order-changed', code);
  });
});

describe('a paid order', () => {
  test('whose status says that it is cancelled is not sent, until that is undone', async () => {
    const code = newCode();
    await pied.pay(code, { dealStatus: 'negocio  perdido' });
    await fleet.until(async () => (await fleet.order(code)).gate?.why === 'removed');
    await fleet.drain();
    expect(erp.entriesOf(code)).toEqual([]);
    await pied.save(code, { dealStatus: 'Pedido' });
    await fleet.orderReaches(code, 'delivered');
  });

  test('that is thin after its fetch waits for a person, who can send it as it is', async () => {
    const code = newCode();
    await pied.pay(code, { invoice: null });
    expect((await fleet.caseOpens('order-stuck', code)).happened).toContain(
      'Missing from this order: the customer to bill.',
    );
    expect(erp.entriesOf(code)).toEqual([]);
    await fleet.post(`/v1/orders/${code}/enqueue`);
    expect((await bodyOf(code)).customer).toBeNull();
  });

  test('that is thin after its fetch goes by itself once PIED completes it', async () => {
    const code = newCode();
    await pied.pay(code, { products: [] });
    await fleet.caseOpens('order-stuck', code);
    await pied.save(code, selling(product('INV-5K', 'Inversor', 1, 3900)));
    expect((await bodyOf(code)).items).toMatchObject([{ sku: 'INV-5K' }]);
  });

  test.for([
    [{ cnpj: 1_234_567_000_195 }, '01234567000195'],
    [{ cnpj: '1234567000195' }, '01234567000195'],
    [{ cpf: 1_234_567_890 }, '01234567890'],
    [{ cnpj: '00.000.000/0000-00', cpf: '111.444.777-35' }, '11144477735'],
    [{ cnpj: 0, cpf: '11144477735' }, '11144477735'],
    [{ cnpj: '11144477735' }, '11144477735'],
  ])('billed to %j reaches the ERP as %s', async ([numbers, taxId]) => {
    const invoice = { razaoSocial: 'Cliente', ...numbers, address: { CEP: 1_310_100 } };
    expect((await bodyOf(await delivered({ invoice }))).customer).toMatchObject({
      taxId,
      address: { postalCode: '01310100' },
    });
  });
});

describe('an order known only by webhook, when enqueued,', () => {
  async function known(fields) {
    const code = newCode();
    await pied.save(code, fields);
    await fleet.orderReaches(code, 'captured');
    return code;
  }

  test('is fetched first, though it is unpaid', async () => {
    const code = await known();
    await fleet.post(`/v1/orders/${code}/enqueue`);
    expect(await bodyOf(code)).toMatchObject({
      customer: { name: `Cliente Exemplo ${code}` },
      items: [{ sku: 'MOD-550' }, {}, {}],
    });
  });

  test('is fetched first, though it was dismissed before it was paid', async () => {
    const code = await known();
    await fleet.post(`/v1/orders/${code}/dismiss`);
    await pied.pay(code);
    await fleet.until(async () => (await fleet.order(code)).paid);
    await fleet.post(`/v1/orders/${code}/enqueue`);
    expect((await bodyOf(code)).items[0].sku).toBe('MOD-550');
  });

  test('asks the operator again if it stays thin, and its page says what is missing', async () => {
    const code = await known({ invoice: null, products: [] });
    await fleet.post(`/v1/orders/${code}/enqueue`);
    await fleet.caseOpens('order-stuck', code);
    expect(await pageOf(`/orders/${code}`)).toContain(
      'Missing from this order: the customer to bill and its items.',
    );
    expect(erp.entriesOf(code)).toEqual([]);
    await fleet.post(`/v1/orders/${code}/enqueue`);
    await fleet.orderReaches(code, 'delivered');
  });

  test('is not sent when its fetches run out, and is on a second enqueue', async ({ start }) => {
    const own = await start({ env: { INQUIRY_GRACE: '300ms' } });
    const code = newCode();
    own.pied.fetches.always({ answer: { status: 500 } });
    await own.pied.save(code, { lastUpdate: ago(30 * 86_400_000) });
    await own.orderReaches(code, 'captured');
    await own.post(`/v1/orders/${code}/enqueue`);
    await own.until(() => own.pied.calls.filter((call) => call.code === code).length === 8);
    await own.advance(5 * SECOND);
    await own.drain();
    expect(own.erp.ledger).toEqual([]);
    await own.post(`/v1/orders/${code}/enqueue`);
    await own.orderReaches(code, 'delivered');
  });

  test('is sent as it is by a fleet with no token', async ({ start }) => {
    const own = await start({ env: { PIED_API_TOKEN: '' } });
    const code = newCode();
    await own.pied.save(code);
    await own.orderReaches(code, 'captured');
    await own.post(`/v1/orders/${code}/enqueue`);
    await own.orderReaches(code, 'delivered');
  });
});

describe('with no token, a product that is swapped for another', () => {
  async function paidFor(start, ...faults) {
    const own = await start({ env: { PIED_API_TOKEN: '' } });
    const code = newCode();
    own.erp.inserts.plan(code, ...faults);
    await own.pied.save(code);
    const show = (name) => own.pied.pay(code, selling(product('X', name, 2, 50)));
    await show('Painel X');
    return { own, code, show };
  }

  test('after a refusal is sent once more, as the new one', async ({ start }) => {
    const { own, code, show } = await paidFor(
      start,
      { answer: { status: 422 } },
      { answer: { status: 422 } },
    );
    await own.orderReaches(code, 'rejected');
    await show('Painel Y');
    await own.until(() => own.insertsOf(code).length === 2);
    await own.drain();
    expect([(await own.order(code)).state, own.insertsOf(code).length]).toEqual(['rejected', 2]);
    await own.post(`/v1/orders/${code}/enqueue`);
    await own.orderReaches(code, 'delivered');
    expect(own.erp.ledger[0].body.items).toMatchObject([{ name: 'Painel Y' }]);
  });

  test('after delivery opens a case', async ({ start }) => {
    const { own, code, show } = await paidFor(start);
    await own.orderReaches(code, 'delivered');
    await show('Inversor Z');
    expect((await own.caseOpens('order-changed', code)).happened).toContain(
      'was 2 × Painel X; is now 2 × Inversor Z',
    );
  });
});

describe('a webhook', () => {
  const send = (to, body, headers) =>
    to.request('POST', '/webhooks/pied', {
      body,
      headers: { authorization: `Bearer ${to.pied.webhook.secret}`, ...headers },
    });

  test.for([
    [
      'in ISO-8859-1',
      { 'content-type': 'application/json; charset=ISO-8859-1' },
      (text) => Buffer.from(text, 'latin1'),
    ],
    [
      'in UTF-16',
      { 'content-type': 'application/json;charset="utf-16le"' },
      (text) => Buffer.from(text, 'utf16le'),
    ],
    [
      'in an unknown character set',
      { 'content-type': 'application/json; charset=nonsense' },
      (text) => Buffer.from(text),
    ],
    ['with "Content-Encoding: UTF-8"', { 'content-encoding': 'UTF-8' }, (text) => Buffer.from(text)],
    ['compressed', { 'content-encoding': 'gzip' }, gzipSync],
  ])('%s reaches the ERP with its accents', async ([, headers, encode]) => {
    const code = newCode();
    const order = pied.put(code, { ...PAID, invoice: { razaoSocial: 'Construção São João' } });
    expect((await send(fleet, encode(JSON.stringify(updated(order))), headers)).status).toBe(200);
    expect((await bodyOf(code)).customer.name).toBe('Construção São João');
  });

  test.for([
    { status: 413, body: Buffer.alloc(1024 * 1024 + 1, ' '), headers: {} },
    { status: 400, body: Buffer.from('not gzip'), headers: { 'content-encoding': 'gzip' } },
  ])(
    'that is refused with $status leaves a log line, a case and a poll',
    async ({ status, body, headers }, { start }) => {
      const own = await start();
      const code = newCode();
      own.pied.put(code, PAID);
      expect((await send(own, body, { ...headers, authorization: 'Bearer wrong' })).status).toBe(401);
      expect(own.logs()).not.toContain('refused a webhook');
      expect((await send(own, body, headers)).status).toBe(status);
      expect((await own.caseOpens('webhook-refused')).happened).toContain(`HTTP ${status}`);
      await own.orderReaches(code, 'delivered');
      expect(own.logs()).toContain('refused a webhook');
    },
  );
});

test("an answer in ISO-8859-1 keeps the ERP's accents", async () => {
  const code = newCode();
  const answer = {
    status: 422,
    body: Buffer.from('Inscrição inválida', 'latin1'),
    headers: { 'content-type': 'text/plain; charset=iso-8859-1' },
  };
  erp.inserts.plan(code, { answer });
  await pied.pay(code);
  expect((await fleet.orderReaches(code, 'rejected')).lastAnswer).toBe('HTTP 422 Inscrição inválida');
});
