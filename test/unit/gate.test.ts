import { expect, test } from 'vitest';
import { changesBetween } from '../../src/orders/changes.ts';
import { gate, strandedReason } from '../../src/orders/gate.ts';
import { merge } from '../../src/orders/merge.ts';
import { DAY } from '../../src/platform/time.ts';
import { FULL, observation, THIN } from '../support/observations.ts';

const now = new Date(100 * DAY);
const fences = { floor: new Date(50 * DAY), window: 7 * DAY };
const factsOf = (...seen) =>
  seen.map((fields, index) => observation({ lastUpdate: index + 1, ...fields })).reduce(merge, null);

test.each([
  ['unpaid', false, [{ paid: false }], fences],
  ['unpaid', false, [{ paid: true }, { paid: false }], fences],
  ['transition', true, [{ paid: false }, { paid: true }], { window: DAY }],
  ['removed', false, [{ paid: false }, { paid: true, content: { ...FULL, removed: true } }], fences],
  ['rescue', true, [{ paid: true, orderCreated: 93 * DAY }], fences],
  ['too-old', false, [{ paid: true, orderCreated: 93 * DAY - 1 }], fences],
  ['rescue', true, [{ paid: true, orderCreated: 99 * DAY }], { ...fences, floor: new Date(99 * DAY) }],
  [
    'before-floor',
    false,
    [{ paid: true, orderCreated: 99 * DAY - 1 }],
    { ...fences, floor: new Date(99 * DAY) },
  ],
  ['no-floor', false, [{ paid: true, orderCreated: 99 * DAY }], { window: 7 * DAY }],
  ['no-creation-date', false, [{ paid: true }], fences],
  ['rescue', true, [{ paid: true, orderCreated: 99 * DAY }, { paid: true }], fences],
])('the gate says %s (due: %s), row %#', (why, due, seen, limits) => {
  expect(gate(factsOf(...seen), false, limits, now)).toEqual({ due, why });
});

test('an order left out is stranded, unless a backfill saw it paid first', () => {
  const reason = (source) => {
    const facts = factsOf({ source, paid: true, orderCreated: 10 * DAY }, { paid: true, seenAt: 2000 });
    return strandedReason(facts, gate(facts, false, fences, now));
  };
  expect(['webhook', 'poll', 'backfill'].map(reason)).toEqual(['before-floor', 'before-floor', undefined]);
});

test.each([
  ['a thin copy of the same order', THIN, true, []],
  ['a new name', { ...FULL, name: 'Outro' }, true, []],
  ['a new amount', { ...THIN, totalCents: 1 }, true, ['amount']],
  ['a new quantity, seen thin', { ...THIN, items: [{ ...THIN.items[0], quantity: 3 }] }, true, ['items']],
  ['another product', { ...FULL, items: [{ ...FULL.items[0], sku: 'INV-5K' }] }, true, ['items']],
  ['a reversed payment', FULL, false, ['payment']],
])('after delivery, %s is compared like with like', (_, content, paid, changes) => {
  expect(changesBetween({ content: FULL, paid: true }, { content, paid })).toEqual(changes);
});
