import { describe, expect } from 'vitest';
import { newCode, test } from '../support/fixtures.ts';

const WORDS = 'Falha ao calcular o ICMS';

/** An order on which the ERP always fails, beside a delivered one that shows the lookup to work. */
async function startFailing(start) {
  const fleet = await start();
  const [control, code] = [newCode(), newCode()];
  await fleet.pied.pay(control);
  await fleet.until(async () => Boolean((await fleet.order(control)).readBackAt));
  fleet.erp.inserts.always({ answer: { status: 500, body: WORDS } });
  await fleet.pied.pay(code);

  /** Lets time pass until the order is escalated, or has had too many inserts. */
  async function playUpTo(most) {
    const stateNow = async () => (await fleet.order(code)).state;
    await fleet.until(async () => (await stateNow()) === 'escalated' || fleet.insertsOf(code).length > most);
    return [await stateNow(), fleet.insertsOf(code).length];
  }
  return { fleet, code, playUpTo };
}

describe('an order on which the ERP always fails', () => {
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
