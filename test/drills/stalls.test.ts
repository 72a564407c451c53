import { Queue } from 'bullmq';
import { describe, expect } from 'vitest';
import { reconcileCases } from '../../src/cases/reconcile.ts';
import { fleetMonitor } from '../../src/health/fleet/monitor.ts';
import { SECOND } from '../../src/platform/time.ts';
import { eventually, latch } from '../support/eventually.ts';
import { newCode, test } from '../support/fixtures.ts';

const statusesOf = (fleet) => fleet.alertsOf('fleet-stalled').map(({ status }) => status);
const stallsOf = async (fleet) => (await fleet.openCases()).filter(({ kind }) => kind === 'fleet-stalled');

/** A stall shows as nothing happening, so this waits until web has looked that many more times. */
async function beatsPass(fleet, beats) {
  const seen = new Set();
  await eventually(async () => {
    const [web] = await fleet.sql("select seen_at::text from processes where roles = '{web}'");
    return seen.add(web.seen_at).size > beats;
  });
}

describe.concurrent('an order', () => {
  test('that a dead worker, Redis and a paused queue hold in turn alerts, though no one fault lasts long enough', async ({
    startLive,
  }) => {
    const fleet = await startLive({ without: ['dispatch'], env: { FLEET_STALLED_AFTER: '8s' } });
    const stopWorker = await fleet.runRoles(['dispatch']);
    await beatsPass(fleet, 1);

    await stopWorker();
    const code = newCode();
    await fleet.pied.pay(code);
    await fleet.orderReaches(code, 'queued');
    await beatsPass(fleet, 3);

    await fleet.ctx.queues.dispatch.pause();
    await fleet.redis.stop();
    await fleet.runRoles(['dispatch']);
    await beatsPass(fleet, 3);

    await fleet.redis.start();
    await beatsPass(fleet, 4);
    await eventually(() => fleet.ctx.queues.dispatch.resume());

    await fleet.orderReaches(code, 'delivered');
    expect(statusesOf(fleet)[0]).toBe('open');
    await eventually(() => expect(statusesOf(fleet)).toEqual(['open', 'closed']));
  });

  test('whose job takes longer than a stall is no stall', async ({ startLive }) => {
    const fleet = await startLive({ env: { FLEET_STALLED_AFTER: '12s', ERP_TIMEOUT: '1m' } });
    const [code, answer] = [newCode(), latch()];
    fleet.erp.lookups.plan(code, { before: answer.opened });
    await fleet.pied.pay(code);
    await fleet.orderReaches(code, 'queued');
    await beatsPass(fleet, 15);
    expect([(await fleet.order(code)).state, await stallsOf(fleet)]).toEqual(['queued', []]);
    answer.open();
  });
});

describe('a worker that is alive and takes no job', () => {
  const wedge = (fleet, role) =>
    fleet.sql(
      `insert into processes (id, roles, release, host, seen_at, clock_skew_ms, dropped_log_lines)
      values (gen_random_uuid(), $1, '0', 'elsewhere', '2999-01-01', 0, 0)`,
      [role],
    );

  async function watchFor(fleet, seconds) {
    for (let second = 0; second < seconds; second++) {
      await fleet.advance(SECOND);
      await reconcileCases(fleet.ctx, [fleetMonitor]);
    }
    return stallsOf(fleet);
  }

  test('is reported when the work is a spooled webhook, which has no row', async ({ start }) => {
    const fleet = await start({ without: ['normalize'] });
    await wedge(fleet, 'normalize');
    await Queue.prototype.add.call(fleet.ctx.queues.spool, 'one', { events: [] });
    expect(await watchFor(fleet, 2)).toEqual([]);
    expect(await watchFor(fleet, 6)).toMatchObject([{ subject: 'queue spool' }]);
  });

  test('is reported once its work may go, and every reader tells of it even when its case is closed', async ({
    start,
  }) => {
    const fleet = await start({ without: ['dispatch'] });
    await wedge(fleet, 'dispatch');
    await fleet.post('/v1/dispatch/hold');
    const code = newCode();
    await fleet.pied.pay(code);
    await fleet.orderReaches(code, 'queued');
    expect(await watchFor(fleet, 8)).toEqual([]);

    await fleet.post('/v1/dispatch/release');
    expect(await watchFor(fleet, 2)).toEqual([]);
    const [stall] = await watchFor(fleet, 4);
    expect(stall).toMatchObject({
      subject: 'queue dispatch',
      happened: expect.stringContaining('not getting done'),
    });

    await fleet.post(`/v1/cases/${stall.id}/close`);
    expect(await watchFor(fleet, 1)).toEqual([]);
    expect((await fleet.get('/v1/status')).troubles).toEqual([
      { kind: 'fleet-stalled', subject: 'queue dispatch' },
    ]);
    const { text } = await fleet.request('GET', '/metrics');
    expect(text).toContain('vigia_troubles{kind="fleet-stalled"} 1');
    expect(text).toMatch(/vigia_work_lateness_seconds\{work="send-order"\} 1[45]\b/);

    await fleet.runRoles(['dispatch']);
    await watchFor(fleet, 13);
    expect([statusesOf(fleet), (await fleet.get('/v1/status')).troubles]).toEqual([
      ['open', 'closed', 'closed'],
      [],
    ]);
  });

  test('is reported by the events that wait for it', async ({ start }) => {
    const fleet = await start({ without: ['upsert'] });
    await wedge(fleet, 'upsert');
    await fleet.pied.save(newCode());
    expect(await watchFor(fleet, 8)).toMatchObject([{ subject: 'queue normalize, upsert' }]);
  });

  test('is not blamed for a refund that its breaker has paused', async ({ start }) => {
    const fleet = await start();
    const { id } = await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
    await fleet.sql("update breakers set paused_until = now() + '1 hour' where name = 'voids'");
    await fleet.post(`/v1/payments/${id}/refund`);
    expect([await watchFor(fleet, 8), (await fleet.payment({ id })).state]).toEqual([[], 'refunding']);
  });

  test('has the payments that it never tried reported, until a sale is answered', async ({ start }) => {
    const fleet = await start({ without: ['payments'] });
    await fleet.paymentReaches(await fleet.pay('approved'), 'declined');
    expect((await fleet.caseOpens('acquirer-unreachable', 'cielo')).happened).toContain('nobody is charged');
    await fleet.runRoles(['payments']);
    await fleet.pay('approved');
    await fleet.until(async () => expect(await fleet.openCases('cielo')).toEqual([]));
  });
});
