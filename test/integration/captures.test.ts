import { describe, expect } from 'vitest';
import { RESET_AFTER, RESET_BEFORE } from '../../sandbox/faults.ts';
import { HOUR, MINUTE } from '../../src/platform/time.ts';
import { newCode, sharedFleet, test, times } from '../support/fixtures.ts';
import { buttonOn } from '../support/forms.ts';
import { authorized, captureError, REAL_WAITS } from '../support/holds.ts';

const fleet = await sharedFleet({ env: REAL_WAITS });
const statusesOf = (answers) => answers.map(({ status }) => status).toSorted((a, b) => a - b);

async function withStock() {
  const sku = newCode();
  await fleet.stock(sku, 5);
  return { sku, items: [{ sku, quantity: 2 }] };
}

describe('a later capture', () => {
  test('of a part is what the case of its chargeback names', async () => {
    const payment = await authorized(fleet, 'approved');
    await payment.capture({ amountCents: 100_000 });
    await payment.shows({ state: 'confirmed' });
    fleet.cielo.chargeBack(payment.sale);
    await payment.notify();
    expect((await fleet.caseOpens('sale-reversed', payment.id)).happened).not.toContain('1,299');
  });

  test('takes a part once, and from then on the payment goes by that amount', async () => {
    const { sku, items } = await withStock();
    const payment = await authorized(fleet, 'approved', { items });
    expect(await payment.read()).toMatchObject({ reason: null, capturedCents: 0, refundableCents: 0 });
    expect(Date.parse(payment.captureBy) - Date.parse(payment.acceptedAt)).toBe((7 * 24 - 6) * HOUR);
    expect([payment.sale.status, await fleet.stock(sku)]).toMatchObject([1, { onHand: 5, reserved: 2 }]);
    expect((await fleet.submit('approved', { purchaseId: payment.purchaseId })).status).toBe(409);
    expect((await payment.capture({ amountCents: 129_901 })).json.type).toContain('more-than-authorized');

    const answers = await Promise.all(times(4, () => payment.capture({ amountCents: 100_000 })));
    expect(statusesOf(answers)).toEqual([200, 200, 200, 202]);
    await payment.shows({
      state: 'confirmed',
      amountCents: 129_900,
      capturedCents: 100_000,
      refundableCents: 100_000,
      captureBy: null,
    });
    expect([
      (await payment.capture()).status,
      (await payment.capture({}, 'other')).status,
      (await payment.cancel()).status,
    ]).toEqual([422, 409, 409]);
    expect([payment.calls('capture').length, payment.sale.amount, await fleet.stock(sku)]).toMatchObject([
      1,
      100_000,
      { onHand: 3, reserved: 0 },
    ]);

    await fleet.asShop('POST', `/v1/payments/${payment.id}/refunds`, {}, { 'idempotency-key': 'back' });
    await payment.shows({ state: 'refunded', capturedCents: 100_000, refundedCents: 100_000 });
    await payment.tells(
      'authorized',
      'capturing',
      'confirmed',
      'refund_requested',
      'refunding',
      'refund_completed',
      'refunded',
    );
    expect(await payment.cases()).toEqual([]);
  });

  test('is waited for, as its authorization is', async () => {
    const wait = { prefer: 'wait=20' };
    const { id } = await fleet.pay('approved', { capture: 'manual' });
    const path = `/v1/payments/${id}`;
    expect((await fleet.asShop('GET', path, undefined, wait)).json.state).toBe('authorized');
    expect(
      await fleet.asShop('POST', `${path}/capture`, {}, { ...wait, 'idempotency-key': 'ship' }),
    ).toMatchObject({
      status: 202,
      json: { state: 'confirmed', capturedCents: 129_900 },
    });
  });

  test('is nothing to a payment that did not ask for it', async () => {
    const [purchaseId, key] = [newCode(), newCode()];
    const payment = await fleet.paymentReaches(
      (await fleet.submit('approved', { purchaseId }, key)).json,
      'confirmed',
    );
    expect(payment).toMatchObject({ captureBy: null, capturedCents: 129_900 });
    const repeats = ['automatic', 'manual'].map((capture) =>
      fleet.submit('approved', { purchaseId, capture }, key),
    );
    expect((await Promise.all(repeats)).map(({ status }) => status)).toEqual([200, 422]);
    const path = `/v1/payments/${(await fleet.paymentReaches(await fleet.pay('unfinished'), 'ambiguous')).id}/cancel`;
    expect([(await fleet.asShop('POST', path)).status, (await fleet.post(path, {})).status]).toEqual([
      409, 400,
    ]);
    expect(await fleet.sql("select from calls where subject = $1 and kind = 'capture'", payment.id)).toEqual(
      [],
    );
  });

  test('of a part can be made in the console', async () => {
    const payment = await authorized(fleet);
    const page = `/console/payments/${payment.id}`;
    const press = await buttonOn(fleet, page, `${page}/captures/new`, { amount: '1.000,00' });
    await press();
    await press();
    await payment.shows({ state: 'confirmed', capturedCents: 100_000 });
    expect(payment.calls('capture')).toHaveLength(1);
  });

  test('or a cancellation wins a race, and never both', async () => {
    const payment = await authorized(fleet);
    const byOperator = { body: {}, headers: { 'idempotency-key': 'by-hand' } };
    const answers = await Promise.all([
      payment.capture(),
      payment.cancel(),
      fleet.request('POST', `/v1/payments/${payment.id}/capture`, byOperator),
    ]);
    expect(statusesOf(answers).slice(1)).toEqual([409, 409]);
    const isCancelled = answers[1].status === 200;
    await payment.shows(isCancelled ? { refunds: [{ state: 'refunded' }] } : { state: 'confirmed' });
    expect([payment.calls('capture').length, payment.calls('void').length]).toEqual(
      isCancelled ? [0, 1] : [1, 0],
    );
  });

  test('waits out a hold on payments, and opens a case meanwhile', async () => {
    const payment = await authorized(fleet);
    await fleet.post('/v1/payments/hold');
    await payment.capture();
    await fleet.skip(15 * MINUTE);
    await fleet.caseOpens('capture-due', payment.id);
    expect(payment.calls('capture')).toEqual([]);
    await fleet.post('/v1/payments/release');
    await payment.shows({ state: 'confirmed' });
    expect(await payment.cases()).toEqual([]);
  });
});

describe('a capture with no clear answer', () => {
  test.for([
    ['was made', 'lost-capture', undefined, 1],
    ['was made, and got a 502', 'approved', { answer: { status: 502 }, takesEffect: true }, 1],
    ['never arrived', 'approved', RESET_BEFORE, 2],
    [
      'waits behind another',
      'approved',
      { answer: { status: 200, body: { Status: 1, ReturnCode: 'BP902' } } },
      2,
    ],
  ])('is settled by a query: one that %s', async ([, card, fault, count]) => {
    const payment = await authorized(fleet, card);
    payment.failCaptures(fault);
    await payment.capture({ amountCents: 70_000 });
    await payment.shows({ state: 'confirmed', capturedCents: 70_000 });
    const [first, second, ...more] = payment.calls('capture');
    expect([[first, second].filter(Boolean).length, more, await payment.cases()]).toEqual([count, [], []]);
    if (second) expect(second.at - first.at).toBeGreaterThan(5 * MINUTE);
  });

  test('is not sent again while no query answers, and an operator who cancels it has its charge refunded', async () => {
    const payment = await authorized(fleet);
    payment.failCaptures(RESET_AFTER);
    fleet.cielo.queryFaults.always({ answer: { status: 500 } });
    await payment.capture({ amountCents: 70_000 });
    await fleet.skip(20 * MINUTE);
    await fleet.caseOpens('capture-due', payment.id);
    expect([
      (await payment.cancel()).status,
      (await fleet.post(`/v1/payments/${payment.id}/cancel`)).status,
    ]).toEqual([409, 200]);
    fleet.cielo.queryFaults.always();
    await payment.shows({ capturedCents: 70_000, refundedCents: 70_000 });
    expect([payment.calls('capture').length, payment.sale.status]).toEqual([1, 10]);
  });

  test('that Cielo will never take cancels the payment, and frees its hold', async () => {
    const payment = await authorized(fleet);
    payment.failCaptures(captureError(841));
    await payment.capture();
    await payment.shows({ state: 'cancelled', reason: 'capture-refused', capturedCents: 0 });
    await payment.isVoided();
    expect(payment.calls('capture')).toHaveLength(1);
  });

  test('that finds another amount captured in the portal tells a person', async () => {
    const payment = await authorized(fleet);
    fleet.cielo.capture(payment.sale);
    await payment.capture({ amountCents: 70_000 });
    await payment.shows({ state: 'confirmed', capturedCents: 129_900 });
    expect(await payment.cases()).toEqual(['sale-mismatch']);
  });
});

describe('a hold', () => {
  test('that the shop cancels is voided, and the customer can pay again', async () => {
    const { sku, items } = await withStock();
    const payment = await authorized(fleet, 'approved', { items });
    expect([await payment.cancel(), await payment.cancel(), await payment.capture()]).toMatchObject([
      { status: 200, json: { state: 'cancelled', reason: 'shop' } },
      { status: 200 },
      { status: 409 },
    ]);
    await payment.shows({ state: 'cancelled', refundedCents: 0, refunds: [{ state: 'refunded' }] });
    await payment.tells('authorized', 'cancelled');
    expect([payment.sale.status, await fleet.stock(sku)]).toMatchObject([10, { onHand: 5, reserved: 0 }]);
    expect((await fleet.submit('approved', { purchaseId: payment.purchaseId })).status).toBe(202);
  });

  test('is kept after a lost answer, and a second one is voided', async () => {
    const payment = await authorized(fleet, 'charged-twice');
    await payment.capture();
    await payment.shows({ state: 'confirmed', refunds: [{ cause: 'not-captured', state: 'refunded' }] });
    expect(fleet.cielo.salesOf(payment.requestId).map(({ status }) => status)).toEqual([2, 10]);
  });

  test('gives way to another of its sales that has been captured', async () => {
    const payment = await authorized(fleet);
    const other = fleet.cielo.add({ merchantOrderId: payment.requestId, amount: 129_900, status: 1 });
    fleet.cielo.capture(other, 90_000);
    await payment.notify(other.paymentId);
    await payment.shows({ state: 'confirmed', capturedCents: 90_000, tid: other.tid });
    await payment.isVoided();
    expect(other.status).toBe(2);
  });

  test('that is voided in the portal cancels its payment, with no refund', async () => {
    const payment = await authorized(fleet);
    fleet.cielo.giveBack(payment.sale);
    await payment.notify();
    await payment.shows({ state: 'cancelled', reason: 'voided', capturedCents: 0, refunds: [] });
    await payment.tells('authorized', 'cancelled');
  });

  test.for([
    ["state = 'capturing'", 'capturing_has_amount'],
    ["state = 'capturing', capture_cents = 1, capturing_at = capture_by", 'may not go from authorized'],
    ['capture_cents = amount_cents + 1', 'capture_within_amount'],
  ])('is refused %s by Postgres', async ([assignments, refusal]) => {
    const { id } = await authorized(fleet);
    const update = `update payments set ${assignments}, revision = revision + 1 where id = $1`;
    await expect(fleet.sql(update, id)).rejects.toThrow(refusal);
  });

  test('is captured only once by the rules of Postgres too', async () => {
    const { id, capture, shows } = await authorized(fleet);
    await capture();
    await shows({ state: 'confirmed' });
    const again = `insert into calls (subject, kind, number, state, id, sent_at, due_at) values ($1, 'capture', 2, 'out', 'x', now(), now())`;
    await expect(fleet.sql(again, id)).rejects.toThrow('sent_only_while_capturing');
    await expect(fleet.sql('update payments set capture_cents = 1 where id = $1', id)).rejects.toThrow(
      'may not go',
    );
  });
});

test('with short timings, a hold that nobody captures opens a case and is voided within a minute', async ({
  start,
}) => {
  const quick = await start({ env: { PAYMENT_DEADLINE: '15s' } });
  const [forgotten, inPortal] = [await authorized(quick), await authorized(quick)];
  await quick.caseOpens('capture-due', forgotten.id);
  await quick.advanceTo(Date.parse(forgotten.captureBy) - 1000);
  expect((await forgotten.read()).state).toBe('authorized');

  quick.cielo.capture(inPortal.sale, 50_000);
  quick.cielo.queryFaults.always({ answer: { status: 500 } });
  await quick.advance(3000);
  expect([(await forgotten.capture()).status, inPortal.calls('void')]).toEqual([409, []]);
  quick.cielo.queryFaults.always();
  await forgotten.shows({ state: 'cancelled', reason: 'lapsed' });
  await inPortal.shows({ state: 'confirmed', capturedCents: 50_000 });
  await forgotten.isVoided();
  await forgotten.tells('authorized', 'cancelled');
  expect([await forgotten.cases(), await inPortal.cases(), inPortal.sale.status]).toEqual([[], [], 2]);
  expect(quick.now() - Date.parse(forgotten.acceptedAt)).toBeLessThan(MINUTE);
});
