import { sql } from 'kysely';
import { describe, expect } from 'vitest';
import { PAID } from '../../sandbox/pied/pied.ts';
import { MIGRATIONS } from '../../src/platform/db/migrations.ts';
import { DAY } from '../../src/platform/time.ts';
import { PARTIES } from '../../src/privacy/person.ts';
import { applyRetention } from '../../src/privacy/retention.ts';
import { dumpOf, placesWith } from '../support/dumps.ts';
import { newCode, sharedLiveFleet, test, times, updated } from '../support/fixtures.ts';
import { endedOrder, endedPayment, newPerson } from '../support/people.ts';

const fleet = await sharedLiveFleet({ env: { ORDER_STUCK_AFTER: '10m' } });
const { pied, erp } = fleet;

async function ask(what, lookup, on = fleet) {
  await on.drain();
  return (await on.post(`/v1/privacy/${what}`, { ...lookup, reason: 'request 41' })).json;
}

const placesOf = async ({ values }, on = fleet) => placesWith(await dumpOf(on), values);

const billed = ({ asCustomer }, fields) => ({ ...asCustomer, invoice: { ...asCustomer.invoice, ...fields } });

async function eventsOf(code) {
  await fleet.drain();
  const rows = await fleet.sql(
    "select body from inbox where order_code = $1 and body <> '' order by id",
    code,
  );
  return rows.map(({ body }) => body.toString());
}

const storedOf = async (code) => ({
  events: await eventsOf(code),
  order: await fleet.sql('select * from orders where code = $1', code),
  history: await fleet.sql('select * from history where subject = $1 order by id', code),
});

test('an address with an accented domain is found however it was spelt', async () => {
  const spellings = [
    'Ana@CONSTRUÇÃO.com.br',
    'ana@construção.com.br'.normalize('NFD'),
    'ana@xn--construo-xza3b.com.br',
  ];
  const payments = await Promise.all(
    spellings.map((email) => endedPayment(fleet, { customer: { name: 'Ana', email } })),
  );
  for (const email of spellings) {
    const found = await fleet.get(`/v1/payments?q=${encodeURIComponent(email)}`);
    expect([(await ask('export', { email })).payments.length, found.items.length]).toEqual([3, 3]);
  }
  await ask('erase', { email: spellings[0] });
  const ids = payments.map(({ id }) => id);
  expect(
    await fleet.sql('select from payments where id = any($1) and customer_email is null', ids),
  ).toHaveLength(3);
});

describe('an e-mail address that two customers gave', () => {
  test.for(['111.111.111-11', ''])('does not make one the other, whose number is %j', async (cpf) => {
    const [person, other] = times(2, newPerson);
    const { email } = person;
    const [own, others, ownPayment, othersPayment] = await Promise.all([
      endedOrder(fleet, person.asCustomer),
      endedOrder(fleet, billed(other, { cpf, email })),
      endedPayment(fleet, { customer: { name: person.name.toUpperCase(), email } }),
      endedPayment(fleet, { customer: { name: other.name, email } }),
      fleet.webhook([billed(other, { cpf, email })]),
      fleet.webhook([billed(person, { cpf })]),
    ]);
    await fleet.drain();
    for (const { id } of (await fleet.get('/v1/cases?status=open&kind=event-unreadable')).items)
      await fleet.post(`/v1/cases/${id}/close`, { reason: 'looked at' });
    const before = await storedOf(others);

    const exported = await ask('export', { taxId: person.cpf });
    expect(exported.orders.map(({ code }) => code)).toEqual([own]);
    expect(JSON.stringify(exported)).not.toContain(other.name);
    expect((await ask('erase', { email })).type).toMatch(/several-people$/);

    expect(await ask('erase', { taxId: person.cpf })).toMatchObject({
      orders: [own],
      payments: [ownPayment.id],
      possiblyTheirs: { orders: [others], payments: [othersPayment.id], events: [expect.any(String)] },
    });
    expect(await storedOf(others)).toEqual(before);
    expect(await placesOf({ values: [person.name, person.phone] })).toEqual([]);
  });
});

test("a word that still finds another's order is all that goes from it", async () => {
  const [person, other] = times(2, newPerson);
  const code = newCode();
  erp.inserts.plan(code, { answer: { status: 422, body: 'cliente bloqueado' } });
  await pied.pay(code, { ...other.asCustomer, name: `Indicação ${person.cpf}` });
  await fleet.orderReaches(code, 'rejected');
  await fleet.post(`/v1/orders/${code}/dismiss`, { reason: 'the customer gave up' });
  await fleet.webhook(updated(pied.put(code, { name: 'Kit novo' })));
  const found = async (words) => (await fleet.get(`/v1/orders?q=${encodeURIComponent(words)}`)).items;
  const before = await storedOf(code);
  expect(await found(person.cpf)).toMatchObject([{ code }]);

  expect((await ask('export', { taxId: person.cpf })).orders).toEqual([]);
  expect(await ask('erase', { taxId: person.cpf })).toMatchObject({ orders: [], events: 0 });
  expect(await storedOf(code)).toEqual(before);
  expect([await found(person.cpf), await found(other.name)]).toMatchObject([[], [{ code }]]);
});

test('the console offers to erase a person of whom only a search word is left', async () => {
  const [person, other] = times(2, newPerson);
  const code = newCode();
  for (const name of [`Indicação ${person.cpf}`, 'Kit novo']) {
    await fleet.webhook(updated(pied.put(code, { ...other.asCustomer, name })));
    await fleet.drain();
  }
  await endedOrder(fleet, {}, code);
  await fleet.drain();
  await fleet.sql("delete from inbox where position($1 in encode(body, 'escape')) > 0", person.cpf);
  const before = await storedOf(code);
  expect(await placesOf(person)).toEqual(['order_terms']);

  const { text } = await fleet.request('POST', '/console/privacy', {
    body: new URLSearchParams({ by: 'taxId', value: person.cpf }).toString(),
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
  });
  expect(text).toContain('/privacy/erase');
  expect((await ask('erase', { taxId: person.cpf })).orders).toEqual([]);
  expect([await storedOf(code), await placesOf(person)]).toEqual([before, []]);
});

describe('the events that do not hold the person stay', () => {
  test('when a former customer is erased', async () => {
    const [person, successor] = times(2, newPerson);
    const code = await endedOrder(fleet, person.asCustomer);
    await fleet.webhook(updated(pied.put(code, successor.asCustomer)));
    await fleet.caseOpens('order-changed', code);
    const before = await eventsOf(code);
    const successors = before.filter((body) => body.includes(successor.cpf));
    expect(successors).not.toEqual([]);

    expect(await ask('erase', { taxId: person.cpf })).toMatchObject({
      orders: [code],
      events: before.length - successors.length,
    });
    expect([await eventsOf(code), await placesOf(person)]).toEqual([successors, []]);
  });

  test('when an installer is erased', async () => {
    const [person, customer, predecessor] = times(3, newPerson);
    const code = await endedOrder(fleet, { ...customer.asCustomer, ...predecessor.asInstaller });
    await fleet.webhook(updated({ code, ...PAID }));
    const kept = await eventsOf(code);
    await fleet.webhook(updated(pied.put(code, person.asInstaller)));
    await fleet.webhook(updated({ code, ...PAID, notes: `ligar para ${person.phone}` }));

    expect((await ask('erase', { taxId: person.cpf })).orders).toEqual([code]);
    expect([await eventsOf(code), await placesOf(person)]).toEqual([kept, []]);
  });
});

test('retention erases a former customer, after both present parties were erased', async ({ startLive }) => {
  const own = await startLive({ env: { PERSONAL_DATA_RETENTION: '30d', ORDER_STUCK_AFTER: '10m' } });
  const [former, person] = times(2, newPerson);
  const code = await endedOrder(own, former.asCustomer);
  const rebilled = updated(own.pied.put(code, { ...person.asCustomer, ...person.asInstaller }));
  await own.webhook(rebilled);
  const { id } = await own.caseOpens('order-changed', code);
  await own.post(`/v1/cases/${id}/close`, { reason: 'corrected' });
  expect((await ask('erase', { taxId: person.cpf }, own)).orders).toEqual([code]);
  await own.webhook(updated(own.pied.put(code)));
  await own.drain();
  expect(await placesOf(person, own)).toEqual([]);
  expect(await placesOf(former, own)).toContain('order_changes');

  await own.stopRoles();
  const expire = () => applyRetention({ ...own.ctx, now: () => new Date(Date.now() + 31 * DAY) });
  await expire();
  expect(await placesOf(former, own)).toEqual([]);
  expect(await own.sql('select kept_party from orders')).toEqual([{ kept_party: null }]);
});

test('what earlier releases stored is shown, found and erased after the migration', async ({ start }) => {
  const own = await start();
  const [former, installer, successor, quoted] = times(4, newPerson);
  const code = await endedOrder(own, { ...former.asCustomer, ...installer.asInstaller });
  const rebilled = { ...successor.asCustomer, ...successor.asInstaller };
  await own.webhook(updated(own.pied.put(code, rebilled)));
  const { happened } = await own.caseOpens('order-changed', code);
  await own.drain();

  // Cases held their values and the ERP's answer, alerts their words, and events noted no order.
  await own.sql(`
    update cases set details = jsonb_build_object('changes', details -> 'changes', 'before', before - 'billed', 'after', after - 'billed')
    from order_changes where kind = 'order-changed';
    insert into cases (kind, subject, status, details, opened_at, closed_at)
    values ('order-rejected', '${code}', 'closed', '{"answer": "HTTP 422 ${former.name}"}', now(), now());
    insert into outbox (channel, topic, payload, created_at, sent_at, due_at)
    select 'email', 'order-rejected', '{"subject": "${code}", "lines": ["${former.name}"]}', now(), sent_at, due_at
    from (values (now(), null), (null, now() + interval '1 year')) as alert (sent_at, due_at);
    update inbox set order_code = null;
    drop table order_changes, order_parties;
    drop index payments_by_tax_id, payments_by_email`);
  for (const body of [
    JSON.stringify({ event: 'budget.updated', data: { code, ...quoted.asCustomer } }),
    `{${quoted.cpf}`,
  ])
    await own.sql(
      "insert into inbox values (gen_random_uuid(), 'webhook', now(), $1, 'done')",
      Buffer.from(body),
    );
  await own.sql(MIGRATIONS['027-parties']);
  await own.sql('alter table order_changes add column brief json');

  expect((await own.caseOpens('order-changed', code)).happened).toBe(happened);
  expect((await own.get('/v1/cases?kind=order-rejected')).items[0].happened).toContain(former.name);
  expect(await placesOf(quoted, own)).toEqual([]);
  for (const person of [former, installer]) {
    expect((await ask('erase', { taxId: person.cpf }, own)).orders).toEqual([code]);
    expect(await placesOf(person, own)).toEqual([]);
  }
  expect((await own.caseOpens('order-changed', code)).happened).toContain(successor.name);
  expect((await ask('export', { taxId: successor.cpf }, own)).events).toMatchObject([{ code }]);
});

test.for([
  ['tax_id', ['order_parties_by_tax_id', 'payments_by_tax_id']],
  ['email', ['order_parties_by_email', 'payments_by_email']],
  ['purchase_id', ['payments_by_purchase']],
])('indexes serve a search of the parties by %s', async ([column, indexes]) => {
  const plan = await fleet.ctx.db.transaction().execute(async (db) => {
    // The tables are too small for Postgres to prefer an index by itself.
    await sql`set local enable_seqscan = off`.execute(db);
    return JSON.stringify(
      await sql`explain select * from ${PARTIES} where ${sql.ref(column)} = ${'x'}`.execute(db),
    );
  });
  expect(plan).not.toContain('Seq Scan');
  for (const index of indexes) expect(plan).toContain(index);
});
