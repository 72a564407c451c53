import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { RESET_AFTER } from '../../sandbox/faults.ts';
import createConnector from '../../src/adapters/tryton/connector.ts';
import { inEnglish } from '../../src/platform/message.ts';
import { newCode, times } from '../support/fixtures.ts';
import { seededRandom } from '../support/load.ts';
import { saying } from '../support/saying.ts';
import {
  BACKENDS,
  callByFetch,
  centsOf,
  seriesOfTryton,
  startRelay,
  startTryton,
  startTryton8,
  TRYTOND,
} from '../support/tryton.ts';
import { testWithFleet } from './tryton-fleet.ts';
import { testProof } from './tryton-proof.ts';

const ADDRESS = {
  postalCode: '13000-000',
  street: 'Rua São João',
  number: '100',
  complement: null,
  district: 'Centro',
  city: 'Campinas',
  state: 'SP',
};
const SITE = { ...ADDRESS, street: 'Estrada do Sítio', number: '7', complement: 'Galpão 2' };

// Tryton on SQLite gave this when a session was removed during a call.
const SESSION_GONE = 'You are trying to write to records "11" of "Session" that don\'t exist anymore.';

let tryton;
let connector;

const item = (sku, quantity, unitCents, totalCents = quantity * unitCents) => ({
  sku,
  name: `Item ${sku}`,
  quantity,
  unitCents,
  totalCents,
});

/** Each has a customer of its own, unless it is given a tax number. */
function orderOf({ customer, ...fields } = {}) {
  const code = newCode();
  return {
    code,
    createdAt: null,
    totalCents: 62_000,
    customer: { name: `Cliente ${code}`, taxId: `00${code}`, address: ADDRESS, ...customer },
    items: [item('MOD-550', 1, 62_000)],
    freight: null,
    ...fields,
  };
}

let lastLocked = Promise.resolve();

/** One lock for all names, in this process. */
function lock(_, work) {
  const result = lastLocked.then(work);
  lastLocked = result.catch(() => {});
  return result;
}

const cnpjType = () => (seriesOfTryton() < 7 ? 'br_cnpj' : 'br_vat');

const connect = (env, call = callByFetch) =>
  createConnector({ env: { ...tryton.settings, ...env }, call, lock });
const prepare = (order, using = connector) => using.prepare(order, { preview: false });
const insert = async ({ request }, using = connector) => using.readInsert(await callByFetch(request));
const partiesWith = (taxId) => tryton.read('party.party', [['code', '=', taxId]]);

/** Gives the sale as Tryton holds it. */
async function deliver(order, using = connector) {
  const prepared = await prepare(order, using);
  expect(prepared.rejected).toBeUndefined();
  const result = await insert(prepared, using);
  expect(result).toEqual({ kind: 'inserted', erpId: expect.any(String) });
  const fields = [
    'reference',
    'state',
    'sale_date',
    'total_amount',
    'party',
    'invoice_address',
    'shipment_address',
    ...['product.code', 'description', 'quantity', 'amount'].map((field) => `lines.${field}`),
  ];
  const [sale] = await tryton.read('sale.sale', [['id', '=', Number(result.erpId)]], fields);
  expect(centsOf(sale.total_amount)).toBe(order.totalCents);
  const lines = sale['lines.'].map((line) => [
    line['product.']?.code ?? line.description,
    line.quantity,
    centsOf(line.amount),
  ]);
  return { ...sale, lines };
}

async function addressOf(id) {
  const fields = ['street', 'postal_code', 'city', 'country', 'subdivision'];
  return (await tryton.read('party.address', [['id', '=', id]], fields))[0];
}

async function relayed({ onTestFinished }, faultOf = () => undefined) {
  const relay = await startRelay(tryton.url, faultOf);
  onTestFinished(relay.stop);
  return { ...relay, callsTo: (method) => relay.calls.filter((call) => call.method === method) };
}

describe.skipIf(!TRYTOND).for(BACKENDS)('Tryton on %s', (backend) => {
  beforeAll(async () => {
    tryton = await startTryton(backend);
    connector = connect();
  }, 300_000);
  afterAll(() => tryton?.stop());

  // First, since later tests change Tryton's settings and fail a login.
  describe('with a fleet', () => testWithFleet(() => tryton));

  describe('the proof', () => testProof(() => tryton));

  describe('the sale', () => {
    test('is a draft under the order code, with freight and a discount as lines of their own', async () => {
      const order = orderOf({
        items: [item('MOD-550', 10, 62_001), item('INV-5K', 1, 410_000)],
        freight: { type: 'CIF', priceCents: 25_050, address: null },
        totalCents: 1_055_059,
      });
      const sale = await deliver(order);
      expect(sale).toMatchObject({ reference: order.code, state: 'draft' });
      expect(sale.lines).toEqual([
        ['MOD-550', 10, 620_010],
        ['INV-5K', 1, 410_000],
        ['Frete (CIF)', 1, 25_050],
        ['Desconto', 1, -1],
      ]);
      await tryton.model('sale.sale.quote', [sale.id]);
    });

    test.for([
      [62_000, []],
      [61_000, [['Desconto', 1, -1000]]],
      [87_000, [['Frete (FOB)', 1, 25_000]]],
    ])('has FOB freight only where a total of %i includes it', async ([totalCents, others]) => {
      const freight = { type: 'FOB', priceCents: 25_000, address: null };
      expect((await deliver(orderOf({ freight, totalCents }))).lines.slice(1)).toEqual(others);
    });

    test.for([
      [undefined, 30],
      ['America/Noronha', 1],
    ])("has the order's date, by the office's clock in %s", async ([BUSINESS_TIMEZONE, day]) => {
      const sale = await deliver(
        orderOf({ createdAt: '2026-10-01T02:30:00.000Z' }),
        connect({ BUSINESS_TIMEZONE }),
      );
      expect(sale.sale_date).toMatchObject({ year: 2026, month: day === 1 ? 10 : 9, day });
    });

    test('has the product whose code is written as in PIED, or else with single spaces', async () => {
      for (const code of ['KIT 1', 'KIT 2', 'KIT  2']) await tryton.addProduct(code);
      const { lines } = await deliver(
        orderOf({ items: [item('KIT  1', 1, 2000), item('KIT  2', 1, 60_000)] }),
      );
      expect(lines.map(([code]) => code)).toEqual(['KIT 1', 'KIT  2']);
    });

    test('has a surcharge where the total is above its lines', async () => {
      const { lines } = await deliver(orderOf({ totalCents: 63_234 }));
      expect(lines.at(-1)).toEqual(['Acréscimo', 1, 1234]);
    });

    test('keeps the total of a line that is not quantity times price', async () => {
      await tryton.addProduct('CABO-M', { unit: 'Meter' });
      const items = [
        item('MOD-550', 3, 3400, 10_000),
        item('CABO-M', 2.5, 333, null),
        item('CABO-6', 700, 15, 10_004),
      ];
      const { lines } = await deliver(orderOf({ items, totalCents: 20_836 }));
      expect(lines).toEqual([
        ['MOD-550', 3, 10_000],
        ['CABO-M', 2.5, 832],
        ['CABO-6', 699, 9989],
        ['CABO-6', 1, 15],
      ]);
    });

    test('is exact to the cent for awkward quantities and amounts', async () => {
      await tryton.addProduct('FIO-M', { unit: 'Meter' });
      const random = seededRandom(1);
      const upTo = (limit) => 1 + Math.floor(limit * random());
      const items = times(40, (index) =>
        item('FIO-M', index % 2 ? upTo(3000) : upTo(40_000) / 100, null, upTo(10 ** (2 + (index % 7)))),
      );
      const totalCents = items.reduce((sum, { totalCents }) => sum + totalCents, 0);
      const { lines } = await deliver(orderOf({ items, totalCents }));
      expect(lines.filter(([code]) => code !== 'FIO-M')).toEqual([]);
    });

    test('is refused with every product that is wrong, and leaves no customer behind', async () => {
      await tryton.addProduct('INTERNO', { salable: false });
      const items = ['NADA-1', 'MOD-550', 'NADA-2', 'INTERNO', null].map((sku) => item(sku, 1, 100));
      const order = orderOf({ items: [...items, item('INV-5K', 1.5, 100)] });
      expect(inEnglish((await prepare(order)).rejected).split('; ')).toEqual([
        'NADA-1 is not a product in Tryton',
        'NADA-2 is not a product in Tryton',
        'INTERNO is not salable in Tryton',
        '"Item null" has no product code',
        'INV-5K has the quantity 1.5, and its unit in Tryton allows 0 decimals',
      ]);
      expect(await partiesWith(order.customer.taxId)).toEqual([]);
    });

    test('is refused where a code matches two products', async () => {
      // Tryton 6.0 forbids this, unless the rows were there before its constraint.
      async function twice(request) {
        const answer = await callByFetch(request);
        if (!request.body.includes('product.product')) return answer;
        const [row] = JSON.parse(answer.text).result;
        return { ...answer, text: JSON.stringify({ result: [row, { ...row, id: 999 }] }) };
      }
      expect(await prepare(orderOf(), connect({}, twice))).toEqual({
        rejected: saying(/^MOD-550 is the code of 2 products in Tryton$/),
      });
    });

    test("that Tryton refuses inside a 200 is rejected in Tryton's words", async () => {
      const template = await tryton.addProduct('SAINDO');
      const order = orderOf({ items: [item('SAINDO', 1, 62_000)] });
      const prepared = await prepare(order);
      await tryton.model('product.template.write', [template], { salable: false });
      expect(await insert(prepared)).toEqual({
        kind: 'rejected',
        words: saying('"Product"'),
      });
      expect(await connector.lookUp(order.code)).toEqual({ kind: 'not-found' });
    });

    test.for([
      [403, '', 'turned-away'],
      [429, '', 'turned-away'],
      [502, '', 'unknown'],
      [200, JSON.stringify({ error: ['UserError', [SESSION_GONE, '', null]] }), 'unknown'],
      [200, '<html>Em manutenção</html>', 'unknown'],
      [200, '{"id":1,"result":[]}', 'unknown'],
      [200, '{"id":1,"error":["boom","Traceback (most recent call last)"]}', 'unknown'],
    ])('answered with %i %s is %s', ([status, text, kind]) => {
      const result = connector.readInsert({ status, text, headers: {} });
      expect(result).toEqual({ kind, words: saying(/^(?!.*Traceback)./s) });
    });
  });

  describe('the customer', () => {
    test('is created with its identifiers, contacts and two addresses, once', async () => {
      const customer = {
        taxId: '11222333000181',
        stateRegistration: '110042490114',
        phone: '(19) 3232-1000',
        email: 'a@example.com',
      };
      const fields = { customer, freight: { type: 'FOB', priceCents: 0, address: SITE } };
      const sale = await deliver(orderOf(fields));
      const [party] = await tryton.read(
        'party.party',
        [['id', '=', sale.party]],
        ['code', 'phone', 'email', 'identifiers.type', 'identifiers.code'],
      );
      expect(party).toMatchObject({
        code: customer.taxId,
        email: customer.email,
        phone: expect.stringMatching(/^\+55 ?19 ?3232-?1000$/),
        'identifiers.': [{ type: cnpjType(), code: customer.taxId }, { code: 'IE 110042490114' }],
      });
      expect(await addressOf(sale.invoice_address)).toMatchObject({
        street: 'Rua São João, 100\nCentro',
        postal_code: '13000-000',
        city: 'Campinas - SP',
      });
      expect((await addressOf(sale.shipment_address)).street).toBe('Estrada do Sítio, 7, Galpão 2\nCentro');

      const { invoice_address, shipment_address } = sale;
      expect(await deliver(orderOf(fields))).toMatchObject({
        party: party.id,
        invoice_address,
        shipment_address,
      });
    });

    test.for([
      ['52998224725', 'br_cpf'],
      ['52998224726', null],
      ['11222333000182', null],
      ['12ABC34501DE35', null],
    ])('%s gets an identifier of type %s', async ([taxId, type]) => {
      const { party } = await deliver(orderOf({ customer: { taxId } }));
      expect(await tryton.read('party.identifier', [['party', '=', party]], ['type', 'code'])).toMatchObject([
        { type, code: taxId },
      ]);
    });

    test('is created all the same where Tryton has the type of its identifier switched off', async ({
      onTestFinished,
    }) => {
      // Tryton lets a type be switched off only while no party has it.
      const typed = await tryton.model('party.identifier.search', []);
      await tryton.model('party.identifier.write', typed, { type: null });
      const allow = (types) => tryton.model('party.configuration.write', [1], { identifier_types: types });
      await allow(['eu_vat']);
      onTestFinished(() => allow(null));
      const { party } = await deliver(orderOf({ customer: { taxId: '39053344705' } }));
      expect(await tryton.read('party.identifier', [['party', '=', party]], ['type', 'code'])).toMatchObject([
        { type: null, code: '39053344705' },
      ]);
    });

    test('is created all the same where Tryton refuses its phone number', async () => {
      const { party } = await deliver(orderOf({ customer: { phone: '+55 123' } }));
      expect(
        await tryton.read('party.contact_mechanism', [['party', '=', party]], ['type', 'value']),
      ).toMatchObject([{ type: 'other', value: '+55 123' }]);
    });

    test.for([
      ['11144477735', { identifiers: [['create', [{ type: 'br_cpf', code: '111.444.777-35' }]]] }],
      ['98XYZ765000110', { code: '98xyz765/0001-10' }],
    ])('%s is found as staff typed it, and gains only the address that it lacks', async ([taxId, typed]) => {
      const addresses = [
        ['create', [{ street: 'RUA SAO JOAO 100 - CENTRO', postal_code: '13000000', city: 'campinas' }]],
      ];
      const party = await tryton.create('party.party', { name: 'Digitado', addresses, ...typed });
      const sale = await deliver(
        orderOf({ customer: { taxId }, freight: { priceCents: null, address: SITE } }),
      );
      const held = await tryton.read('party.address', [['party', '=', party]]);
      expect(sale.party).toBe(party);
      expect(held.map(({ id }) => id)).toEqual([sale.invoice_address, sale.shipment_address]);
    });

    test('is refused while inactive, and follows a merge', async () => {
      const order = orderOf();
      const old = await tryton.create('party.party', { code: order.customer.taxId, active: false });
      expect((await prepare(order)).rejected).toEqual(saying(/inactive/));
      const heir = await tryton.create('party.party', { name: 'Sucessora' });
      await tryton.model('party.party.write', [old], { replaced_by: heir });
      expect((await deliver(order)).party).toBe(heir);
    });

    test('is refused without a tax number', async () => {
      expect(await prepare(orderOf({ customer: { taxId: null } }))).toEqual({
        rejected: saying(/^The customer has no CPF or CNPJ$/),
      });
    });

    test('is one party when several orders create it at once', async () => {
      const { customer } = orderOf();
      const sales = await Promise.all(times(4, () => deliver(orderOf({ customer }))));
      expect(new Set(sales.map(({ party }) => party)).size).toBe(1);
    });

    test('gains one address when several orders bring it at once', async () => {
      const { customer } = orderOf();
      await deliver(orderOf({ customer }));
      const sales = await Promise.all(
        times(4, () => deliver(orderOf({ customer, freight: { address: SITE } }))),
      );
      expect(new Set(sales.map((sale) => sale.shipment_address)).size).toBe(1);
    });

    test("is one party when its creation's answer is lost", async (context) => {
      const relay = await relayed(context, (method) =>
        method === 'model.party.party.create' ? RESET_AFTER : undefined,
      );
      const [order, unlucky] = [orderOf(), connect({ ERP_URL: relay.url })];
      await expect(prepare(order, unlucky)).rejects.toThrow();
      await deliver(order, unlucky);
      expect(await partiesWith(order.customer.taxId)).toHaveLength(1);
    });

    test('gets a country and a state where Tryton has them', async () => {
      const country = await tryton.create('country.country', { name: 'Brasil', code: 'BR' });
      const subdivision = await tryton.create('country.subdivision', {
        country,
        name: 'São Paulo',
        code: 'BR-SP',
        type: 'state',
      });
      const sale = await deliver(orderOf());
      expect(await addressOf(sale.invoice_address)).toMatchObject({ city: 'Campinas', country, subdivision });
    });
  });

  test('a preview creates nothing, and shows what would be created and no session', async () => {
    const { customer } = orderOf();
    const { party } = await deliver(orderOf({ customer }));
    const counts = () => Promise.all(['party.party', 'party.address', 'sale.sale'].map(tryton.count));
    const before = await counts();
    const preview = async (order) => (await connector.prepare(order, { preview: true })).request;
    const saleIn = ({ body }) => JSON.parse(body).params[0][0];

    const request = await preview(orderOf({ customer: { name: 'Nova', taxId: '00000000191' } }));
    expect(request.headers.authorization).toBe('Session (hidden)');
    expect(saleIn(request).party).toBe('(new party: Nova, 00000000191)');
    expect(saleIn(await preview(orderOf({ customer, freight: { address: SITE } })))).toMatchObject({
      party,
      shipment_address: '(new address: Estrada do Sítio, 7, Galpão 2, Centro, Campinas - SP, 13000-000)',
    });
    expect(await counts()).toEqual(before);
  });

  test('the lookup gives the total, counts the copies that are not cancelled, and says if all are', async () => {
    const order = orderOf();
    const [first, second] = [await deliver(order), await deliver(order)];
    const found = ({ id }, copies, cancelled = false) => ({
      kind: 'found',
      erpId: String(id),
      copies,
      totalCents: 62_000,
      cancelled,
    });
    expect(await connector.lookUp(order.code)).toEqual(found(first, 2));
    await tryton.model('sale.sale.cancel', [first.id]);
    expect(await connector.lookUp(order.code)).toEqual(found(second, 1));
    await tryton.model('sale.sale.cancel', [second.id]);
    expect(await connector.lookUp(order.code)).toEqual(found(first, 1, true));
  });

  test('the lookup finds a reference that was typed with stray spaces, and no longer one', async () => {
    const [{ party }, code] = [await deliver(orderOf()), newCode()];
    await tryton.create('sale.sale', { party, reference: `1${code}` });
    expect(await connector.lookUp(code)).toEqual({ kind: 'not-found' });
    await tryton.create('sale.sale', { party, reference: ` ${code} ` });
    expect(await connector.lookUp(code)).toMatchObject({ kind: 'found', copies: 1, totalCents: 0 });
  });

  test('the lookup throws for a user who may not read sales', async () => {
    const { company } = tryton.context;
    const password = tryton.settings.ERP_PASSWORD;
    await tryton.create('res.user', {
      login: 'visitor',
      name: 'V',
      password,
      groups: [],
      company,
      companies: [['add', [company]]],
    });
    await expect(connect({ ERP_USER: 'visitor' }).lookUp(newCode())).rejects.toThrow(/not allowed/);
  });

  test('as 8.0 is known to answer takes orders under either address, even if it was upgraded meanwhile', async ({
    onTestFinished,
  }) => {
    const newer = await startTryton8(tryton.url);
    onTestFinished(newer.stop);
    const running = connect({ ERP_URL: newer.url });
    await deliver(orderOf(), running);
    newer.upgrade();
    const customer = { taxId: '45723174000110' };
    const { party } = await deliver(orderOf({ customer }), running);
    expect(await tryton.read('party.identifier', [['party', '=', party]], ['type'])).toMatchObject([
      { type: cnpjType() },
    ]);
    // Only its identifier can find it now.
    await tryton.model('party.party.write', [party], { code: 'CLIENTE-8' });
    for (const ERP_URL of [newer.url, `${newer.url}rpc/`])
      expect((await deliver(orderOf({ customer }), connect({ ERP_URL }))).party).toBe(party);
  });

  describe('the login', () => {
    test('under a wrong address names the setting', async () => {
      await expect(connect({ ERP_URL: `${tryton.url}other/` }).lookUp(newCode())).rejects.toThrow(
        'check ERP_URL',
      );
    });

    test.for(['ERP_URL', 'ERP_USER', 'ERP_PASSWORD'])('needs %s', (name) => {
      expect(() => connect({ [name]: undefined })).toThrow(name);
    });

    test('is lazy, shared, and renewed once when it expires', async (context) => {
      const relay = await relayed(context);
      const fresh = connect({ ERP_URL: relay.url.slice(0, -1) });
      const lookUps = () => Promise.all(times(3, () => fresh.lookUp(newCode())));
      expect(relay.calls).toEqual([]);
      await lookUps();
      await tryton.expireSessions();
      await lookUps();
      expect(relay.callsTo('common.db.login')).toHaveLength(2);
    });

    test('that expires just before the insert turns it away', async () => {
      const order = orderOf();
      const prepared = await prepare(order);
      await tryton.expireSessions();
      expect((await insert(prepared)).kind).toBe('turned-away');
      await deliver(order);
      expect((await connector.lookUp(order.code)).copies).toBe(1);
    });

    test('with a wrong password is tried once, and names the settings', async (context) => {
      const relay = await relayed(context);
      const wrong = connect({ ERP_URL: relay.url, ERP_PASSWORD: 'not the password' });
      const error = { message: 'Tryton refused the login: check ERP_USER and ERP_PASSWORD' };
      await expect(prepare(orderOf(), wrong)).rejects.toMatchObject(error);
      await expect(wrong.lookUp(newCode())).rejects.toMatchObject(error);
      expect(relay.calls).toHaveLength(1);
    });
  });
});
