import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { PAID } from '../../sandbox/pied/pied.ts';
import { MINUTE, SECOND } from '../../src/platform/time.ts';
import { eventually } from '../support/eventually.ts';
import { newCode, test, times, updated } from '../support/fixtures.ts';
import { holdLocks, lockRow, lockWaiters } from '../support/locks.ts';

describe('a hold placed as a claim begins', () => {
  test('lets out no order that was still queued when it answered', async ({ start, onTestFinished }) => {
    // A claim that waited past the timeout would not be sent, hold or no hold.
    const env = { ERP_TIMEOUT: '1m', ORDER_STUCK_AFTER: '1h' };
    const fleet = await start({ env, without: ['dispatch'] });
    const code = newCode();
    await fleet.webhook(updated(fleet.pied.put(code, PAID)));
    await fleet.orderReaches(code, 'queued');
    const free = await lockRow({ onTestFinished }, fleet, 'orders', code);
    await fleet.runRoles(['dispatch']);
    await eventually(async () => (await lockWaiters(fleet)) > 0);

    let stateWhenHeld;
    const holding = fleet.post('/v1/dispatch/hold').then(async ({ status }) => {
      stateWhenHeld = (await fleet.order(code)).state;
      return status;
    });
    // A hold may as well wait for the claim, and then the order has left before the answer.
    await eventually(async () => stateWhenHeld !== undefined || (await lockWaiters(fleet)) > 1);
    await free();
    expect(await holding).toBe(200);
    await fleet.drain();
    expect(fleet.insertsOf(code)).toHaveLength(stateWhenHeld === 'queued' ? 0 : 1);

    await fleet.post('/v1/dispatch/release');
    await fleet.orderReaches(code, 'delivered');
    expect(fleet.insertsOf(code)).toHaveLength(1);
  });
});

describe.concurrent('two pied workers', () => {
  const SLOW_CALL = 1.5 * SECOND;

  /** With no scheduler there is no poll, which would bring the orders and leave nothing to fetch. */
  async function startTwo(startLive, env) {
    const fleet = await startLive({ env: { PIED_TIMEOUT: '1m', ...env }, without: ['pied', 'scheduler'] });
    await Promise.all(times(2, () => fleet.runRoles(['pied'])));
    return fleet;
  }

  const payTwo = ({ pied }) => Promise.all(times(2, () => pied.pay(newCode())));

  test('make one fetch when the budget has room for one slow call', async ({ startLive }) => {
    const fleet = await startTwo(startLive, { PIED_API_BUDGET: '1s' });
    fleet.pied.fetches.always({ after: SLOW_CALL });
    await payTwo(fleet);
    // The budget is by the hour, so a fetch that it turns back is put off for about that long.
    await eventually(async () => {
      await fleet.drain();
      const putOff = await fleet.sql(
        'select from orders where fetch_at > $1',
        new Date(Date.now() + 30 * MINUTE),
      );
      return putOff.length > 0 || fleet.pied.calls.length > 1;
    });
    expect(fleet.pied.calls).toHaveLength(1);
  });

  test('have one call out at a time, and fetch both orders when the budget allows', async ({ startLive }) => {
    const fleet = await startTwo(startLive);
    let [out, mostOut] = [0, 0];
    fleet.pied.fetches.always(() => {
      mostOut = Math.max(mostOut, ++out);
      return { after: sleep(SLOW_CALL).then(() => out--) };
    });
    await payTwo(fleet);
    await eventually(async () => {
      await fleet.drain();
      return fleet.erp.ledger.length === 2;
    });
    expect([fleet.pied.calls.length, mostOut]).toEqual([2, 1]);
  });
});

test('a backlog of sales that waits for Postgres does not spend its timeouts there', async ({
  startLive,
  onTestFinished,
}) => {
  const env = { CIELO_TIMEOUT: '6s', PAYMENT_DEADLINE: '10m' };
  const fleet = await startLive({ env, without: ['payments', 'scheduler'] });
  const payments = await Promise.all(times(40, () => fleet.pay('approved')));
  const free = await holdLocks({ onTestFinished }, fleet, 'lock table payments in exclusive mode');
  await fleet.runRoles(['payments']);
  await eventually(async () => (await lockWaiters(fleet)) > 0);
  // A request that is not written within half its timeout is held back.
  await sleep(3.5 * SECOND);
  await free();

  await fleet.runRoles(['scheduler']);
  for (const payment of payments) await fleet.paymentReaches(payment, 'confirmed');
  const heldBack = await fleet.sql("select from history where cause = 'never-left'");
  expect(heldBack.length).toBeLessThanOrEqual(4);
});

test('payments whose time to be sent has passed do not hold up one that still has time', async ({
  startLive,
  onTestFinished,
}) => {
  const env = { CIELO_TIMEOUT: '12s', PAYMENT_DEADLINE: '10m' };
  const fleet = await startLive({ env, without: ['payments', 'scheduler'] });
  const stale = await Promise.all(times(8, () => fleet.pay('approved')));
  await fleet.sql("update payments set accepted_at = accepted_at - interval '3 minutes', review_at = now()");
  // As when the process that declines them is slow, or frozen.
  const free = await holdLocks({ onTestFinished }, fleet, 'select from payments for update');
  const fresh = await fleet.pay('approved');
  await fleet.runRoles(['payments']);
  await eventually(async () => fleet.cielo.sales.length > 0 || (await lockWaiters(fleet)) > 0);
  expect(await lockWaiters(fleet)).toBe(0);
  await fleet.paymentReaches(fresh, 'confirmed');

  await free();
  await fleet.runRoles(['scheduler']);
  for (const payment of stale)
    expect(await fleet.paymentReaches(payment, 'declined')).toMatchObject({ reason: 'not-sent' });
  expect(fleet.cielo.sales).toHaveLength(1);
});
