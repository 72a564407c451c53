import { describe, expect } from 'vitest';
import { RESET_BEFORE } from '../../sandbox/faults.ts';
import { DAY, HOUR, MINUTE } from '../../src/platform/time.ts';
import { withBooks } from '../support/books.ts';
import { test } from '../support/fixtures.ts';
import { forgetting } from '../support/forgetting.ts';
import { declareRestore, FAILING, LOST } from '../support/gaps.ts';
import { authorized, REAL_WAITS } from '../support/holds.ts';
import { fleetAt } from '../support/statement-fleet.ts';

const [MON, TUE, WED] = ['2026-09-28', '2026-09-29', '2026-09-30'];
const amount = (count, cents) => ({ count, cents });
const AGREES = { verdict: 'agrees', differences: [], awaitingStatement: amount(0, 0) };
const open = async (start, env) => withBooks(await fleetAt(start, `${MON}T12:00`, { ...REAL_WAITS, ...env }));

describe('in the statements and the proof', () => {
  test('a capture counts on its own day and for its own amount, and a hold on none', async ({ start }) => {
    const fleet = await open(start);
    const [part, inPortal, cancelled] = [
      await authorized(fleet),
      await authorized(fleet),
      await authorized(fleet),
    ];
    await authorized(fleet);
    await fleet.sell({ amountCents: 700 });
    await fleet.closeDay(MON);
    expect(await fleet.proof(MON)).toMatchObject({ ...AGREES, charged: amount(1, 700) });

    await fleet.skipTo(`${TUE}T15:00`);
    await part.capture({ amountCents: 100_000 });
    await part.shows({ state: 'confirmed' });
    await fleet.refund(part, 10_000);
    await cancelled.cancel();
    await cancelled.isVoided();
    fleet.cielo.capture(inPortal.sale, 50_000);
    expect(await fleet.closeDay(TUE)).toMatchObject({ covers: [TUE], divergences: [] });
    await inPortal.shows({ state: 'confirmed', capturedCents: 50_000 });
    await fleet.drain();

    const sums = { charged: amount(2, 150_000), refunded: amount(1, 10_000) };
    expect(await fleet.proof(TUE)).toMatchObject({ ...AGREES, ...sums, statement: sums });
    expect(await fleet.proof(MON)).toMatchObject({ ...AGREES, charged: amount(1, 700) });
    expect(await fleet.divergenceCases()).toEqual([]);
  });

  test.for([
    ['lacks', (sale) => Object.assign(sale, { isUnlisted: true }), 'confirmed-not-charged', -100_000],
    [
      'has for the whole amount',
      (sale) => Object.assign(sale, { amount: 129_900 }),
      'amount-mismatch',
      29_900,
    ],
  ])(
    'a partial capture that the file of its day %s is a difference',
    async ([, spoil, kind, cents], { start }) => {
      const fleet = await open(start);
      const payment = await authorized(fleet);
      await fleet.skipTo(`${TUE}T03:00`);
      await payment.capture({ amountCents: 100_000 });
      await payment.shows({ state: 'confirmed' });
      spoil(payment.sale);
      expect((await fleet.closeDay(MON)).divergences).toEqual([]);
      expect((await fleet.closeDay(TUE)).divergences).toMatchObject([{ kind }]);
      expect(await fleet.proof(TUE)).toMatchObject({ verdict: 'disagrees', differences: [{ kind, cents }] });
      expect((await fleet.proof(MON)).verdict).toBe('agrees');
    },
  );

  test('a capture that only a file shows is a difference once no query has answered for a grace', async ({
    start,
  }) => {
    const fleet = await open(start);
    const payment = await authorized(fleet);
    fleet.cielo.capture(payment.sale);
    fleet.cielo.queryFaults.always(FAILING);
    await fleet.closeDay(MON);
    await fleet.drain();
    expect([(await fleet.proof(MON)).verdict, await fleet.divergenceCases()]).toEqual(['cannot-tell', []]);
    await fleet.advance(6 * MINUTE);
    await fleet.drain();
    expect((await fleet.proof(MON)).verdict).toBe('disagrees');
    fleet.cielo.queryFaults.always();
    await payment.shows({ state: 'confirmed', refunds: [] });
  });
});

test('a capture that Cielo turns away for the merchant opens a case, and goes once that is mended', async ({
  start,
}) => {
  const fleet = await open(start);
  const payment = await authorized(fleet);
  fleet.cielo.captureFaults.always({ answer: { status: 401 } });
  await payment.capture({ amountCents: 100_000 });
  await fleet.caseOpens('acquirer-unreachable', 'cielo captures');
  await fleet.sell();
  fleet.cielo.captureFaults.always();
  await payment.shows({ state: 'confirmed' });
  expect((await fleet.request('GET', `/v1/payments.csv?q=${payment.id}`)).text).toMatch(
    /;1299[.,]00;.*;1000[.,]00\s*$/,
  );
});

test.for([
  ['Cielo turns it away', (fleet) => fleet.cielo.captureFaults.always({ answer: { status: 401 } })],
  ['payments are on hold', (fleet) => fleet.post('/v1/payments/hold')],
])('a capture that is stuck because %s can be made in the portal', async ([, block], { start }) => {
  const fleet = await open(start);
  const payment = await authorized(fleet);
  await block(fleet);
  await payment.capture();
  await fleet.advance(35 * MINUTE);
  expect(await payment.cases()).toEqual(['capture-due']);
  fleet.cielo.capture(payment.sale);
  await fleet.advance(16 * MINUTE);
  expect([(await payment.read()).state, await payment.cases()]).toEqual(['confirmed', []]);
});

test('a person is not erased while a payment of theirs awaits its capture', async ({ start }) => {
  const fleet = await open(start);
  const taxId = '52998224725';
  const payment = await authorized(fleet, 'approved', { customer: { name: 'Cliente Exemplo', taxId } });
  const erase = () => fleet.post('/v1/privacy/erase', { taxId, reason: 'asked for' });
  expect((await erase()).json.unfinished).toEqual([{ why: 'payment-open', subject: payment.id }]);
  await payment.capture();
  await payment.tells('authorized', 'capturing', 'confirmed');
  await fleet.drain();
  expect((await erase()).status).toBe(200);
  expect(await fleet.sql('select from calls where subject = $1 and answer is not null', payment.id)).toEqual(
    [],
  );
});

describe('as its time runs out', () => {
  test('a Mastercard has seven days whatever the setting, and its case opens a day before', async ({
    start,
  }) => {
    const fleet = await open(start, { CAPTURE_DEADLINE: '15d' });
    const visa = await authorized(fleet);
    const master = await authorized(fleet, 'approved', { card: { token: 'approved', brand: 'Mastercard' } });
    const daysOf = ({ captureBy, acceptedAt }) => (Date.parse(captureBy) - Date.parse(acceptedAt)) / DAY;
    expect([visa, master].map(daysOf)).toEqual([14.75, 6.75]);

    await fleet.skipTo(Date.parse(master.captureBy) - DAY - MINUTE);
    await fleet.drain();
    expect(await master.cases()).toEqual([]);
    await fleet.advance(2 * MINUTE);
    expect(await master.cases()).toEqual(['capture-due']);
    await fleet.skip(DAY);
    await master.isVoided();
    expect([await master.read(), await visa.read()]).toMatchObject([
      { reason: 'lapsed' },
      { state: 'authorized' },
    ]);
  });

  test('a second hold that Cielo will not void hides no warning', async ({ start }) => {
    const fleet = await open(start);
    const payment = await authorized(fleet);
    const second = { merchantOrderId: payment.requestId, amount: 129_900, status: 1, voidCode: '41' };
    await payment.notify(fleet.cielo.add(second).paymentId);
    await fleet.until(async () => expect(await payment.cases()).toEqual(['refund-refused']), HOUR);
    await fleet.skipTo(Date.parse(payment.captureBy) - DAY);
    await fleet.advance(MINUTE);
    expect(await payment.cases()).toEqual(['capture-due']);
    await payment.capture();
    await payment.shows({ state: 'confirmed' });
    expect(await payment.cases()).toEqual(['refund-overdue']);
  });

  test('a capture that was kept waiting is still tried, and its payment is cancelled only if the hold is gone', async ({
    start,
  }) => {
    const fleet = await open(start);
    const visa = await authorized(fleet);
    const master = await authorized(fleet, 'approved', { card: { token: 'approved', brand: 'Master' } });
    await fleet.post('/v1/payments/hold');
    for (const payment of [visa, master]) await payment.capture();
    await fleet.skip(7 * DAY + HOUR);
    await fleet.post('/v1/payments/release');
    await visa.shows({ state: 'confirmed' });
    await master.shows({ state: 'cancelled', reason: 'lapsed' });
    expect(master.calls('capture')).toHaveLength(1);
  });
});

describe('after the database has gone back', () => {
  const captured = async (payment) => {
    await payment.capture({ amountCents: 100_000 });
    await payment.shows({ state: 'confirmed' });
    return payment;
  };

  test('the journal brings back holds and captures, with their keys and their stock', async ({ start }) => {
    const fleet = await start({ env: REAL_WAITS });
    await fleet.stock('MOD-550', 10);
    const items = [{ sku: 'MOD-550', quantity: 1 }];
    const old = await authorized(fleet, 'approved', { items });
    const [held, lost] = await forgetting(fleet, async () => {
      await captured(old);
      const payments = [
        await authorized(fleet, 'approved', { items, key: 'held' }),
        await authorized(fleet, 'approved', { items }),
      ];
      payments[1].failCaptures(RESET_BEFORE);
      await payments[1].capture();
      await fleet.drain();
      return payments;
    });
    expect(await old.capture({ amountCents: 100_000 })).toMatchObject({
      status: 200,
      json: { capturedCents: 100_000 },
    });
    expect(await held.read()).toMatchObject({ state: 'authorized', captureBy: held.captureBy });
    expect((await fleet.submit('approved', { purchaseId: held.purchaseId }, 'held')).status).toBe(422);
    expect(await fleet.stock('MOD-550')).toMatchObject({ onHand: 9, reserved: 2 });
    const { forgottenCalls } = await fleet.get('/v1/recovery');
    expect(forgottenCalls.filter(({ subject }) => subject === old.id)).toContainEqual(
      expect.objectContaining({ kind: 'capture', amountCents: 100_000 }),
    );
    await lost.shows({ state: 'confirmed' });
    await captured(held);
    expect([old, held, lost].map(({ calls }) => calls('capture').length)).toEqual([1, 1, 2]);
  });

  test('with no journal, a capture of the gap is found, and its repeat is not sent', async ({ start }) => {
    const fleet = await start({ env: REAL_WAITS });
    const payment = await authorized(fleet);
    await forgetting(
      fleet,
      () => captured(payment).then(() => fleet.cielo.queryFaults.always(FAILING)),
      LOST,
    );
    expect((await payment.read()).standing.doubt).toContain('may have been captured');
    expect((await payment.capture({ amountCents: 100_000 })).status).toBe(202);
    await fleet.advance(10 * MINUTE);
    fleet.cielo.queryFaults.always();
    await payment.shows({ state: 'confirmed', capturedCents: 100_000 });
    expect(payment.calls('capture')).toHaveLength(1);
  });

  test('with no journal, a hold that still stands is captured after a grace', async ({ start }) => {
    const fleet = await start({ env: REAL_WAITS });
    const payment = await authorized(fleet);
    await declareRestore(fleet);
    const declaredAt = fleet.now();
    await captured(payment);
    expect(payment.calls('capture').map(({ at }) => at - declaredAt > 5 * MINUTE - 1000)).toEqual([true]);
  });

  test('with no journal, the repeat of a forgotten payment adopts its partial capture, on that day', async ({
    start,
  }) => {
    const fleet = await open(start);
    const fields = { purchaseId: 'cart', capture: 'manual' };
    const payment = await forgetting(
      fleet,
      async () => captured(await authorized(fleet, 'approved', { ...fields, key: 'key' })),
      LOST,
    );
    await fleet.skipTo(`${TUE}T03:00`);
    expect((await fleet.get('/v1/recovery/sales?key=key&purchaseId=cart')).sales).toMatchObject([
      { status: 'charged', amountCents: 100_000 },
    ]);
    expect((await fleet.submit('approved', fields, 'key')).status).toBe(202);
    await payment.shows({ state: 'confirmed', capturedCents: 100_000, refunds: [] });
    await fleet.closeDay(MON);
    await fleet.skipTo(`${WED}T03:00`);
    expect(await fleet.proof(MON)).toMatchObject({ ...AGREES, charged: amount(1, 100_000) });
  });
});
