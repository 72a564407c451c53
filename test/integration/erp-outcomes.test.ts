import { describe, expect } from 'vitest';
import {
  LOST_ANSWER,
  LOST_REQUEST,
  MAINTENANCE_PAGE,
  RESET_AFTER,
  RESET_BEFORE,
} from '../../sandbox/faults.ts';
import { newCode, test } from '../support/fixtures.ts';

const INSERTED_THEN = {
  'says nothing': LOST_ANSWER,
  resets: RESET_AFTER,
  'answers 502': { answer: { status: 502 }, takesEffect: true },
  'answers 200 with a web page': { ...MAINTENANCE_PAGE, takesEffect: true },
  redirects: { answer: { status: 307, headers: { location: '/orders' } }, takesEffect: true },
};

async function payUnder(fleet, ...faults) {
  const code = newCode();
  fleet.erp.inserts.plan(code, ...faults);
  await fleet.pied.pay(code);
  return code;
}

const deliverOne = async (fleet) => fleet.orderReaches(await payUnder(fleet), 'delivered');

describe('an insert with no known outcome', () => {
  test('is found by asking, whether the ERP says nothing, resets, answers 502 or redirects', async ({
    start,
  }) => {
    const fleet = await start();
    for (const fault of Object.values(INSERTED_THEN)) {
      const code = await payUnder(fleet, fault);
      await fleet.orderReaches(code, 'delivered');
      expect(await fleet.statesOf(code)).toEqual(['captured', 'queued', 'sending', 'ambiguous', 'delivered']);
      expect(fleet.insertsOf(code)).toHaveLength(1);
    }
  });

  test('is escalated when no lookup is set, with an alert that says what to check, and is not sent again', async ({
    start,
  }) => {
    const fleet = await start({ env: { ERP_LOOKUP_URL: '' } });
    for (const fault of Object.values(INSERTED_THEN)) {
      const code = await payUnder(fleet, fault);
      const { requestId } = await fleet.orderReaches(code, 'escalated');
      const alert = await fleet.until(
        () => fleet.alertsOf('order-escalated').find(({ subject }) => subject === code) ?? false,
      );
      expect(alert.text).toContain(requestId);
      expect(alert.text).toContain('Check the ERP for this code');

      await fleet.pied.save(code, { finalValue: 5 });
      await fleet.drain();
      expect([(await fleet.order(code)).state, fleet.insertsOf(code).length]).toEqual(['escalated', 1]);
    }
  });

  test('is sent again once a newer order is found and it is not', async ({ start }) => {
    const fleet = await start();
    const code = await payUnder(fleet, LOST_REQUEST);
    await fleet.orderReaches(code, 'ambiguous');
    await deliverOne(fleet);
    const { history } = await fleet.orderReaches(code, 'delivered');
    expect(history.map(({ cause }) => cause).slice(3)).toEqual([
      'unknown',
      'not-found',
      'dispatch',
      'inserted',
    ]);
    expect(history[4].requestId).not.toBe(history[5].requestId);
    expect(fleet.erp.entriesOf(code)).toHaveLength(1);
  });

  test('is not sent again while the lookup lags past the grace period and an older order is found', async ({
    start,
  }) => {
    const fleet = await start();
    fleet.erp.entriesOf((await deliverOne(fleet)).code)[0].at = 0;
    fleet.erp.lookupLag = 4000;
    const code = await payUnder(fleet, RESET_AFTER);
    await fleet.orderReaches(code, 'delivered');
    expect(fleet.insertsOf(code)).toHaveLength(1);
  });

  test("is escalated, not sent again, when the lookup's URL is wrong and all is 404", async ({ start }) => {
    const env = ({ erp }) => ({ ERP_LOOKUP_URL: `${erp.url}/wrong/{code}`, INQUIRY_GRACE: '1s' });
    const fleet = await start({ env });
    const code = await payUnder(fleet, RESET_AFTER);
    await fleet.orderReaches(code, 'ambiguous');
    await deliverOne(fleet);
    await fleet.caseOpens('order-escalated', code);
    expect(fleet.insertsOf(code)).toHaveLength(1);
  });

  test('is left to a person when no order was ever delivered, and goes again on their word', async ({
    start,
  }) => {
    const fleet = await start({ env: { INQUIRY_GRACE: '500ms' } });
    const code = await payUnder(fleet, RESET_BEFORE);
    await fleet.orderReaches(code, 'escalated');
    expect(fleet.insertsOf(code)).toHaveLength(1);
    await fleet.post(`/v1/orders/${code}/enqueue`);
    await fleet.orderReaches(code, 'delivered');
    expect(fleet.erp.entriesOf(code)).toHaveLength(1);
  });
});

describe('an insert that was not read', () => {
  test('goes again after 401, 403 and 404, and after 429 only when Retry-After allows', async ({ start }) => {
    const fleet = await start();
    const refusals = [401, 403, 404].map((status) => ({ answer: { status } }));
    const code = await payUnder(fleet, ...refusals, {
      answer: { status: 429, headers: { 'retry-after': '2' } },
    });
    await fleet.orderReaches(code, 'delivered');
    const [throttled, last] = fleet.insertsOf(code).slice(3);
    expect(last.at - throttled.at).toBeGreaterThanOrEqual(2000);
    expect(await fleet.statesOf(code)).not.toContain('ambiguous');
  });

  test('waits out an ERP that refuses connections, under a case that closes by itself', async ({ start }) => {
    const fleet = await start({ env: { ERP_LOOKUP_URL: '', ORDER_STUCK_AFTER: '1s' } });
    await fleet.erp.stop();
    const code = await payUnder(fleet);
    await fleet.caseOpens('order-stuck', code);
    await fleet.erp.start();
    await fleet.orderReaches(code, 'delivered');
    expect([fleet.erp.ledger.length, await fleet.openCases(code)]).toEqual([1, []]);
  });

  test('is not taken for delivered when the lookup answers 200 with a maintenance page', async ({
    start,
  }) => {
    const fleet = await start();
    fleet.erp.lookups.plan(null, MAINTENANCE_PAGE, MAINTENANCE_PAGE);
    await deliverOne(fleet);
    expect(fleet.erp.ledger).toHaveLength(1);
  });

  test('is delivered when the ERP answers 409', async ({ start }) => {
    const fleet = await start();
    const { history } = await fleet.orderReaches(
      await payUnder(fleet, { answer: { status: 409 } }),
      'delivered',
    );
    expect(history.at(-1).cause).toBe('already-there');
  });
});
