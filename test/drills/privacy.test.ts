import { randomUUID } from 'node:crypto';
import { describe, expect } from 'vitest';
import { product, sampleOrder } from '../../sandbox/pied/orders.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { newEvent } from '../../src/orders/inbox/events.ts';
import { spool } from '../../src/orders/inbox/spool.ts';
import { lastPoll } from '../../src/orders/intake/poll-store.ts';
import { DAY } from '../../src/platform/time.ts';
import { applyRetention } from '../../src/privacy/retention.ts';
import { dumpOf, placesWith } from '../support/dumps.ts';
import { eventually } from '../support/eventually.ts';
import { newCode, sharedLiveFleet, test, times, updated } from '../support/fixtures.ts';
import { lockRow, lockWaiters } from '../support/locks.ts';
import { endedOrder, endedPayment, newPerson, shopIsTold } from '../support/people.ts';

const fleet = await sharedLiveFleet({ env: { ORDER_STUCK_AFTER: '10m' } });
const { pied, erp } = fleet;

const ask = (what, lookup, reason = 'the person asked', on = fleet) =>
  on.post(`/v1/privacy/${what}`, { ...lookup, reason });

async function erase(lookup, reason) {
  await fleet.drain();
  const { status, json } = await ask('erase', lookup, reason);
  expect(json).not.toHaveProperty('detail');
  expect(status).toBe(200);
  return json;
}

const placesOf = async ({ values }, on = fleet) => placesWith(await dumpOf(on), values);

async function poll() {
  const before = await lastPoll(fleet.ctx.db, 'complete');
  await fleet.post('/v1/poll');
  await eventually(async () => (await lastPoll(fleet.ctx.db, 'complete')).id > before.id);
  await fleet.drain();
}

const fullOrder = (fields, code = newCode()) => ({ ...sampleOrder(code, new Date()), ...fields });

describe('erasing a person', () => {
  test('leaves nothing of them in either store, even after another poll and webhook', async () => {
    const [person, other] = times(2, newPerson);
    const key = `key-${newCode()}`;
    const [delivered, othersOrder, payment] = await Promise.all([
      endedOrder(fleet, person.asCustomer),
      endedOrder(fleet, other.asCustomer),
      endedPayment(fleet, person.asPayer, key),
      endedPayment(fleet, other.asPayer),
    ]);

    // An order that the ERP refuses by quoting them, and that an operator dismisses by naming them.
    const refused = newCode();
    erp.inserts.plan(refused, {
      answer: { status: 422, body: `${person.name.toUpperCase()}, ${person.cpf}: bloqueado` },
    });
    await pied.pay(refused, person.asCustomer);
    await fleet.orderReaches(refused, 'rejected');
    await fleet.post(`/v1/orders/${refused}/dismiss`, {
      reason: `${person.name.split(' ')[0]} desistiu, ${person.phone}`,
    });

    // A change of address, a refund, a budget, and a page that was cut short.
    const moved = { type: 'CIF', price: 250.5, address: { ...person.address, number: '8' } };
    await fleet.webhook(updated(pied.put(delivered, { freight: moved })));
    await fleet.caseOpens('order-changed', delivered);
    const refund = { amountCents: 100, reason: `asked by ${person.email}` };
    await fleet.asShop('POST', `/v1/payments/${payment.id}/refunds`, refund, { 'idempotency-key': 'r1' });
    await eventually(async () => (await fleet.payment(payment)).refundedCents === 100);
    await shopIsTold(fleet, payment);
    await pied.webhook.send('budget.updated', { ...person.asCustomer, name: `Orçamento de ${person.name}` });
    const page = [pied.orders.get(othersOrder), fullOrder(person.asCustomer), fullOrder(other.asCustomer)];
    await fleet.webhook(JSON.stringify({ data: page }).slice(0, -20));
    const unreadable = await fleet.caseOpens('event-unreadable');
    await fleet.drain();
    expect((await ask('erase', { taxId: person.cpf })).json.unfinished).toEqual([
      { why: 'event-unreadable', subject: unreadable.subject },
    ]);
    await fleet.post(`/v1/cases/${unreadable.id}/close`, { reason: `typed in for ${person.name}` });

    // History and cases hold only what operators wrote. No job, alert or event that the shop has taken holds them.
    expect((await placesOf(person)).sort()).toEqual([
      'calls',
      'cases',
      'history',
      'inbox',
      'order_changes',
      'order_parties',
      'order_terms',
      'orders',
      'payment_terms',
      'payments',
      'refunds',
    ]);
    const othersBefore = await ask('export', { taxId: other.cpf });

    const erasure = await erase(
      { taxId: person.cpf },
      `${person.name} (${person.cpf}) wrote from ${person.email}`,
    );
    expect(erasure).toMatchObject({ orders: [refused, delivered], payments: [payment.id] });
    expect(await placesOf(person)).toEqual([]);

    await pied.save(delivered);
    await fleet.webhook(updated(pied.put(refused)));
    await fleet.webhook(updated({ ...pied.orders.get(delivered), finalValue: 'unreadable' }));
    await pied.webhook.send('budget.updated', pied.orders.get(delivered));
    await poll();
    expect(await placesOf(person)).toEqual([]);

    expect(await fleet.order(delivered)).toMatchObject({
      state: 'delivered',
      paid: true,
      totalCents: 1_090_050,
    });
    expect(await fleet.order(refused)).toMatchObject({ state: 'dismissed' });
    expect([delivered, refused].map((code) => fleet.insertsOf(code).length)).toEqual([1, 1]);
    expect((await fleet.request('GET', `/console/orders?q=${delivered}`)).text).toContain(
      `/orders/${delivered}`,
    );
    expect(
      await fleet.sql("select subject, detail, operator from history where cause = 'erase-person'"),
    ).toEqual([
      {
        subject: `${refused}, ${delivered}, ${payment.id}`,
        detail: '[…]',
        operator: 'admin',
      },
    ]);
    const othersAfter = await ask('export', { taxId: other.cpf });
    expect({ ...othersAfter.json, exportedAt: 0 }).toMatchObject({
      details: othersBefore.json.details,
      orders: othersBefore.json.orders,
      events: expect.arrayContaining(othersBefore.json.events.filter(({ id }) => id !== unreadable.subject)),
    });

    // The shop repeats its request, and then refunds the rest.
    const fields = { ...person.asPayer, purchaseId: payment.purchaseId };
    expect((await fleet.submit('approved', fields, key)).json.id).toBe(payment.id);
    expect((await fleet.submit('approved', { ...fields, amountCents: 5 }, key)).status).toBe(422);
    await fleet.asShop('POST', `/v1/payments/${payment.id}/refunds`, {}, { 'idempotency-key': 'r2' });
    await fleet.paymentReaches(payment, 'refunded');
    expect(await placesOf(person)).toEqual([]);

    const next = await endedOrder(fleet, person.asCustomer);
    expect(erp.entriesOf(next)[0].body.customer.name).toBe(person.name);
  });

  test('opens no false case, never sends the order again, and still notices a reversal', async () => {
    const person = newPerson();
    const code = await endedOrder(fleet, person.asCustomer);
    await erase({ email: person.email.toUpperCase() });

    await pied.save(code);
    const renamed = pied.orders.get(code).products.map(({ quantity }) => ({ name: 'Outro nome', quantity }));
    await fleet.webhook(updated({ code, products: renamed, ...PAID }));
    await fleet.webhook(updated(pied.put(code)));
    await poll();
    expect(await fleet.openCases(code)).toEqual([]);

    expect((await fleet.post(`/v1/orders/${code}/resend`)).json).toMatchObject({
      status: 409,
      detail: expect.stringContaining('erased'),
    });
    await expect(
      fleet.sql(
        "update orders set revision = revision + 1, state = 'queued', resends = 1, delivered_at = null, delivered_by = null where code = $1",
        code,
      ),
    ).rejects.toThrow('erased_is_never_sent');

    await pied.save(code, { payment: { type: 'pix', status: 'refunded' } });
    expect((await fleet.caseOpens('order-changed', code)).happened).toMatch(/was paid, pix; is now not paid/);
    expect(await placesOf(person)).toEqual([]);
  });

  test('a second time keeps the name out of the audit too', async () => {
    const person = newPerson();
    await Promise.all([endedOrder(fleet, person.asCustomer), endedPayment(fleet, person.asPayer)]);
    for (const _ of times(2, Number)) await erase({ taxId: person.cpf }, `${person.name} asked`);
    expect(await placesOf(person)).toEqual([]);
  });

  test('opens a case when an unpaid order that was dismissed for it is paid after all', async () => {
    const [person, code] = [newPerson(), newCode()];
    await fleet.webhook(updated(pied.put(code, person.asCustomer)));
    await fleet.orderReaches(code, 'captured');
    await fleet.post(`/v1/orders/${code}/dismiss`);
    expect((await erase({ taxId: person.cpf })).orders).toEqual([code]);
    await pied.pay(code);
    await fleet.caseOpens('order-paid-after-erasure', code);
    await fleet.drain();
    expect([fleet.insertsOf(code), await placesOf(person)]).toEqual([[], []]);
  });

  test('refuses unfinished work by name, and erases nothing', async () => {
    const person = newPerson();
    const [ended, refused] = [await endedOrder(fleet, person.asCustomer), newCode()];
    erp.inserts.plan(refused, { answer: { status: 422, body: 'bloqueado' } });
    await pied.pay(refused, person.asCustomer);
    await fleet.orderReaches(refused, 'rejected');
    await fleet.post('/v1/payments/hold');
    const payment = await fleet.pay('approved', person.asPayer);
    await fleet.drain();

    const { status, json } = await ask('erase', { taxId: person.cpf });
    await fleet.post('/v1/payments/release');
    expect(status).toBe(409);
    expect(json.unfinished).toEqual([
      { why: 'order-open', subject: refused },
      { why: 'payment-open', subject: payment.id },
    ]);
    expect(json.detail).toMatch(new RegExp(`${refused}.*${payment.id}`));
    expect(await fleet.sql('select from orders where code = $1 and erased_at is null', ended)).toHaveLength(
      1,
    );
  });

  test('finds an installer and a former customer', async () => {
    const [person, customer, successor] = times(3, newPerson);
    const [installed, handedOn, untouched] = await Promise.all([
      endedOrder(fleet, { ...customer.asCustomer, ...person.asInstaller }),
      endedOrder(fleet, person.asCustomer),
      endedOrder(fleet, customer.asCustomer),
    ]);
    await fleet.webhook(updated(pied.put(handedOn, successor.asCustomer)));
    await fleet.caseOpens('order-changed', handedOn);

    const { json } = await ask('export', { taxId: person.cpf });
    expect(json.orders.map(({ as }) => as).sort()).toEqual(['installer', 'mentioned']);
    expect(placesWith({ json: JSON.stringify(json) }, [...customer.values, ...successor.values])).toEqual([]);
    for (const { cpf } of [customer, successor])
      expect(placesWith({ json: (await ask('export', { taxId: cpf })).text }, person.values)).toEqual([]);

    expect((await erase({ taxId: person.cpf })).orders.sort()).toEqual([installed, handedOn]);
    expect(await placesOf(person)).toEqual([]);
    const kept = (await ask('export', { taxId: customer.cpf })).json;
    expect(kept.orders.map(({ record }) => record.customer.name)).toEqual([customer.name, customer.name]);
    expect(kept.events.map(({ code }) => code)).toContain(untouched);

    // The order that was handed on is its new customer's, and goes on as any other.
    expect((await ask('export', { taxId: successor.cpf })).json.orders).toMatchObject([
      { code: handedOn, record: { customer: { name: successor.name } } },
    ]);
    const { happened } = await fleet.caseOpens('order-changed', handedOn);
    for (const value of [successor.name, successor.address.patio]) expect(happened).toContain(value);
    expect(await fleet.sql('select erased_at from orders where code = $1', handedOn)).toEqual([
      { erased_at: null },
    ]);
  });

  test('follows a purchase or an e-mail address to one person, and never to two', async () => {
    const [person, one, another] = times(3, newPerson);
    const withEmail = ({ asPayer }, email) => ({ customer: { ...asPayer.customer, email } });
    const [first, second, nameOnly] = await Promise.all([
      endedPayment(fleet, person.asPayer),
      endedPayment(fleet, { customer: { name: person.name, email: person.email } }),
      endedPayment(fleet, { customer: { name: another.name } }),
      endedPayment(fleet, withEmail(person, one.email)),
      endedPayment(fleet, withEmail(one, one.email)),
      endedPayment(fleet, { customer: { name: one.name, email: one.email } }),
    ]);
    expect((await ask('export', { email: one.email })).json.type).toMatch(/several-people$/);

    const { payments } = await erase({ purchaseId: first.purchaseId });
    expect(payments).toHaveLength(3);
    expect(payments).toEqual(expect.arrayContaining([first.id, second.id]));
    expect((await ask('export', { email: one.email })).json.payments).toHaveLength(2);
    expect((await erase({ purchaseId: nameOnly.purchaseId })).payments).toEqual([nameOnly.id]);
    expect([...(await placesOf(person)), ...(await placesOf(another))]).toEqual([]);
    expect(await erase({ purchaseId: nameOnly.purchaseId })).toMatchObject({ orders: [], payments: [] });
  });

  test.for(['000.000.000-00', '111.111.111-11'])('takes the placeholder %s for nobody', async (taxId) => {
    const [person, other] = times(2, newPerson);
    const payAs = ({ name, email }) => endedPayment(fleet, { customer: { name, email, taxId } });
    const [own, others] = await Promise.all([
      payAs(person),
      payAs(other),
      endedPayment(fleet, other.asPayer),
    ]);
    for (const lookup of [{ purchaseId: own.purchaseId }, { email: person.email }]) {
      const { json, text } = await ask('export', lookup);
      expect([json.payments?.length, text.includes(other.email)]).toEqual([1, false]);
    }
    expect((await ask('export', { taxId })).status).toBe(400);
    expect((await erase({ purchaseId: own.purchaseId })).payments).toEqual([own.id]);
    // Like a payment with no tax number, it is found by the address that was seen beside the real one.
    expect((await erase({ taxId: other.cpf })).payments).toContain(others.id);
  });

  test('holds against a webhook that is merged while it waits for a lock', async ({ onTestFinished }) => {
    const person = newPerson();
    const code = await endedOrder(fleet, person.asCustomer);
    await fleet.drain();
    const free = await lockRow({ onTestFinished }, fleet, 'orders', code);
    const erasing = ask('erase', { taxId: person.cpf });
    await eventually(async () => (await lockWaiters(fleet)) === 1);
    await fleet.webhook(updated(pied.put(code)));
    await eventually(async () => (await lockWaiters(fleet)) === 2);
    await free();
    expect((await erasing).status).toBe(200);
    await fleet.drain();
    expect(await placesOf(person)).toEqual([]);
  });

  test('is refused when the order is queued again while it waits for a lock', async ({ onTestFinished }) => {
    const person = newPerson();
    const code = newCode();
    await fleet.webhook(updated(pied.put(code, person.asCustomer)));
    await fleet.orderReaches(code, 'captured');
    await fleet.post(`/v1/orders/${code}/dismiss`);
    const free = await lockRow({ onTestFinished }, fleet, 'orders', code);
    const enqueuing = fleet.post(`/v1/orders/${code}/enqueue`);
    await eventually(async () => (await lockWaiters(fleet)) === 1);
    const erasing = ask('erase', { taxId: person.cpf });
    await eventually(async () => (await lockWaiters(fleet)) === 2);
    await free();
    expect([(await enqueuing).status, (await erasing).status]).toEqual([200, 409]);
    await fleet.orderReaches(code, 'delivered');
    expect(erp.entriesOf(code)[0].body.customer.name).toBe(person.name);
  });

  test('waits for a webhook in the inbox or the spool', async ({ startLive }) => {
    const own = await startLive({ without: ['normalize'] });
    const person = newPerson();
    await own.webhook(updated(fullOrder(person.asCustomer)));
    const spooled = newEvent(
      'webhook',
      new Date(),
      Buffer.from(JSON.stringify(updated(fullOrder(person.asCustomer)))),
    );
    await spool(own.ctx, [spooled]);
    const [stored] = await own.sql('select id from inbox');
    const { json } = await ask('erase', { taxId: person.cpf }, 'asked', own);
    expect(json.unfinished).toEqual(
      [stored, spooled].map(({ id }) => ({ why: 'event-waiting', subject: id })),
    );
  });

  test.for([
    [{}],
    [{ taxId: '123' }],
    [{ taxId: '000.000.000-00' }],
    [{ email: '%' }],
    [{ email: 'a@b.co', purchaseId: 'x' }],
  ])('refuses the request %j', async ([lookup]) => expect((await ask('erase', lookup)).status).toBe(400));
});

describe('an erasure leaves', () => {
  /** All that both stores hold about an order. */
  async function storedOf(code) {
    await fleet.drain();
    const rowsOf = (from) => fleet.sql(`select * from ${from} order by 1`, code);
    const jobs = await fleet.ctx.queues.dispatch.getJobs(['failed']);
    return {
      order: await rowsOf('orders where code = $1'),
      terms: await rowsOf('order_terms where seq = (select seq from orders where code = $1)'),
      events: await rowsOf('inbox where order_code = $1'),
      history: await rowsOf('history where subject = $1'),
      cases: await rowsOf('cases where subject = $1'),
      parties: await rowsOf('order_parties where code = $1'),
      changes: await rowsOf('order_changes where code = $1'),
      calls: await rowsOf('calls where subject = $1'),
      alerts: await fleet.sql(
        "select payload from outbox where payload ->> 'subject' = $1 order by id",
        code,
      ),
      jobs: jobs.filter(({ data }) => data.code === code).map(({ failedReason }) => failedReason),
    };
  }

  async function rejectedOrder(fields, answer) {
    const code = newCode();
    erp.inserts.plan(code, { answer: { status: 422, body: answer } });
    await pied.pay(code, fields);
    await fleet.caseOpens('order-rejected', code);
    return code;
  }

  const named = ({ asCustomer }, name) => ({
    ...asCustomer,
    invoice: { ...asCustomer.invoice, razaoSocial: name },
  });

  test('the case, timeline and job of a customer whose name contains theirs', async () => {
    const [person, other] = times(2, newPerson);
    const name = 'Outro Cliente Exemplo Filho';
    const own = await endedOrder(fleet, named(person, 'Cliente Exemplo'));
    const others = await rejectedOrder(named(other, name), `${name} está bloqueado`);
    await pied.webhook.send('budget.updated', named(other, name));
    const before = await storedOf(others);
    expect(Object.keys(before).filter((part) => before[part].length === 0)).toEqual(['changes']);

    // Their order's two events are the webhook and the fetch, so the other's budget is not among them.
    expect(await erase({ taxId: person.cpf })).toMatchObject({ orders: [own], events: 2 });
    expect(await storedOf(others)).toEqual(before);
  });

  test("another's order and payment that mention their CPF, and exports none of them", async () => {
    const [person, other] = times(2, newPerson);
    const notes = `Indicado por ${person.cpf}`;
    const [own, others, payment] = await Promise.all([
      endedOrder(fleet, person.asCustomer),
      endedOrder(fleet, { ...other.asCustomer, name: notes.replace(/[.-]/g, ''), notes }),
      endedPayment(fleet, { ...other.asPayer, metadata: { notes } }),
    ]);
    const before = [
      await storedOf(others),
      await fleet.sql('select * from payments where id = $1', payment.id),
    ];

    const { json, text } = await ask('export', { taxId: person.cpf });
    expect([json.orders.map(({ code }) => code), json.payments]).toEqual([[own], []]);
    expect(placesWith({ text }, [...other.values, others, 'Indicado'])).toEqual([]);

    const { orders, payments, possiblyTheirs } = await erase({ taxId: person.cpf });
    expect([orders, payments]).toEqual([[own], []]);
    expect([
      await storedOf(others),
      await fleet.sql('select * from payments where id = $1', payment.id),
    ]).toEqual(before);
    // The order is named after their number, and so a search finds it. Nothing looks into a note.
    expect(possiblyTheirs).toEqual({ orders: [others], payments: [], events: [] });
  });

  test('the keys of stored JSON, when the name spells one', async () => {
    const [person, other] = times(2, newPerson);
    await endedOrder(fleet, named(person, 'Total Cents'));
    const others = await endedOrder(fleet, other.asCustomer);
    await fleet.webhook(updated(pied.put(others, { products: [product('MOD-550', 'Módulo', 3, 620)] })));
    await fleet.caseOpens('order-changed', others);
    const before = await storedOf(others);
    expect(JSON.stringify(before.changes)).toContain('"totalCents"');

    await erase({ taxId: person.cpf });
    expect(await storedOf(others)).toEqual(before);
  });

  test.for([
    ['installer', 'customer'],
    ['customer', 'installer'],
  ])(
    "an order's other party, when its %s is erased and whatever PIED sends next",
    async ([role, otherRole]) => {
      const parties = { customer: newPerson(), installer: newPerson() };
      const [person, other] = [parties[role], parties[otherRole]];
      const code = await endedOrder(fleet, {
        ...parties.customer.asCustomer,
        ...parties.installer.asInstaller,
      });
      await pied.save(code);
      await fleet.drain();
      const { details } = (await ask('export', { taxId: other.cpf })).json;
      expect(details).toMatchObject([{ name: other.name, address: { street: other.address.patio } }]);

      async function expectOnlyTheOther() {
        expect(await placesOf(person)).toEqual([]);
        expect((await ask('export', { taxId: other.cpf })).json).toMatchObject({
          details,
          orders: [{ code, as: otherRole }],
        });
        expect((await fleet.get(`/v1/orders?q=${encodeURIComponent(other.name)}`)).items).toMatchObject([
          { code },
        ]);
        expect((await fleet.request('GET', `/console/orders/${code}`)).text).toContain(other.name);
        expect(await fleet.openCases(code)).toEqual([]);
      }
      expect((await erase({ taxId: person.cpf })).orders).toEqual([code]);
      await expectOnlyTheOther();
      await pied.save(code);
      await poll();
      await expectOnlyTheOther();

      expect((await erase({ taxId: other.cpf })).orders).toEqual([code]);
      await fleet.webhook(updated(pied.put(code)));
      await fleet.drain();
      expect([await placesOf(person), await placesOf(other)]).toEqual([[], []]);
    },
  );

  test('the order of another customer who gave the same placeholder', async () => {
    const [person, other] = times(2, newPerson);
    const withPlaceholder = ({ asCustomer }) => ({
      ...asCustomer,
      invoice: { ...asCustomer.invoice, cpf: '111.111.111-11' },
    });
    const [own, others] = await Promise.all(
      [person, other].map((one) => endedOrder(fleet, withPlaceholder(one))),
    );
    const before = await storedOf(others);
    expect((await erase({ email: person.email })).orders).toEqual([own]);
    expect([await placesOf(person), await storedOf(others)]).toEqual([[], before]);
  });

  test('its reason in the audit, unless that may name the person', async () => {
    const person = newPerson();
    const code = await endedOrder(fleet, person.asCustomer);
    const telling = [
      person.name.split(' ')[0].toUpperCase(),
      person.phone,
      'a@example.org',
      '390.533.447-05',
    ];
    for (const words of telling) await ask('export', { taxId: person.cpf }, `pedido de ${words}`);
    await erase({ taxId: person.cpf }, 'request 41 of 2026-09-16');
    const deeds = await fleet.sql(
      "select detail from history where entity = 'privacy' and subject = $1 order by id",
      code,
    );
    expect(deeds.map(({ detail }) => detail)).toEqual([
      ...telling.map(() => '[…]'),
      'request 41 of 2026-09-16',
    ]);
  });
});

test("a customer's export has their order, payment and events, and nobody else's data", async () => {
  const [person, installer, other] = times(3, newPerson);
  const products = [product('MOD-550', 'Módulo 550 W', 2, 620)];
  const code = await endedOrder(fleet, {
    ...person.asCustomer,
    ...installer.asInstaller,
    products,
    finalValue: 1490.5,
    notes: 'portão azul',
  });
  const payment = await endedPayment(fleet, person.asPayer);
  const unstored = fullOrder({ invoice: { ...person.asCustomer.invoice, ie: 'only in the page' } });
  await fleet.webhook([fullOrder(other.asCustomer), unstored]);
  await fleet.drain();

  const { json, text, headers } = await ask('export', { taxId: person.cpf }, `for ${person.cpf}`);
  expect(headers.get('cache-control')).toBe('no-store');
  expect(json.orders).toMatchObject([
    {
      code,
      as: 'customer',
      record: { items: [{ sku: 'MOD-550' }], customer: { name: person.name } },
    },
  ]);
  expect(json.payments).toMatchObject([{ id: payment.id, record: { metadata: person.asPayer.metadata } }]);
  for (const value of [person.phone, person.address.patio, 'portão azul', 'only in the page'])
    expect(text).toContain(value);
  expect(placesWith({ text }, [...installer.values, ...other.values])).toEqual([]);
  expect(
    await fleet.sql(
      "select detail from history where cause = 'export-person' and subject like $1",
      `${code}%`,
    ),
  ).toEqual([{ detail: '[…]' }]);
});

test("a budget's body is gone once it is read, and its time of arrival stays", async () => {
  const person = newPerson();
  const signsOfLife = () => fleet.sql("select from inbox where state = 'done' and order_code is null");
  await fleet.drain();
  const before = await signsOfLife();
  await pied.webhook.send('budget.updated', person.asCustomer);
  await fleet.drain();
  expect([(await signsOfLife()).length, await placesOf(person)]).toEqual([before.length + 1, []]);
});

test("a case and a step show the ERP's answer from its call, even after the order was sent again", async () => {
  const [person, code] = [newPerson(), newCode()];
  const answer = `HTTP 422 ${person.name} bloqueado`;
  erp.inserts.plan(code, { answer: { status: 422, body: `${person.name} bloqueado` } });
  await pied.pay(code, person.asCustomer);
  const { id, happened } = await fleet.caseOpens('order-rejected', code);
  expect(happened).toContain(answer);

  await fleet.post(`/v1/orders/${code}/enqueue`);
  const { history } = await fleet.orderReaches(code, 'delivered');
  expect(history.find(({ to }) => to === 'rejected').detail).toBe(answer);
  const { items } = await fleet.get('/v1/cases?status=closed&kind=order-rejected');
  expect(items.find((closed) => closed.id === id).happened).toBe(happened);
  await fleet.drain();
  expect((await placesOf(person)).sort()).toEqual([
    'calls',
    'inbox',
    'order_parties',
    'order_terms',
    'orders',
  ]);
});

test('a batch that cannot be merged is listed as failed by its ids alone', async ({ startLive }) => {
  const own = await startLive({ env: { ORDER_STUCK_AFTER: '10m' } });
  const [person, code] = [newPerson(), newCode()];
  await own.sql('alter table order_parties rename to away');
  await own.webhook(updated(fullOrder(person.asCustomer, code)));
  await eventually(async () => {
    expect(await own.ctx.queues.upsert.getFailedCount()).toBeGreaterThan(0);
    expect(await placesOf(person, own)).toEqual(['inbox']);
  });
  await own.sql('alter table away rename to order_parties');
  await own.orderReaches(code, 'captured');
});

describe('the console', () => {
  const press = (path, fields, on = fleet) =>
    on.request('POST', `/console/privacy${path}`, {
      body: new URLSearchParams(fields).toString(),
      headers: { 'content-type': 'application/x-www-form-urlencoded' },
    });

  async function eraseForm({ cpf }) {
    await fleet.drain();
    const { text } = await press('', { by: 'taxId', value: cpf });
    const form = text.match(/<form[^]*?<\/form>/g).find((html) => html.includes('/privacy/erase'));
    const hidden = [...form.matchAll(/type="hidden" name="(.*?)" value="(.*?)"/g)].map((match) =>
      match.slice(1),
    );
    return { text, fields: { ...Object.fromEntries(hidden), reason: 'asked', confirmed: 'on' } };
  }

  test('shows what will go, asks for a confirmation and a reason, and gives a double click one result', async () => {
    const person = newPerson();
    const code = await endedOrder(fleet, person.asCustomer);
    const { text, fields } = await eraseForm(person);
    expect(text).toContain(person.name);
    expect(text).toContain(`/console/orders/${code}`);
    expect(placesWith({ links: text.match(/(href|action)=".*?"/gi).join() }, person.values)).toEqual([]);

    const exported = await press('/export', fields);
    expect(exported.headers.get('content-disposition')).toContain('attachment');
    expect(exported.json.orders).toMatchObject([{ code }]);
    expect((await press('/erase', { ...fields, confirmed: '' })).text).toContain('Tick the box');
    expect((await press('/erase', { ...fields, reason: ' ' })).text).toContain('Give a reason');

    const answers = [
      ...(await Promise.all(times(2, () => press('/erase', fields)))),
      await press('/erase', fields),
    ];
    const result = `/console/privacy/erasures/${fields.id}`;
    expect(answers.map(({ status, headers }) => [status, headers.get('location')])).toEqual(
      times(3, () => [303, result]),
    );
    expect((await fleet.request('GET', result)).text).toContain(code);
    expect(
      await fleet.sql("select from history where cause = 'erase-person' and subject = $1", code),
    ).toHaveLength(1);
    expect(await placesOf(person)).toEqual([]);
    expect((await fleet.request('GET', `/console/orders/${code}`)).status).toBe(200);
  });

  test('names each erased payment by its purchase, as the list before it did', async () => {
    const person = newPerson();
    const { purchaseId } = await endedPayment(fleet, person.asPayer);
    const { json } = await fleet.post('/v1/privacy/erase', { taxId: person.cpf, reason: 'she asked' });
    const { text } = await fleet.request('GET', `/console/privacy/erasures/${json.id}`);
    expect(text).toContain(`>${purchaseId}</a>`);
  });

  test("lists another's order that is named after the person apart from theirs", async () => {
    const [person, other] = times(2, newPerson);
    const code = await endedOrder(fleet, { ...other.asCustomer, name: `Indicação ${person.cpf}` });
    const { text } = await press('', { by: 'taxId', value: person.cpf });
    expect(text).toMatch(
      new RegExp(`has this person as a party.*Mentioned elsewhere.*/console/orders/${code}`, 's'),
    );
    expect(text).not.toContain('/privacy/erase');
  });

  test('erases nothing that the page did not show', async () => {
    const person = newPerson();
    await endedPayment(fleet, person.asPayer);
    const { fields } = await eraseForm(person);
    const later = await endedPayment(fleet, person.asPayer);
    const { status, text } = await press('/erase', fields);
    expect(status).toBe(409);
    expect(text).toContain('have changed, so this erased nothing');
    expect(text).toContain(later.purchaseId);
  });

  test('says that nothing was erased while Redis is down', async ({ startLive }) => {
    const own = await startLive();
    await own.redis.stop();
    const fields = { by: 'taxId', value: newPerson().cpf, reason: 'asked', confirmed: 'on' };
    for (const path of ['', '/erase']) {
      const { status, text } = await press(path, { ...fields, id: randomUUID(), fingerprint: '' }, own);
      expect([status, /Redis is not answering.*Nothing was erased/.test(text)]).toEqual([503, true]);
    }
    await own.redis.start();
  });

  test('says by the field when it is not a tax number', async () => {
    const { status, text } = await press('', { by: 'taxId', value: '12<3' });
    expect([status, text.includes('A CPF has 11 digits'), text.includes('12<3')]).toEqual([400, true, false]);
  });
});

test('retention erases what ended long ago, and leaves the rest', async ({ startLive }) => {
  const own = await startLive({ env: { PERSONAL_DATA_RETENTION: '30d', ORDER_STUCK_AFTER: '10m' } });
  const [old, recent, unpaid, disputed, installer] = times(5, newPerson);
  const [code, recentCode, disputedCode] = await Promise.all([
    endedOrder(own, { ...old.asCustomer, ...installer.asInstaller }),
    ...[recent, disputed].map(({ asCustomer }) => endedOrder(own, asCustomer)),
    endedPayment(own, old.asPayer),
    own.webhook(updated(fullOrder(unpaid.asCustomer))),
    own.webhook(`not JSON, from ${old.name}`),
  ]);
  await own.post(`/v1/cases/${(await own.caseOpens('event-unreadable')).id}/close`, { reason: 'looked at' });
  await own.pied.save(disputedCode, { finalValue: 5 });
  await own.caseOpens('order-changed', disputedCode);
  await own.drain();
  expect((await ask('erase', { taxId: installer.cpf }, 'asked', own)).json.orders).toEqual([code]);
  await own.stopRoles();
  await own.sql("update history set at = at + interval '2 days' where subject = $1", recentCode);
  const after = (days) => applyRetention({ ...own.ctx, now: () => new Date(Date.now() + days * DAY) });

  await after(29);
  expect(await placesOf(old, own)).toEqual(expect.arrayContaining(['orders', 'payments', 'inbox']));
  await after(31);
  for (const person of [old, unpaid]) expect(await placesOf(person, own)).toEqual([]);
  for (const person of [recent, disputed]) expect(await placesOf(person, own)).toContain('orders');
  expect(await own.order(code)).toMatchObject({ state: 'delivered', totalCents: 1_090_050 });
});
