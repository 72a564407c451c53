import { randomUUID } from 'node:crypto';
import { describe, expect } from 'vitest';
import { thin } from '../../sandbox/pied/orders.ts';
import { MIGRATIONS } from '../../src/platform/db/migrations.ts';
import { MINUTE } from '../../src/platform/time.ts';
import { applyRetention } from '../../src/privacy/retention.ts';
import { dumpOf, placesWith } from '../support/dumps.ts';
import { newCode, test, times, updated } from '../support/fixtures.ts';
import { forgetting } from '../support/forgetting.ts';
import { isMended, openOf, pageOf } from '../support/gaps.ts';
import { endedOrder, endedPayment, newPerson } from '../support/people.ts';
import { checkProof } from '../support/proof.ts';

const TODAY = '2026-09-17';
const NOON = { at: `${TODAY}T12:00` };

const EXPORTS = [
  'orders',
  'payments',
  'refunds',
  'divergences',
  'audit',
  'proof',
  'reports/wrongful-charges',
];

async function ask(fleet, what, { cpf }, fields) {
  await fleet.drain();
  return (await fleet.post(`/v1/privacy/${what}`, { taxId: cpf, reason: 'request 41', ...fields })).json;
}

/** The tables, keys of Redis, spreadsheets and searches that hold a person. */
async function placesOf(fleet, { name, values }) {
  await fleet.drain();
  const dump = await dumpOf(fleet);
  for (const list of EXPORTS) {
    const { status, text } = await fleet.request('GET', `/v1/${list}.csv?from=${TODAY}&to=${TODAY}`);
    expect(status, list).toBe(200);
    dump[`${list}.csv`] = text;
  }
  const results = await fleet.request('GET', `/console/search?q=${encodeURIComponent(name)}`);
  const isFound = /\/console\/(orders|payments)\/\w/.test(results.headers.get('location') ?? results.text);
  return [...placesWith(dump, values), ...(isFound ? ['search'] : [])];
}

async function unpaidOrder(fleet, fields, shown = (order) => order, code = newCode()) {
  await fleet.webhook(updated(shown(fleet.pied.put(code, fields))));
  await fleet.drain();
  return code;
}

const thinOrder = (fleet, { asCustomer }, fields) => unpaidOrder(fleet, { ...asCustomer, ...fields }, thin);

const byNameOnly = async (fleet, name, taxId) =>
  (await endedPayment(fleet, { customer: { name, taxId } })).id;

describe('a record that has only their name', () => {
  test('is listed, and is exported or erased only when the admin names it', async ({ start }) => {
    const fleet = await start(NOON);
    const [person, installer] = times(2, newPerson);
    const own = await endedOrder(fleet, person.asCustomer);
    await checkProof(fleet, TODAY);
    const code = await thinOrder(fleet, person, installer.asInstaller);
    const renamed = await thinOrder(fleet, person);
    await fleet.skip(MINUTE);
    await unpaidOrder(fleet, { name: 'Kit novo' }, thin, renamed);
    const plain = await byNameOnly(fleet, person.name.normalize('NFD').replace(/\p{M}/gu, '').toUpperCase());
    const placeholder = await byNameOnly(fleet, person.name, '111.111.111-11');
    const ticks = { orders: [renamed, code], payments: [placeholder, plain] };

    const unasked = await ask(fleet, 'export', person);
    expect(unasked).toMatchObject({ orders: [{ code: own }], payments: [] });
    expect(unasked.possiblyTheirs).toEqual(ticks);

    const exported = await ask(fleet, 'export', person, { orders: [code], payments: [plain] });
    expect(exported).toMatchObject({
      orders: [{ code, as: 'customer', record: { name: person.asCustomer.name } }, { code: own }],
      payments: [{ id: plain }],
      events: expect.arrayContaining([expect.objectContaining({ code })]),
      possiblyTheirs: { orders: [renamed], payments: [placeholder] },
    });
    expect(placesWith({ export: JSON.stringify(exported) }, installer.values)).toEqual([]);

    expect(await ask(fleet, 'erase', person)).toMatchObject({
      orders: [own],
      payments: [],
      possiblyTheirs: ticks,
    });
    expect(await placesOf(fleet, person)).toEqual(
      expect.arrayContaining(['orders', 'payments', 'inbox', 'payments.csv', 'search']),
    );

    const erasure = await ask(fleet, 'erase', person, { ...ticks, reason: `${person.name} asked` });
    expect(erasure).toMatchObject({ ...ticks, possiblyTheirs: { orders: [], payments: [] } });
    expect(await placesOf(fleet, person)).toEqual([]);
    expect(
      await fleet.sql("select subject, detail from history where cause = 'erase-person' order by id"),
    ).toEqual([
      { subject: own, detail: 'request 41' },
      { subject: [renamed, code, placeholder, plain].join(', '), detail: '[…]' },
    ]);

    // PIED now shows the billed party too, which Vigia never had.
    await unpaidOrder(fleet, {}, undefined, code);
    await checkProof(fleet, TODAY);
    expect(await placesOf(fleet, person)).toEqual([]);
    expect(await pageOf(fleet, `/orders/${code}`)).toContain(installer.name);
  });

  test("is not listed, and cannot be named, when it is plainly another's", async ({ start }) => {
    const fleet = await start(NOON);
    const [person, other] = times(2, newPerson);
    await endedPayment(fleet, person.asPayer);
    const invoice = { ...other.asCustomer.invoice, razaoSocial: person.name };
    const namesakes = await unpaidOrder(fleet, { ...other.asCustomer, invoice });
    const payment = await byNameOnly(fleet, person.name, other.cpf);
    await byNameOnly(fleet, `${person.name} Filho`);
    await thinOrder(fleet, other, { company: { companyName: person.name, cpf: other.cpf } });
    expect((await ask(fleet, 'export', person)).possiblyTheirs).toEqual({ orders: [], payments: [] });

    for (const [ticks, status] of [
      [{ orders: [namesakes] }, 409],
      [{ payments: [payment] }, 409],
      [{ orders: [newCode()] }, 404],
      [{ payments: [randomUUID()] }, 404],
      [{ payments: ['cart-1'] }, 400],
    ])
      for (const what of ['export', 'erase'])
        expect((await ask(fleet, what, person, ticks)).status).toBe(status);
    expect(
      await fleet.sql("select from history where entity = 'privacy' and cause = 'erase-person'"),
    ).toEqual([]);

    // Like any of their records, one that is named must have ended.
    await fleet.post('/v1/payments/hold');
    const { id } = await fleet.pay('approved', { customer: { name: person.name } });
    expect((await ask(fleet, 'erase', person, { payments: [id] })).unfinished).toEqual([
      { why: 'payment-open', subject: id },
    ]);
  });

  test('is ticked in the console, and keeps its tick through a refusal', async ({ start }) => {
    const fleet = await start(NOON);
    const person = newPerson();
    // They install it too, which does not make the order's name theirs.
    const code = await thinOrder(fleet, person, person.asInstaller);
    const [ticked, left] = [await byNameOnly(fleet, person.name), await byNameOnly(fleet, person.name)];
    await fleet.drain();
    const press = (path, fields) =>
      fleet.request('POST', `/console/privacy${path}`, {
        body: new URLSearchParams(fields).toString(),
        headers: { 'content-type': 'application/x-www-form-urlencoded' },
      });
    const boxesIn = ({ text }) =>
      [...text.matchAll(/name="(?:orders|payments)" value="(.*?)"(.*?)>/g)].map(([, key, rest]) => [
        key,
        rest.includes('checked'),
      ]);

    const page = await press('', { by: 'taxId', value: person.cpf });
    expect(boxesIn(page)).toEqual([
      [code, false],
      [left, false],
      [ticked, false],
    ]);
    const form = page.text.match(/<form[^]*?<\/form>/g).find((html) => html.includes('/privacy/erase'));
    const hidden = [...form.matchAll(/type="hidden" name="(.*?)" value="(.*?)"/g)].map((match) =>
      match.slice(1),
    );
    const fields = { ...Object.fromEntries(hidden), reason: 'asked', orders: code, payments: ticked };

    const file = await press('/export', fields);
    expect([file.json.payments.length, file.text.includes(left)]).toEqual([1, false]);
    expect(boxesIn(await press('/erase', fields))).toEqual([
      [code, true],
      [left, false],
      [ticked, true],
    ]);
    expect((await press('/erase', { ...fields, confirmed: 'on' })).status).toBe(303);
    expect(await fleet.sql('select id from payments where erased_at is null')).toEqual([{ id: left }]);
    expect((await placesOf(fleet, person)).sort()).toEqual([
      'payment_terms',
      'payments',
      'payments.csv',
      'search',
    ]);
  });

  test('is erased again after a restore, even an unpaid order that the copy lacks', async ({ start }) => {
    const fleet = await start(NOON);
    const person = newPerson();
    const inCopy = await thinOrder(fleet, person);
    const payments = [await byNameOnly(fleet, person.name)];
    const lacked = await forgetting(fleet, async () => {
      const [own, ticked] = [await unpaidOrder(fleet, person.asCustomer), await thinOrder(fleet, person)];
      const { orders } = await ask(fleet, 'erase', person, { orders: [inCopy, ticked], payments });
      expect(orders).toEqual([ticked, own, inCopy]);
      return own;
    });
    await isMended(fleet);
    expect([await placesOf(fleet, person), await openOf(fleet)]).toEqual([[], []]);

    await fleet.pied.pay(lacked);
    await fleet.caseOpens('order-paid-after-erasure', lacked);
    expect([await placesOf(fleet, person), fleet.insertsOf(lacked)]).toEqual([[], []]);
  });
});

describe('an unpaid order', () => {
  test('that is paid after its erasure is never sent, and is a difference in the proof until a person decides', async ({
    start,
  }) => {
    const fleet = await start(NOON);
    const person = newPerson();
    await endedOrder(fleet);
    const codes = times(3, newCode);
    const [typed, unheard, dismissed] = codes;
    for (const code of codes) await unpaidOrder(fleet, person.asCustomer, undefined, code);
    await fleet.post(`/v1/orders/${dismissed}/dismiss`);
    expect((await ask(fleet, 'erase', person)).orders.toSorted()).toEqual(codes);
    expect(await fleet.order(typed)).toMatchObject({ state: 'captured', paid: false });
    expect(await openOf(fleet)).toEqual([]);

    await fleet.skip(MINUTE);
    for (const code of [typed, dismissed]) await fleet.pied.pay(code);
    fleet.pied.put(unheard, { payment: fleet.pied.orders.get(typed).payment });
    await fleet.skip(MINUTE);
    const { orders } = await checkProof(fleet, TODAY);
    expect(orders).toMatchObject({
      verdict: 'disagrees',
      paid: { count: 4 },
      differing: { count: 3 },
      dismissed: { count: 0 },
    });
    expect(orders.differences.map(({ kind }) => kind)).toEqual(times(3, () => 'not-sent'));
    const casesOfOrders = async () => (await openOf(fleet)).filter((each) => each.startsWith('order-'));
    expect(await casesOfOrders()).toEqual(codes.map((code) => `order-paid-after-erasure ${code}`));
    expect((await fleet.post(`/v1/orders/${typed}/enqueue`)).json.type).toMatch(/erased$/);

    await fleet.post(`/v1/orders/${typed}/mark-entered`);
    await fleet.post(`/v1/orders/${dismissed}/dismiss`);
    await fleet.pied.save(dismissed);
    await fleet.pied.save(unheard, { payment: { type: 'pix', status: 'refunded' } });
    await fleet.drain();
    expect(await casesOfOrders()).toEqual([]);
    expect(codes.flatMap((code) => fleet.insertsOf(code))).toEqual([]);
    expect(await placesOf(fleet, person)).toEqual([]);
  });

  test('that was paid after its erasure under release 0.2.0 keeps its case until it is marked', async ({
    start,
  }) => {
    const fleet = await start(NOON);
    const person = newPerson();
    const code = await unpaidOrder(fleet, person.asCustomer);
    await ask(fleet, 'erase', person);
    await fleet.pied.pay(code);
    const { id } = await fleet.caseOpens('order-paid-after-erasure', code);
    await fleet.drain();
    await fleet.sql(
      "update orders set revision = revision + 1, state = 'dismissed', unsent = null, open_case = null",
    );
    await fleet.sql(MIGRATIONS['034-unpaid-erasure']);

    expect((await fleet.get('/v1/orders?unsent=recent')).items).toMatchObject([{ code, state: 'captured' }]);
    expect(await fleet.openCases(code)).toMatchObject([{ id }]);
    await fleet.post(`/v1/orders/${code}/mark-entered`);
    expect(await fleet.openCases(code)).toEqual([]);
  });

  test('is erased by retention once PIED has not changed it for that long', async ({ start }) => {
    const fleet = await start(NOON);
    const [forgotten, haggled] = times(2, newPerson);
    const cutoff = new Date(fleet.ctx.now().getTime() + MINUTE);
    const [code, recent] = [await thinOrder(fleet, forgotten), await thinOrder(fleet, haggled)];
    await fleet.skip(2 * MINUTE);
    await unpaidOrder(fleet, { finalValue: 9000 }, thin, recent);
    await applyRetention({
      ...fleet.ctx,
      settings: { ...fleet.ctx.settings, personalDataRetention: fleet.ctx.now() - cutoff },
    });
    expect(await placesOf(fleet, forgotten)).toEqual([]);
    expect(await placesOf(fleet, haggled)).toContain('orders');

    await fleet.pied.pay(code);
    await fleet.caseOpens('order-paid-after-erasure', code);
  });
});
