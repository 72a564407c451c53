import { expect } from 'vitest';
import { LOST_ANSWER, RESET_AFTER, RESET_BEFORE } from '../../sandbox/faults.ts';
import { product } from '../../sandbox/pied/orders.ts';
import { eventually } from '../support/eventually.ts';
import { newCode, test, times } from '../support/fixtures.ts';
import { inParallel, seededRandom } from '../support/load.ts';
import { UP } from '../support/processes.ts';
import { centsOf, decimal, startRelay } from '../support/tryton.ts';

const ORDERS = Number(process.env.TRYTON_ORDERS ?? 30);

const ADDRESS = { CEP: 1310100, patio: 'Av. do Exemplo ', number: 100, city: 'São\tPaulo', state: 'SP' };
const NAMES = ['Cliente\tExemplo', "Padaria D'Ávila & Cia.\r\nLtda", ' SÍTIO\u00a0SÃO JOÃO '];

/** What PIED shows of a kit: awkward prices, text as it was pasted, and freight and a discount that may be in the total. */
function kitOf(index, taxId) {
  const products = [
    product(index % 4 === 0 ? 'MOD-550\t' : 'MOD-550', 'Módulo 550 W', 4 + (index % 23), 619.99),
    product('INV-5K', 'Inversor\n5 kW', 1, 4100 + 1.37 * index),
    { ...product('CABO-6', 'Cabo solar 6 mm²', 3, 33.33), totalPrice: 100 },
  ];
  const freight = { type: index % 3 ? 'CIF' : 'FOB', price: 250.5, address: ADDRESS };
  const discount = index % 5 === 0 ? 3000.01 : 0;
  const goods = products.reduce((sum, { totalPrice }) => sum + totalPrice, 0);
  const finalValue = Number((goods + (freight.type === 'CIF' ? freight.price : 0) - discount).toFixed(2));
  const invoice = {
    razaoSocial: NAMES[index % NAMES.length],
    cpf: taxId,
    telephone: '(19) 3232-1000',
    address: ADDRESS,
  };
  return { products, freight, discount, finalValue, invoice };
}

const patience = 150_000 + 3000 * ORDERS;

/** Declares the test. `running` gives the Tryton that the file has started. */
export function testWithFleet(running) {
  test(`${ORDERS} orders become one sale each, through lost calls, an expired session and a killed worker`, {
    timeout: patience + 150_000,
  }, async ({ deploy, onTestFinished }) => {
    const tryton = running();
    const taxIds = times(Math.ceil(ORDERS / 10), () => `77${newCode()}`);
    const orders = times(ORDERS, (index) => {
      const taxId = taxIds[index % taxIds.length];
      const kit = kitOf(index, taxId);
      return { code: newCode(), cents: Math.round(100 * kit.finalValue), taxId, kit };
    });
    const partiesBefore = await tryton.count('party.party');

    const INSERT = 'model.sale.sale.create';
    const random = seededRandom(12);
    let holdNextInsert = false;
    const dropped = new Set();
    const relay = await startRelay(tryton.url, (method, params) => {
      if (method === INSERT && holdNextInsert) {
        holdNextInsert = false;
        return LOST_ANSWER;
      }
      // The first two inserts go wrong whatever the rolls, so that even a short run has both kinds.
      const planned = method === INSERT && [RESET_AFTER, RESET_BEFORE][inserts().length];
      const roll = random() / (method.endsWith('.create') ? 0.1 : 0.02);
      const fault = planned || [RESET_AFTER, RESET_BEFORE][Math.floor(roll)];
      if (method !== INSERT || fault !== RESET_BEFORE) return fault;
      // An order whose insert is dropped three times is rightly escalated, so each loses one at most.
      const [[{ reference }]] = params;
      if (dropped.has(reference)) return undefined;
      dropped.add(reference);
      return fault;
    });

    onTestFinished(relay.stop);
    const inserts = () => relay.calls.filter(({ method }) => method === INSERT);

    const cluster = await deploy({
      sharesPostgres: true,
      types: ['web', 'normalize upsert pied scheduler'],
      env: {
        ...tryton.settings,
        ERP_CONNECTOR: 'tryton',
        ERP_URL: relay.url,
        ERP_LOOKUP_URL: '',
        ERP_TOKEN: '',
        ERP_TIMEOUT: '5s',
        ORDER_STUCK_AFTER: '10m',
      },
    });
    // The relay ignores the path, so each worker has its own, which tells whose call is whose.
    const dispatcher = (path) =>
      cluster.spawn('dispatch', { ERP_URL: new URL(path, relay.url).href }).printed(UP);
    const [one, two] = await Promise.all(['/one/', '/two/'].map(dispatcher));

    const pay = (some) =>
      inParallel(some.length, 4, (index) => cluster.pied.pay(some[index].code, some[index].kit));
    const inserted = (count) =>
      eventually(() => inserts().filter(({ status }) => status === 200).length >= count, patience);
    const [typed, third] = [orders.at(-1), Math.floor(ORDERS / 3)];

    await pay(orders.slice(0, 2 * third));
    await inserted(third);
    await tryton.expireSessions();

    const [party] = await eventually(async () => {
      const found = await tryton.read('party.party', [['code', '=', typed.taxId]]);
      return found.length > 0 && found;
    });
    const lines = [['create', [{ quantity: 1, unit_price: decimal((typed.cents / 100).toFixed(2)) }]]];
    const typedId = await tryton.create('sale.sale', { party: party.id, reference: typed.code, lines });

    holdNextInsert = true;
    await pay(orders.slice(2 * third));
    const held = await eventually(
      () => relay.calls.find(({ fault, status }) => fault === LOST_ANSWER && status) ?? false,
      patience,
    );
    await (held.path === '/one/' ? one : two).kill();
    await dispatcher('/three/');

    const unfinished = "orders where state not in ('delivered', 'rejected', 'escalated')";
    await eventually(
      async () => (await cluster.count('orders')) === ORDERS && (await cluster.count(unfinished)) === 0,
      patience,
    );
    const ended = await Promise.all(orders.map(({ code }) => cluster.order(code)));
    expect(ended.filter(({ state }) => state !== 'delivered')).toEqual([]);

    const sales = await tryton.read(
      'sale.sale',
      [['reference', 'in', orders.map(({ code }) => code)]],
      ['reference', 'total_amount', 'party.code'],
    );
    const inTryton = sales.map((sale) => ({
      code: sale.reference,
      cents: centsOf(sale.total_amount),
      taxId: sale['party.'].code,
    }));
    expect(inTryton.toSorted((a, b) => a.code.localeCompare(b.code))).toEqual(
      orders.map(({ kit: _kit, ...order }) => order),
    );
    expect(sales.find(({ reference }) => reference === typed.code).id).toBe(typedId);
    expect((await tryton.count('party.party')) - partiesBefore).toBe(taxIds.length);
    expect(relay.calls.some(({ status }) => status === 401)).toBe(true);
    for (const { code } of orders)
      await eventually(async () => Boolean((await cluster.order(code)).readBackAt), patience);
    expect([
      await cluster.sql(
        "select kind, status, details from cases where kind like 'order-%' and kind <> 'order-stranded'",
      ),
      cluster.crashes,
    ]).toEqual([[], []]);
  });
}
