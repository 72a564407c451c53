import { describe, expect } from 'vitest';
import { freePort } from '../../sandbox/stores/daemon.ts';
import { storeChecks } from '../../src/health/doctor/stores.ts';
import { KEYS } from '../../src/platform/journal/keys.ts';
import { HOUR } from '../../src/platform/time.ts';
import { finding } from '../support/deployments.ts';
import { newCode, test } from '../support/fixtures.ts';
import { startMailbox } from '../support/mailbox.ts';
import { vigia } from '../support/processes.ts';

async function doctor(env) {
  const { code, stdout } = await vigia(['doctor', '--json'], env);
  const failed = JSON.parse(stdout).checks.filter(({ status }) => status === 'fail');
  return { code, failed: Object.fromEntries(failed.map(({ name, detail }) => [name, detail])) };
}

describe.concurrent('vigia doctor', () => {
  test('passes a healthy fleet, and changes nothing', async ({ start, onTestFinished }) => {
    const mailbox = await startMailbox({ onTestFinished });
    // With no self-watch, which would begin a journal in the emptied Redis.
    const fleet = await start({ env: mailbox.settings });
    const code = newCode();
    await fleet.pied.save(code);
    await fleet.pied.pay(code);
    await fleet.orderReaches(code, 'delivered');
    expect(JSON.parse((await fleet.vigia('status', '--json')).stdout).orders.delivered).toBe(1);
    await fleet.stopRoles();
    await fleet.ctx.redis.flushall();

    expect(await doctor(fleet.env)).toEqual({ code: 0, failed: {} });
    expect([
      // Its calls count against the rate limits.
      (await fleet.ctx.redis.keys('*')).filter((key) => !key.startsWith('vigia:limit:')),
      fleet.erp.ledger.length,
      fleet.alerts.received,
      mailbox.messages,
    ]).toEqual([[], 1, [], []]);
  });

  test("keeps to PIED's pause after a 429, and takes a slot under CIELO_QUERY_RATE_LIMIT", async ({
    startLive,
  }) => {
    const fleet = await startLive({ env: { CIELO_QUERY_RATE_LIMIT: '1' } });
    await fleet.stopRoles();
    Object.assign(fleet.pied.meter, { requestsAnHour: 0, sendsRetryAfter: true });
    await fleet.ctx.redis.del('vigia:limit:cielo-query');

    await finding('PIED API', fleet.env);
    expect(await finding('PIED API', fleet.env)).toMatchObject({
      status: 'warn',
      detail: expect.stringContaining('was not tried'),
    });
    expect([fleet.pied.meter.refusals, await fleet.ctx.redis.zcard('vigia:limit:cielo-query')]).toEqual([
      1, 1,
    ]);
  });

  test('says how far back the journal reaches, as status and the home page do, and warns under 26 hours', async ({
    start,
  }) => {
    const fleet = await start();
    const check = () => storeChecks.Journal(fleet.ctx);
    const home = async () => (await fleet.request('GET', '/console')).text;
    expect([await check(), (await fleet.get('/v1/status')).journal, await home()]).toMatchObject([
      { status: 'warn', detail: expect.stringContaining('has not begun') },
      { since: null },
      expect.stringContaining('has not begun'),
    ]);

    for (const [hours, status] of [
      [25, 'warn'],
      [27, 'ok'],
    ]) {
      const since = new Date(Date.now() - hours * HOUR);
      await fleet.ctx.redis.del(KEYS.loose);
      const place = await fleet.ctx.redis.xadd(KEYS.loose, `${since.getTime()}-0`, '', '');
      await fleet.ctx.redis.hset(KEYS.facts, { since: place });
      expect([await check(), (await fleet.get('/v1/status')).journal, await home()]).toMatchObject([
        { status, detail: expect.stringContaining(`reaches back ${hours} hours`) },
        { since: since.toISOString() },
        expect.stringContaining('The journal reaches back to'),
      ]);
    }
  });

  test('says that the mail server refused STARTTLS, and what to do', async ({
    startLive,
    onTestFinished,
  }) => {
    const { settings } = await startMailbox({ onTestFinished });
    const fleet = await startLive();
    const ALERT_SMTP_URL = `${settings.ALERT_SMTP_URL}?requireTLS=true`;
    expect(await doctor({ ...fleet.env, ...settings, ALERT_SMTP_URL })).toEqual({
      code: 1,
      failed: { 'Alert e-mail': expect.stringMatching(/refused STARTTLS.*smtps:.*requireTLS=false/) },
    });
  });

  test('names each thing that is wrong', async ({ startLive }) => {
    const fleet = await startLive();
    await fleet.ctx.redis.config('SET', 'maxmemory-policy', 'allkeys-lru');
    fleet.erp.lookups.always({ answer: { status: 200, body: [] } });
    const DATABASE_URL = `postgres://127.0.0.1:${await freePort()}/none`;
    expect(
      await doctor({ ...fleet.env, DATABASE_URL, PIED_API_TOKEN: 'wrong', ALERT_WEBHOOK_URL: '' }),
    ).toEqual({
      code: 1,
      failed: {
        Postgres: expect.stringContaining('ECONNREFUSED'),
        'Redis eviction': expect.stringContaining('allkeys-lru'),
        Alerts: expect.stringContaining('no channel'),
        'PIED API': expect.stringContaining('PIED_API_TOKEN'),
        'ERP lookup': expect.stringContaining('does not exist'),
      },
    });
  });
});
