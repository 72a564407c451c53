import { expect } from 'vitest';
import { dayOf } from '../../sandbox/cielo/days.ts';
import { postingsOf } from '../../sandbox/cielo/postings.ts';
import { LOST_ANSWER, RESET_BEFORE } from '../../sandbox/faults.ts';
import { costing } from '../../sandbox/pied/orders.ts';
import { addDays, daysIn } from '../../src/platform/days.ts';
import { HOUR, MINUTE } from '../../src/platform/time.ts';
import { sumOf, withBooks } from '../support/books.ts';
import { newCode, test } from '../support/fixtures.ts';
import { forgetting, startAgain, takeBackup } from '../support/forgetting.ts';
import { seededRandom } from '../support/load.ts';
import { proofOf } from '../support/proof.ts';
import { replay } from '../support/replay.ts';
import { fleetAt } from '../support/statement-fleet.ts';

const MONTH = { from: '2026-09-01', to: '2026-09-30' };
const [BACKUP_ON, RESTORE_ON] = ['2026-09-14', '2026-09-18'];

/** A small distributor's trade, with the mishaps that Vigia mends by itself. */
function openTrade(fleet, random) {
  const { cielo, erp } = fleet;
  const upTo = (most) => 1 + Math.floor(random() * most);
  const [orders, standing] = [[], []];
  const sell = (card) => fleet.sell({ amountCents: 20_000 + upTo(500_000), installments: upTo(12) }, card);

  async function order(fault) {
    const [code, reais] = [newCode(), 1000 + upTo(9000)];
    orders.push({ code, day: dayOf(fleet.now().getTime()), cents: 100 * reais });
    if (fault) erp.inserts.plan(code, fault);
    await fleet.pied.pay(code, costing(reais));
  }

  /** An order whose insert never arrived is sent again only once a newer one is found. */
  async function deliver(number) {
    const before = orders.length;
    await order(number % 10 === 3 ? RESET_BEFORE : number % 2 === 0 && LOST_ANSWER);
    await fleet.advance(1000);
    await order();
    for (const { code } of orders.slice(before))
      await fleet.until(async () => Boolean((await fleet.order(code)).readBackAt), HOUR);
  }

  const MISHAPS = [
    async () => standing.push(await sell('lost-answer')),
    async () => fleet.refund(await sell()),
    async () => {
      const { requestId } = await sell('charged-twice');
      await fleet.until(() => cielo.salesOf(requestId).some(({ status }) => status === 10), HOUR);
    },
    async () => {
      const payment = standing.shift();
      cielo.voidFaults.plan(payment.requestId, LOST_ANSWER);
      await fleet.refund(payment);
    },
    async () => {
      const payment = standing.shift();
      cielo.giveBack(payment.sale, upTo(5000));
      await fleet.notify(payment);
    },
    async () => {
      await fleet.pay('denied');
      await fleet.pay('lost-denial');
      await fleet.advance(MINUTE);
    },
  ];

  let disputed;
  async function work(day) {
    const number = Number(day.slice(8));
    await fleet.skipTo(`${day}T10:00`);
    Object.assign(cielo.habits, {
      eveningFrom: 18,
      refundDelay: upTo(2) - 1,
      omitsVoidedAtOnce: number % 12 === 2,
    });
    await deliver(number);
    standing.push(await sell(), await sell());
    // The same amount each day, and often of the same sale.
    await fleet.refund(standing[0], 500);
    await MISHAPS[(number - 1) % MISHAPS.length]();
    // Both inside the days that the restore forgets.
    if (day === BACKUP_ON) {
      disputed = standing.pop();
      cielo.chargeBack(disputed.sale);
      await fleet.notify(disputed);
    }
    if (day === addDays(BACKUP_ON, 2)) cielo.undoChargeback(disputed.sale);
    await fleet.advance(MINUTE);
    if (number % 5 !== 0) return;

    await fleet.skipTo(`${day}T23:59:30`);
    await order(LOST_ANSWER);
    (await sell('lost-answer')).sale.at += number % 10 === 0 ? 10 * MINUTE : 0;
    await fleet.advance(2 * MINUTE);
  }
  return { work, orders };
}

/** Vigia fetches the day's file, and checks yesterday, with no person. */
async function morningOf(fleet, day) {
  await fleet.skipTo(`${day}T06:00`);
  const yesterday = addDays(day, -1);
  await fleet.until(async () => {
    const { checking, orders, payments } = await proofOf(fleet, yesterday);
    expect([checking, orders.lacks, payments.lacks], yesterday).toEqual([false, [], []]);
  }, 2 * HOUR);
}

test('a month with lost answers, refunds, instalments, daily files and a restore has no false difference', async ({
  start,
}) => {
  const env = (world) => ({
    STATEMENT_URL: `${world.cielo.files.url}/cielo03/{date}`,
    PIED_GATE_PRIMEIRA_CAPTURA_DESDE: MONTH.from,
    PAYMENT_DEADLINE: '',
    CIELO_TIMEOUT: '',
  });
  const withFiles = (options) => start({ ...options, env: (world) => ({ ...options.env, ...env(world) }) });
  const fleet = withBooks(await replay(withFiles, `${MONTH.from}T07:00:00`, { callMs: 0 }));
  const { cielo, erp } = fleet;
  const fetched = [];
  cielo.fileFaults.always((day) => void fetched.push(day));
  const trade = openTrade(fleet, seededRandom(1));

  let restore;
  for (const day of daysIn(MONTH)) {
    if (day === BACKUP_ON) restore = await takeBackup(fleet);
    await trade.work(day);
    if (day === RESTORE_ON) {
      await restore();
      await startAgain(fleet);
    }
    await morningOf(fleet, addDays(day, 1));
  }
  await morningOf(fleet, '2026-10-02');

  const { orders, payments } = await proofOf(fleet, MONTH.from, MONTH.to);
  const paid = { count: trade.orders.length, cents: sumOf(trade.orders) };
  const agrees = {
    verdict: 'agrees',
    differences: [],
    days: daysIn(MONTH).map((day) => ({ day, verdict: 'agrees' })),
  };
  expect(orders).toMatchObject({ ...agrees, paid, inErp: paid });
  const postings = cielo.sales.flatMap(postingsOf);
  const posted = (type) => Math.abs(sumOf(postings.filter((posting) => posting.type === type)));
  const unlisted = cielo.sales.filter(({ isUnlisted }) => isUnlisted);
  const atOnce = sumOf(unlisted, ({ amount }) => amount);
  expect(payments).toMatchObject({
    ...agrees,
    charged: { cents: posted('sale') + atOnce },
    refunded: { cents: posted('refund') + atOnce },
    chargedBack: { count: 2, cents: 0 },
    statement: { charged: { cents: posted('sale') }, refunded: { cents: posted('refund') } },
    voidedAtOnce: { count: unlisted.length, cents: atOnce },
    awaitingStatement: { count: 0 },
  });
  expect(await fleet.proof(MONTH.from, MONTH.to)).toEqual(payments);
  for (const day of daysIn({ from: BACKUP_ON, to: addDays(RESTORE_ON, 1) }))
    expect((await proofOf(fleet, day)).orders.paid.cents, day).toBe(
      sumOf(trade.orders.filter((order) => order.day === day)),
    );

  // Not even for a moment, nor in the days that were forgotten.
  const alerted = new Set(fleet.told().map(({ kind }) => kind));
  const expected = ['digest', 'webhook-silence', 'sale-reversed', 'database-rewound'];
  expect([...alerted].filter((kind) => !expected.includes(kind))).toEqual([]);

  const inHistory = async (where) => (await fleet.sql(`select from history where ${where}`)).length;
  const reached = {
    'an insert that was found by asking': await inHistory(
      "entity = 'order' and from_state = 'ambiguous' and to_state = 'delivered'",
    ),
    'an insert that was sent again':
      erp.calls.filter(({ kind }) => kind === 'insert').length - erp.ledger.length,
    'a sale that was found by asking': await inHistory(
      "entity = 'payment' and to_state = 'confirmed' and cause = 'found'",
    ),
    'a void whose answer was lost': (
      await fleet.sql("select from calls where kind = 'void' and outcome = 'unknown'")
    ).length,
    'a second sale': (await fleet.sql("select from refunds where cause = 'second-sale'")).length,
    'a refund in the portal': await inHistory("cause = 'refunded-at-acquirer'"),
    'a chargeback that was undone': await inHistory("cause = 'chargeback-undone'"),
    instalments: cielo.sales.filter(({ installments }) => installments > 1).length,
    'a sale in no file': unlisted.length,
    'a sale dated the next day': cielo.sales.filter(({ datedAt }) => datedAt).length,
    'a sale listed in the next month': postings.filter(
      ({ type, at }) => type === 'sale' && dayOf(at) > MONTH.to,
    ).length,
    'a refund listed late': cielo.sales
      .flatMap(({ voids }) => voids)
      .filter(({ postedAt, visibleAt }) => postedAt > visibleAt).length,
    'a covered restore': (await fleet.sql('select from rewinds where is_covered')).length,
  };
  expect(Object.keys(reached).filter((branch) => reached[branch] === 0)).toEqual([]);
  expect(fetched.filter((day, index) => fetched.indexOf(day) < index)).toEqual(
    daysIn({ from: addDays(BACKUP_ON, 1), to: RESTORE_ON }),
  );
}, 300_000);

test('a restore that forgets an uploaded file leaves its day without a verdict, until the file is given again', async ({
  start,
}) => {
  const fleet = withBooks(await fleetAt(start, '2026-09-14T12:00'));
  const payment = await fleet.sell();
  await fleet.closeDay('2026-09-14');
  await forgetting(fleet, async () => {
    await fleet.refund(payment, 500);
    await fleet.closeDay('2026-09-15');
  });
  expect(await fleet.proof('2026-09-14', '2026-09-15')).toMatchObject({
    verdict: 'cannot-tell',
    lacks: ['statement:2026-09-15'],
    refunded: { cents: 500 },
  });
  await fleet.skipTo('2026-09-16T05:01');
  await fleet.caseOpens('statement-missing', '2026-09-16');
  await fleet.give(fleet.fileOf('2026-09-15'));
  expect((await fleet.proof('2026-09-14', '2026-09-15')).verdict).toBe('agrees');
});
