import { expect, test } from 'vitest';
import { nextCallAt } from '../../src/orders/intake/budget.ts';
import { HOUR } from '../../src/platform/time.ts';

const now = new Date(1000);
const spent = (purpose, costMs, pausedUntil = null) => ({ purpose, costMs, at: new Date(0), pausedUntil });
const waitOf = (purpose, ...calls) => nextCallAt(calls, { purpose, page: 11 }, 30_000, now) - now;

test('fetches stop short of the share that is kept for the poll', () => {
  expect(waitOf('fetch', spent('fetch', 23_999))).toBe(0);
  expect(waitOf('fetch', spent('fetch', 24_000))).toBe(HOUR - 1000);
  expect(waitOf('poll', spent('fetch', 24_000))).toBe(0);
});

test('a backfill leaves room for both', () => {
  const waits = ['backfill', 'poll', 'fetch'].map((purpose) => waitOf(purpose, spent('backfill', 18_000)));
  expect(waits).toEqual([HOUR - 1000, 0, 0]);
});

test('a backfill spreads slow pages over the hour, and reads quick ones at once, since quick looks need little', () => {
  const waitAfter = (count, costMs) =>
    waitOf('backfill', ...Array.from({ length: count }, () => spent('backfill', costMs)));
  expect([waitAfter(3, 300), waitAfter(420, 20)]).toEqual([0, 0]);
  expect((waitAfter(11, 300) - waitAfter(10, 300)) / 1000).toBeCloseTo(45);
});

test("a poll's first pages may take half of what is kept for fetches, and no more", () => {
  const waitAtPage = (page, costMs) =>
    nextCallAt([spent('poll', costMs)], { purpose: 'poll', page }, 30_000, now) - now;
  expect([waitAtPage(10, 26_999), waitAtPage(10, 27_000), waitAtPage(11, 24_000)]).toEqual([
    0,
    HOUR - 1000,
    HOUR - 1000,
  ]);
});

test('a fetch that can wait stops at a fifth of the budget, or while only a tenth is left', () => {
  const waits = (...calls) =>
    nextCallAt(calls, { purpose: 'fetch', page: 1, canWait: true }, 30_000, now) > now;
  expect([waits(spent('fetch', 5999)), waits(spent('fetch', 6000))]).toEqual([false, true]);
  expect([waits(spent('poll', 26_999)), waits(spent('poll', 27_000))]).toEqual([false, true]);
});

test('a 429 to one purpose pauses the others', () => {
  expect(waitOf('fetch', spent('poll', 1, new Date(61_000)))).toBe(60_000);
});
