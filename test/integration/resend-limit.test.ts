import { describe, expect } from 'vitest';
import { MINUTE } from '../../src/platform/time.ts';
import { skippingClock } from '../support/clock.ts';
import { eventually } from '../support/eventually.ts';
import { newCode, test } from '../support/fixtures.ts';

const WORDS = 'Falha ao calcular o ICMS';

// The timeout outlasts any skip of the clock that may fall during a call.
const env = { INQUIRY_GRACE: '5m', ERP_TIMEOUT: '5m' };

/** An order on which the ERP always fails, beside a delivered one that shows the lookup to work. */
async function startFailing(start) {
  const clock = skippingClock();
  const fleet = await start({ env, now: clock.now });
  const [control, code] = [newCode(), newCode()];
  await fleet.pied.pay(control);
  await fleet.orderReaches(control, 'delivered');
  clock.skip(MINUTE);
  await eventually(async () => Boolean((await fleet.order(control)).readBackAt));
  fleet.erp.inserts.always({ answer: { status: 500, body: WORDS } });
  await fleet.pied.pay(code);

  /** Skips from each question to the next, until the order is escalated or has had too many inserts. */
  async function playUpTo(most) {
    await eventually(async () => {
      await fleet.drain();
      const [order] = await fleet.sql('select state, due_at from orders where code = $1', code);
      if (order.state === 'ambiguous') clock.skipTo(order.due_at.getTime() + 3 * MINUTE);
      // Dispatch pauses after unanswered inserts, and the order's row does not say for how long.
      if (order.state === 'queued' && order.due_at) clock.skip(MINUTE);
      return order.state === 'escalated' || fleet.insertsOf(code).length > most;
    });
    return [(await fleet.order(code)).state, fleet.insertsOf(code).length];
  }

  return { fleet, code, playUpTo };
}

describe.concurrent('an order on which the ERP always fails', () => {
  test("is escalated after three inserts, with the ERP's words, and can be dismissed", async ({ start }) => {
    const { fleet, code, playUpTo } = await startFailing(start);
    expect(await playUpTo(3)).toEqual(['escalated', 3]);
    expect((await fleet.caseOpens('order-escalated', code)).happened).toContain(WORDS);
    expect((await fleet.post(`/v1/orders/${code}/dismiss`)).status).toBe(200);
  });

  test("gets three more inserts on an operator's word", async ({ start }) => {
    const { fleet, code, playUpTo } = await startFailing(start);
    expect(await playUpTo(3)).toEqual(['escalated', 3]);
    expect((await fleet.post(`/v1/orders/${code}/enqueue`)).status).toBe(200);
    expect(await playUpTo(6)).toEqual(['escalated', 6]);
  });
});
