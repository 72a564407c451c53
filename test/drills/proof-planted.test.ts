import { expect } from 'vitest';
import { dayOf } from '../../sandbox/cielo/days.ts';
import { postingsFor, postingsOf } from '../../sandbox/cielo/postings.ts';
import { asFile, cielo03Of, portalCsv } from '../../sandbox/cielo/statements.ts';
import { RESET_BEFORE } from '../../sandbox/faults.ts';
import { addDays, daysIn } from '../../src/platform/days.ts';
import { MINUTE } from '../../src/platform/time.ts';
import { sumOf, withBooks } from '../support/books.ts';
import { test, times } from '../support/fixtures.ts';
import { seededRandom } from '../support/load.ts';
import { proofOf } from '../support/proof.ts';
import { fleetAt } from '../support/statement-fleet.ts';

// Random trade across the end of a month, with differences planted in Cielo's ledger and in Vigia's record. What the proof
// should say is noted as each thing is done. PROOF_SEEDS=20 plays more than the first seed.

const PERIOD = { from: '2026-09-29', to: '2026-10-03' };
const DAYS = daysIn(PERIOD);
const SELLING_DAYS = DAYS.slice(0, 3);

/** None of these may make a difference. */
const INNOCENT = {
  plain: ({ sell }) => sell(),
  denied: async ({ fleet }) => fleet.paymentReaches(await fleet.pay('denied'), 'declined'),
  async 'listed the next day, if it is late'({ sell }) {
    (await sell()).sale.at += 20 * MINUTE;
  },
  async 'voided at once'({ sell, refund }) {
    await refund(await sell());
  },
  async 'refunded in equal parts, and then in full'({ sell, refund, later, upTo }) {
    const [payment, part] = [await sell(), upTo(900)];
    await refund(payment, part);
    later(() => refund(payment, part));
    later(() => refund(payment));
  },
  async 'refunded in the portal, with notice'({ fleet, sell, later, note, upTo }) {
    const [payment, part] = [await sell(), upTo(900)];
    later(async () => {
      fleet.cielo.giveBack(payment.sale, part);
      await fleet.notify(payment);
      note('refunded', part, part);
    });
  },
  async 'charged twice, and mended'({ fleet, note }) {
    const { requestId, amountCents } = await fleet.sell({}, 'charged-twice');
    const voided = await fleet.until(
      () => fleet.cielo.salesOf(requestId).find(({ status }) => status === 10) ?? false,
    );
    await fleet.idle();
    note('charged', amountCents, amountCents);
    for (const sum of ['charged', 'refunded']) note(sum, amountCents, voided.isUnlisted ? 0 : amountCents);
  },
};

const PLANTED = {
  async 'a sale that no file has'({ sell, plant }) {
    const payment = await sell();
    payment.sale.isUnlisted = true;
    plant(payment, 'confirmed-not-charged', 'charged', 0, -payment.amountCents);
  },
  async 'another amount at Cielo'({ sell, plant, upTo }) {
    const [payment, more] = [await sell(), upTo(2) === 1 ? upTo(100) : -upTo(100)];
    payment.sale.amount += more;
    plant(payment, 'amount-mismatch', 'charged', 0, more);
  },
  async "another amount in Vigia's record"({ fleet, sell, plant, upTo }) {
    const [payment, more] = [await sell(), upTo(100)];
    await fleet.sql(
      'update sales set amount_cents = amount_cents + $2 where payment_id = $1',
      payment.id,
      more,
    );
    plant(payment, 'amount-mismatch', 'charged', more, 0);
  },
  async 'a refund that no file has'({ sell, refund, later, plant, upTo }) {
    const [payment, part] = [await sell(), upTo(900)];
    later(async () => {
      await refund(payment, part);
      payment.sale.voids[0].postedAt = Date.parse('2030-01-01');
      plant(payment, 'refund-not-in-statement', 'refunded', 0, -part);
    });
  },
  async 'a payment that was confirmed with no sale'({ fleet, plant }) {
    fleet.cielo.saleFaults.plan(null, RESET_BEFORE);
    const payment = await fleet.paymentReaches(await fleet.pay('approved'), 'ambiguous');
    await fleet.post(`/v1/payments/${payment.id}/confirm`);
    plant(payment, 'confirmed-not-charged', 'charged', payment.amountCents, 0);
  },
  async 'a second sale that no query shows'({ sell, hide, plant }) {
    const payment = await sell();
    plant(payment, 'duplicate-charge', 'charged', 0, hide(payment));
  },
  async 'a charge of a declined payment'({ fleet, hide, plant }) {
    const payment = await fleet.paymentReaches(await fleet.pay('invalid'), 'declined');
    plant(payment, 'charged-not-confirmed', 'charged', 0, hide(payment));
  },
  'a sale of an unknown request'({ hide, plant, upTo }) {
    const request = { requestId: `VGUNKNOWN${upTo(1e9)}`, amountCents: upTo(100_000) };
    plant(request, 'unknown-request', 'charged', 0, hide(request));
  },
  async 'a refund in the portal'({ fleet, sell, later, plant, upTo }) {
    const [payment, part] = [await sell(), upTo(900)];
    later(() => {
      // With no notice, Vigia knows no other day for it than the file's.
      fleet.cielo.habits.refundDelay = 0;
      fleet.cielo.giveBack(payment.sale, part);
      plant(payment, 'reversed-at-acquirer', 'refunded', part, part);
    });
  },
  async 'a chargeback'({ fleet, sell, later, plant }) {
    const payment = await sell();
    later(() => {
      fleet.cielo.chargeBack(payment.sale);
      plant(payment, 'reversed-at-acquirer', 'chargedBack', payment.amountCents, payment.amountCents);
    });
  },
};

function openStage(fleet, random) {
  const [notes, planted, agenda] = [[], [], []];
  const today = () => dayOf(fleet.now().getTime());
  const upTo = (most) => 1 + Math.floor(random() * most);
  const note = (sum, recorded, listed) => notes.push({ day: today(), sum, recorded, listed });
  return {
    fleet,
    notes,
    planted,
    agenda,
    upTo,
    note,
    later: (act) => agenda.push({ day: addDays(today(), 1), act }),
    async sell() {
      const payment = await fleet.sell({ amountCents: 10_000 + upTo(500_000), installments: upTo(12) });
      note('charged', payment.amountCents, payment.amountCents);
      return payment;
    },
    async refund(payment, part) {
      const cents = part ?? payment.amountCents - sumOf(payment.sale.voids, ({ amount }) => amount);
      await fleet.refund(payment, part);
      note('refunded', cents, payment.sale.isUnlisted ? 0 : cents);
      if (payment.sale.isUnlisted) note('charged', 0, -cents);
    },
    hide: ({ requestId, amountCents }) =>
      fleet.cielo.add({ merchantOrderId: requestId, amount: amountCents, visibleAt: Infinity }).amount,
    /** `recorded` and `listed` are what it adds to that sum on each side. */
    plant({ requestId }, kind, sum, recorded, listed) {
      note(sum, recorded, listed);
      const cents = sum === 'charged' ? listed - recorded : recorded - listed;
      planted.push(`${today()} ${requestId} ${kind} ${cents}`);
    },
  };
}

/** Each morning brings the day's file, unless it is a day late, and may bring an export or an old file under a new date. */
async function bringFiles({ fleet, upTo }, day, late) {
  const { sales } = fleet.cielo;
  await fleet.skipTo(`${addDays(day, 1)}T04:00`);
  if (upTo(3) === 1) await fleet.give(asFile(portalCsv(sales.filter((sale) => postingsOf(sale).length > 0))));
  if (late.length === 0 && day < PERIOD.to && upTo(3) === 1) return [day];
  for (const each of [day, ...late]) await fleet.give(fleet.fileOf(each));
  if (day === DAYS[2]) await fleet.give(asFile(cielo03Of(postingsFor(sales, DAYS[1]), DAYS[3])));
  return [];
}

async function play(stage) {
  const { fleet, upTo, agenda } = stage;
  const fates = [
    ...Object.values(INNOCENT).flatMap((fate) => times(upTo(2), () => fate)),
    ...Object.values(PLANTED).filter(() => upTo(5) > 1),
    // A file is known for one sent again only if it lists most of its day's payments.
    ...times(3, () => INNOCENT.plain),
  ].map((act, index, all) => ({
    act,
    day: SELLING_DAYS[index >= all.length - 3 ? 0 : upTo(3) - 1],
    isLate: upTo(3) === 1,
  }));
  let late = [];
  for (const day of DAYS) {
    for (const isLate of [false, true]) {
      const due = [...agenda, ...fates].filter((each) => each.day === day && Boolean(each.isLate) === isLate);
      if (due.length > 0) await fleet.skipTo(`${day}T${isLate ? '23:45' : '11:00'}`);
      for (const { act } of due) {
        Object.assign(fleet.cielo.habits, {
          eveningFrom: upTo(2) * 18,
          refundDelay: upTo(2) - 1,
          omitsVoidedAtOnce: upTo(2) === 1,
        });
        await act(stage);
      }
    }
    late = await bringFiles(stage, day, late);
    const { differences } = await fleet.proof(PERIOD.from, day);
    expect(stage.planted).toEqual(expect.arrayContaining(differences.map(inWords)));
  }
}

const inWords = ({ day, requestId, kind, cents }) => `${day} ${requestId} ${kind} ${cents}`;

const byText = (a, b) => a.localeCompare(b);

const SUMS = ['charged', 'refunded', 'chargedBack'];
const bothSides = (proof) => SUMS.map((sum) => [sum, proof[sum].cents, proof.statement[sum].cents]);
const noted = (notes) =>
  SUMS.map((sum) => [
    sum,
    ...['recorded', 'listed'].map((side) => sumOf(notes, (note) => (note.sum === sum ? note[side] : 0))),
  ]);

test.for(times(Number(process.env.PROOF_SEEDS ?? 1), (index) => index + 1))(
  'the proof finds exactly the planted differences, counts each cent once, and adds up by day, with seed %i',
  async (seed, { start }) => {
    const fleet = withBooks(await fleetAt(start, `${PERIOD.from}T10:00`));
    const stage = openStage(fleet, seededRandom(seed));
    await play(stage);

    const whole = await fleet.proof(PERIOD.from, PERIOD.to);
    expect(whole.differences.map(inWords).sort(byText)).toEqual(stage.planted.toSorted(byText));
    expect([whole.lacks, whole.awaitingStatement.count]).toEqual([[], 0]);
    expect((await fleet.divergenceCases()).map(({ subject }) => subject).sort()).toEqual(
      whole.differences.map(({ paymentId, requestId }) => paymentId ?? requestId).sort(),
    );

    const lines = DAYS.flatMap((day) => fleet.fileOf(day).toString('latin1').match(/^E.*/gm) ?? []);
    const inFiles = (types, from, to) =>
      sumOf(lines, (line) => (types.includes(line.slice(27, 29)) ? Number(line.slice(from - 1, to)) : 0));
    const all = ['02', '03', '06', '08'];
    expect(whole.statement).toMatchObject({
      charged: { cents: inFiles(['02', '03'], 261, 274) },
      refunded: { cents: 0 - inFiles(['06'], 261, 274) },
      chargedBack: { cents: 0 - inFiles(['08'], 261, 274) },
      netCents: inFiles(all, 275, 288),
      feesCents: 0 - inFiles(all, 289, 302),
    });

    const periods = [
      PERIOD,
      { from: '2026-09-01', to: '2026-09-30' },
      ...DAYS.map((day) => ({ from: day, to: day })),
    ];
    for (const { from, to } of periods) {
      const { payments } = await proofOf(fleet, from, to);
      const isIn = (day) => from <= day && day <= to;
      expect(bothSides(payments), `${from} to ${to}`).toEqual(
        noted(stage.notes.filter(({ day }) => isIn(day))),
      );
      expect(payments.verdict).toBe(
        stage.planted.some((each) => isIn(each.slice(0, 10))) ? 'disagrees' : 'agrees',
      );
    }
  },
);
