import { describe, expect } from 'vitest';
import { MAINTENANCE_PAGE } from '../../sandbox/faults.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { DAY } from '../../src/platform/time.ts';
import { eventually } from '../support/eventually.ts';
import { ago, newCode, test, times } from '../support/fixtures.ts';

const cursorOf = async (fleet) => (await fleet.get('/v1/status')).lastPollAt;
const totalOrders = async (fleet) => (await fleet.get('/v1/orders')).total;

async function pollToEnd(fleet) {
  const before = await cursorOf(fleet);
  expect((await fleet.request('POST', '/v1/poll')).status).toBe(202);
  await fleet.until(async () => (await cursorOf(fleet)) !== before);
  await fleet.drain();
}

describe('a poll', () => {
  test('misses no order when rows move under it, in any sort order and either envelope', async ({
    start,
  }) => {
    const fleet = await start();
    const { pied } = fleet;
    let expected = 0;
    for (const [sort, envelope] of [
      ['last-changed-last', 'v1'],
      ['last-changed-first', 'v2'],
      ['newest-first', 'v2'],
    ]) {
      Object.assign(pied.readings, { sort, envelope, dateFilter: 'exclusive' });
      pied.orders.clear();
      const codes = times(120, newCode);
      for (const [index, code] of codes.entries()) pied.put(code, { lastUpdate: fleet.ago(9000 - index) });
      let moved = false;
      pied.pages.always((page) => {
        if (page !== '2' || moved) return;
        moved = true;
        for (const code of [codes[0], codes[1], newCode()]) pied.put(code);
      });
      await pollToEnd(fleet);
      expected += 121;
      expect(await totalOrders(fleet)).toBe(expected);
    }
  });

  test.for([
    ['401', { answer: { status: 401 } }, 'check PIED_API_TOKEN'],
    ['429', { answer: { status: 429, body: { error: 'timeLimit' } } }, 'HTTP 429 (timeLimit)'],
    ['500', { answer: { status: 500 } }, 'HTTP 500'],
    ['an HTML page', MAINTENANCE_PAGE, 'HTML page'],
    [
      'an error in a 200',
      { answer: { status: 200, body: { error: 'busy', data: { items: [], totalItems: 0 } } } },
      'with an error',
    ],
  ])(
    'that gets %s keeps its cursor and its page, tells the cause, and loses nothing',
    async ([, fault, cause], { start }) => {
      const fleet = await start({ env: { PIED_POLL_INTERVAL_SILENT: '500ms' } });
      const { pied } = fleet;
      const paid = pied.put(newCode(), { ...PAID, orderCreated: ago(5000) }).code;
      for (const code of times(59, newCode)) pied.put(code);
      const cursor = await cursorOf(fleet);
      pied.pages.always((page) => (page === '2' ? fault : undefined));
      await fleet.post('/v1/poll');
      await fleet.until(() => expect(fleet.alertsOf('poll-failing')[0].text).toContain(cause));
      expect(await cursorOf(fleet)).toBe(cursor);

      pied.pages.always();
      await fleet.orderReaches(paid, 'delivered');
      await fleet.drain();
      expect(await totalOrders(fleet)).toBe(60);
      expect(pied.calls.filter(({ page }) => page === 1)).toHaveLength(2);
      await fleet.until(async () => expect(await fleet.openCases()).toEqual([]));
    },
  );

  test('sets one malformed order aside under one case, however often it comes, and delivers its neighbours', async ({
    start,
  }) => {
    const fleet = await start();
    const [good, bad] = [newCode(), newCode()];
    fleet.pied.put(bad, { ...PAID, products: 'see attachment' });
    fleet.pied.put(good, PAID);
    await pollToEnd(fleet);
    await pollToEnd(fleet);
    await fleet.orderReaches(good, 'delivered');
    expect(await fleet.openCases()).toMatchObject([
      { kind: 'event-unreadable', happened: expect.stringMatching(new RegExp(`products.*${bad}`)) },
    ]);
  });

  test('whose date filter is ignored opens one case, and the old orders stay quiet', async ({ start }) => {
    const fleet = await start({ env: { INQUIRY_GRACE: '5ms' } });
    fleet.pied.readings.dateFilter = 'ignored';
    for (const code of times(3, newCode))
      fleet.pied.put(code, { ...PAID, orderCreated: ago(99 * DAY), lastUpdate: ago(90 * DAY) });
    await pollToEnd(fleet);
    expect([await totalOrders(fleet), await fleet.openCases()]).toMatchObject([
      3,
      [{ kind: 'filter-ignored' }],
    ]);
  });

  test("stops when the hour's budget is spent, and a fetch still goes", async ({ start }) => {
    const fleet = await start({ env: { PIED_API_BUDGET: '2s', PIED_TIMEOUT: '10s' } });
    const { pied } = fleet;
    for (const code of times(150, newCode)) pied.put(code);
    pied.pages.always({ before: 1800 });
    await fleet.post('/v1/poll');
    await fleet.until(
      async () =>
        (await fleet.sql("select from polls where due_at > now() + interval '50 minutes'")).length === 1,
    );
    expect(pied.calls.filter(({ page }) => page > 1)).toEqual([]);
    await fleet.sql(
      'update pied_calls set cost_ms = least(cost_ms, 1800) where cost_ms > 1000; delete from pied_calls where cost_ms < 1000',
    );

    const code = newCode();
    await pied.pay(code);
    await fleet.orderReaches(code, 'delivered');
  });

  test('that is the first, and held up, does not take an order paid meanwhile for the old backlog', async ({
    start,
  }) => {
    const fleet = await start({ without: ['pied'], env: { PIED_GATE_PRIMEIRA_CAPTURA_DESDE: '' } });
    await fleet.until(async () => (await fleet.sql('select from polls')).length === 1);
    const { code } = fleet.pied.put(newCode(), PAID);
    await fleet.runRoles(['pied']);
    expect((await fleet.caseOpens('order-stranded')).subject).toBe(code);
  });

  test('keeps reading its other pages while one always fails', async ({ start }) => {
    const { pied, post, caseOpens, orderReaches } = await start({
      env: { PIED_POLL_INTERVAL_SILENT: '100ms' },
    });
    for (const code of times(60, newCode)) pied.put(code, { orderCreated: ago(5000) });
    pied.pages.always((page) => (page === '2' ? { answer: { status: 500 } } : undefined));
    await post('/v1/poll');
    await caseOpens('poll-failing');
    expect((await orderReaches(pied.put(newCode(), PAID).code, 'delivered')).paid).toBe(true);
  });

  test('follows any spooling, for what Redis may have lost', async ({ startLive }) => {
    const fleet = await startLive({ postgresUrl: null, without: ['normalize'] });
    const code = newCode();
    await fleet.postgres.stop();
    expect(await fleet.pied.pay(code)).toBe(200);
    await fleet.ctx.redis.flushall();
    await fleet.postgres.start();
    await fleet.runRoles(['normalize']);
    expect((await fleet.orderReaches(code, 'delivered')).history[0].cause).toBe('poll');
  });
});

describe('vigia poll', () => {
  test('backfills with no worker, shows its progress, and leaves the cursor alone', async ({ startLive }) => {
    const fleet = await startLive({ without: ['pied', 'scheduler'] });
    for (const code of times(120, newCode)) fleet.pied.put(code, { lastUpdate: '2025-03-01T12:00:00.000Z' });
    const { code, stdout, stderr } = await fleet.vigia('poll', '--since', '2025-03-01', '--json');
    expect([code, JSON.parse(stdout)]).toMatchObject([0, { orders: 120, pages: 3 }]);
    expect(stderr).toMatch(/50\/120 orders, under a minute left[^]*100% 120\/120/);
    await eventually(async () => expect(await totalOrders(fleet)).toBe(120));
    expect(await cursorOf(fleet)).toBeNull();
  });

  test('fails with the cause, and then polls', async ({ startLive }) => {
    const fleet = await startLive();
    fleet.pied.put(newCode());
    fleet.pied.pages.always({ answer: { status: 401 } });
    expect(await fleet.vigia('poll')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^vigia: PIED answered HTTP 401.*\n$/),
    });
    fleet.pied.pages.always();
    expect(JSON.parse((await fleet.vigia('poll', '--json')).stdout).orders).toBe(1);
  });
});

test('an order in Latin-1 becomes an unreadable event, and the rest of its page is read', async ({
  start,
}) => {
  const fleet = await start();
  const [garbled, plain] = [newCode(), newCode()];
  const page = JSON.stringify({ data: [{ code: garbled, name: 'São' }, { code: plain }], totalItems: 2 });
  fleet.pied.pages.always({ answer: { status: 200, body: Buffer.from(page, 'latin1') } });
  await fleet.post('/v1/poll');
  await fleet.orderReaches(plain, 'captured');
  expect((await fleet.caseOpens('event-unreadable')).happened).toContain('not UTF-8');
  expect((await fleet.request('GET', `/v1/orders/${garbled}`)).status).toBe(404);
});
