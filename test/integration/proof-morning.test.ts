import { expect } from 'vitest';
import { transact } from '../../src/platform/db/transaction.ts';
import { checkAfresh } from '../../src/proof/check.ts';
import { withBooks } from '../support/books.ts';
import { test } from '../support/fixtures.ts';
import { deliver, NO_PAYMENTS } from '../support/paid-orders.ts';
import { checkProof, proofOf } from '../support/proof.ts';
import { fleetAt } from '../support/statement-fleet.ts';

const OFFICE = { BUSINESS_DAYS: 'mon-fri', BUSINESS_HOURS: '08:00-18:00', BUSINESS_HOLIDAYS: 'BR' };
const ORDERS_ONLY = { ...OFFICE, ...NO_PAYMENTS };

const checksOf = async (fleet) =>
  (
    await fleet.sql('select first_day, last_day from proof_checks where finished_at is not null order by id')
  ).map((check) => `${check.first_day} ${check.last_day}`);

/** Lets the check that is due by then run to its end, and gives its days. */
async function checkAt(fleet, time) {
  const { length } = await checksOf(fleet);
  await fleet.skipTo(time);
  return fleet.until(async () => (await checksOf(fleet))[length] ?? false);
}

const digestsTo = (listener) =>
  listener.received.map(({ json }) => json).filter(({ kind }) => kind === 'digest');

async function digestAt(fleet, time) {
  const { length } = digestsTo(fleet.alerts);
  await fleet.skipTo(time);
  return (await fleet.until(() => digestsTo(fleet.alerts)[length] ?? false)).text.split('\n');
}

async function startOn(start, day, env) {
  const fleet = await start({ at: `${day}T12:00`, env });
  await fleet.drain();
  return fleet;
}

async function verdictsOf(fleet) {
  const { text } = await fleet.request('GET', '/metrics');
  return [...text.matchAll(/^vigia_proof_verdict\{wing="(.+)",period="(.+)",verdict="(.+)"\} 1$/gm)].map(
    (match) => match.slice(1).join(' '),
  );
}

test('each morning checks yesterday, and the digest and the gauge tell the result, on a good day too', async ({
  start,
}) => {
  const fleet = await startOn(start, '2026-09-16', ORDERS_ONLY);
  await deliver(fleet, 2);
  expect(await checkAt(fleet, '2026-09-17T06:00')).toBe('2026-09-16 2026-09-16');
  expect((await digestAt(fleet, '2026-09-17T08:00'))[0]).toBe(
    'Proof of 2026-09-16: orders agree (2, R$300.00)',
  );
  expect(await verdictsOf(fleet)).toEqual(['orders yesterday agrees', 'orders last-month cannot-tell']);

  fleet.erp.remove((await deliver(fleet, 1))[0]);
  await checkAt(fleet, '2026-09-18T06:00');
  expect((await digestAt(fleet, '2026-09-18T08:00'))[0]).toBe(
    'Proof of 2026-09-17: orders DISAGREE (differences to explain: 1)',
  );
  expect(await verdictsOf(fleet)).toContain('orders yesterday disagrees');
});

test('mornings that a stopped fleet missed are made up, and the first business day checks last month', async ({
  start,
}) => {
  const fleet = await startOn(start, '2026-10-27', ORDERS_ONLY);
  await deliver(fleet, 1);
  expect(await checkAt(fleet, '2026-10-30T06:00')).toBe('2026-10-27 2026-10-29');
  // Then come a weekend and All Souls' Day.
  expect(await checkAt(fleet, '2026-11-02T06:00')).toBe('2026-10-30 2026-11-01');
  await fleet.drain();
  expect(await checkAt(fleet, '2026-11-03T06:00')).toBe('2026-10-01 2026-11-02');
  expect((await digestAt(fleet, '2026-11-03T08:00')).slice(0, 2)).toEqual([
    'Proof of 2026-10-30 to 2026-11-02: orders agree (0, R$0.00)',
    'Proof of 2026-10-01 to 2026-10-31: orders agree (1, R$100.00)',
  ]);
  expect(await verdictsOf(fleet)).toContain('orders last-month agrees');
  expect(await checkAt(fleet, '2026-11-04T06:00')).toBe('2026-11-03 2026-11-03');
});

test('the morning check ends though PIED never lists as many orders as it counts', async ({ start }) => {
  const fleet = await startOn(start, '2026-09-16', ORDERS_ONLY);
  await deliver(fleet, 1);
  await fleet.skipTo('2026-09-17T05:59');
  await fleet.drain();
  fleet.pied.pages.always({ answer: { status: 200, body: { data: [], totalItems: 1 } } });
  await checkAt(fleet, '2026-09-17T06:00');
  expect((await proofOf(fleet, '2026-09-16')).orders).toMatchObject({ lacks: ['pied'], inErp: { count: 1 } });
});

test("each channel's digest tells of its own wing, in the installation's language", async ({ start }) => {
  const env = ({ shop }) => ({ ...OFFICE, LOCALE: 'pt-BR', PAYMENT_ALERT_WEBHOOK_URL: shop.url });
  const fleet = await startOn(start, '2026-09-16', env);
  await deliver(fleet, 1);
  await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
  await checkAt(fleet, '2026-09-17T06:00');
  expect((await digestAt(fleet, '2026-09-17T08:00'))[0]).toMatch(
    /^Fechamento de 16\/09\/2026: pedidos conferem \(1, R\$\s100,00\)$/,
  );
  const { text } = await fleet.until(() => digestsTo(fleet.shop)[0] ?? false);
  expect(text).toMatch(/^Fechamento de 16\/09\/2026: pagamentos sem conclusão \(falta o arquivo diário/);
});

test('where business never closes, the digest still comes after the check', async ({ start }) => {
  const fleet = await startOn(start, '2026-09-16', NO_PAYMENTS);
  await deliver(fleet, 1);
  await fleet.skipTo('2026-09-17T00:00');
  await fleet.drain();
  await checkAt(fleet, '2026-09-17T00:15');
  expect((await digestAt(fleet, '2026-09-17T01:00'))[0]).toBe(
    'Proof of 2026-09-16: orders agree (1, R$100.00)',
  );
});

test('the gauge does not vouch for a day whose sums are out of date', async ({ start }) => {
  const fleet = withBooks(await fleetAt(start, '2026-09-16T12:00'));
  await fleet.sell();
  await fleet.closeDay('2026-09-16');
  await fleet.drain();
  expect(await verdictsOf(fleet)).toContain('payments yesterday agrees');
  await fleet.stopRoles();
  await fleet.post('/v1/proof', {});
  expect(await verdictsOf(fleet)).toContain('payments yesterday cannot-tell');
});

test('a check with an export that ends after a later check leaves what that one found', async ({ start }) => {
  const fleet = await startOn(start, '2026-09-16', ORDERS_ONLY);
  const [code] = await deliver(fleet, 1);
  const days = { from: '2026-09-16', to: '2026-09-16' };
  await transact({ ...fleet.ctx, nudge() {} }, async (tx) => {
    await checkAfresh(tx, days, 'admin', { [code]: { kind: 'found', totalCents: 1 } });
    await tx.db
      .updateTable('proofChecks')
      .set({ dueAt: new Date(tx.now.getTime() + 10_000) })
      .execute();
  });
  expect((await checkProof(fleet, days.from)).orders).toMatchObject({ verdict: 'agrees' });
});
