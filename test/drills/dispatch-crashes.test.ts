import pg from 'pg';
import { describe, expect } from 'vitest';
import { eventually, latch } from '../support/eventually.ts';
import { newCode, TWO_DISPATCHERS, test } from '../support/fixtures.ts';

/** Pays an order, and resolves once the ERP has inserted it and is holding its answer back. */
async function callInFlight(fleet) {
  const code = newCode();
  const answer = latch();
  fleet.erp.inserts.plan(code, { after: answer.opened });
  await fleet.pied.pay(code);
  await eventually(() => fleet.erp.entriesOf(code).length === 1);
  return { code, answer: answer.open };
}

const signalAll = ({ processes }, signal) => processes.map((worker) => worker.signal(signal));

describe.concurrent('with two dispatch processes', () => {
  test("a call that outlasts its job's lock is made once, however many jobs name the order", async ({
    startLive,
  }) => {
    const fleet = await startLive({
      apart: TWO_DISPATCHERS,
      env: { ERP_TIMEOUT: '30s', ERP_LOOKUP_URL: '' },
    });
    const { code, answer } = await callInFlight(fleet);
    const { dispatch, 'erp-inquire': inquire } = fleet.ctx.queues;
    const [job] = await dispatch.getActive();
    await eventually(async () => {
      await fleet.ctx.redis.del(dispatch.toKey(`${job.id}:lock`));
      return (await dispatch.getJob(job.id)).attemptsStarted > 1;
    });
    await Promise.all([dispatch.add('again', { code }), inquire.add('again', { code })]);
    await fleet.idle();
    expect((await fleet.post(`/v1/orders/${code}/mark-entered`)).status).toBe(409);

    answer();
    await fleet.orderReaches(code, 'delivered');
    expect([fleet.erp.calls.length, await fleet.statesOf(code)]).toEqual([
      1,
      ['captured', 'queued', 'sending', 'delivered'],
    ]);
  });

  test('SIGTERM twice lets the call in flight finish', async ({ startLive }) => {
    const fleet = await startLive({ apart: TWO_DISPATCHERS, env: { ERP_TIMEOUT: '20s' } });
    const { code, answer } = await callInFlight(fleet);
    signalAll(fleet, 'SIGTERM');
    await Promise.all(fleet.processes.map((worker) => worker.printed(/stopping/)));
    signalAll(fleet, 'SIGTERM');
    await Promise.race(fleet.processes.map(({ exited }) => exited));

    answer();
    expect(await Promise.all(fleet.processes.map(({ exited }) => exited))).toEqual([0, 0]);
    expect(await fleet.statesOf(code)).toEqual(['captured', 'queued', 'sending', 'delivered']);
  });
});

describe.concurrent('with a dispatch process', () => {
  test('SIGKILL makes the call in flight ambiguous, and it is found', async ({ startLive }) => {
    const fleet = await startLive({ apart: ['dispatch'], env: { ERP_TIMEOUT: '4s' } });
    const { code } = await callInFlight(fleet);
    signalAll(fleet, 'SIGKILL');
    await fleet.runRoles(['dispatch']);
    const { history } = await fleet.orderReaches(code, 'delivered');
    expect([history.slice(-2).map(({ cause }) => cause), fleet.erp.ledger.length]).toEqual([
      ['worker-lost', 'found'],
      1,
    ]);
  });

  test('a worker frozen past its deadline never sends its request', async ({ startLive }) => {
    const fleet = await startLive({ apart: ['dispatch'], env: { ERP_TIMEOUT: '4s' } });
    const first = newCode();
    await fleet.pied.pay(first);
    await fleet.orderReaches(first, 'delivered');

    // A lock that the test holds stops the "sending" commit at its last step, after the deadline has started.
    await fleet.sql(`
      create function stall() returns trigger language plpgsql as 'begin perform pg_advisory_xact_lock(7); return null; end';
      create constraint trigger stall after update on orders initially deferred
        for each row when (new.state = 'sending') execute function stall()`);
    const holder = new pg.Client(fleet.env.DATABASE_URL);
    await holder.connect();
    await holder.query('select pg_advisory_lock(7)');
    const code = newCode();
    await fleet.pied.pay(code);
    await eventually(
      async () =>
        (
          await fleet.sql(
            "select from pg_stat_activity where wait_event = 'advisory' and datname = current_database()",
          )
        ).length === 1,
    );
    signalAll(fleet, 'SIGSTOP');
    await holder.end();

    // Meanwhile another worker finds the call abandoned, proves it absent and sends the order.
    await fleet.runRoles(['dispatch']);
    await fleet.orderReaches(code, 'delivered');
    signalAll(fleet, 'SIGCONT');
    signalAll(fleet, 'SIGTERM');
    await Promise.all(fleet.processes.map(({ exited }) => exited));
    expect(await fleet.statesOf(code)).toContain('ambiguous');
    expect(fleet.erp.entriesOf(code)).toHaveLength(1);
  });

  test('a success that its frozen worker reads too late is still a delivery', async ({ startLive }) => {
    const fleet = await startLive({ apart: ['dispatch'], env: { ERP_TIMEOUT: '3s', ERP_LOOKUP_URL: '' } });
    const { code, answer } = await callInFlight(fleet);
    signalAll(fleet, 'SIGSTOP');
    answer();
    await fleet.runRoles(['dispatch']);
    await fleet.caseOpens('order-escalated', code);

    signalAll(fleet, 'SIGCONT');
    const { history } = await fleet.orderReaches(code, 'delivered');
    expect([history.at(-1).cause, await fleet.openCases(code)]).toEqual(['late-delivery', []]);
  });

  test('a success that is read after an operator had the order sent again opens a case', async ({
    startLive,
  }) => {
    const fleet = await startLive({ apart: ['dispatch'], env: { ERP_TIMEOUT: '3s', ERP_LOOKUP_URL: '' } });
    const { code, answer } = await callInFlight(fleet);
    signalAll(fleet, 'SIGSTOP');
    answer();
    await fleet.runRoles(['dispatch']);
    await fleet.orderReaches(code, 'escalated');
    await fleet.post(`/v1/orders/${code}/enqueue`);
    await fleet.orderReaches(code, 'delivered');

    signalAll(fleet, 'SIGCONT');
    expect((await fleet.caseOpens('order-duplicate', code)).happened).toContain(
      fleet.erp.entriesOf(code)[0].requestId,
    );
  });

  test('FLUSHALL loses neither a waiting retry nor a stored webhook, and the sweep comes back', async ({
    startLive,
  }) => {
    const fleet = await startLive({ apart: ['dispatch'], without: ['normalize'] });
    const stopNormalize = await fleet.runRoles(['normalize']);
    const [retried, stored] = [newCode(), newCode()];
    fleet.erp.inserts.plan(retried, { answer: { status: 429, headers: { 'retry-after': '3' } } });
    await fleet.pied.pay(retried);
    await eventually(async () => (await fleet.order(retried)).lastAnswer === 'HTTP 429');
    await stopNormalize();
    await fleet.pied.pay(stored);
    await eventually(async () => (await fleet.ctx.queues.normalize.count()) > 0);

    await fleet.ctx.redis.flushall();
    await fleet.runRoles(['normalize']);
    await Promise.all([retried, stored].map((code) => fleet.orderReaches(code, 'delivered')));
    expect(fleet.erp.ledger).toHaveLength(2);
  });
});
