import { describe, expect } from 'vitest';
import { postingsOf } from '../../sandbox/cielo/postings.ts';
import { asFile, cielo03Of, portalCsv } from '../../sandbox/cielo/statements.ts';
import { RESET_BEFORE } from '../../sandbox/faults.ts';
import { idsOf } from '../../src/payments/accept.ts';
import { planStatement } from '../../src/payments/statements/plan.ts';
import { withBooks } from '../support/books.ts';
import { scratchFile, test } from '../support/fixtures.ts';
import { fleetAt } from '../support/statement-fleet.ts';

const [MON, TUE, WED, THU] = ['2026-09-28', '2026-09-29', '2026-09-30', '2026-10-01'];
const open = async (start, at = `${MON}T12:00`) => withBooks(await fleetAt(start, at));
const amount = (count, cents) => ({ count, cents });
const AGREES = { verdict: 'agrees', differences: [], awaitingStatement: amount(0, 0) };
const verdictsOf = ({ days }) => days.map(({ verdict }) => verdict);

describe('a file', () => {
  test('states its totals, and the proof gives the same, though it is tried first and exports come before and after', async ({
    start,
  }) => {
    const fleet = await open(start);
    await fleet.sell({ amountCents: 24_580 });
    await fleet.refund(await fleet.sell({ amountCents: 100_000, installments: 7 }), 10_000);
    fleet.cielo.add({ merchantOrderId: '', amount: 5000 });
    const voided = await fleet.sell({ amountCents: 700 });
    const exported = [...portalCsv(fleet.cielo.sales)].join('');
    expect((await fleet.give(exported)).totals).toMatchObject({ feesCents: 735 + 3490 + 21 });
    fleet.cielo.habits.omitsVoidedAtOnce = true;
    await fleet.refund(voided);
    await fleet.skipTo(`${TUE}T04:00`);

    // Each of the seven instalments has its own fee, rounded.
    const feesCents = 735 + 7 * 499 - 349;
    const totals = {
      charged: amount(2, 124_580),
      refunded: amount(1, 10_000),
      chargedBack: amount(0, 0),
      feesCents,
      netCents: 114_580 - feesCents,
      withoutFees: amount(0, 0),
    };
    await fleet.drain();
    const before = await fleet.proof(MON);
    const stored = () =>
      Promise.all(
        ['statement_lines', 'payment_days', 'statements'].map((table) =>
          fleet.sql(`select * from ${table} order by 1`),
        ),
      );
    const rows = await stored();
    expect((await fleet.give(fleet.fileOf(MON), '?dryRun=true')).totals).toEqual({
      ...totals,
      foreign: amount(1, 5000),
    });
    expect([await stored(), before.verdict, before.lacks]).toEqual([
      rows,
      'cannot-tell',
      [`statement:${MON}`],
    ]);

    await fleet.closeDay(MON);
    await fleet.closeDay(TUE);
    await fleet.give(`${exported}\r\n`);
    expect(await fleet.proof(MON)).toMatchObject({
      ...AGREES,
      statement: totals,
      charged: amount(3, 125_280),
      voidedAtOnce: amount(1, 700),
    });
  });

  test('counts a sale on the day of its payment, though it is dated or listed in the next month', async ({
    start,
  }) => {
    const fleet = await open(start, `${WED}T23:50`);
    fleet.cielo.habits.eveningFrom = 18;
    await fleet.sell({ amountCents: 1000 });
    (await fleet.sell({ amountCents: 200 })).sale.at += 20 * 60_000;
    await fleet.skipTo(`${THU}T00:01`);
    (await fleet.sell({ amountCents: 30 })).sale.at -= 90_000;

    await fleet.closeDay(WED);
    expect(await fleet.proof(WED)).toMatchObject({ ...AGREES, awaitingStatement: amount(1, 200) });
    await fleet.closeDay(THU);
    expect([await fleet.proof(WED), await fleet.proof(THU)]).toMatchObject([
      { ...AGREES, statement: { charged: amount(2, 1200) } },
      { ...AGREES, statement: { charged: amount(1, 30) } },
    ]);
  });

  test('counts once, though it comes out of order, again, under a new date, or inside one of several days', async ({
    start,
  }) => {
    const fleet = await open(start);
    const payment = await fleet.sell();
    for (const day of [MON, TUE, WED]) {
      await fleet.skipTo(`${day}T13:00`);
      await fleet.refund(payment, 500);
    }
    await fleet.skipTo('2026-10-03T09:00');
    for (const day of [WED, MON, THU, TUE]) await fleet.give(fleet.fileOf(day));
    const proof = await fleet.proof(MON, THU);
    expect(proof).toMatchObject({ ...AGREES, statement: { refunded: amount(3, 1500) } });

    const [sale, first, second, third] = postingsOf(payment.sale);
    const covers = async (...file) => (await fleet.give(asFile(cielo03Of(...file)))).covers;
    expect([
      (await fleet.give(fleet.fileOf(MON))).repeated,
      await covers([sale, first], '2026-10-03'),
      await covers([second], '2026-10-03'),
      await covers([sale, first, second, third], THU, TUE),
    ]).toEqual([true, [MON], [TUE], [MON, TUE, WED]]);
    expect([await fleet.proof(MON, THU), await fleet.divergenceCases()]).toEqual([proof, []]);
  });

  test('that is half applied gives no verdict and opens no case', async ({ start, onTestFinished }) => {
    const fleet = await open(start);
    const payment = await fleet.sell();
    fleet.cielo.chargeBack(payment.sale);
    await fleet.notify(payment);
    await fleet.closeDay(MON);
    fleet.cielo.undoChargeback(payment.sale);
    await fleet.skipTo(`${WED}T04:00`);

    const upload = { id: crypto.randomUUID(), name: 'half', operator: null, isTrial: false };
    await planStatement(fleet.ctx, upload, scratchFile({ onTestFinished }, fleet.fileOf(TUE)));
    expect(await fleet.proof(TUE)).toMatchObject({
      verdict: 'cannot-tell',
      lacks: ['check'],
      differences: [],
    });
    await fleet.drain();
    expect([await fleet.proof(MON), await fleet.proof(TUE), await fleet.divergenceCases()]).toMatchObject([
      { ...AGREES, chargedBack: amount(1, 129_900) },
      { ...AGREES, statement: { chargedBack: amount(1, -129_900) } },
      [],
    ]);

    await fleet.give(asFile(cielo03Of(postingsOf(payment.sale).slice(0, 2), WED)));
    expect([(await fleet.payment(payment)).chargedBackCents, await fleet.proof(MON, TUE)]).toMatchObject([
      0,
      AGREES,
    ]);
  });
});

describe('a difference', () => {
  test('of a refund is awaited for a day, and its case closes when a late file lists it, though the payment had another', async ({
    start,
  }) => {
    const fleet = await open(start);
    const payment = await fleet.sell();
    fleet.cielo.habits.refundDelay = 2;
    await fleet.refund(payment, 42_345);
    payment.sale.amount -= 100;
    await fleet.closeDay(MON);
    await fleet.explainAll();
    expect(await fleet.proof(MON)).toMatchObject({
      verdict: 'explained',
      awaitingStatement: amount(1, 42_345),
    });

    await fleet.closeDay(TUE);
    expect(await fleet.divergenceCases()).toMatchObject([{ subject: payment.id }]);
    expect(await fleet.proof(MON)).toMatchObject({
      verdict: 'disagrees',
      unexplainedCents: 42_345,
      differences: [{ kind: 'refund-not-in-statement' }, { kind: 'amount-mismatch', explained: true }],
    });
    await fleet.closeDay(WED);
    expect([
      await fleet.divergenceCases(),
      verdictsOf(await fleet.proof(MON, WED)),
      fleet.voids().length,
    ]).toEqual([[], ['explained', 'agrees', 'agrees'], 1]);
  });

  test('stays explained until its amount changes, and the refund of an unknown sale is no news', async ({
    start,
  }) => {
    const fleet = await open(start);
    const { id, sale } = await fleet.sell();
    const unknown = fleet.cielo.add({ merchantOrderId: 'VGUNKNOWN', amount: 700 });
    sale.amount -= 100;
    await fleet.closeDay(MON);
    await fleet.explainAll();
    fleet.cielo.giveBack(unknown);
    await fleet.closeDay(TUE);
    await fleet.post('/v1/proof', { from: MON, to: TUE });
    expect([await fleet.proof(MON, TUE), await fleet.divergenceCases()]).toMatchObject([
      { verdict: 'explained', differenceCount: 3 },
      [],
    ]);

    sale.amount -= 400;
    await fleet.give(fleet.fileOf(MON));
    expect([await fleet.divergenceCases(), await fleet.proof(MON)]).toMatchObject([
      [{ subject: id }],
      { verdict: 'disagrees', unexplainedCents: -500 },
    ]);
    const { text } = await fleet.request('GET', '/v1/divergences.csv');
    expect(text.split('\n').filter((row) => row.includes(id))).toEqual([expect.stringContaining(';open;')]);
  });

  test('of a refund in the portal keeps its day, and a second one has only the case of a reversed sale', async ({
    start,
  }) => {
    const fleet = await open(start);
    const payment = await fleet.sell();
    await fleet.closeDay(MON);
    fleet.cielo.giveBack(payment.sale, 900);
    await fleet.closeDay(TUE);
    expect(await fleet.proof(TUE)).toMatchObject({
      verdict: 'disagrees',
      refunded: amount(1, 900),
      differences: [{ kind: 'reversed-at-acquirer', cents: 0 }],
    });
    await fleet.explainAll();

    fleet.cielo.giveBack(payment.sale, 900);
    fleet.cielo.queryFaults.always({ answer: { status: 500 } });
    await fleet.closeDay(WED);
    expect(await fleet.proof(WED)).toMatchObject({ verdict: 'cannot-tell', lacks: ['check'] });
    fleet.cielo.queryFaults.always();
    await fleet.caseOpens('sale-reversed', payment.id);
    expect([verdictsOf(await fleet.proof(MON, WED)), await fleet.divergenceCases()]).toEqual([
      ['agrees', 'explained', 'agrees'],
      [],
    ]);
  });

  test('of a further refund that no query shows gets its case once the questions end', async ({ start }) => {
    const fleet = await open(start);
    const payment = await fleet.sell();
    await fleet.refund(payment, 900);
    await fleet.closeDay(MON);
    fleet.cielo.giveBack(payment.sale, 500, Infinity);
    await fleet.closeDay(TUE);
    await fleet.caseOpens('statement-divergence', payment.id);
    expect((await fleet.proof(TUE)).differences).toMatchObject([
      { kind: 'reversed-at-acquirer', cents: -500 },
    ]);
  });

  test('of a charge that only a file shows has no cents once it is marked as refunded, and the proof voids nothing', async ({
    start,
  }) => {
    const fleet = await open(start);
    const payment = await fleet.paymentReaches(await fleet.pay('invalid'), 'declined');
    const sale = fleet.cielo.add({
      merchantOrderId: payment.requestId,
      amount: 129_900,
      visibleAt: Infinity,
    });
    await fleet.closeDay(MON);
    expect(await fleet.proof(MON)).toMatchObject({ charged: amount(0, 0), unexplainedCents: 129_900 });

    fleet.cielo.giveBack(sale);
    await fleet.post(`/v1/payments/${payment.id}/mark-refunded`);
    expect(await fleet.proof(MON, TUE)).toMatchObject({
      charged: amount(1, 129_900),
      awaitingStatement: amount(1, 129_900),
      differences: [{ day: MON, kind: 'charged-not-confirmed', cents: 0 }],
    });
    await fleet.closeDay(TUE);
    await fleet.explainAll();
    expect([verdictsOf(await fleet.proof(MON, TUE)), fleet.voids()]).toEqual([['explained', 'agrees'], []]);
  });

  test('is made by a payment that an operator confirmed only if no file has its sale', async ({ start }) => {
    const fleet = await open(start);
    fleet.cielo.saleFaults.plan(null, RESET_BEFORE, RESET_BEFORE);
    const [charged, uncharged] = [await fleet.pay('approved'), await fleet.pay('approved')];
    for (const payment of [charged, uncharged]) {
      await fleet.paymentReaches(payment, 'ambiguous');
      await fleet.post(`/v1/payments/${payment.id}/confirm`);
    }
    fleet.cielo.add({ merchantOrderId: charged.requestId, amount: 129_900, visibleAt: Infinity });
    await fleet.closeDay(MON);
    expect(await fleet.proof(MON)).toMatchObject({
      charged: amount(2, 259_800),
      differences: [{ paymentId: uncharged.id, kind: 'confirmed-not-charged', cents: -129_900 }],
    });
  });

  test('of an unknown request is counted once when its payment turns up', async ({ start }) => {
    const fleet = await open(start);
    await fleet.sell();
    fleet.cielo.add({ merchantOrderId: idsOf('key', 'cart').requestId, amount: 700, visibleAt: Infinity });
    await fleet.closeDay(MON);
    expect((await fleet.proof(MON)).unexplainedCents).toBe(700);
    await fleet.paymentReaches(
      (await fleet.submit('invalid', { purchaseId: 'cart' }, 'key')).json,
      'declined',
    );
    expect((await fleet.proof(MON, TUE)).unexplainedCents).toBe(700);
  });
});
