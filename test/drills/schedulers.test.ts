import { describe, expect } from 'vitest';
import { startListener } from '../../sandbox/listener.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { DAY, HOUR, MINUTE } from '../../src/platform/time.ts';
import { eventually } from '../support/eventually.ts';
import { ago, newCode, test } from '../support/fixtures.ts';

describe('the schedulers', () => {
  test('come back by themselves after FLUSHALL: the poll and the watchdog run again', async ({
    startLive,
    onTestFinished,
  }) => {
    const heartbeat = await startListener(() => new Date());
    onTestFinished(heartbeat.stop);
    const fleet = await startLive({
      env: { PIED_POLL_INTERVAL: '1s', PIED_WATCHDOG_INTERVAL: '300ms', HEARTBEAT_URL: heartbeat.url },
    });
    await fleet.ctx.redis.flushall();
    const [beats, polls] = [heartbeat.received.length, fleet.pied.calls.length];
    await eventually(() => heartbeat.received.length > beats + 6 && fleet.pied.calls.length > polls + 1);
    await fleet.orderReaches(fleet.pied.put(newCode(), PAID).code, 'delivered');
    expect((await fleet.ctx.queues.schedule.getJobSchedulers()).map(({ key }) => key).sort()).toEqual([
      'deadline',
      'poll',
      'sweep',
      'watchdog',
    ]);
  });

  test('neither repeat nor starve the 6-hour poll when restarted again and again', async ({ startLive }) => {
    // From 09:00 in São Paulo, so that the twelve hours hold no morning's proof, which lists PIED's orders too.
    const untilNine = DAY - ((Date.now() - 12 * HOUR) % DAY);
    let skipped = untilNine;
    const env = {
      PIED_WATCHDOG_PROBE_AFTER: '9d',
      PIED_WATCHDOG_LIMITE_MIN_COMERCIAL: '9999',
      SWEEP_INTERVAL: '100ms',
    };
    const fleet = await startLive({ now: () => new Date(Date.now() + skipped), without: ['scheduler'], env });
    const { schedule } = fleet.ctx.queues;
    const minutes = [0, 1, 2, 180, 358, 359, 360, 361, 362, 719, 720, 721];
    for (const minute of minutes) {
      skipped = untilNine + minute * MINUTE;
      await schedule.clean(0, 0, 'completed');
      const stop = await fleet.runRoles(['scheduler']);
      await eventually(async () => (await schedule.getCompleted()).some(({ name }) => name === 'poll'));
      await stop();
      await eventually(
        async () => (await fleet.sql('select from polls where finished_at is null')).length === 0,
      );
    }
    const [first] = fleet.pied.calls;
    expect(fleet.pied.calls.map(({ at }) => Math.round((at - first.at) / MINUTE))).toEqual([0, 360, 720]);
  });

  test('send one alert for one silence, however many run, and one more once an operator closes it', async ({
    start,
  }) => {
    const env = { PIED_WATCHDOG_INTERVAL: '100ms', PIED_WATCHDOG_LIMITE_MIN_COMERCIAL: '0.02' };
    const fleet = await start({ env });
    await Promise.all([fleet.runRoles(['scheduler']), fleet.runRoles(['scheduler'])]);
    const { id, happened } = await fleet.caseOpens('webhook-silence');
    expect(happened).toContain('No webhook has come since Vigia first started');
    await fleet.post(`/v1/cases/${id}/close`);
    const closedAt = fleet.clock.time();
    await fleet.until(
      async () => Date.parse((await fleet.get('/v1/status')).lastWatchdogAt) > closedAt + 500,
    );
    await fleet.until(() => fleet.alertsOf('webhook-silence').length > 2);
    await fleet.drain();
    expect(fleet.alertsOf('webhook-silence').map(({ status }) => status)).toEqual(['open', 'closed', 'open']);
  });

  test('say so when no worker reads the poll', async ({ start }) => {
    const fleet = await start({ without: ['pied'], env: { ORDER_STUCK_AFTER: '200ms' } });
    expect((await fleet.caseOpens('poll-failing')).happened).toContain('No process is running for: pied');
  });

  test('send one digest on the next business morning, and delete only old and finished events', async ({
    start,
  }) => {
    const env = {
      BUSINESS_HOURS: '08:00-18:00',
      INBOX_RETENTION: '2d',
      PIED_API_TOKEN: '',
      PIED_WATCHDOG_INTERVAL: '1d',
      PIED_WATCHDOG_LIMITE_MIN_COMERCIAL: '9999',
      PIED_WATCHDOG_LIMITE_HORAS: '999',
    };
    const fleet = await start({ env });
    const code = newCode();
    await fleet.webhook('unreadable');
    await fleet.pied.pay(code, { orderCreated: ago(HOUR) });
    await fleet.webhook('{"event":"the last one"}');
    await fleet.caseOpens('order-stranded', code);
    await fleet.until(
      async () => (await fleet.sql("select from scheduled_tasks where name = 'digest'")).length === 1,
    );

    await fleet.skip(3 * DAY);
    await fleet.until(async () => {
      const kept = await fleet.sql(
        "select convert_from(body, 'UTF8') as body from inbox order by received_at",
      );
      // The last webhook is only a sign of life, so it has no body.
      expect(kept.map(({ body }) => body)).toEqual(['unreadable', '']);
    });
    await fleet.until(() => fleet.alertsOf('digest').length > 0);
    await fleet.drain();
    expect(fleet.alertsOf('digest')).toMatchObject([
      { text: expect.stringMatching(new RegExp(`Paid order not sent \\(1, .*${code}\nUnreadable event`)) },
    ]);
    expect((await fleet.order(code)).paid).toBe(true);
  });
});
