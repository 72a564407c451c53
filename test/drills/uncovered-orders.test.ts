import { describe, expect } from 'vitest';
import { PAID } from '../../sandbox/pied/pied.ts';
import { HOUR } from '../../src/platform/time.ts';
import { newCode, test, times, tradeFlows, updated } from '../support/fixtures.ts';
import { forgetting } from '../support/forgetting.ts';
import { declareRestore, FAILING, LOST, pageOf } from '../support/gaps.ts';

describe('after a gap that the journal does not cover', () => {
  test('an order is listed at once, and goes only on an enqueue that answers the doubt', async ({
    start,
  }) => {
    const fleet = await start();
    const [code, refused] = times(2, newCode);
    fleet.erp.inserts.plan(refused, { answer: { status: 422, body: 'cliente bloqueado' } });
    await fleet.pied.pay(refused);
    await fleet.orderReaches(refused, 'rejected');
    await fleet.post('/v1/dispatch/hold');
    await fleet.pied.pay(code);
    const { version } = await fleet.orderReaches(code, 'queued');
    fleet.pied.pages.always(FAILING);
    await declareRestore(fleet);
    expect((await fleet.caseOpens('database-rewound')).happened).toContain('In doubt so far: orders 2');
    expect((await fleet.get('/v1/recovery')).orders.items).toMatchObject([{ code }, { code: refused }]);
    expect(await pageOf(fleet, `/orders/${refused}`)).toContain(
      'It may have been sent in a time that the database has lost',
    );

    await fleet.post('/v1/dispatch/release');
    const enqueue = (body) => fleet.post(`/v1/orders/${code}/enqueue`, { reason: 'a test', ...body });
    expect((await enqueue({ version: version + 1 })).status, 'from a page of the gap').toBe(409);
    await tradeFlows(fleet);

    await enqueue();
    await fleet.orderReaches(code, 'escalated');
    expect(fleet.insertsOf(code)).toEqual([]);
    await enqueue();
    await fleet.orderReaches(code, 'delivered');
  });

  test("an order that went in it does not go again, though it is unpaid or PIED's clock is hours ahead", async ({
    start,
  }) => {
    const fleet = await start({ env: { ERP_LOOKUP_URL: '' } });
    const [enqueued, ahead] = times(2, newCode);
    await fleet.ctx.queues.dispatch.pause();
    await fleet.webhook(updated(fleet.pied.put(enqueued)));
    await fleet.orderReaches(enqueued, 'captured');
    await fleet.post(`/v1/orders/${enqueued}/enqueue`);
    async function deliver() {
      await fleet.ctx.queues.dispatch.resume();
      await fleet.pied.pay(ahead, { orderCreated: fleet.ago(-3 * HOUR) });
      await fleet.countReaches('orders', 'delivered', 2);
    }
    await forgetting(fleet, deliver, LOST);
    await fleet.countReaches('orders', 'escalated', 2);
    expect([enqueued, ahead].map((code) => fleet.insertsOf(code).length)).toEqual([1, 1]);
  });

  test('an order that the gate leaves out is looked for too, and an enqueue sends it', async ({ start }) => {
    const fleet = await start({ env: { PIED_GATE_PRIMEIRA_CAPTURA_DESDE: '' } });
    const [typed, absent] = times(2, newCode);
    for (const code of [typed, absent]) fleet.pied.put(code, PAID);
    fleet.erp.typeIn(typed);
    await fleet.skip(1000);
    await declareRestore(fleet);
    await fleet.orderReaches(typed, 'delivered');
    await fleet.orderReaches(absent, 'escalated');
    await fleet.post(`/v1/orders/${absent}/enqueue`);
    await fleet.orderReaches(absent, 'delivered');
    expect(fleet.erp.ledger).toHaveLength(2);
  });

  test('with no PIED token, an order is free only if a webhook shows it new or still unpaid', async ({
    start,
  }) => {
    const fleet = await start({ env: { PIED_API_TOKEN: '', ERP_LOOKUP_URL: '' } });
    const [old, stillUnpaid, fresh] = times(3, newCode);
    const send = (code, fields) => fleet.webhook(updated(fleet.pied.put(code, fields)));
    await Promise.all([send(old), send(stillUnpaid)]);
    await fleet.countReaches('orders', 'captured', 2);
    await declareRestore(fleet);
    await send(stillUnpaid);
    await fleet.drain();
    for (const code of [old, stillUnpaid, fresh]) await send(code, PAID);
    await fleet.orderReaches(old, 'escalated');
    await fleet.countReaches('orders', 'delivered', 2);
    expect((await fleet.get('/v1/recovery')).orders.items).toMatchObject([{ code: old }]);
  });
});
