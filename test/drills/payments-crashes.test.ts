import { describe, expect } from 'vitest';
import { RESET_AFTER } from '../../sandbox/faults.ts';
import { keepDeadlines } from '../../src/payments/deadlines.ts';
import { eventually, latch } from '../support/eventually.ts';
import { pathOf, TWO_PAYMENT_WORKERS, test, times } from '../support/fixtures.ts';
import { busiestSecond } from '../support/load.ts';
import { holdLocks } from '../support/locks.ts';

describe.concurrent('payments', () => {
  test('whose workers are killed before, during and after the sale each make one sale', async ({
    startLive,
    onTestFinished,
  }) => {
    const fleet = await startLive({
      apart: TWO_PAYMENT_WORKERS,
      env: { CIELO_TIMEOUT: '5s', PAYMENT_DEADLINE: '5m' },
    });
    const { cielo } = fleet;
    // A question that is put while a sale is out would confirm it before the kill.
    cielo.queryFaults.always({ answer: { status: 503 } });
    const [arrives, answers] = [latch(), latch()];
    cielo.saleFaults.plan('during', { before: arrives.opened });
    cielo.saleFaults.plan('after', { after: answers.opened });
    const [during, after] = [await fleet.pay('during'), await fleet.pay('after')];
    await eventually(() => cielo.calls.length === 2);

    // With the table locked, one worker holds an answer that it cannot record, and one a job that it cannot claim.
    await fleet.ctx.queues.authorize.pause();
    const before = await fleet.pay('before');
    const free = await holdLocks({ onTestFinished }, fleet, 'lock table payments in exclusive mode');
    answers.open();
    await fleet.ctx.queues.authorize.resume();
    const waiting = "pg_stat_activity where wait_event = 'relation' and datname = current_database()";
    await eventually(async () => (await fleet.sql(`select from ${waiting}`)).length >= 2);
    await Promise.all(fleet.processes.map(({ kill }) => kill()));
    // Postgres would finish a statement that was sent alone, though its sender has died.
    await fleet.sql(`select pg_terminate_backend(pid, 5000) from ${waiting}`);
    cielo.queryFaults.always();
    await free();
    arrives.open();

    await fleet.runRoles(['payments']);
    const ended = await Promise.all(
      [before, during, after].map((payment) => fleet.paymentReaches(payment, 'confirmed')),
    );
    expect(ended.map((payment) => pathOf(payment).includes('ambiguous'))).toEqual([false, true, true]);
    expect(cielo.calls.filter(({ kind }) => kind === 'sale')).toHaveLength(3);
  });

  test('whose confirmations land as the deadline passes are each won whole by one of the two', async ({
    startLive,
  }) => {
    let skipped = 0;
    const fleet = await startLive({
      now: () => new Date(Date.now() + skipped),
      env: { CIELO_TIMEOUT: '60s', PAYMENT_DEADLINE: '50s' },
    });
    const { cielo } = fleet;
    await Promise.all([fleet.stock('KIT', 12), fleet.runRoles(['payments'])]);
    const answers = times(12, latch);
    // A query would confirm a sale whose answer is three seconds late.
    cielo.queryFaults.always({ answer: { status: 503 } });
    cielo.saleFaults.plan(null, ...answers.map(({ opened }) => ({ after: opened })));
    await Promise.all(times(12, () => fleet.pay('approved', { items: [{ sku: 'KIT', quantity: 1 }] })));
    await eventually(() => cielo.sales.length === 12);

    answers[0].open();
    await fleet.countReaches('payments', 'confirmed', 1);
    for (const answer of answers.slice(1, 11)) answer.open();
    await eventually(async () => (await fleet.stock('KIT')).onHand < 11);
    skipped = 50_000;
    await keepDeadlines(fleet.ctx);
    answers[11].open();
    cielo.queryFaults.always();

    const { total: confirmed } = await fleet.get('/v1/payments?state=confirmed');
    await fleet.countReaches('payments', 'refunded', 12 - confirmed);
    expect([confirmed < 12, cielo.standing().length]).toEqual([true, confirmed]);
    expect(await fleet.stock('KIT')).toMatchObject({ onHand: 12 - confirmed, reserved: 0 });
  });

  test('that cannot reach the acquirer are sent when it is back, or else declined', async ({ start }) => {
    const fleet = await start({
      env: { PAYMENT_DEADLINE: '2m', CIELO_TIMEOUT: '2m' },
    });
    await fleet.cielo.api.stop();
    async function payInVain() {
      const payment = await fleet.pay('approved');
      await fleet.until(async () =>
        (await fleet.payment(payment)).history.some(({ cause }) => cause === 'never-left'),
      );
      return payment;
    }

    const late = await payInVain();
    await fleet.skip(60_000);
    expect((await fleet.paymentReaches(late, 'declined')).reason).toBe('not-sent');
    const waiting = await payInVain();
    await fleet.cielo.api.start();
    await fleet.paymentReaches(waiting, 'confirmed');
    expect([fleet.cielo.sales.length, await fleet.openCases()]).toEqual([1, []]);
  });

  test('are not declined by a query URL that finds nothing at all', async ({ start }) => {
    const fleet = await start({
      env: ({ cielo }) => ({
        CIELO_QUERY_URL: cielo.api.url,
        INQUIRY_GRACE: '600ms',
        PAYMENT_DEADLINE: '5s',
      }),
    });
    await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
    fleet.cielo.saleFaults.always(RESET_AFTER);
    expect(pathOf(await fleet.paymentReaches(await fleet.pay('approved'), 'escalated'))).not.toContain(
      'declined',
    );
  });

  test('in a burst, with queries down, are escalated under few alerts, then refunded within the limit', async ({
    startLive,
  }) => {
    const fleet = await startLive({
      apart: TWO_PAYMENT_WORKERS,
      // With a short timeout, a cold worker's first sales may be too late to leave, which rightly slows the rest.
      env: { PAYMENT_DEADLINE: '16s', CIELO_TIMEOUT: '8s', CIELO_QUERY_RATE_LIMIT: '40' },
    });
    const { cielo } = fleet;
    cielo.queryLimit = 40;
    cielo.saleFaults.always({ answer: { status: 502 }, takesEffect: true });
    cielo.queryFaults.always({ answer: { status: 503 } });
    await Promise.all(times(40, () => fleet.pay('approved')));
    await fleet.countReaches('payments', 'escalated', 40);
    // Every job is lost at one instant, and the limiter's slots stay.
    await fleet.ctx.redis.eval(
      "for _, key in ipairs(redis.call('KEYS', 'bull:*')) do redis.call('DEL', key) end",
      0,
    );
    cielo.queryFaults.always();

    await fleet.countReaches('payments', 'refunded', 40);
    expect(cielo.standing()).toEqual([]);
    expect(
      busiestSecond(cielo.calls.filter(({ kind }) => kind === 'query').map(({ at }) => at)),
    ).toBeLessThanOrEqual(40);
    expect(fleet.alertsOf('payment-escalated').filter(({ status }) => status === 'open').length).toBeOneOf([
      1, 2, 3, 4, 5, 6, 7,
    ]);
    expect((await fleet.get('/v1/status')).payments).toMatchObject({
      ambiguousOpen: 0,
      ambiguousLastDay: 40,
      autoResolutionRate: 0,
    });
  });
});
