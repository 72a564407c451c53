import { describe, expect } from 'vitest';
import { RESET_BEFORE } from '../../sandbox/faults.ts';
import { product } from '../../sandbox/pied/orders.ts';
import { latch } from '../support/eventually.ts';
import { newCode, sharedFleet, test, updated } from '../support/fixtures.ts';

const fleet = await sharedFleet({ env: { ORDER_STUCK_AFTER: '10m' } });
const { pied, erp } = fleet;

const ITEMS = { products: [product('MOD-550', 'Módulo', 1, 1024.35)], freight: null };
const UNPRICED = { productCode: 'INV-5K', name: 'Inversor', quantity: 1 };
const TOTAL = 1_090_050;

async function paid(fields, code = newCode()) {
  await pied.pay(code, fields);
  return code;
}

describe('a total that the items do not explain', () => {
  test.for([
    [{ finalValue: 102_435 }, 'R$102,435.00'],
    [{ finalValue: 0 }, 'R$0.00'],
    [{ finalValue: 760 }, 'R$760.00'],
    [{ finalValue: 100, discount: 200 }, 'R$100.00'],
    [{ finalValue: 10, products: [...ITEMS.products, UNPRICED] }, 'R$10.00'],
    [{ finalValue: 102_435, products: [...ITEMS.products, UNPRICED] }, 'R$102,435.00'],
  ])('waits for a person, who can send it as it is: %j', async ([fields, total]) => {
    const code = await paid({ ...ITEMS, ...fields });
    const { happened, toDo } = await fleet.caseOpens('order-stuck', code);
    expect([happened.includes(total), happened.includes('R$1,024.35'), toDo]).toEqual([
      true,
      true,
      expect.stringContaining('as it is'),
    ]);
    expect(fleet.insertsOf(code)).toEqual([]);
    expect((await fleet.request('GET', `/console/orders/${code}`)).text).toContain('waits for a person');

    await fleet.post(`/v1/orders/${code}/enqueue`);
    await fleet.orderReaches(code, 'delivered');
    expect(erp.entriesOf(code)).toMatchObject([{ body: { totalCents: 100 * fields.finalValue } }]);
    expect(
      await fleet.sql("select status from cases where subject = $1 and kind = 'order-stuck'", code),
    ).toEqual([{ status: 'closed' }]);
  });

  test.for([
    { finalValue: 780 },
    { finalValue: 1280 },
    { finalValue: 424.35, discount: 600 },
    { finalValue: 0, discount: '1024.35' },
    { finalValue: 2024.35, surcharge: 1000 },
    { finalValue: 1024.35, discount: 600 },
    { finalValue: 1024.35, discount: 'à vista' },
    { finalValue: 2024.35, freight: { type: 'CIF', price: 1000 } },
    { finalValue: 1024.35, freight: { type: 'FOB', price: 1000 } },
    { finalValue: 9000, products: [UNPRICED] },
    { finalValue: 9000, products: [product('MOD-550', 'Módulo', 1, 0)] },
    { finalValue: 9000, products: [...ITEMS.products, UNPRICED] },
  ])('is not %j', async (fields) => {
    await fleet.orderReaches(await paid({ ...ITEMS, ...fields }), 'delivered');
  });

  test('goes by itself once it is corrected in PIED', async () => {
    const code = await paid({ ...ITEMS, finalValue: 102_435 });
    await fleet.caseOpens('order-stuck', code);
    await paid({ finalValue: 1024.35 }, code);
    await fleet.orderReaches(code, 'delivered');
    expect([erp.entriesOf(code)[0].body.totalCents, await fleet.openCases(code)]).toEqual([102_435, []]);
  });

  test('is not sent by an enqueue that answered another question, or another total', async ({ start }) => {
    const own = await start({ env: { ORDER_STUCK_AFTER: '10m' } });
    const code = newCode();
    await own.pied.pay(code, { ...ITEMS, finalValue: 0, orderCreated: '2020-01-01T12:00:00Z' });
    await own.caseOpens('order-stranded', code);
    await own.post(`/v1/orders/${code}/enqueue`);
    await own.caseOpens('order-stuck', code);

    await own.post('/v1/dispatch/hold');
    await own.post(`/v1/orders/${code}/enqueue`);
    await own.pied.pay(code, { finalValue: 102_435 });
    await own.until(async () => (await own.order(code)).totalCents === 10_243_500);
    await own.post('/v1/dispatch/release');
    await own.until(async () => (await own.caseOpens('order-stuck', code)).happened.includes('102,435.00'));
    await own.drain();
    expect(own.insertsOf(code)).toEqual([]);
  });

  test('also waits where there is no API to fetch from', async ({ start }) => {
    const own = await start({ env: { PIED_API_TOKEN: '', ORDER_STUCK_AFTER: '10m' } });
    const code = newCode();
    await own.webhook(
      updated(own.pied.put(code, { ...ITEMS, finalValue: 0, payment: { status: 'received' } })),
    );
    expect((await own.caseOpens('order-stuck', code)).happened).toContain('R$0.00');
  });
});

describe("where the ERP holds another sale under the order's code", () => {
  test.for([
    [{ totalCents: 50_000 }, /R\$500\.00.*R\$10,900\.50/],
    [{ totalCents: TOTAL, cancelled: true }, /cancelled/],
  ])('the order is not delivered, and goes once that is put right: %j', async ([sale, words]) => {
    const code = newCode();
    erp.typeIn(code, sale);
    await paid({}, code);
    expect((await fleet.caseOpens('order-differs', code)).happened).toMatch(words);
    expect([(await fleet.order(code)).state, (await fleet.openCases(code)).length]).toEqual(['escalated', 1]);

    await fleet.post(`/v1/orders/${code}/enqueue`);
    await fleet.caseOpens('order-differs', code);
    expect(fleet.insertsOf(code)).toEqual([]);

    erp.entriesOf(code).pop();
    await fleet.post(`/v1/orders/${code}/enqueue`);
    await fleet.orderReaches(code, 'delivered');
    expect([fleet.insertsOf(code).length, await fleet.openCases(code)]).toEqual([1, []]);
  });

  test('a person can say that it is this order, and take that back', async () => {
    const code = newCode();
    erp.typeIn(code, { totalCents: TOTAL + 1 });
    await paid({}, code);
    await fleet.caseOpens('order-differs', code);
    await fleet.post(`/v1/orders/${code}/mark-entered`);
    expect(await fleet.openCases(code)).toEqual([]);
    await fleet.post(`/v1/orders/${code}/unmark-entered`);
    expect(await fleet.openCases(code)).toMatchObject([{ kind: 'order-differs' }]);
  });

  test('the case closes by itself when the total is corrected in the ERP', async () => {
    const code = newCode();
    erp.typeIn(code, { totalCents: 1 });
    await paid({}, code);
    await fleet.caseOpens('order-differs', code);
    erp.entriesOf(code)[0].totalCents = TOTAL;
    await fleet.orderReaches(code, 'delivered');
    expect([fleet.insertsOf(code), await fleet.openCases(code)]).toEqual([[], []]);
  });

  test('that sale does not settle an insert whose request was lost', async () => {
    const code = newCode();
    const typedIn = latch();
    erp.inserts.plan(code, { ...RESET_BEFORE, before: typedIn.opened });
    await paid({}, code);
    await fleet.orderReaches(code, 'sending');
    erp.typeIn(code, { totalCents: 1 });
    typedIn.open();
    await fleet.caseOpens('order-differs', code);
    expect((await fleet.order(code)).state).toBe('escalated');
  });

  test('the read-back opens the case, and the order stays delivered', async () => {
    const code = newCode();
    erp.lookups.plan(code, { answer: { status: 404 } }, { answer: { status: 200, body: { totalCents: 7 } } });
    await paid({}, code);
    expect((await fleet.caseOpens('order-differs', code)).happened).toMatch(/R\$0\.07.*R\$10,900\.50/);
    expect([(await fleet.order(code)).state, fleet.insertsOf(code).length]).toEqual(['delivered', 1]);
  });

  test('a resend that meets the same sale gets a case of its own', async () => {
    const code = newCode();
    erp.lookups.plan(
      code,
      { answer: { status: 404 } },
      { answer: { status: 200, body: { cancelled: true } } },
    );
    await paid({}, code);
    await fleet.caseOpens('order-differs', code);
    erp.entriesOf(code)[0].cancelled = true;
    await fleet.post(`/v1/orders/${code}/resend`);
    await fleet.orderReaches(code, 'escalated');
    expect(await fleet.openCases(code)).toMatchObject([
      { happened: expect.stringContaining('waits for a person') },
    ]);
  });

  test('a total that PIED changes before the read-back is a change, and no difference', async () => {
    const [code, changed] = [newCode(), latch()];
    erp.lookups.plan(code, { answer: { status: 404 } }, { before: changed.opened });
    await fleet.orderReaches(await paid({}, code), 'delivered');
    await pied.save(code, { finalValue: 11_000 });
    await fleet.caseOpens('order-changed', code);
    changed.open();
    await fleet.until(async () => Boolean((await fleet.order(code)).readBackAt));
    expect(await fleet.openCases(code)).toMatchObject([{ kind: 'order-changed' }]);
  });

  test.for([{ totalCents: TOTAL }, {}])('a typed-in sale with %j counts as the order', async (sale) => {
    const code = newCode();
    erp.typeIn(code, sale);
    await paid({}, code);
    await fleet.until(async () => Boolean((await fleet.order(code)).readBackAt));
    expect([fleet.insertsOf(code), await fleet.openCases(code)]).toEqual([[], []]);
  });
});
