import { expect } from 'vitest';
import { UNKNOWN_SKU } from '../../sandbox/erp.ts';
import { costing, product } from '../../sandbox/pied/orders.ts';
import { totalOf } from '../../src/platform/amount.ts';
import { daysIn } from '../../src/platform/days.ts';
import { newCode, test, times } from '../support/fixtures.ts';
import { seededRandom } from '../support/load.ts';
import {
  atRest,
  checkExport,
  differencesIn,
  exportOf,
  NO_PAYMENTS,
  orderCases,
  UNPAID,
} from '../support/paid-orders.ts';
import { checkProof, proofOf } from '../support/proof.ts';

// PROOF_SEEDS=50 tries more.
const SEEDS = times(Number(process.env.PROOF_SEEDS ?? 2), (index) => index + 1);

const SEPTEMBER = ['2026-09-01', '2026-09-30'];
const PAYDAYS = [
  '2026-09-28T23:59',
  '2026-09-29T00:00',
  '2026-09-29T22:00',
  '2026-09-30T23:59',
  '2026-10-01T00:00',
];

/** Each does something to an order of `cents`, and gives where the proof must count it and what it must say. */
function plantsFor({ erp, pied, post }, { code, cents, other }) {
  const sale = () => erp.entriesOf(code)[0];
  const differing = (kind, erpCents, piedCents = cents) => ({
    sum: 'differing',
    kind,
    erpCents,
    cents: piedCents,
  });
  const plant = (expected, ...deeds) => ({ cents, ...expected, deeds });
  const [cancel, copy] = [
    () => Object.assign(sale(), { cancelled: true }),
    () => erp.typeIn(code, { totalCents: cents }),
  ];
  const repriceInErp = () => Object.assign(sale(), { totalCents: other });
  const repriceInPied = () => pied.put(code, costing(other / 100));
  const unpay = () => pied.put(code, UNPAID);
  return [
    plant({ sum: 'inErp' }),
    plant({ sum: 'inErp' }, () => pied.save(code, { stockStatus: 'Separado' })),
    plant({ sum: 'inErp' }, cancel, copy),
    plant({ sum: 'inErp', cents: other }, repriceInErp, repriceInPied),
    plant({ sum: 'dismissed' }, unpay, cancel),
    plant({ sum: 'dismissed', isRefused: true }, () => post(`/v1/orders/${code}/dismiss`)),
    plant({ ...differing('not-sent', 0), isRefused: true }),
    plant(differing('missing', 0), () => erp.remove(code)),
    plant(differing('duplicate', cents), copy),
    plant(differing('cancelled', cents), cancel),
    plant(differing('total', other), repriceInErp),
    plant(differing('total', cents, other), repriceInPied),
    plant(differing('no-longer-paid', cents), unpay),
    plant(differing('no-longer-paid', cents), () => pied.put(code, { removed: true })),
    plant(differing('no-longer-paid', cents), () => pied.orders.delete(code)),
  ];
}

const SUMS = ['paid', 'inErp', 'dismissed', 'waiting', 'differing'];

const sumsIn = (proof) => SUMS.map((sum) => proof[sum]);

const sumsOf = (orders) =>
  SUMS.map((name) =>
    totalOf(
      orders.filter(({ sum }) => [sum, 'paid'].includes(name)).map(({ cents }) => ({ count: 1, cents })),
    ),
  );

test.for(SEEDS)(
  'the proof finds exactly the differences of seed %i, counts each cent once, and its days add up',
  async (seed, { start }) => {
    const random = seededRandom(seed);
    const below = (limit) => Math.floor(random() * limit);
    const fleet = await start({ at: '2026-09-27T12:00', env: NO_PAYMENTS });
    fleet.erp.countsCopies = true;

    // Every seed has each plant once, and as many again at random.
    const orders = times(30, (index) => {
      const [code, cents] = [newCode(), 10_000 + below(5e6)];
      const plants = plantsFor(fleet, { code, cents, other: cents + [1, -1, 1 + below(1e6)][below(3)] });
      const paidAt = PAYDAYS[below(PAYDAYS.length - Number(index < plants.length))];
      return { code, paidAt, reais: cents / 100, ...(plants[index] ?? plants[below(plants.length)]) };
    });
    for (const time of PAYDAYS) {
      await fleet.skipTo(time);
      for (const { code, reais, isRefused } of orders.filter(({ paidAt }) => paidAt === time)) {
        const products = [product(isRefused ? UNKNOWN_SKU : 'MOD-550', 'Módulo', 1, reais)];
        await fleet.pied.pay(code, { products, finalValue: reais });
      }
      await atRest(fleet);
    }
    await fleet.skipTo('2026-10-01T00:10');
    for (const { deeds } of orders) for (const deed of deeds) await deed();

    const month =
      seed % 2
        ? (await checkProof(fleet, ...SEPTEMBER)).orders
        : await checkExport(fleet, exportOf(fleet), ...SEPTEMBER);
    const paid = orders.filter(({ paidAt }) => paidAt < '2026-10');
    const planted = paid.filter(({ kind }) => kind);
    expect(differencesIn(month)).toEqual(
      planted.map(({ code, kind, cents, erpCents }) => [code, kind, cents, erpCents]),
    );
    expect([month.verdict, month.lacks, sumsIn(month)]).toEqual(['disagrees', [], sumsOf(paid)]);
    const cases = await orderCases(fleet);
    for (const { code, caseId } of month.differences)
      expect(cases.filter(({ subject }) => subject === code).map(({ id }) => id)).toEqual([caseId]);

    const days = [];
    for (const day of daysIn({ from: '2026-09-26', to: '2026-09-30' })) {
      days.push(sumsIn((await proofOf(fleet, day)).orders));
      expect(days.at(-1), day).toEqual(sumsOf(paid.filter(({ paidAt }) => paidAt.startsWith(day))));
    }
    expect(SUMS.map((_, at) => totalOf(days.map((sums) => sums[at])))).toEqual(sumsIn(month));
  },
);
