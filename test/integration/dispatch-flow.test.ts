import { describe, expect } from 'vitest';
import { LOST_REQUEST } from '../../sandbox/faults.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { SECOND } from '../../src/platform/time.ts';
import { eventually } from '../support/eventually.ts';
import { newCode, TWO_DISPATCHERS, test, times, updated } from '../support/fixtures.ts';
import { busiestSecond } from '../support/load.ts';

const payMany = async ({ pied }, count) => Promise.all(times(count, newCode).map((code) => pied.pay(code)));

// Alone, since the simulated ERP times its calls in this process.
test('dispatch stays within the rate limit in any sliding second, across processes', async ({
  startLive,
}) => {
  const fleet = await startLive({ apart: TWO_DISPATCHERS, env: { ERP_RATE_LIMIT: '10' } });
  await payMany(fleet, 20);
  await fleet.countReaches('orders', 'delivered', 20);
  expect(busiestSecond(fleet.erp.calls.map(({ at }) => at))).toBeLessThanOrEqual(10);
});

describe('dispatch', () => {
  test('waits under one case while held, and drops an order whose payment is reversed meanwhile', async ({
    start,
  }) => {
    const fleet = await start({ env: { ORDER_STUCK_AFTER: '100ms' } });
    await fleet.post('/v1/dispatch/hold', { reason: 'ERP upgrade' });
    const reversed = newCode();
    await Promise.all([payMany(fleet, 3), fleet.pied.pay(reversed)]);
    await fleet.countReaches('orders', 'queued', 4);
    await fleet.pied.save(reversed, { payment: { status: 'refunded' } });
    await fleet.countReaches('orders', 'queued', 3);
    await fleet.drain();
    expect([fleet.erp.calls, (await fleet.openCases()).map(({ kind }) => kind)]).toEqual([
      [],
      ['dispatch-held'],
    ]);

    await fleet.request('POST', '/v1/dispatch/release');
    await fleet.countReaches('orders', 'delivered', 3);
    expect(fleet.erp.entriesOf(reversed)).toEqual([]);
  });

  test("opens the orders' own cases once a hold's case is closed and the hold is not released", async ({
    start,
  }) => {
    const fleet = await start({ env: { ORDER_STUCK_AFTER: '100ms' } });
    await fleet.post('/v1/dispatch/hold');
    await payMany(fleet, 1);
    await fleet.post(`/v1/cases/${(await fleet.caseOpens('dispatch-held')).id}/close`);
    expect((await fleet.caseOpens('order-stuck')).status).toBe('open');
  });

  test('is reported late even when every queue is paused in Bull Board', async ({ startLive }) => {
    const fleet = await startLive({ env: { ORDER_STUCK_AFTER: '100ms' } });
    await fleet.request('PUT', '/queues/api/queues/pause');
    await payMany(fleet, 1);
    await eventually(() => expect(fleet.alertsOf('inbox-stuck')).toHaveLength(1));
  });

  test('slows to one probe at a time while the ERP hangs, and speeds up when it answers', async ({
    start,
  }) => {
    const fleet = await start({ env: { ERP_LOOKUP_URL: '', ERP_TIMEOUT: '1s', ERP_CONCURRENCY: '3' } });
    fleet.erp.inserts.always(LOST_REQUEST);
    await payMany(fleet, 20);
    await fleet.until(() => fleet.erp.calls.length >= 8);
    fleet.erp.inserts.always();
    expect(busiestSecond(fleet.erp.calls.slice(5, 8).map(({ at }) => at))).toBeLessThan(3);

    await fleet.countReaches('orders', 'queued', 0);
    await fleet.countReaches('orders', 'sending', 0);
    const { escalated, delivered } = (await fleet.get('/v1/status')).orders;
    expect([escalated + delivered, fleet.erp.ledger.length]).toEqual([20, delivered]);
    expect(delivered).toBeGreaterThanOrEqual(10);
  });

  test('reshapes the body with the example mapping', async ({ start }) => {
    const fleet = await start({ env: { ERP_MAPPING_FILE: 'docs/examples/mapping.jsonata' } });
    await payMany(fleet, 1);
    await fleet.countReaches('orders', 'delivered', 1);
    const { valorTotal, itens } = fleet.erp.ledger[0].body;
    expect([valorTotal, itens[2]]).toEqual([
      10_900.5,
      { produto: 'CABO-6', unidade: 'M', quantidade: 50, valorTotal: 350 },
    ]);
  });

  test('keeps orders queued with no ERP set, and says so in Portuguese', async ({ start }) => {
    const fleet = await start({ env: { ERP_URL: '', ORDER_STUCK_AFTER: '100ms', LOCALE: 'pt-BR' } });
    await payMany(fleet, 1);
    await fleet.until(() =>
      expect(fleet.alertsOf('order-stuck')[0].text).toContain('O que fazer: Defina ERP_URL.'),
    );
    await fleet.countReaches('orders', 'queued', 1);
  });
});

describe('a fetch', () => {
  test('takes no other order for its own when PIED ignores the code, and gives up', async ({ start }) => {
    const fleet = await start({
      env: { INQUIRY_GRACE: '600ms', ORDER_STUCK_AFTER: '1s' },
    });
    const { pied } = fleet;
    Object.assign(pied.readings, { honoursCodeFilter: false, sort: 'oldest-first' });
    for (const other of times(50, newCode)) pied.put(other);
    const code = newCode();
    await pied.save(code);
    await pied.pay(code);

    expect((await fleet.caseOpens('order-stuck', code)).toDo).toContain('PIED has not given the whole order');
    await fleet.advance(20 * SECOND);
    expect([pied.calls.filter((call) => call.code === code).length, fleet.erp.ledger]).toEqual([8, []]);

    await fleet.caseOpens('filter-ignored', 'code');

    await fleet.post(`/v1/orders/${code}/enqueue`);
    await fleet.orderReaches(code, 'delivered');
    expect(fleet.erp.ledger.map(({ body }) => [body.code, body.customer])).toEqual([[code, null]]);
  });

  test('that keeps failing, for an order whose payment is not stated, ends in a case', async ({ start }) => {
    const fleet = await start({ env: { INQUIRY_GRACE: '300ms' } });
    const code = newCode();
    fleet.pied.fetches.always({ answer: { status: 500 } });
    await fleet.pied.save(code, { lastUpdate: new Date(0).toISOString() });
    await fleet.pied.save(code, { payment: null });
    expect((await fleet.caseOpens('order-stranded', code)).happened).toContain('in doubt');
  });

  test('reads the v2 envelope, after a 429 and a 500', async ({ start }) => {
    const { pied, orderReaches, erp } = await start();
    const code = newCode();
    pied.readings.envelope = 'v2';
    pied.fetches.plan(
      code,
      { answer: { status: 429, body: { error: 'timeLimit' } } },
      { answer: { status: 500 } },
    );
    await pied.pay(code);
    await orderReaches(code, 'delivered');
    expect(erp.ledger[0].body.items[0].sku).toBe('MOD-550');
  });

  test('is not made without a token, and the order goes as the webhook gave it', async ({ start }) => {
    const fleet = await start({ env: { PIED_API_TOKEN: '' } });
    const code = newCode();
    await fleet.pied.save(code);
    await fleet.webhook(updated({ code, ...PAID, finalValue: 12 }));
    await fleet.orderReaches(code, 'delivered');
    expect([fleet.pied.calls, fleet.erp.ledger[0].body.totalCents]).toEqual([[], 1200]);
  });
});
