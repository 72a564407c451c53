import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { dayOf } from '../../sandbox/cielo/days.ts';
import { eventually } from '../support/eventually.ts';
import { runRelease, startDeployment } from './deployment.ts';
import { callsOf, errorsOf, hastyVoids, lastToldOf, standingSalesOf, wrongfulCharges } from './evidence.ts';
import { LATER_RELEASES, RELEASES } from './releases.ts';
import { act, askEarly, sendOrder, UNAVAILABLE, UNPAID } from './traffic.ts';
import {
  interruptDispatch,
  interruptIntake,
  interruptPoll,
  NEWEST_TOTAL,
  sendStaleUpdate,
  settleOrders,
} from './unfinished-orders.ts';
import {
  applyStatement,
  interruptPayments,
  ON_HAND,
  SKU,
  settlePayments,
  shiftReviews,
} from './unfinished-payments.ts';

// The state that the release leaves each in (null: not yet an order), the state that it must
// end in, and how many inserts the ERP must have got for it by then.
const ORDERS = {
  captured: ['captured', 'captured', 0],
  queued: ['queued', 'delivered', 1],
  awaitingFetch: ['queued', 'delivered', 1],
  manyClaims: ['queued', 'delivered', 1],
  sending: ['sending', 'delivered', 1],
  ambiguous: ['ambiguous', 'delivered', 1],
  escalated: ['escalated', 'delivered', 1],
  rejected: ['rejected', 'rejected', 1],
  inserted: ['delivered', 'delivered', 1],
  byHand: ['delivered', 'delivered', 0],
  dismissed: ['dismissed', 'dismissed', 0],
  onSecondPage: [null, 'delivered', 1],
  inUpsertJob: [null, 'delivered', 1],
  inInbox: [null, 'delivered', 1],
  inSpool: [null, 'delivered', 1],
};

const PAYMENTS = {
  pending: ['pending', 'confirmed'],
  authorizing: ['authorizing', 'confirmed'],
  ambiguous: ['ambiguous', 'confirmed'],
  escalated: ['escalated', 'refunded'],
  confirmed: ['confirmed', 'confirmed'],
  chargedTwice: ['confirmed', 'confirmed'],
  declined: ['declined', 'declined'],
  cancelled: ['cancelled', 'cancelled'],
  voidDue: ['refunding', 'refunded'],
  voidOut: ['refunding', 'refunded'],
  voidRefused: ['refunding', 'refunded'],
  refunded: ['refunded', 'refunded'],
};

const mapValues = (object, map) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, map(value)]));

async function mapInTurn(object, map) {
  const mapped = {};
  for (const [name, value] of Object.entries(object)) mapped[name] = await map(value);
  return mapped;
}

/** Runs the release until it has work in every state, and kills all of it but web. */
async function leaveWorkUnfinished(deployment) {
  const { released, shop, alerts } = deployment;
  await runRelease(deployment, 'normalize', 'upsert', 'pied', 'dispatch', 'payments', 'scheduler');
  const { confirmed, ...applied } = await applyStatement(deployment);
  const [orders, payments] = await Promise.all([settleOrders(deployment), settlePayments(deployment)]);
  await eventually(async () => (await wrongfulCharges(released)).some((charge) => charge['Refunded at']));

  for (const listener of [shop, alerts]) listener.faults.always(UNAVAILABLE);
  Object.assign(payments, { confirmed }, await interruptPayments(deployment));
  for (const interrupt of [interruptDispatch, interruptPoll, interruptIntake])
    Object.assign(orders, await interrupt(deployment));
  return { orders, payments, ...applied };
}

async function answersOf(side, { orders, payments }) {
  const { processes: _processes, openCases: _openCases, ...status } = await side.get('/v1/status');
  // The alerts were refused on purpose, and the current web may rightly say so before it has sent them.
  const cases = (await side.get('/v1/cases?limit=500')).items.filter(({ kind }) => kind !== 'alerts-failing');
  // The only answer that moves with the clock.
  status.payments.oldestAmbiguousSeconds = status.payments.oldestAmbiguousSeconds > 0;
  return {
    status,
    orders: await mapInTurn(orders, side.order),
    payments: await mapInTurn(payments, side.payment),
    shownToShop: await mapInTurn(
      payments,
      async ({ id }) => (await side.asShop('GET', `/v1/payments/${id}`)).json,
    ),
    orderList: await side.get('/v1/orders?limit=500'),
    paymentList: await side.get('/v1/payments?limit=500'),
    // Their wording is for people, and may improve.
    cases: cases.map(({ happened, toDo, ...found }) => ({
      ...found,
      isWorded: Boolean(happened && toDo),
    })),
    stock: await side.stock(SKU),
    wrongfulCharges: await wrongfulCharges(side),
  };
}

async function uploadAgain(side, { statement }) {
  const { id: _uploadId, ...answer } = (await side.upload(statement)).json;
  return answer;
}

/** How many orders, and how many payments, a search finds. */
async function totalsFor(side, q) {
  const lists = [await side.get(`/v1/orders?q=${q}`), await side.get(`/v1/payments?q=${q}`)];
  return lists.map(({ total }) => total);
}

/** So that no test below passes for want of something to finish. */
async function expectUnfinished({ sql, count }, { orders, payments }, answers) {
  expect(mapValues(answers.orders, ({ state }) => state ?? null)).toEqual(
    mapValues(ORDERS, ([left]) => left),
  );
  expect(mapValues(answers.payments, ({ state }) => state)).toEqual(mapValues(PAYMENTS, ([left]) => left));
  expect(answers).toMatchObject({
    status: { dispatch: 'held', inbox: { pending: 2, unreadable: 1 }, payments: { divergences: 2 } },
    stock: { onHand: ON_HAND - 1, reserved: 3 },
    wrongfulCharges: [{ Payment: payments.chargedTwice.id, Cause: 'second-sale' }],
  });
  const [{ claims }] = await sql(
    "select json_array_length(facts #> '{content,claims}') as claims from orders where code = $1",
    orders.manyClaims,
  );
  expect(claims).toBeGreaterThan(1);
  expect(await sql('select page from polls where finished_at is null')).toEqual([{ page: 2 }]);
  expect(await count('(select distinct channel from outbox where sent_at is null) as channels')).toBe(2);
}

describe.concurrent.for(RELEASES)('after release $name is killed with work in every state', (release) => {
  let deployment, work, releasedRepeat, releasedAnswers, currentAnswers, found, lastMessageId, nextVoidAt;

  beforeAll(async () => {
    deployment = await startDeployment(release, { ownsPostgres: true });
    const { released, current, sql, shop, alerts } = deployment;
    work = await leaveWorkUnfinished(deployment);
    releasedRepeat = await uploadAgain(released, work);
    releasedAnswers = await answersOf(released, work);
    await released.kill();
    // Only now, since the release's web would send what waits.
    for (const listener of [shop, alerts]) listener.faults.always();
    await expectUnfinished(deployment, work, releasedAnswers);
    [{ lastMessageId }] = await sql('select max(id) as "lastMessageId" from outbox');
    [{ nextVoidAt }] = await sql(
      'select next_void_at as "nextVoidAt" from sales where payment_id = $1',
      work.payments.voidOut.id,
    );
    await askEarly(deployment, work.payments.voidOut);

    await current.migrate();
    await current.start('web');
    currentAnswers = await answersOf(current, work);
    found = {
      byName: await totalsFor(current, 'pecuaria oliveira'),
      byEndOfCode: (await totalsFor(current, work.orders.inserted.slice(2)))[0],
    };
  });

  afterAll(() => deployment?.stop());

  test('the current web gives the answers that the release gave, but keeps the reasons of operators from the shop', () => {
    const expected = structuredClone(releasedAnswers);
    for (const refund of Object.values(expected.shownToShop).flatMap(({ refunds = [] }) => refunds))
      if (refund.cause === 'operator') refund.reason = null;
    expect(currentAnswers).toMatchObject(expected);
  });

  test('search finds what the release stored', () => {
    expect(found).toEqual({ byName: [1, 1], byEndOfCode: 1 });
  });

  test('each order that the release saw paid has the time of that', () => {
    const { inserted, rejected, captured } = currentAnswers.orders;
    for (const { paidAt, firstSeenAt } of [inserted, rejected])
      expect(Math.abs(Date.parse(paidAt) - Date.parse(firstSeenAt))).toBeLessThan(5000);
    expect(captured.paidAt).toBeNull();
  });

  describe('the current workers', () => {
    beforeAll(async () => {
      const { current } = deployment;
      await shiftReviews(deployment, [work.payments.authorizing, work.payments.voidOut], '-1 hour');
      await current.start('worker');
      // Current code must merge into the release's claims before that order is let go.
      await sendStaleUpdate(current, work.orders.manyClaims, 20);
      await eventually(async () => expect((await current.get('/v1/status')).inbox.pending).toBe(0));
      await act(current, '/v1/dispatch/release');

      for (const [name, [, end]] of Object.entries(ORDERS))
        await current.orderReaches(work.orders[name], end);
      for (const [name, [, end]] of Object.entries(PAYMENTS))
        await current.paymentReaches(work.payments[name], end);
    });

    test('insert each order that is due once, and no other', () => {
      const { current, erp } = deployment;
      expect(mapValues(work.orders, (code) => current.insertsOf(code).length)).toEqual(
        mapValues(ORDERS, ([, , inserts]) => inserts),
      );
      expect(mapValues(work.orders, (code) => erp.entriesOf(code).length)).toEqual(
        mapValues(ORDERS, ([, end]) => Number(end === 'delivered')),
      );
    });

    test('read back what the release delivered', async () => {
      await eventually(async () =>
        expect((await deployment.current.order(work.orders.inserted)).readBackAt).toBeTruthy(),
      );
    });

    test('send the newest of many claims, and fetch a thin order before they send it', () => {
      const bodyOf = (name) => deployment.erp.entriesOf(work.orders[name])[0].body;
      expect(bodyOf('manyClaims').totalCents).toBe(100 * NEWEST_TOTAL);
      expect(JSON.stringify(bodyOf('awaitingFetch'))).toContain('MOD-550');
    });

    test('leave one sale standing for each confirmed payment, and none for any other', () => {
      const { cielo } = deployment;
      expect(
        mapValues(work.payments, (payment) => ({
          sent: callsOf(cielo, 'sale', payment).length,
          standing: standingSalesOf(cielo, payment).length,
        })),
      ).toEqual(mapValues(PAYMENTS, ([, end]) => ({ sent: 1, standing: Number(end === 'confirmed') })));
    });

    test('repeat no void within five seconds, and none that worked', () => {
      const { cielo } = deployment;
      const { voidDue, refunded, chargedTwice } = work.payments;
      expect(hastyVoids(cielo)).toEqual([]);
      expect([voidDue, refunded, chargedTwice].map((one) => callsOf(cielo, 'void', one).length)).toEqual([
        1, 1, 1,
      ]);
    });

    test('wait as long as the release would have before they repeat a void that was out', () => {
      const [, repeat] = callsOf(deployment.cielo, 'void', work.payments.voidOut);
      expect(repeat.at).toBeGreaterThanOrEqual(nextVoidAt.getTime());
    });

    test('let search find what is added to an order that the release stored', async () => {
      const { current } = deployment;
      await sendOrder(current, { ...UNPAID, name: 'Kit de M.A.Teixeira' }, work.orders.captured);
      await eventually(async () => (await totalsFor(current, 'teixeira'))[0] === 1);
    });

    test('take the stock that the release reserved', async () => {
      expect(await deployment.current.stock(SKU)).toMatchObject({ onHand: ON_HAND - 4, reserved: 0 });
    });

    test("send the release's alerts, and tell the shop each outcome", async () => {
      const { shop, alerts, count } = deployment;
      await eventually(async () => {
        expect(await count(`outbox where sent_at is null and id <= ${lastMessageId}`)).toBe(0);
        expect(mapValues(work.payments, (payment) => lastToldOf(shop, payment))).toEqual(
          mapValues(PAYMENTS, ([, end]) => end),
        );
        expect(alerts.received.map(({ json }) => json)).toContainEqual(
          expect.objectContaining({ kind: 'dispatch-held', status: 'open' }),
        );
      });
    });

    test("prove nothing by the release's statement until it is given again, which changes no payment and opens no case", async () => {
      const { current } = deployment;
      const proof = async () =>
        (await current.get(`/v1/proof?from=${work.coveredDay}&to=${dayOf(Date.now())}`)).payments;
      const cases = async () =>
        (await current.get('/v1/cases?kind=statement-divergence')).items.map(({ id, status }) => ({
          id,
          status,
        }));
      const payments = async () => (await current.get('/v1/payments?limit=500')).items;
      const oldCases = releasedAnswers.cases
        .filter(({ kind }) => kind === 'statement-divergence')
        .map(({ id, status }) => ({ id, status }));
      const before = await payments();

      // The first release wrote no chargeback on a payment.
      const chargebacks = Number(LATER_RELEASES.includes(release));
      expect(await proof()).toMatchObject({
        verdict: 'cannot-tell',
        lacks: expect.arrayContaining([`statement:${work.coveredDay}`]),
        chargedBack: { count: chargebacks, cents: chargebacks * 129_900 },
        statement: { charged: { count: 0 } },
      });
      expect(await cases()).toEqual(oldCases);

      const totals = { charged: { count: 3, cents: 3 * 129_900 }, chargedBack: { count: 1, cents: 129_900 } };
      expect(await uploadAgain(current, work)).toMatchObject({ ...releasedRepeat, repeated: true, totals });
      const { lacks, statement, differences } = await proof();
      expect(lacks).not.toContain(`statement:${work.coveredDay}`);
      expect(statement).toMatchObject(totals);
      expect(differences).toMatchObject([
        { kind: 'unknown-request', explained: false },
        { kind: 'reversed-at-acquirer', explained: true },
      ]);
      expect([await payments(), await cases(), errorsOf(current)]).toEqual([before, oldCases, []]);
    });

    test('log no error, and do not crash', () => {
      expect([errorsOf(deployment.current), deployment.crashes]).toEqual([[], []]);
    });
  });
});
