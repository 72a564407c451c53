import { describe, expect } from 'vitest';
import { forgottenSales } from '../../src/platform/db/migrations/017-forgotten-sales.ts';
import { eventually, latch } from '../support/eventually.ts';
import { test } from '../support/fixtures.ts';
import { forgetting } from '../support/forgetting.ts';

const env = { PAYMENT_DEADLINE: '10m' };
const FAILING = { answer: { status: 500 } };
const [UNFINISHED, VOIDED] = [0, 10];

const submit = async (fleet, token) => (await fleet.submit(token, { purchaseId: 'cart' }, 'key')).json;
const forgetPayment = (fleet, token, state) =>
  forgetting(fleet, async () => fleet.paymentReaches(await submit(fleet, token), state));
const casesOf = (fleet) =>
  fleet.sql(
    "select status, (details -> 'isCharged')::boolean as is_charged from cases where kind = 'sale-forgotten' order by id",
  );
const casesBecome = (fleet, ...cases) =>
  eventually(async () =>
    expect((await casesOf(fleet)).map(({ status, is_charged }) => [status, is_charged])).toEqual(cases),
  );
const ageBy = (fleet, interval) =>
  fleet.sql('update forgotten_sales set noticed_at = noticed_at - $1::interval', interval);

/** Has the sale asked about now, twice, since a question that was under way may bring an older answer. */
async function askAgain(fleet) {
  for (const _ of [1, 2]) {
    await fleet.sql("update forgotten_sales set due_at = '2020-01-01' where due_at is not null");
    await eventually(
      async () => (await fleet.sql("select from forgotten_sales where due_at = '2020-01-01'")).length === 0,
    );
  }
}

/** Forgets a payment whose sale never showed, and waits until the watch too has found it absent. */
async function forgetAbsentSale(fleet) {
  const payment = await forgetting(fleet, async () => {
    fleet.cielo.saleFaults.plan(null, FAILING);
    return fleet.paymentReaches(await submit(fleet, 'approved'), 'declined');
  });
  await fleet.sql("update forgotten_sales set sent_at = sent_at - interval '1 hour'");
  await askAgain(fleet);
  expect(await fleet.sql('select finding from forgotten_sales')).toEqual([{ finding: 'no-charge' }]);
  return payment;
}

describe.concurrent('the sale of a payment that a restore has forgotten', () => {
  test('opens a case if it is charged after the shop was told "declined", until a query shows its refund', async ({
    startLive,
  }) => {
    const fleet = await startLive({ env });
    const { id, requestId } = await forgetAbsentSale(fleet);
    expect(await casesOf(fleet)).toEqual([]);

    const sale = fleet.cielo.add({ merchantOrderId: requestId, amount: 129_900 });
    expect((await fleet.caseOpens('sale-forgotten', id)).happened).toMatch(
      new RegExp(`shows a charge.*1,299.00 for purchase cart, request ${requestId}`),
    );
    expect((await fleet.request('GET', '/console/cases')).text).toContain(
      `href="/console/recovery?requestId=${requestId}"`,
    );

    sale.visibleAt = Infinity;
    await askAgain(fleet);
    expect(await casesOf(fleet), '"not found" is no refund').toMatchObject([{ status: 'open' }]);

    Object.assign(sale, { visibleAt: 0, status: VOIDED });
    await eventually(() =>
      expect(fleet.alertsOf('sale-forgotten').map(({ status }) => status)).toEqual(['open', 'closed']),
    );
    expect(fleet.cielo.calls.filter(({ kind }) => kind !== 'query')).toHaveLength(1);
  });

  test("is the payment's own again once the shop repeats it", async ({ startLive }) => {
    const fleet = await startLive({ env });
    await forgetPayment(fleet, 'approved', 'confirmed');
    await casesBecome(fleet, ['open', true]);
    await fleet.paymentReaches(await submit(fleet, 'approved'), 'confirmed');
    expect([await casesOf(fleet), await fleet.sql('select from forgotten_sales')]).toMatchObject([
      [{ status: 'closed' }],
      [],
    ]);
    expect(fleet.cielo.standing()).toHaveLength(1);
  });

  test('opens a case if the acquirer has not answered by the deadline, and another if it then shows a charge', async ({
    startLive,
  }) => {
    const fleet = await startLive({ env });
    fleet.cielo.queryFaults.always(FAILING);
    const { id } = await forgetPayment(fleet, 'approved', 'confirmed');
    await askAgain(fleet);
    expect(await casesOf(fleet)).toEqual([]);

    await ageBy(fleet, '10 minutes');
    await askAgain(fleet);
    const unknown = await fleet.caseOpens('sale-forgotten', id);
    expect(unknown.happened).toContain('has not shown whether');
    await fleet.post(`/v1/cases/${unknown.id}/close`);
    await askAgain(fleet);
    expect(await casesOf(fleet), 'closed by hand').toHaveLength(1);

    fleet.cielo.queryFaults.always();
    await askAgain(fleet);
    await casesBecome(fleet, ['closed', false], ['open', true]);
  });

  test('is watched to the end of the watch if it was denied, and a failed query then opens no case', async ({
    startLive,
  }) => {
    const fleet = await startLive({ env });
    const isWatched = async () =>
      (await fleet.sql('select from forgotten_sales where due_at is not null')).length > 0;
    await forgetPayment(fleet, 'denied', 'declined');
    await askAgain(fleet);
    fleet.cielo.queryFaults.always(FAILING);
    await ageBy(fleet, '2 days');
    await askAgain(fleet);
    expect(await isWatched(), 'the last question must be answered').toBe(true);

    fleet.cielo.queryFaults.always();
    await askAgain(fleet);
    expect([await isWatched(), await casesOf(fleet)]).toEqual([false, []]);
  });

  test('is watched past the end of the watch for as long as its case is open', async ({ startLive }) => {
    const fleet = await startLive({ env });
    const { id } = await forgetPayment(fleet, 'approved', 'confirmed');
    const charged = await fleet.caseOpens('sale-forgotten', id);
    await ageBy(fleet, '2 days');
    await askAgain(fleet);
    expect(await fleet.sql('select due_at from forgotten_sales')).toEqual([{ due_at: expect.any(Date) }]);
    await fleet.post(`/v1/cases/${charged.id}/close`);
    await askAgain(fleet);
    expect(await fleet.sql('select due_at from forgotten_sales')).toEqual([{ due_at: null }]);
  });

  test('opens a case if it turns up unfinished after it seemed absent', async ({ startLive }) => {
    const fleet = await startLive({ env });
    const { requestId } = await forgetAbsentSale(fleet);
    fleet.cielo.add({ merchantOrderId: requestId, amount: 129_900, status: UNFINISHED });
    await ageBy(fleet, '2 days');
    await askAgain(fleet);
    expect(await casesOf(fleet)).toEqual([{ status: 'open', is_charged: false }]);
  });

  test("keeps its purchase from a new key while it is watched, long after the rewind's case was closed", async ({
    startLive,
  }) => {
    const fleet = await startLive({ env });
    await forgetPayment(fleet, 'approved', 'confirmed');
    await fleet.post(`/v1/cases/${(await fleet.caseOpens('database-rewound')).id}/close`);
    await fleet.sql("update cases set closed_at = closed_at - interval '25 hours'");
    const { json } = await fleet.submit('approved', { purchaseId: 'cart' }, 'new-key');
    expect(json).toMatchObject({ status: 409, type: expect.stringContaining('payment-forgotten') });
  });

  test('opens no case if the shop repeats it while the question is out', async ({ startLive }) => {
    const fleet = await startLive({ env: { ...env, CIELO_TIMEOUT: '30s' } });
    const answer = latch();
    fleet.cielo.queryFaults.always({ after: answer.opened });
    await forgetPayment(fleet, 'approved', 'confirmed');
    await eventually(() => fleet.cielo.calls.some(({ kind }) => kind === 'query'));
    const payment = await submit(fleet, 'approved');
    answer.open();
    await fleet.paymentReaches(payment, 'confirmed');
    await fleet.drain();
    expect(await casesOf(fleet)).toEqual([]);
  });

  test('is watched too if the rewind was noticed before the migration that brought the watch', async ({
    startLive,
  }) => {
    const fleet = await startLive({ env: { ...env, INQUIRY_GRACE: '1m' } });
    await forgetPayment(fleet, 'approved', 'confirmed');
    await fleet.sql(`drop table forgotten_sales; ${forgottenSales}`);
    await casesBecome(fleet, ['open', true]);
    expect(await fleet.sql('select finding from forgotten_sales')).toEqual([{ finding: 'charge' }]);
  });
});
