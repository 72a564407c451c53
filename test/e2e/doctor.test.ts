import { describe, expect } from 'vitest';
import { freePort } from '../../sandbox/stores/daemon.ts';
import { newCode, test } from '../support/fixtures.ts';
import { startMailbox } from '../support/mailbox.ts';
import { vigia } from '../support/processes.ts';

async function doctor(env) {
  const { code, stdout } = await vigia(['doctor', '--json'], env);
  const failed = JSON.parse(stdout).checks.filter(({ status }) => status === 'fail');
  return { code, failed: Object.fromEntries(failed.map(({ name, detail }) => [name, detail])) };
}

describe.concurrent('vigia doctor', () => {
  test('passes a healthy fleet, and changes nothing', async ({ startLive, onTestFinished }) => {
    const mailbox = await startMailbox({ onTestFinished });
    const fleet = await startLive({ env: mailbox.settings });
    const code = newCode();
    await fleet.pied.save(code);
    await fleet.pied.pay(code);
    await fleet.orderReaches(code, 'delivered');
    expect(JSON.parse((await fleet.vigia('status', '--json')).stdout).orders.delivered).toBe(1);
    await fleet.stopRoles();
    await fleet.ctx.redis.flushall();

    expect(await doctor(fleet.env)).toEqual({ code: 0, failed: {} });
    expect([
      await fleet.ctx.redis.dbsize(),
      fleet.erp.ledger.length,
      fleet.alerts.received,
      mailbox.messages,
    ]).toEqual([0, 1, [], []]);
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
