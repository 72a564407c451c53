import { describe, expect } from 'vitest';
import { RESET_AFTER } from '../../sandbox/faults.ts';
import { LOGIN } from '../../sandbox/world.ts';
import { basic } from '../support/client.ts';
import { newCode, test } from '../support/fixtures.ts';
import { buttonOn } from '../support/forms.ts';

const STALE = 'urn:vigia:problem:stale';
const COLLEAGUE = 'marta:sandbox';
const reason = 'a test';

// With no lookup, an order whose answer is lost is escalated at once.
const env = { ERP_LOOKUP_URL: '', PAYMENT_DEADLINE: '30m', OPERATORS: `${LOGIN},${COLLEAGUE}` };

const postAsColleague = (fleet, path, body) =>
  fleet.request('POST', path, { body, headers: { authorization: basic(COLLEAGUE) } });

async function escalatedAfter(fleet, code, inserts) {
  await fleet.until(() => fleet.insertsOf(code).length === inserts);
  return fleet.orderReaches(code, 'escalated');
}

/** Its first resend will lose its answer too, which brings the order back to the very same state. */
async function escalatedOrder(fleet) {
  const code = newCode();
  fleet.erp.inserts.plan(code, RESET_AFTER, RESET_AFTER);
  await fleet.pied.pay(code);
  return escalatedAfter(fleet, code, 1);
}

async function ambiguousPayment(fleet) {
  fleet.cielo.saleFaults.always(RESET_AFTER);
  fleet.cielo.queryFaults.always({ answer: { status: 500 } });
  return fleet.paymentReaches(await fleet.pay('approved'), 'ambiguous');
}

describe('an action on an order', () => {
  test.for([
    ['its own page', (code) => `/console/orders/${code}`],
    ['its case', () => '/console/cases'],
  ])('pressed twice on one view of %s makes one resend', async ([, pageOf], { start }) => {
    const fleet = await start({ env });
    const { code } = await escalatedOrder(fleet);
    const enqueue = await buttonOn(fleet, pageOf(code), `/console/orders/${code}/enqueue`);
    const first = await enqueue();
    await escalatedAfter(fleet, code, 2);
    const second = await enqueue();
    await fleet.drain();
    expect([first.status, second.status, fleet.insertsOf(code).length]).toEqual([303, 303, 2]);
  });

  test('posted twice with one version makes one resend, and the refusal says who acted', async ({
    start,
  }) => {
    const fleet = await start({ env });
    const { code, version } = await escalatedOrder(fleet);
    const first = await postAsColleague(fleet, `/v1/orders/${code}/enqueue`, { reason, version });
    await escalatedAfter(fleet, code, 2);
    const second = await fleet.post(`/v1/orders/${code}/enqueue`, { reason, version });
    await fleet.drain();
    expect([first.status, second.status, fleet.insertsOf(code).length]).toEqual([200, 409, 2]);
    expect(second.json).toMatchObject({ type: STALE, detail: expect.stringContaining('marta') });
  });

  test('is taken after a webhook that changed neither state, payment nor content', async ({ start }) => {
    const fleet = await start({ env });
    const { code, version } = await escalatedOrder(fleet);
    expect(version).toSatisfy(Number.isInteger);
    await fleet.pied.save(code, { stockStatus: 'Separado' });
    await fleet.drain();
    expect((await fleet.post(`/v1/orders/${code}/dismiss`, { reason, version })).status).toBe(200);
  });

  test('is refused once the amount has changed, and taken with the new version', async ({ start }) => {
    const fleet = await start({ env });
    const { code, version } = await escalatedOrder(fleet);
    await fleet.pied.save(code, { finalValue: 5 });
    await fleet.drain();
    const path = `/v1/orders/${code}/dismiss`;
    const stale = await fleet.post(path, { reason, version });
    const current = await fleet.order(code);
    expect([stale.status, stale.json.type, current.state]).toEqual([409, STALE, 'escalated']);
    expect((await fleet.post(path, { reason, version: current.version })).status).toBe(200);
  });

  test('is taken with no version', async ({ start }) => {
    const fleet = await start({ env });
    const { code } = await escalatedOrder(fleet);
    expect((await fleet.post(`/v1/orders/${code}/dismiss`, { reason })).json.state).toBe('dismissed');
  });
});

describe('an action on a payment', () => {
  test('is refused with a version from before a colleague acted, and says who did', async ({ start }) => {
    const fleet = await start({ env });
    const payment = await ambiguousPayment(fleet);
    const { id, version } = payment;
    const confirm = await postAsColleague(fleet, `/v1/payments/${id}/confirm`, { reason, version });
    // The state allows a refund by now, so only the version can refuse it.
    const refund = await fleet.post(`/v1/payments/${id}/refund`, { reason, version });
    expect([confirm.status, refund.status, (await fleet.payment(payment)).state]).toEqual([
      200,
      409,
      'confirmed',
    ]);
    expect(refund.json).toMatchObject({ type: STALE, detail: expect.stringContaining('marta') });
  });

  test('is refused from a console page that the payment has moved on from', async ({ start }) => {
    const fleet = await start({ env });
    const payment = await ambiguousPayment(fleet);
    const page = `/console/payments/${payment.id}`;
    const cancel = await buttonOn(fleet, page, `${page}/cancel`);
    // With no sale known, it stays refunding, and that state allows a cancel too.
    for (const action of ['confirm', 'refund']) await fleet.post(`/v1/payments/${payment.id}/${action}`);
    expect([(await cancel()).status, (await fleet.payment(payment)).state]).toEqual([409, 'refunding']);
  });

  test('is taken after inquiries that failed, with the version that the shop sees too', async ({ start }) => {
    const fleet = await start({ env });
    const payment = await ambiguousPayment(fleet);
    const { id, version } = payment;
    expect(version).toSatisfy(Number.isInteger);
    const failures = ({ history }) => history.filter(({ cause }) => cause === 'query-failed').length;
    await fleet.until(async () => failures(await fleet.payment(payment)) >= failures(payment) + 2);
    expect((await fleet.asShop('GET', `/v1/payments/${id}`)).json.version).toBe(version);
    expect((await fleet.post(`/v1/payments/${id}/cancel`, { reason, version })).status).toBe(200);
  });

  test('is taken with no version', async ({ start }) => {
    const fleet = await start({ env });
    const { id } = await ambiguousPayment(fleet);
    expect((await fleet.post(`/v1/payments/${id}/cancel`, { reason })).json.state).toBe('cancelled');
  });
});
