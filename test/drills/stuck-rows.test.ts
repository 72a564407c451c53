import { describe, expect } from 'vitest';
import { RESET_AFTER } from '../../sandbox/faults.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { MINUTE } from '../../src/platform/time.ts';
import { newCode, test, times, updated } from '../support/fixtures.ts';
import { lockRow } from '../support/locks.ts';

// Each puts a payment beyond the fleet's reach, and gives the function that frees it.
const PAYMENT_OBSTACLES = {
  'stays locked': (context, fleet, id) => lockRow(context, fleet, 'payments', id),
  async 'Postgres refuses to write'(_, fleet, id) {
    await fleet.sql(`
      create function refuse() returns trigger language plpgsql as $$ begin raise 'refused by a test'; end $$;
      create trigger refuse before update on payments for each row when (old.id = '${id}') execute function refuse()`);
    return () =>
      fleet.sql(
        "create or replace function refuse() returns trigger language plpgsql as 'begin return new; end'",
      );
  },
  async 'has a malformed reservation'(_, fleet, id) {
    await fleet.sql("update payments set reserved = '{}' where id = $1", id);
    return () => fleet.sql('update payments set reserved = null where id = $1', id);
  },
};

/** Leaves no payments worker running: an inquiry applies the deadline too, and would hide that the clock did not. */
async function ambiguousPayments(fleet, count) {
  fleet.cielo.saleFaults.always(RESET_AFTER);
  fleet.cielo.queryFaults.always({ answer: { status: 500 } });
  const stopWorker = await fleet.runRoles(['payments']);
  const payments = [];
  while (payments.length < count)
    payments.push(await fleet.paymentReaches(await fleet.pay('approved'), 'ambiguous'));
  await stopWorker();
  return payments;
}

describe('one payment that', () => {
  test.for(Object.entries(PAYMENT_OBSTACLES))(
    "%s holds up no other's deadline, and is a case until it is freed",
    async ([, obstruct], { start, onTestFinished }) => {
      const fleet = await start({
        env: { PAYMENT_DEADLINE: '30m' },
        without: ['payments'],
        jobsMayFail: true,
      });
      const [stuck, ...others] = await ambiguousPayments(fleet, 3);
      const free = await obstruct({ onTestFinished }, fleet, stuck.id);
      await fleet.skip(31 * MINUTE);
      for (const payment of others) await fleet.paymentReaches(payment, 'escalated');
      await fleet.caseOpens('deadline-stuck', 'payments');

      await free();
      await fleet.paymentReaches(stuck, 'escalated');
      await fleet.until(async () => expect(await fleet.openCases('payments')).toEqual([]));
    },
  );
});

const ORDER_OBSTACLES = {
  'stays locked': (context, fleet, code) => lockRow(context, fleet, 'orders', code),
  'has malformed facts': (_, fleet, code) =>
    fleet.sql("update orders set revision = revision + 1, facts = '{}' where code = $1", code),
};

/** Three orders whose webhooks are full, so that no fetch is still to come. */
async function ordersIn(fleet, state, fields) {
  const codes = times(3, newCode);
  for (const code of codes) {
    await fleet.webhook(updated(fleet.pied.put(code, fields)));
    await fleet.orderReaches(code, state);
  }
  await fleet.drain();
  return codes;
}

describe.for(Object.entries(ORDER_OBSTACLES))('one order that %s', ([, obstruct]) => {
  test('keeps no other in its sweep from opening its case', async ({ start, onTestFinished }) => {
    const fleet = await start({ env: { ERP_URL: '', ORDER_STUCK_AFTER: '10m' }, jobsMayFail: true });
    const [stuck, ...others] = await ordersIn(fleet, 'queued', PAID);
    await obstruct({ onTestFinished }, fleet, stuck);
    await fleet.skip(11 * MINUTE);
    await fleet.until(async () => {
      const late = (await fleet.openCases()).filter(({ kind }) => kind === 'order-stuck');
      expect(late.map(({ subject }) => subject)).toEqual(expect.arrayContaining(others));
    });
  });

  test("keeps no other's event in its batch from being merged", async ({ start, onTestFinished }) => {
    const fleet = await start({ jobsMayFail: true });
    const [stuck, ...others] = await ordersIn(fleet, 'captured');
    await obstruct({ onTestFinished }, fleet, stuck);
    // The orders of one page of a poll are one batch.
    for (const code of [stuck, ...others]) fleet.pied.put(code, { finalValue: 5 });
    expect((await fleet.post('/v1/poll')).status).toBe(202);
    await fleet.until(async () => {
      const orders = await Promise.all(others.map(fleet.order));
      expect(orders.map(({ totalCents }) => totalCents)).toEqual([500, 500]);
    });
  });
});
