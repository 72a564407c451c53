import { describe, expect, test } from 'vitest';
import { movementsOf } from '../../src/payments/movements/account.ts';
import { centsOf } from '../../src/payments/movements/pairing.ts';
import { sumsOf } from '../../src/payments/movements/sums.ts';
import { MINUTE } from '../../src/platform/time.ts';
import { seededRandom } from '../support/load.ts';

// Days are those of September 2026, by number. The payment is of the 1st, at noon.

const dayOf = (day) => `2026-09-${String(day).padStart(2, '0')}`;
const at = (day, time = '12:00') => new Date(`${dayOf(day)}T${time}-03:00`);

const sale = (fields) => ({
  id: 'A',
  tid: 'A',
  amountCents: 1000,
  status: 'charged',
  wasCharged: true,
  chargedBackCents: 0,
  undisputedCents: 0,
  chargedBackAt: null,
  ...fields,
});
const VOIDED = { status: 'voided' };
const SECOND = { id: 'B', tid: 'B' };

const voided = (day, amountCents, fields) => ({
  saleId: 'A',
  amountCents,
  foundAt: at(day),
  refundedAt: at(day),
  proof: 'query',
  call: { outcome: 'done', sentAt: at(day) },
  ...fields,
});
const learned = (day, cents, proof = 'query') =>
  voided(day, cents, { proof, call: { outcome: null, sentAt: null } });

const line =
  (type) =>
  (day, cents, tid = 'A') => ({
    type,
    tid,
    day: day && dayOf(day),
    cents,
    feeCents: null,
    isFromExport: false,
  });
const [refund, chargeback] = ['refund', 'chargeback'].map(line);
const charge = (cents = 1000, tid = 'A') => line('charge')(null, cents, tid);
const found = (day, kind, fields) => ({ kind, sales: 1, tid: 'A', foundAt: at(day, '04:00'), ...fields });

function movements({
  sales = [sale()],
  refunds = [],
  lines = [charge()],
  divergences = [],
  filesTo = 20,
  ...fields
}) {
  const payment = {
    state: 'confirmed',
    amountCents: 1000,
    acceptedAt: at(1),
    confirmedAt: at(1),
    call: { id: 'call', sentAt: fields.acceptedAt ?? at(1) },
    sales,
    refunds: refunds.map((each, index) => ({ ...each, number: index + 1 })),
    ...fields,
  };
  return movementsOf(
    { requestId: 'VGA', payment, lines, divergences },
    {
      settings: { calendar: { zone: 'America/Sao_Paulo' } },
      saleDated: { before: 2 * MINUTE, after: 35 * MINUTE },
      refundListedWithin: { byVoid: 1, otherwise: 7 },
      coveredAt: new Map(
        Array.from({ length: filesTo }, (_, index) => [dayOf(index + 1), at(index + 2, '04:00')]),
      ),
    },
  );
}

/** Each as its day, type, recorded and listed cents, and then its differences or else its standing. */
const told = (account) =>
  movements(account).map(({ day, type, recordedCents, listedCents, standing, differences }) => {
    const ending = differences.map(({ kind, sales, cents }) => `${kind}#${sales} ${cents}`).join(', ');
    return `${Number(day.slice(8))} ${type} ${recordedCents}/${listedCents} ${ending || standing}`;
  });

const SOLD = '1 charge 1000/1000 listed';

describe('a charge', () => {
  test.each([
    ['is awaited until its file comes', { lines: [], filesTo: 0 }, ['1 charge 1000/0 awaited']],
    [
      'differs once its file lacks it',
      { lines: [], filesTo: 1 },
      ['1 charge 1000/0 confirmed-not-charged#1 -1000'],
    ],
    [
      "near midnight waits for the next day's file",
      { lines: [], filesTo: 1, acceptedAt: at(1, '23:30') },
      ['1 charge 1000/0 awaited'],
    ],
    [
      'differs by what its line has more',
      { lines: [charge(1001)] },
      ['1 charge 1000/1001 amount-mismatch#1 1'],
    ],
    ['that an operator confirmed takes a line of any TID', { sales: [], lines: [charge(1000, 'Z')] }, [SOLD]],
    [
      'that was only a hold is no movement',
      { state: 'declined', sales: [sale({ ...VOIDED, wasCharged: false })], lines: [] },
      [],
    ],
    [
      'that is listed twice has a duplicate',
      { lines: [charge(), charge(1000, 'B')] },
      [SOLD, '1 charge 0/1000 duplicate-charge#2 1000'],
    ],
    [
      'under another TID makes no new difference when it is refunded',
      {
        sales: [sale(VOIDED)],
        refunds: [voided(5, 1000)],
        lines: [charge(1000, 'Z'), refund(5, 1000, 'Z')],
        divergences: [found(2, 'other-tid')],
      },
      ['1 charge 1000/1000 other-tid#1 0', '5 refund 1000/1000 listed'],
    ],
  ])('%s', (_, account, expected) => expect(told(account)).toEqual(expected));
});

describe('a sale that no file lists', () => {
  const AT_ONCE = ['1 charge 1000/0 voided-at-once', '1 refund 1000/0 voided-at-once'];
  test.each([
    [
      'is no difference if it was voided on its own day',
      { sales: [sale(VOIDED)], refunds: [voided(1, 1000)] },
      AT_ONCE,
    ],
    [
      'is none though an earlier export had it',
      { sales: [sale(VOIDED)], refunds: [voided(1, 1000)], lines: [{ ...charge(), isFromExport: true }] },
      AT_ONCE,
    ],
    [
      'is awaited while the void of its own day is unproven',
      { refunds: [voided(1, 1000, { refundedAt: null })] },
      ['1 charge 1000/0 awaited'],
    ],
    [
      'differs, and so does its refund, if it was voided later',
      { sales: [sale(VOIDED)], refunds: [voided(2, 1000)] },
      ['1 charge 1000/0 confirmed-not-charged#1 -1000', '2 refund 1000/0 refund-not-in-statement#1 1000'],
    ],
    [
      'does not take the line of an unknown second sale',
      { sales: [sale(VOIDED)], refunds: [voided(1, 1000)], lines: [charge(1000, 'B')] },
      [...AT_ONCE, '1 charge 0/1000 charged-not-confirmed#1 1000'],
    ],
  ])('%s', (_, account, expected) => expect(told({ lines: [], ...account })).toEqual(expected));
});

describe('a reversal', () => {
  test.each([
    [
      "by a void is awaited until the next day's file",
      { refunds: [voided(5, 300)], filesTo: 5 },
      [],
      ['5 refund 300/0 awaited'],
    ],
    [
      'by a void differs after it',
      { refunds: [voided(5, 300)], filesTo: 6 },
      [],
      ['5 refund 300/0 refund-not-in-statement#1 300'],
    ],
    [
      'made otherwise is awaited for a week',
      { refunds: [learned(5, 300, 'operator')], filesTo: 11 },
      [],
      ['5 refund 300/0 awaited'],
    ],
    [
      'made otherwise differs after it',
      { refunds: [learned(5, 300)], filesTo: 12 },
      [],
      ['5 refund 300/0 refund-not-in-statement#1 300'],
    ],
    [
      'that is listed late keeps its own day',
      { refunds: [voided(5, 300)] },
      [refund(6, 300)],
      ['5 refund 300/300 listed'],
    ],
    [
      "that Vigia learns of late has its line's day",
      { refunds: [learned(9, 300)] },
      [refund(5, 300)],
      ['5 refund 300/300 listed'],
    ],
    [
      "that is listed late does not lose its line to the next day's equal one",
      { refunds: [voided(5, 300), voided(6, 300)], filesTo: 6 },
      [refund(6, 300)],
      ['5 refund 300/300 listed', '6 refund 300/0 awaited'],
    ],
    [
      'that is absent does not take the line of an equal one made days later',
      { refunds: [voided(5, 300), voided(9, 300)] },
      [refund(9, 300)],
      ['5 refund 300/0 refund-not-in-statement#1 300', '9 refund 300/300 listed'],
    ],
    [
      'that is absent is told from another of its day by its amount',
      { refunds: [voided(5, 300), voided(5, 200)] },
      [refund(5, 200)],
      ['5 refund 300/0 refund-not-in-statement#1 300', '5 refund 200/200 listed'],
    ],
    [
      'that is unproven counts if a file has it',
      { refunds: [voided(5, 300, { refundedAt: null })] },
      [refund(5, 300)],
      ['5 refund 300/300 listed'],
    ],
    [
      'that is not yet sent does not hide an older line',
      { refunds: [{ ...learned(9, 300), refundedAt: null }] },
      [refund(5, 300)],
      ['5 refund 0/300 reversed-at-acquirer#1 -300'],
    ],
    [
      'that Cielo undoes leaves its refund unmade',
      { refunds: [voided(5, 300)] },
      [refund(5, 300), refund(7, -300)],
      ['5 refund 300/300 listed', '7 refund 0/-300 refund-not-in-statement#-1 300'],
    ],
    [
      "that only a file shows has the divergence which its file recorded, though Vigia's own came first",
      { refunds: [voided(3, 100)], divergences: [found(6, 'reversed-at-acquirer')] },
      [refund(3, 100), refund(5, 300)],
      ['3 refund 100/100 listed', '5 refund 0/300 reversed-at-acquirer#1 -300'],
    ],
    [
      'that a file showed first keeps its divergence, whatever comes before and after',
      {
        refunds: [learned(3, 100), learned(6, 300), voided(8, 50)],
        divergences: [found(6, 'reversed-at-acquirer')],
      },
      [refund(3, 100), refund(5, 300), refund(8, 50), refund(9, 70)],
      [
        '3 refund 100/100 listed',
        '5 refund 300/300 reversed-at-acquirer#1 0',
        '8 refund 50/50 listed',
        '9 refund 0/70 reversed-at-acquirer#2 -70',
      ],
    ],
    [
      'that is a chargeback has no term',
      { sales: [sale({ chargedBackCents: 1000, chargedBackAt: at(5) })] },
      [],
      ['5 chargeback 1000/0 awaited'],
    ],
    [
      'that undoes a chargeback counts on its own day',
      { sales: [sale({ undisputedCents: 1000, chargedBackAt: at(5) })] },
      [chargeback(5, 1000), chargeback(9, -1000)],
      ['5 chargeback 1000/1000 listed', '9 chargeback -1000/-1000 listed'],
    ],
  ])('%s', (_, account, lines, expected) => {
    expect(told({ ...account, lines: [charge(), ...lines] })).toEqual([SOLD, ...expected]);
  });

  test('makes no difference, however the refunds of a sale are added up by day and listed late', () => {
    const random = seededRandom(1);
    const upTo = (most) => 1 + Math.floor(random() * most);
    for (let round = 0; round < 200; round++) {
      const areEqual = round % 2 === 0;
      const days = Array.from({ length: upTo(6) }, () => 1 + upTo(4)).sort((a, b) => a - b);
      const parts = days.map((day) => ({
        day,
        listedOn: day + upTo(2) - 1,
        cents: 50 * (areEqual ? 1 : upTo(3)),
      }));
      // Until the last file, one line can look like one refund and be the sum of two others.
      const filesTo = areEqual ? 1 + upTo(5) : 6;
      const lines = [2, 3, 4, 5, 6]
        .map((day) => refund(day, centsOf(parts.filter(({ listedOn }) => listedOn === day))))
        .filter(({ day, cents }) => cents > 0 && day <= dayOf(filesTo));
      const refunds = parts.map(({ day, cents }) => voided(day, cents));
      const all = movements({ refunds, lines: [charge(), ...lines], filesTo });
      expect(
        all.flatMap(({ differences }) => differences),
        JSON.stringify(parts),
      ).toEqual([]);
      expect(sumsOf(all).listedRefunded.cents).toBe(centsOf(lines));
    }
  });

  test('of one of two sales does not take the line of the other', () => {
    const account = {
      sales: [sale(VOIDED), sale({ ...SECOND, ...VOIDED })],
      refunds: [voided(5, 1000), voided(5, 1000, { saleId: 'B' })],
      lines: [charge(), charge(1000, 'B'), refund(5, 1000, 'B')],
    };
    expect(told(account).slice(2)).toEqual([
      '5 refund 1000/0 refund-not-in-statement#1 1000',
      '5 refund 1000/1000 listed',
    ]);
  });

  test("shares a day's line and its fee with the others of that day, to the cent", () => {
    const lines = [
      { ...charge(), feeCents: 30 },
      { ...refund(5, 300), feeCents: -10 },
    ];
    expect(sumsOf(movements({ refunds: Array(3).fill(voided(5, 100)), lines }))).toMatchObject({
      listedRefunded: { count: 3, cents: 300 },
      fees: { cents: 20 },
      net: { cents: 680 },
    });
  });

  test('of a charge that only a file showed, repaid outside Cielo, differs after a week', () => {
    const account = {
      state: 'declined',
      sales: [],
      fileCharges: [{ tid: 'A', amountCents: 1000, refundedAt: at(3).toISOString() }],
      divergences: [found(2, 'charged-not-confirmed')],
    };
    expect(told(account)).toEqual([
      '1 charge 1000/1000 charged-not-confirmed#1 0',
      '3 refund 1000/0 refund-not-in-statement#0 1000',
    ]);
  });
});
