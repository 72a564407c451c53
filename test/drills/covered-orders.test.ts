import { describe, expect } from 'vitest';
import { PAID } from '../../sandbox/pied/pied.ts';
import { dumpOf, placesWith } from '../support/dumps.ts';
import { newCode, test, times, updated } from '../support/fixtures.ts';
import { forgetting } from '../support/forgetting.ts';
import { FAILING, isMended, openOf, pageOf } from '../support/gaps.ts';
import { endedOrder, newPerson } from '../support/people.ts';

const REFUSED = { answer: { status: 422, body: 'cliente bloqueado' } };
const UNPAID = { payment: { type: 'pix', status: 'pending' } };

async function rejected(fleet, code = newCode()) {
  fleet.erp.inserts.plan(code, REFUSED);
  await fleet.pied.pay(code);
  await fleet.orderReaches(code, 'rejected');
  return code;
}

describe('after a gap that the journal covers', () => {
  test("an operator's enqueue gives way to a removal that came after it, and not to a reversal that came before", async ({
    start,
  }) => {
    const fleet = await start();
    const [removed, reversed] = times(2, newCode);
    await fleet.post('/v1/dispatch/hold');
    await fleet.pied.pay(reversed);
    await fleet.orderReaches(reversed, 'queued');
    await forgetting(fleet, async () => {
      await fleet.pied.pay(removed);
      await fleet.pied.save(reversed, UNPAID);
      await fleet.drain();
      for (const code of [removed, reversed])
        expect((await fleet.post(`/v1/orders/${code}/enqueue`)).status).toBe(200);
      await fleet.drain();
      fleet.pied.put(removed, { dealStatus: 'Cancelado', removed: true });
    });
    await isMended(fleet);
    await fleet.post('/v1/dispatch/release');
    await fleet.drain();
    expect([removed, reversed].map((code) => fleet.insertsOf(code).length)).toEqual([0, 1]);
  });

  test('a paid order that was dismissed and erased is not taken for one that was paid afterwards', async ({
    start,
  }) => {
    const fleet = await start();
    const [code, person] = [newCode(), newPerson()];
    await forgetting(fleet, async () => {
      await fleet.post('/v1/dispatch/hold');
      await fleet.pied.pay(code, person.asCustomer);
      await fleet.orderReaches(code, 'queued');
      await fleet.post(`/v1/orders/${code}/dismiss`);
      await fleet.post('/v1/dispatch/release');
      await fleet.drain();
      expect((await fleet.post('/v1/privacy/erase', { taxId: person.cpf, reason: 'asked' })).status).toBe(
        200,
      );
    });
    await isMended(fleet);
    expect(await fleet.openCases()).toEqual([]);
  });

  test('a rejected order stays rejected, and goes once it is corrected', async ({ start }) => {
    const fleet = await start();
    const before = await rejected(fleet);
    const within = await forgetting(fleet, () => rejected(fleet));
    await isMended(fleet);
    expect([await fleet.openCases(before), await fleet.openCases(within)]).toMatchObject([
      [{ kind: 'order-rejected', happened: expect.stringContaining('cliente bloqueado') }],
      [{ kind: 'order-rejected', happened: expect.stringContaining('no longer has the reason') }],
    ]);
    expect([before, within].map((code) => fleet.insertsOf(code).length)).toEqual([1, 1]);

    for (const code of [before, within])
      await fleet.pied.save(code, { invoice: { razaoSocial: 'Outro Cliente' } });
    await fleet.countReaches('orders', 'delivered', 2);
    expect(await openOf(fleet)).toEqual([]);
  });

  test('a change of a delivered order has one case, and an order that was reversed is not sent', async ({
    start,
  }) => {
    const fleet = await start();
    const { pied } = fleet;
    const [changed, closed, reversed] = [await endedOrder(fleet), await endedOrder(fleet), newCode()];
    await fleet.post('/v1/dispatch/hold');
    await pied.pay(reversed);
    await fleet.orderReaches(reversed, 'queued');
    const unseen = await forgetting(fleet, async () => {
      await pied.save(reversed, UNPAID);
      await fleet.orderReaches(reversed, 'captured');
      await fleet.post('/v1/dispatch/release');
      for (const code of [changed, closed]) await pied.save(code, { finalValue: 9000 });
      await fleet.caseOpens('order-changed', changed);
      await fleet.post(`/v1/cases/${(await fleet.caseOpens('order-changed', closed)).id}/close`);
      await endedOrder(fleet);
      const code = await endedOrder(fleet);
      pied.put(code, { finalValue: 9000 });
      return code;
    });
    await isMended(fleet);
    expect(await openOf(fleet)).toEqual([changed, unseen].map((code) => `order-changed ${code}`));
    for (const { happened } of await fleet.openCases())
      expect(happened).toMatch(/its amount changed\. .*is now R\$9,000/);
    expect([(await fleet.order(reversed)).state, fleet.insertsOf(reversed)]).toEqual(['captured', []]);
  });

  test('an erasure of one party holds, also for an order that the copy lacks', async ({ start }) => {
    const fleet = await start();
    const [customer, installer] = times(2, newPerson);
    const order = () => endedOrder(fleet, { ...customer.asCustomer, ...installer.asInstaller });
    const inCopy = await order();
    const lacked = await forgetting(fleet, async () => {
      const code = await order();
      await fleet.drain();
      const { json } = await fleet.post('/v1/privacy/erase', { taxId: installer.cpf, reason: 'asked' });
      expect(json.orders).toHaveLength(2);
      return code;
    });
    await isMended(fleet);
    expect([placesWith(await dumpOf(fleet), installer.values), await openOf(fleet)]).toEqual([[], []]);
    for (const code of [inCopy, lacked]) {
      const page = await pageOf(fleet, `/orders/${code}`);
      expect(page).toContain(customer.name);
      expect(page).toMatch(/installer.{1,6}s personal data was erased/);
    }
  });

  test('the pages of orders that PIED has yet to show again say how they stand', async ({ start }) => {
    const fleet = await start();
    const { refused, delivered, held } = await forgetting(fleet, async () => {
      const codes = { refused: await rejected(fleet), delivered: await endedOrder(fleet), held: newCode() };
      await fleet.post('/v1/dispatch/hold');
      await fleet.pied.pay(codes.held);
      await fleet.orderReaches(codes.held, 'queued');
      fleet.pied.pages.always(FAILING);
      return codes;
    });
    await fleet.post('/v1/dispatch/release');
    await fleet.drain();
    for (const [code, words] of [
      [refused, 'It was refused, and is not in the ERP'],
      [delivered, 'It was delivered at'],
      [held, 'waits for PIED to show it again'],
    ]) {
      const page = await pageOf(fleet, `/orders/${code}`);
      expect(page).toContain(words);
      expect(page).not.toMatch(/erased|What PIED sent/i);
      expect(page.includes('Nothing has been sent')).toBe(code === held);
    }
    for (const path of ['/console', '/console/orders', '/console/recovery', '/v1/orders', '/v1/orders.csv'])
      expect((await fleet.request('GET', path)).status, path).toBe(200);

    fleet.pied.pages.always();
    await fleet.orderReaches(held, 'delivered');
  });

  test('with no PIED token, deliveries come back, and a person decides on an order that was waiting', async ({
    start,
  }) => {
    const fleet = await start({ env: { PIED_API_TOKEN: '' } });
    const [sent, waiting, fresh] = times(3, newCode);
    const pay = (code) => fleet.webhook(updated(fleet.pied.put(code, PAID)));
    await forgetting(fleet, async () => {
      await pay(sent);
      await fleet.orderReaches(sent, 'delivered');
      await fleet.ctx.queues.dispatch.pause();
      await pay(waiting);
      await fleet.orderReaches(waiting, 'queued');
    });
    await fleet.ctx.queues.dispatch.resume();
    await isMended(fleet);
    await fleet.caseOpens('order-stuck', waiting);

    for (const code of [sent, waiting, fresh]) await pay(code);
    await fleet.orderReaches(waiting, 'escalated');
    await fleet.post(`/v1/orders/${waiting}/enqueue`);
    await fleet.countReaches('orders', 'delivered', 3);
    expect([sent, waiting, fresh].map((code) => fleet.insertsOf(code).length)).toEqual([1, 1, 1]);
  });
});
