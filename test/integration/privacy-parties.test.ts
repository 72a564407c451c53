import { describe, expect } from 'vitest';
import { PAID } from '../../sandbox/pied/pied.ts';
import { DAY } from '../../src/platform/time.ts';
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

describe('an e-mail address that two customers gave', () => {
  test.for(['111.111.111-11', ''])('does not make one the other, whose number is %j', async (cpf) => {
    const [person, other] = times(2, newPerson);
    const { email } = person;
    const [own, others, ownPayment, othersPayment] = await Promise.all([
      endedOrder(fleet, person.asCustomer),
      endedOrder(fleet, billed(other, { cpf, email })),
      endedPayment(fleet, { customer: { name: person.name.toUpperCase(), email } }),
      endedPayment(fleet, { customer: { name: other.name, email } }),
      pied.webhook.send('budget.updated', billed(other, { cpf, email })),
      pied.webhook.send('budget.updated', billed(person, { cpf })),
    ]);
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
  expect(await placesOf(former, own)).toContain('cases');

  await own.stopRoles();
  const expire = () => applyRetention({ ...own.ctx, now: () => new Date(Date.now() + 31 * DAY) });
  await expire();
  expect(await placesOf(former, own)).toEqual([]);
  expect(await own.sql('select kept_party from orders')).toEqual([{ kept_party: null }]);
});
