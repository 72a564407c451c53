import { describe, expect } from 'vitest';
import { forgottenSales } from '../../src/platform/db/migrations/017-forgotten-sales.ts';
import { DAY, HOUR, MINUTE } from '../../src/platform/time.ts';
import { latch } from '../support/eventually.ts';
import { test } from '../support/fixtures.ts';
import { forgetting } from '../support/forgetting.ts';

const env = { PAYMENT_DEADLINE: '10m', PIED_WEBHOOK_SECRET: '', PIED_API_TOKEN: '' };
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
  fleet.until(async () =>
    expect((await casesOf(fleet)).map(({ status, is_charged }) => [status, is_charged])).toEqual(cases),
  );

/** Lets some time pass, by default more than the longest wait between two questions. Gives whether one was then put. */
async function isAskedAfter(fleet, ms = 3 * MINUTE) {
  const before = fleet.cielo.calls.length;
  await fleet.skip(ms);
  await fleet.drain();
  return fleet.cielo.calls.length > before;
}

const askAgain = async (fleet, ms) => expect(await isAskedAfter(fleet, ms)).toBe(true);

/** Forgets a payment whose sale never showed, and waits until the watch too has found it absent. */
async function forgetAbsentSale(fleet) {
  const payment = await forgetting(fleet, async () => {
    fleet.cielo.saleFaults.plan(null, FAILING);
    return fleet.paymentReaches(await submit(fleet, 'approved'), 'declined');
  });
  await askAgain(fleet);
  expect(await fleet.sql('select finding from forgotten_sales')).toEqual([{ finding: 'no-charge' }]);
  return payment;
}

describe('the sale of a payment that a restore has forgotten', () => {
  test('opens a case if it is charged after the shop was told "declined", until a query shows its refund', async ({
    start,
  }) => {
    const fleet = await start({ env });
    const { id, requestId } = await forgetAbsentSale(fleet);
    expect(await casesOf(fleet)).toEqual([]);

    const sale = fleet.cielo.add({ merchantOrderId: requestId, amount: 129_900 });
    await askAgain(fleet);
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
    await askAgain(fleet);
    await fleet.until(() =>
      expect(fleet.alertsOf('sale-forgotten').map(({ status }) => status)).toEqual(['open', 'closed']),
    );
    expect(fleet.cielo.calls.filter(({ kind }) => kind !== 'query')).toHaveLength(1);
  });

  test("is the payment's own again once the shop repeats it", async ({ start }) => {
    const fleet = await start({ env });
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
    start,
  }) => {
    const fleet = await start({ env });
    fleet.cielo.queryFaults.always(FAILING);
    const { id } = await forgetPayment(fleet, 'approved', 'confirmed');
    await askAgain(fleet);
    expect(await casesOf(fleet)).toEqual([]);

    await askAgain(fleet, 10 * MINUTE);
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
    start,
  }) => {
    const fleet = await start({ env });
    await forgetPayment(fleet, 'denied', 'declined');
    await askAgain(fleet);
    fleet.cielo.queryFaults.always(FAILING);
    await askAgain(fleet, 2 * DAY);
    expect(await isAskedAfter(fleet), 'the last question must be answered').toBe(true);

    fleet.cielo.queryFaults.always();
    await askAgain(fleet);
    expect([await isAskedAfter(fleet), await casesOf(fleet)]).toEqual([false, []]);
  });

  test('is watched past the end of the watch for as long as its case is open', async ({ start }) => {
    const fleet = await start({ env });
    const { id } = await forgetPayment(fleet, 'approved', 'confirmed');
    const charged = await fleet.caseOpens('sale-forgotten', id);
    await askAgain(fleet, 2 * DAY);
    expect(await isAskedAfter(fleet)).toBe(true);
    await fleet.post(`/v1/cases/${charged.id}/close`);
    await askAgain(fleet);
    expect(await isAskedAfter(fleet)).toBe(false);
  });

  test('opens a case if it turns up unfinished after it seemed absent', async ({ start }) => {
    const fleet = await start({ env });
    const { requestId } = await forgetAbsentSale(fleet);
    fleet.cielo.add({ merchantOrderId: requestId, amount: 129_900, status: UNFINISHED });
    await askAgain(fleet, 2 * DAY);
    expect(await casesOf(fleet)).toEqual([{ status: 'open', is_charged: false }]);
  });

  test("keeps its purchase from a new key while it is watched, long after the rewind's case was closed", async ({
    start,
  }) => {
    const fleet = await start({ env });
    await forgetPayment(fleet, 'approved', 'confirmed');
    await fleet.post(`/v1/cases/${(await fleet.caseOpens('database-rewound')).id}/close`);
    await fleet.skip(25 * HOUR);
    await fleet.drain();
    const { json } = await fleet.submit('approved', { purchaseId: 'cart' }, 'new-key');
    expect(json).toMatchObject({ status: 409, type: expect.stringContaining('payment-forgotten') });
  });

  test('opens no case if the shop repeats it while the question is out', async ({ start }) => {
    const fleet = await start({ env: { ...env, CIELO_TIMEOUT: '30s' } });
    const answer = latch();
    fleet.cielo.queryFaults.always({ after: answer.opened });
    await forgetPayment(fleet, 'approved', 'confirmed');
    await fleet.until(() => fleet.cielo.calls.some(({ kind }) => kind === 'query'));
    const payment = await submit(fleet, 'approved');
    answer.open();
    await fleet.paymentReaches(payment, 'confirmed');
    await fleet.drain();
    expect(await casesOf(fleet)).toEqual([]);
  });

  test('is watched too if the rewind was noticed before the migration that brought the watch', async ({
    start,
  }) => {
    const fleet = await start({ env: { ...env, INQUIRY_GRACE: '1m' } });
    await forgetPayment(fleet, 'approved', 'confirmed');
    await fleet.sql(`drop table forgotten_sales; ${forgottenSales}`);
    await casesBecome(fleet, ['open', true]);
    expect(await fleet.sql('select finding from forgotten_sales')).toEqual([{ finding: 'charge' }]);
  });
});
