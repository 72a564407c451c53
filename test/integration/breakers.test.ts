import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { RESET_AFTER, RESET_BEFORE } from '../../sandbox/faults.ts';
import { openEngine } from '../../src/calls/engine.ts';
import { chargePayment } from '../../src/payments/sales/charge.ts';
import { askingAboutPayments, charging } from '../../src/payments/sales/work.ts';
import { paymentStore } from '../../src/payments/store.ts';
import { dueNudges } from '../../src/work/due.ts';
import { eventually, latch } from '../support/eventually.ts';
import { newCode, pathOf, test, times } from '../support/fixtures.ts';
import { lockRow, lockWaiters } from '../support/locks.ts';

// Long enough that neither a held sale nor a waiting payment runs out of time.
const env = { PAYMENT_DEADLINE: '30m', CIELO_TIMEOUT: '1m', INQUIRY_GRACE: '1s' };

const UNAVAILABLE = { answer: { status: 503 } };

const saleCalls = ({ cielo }) => cielo.calls.filter(({ kind }) => kind === 'sale');
const payAtOnce = (fleet, count) => Promise.all(times(count, () => fleet.pay('approved')));
const allReach = (fleet, payments, state) =>
  Promise.all(payments.map((payment) => fleet.paymentReaches(payment, state)));
const caseCloses = (fleet, subject) =>
  fleet.until(async () => expect(await fleet.openCases(subject)).toEqual([]));

async function payUnanswered(fleet) {
  const payment = await fleet.pay('approved');
  await fleet.until(async () => pathOf(await fleet.payment(payment)).includes('ambiguous'));
  return payment;
}

describe('an acquirer', () => {
  test('that answers 503 to three sales in a row opens a case that quotes it', async ({ start }) => {
    const fleet = await start({ env });
    fleet.cielo.saleFaults.always(UNAVAILABLE);
    await payUnanswered(fleet);
    await payUnanswered(fleet);
    expect(await fleet.openCases('cielo')).toEqual([]);
    await payUnanswered(fleet);
    expect((await fleet.caseOpens('acquirer-unreachable', 'cielo')).happened).toContain('HTTP 503');
  });

  test('that is making no sales gets one at a time, and the rest once it recovers', async ({ start }) => {
    const fleet = await start({ env });
    fleet.cielo.saleFaults.always(UNAVAILABLE);
    await allReach(fleet, await payAtOnce(fleet, 3), 'declined');

    const recovery = latch();
    fleet.cielo.saleFaults.always({ before: recovery.opened });
    const later = await payAtOnce(fleet, 4);
    await fleet.until(() => saleCalls(fleet).length > 3);
    for (const { id } of later) await fleet.runJob('authorize', { id });
    const states = await Promise.all(later.map(async (payment) => (await fleet.payment(payment)).state));
    expect([saleCalls(fleet).length - 3, states.filter((state) => state === 'pending').length]).toEqual([
      1, 3,
    ]);
    await fleet.caseOpens('acquirer-unreachable', 'cielo');

    recovery.open();
    await allReach(fleet, later, 'confirmed');
    await caseCloses(fleet, 'cielo');
    expect(fleet.cielo.standing()).toHaveLength(4);
  });

  test('that sells and loses every answer opens the case, and is not slowed', async ({ start }) => {
    const fleet = await start({ env });
    fleet.cielo.saleFaults.always(RESET_AFTER);
    for (const token of times(3, () => 'approved'))
      await fleet.paymentReaches(await fleet.pay(token), 'confirmed');
    await fleet.caseOpens('acquirer-unreachable', 'cielo');

    // None of these ends before all have arrived, which one probe at a time could not do.
    const allArrived = latch();
    fleet.cielo.saleFaults.always({ ...RESET_AFTER, before: allArrived.opened });
    const later = await payAtOnce(fleet, 4);
    await fleet.until(() => expect(saleCalls(fleet)).toHaveLength(7));
    allArrived.open();
    await allReach(fleet, later, 'confirmed');
    expect(fleet.cielo.standing()).toHaveLength(7);
  });

  test('that answers none of three voids opens a case of their own, and sales go on', async ({ start }) => {
    const fleet = await start({ env });
    const payments = await allReach(fleet, await payAtOnce(fleet, 3), 'confirmed');
    fleet.cielo.voidFaults.always(RESET_BEFORE);
    for (const { id } of payments) await fleet.post(`/v1/payments/${id}/refund`);
    const { id } = await fleet.caseOpens('acquirer-unreachable', 'cielo voids');

    await allReach(fleet, await payAtOnce(fleet, 2), 'confirmed');
    expect([await fleet.openCases('cielo'), await fleet.openCases('cielo voids')]).toMatchObject([
      [],
      [{ id }],
    ]);
  });
});

describe('while sales are slowed', () => {
  const slow = (fleet) =>
    fleet.sql("update breakers set slowed = true, missed = true, unanswered = 3 where name = 'sales'");

  test('the wait for the turn to probe does not use up the time to send it', async ({
    startLive,
    onTestFinished,
  }) => {
    const fleet = await startLive({ env: { ...env, CIELO_TIMEOUT: '3s' } });
    await slow(fleet);
    const free = await lockRow({ onTestFinished }, fleet, 'breakers', 'sales');
    const payment = await fleet.pay('approved');
    await eventually(async () => (await lockWaiters(fleet)) > 0);
    // A call must leave within half of its timeout.
    await sleep(1600);
    await free();

    const path = pathOf(await fleet.paymentReaches(payment, 'confirmed'));
    expect(path).toEqual(['pending', 'authorizing', 'confirmed']);
  });

  test('a worker that stops just as it gets the turn to probe gives it back', async ({
    start,
    onTestFinished,
  }) => {
    const fleet = await start({ env, without: ['payments'] });
    await slow(fleet);
    const payment = await fleet.pay('approved');
    const free = await lockRow({ onTestFinished }, fleet, 'breakers', 'sales');
    const worker = { ...fleet.ctx, stopping: new AbortController() };
    const charge = chargePayment(
      openEngine(worker, paymentStore(worker)),
      worker.systems.acquirer,
      payment.id,
    );
    await eventually(async () => (await lockWaiters(fleet)) > 0);
    worker.stopping.abort();
    await Promise.all([expect(charge).rejects.toThrow('aborted'), free()]);

    const breaker = await fleet.sql("select paused_until from breakers where name = 'sales'");
    expect([breaker, saleCalls(fleet)]).toEqual([[{ paused_until: null }], []]);
  });

  test('the sweep gives the workers only the payments that could go', async ({ start }) => {
    const fleet = await start({ env, without: ['payments'] });
    const [older] = await payAtOnce(fleet, 3);
    const newest = await fleet.pay('approved');
    const swept = async () =>
      (await Promise.all([charging, askingAboutPayments].map((work) => dueNudges(fleet.ctx, work))))
        .flat()
        .map(({ data }) => data.id);
    expect(await swept()).toHaveLength(4);

    await slow(fleet);
    expect(await swept()).toEqual([newest.id]);
    await fleet.sql("update breakers set paused_until = now() + '1 hour' where name = 'sales'");
    expect(await swept()).toEqual([]);

    // A question may go at any time.
    await fleet.sql('update calls set is_unrecorded = true where subject = $1', older.id);
    expect(await swept()).toEqual([older.id]);
  });
});

describe('three calls in a row that fail', () => {
  test('at the ERP open a case, which closes once an insert is answered', async ({ start }) => {
    const fleet = await start();
    async function deliverOne() {
      const code = newCode();
      await fleet.pied.pay(code);
      await fleet.orderReaches(code, 'delivered');
    }
    fleet.erp.inserts.always(RESET_AFTER);
    await deliverOne();
    await deliverOne();
    expect(await fleet.openCases('erp')).toEqual([]);
    await deliverOne();
    await fleet.caseOpens('erp-unreachable', 'erp');

    fleet.erp.inserts.always();
    await deliverOne();
    await caseCloses(fleet, 'erp');
  });

  test('at PIED open a case, which closes once a fetch is answered', async ({ start }) => {
    const fleet = await start({ env: { PIED_TIMEOUT: '1m' } });
    const [code, recovery] = [newCode(), latch()];
    const failures = times(3, () => ({ answer: { status: 500 } }));
    fleet.pied.fetches.plan(code, ...failures, { before: recovery.opened });
    await fleet.pied.pay(code);
    await fleet.caseOpens('pied-unreachable', 'pied');

    recovery.open();
    await fleet.orderReaches(code, 'delivered');
    await caseCloses(fleet, 'pied');
  });
});
