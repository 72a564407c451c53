import { Webhook } from 'standardwebhooks';
import { describe, expect } from 'vitest';
import { startListener } from '../../sandbox/listener.ts';
import { test, times } from '../support/fixtures.ts';
import { startMailbox } from '../support/mailbox.ts';

/** Notes when each request arrives, and gives the first this fault. */
function arrivalsAt({ clock }, listener, first) {
  const arrivals = [];
  listener.faults.always(() => (arrivals.push(clock.time()) === 1 ? first : undefined));
  return arrivals;
}

const SLOW_DOWN = { answer: { status: 429, headers: { 'retry-after': '3' } } };

describe('the shop', () => {
  test('that answers 429 gets no event at all until its Retry-After has passed', async ({ start }) => {
    const fleet = await start();
    const arrivals = arrivalsAt(fleet, fleet.shop, SLOW_DOWN);
    await fleet.pay('approved');
    await fleet.until(
      async () => (await fleet.sql('select from outbox where last_error is not null')).length > 0,
    );
    await fleet.pay('approved');
    await fleet.until(() => fleet.shop.received.length === 2);
    expect(arrivals[1] - arrivals[0]).toBeGreaterThanOrEqual(3000);
  });

  test('that answers 410 gets no more events, under a case, until that is closed', async ({ start }) => {
    const fleet = await start();
    const arrivals = arrivalsAt(fleet, fleet.shop, { answer: { status: 410 } });
    await fleet.pay('approved');
    const { id, happened } = await fleet.caseOpens('shop-unreachable');
    await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
    await fleet.drain();
    expect([arrivals.length, happened]).toEqual([1, expect.stringContaining('gone')]);
    await fleet.post(`/v1/cases/${id}/close`);
    await fleet.until(() => expect(fleet.shop.received).toHaveLength(2));
  });

  test('that takes 12 seconds gets its event once', async ({ start }) => {
    const fleet = await start();
    const arrivals = arrivalsAt(fleet, fleet.shop, { after: 12_000 });
    await fleet.pay('approved');
    await fleet.until(
      async () =>
        (await fleet.sql("select from outbox where channel = 'shop' and sent_at is not null")).length > 0,
    );
    expect(arrivals).toHaveLength(1);
  });

  test('may hold either token and either signing secret while they are rotated', async ({ start }) => {
    const secrets = ['the old one', 'the new one'].map((secret) => `whsec_${btoa(secret)}`);
    const fleet = await start({
      env: { API_TOKEN: 'sandbox-shop,new', SHOP_WEBHOOK_SECRET: secrets.join(', ') },
    });
    const statusWith = async (token) =>
      (await fleet.asShop('GET', '/v1/stock/X', undefined, { authorization: `Bearer ${token}` })).status;
    expect(await Promise.all(['sandbox-shop', 'new', 'sandbox-shop,new', 'other'].map(statusWith))).toEqual([
      404, 404, 401, 401,
    ]);
    await fleet.pay('approved');
    const [{ body, headers }] = await fleet.until(
      () => fleet.shop.received.length > 0 && fleet.shop.received,
    );
    for (const secret of secrets)
      expect(new Webhook(secret).verify(body, headers).type).toBe('payment.confirmed');
  });
});

describe('alerts', () => {
  test('go to Slack one at a time, a second apart, and none until its Retry-After has passed', async ({
    start,
  }) => {
    const fleet = await start();
    await fleet.runRoles(['scheduler']);
    const arrivals = arrivalsAt(fleet, fleet.alerts, SLOW_DOWN);
    await Promise.all([
      fleet.post('/v1/dispatch/hold'),
      ...times(2, (index) => fleet.webhook(`broken ${index}`)),
    ]);
    await fleet.until(() => fleet.alerts.received.length === 3);
    const gaps = arrivals.slice(1).map((at, index) => at - arrivals[index]);
    expect([gaps[0] >= 3000, Math.min(...gaps) >= 1000]).toEqual([true, true]);
  });

  test('about payments go to their own recipients, and a test alert goes to all', async ({
    start,
    onTestFinished,
  }) => {
    const [mailbox, finance] = [
      await startMailbox({ onTestFinished }),
      await startListener(() => new Date()),
    ];
    onTestFinished(finance.stop);
    const own = { PAYMENT_ALERT_WEBHOOK_URL: finance.url, PAYMENT_ALERT_EMAIL_TO: 'cards@example.com' };
    const fleet = await start({ env: { ...mailbox.settings, ...own, CIELO_MERCHANT_KEY: 'wrong' } });
    await Promise.all([fleet.post('/v1/dispatch/hold'), fleet.pay('approved')]);
    const kindsAt = ({ received }) => received.map(({ json }) => json.kind);
    await fleet.until(() =>
      expect([kindsAt(fleet.alerts), kindsAt(finance), mailbox.messages.length]).toEqual([
        ['dispatch-held'],
        ['acquirer-unreachable'],
        2,
      ]),
    );
    expect(mailbox.messages.find(({ raw }) => raw.includes('acquirer')).to).toEqual(['cards@example.com']);

    await fleet.vigia('doctor', '--test-alert');
    expect([kindsAt(fleet.alerts).at(-1), kindsAt(finance).at(-1), mailbox.messages.length]).toEqual([
      'test',
      'test',
      4,
    ]);
  });

  test('that a channel refuses fail the test alert', async ({ start }) => {
    const fleet = await start();
    fleet.alerts.faults.always({ answer: { status: 404 } });
    const { code, stdout } = await fleet.vigia('doctor', '--test-alert');
    expect([code, stdout]).toEqual([1, expect.stringMatching(/fail +Test: alert-webhook +HTTP 404/)]);
  });

  test('that were sent long ago are deleted, however many, and an unsent one is kept', async ({ start }) => {
    const fleet = await start({ without: ['scheduler'] });
    await fleet.sql(`
      insert into outbox (channel, topic, payload, created_at, sent_at, due_at)
      select 'old', '', '{}', '2020-01-01', case when n > 1 then timestamptz '2020-01-01' end, case when n = 1 then timestamptz '2999-01-01' end
      from generate_series(1, 12000) as n`);
    await fleet.runRoles(['scheduler']);
    await fleet.until(async () =>
      expect(await fleet.sql("select sent_at from outbox where channel = 'old'")).toEqual([
        { sent_at: null },
      ]),
    );
  });
});
