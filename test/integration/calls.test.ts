import { expect } from 'vitest';
import { RESET_AFTER, RESET_BEFORE } from '../../sandbox/faults.ts';
import { takeSlot } from '../../src/calls/limiter.ts';
import { latch } from '../support/eventually.ts';
import { newCode, test } from '../support/fixtures.ts';

const callsOf = (fleet, subject) =>
  fleet.sql(
    'select kind, state, system, outcome, verdict from calls where subject = $1 order by kind, number',
    subject,
  );

test('an insert that was proven absent keeps its row beside the one that delivered the order', async ({
  start,
}) => {
  const fleet = await start();
  const [control, code] = [newCode(), newCode()];
  await fleet.pied.pay(control);
  await fleet.until(async () => Boolean((await fleet.order(control)).readBackAt));
  fleet.erp.inserts.plan(code, RESET_BEFORE);
  await fleet.pied.pay(code);
  await fleet.until(async () => Boolean((await fleet.order(code)).readBackAt));
  expect(await callsOf(fleet, code)).toEqual([
    { kind: 'insert', state: 'replaced', system: '127.0.0.1', outcome: 'unknown', verdict: 'absent' },
    { kind: 'insert', state: 'closed', system: '127.0.0.1', outcome: 'inserted', verdict: 'found' },
  ]);
});

test('a sale and its void are each a row, with the acquirer that they went to', async ({ start }) => {
  const fleet = await start();
  const payment = await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
  await fleet.post(`/v1/payments/${payment.id}/refund`);
  await fleet.paymentReaches(payment, 'refunded');
  expect(await callsOf(fleet, payment.id)).toEqual([
    { kind: 'sale', state: 'closed', system: 'cielo', outcome: 'sale', verdict: 'found' },
    { kind: 'void', state: 'closed', system: 'cielo', outcome: 'done', verdict: 'found' },
  ]);
});

test('an ERP that never got an insert cannot prove it absent, so a person decides', async ({ start }) => {
  const fleet = await start();
  const [control, code] = [newCode(), newCode()];
  await fleet.pied.pay(control);
  await fleet.until(async () => Boolean((await fleet.order(control)).readBackAt));
  fleet.erp.inserts.plan(code, RESET_BEFORE);
  await fleet.pied.pay(code);
  await fleet.orderReaches(code, 'ambiguous');
  await fleet.sql("update calls set system = 'the former ERP' where subject = $1", code);
  await fleet.orderReaches(code, 'escalated');
  expect(fleet.insertsOf(code)).toHaveLength(1);
});

test('a lost answer counts once in its breaker, however often its outcome is written', async ({ start }) => {
  const fleet = await start({ env: { ERP_LOOKUP_URL: '' } });
  const [code, answer] = [newCode(), latch()];
  fleet.erp.inserts.plan(code, { ...RESET_AFTER, after: answer.opened });
  await fleet.pied.pay(code);
  await fleet.orderReaches(code, 'sending');
  await fleet.sql(`
    create sequence writes;
    create function fail_twice() returns trigger language plpgsql as $$ begin
      if nextval('writes') <= 2 then raise exception 'not now'; end if;
      return new;
    end $$;
    create trigger fail_twice before update on orders for each row execute function fail_twice()`);
  answer.open();
  await fleet.orderReaches(code, 'escalated');
  expect(
    await fleet.sql(
      "select unanswered, nextval('writes') > 3 as repeated from breakers where name = 'inserts'",
    ),
  ).toEqual([{ unanswered: 1, repeated: true }]);
});

test('a rejected order whose later fetches all failed still goes when an operator enqueues it', async ({
  start,
}) => {
  const fleet = await start();
  const code = newCode();
  fleet.erp.inserts.plan(code, { answer: { status: 422, body: 'no such product' } });
  await fleet.pied.pay(code);
  await fleet.orderReaches(code, 'rejected');
  fleet.pied.fetches.always({ answer: { status: 503 } });
  await fleet.advance(1000);
  await fleet.pied.pay(code);
  await fleet.advance(30_000);
  expect((await fleet.post(`/v1/orders/${code}/enqueue`)).status).toBe(200);
  await fleet.orderReaches(code, 'delivered');
});

test('a call that can be done without gives up on a full limit, and never leaves', async ({ start }) => {
  const { ctx, shop } = await start();
  const limit = { name: 'full', perSecond: 1, timeout: 60_000 };
  await takeSlot(ctx, limit);
  const { call } = await takeSlot(ctx, { ...limit, patience: 10 });
  expect([await call({ method: 'POST', url: shop.url, body: '{}' }), shop.received]).toMatchObject([
    { kind: 'never-left' },
    [],
  ]);
});
