import { describe, expect } from 'vitest';
import { watchForOutage } from '../../src/health/fleet/postgres-outage.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../src/platform/time.ts';
import { SERVICE_NAMES, startService, TOKEN } from '../support/alert-services.ts';
import { newCode, test, times } from '../support/fixtures.ts';
import { startMailbox } from '../support/mailbox.ts';

const HELD = 'Dispatch is on hold';
const FAILING = 'A channel is not taking alerts';

const setTo = (...services) => ({ ALERT_WEBHOOK_URL: services.map(({ url }) => url).join() });
const startServices = (onTestFinished, ...names) =>
  Promise.all(names.map((name) => startService({ onTestFinished }, name)));
const allSent = (fleet) =>
  fleet.until(async () =>
    expect(await fleet.sql('select channel from outbox where due_at is not null')).toEqual([]),
  );

async function changeSettings(fleet, env) {
  await fleet.stopRoles();
  await fleet.runRoles(['scheduler'], env);
}

test('every service gets its alerts at its own pace, and the test alert too', async ({
  start,
  onTestFinished,
}) => {
  const services = await startServices(onTestFinished, ...SERVICE_NAMES);
  const fleet = await start({ env: setTo(...services) });
  for (const service of services) service.clock = fleet.clock;
  for (const action of ['hold', 'release']) await fleet.post(`/v1/dispatch/${action}`);
  await allSent(fleet);

  for (const service of services) service.clock = undefined;
  const { stdout } = await fleet.vigia('doctor', '--test-alert');
  expect(stdout.match(/^ok +(Test: alert-\w+-\w{8} +was taken|Alert webhook #\d)/gm)).toHaveLength(12);
  const pager = services.pop();
  for (const service of services)
    expect([service.titles(), service.refusals]).toEqual([[HELD, `Closed: ${HELD}`, 'Test alert'], []]);
  expect([pager.titles(), pager.refusals, pager.pages.size]).toEqual([[HELD, 'Test alert'], [], 0]);
});

test('a channel that keeps failing opens a case that the others hear of, and its token shows nowhere', async ({
  start,
  onTestFinished,
}) => {
  const [dead, well] = await startServices(onTestFinished, 'telegram', 'slack');
  const fleet = await start({ env: setTo(dead, well) });
  dead.answer = { status: 404, body: { ok: false, description: `No bot123456:${TOKEN}` } };
  await fleet.post('/v1/dispatch/hold');
  const { happened } = await fleet.caseOpens('alerts-failing');
  expect(happened).toMatch(/alert-telegram-\w{8} \(ALERT_WEBHOOK_URL #1\).*HTTP 404 No/);
  await fleet.until(() => expect(well.titles()).toEqual([HELD, FAILING]));

  const home = (await fleet.request('GET', '/console')).text;
  expect(home).toMatch(/role="alert">The channel alert-telegram-\w{8} is not taking alerts/);
  const stored = JSON.stringify([await fleet.sql('table outbox'), await fleet.sql('table cases')]);
  expect([home, stored, fleet.logs()].join()).not.toContain(TOKEN);

  dead.answer = undefined;
  await fleet.until(() => expect(well.titles()).toEqual([HELD, FAILING, `Resolved: ${FAILING}`]), 2 * MINUTE);
  expect(dead.titles()).toEqual([HELD]);
});

describe('alerts that wait for a channel that was removed', () => {
  test('go to a new channel in order, and not again to one that had them', async ({
    start,
    onTestFinished,
  }) => {
    const [dead, kept, added, pager] = await startServices(
      onTestFinished,
      'slack',
      'discord',
      'gchat',
      'pagerduty',
    );
    const fleet = await start({ env: setTo(dead, kept) });
    dead.answer = dead.gone;
    for (const action of ['hold', 'release']) await fleet.post(`/v1/dispatch/${action}`);
    await fleet.until(() => kept.shown.length === 2);
    await changeSettings(fleet, setTo(added, pager, kept));
    await allSent(fleet);
    const both = [HELD, `Closed: ${HELD}`];
    expect([added.titles(), kept.titles(), pager.titles(), await fleet.openCases()]).toEqual([
      both,
      both,
      [],
      [],
    ]);
  });

  test('open no page that nothing would resolve', async ({ start, onTestFinished }) => {
    const [pager] = await startServices(onTestFinished, 'pagerduty');
    const fleet = await start({ env: setTo(pager) });
    const since = fleet.now().toISOString();
    const cases = {
      'fleet-stalled': ['upsert', { cause: 'roles', names: ['upsert'], since }],
      'alerts-failing': [fleet.ctx.settings.alertRoutes[0].name, { since }],
    };
    await fleet.stopRoles();
    for (const [kind, [subject, details]] of Object.entries(cases)) {
      await fleet.sql(
        'insert into cases (kind, subject, details, opened_at) values ($1, $2, $3, now())',
        kind,
        subject,
        JSON.stringify(details),
      );
      await fleet.sql(
        "insert into outbox (channel, topic, payload, created_at, due_at) values ('alert-webhook', $1, $2, '2020-01-01', '2020-01-01')",
        kind,
        JSON.stringify({ kind, subject, status: 'open', title: 'In the words of 0.2.0', lines: [] }),
      );
    }
    await fleet.runRoles(['scheduler']);
    await allSent(fleet);
    expect([...pager.pages]).toEqual([
      ['vigia:fleet-stalled:roles', expect.objectContaining({ severity: 'critical' })],
    ]);
  });

  test('are dropped under a case if no channel is left', async ({ start }) => {
    const fleet = await start();
    fleet.alerts.faults.always({ answer: { status: 500 } });
    await fleet.post('/v1/dispatch/hold');
    await changeSettings(fleet, { ALERT_WEBHOOK_URL: '' });
    expect((await fleet.caseOpens('alerts-dropped')).happened).toContain('were dropped: 1.');
    await allSent(fleet);
  });
});

test('a recipient whom the mail server refuses is logged and fails the test alert, and the other gets one mail', async ({
  start,
  onTestFinished,
}) => {
  const mailbox = await startMailbox({ onTestFinished }, { refuses: 'finance@example.com' });
  const fleet = await start({ env: mailbox.settings });
  await fleet.post('/v1/dispatch/hold');
  await fleet.until(() => expect(fleet.logs()).toMatch(/"level":"error".*refused finance@example.com \(550/));
  await allSent(fleet);
  expect(mailbox.messages.map(({ to }) => to)).toEqual([['ops@example.com']]);
  const { code, stdout } = await fleet.vigia('doctor', '--test-alert');
  expect([code, stdout]).toEqual([1, expect.stringMatching(/fail +Test: alert-email .*refused finance@/)]);
});

test('PagerDuty has one page for each open case, through a flood, a case that gives way and a digest', async ({
  start,
  onTestFinished,
}) => {
  const [pager] = await startServices(onTestFinished, 'pagerduty');
  const fleet = await start({ env: ({ alerts }) => ({ ...setTo(pager, alerts), ORDER_STUCK_AFTER: '2s' }) });
  async function pagesBecome(kinds) {
    await fleet.until(async () => expect((await fleet.openCases()).map(({ kind }) => kind)).toEqual(kinds));
    await allSent(fleet);
    const keys = (await fleet.openCases()).map(({ kind, subject }) => `vigia:${kind}:${subject}`);
    expect(new Set(pager.pages.keys())).toEqual(new Set(keys));
  }

  await Promise.all(times(8, (index) => fleet.webhook(`broken ${index}`)));
  await pagesBecome(times(8, () => 'event-unreadable'));
  for (const { id } of await fleet.openCases()) await fleet.post(`/v1/cases/${id}/close`);
  await pagesBecome([]);

  const code = newCode();
  fleet.erp.inserts.always({ answer: { status: 429 } });
  await fleet.pied.pay(code);
  await pagesBecome(['order-stuck']);
  fleet.erp.inserts.always({ answer: { status: 422 } });
  await pagesBecome(['order-rejected']);
  expect(fleet.alertsOf('order-stuck').map(({ status }) => status)).toEqual(['open']);

  const calls = pager.calls;
  await fleet.sql("update scheduled_tasks set due_at = now() where name = 'digest'");
  await fleet.until(() => fleet.alertsOf('digest').length > 0);
  expect([pager.calls, pager.refusals]).toEqual([calls, []]);
});

test('a grave case alerts again while it is open, and reminders do not pile up for a channel that is down', async ({
  start,
}) => {
  const fleet = await start({ env: { ALERT_REMIND_AFTER: '1h', SWEEP_INTERVAL: '10m' } });
  const titles = () => fleet.alertsOf('acquirer-unreachable').map(({ text }) => text.split(/:|\n/)[0]);
  fleet.cielo.saleFaults.always({ answer: { status: 401 } });
  await Promise.all([fleet.pay('approved'), fleet.webhook('broken')]);
  await fleet.caseOpens('acquirer-unreachable');
  const after = async (ms) => {
    await fleet.skip(ms);
    await fleet.drain();
    await fleet.advance(3 * SECOND);
    return titles().slice(1);
  };
  expect(await after(HOUR - MINUTE)).toEqual([]);
  expect(await after(MINUTE)).toEqual(['Still open']);
  expect(await after(HOUR / 2)).toEqual(['Still open']);

  fleet.alerts.faults.always({ answer: { status: 500 } });
  for (const _ of times(3, String)) await after(HOUR);
  fleet.alerts.faults.always();
  fleet.cielo.saleFaults.always();
  await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
  await after(DAY / 4);
  expect([await after(HOUR), fleet.alertsOf('event-unreadable').length]).toEqual([
    ['Still open', 'Still open', 'Resolved'],
    1,
  ]);
});

test('an outage that begins after a calm case was closed by hand alerts at once', async ({ start }) => {
  const fleet = await start({
    env: { SWEEP_INTERVAL: '10s', INQUIRY_GRACE: '5m', ORDER_STUCK_AFTER: '15m' },
  });
  const kind = 'acquirer-unreachable';
  async function outage() {
    fleet.cielo.saleFaults.plan(null, { answer: { status: 401 } });
    await fleet.pay('approved');
    return fleet.caseOpens(kind);
  }
  const { id } = await outage();
  await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
  await fleet.until(async () => (await fleet.openCases())[0].calmSince !== null, 2 * MINUTE);
  await fleet.post(`/v1/cases/${id}/close`);
  await fleet.skip(SECOND);
  await outage();
  await fleet.until(() => expect(fleet.alertsOf(kind).at(-1).status).toBe('open'));
});

describe('an outage of Postgres in the calm spell after another', () => {
  const statusesOf = (fleet) => fleet.alertsOf('fleet-stalled').map(({ status }) => status);

  /** Its first outage is over. Each failed beat counts as having lasted. */
  async function watchAfterOutage(fleet, calmSpell) {
    const { settings } = fleet.ctx;
    const timings = { ...settings.timings, calmSpell, fleet: { ...settings.timings.fleet, stalledAfter: 0 } };
    const watch = watchForOutage({ ...fleet.ctx, settings: { ...settings, timings } }, 'web', 0);
    await watch.failed('down');
    await watch.worked();
    await fleet.skip(SECOND);
    return watch;
  }

  async function closeCase(fleet) {
    await fleet.post(`/v1/cases/${(await fleet.caseOpens('fleet-stalled')).id}/close`);
    await allSent(fleet);
  }

  test('alerts again only once that case has closed', async ({ start }) => {
    const fleet = await start();
    const watch = await watchAfterOutage(fleet, HOUR);
    await watch.failed('down');
    await watch.worked();
    await closeCase(fleet);
    await watch.worked();
    await watch.failed('down');
    expect(statusesOf(fleet)).toEqual(['open', 'closed', 'open']);
  });

  test('gets a case to end its alert, if the first case closed while it went on', async ({ start }) => {
    const fleet = await start();
    const watch = await watchAfterOutage(fleet, 0);
    await closeCase(fleet);
    await fleet.skip(1);
    // It is dated from a beat before this, when the case was still open.
    await watch.failed('down');
    await fleet.skip(SECOND);
    await watch.worked();
    expect([statusesOf(fleet), await fleet.openCases()]).toMatchObject([
      ['open', 'closed', 'open'],
      [{ kind: 'fleet-stalled' }],
    ]);
  });
});
