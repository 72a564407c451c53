import { describe, expect } from 'vitest';
import { UNKNOWN_SKU } from '../../sandbox/erp.ts';
import { costing, product, selling } from '../../sandbox/pied/orders.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { HOUR, MINUTE, SECOND } from '../../src/platform/time.ts';
import { newCode, test, times } from '../support/fixtures.ts';
import { forgetting } from '../support/forgetting.ts';
import { FAILING, isMended } from '../support/gaps.ts';
import { READINGS } from '../support/office.ts';
import {
  atRest,
  checkExport,
  deliver,
  differencesIn,
  exportOf,
  NO_PAYMENTS,
  orderCases,
  UNPAID,
} from '../support/paid-orders.ts';
import { checkProof, proofOf } from '../support/proof.ts';

const DAY = '2026-09-17';
const NO_LOOKUP = { ERP_LOOKUP_URL: '' };

/** A fleet at noon, with some orders that have been in the ERP for a while. */
async function withOrders(start, count, { env, ...options } = {}) {
  const fleet = await start({ at: `${DAY}T12:00`, env: { ...NO_PAYMENTS, ...env }, ...options });
  fleet.erp.countsCopies = true;
  const codes = await deliver(fleet, count);
  await fleet.skip(3 * MINUTE);
  const check = async () => (await checkProof(fleet, DAY)).orders;
  const saleOf = (code) => fleet.erp.entriesOf(code)[0];
  return { fleet, codes, check, saleOf };
}

const openKinds = async (fleet) => (await orderCases(fleet)).map(({ subject, kind }) => [subject, kind]);

async function explainAll(fleet) {
  for (const { id } of await orderCases(fleet)) await fleet.post(`/v1/cases/${id}/close`);
}

describe('a difference', () => {
  test('of each kind is named with both amounts, has one case, and stays explained through checks that lack evidence', async ({
    start,
  }) => {
    const { fleet, codes, check, saleOf } = await withOrders(start, 7);
    const { erp, pied } = fleet;
    const [deleted, copied, repriced, cancelled, unpaid, unlisted] = codes;
    const refused = newCode();
    await pied.pay(refused, selling(product(UNKNOWN_SKU, 'Antigo', 1, 100)));
    await fleet.orderReaches(refused, 'rejected');
    erp.remove(deleted);
    erp.typeIn(copied, { totalCents: 20_000 });
    saleOf(repriced).totalCents = 29_999;
    saleOf(cancelled).cancelled = true;
    pied.put(unpaid, UNPAID);
    pied.orders.delete(unlisted);
    const inserts = () => erp.calls.filter(({ kind }) => kind === 'insert').length;
    const insertsBefore = inserts();

    const found = await check();
    expect(differencesIn(found)).toEqual([
      [deleted, 'missing', 10_000, 0],
      [copied, 'duplicate', 20_000, 20_000],
      [repriced, 'total', 30_000, 29_999],
      [cancelled, 'cancelled', 40_000, 40_000],
      [unpaid, 'no-longer-paid', 50_000, 50_000],
      [unlisted, 'no-longer-paid', 60_000, 60_000],
      [refused, 'not-sent', 35_050, 0],
    ]);
    expect(found).toMatchObject({ verdict: 'disagrees', lacks: [], inErp: { count: 1, cents: 70_000 } });
    const cases = await orderCases(fleet);
    expect(cases.map(({ kind }) => kind.slice('order-'.length)).join(' ')).toBe(
      'missing duplicate differs differs changed changed rejected',
    );
    expect((await check()).differences.map(({ caseId }) => caseId)).toEqual(cases.map(({ id }) => id));

    await explainAll(fleet);
    expect((await proofOf(fleet, DAY)).orders.verdict).toBe('explained');
    erp.lookups.always(FAILING);
    expect(await check()).toMatchObject({ verdict: 'cannot-tell', lacks: ['erp-answer'] });
    erp.lookups.always();
    pied.pages.always(FAILING);
    expect(await check()).toMatchObject({ verdict: 'cannot-tell', lacks: ['pied'], differenceCount: 7 });
    pied.pages.always();
    expect(await checkExport(fleet, exportOf(fleet), DAY)).toMatchObject({
      verdict: 'explained',
      differenceCount: 7,
    });
    expect(await check()).toMatchObject({ verdict: 'explained', differenceCount: 7 });
    await fleet.drain();
    expect([await openKinds(fleet), inserts()]).toEqual([[], insertsBefore]);
  });

  test('comes back when its facts change, and goes with its case when it is mended', async ({ start }) => {
    const { fleet, codes, check, saleOf } = await withOrders(start, 3);
    const [repriced, deleted, copied] = codes;
    saleOf(repriced).totalCents = 1;
    await check();
    await explainAll(fleet);

    saleOf(repriced).totalCents = 2;
    fleet.erp.remove(deleted);
    saleOf(copied).totalCents = 3;
    await check();
    fleet.erp.typeIn(copied, { totalCents: 30_000 });
    expect((await check()).differences.map(({ explained }) => explained)).toEqual([false, false, false]);
    expect(await openKinds(fleet)).toEqual([
      [repriced, 'order-differs'],
      [deleted, 'order-missing'],
      [copied, 'order-duplicate'],
    ]);

    saleOf(repriced).totalCents = 10_000;
    fleet.erp.typeIn(deleted, { totalCents: 20_000 });
    saleOf(copied).cancelled = true;
    expect(await check()).toMatchObject({ verdict: 'agrees', inErp: { count: 3, cents: 60_000 } });
    expect(await openKinds(fleet)).toEqual([]);

    saleOf(repriced).totalCents = 1;
    expect((await check()).differences).toMatchObject([{ code: repriced, explained: false }]);
  });

  test('that is a missing order is explained by marking it as entered, and mended by a resend', async ({
    start,
  }) => {
    const { fleet, codes, check } = await withOrders(start, 3);
    const [marked, resent] = codes;
    const neverTyped = newCode();
    await fleet.post(`/v1/orders/${neverTyped}/mark-entered`);
    await fleet.pied.pay(neverTyped);
    for (const code of [marked, resent]) fleet.erp.remove(code);
    expect(await check()).toMatchObject({ differenceCount: 2, waiting: { count: 1 } });

    await fleet.post(`/v1/orders/${marked}/mark-entered`);
    await fleet.post(`/v1/orders/${resent}/resend`);
    await atRest(fleet);
    await fleet.skip(MINUTE);
    expect((await check()).differences).toMatchObject([
      { code: neverTyped, kind: 'missing', explained: false },
      { code: marked, kind: 'missing', explained: true },
    ]);
    await fleet.advance(10 * SECOND);
    expect(await openKinds(fleet)).toEqual([[neverTyped, 'order-missing']]);
  });

  test('that an export showed is not passed by a lookup that counts no copies', async ({ start }) => {
    const {
      fleet,
      codes: [code],
      check,
    } = await withOrders(start, 1);
    fleet.erp.countsCopies = false;
    fleet.erp.typeIn(code, { totalCents: 10_000 });
    await checkExport(fleet, exportOf(fleet), DAY);
    expect(await check()).toMatchObject({
      verdict: 'disagrees',
      differences: [{ kind: 'duplicate', copies: 2 }],
    });

    fleet.erp.entriesOf(code)[1].cancelled = true;
    expect((await checkExport(fleet, exportOf(fleet), DAY)).verdict).toBe('agrees');
    expect(await openKinds(fleet)).toEqual([]);
  });
});

describe('the ERP', () => {
  test('whose lookup is of no use gives no verdict and opens no case', async ({ start }) => {
    const { fleet, codes, check } = await withOrders(start, 4);
    const { lookups } = fleet.erp;
    let answered = 0;
    const faults = {
      'finds everything': { answer: { status: 200, body: { totalCents: 1 } } },
      'finds nothing': { answer: { status: 404 } },
      'finds nothing after the second': () => (answered++ < 2 ? undefined : { answer: { status: 404 } }),
      'is down': FAILING,
    };
    for (const [name, fault] of Object.entries(faults)) {
      lookups.always(fault);
      expect(await check(), name).toMatchObject({
        verdict: 'cannot-tell',
        lacks: ['erp-answer'],
        waiting: { count: 4 },
      });
    }
    lookups.always((code) => (code === codes[1] || code === codes[2] ? FAILING : undefined));
    expect(await check()).toMatchObject({
      lacks: ['erp-answer'],
      inErp: { count: 2 },
      waiting: { count: 2, cents: 50_000 },
    });

    lookups.always();
    lookups.plan(codes[0], { answer: { status: 404 } });
    expect((await check()).verdict).toBe('agrees');
    expect(await openKinds(fleet)).toEqual([]);
  });

  test('whose lookup has never found an order proves none missing', async ({ start }) => {
    const { fleet, check } = await withOrders(start, 0);
    const code = newCode();
    await fleet.post(`/v1/orders/${code}/mark-entered`);
    await fleet.pied.pay(code);
    await fleet.skip(MINUTE);
    expect(await check()).toMatchObject({ verdict: 'cannot-tell', lacks: ['erp-answer'] });
  });

  test('whose lookup gives no totals needs an export', async ({ start }) => {
    const {
      fleet,
      codes: [code],
      check,
      saleOf,
    } = await withOrders(start, 1);
    const text = exportOf(fleet);
    saleOf(code).totalCents = undefined;
    expect(await check()).toMatchObject({
      verdict: 'cannot-tell',
      lacks: ['erp-totals'],
      inErp: { count: 1 },
    });
    expect((await checkExport(fleet, text, DAY)).verdict).toBe('agrees');
  });

  test('with no lookup is proved by its export, which the morning check keeps until PIED takes an order back', async ({
    start,
  }) => {
    const { fleet, codes, check } = await withOrders(start, 3, { env: NO_LOOKUP });
    expect(await check()).toMatchObject({ verdict: 'cannot-tell', lacks: ['erp-lookup'] });
    await expect(checkExport(fleet, 'Pedido;Total\n260000001;1', DAY)).rejects.toThrow(
      'none of the 3 orders',
    );
    fleet.erp.remove(codes[0]);
    expect(differencesIn(await checkExport(fleet, exportOf(fleet), DAY))).toEqual([
      [codes[0], 'missing', 10_000, 0],
    ]);
    expect(await orderCases(fleet)).toMatchObject([{ happened: expect.stringContaining('export') }]);

    fleet.pied.put(codes[1], UNPAID);
    await fleet.skipTo('2026-09-18T00:16');
    await fleet.until(async () => {
      expect((await proofOf(fleet, DAY)).orders).toMatchObject({
        checkedAt: expect.stringContaining('2026-09-18'),
        differing: { cents: 10_000 },
        waiting: { cents: 20_000 },
        inErp: { cents: 30_000 },
      });
    });
  });

  test('takes a live order ahead of a long check, which then slows down', async ({ start }) => {
    const { fleet, codes } = await withOrders(start, 12);
    const { erp } = fleet;
    erp.lookups.always({ after: 100 });
    erp.inserts.always({ after: 1500 });
    erp.calls.length = 0;
    await fleet.post('/v1/proof', { from: DAY });
    await fleet.until(() => erp.calls.length > 0);
    const live = newCode();
    await fleet.pied.pay(live);
    await fleet.orderReaches(live, 'delivered');
    const [{ at }] = fleet.insertsOf(live);
    const ofCheck = erp.calls.filter(({ code }) => codes.includes(code));
    expect((await proofOf(fleet, DAY)).checking).toBe(true);
    // At full pace, a dozen would fit in that time.
    expect(ofCheck.filter((call) => call.at > at).length).toBeLessThan(6);
    await fleet.until(async () => (await proofOf(fleet, DAY)).orders.inErp.count >= codes.length);
  });
});

describe('PIED', () => {
  test('that is down, throttles, lists too little or lists what cannot be read gives no verdict', async ({
    start,
  }) => {
    const { fleet, check } = await withOrders(start, 3);
    const { pages } = fleet.pied;
    const lacksPied = { verdict: 'cannot-tell', lacks: ['pied'], inErp: { count: 3 }, differences: [] };
    for (const answer of [
      { status: 503 },
      { status: 429 },
      { status: 200, body: { data: [], totalItems: 0 } },
    ]) {
      pages.always({ answer });
      expect(await check(), String(answer.status)).toMatchObject(lacksPied);
    }
    pages.always();
    fleet.pied.put(newCode(), { ...PAID, products: 'none' });
    expect(await check()).toMatchObject(lacksPied);
    await fleet.post(`/v1/cases/${(await fleet.caseOpens('event-unreadable')).id}/close`);
    expect((await check()).verdict).toBe('agrees');
    expect(await fleet.sql("select from polls where reason = 'proof'")).toEqual([]);
  });

  test('with no token gives no verdict, though the ERP is still compared', async ({ start }) => {
    const { fleet, check, saleOf } = await withOrders(start, 0, { env: { PIED_API_TOKEN: '' } });
    const code = newCode();
    await fleet.pied.save(code);
    await fleet.pied.pay(code);
    await atRest(fleet);
    expect(await check()).toMatchObject({ verdict: 'cannot-tell', lacks: ['pied'], inErp: { count: 1 } });
    saleOf(code).totalCents = 1;
    expect((await check()).verdict).toBe('disagrees');
  });

  test('gives no false difference under any reading of its listing', async ({ start }) => {
    const { fleet } = await withOrders(start, 0);
    for (const code of times(52, newCode)) fleet.pied.put(code);
    const nights = ['2026-09-17T23:59:50', '2026-09-18T00:00:10', '2026-09-18T21:30', '2026-09-18T23:59:50'];
    for (const time of nights) {
      await fleet.skipTo(time);
      await deliver(fleet, 1);
    }
    await fleet.skipTo('2026-09-19T09:00');
    for (const readings of [...READINGS, { dateFilter: 'ignored' }]) {
      Object.assign(fleet.pied.readings, readings);
      const { orders } = await checkProof(fleet, '2026-09-18');
      expect(orders, JSON.stringify(readings)).toMatchObject({ verdict: 'agrees', paid: { count: 3 } });
    }
    expect(await openKinds(fleet)).toEqual([]);
  });

  test('is read within its budget, and shows orders that the webhook and the poll both missed', async ({
    start,
  }) => {
    const { fleet } = await withOrders(start, 0, { env: { PIED_API_BUDGET: '2s' } });
    const { pied, clock } = fleet;
    const isChecking = async () => (await proofOf(fleet, DAY)).checking;
    // By then no poll reads back as far as that day.
    await fleet.skipTo('2026-09-21T12:00');
    await fleet.until(async () => Boolean((await proofOf(fleet, DAY)).orders.checkedAt));
    await fleet.skip(HOUR);
    const then = { lastUpdate: `${DAY}T18:00:00.000Z`, orderCreated: `${DAY}T17:00:00.000Z` };
    const [recent, old] = times(2, newCode);
    pied.put(recent, { ...PAID, ...then, ...costing(100) });
    pied.put(old, { ...PAID, ...then, ...costing(200), orderCreated: '2026-01-05T12:00:00.000Z' });
    for (const code of times(50, newCode)) pied.put(code, then);
    const pages = [];
    pied.pages.always(() => {
      if (pied.calls.at(-1).lastUpdateAfter > DAY) return;
      pages.push(clock.time());
      clock.moveTo(clock.time() + 1900);
    });

    await fleet.post('/v1/proof', { from: DAY, to: DAY });
    await fleet.until(() => pages.length > 0);
    await fleet.skip(50 * MINUTE);
    await fleet.drain();
    expect([pages.length, await isChecking()]).toEqual([1, true]);
    await fleet.skip(HOUR);
    await fleet.until(async () => !(await isChecking()));
    expect((await proofOf(fleet, DAY)).orders).toMatchObject({
      paid: { count: 2, cents: 30_000 },
      inErp: { cents: 10_000 },
      differences: [{ code: old, kind: 'not-sent' }],
    });
    expect([await openKinds(fleet), fleet.insertsOf(old)]).toEqual([[[old, 'order-stranded']], []]);
  });
});

test('the old backlog is counted apart, and the days before Vigia have no verdict', async ({ start }) => {
  const old = newCode();
  const before = ({ pied }) =>
    pied.put(old, { ...PAID, ...costing(999), orderCreated: '2026-01-05T12:00:00.000Z' });
  const { fleet } = await withOrders(start, 1, { before });
  expect((await checkProof(fleet, '2026-09-01', DAY)).orders).toMatchObject({
    verdict: 'agrees',
    paid: { count: 1, cents: 10_000 },
    backlog: { count: 1, cents: 99_900 },
    days: [{ day: DAY }],
  });
  expect(fleet.erp.calls.filter(({ code }) => code === old)).toEqual([]);
  expect((await checkProof(fleet, '2026-08-01', '2026-08-31')).orders).toMatchObject({
    verdict: 'cannot-tell',
    lacks: ['before-vigia'],
  });
});

test('a check that overtakes the first poll leaves the old backlog without a case', async ({ start }) => {
  const before = ({ pied }) => {
    pied.put(newCode(), {
      ...PAID,
      orderCreated: '2026-01-05T12:00:00.000Z',
      lastUpdate: `${DAY}T14:30:00.000Z`,
    });
    pied.pages.always(() => (pied.calls.at(-1).lastUpdateAfter < '2026-09-13' ? FAILING : undefined));
  };
  const fleet = await start({ at: `${DAY}T12:00`, env: NO_PAYMENTS, before });
  expect((await checkProof(fleet, DAY)).orders).toMatchObject({ differences: [], backlog: { count: 1 } });
  expect(await fleet.sql("select from polls where reason = 'first' and finished_at is null")).toHaveLength(1);
  expect(await openKinds(fleet)).toEqual([]);
});

test('a period that is backwards, in the future, over a year long or no date is refused with the cause', async ({
  start,
}) => {
  const fleet = await start({ at: `${DAY}T12:00` });
  for (const [from, to, cause] of [
    [DAY, '2026-09-16', 'must not be after the last'],
    [DAY, '2026-09-18', 'in the future'],
    ['2025-09-16', DAY, 'over a year'],
    ['2026-02-30', DAY, '"from" was not accepted'],
  ]) {
    const refusal = { status: 400, detail: expect.stringContaining(cause) };
    expect(await proofOf(fleet, from, to)).toMatchObject(refusal);
    expect((await fleet.post('/v1/proof', { from, to })).json).toMatchObject(refusal);
  }
  expect(await fleet.get('/v1/proof')).toMatchObject({ from: '2026-09-16', to: '2026-09-16' });
  expect(await proofOf(fleet, '2025-09-17', DAY)).toMatchObject({ from: '2025-09-17' });
  expect(await fleet.sql('select from proof_checks')).toEqual([]);
});

test('an order keeps its day through a restore, though PIED has changed it since', async ({ start }) => {
  const { fleet } = await withOrders(start, 1);
  const [code, paidAt] = await forgetting(fleet, async () => {
    const [lost] = await deliver(fleet, 1);
    await fleet.skipTo('2026-09-18T09:00');
    await fleet.pied.save(lost, { stockStatus: 'Separado' });
    await fleet.drain();
    return [lost, (await fleet.order(lost)).paidAt];
  });
  await isMended(fleet);
  expect([(await fleet.order(code)).paidAt, paidAt]).toEqual([paidAt, expect.stringContaining(DAY)]);
  expect((await checkProof(fleet, DAY)).orders).toMatchObject({ verdict: 'agrees', inErp: { count: 2 } });
});
