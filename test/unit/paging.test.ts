import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as paging from '../../src/orders/intake/paging.ts';
import * as progress from '../../src/orders/intake/progress.ts';
import { HOUR } from '../../src/platform/time.ts';

const afterPage = (position, read) => paging.afterPage(position, read, 50);
const estimateLeft = (poll, budget, ...rest) =>
  progress.estimateLeft(poll, { budget, pageSize: 50 }, ...rest);

/** Reads a list that `shift` changes after each page, and gives how it ended and what was seen. */
function readAll(list, shift, totalOf = () => list.length) {
  const seen = new Set();
  let position = { page: 1, pass: 1, total: null, seen: 0 };
  for (let calls = 1; calls < 100; calls++) {
    const page = list.slice((position.page - 1) * 50, position.page * 50);
    for (const row of page) seen.add(row);
    position = afterPage(position, { total: totalOf(page), listed: page.length, seen: seen.size });
    if (typeof position === 'string') return { end: position, seen, calls };
    shift(calls);
  }
  throw new Error('The poll never ends');
}

const rows = (count) => Array.from({ length: count }, (_, index) => index);

test.each(['to the end', 'to the front', 'out'])('no row is missed while others move %s', (move) => {
  fc.assert(
    fc.property(
      fc.integer({ min: 0, max: 400 }),
      fc.array(fc.array(fc.nat(), { maxLength: 70 }), { maxLength: 3 }),
      (count, moves) => {
        const list = rows(count);
        const { end, seen } = readAll(list, (calls) => {
          for (const pick of moves[calls - 1] ?? []) {
            const moved = list.splice(pick % list.length, 1);
            if (move !== 'out') list.splice(move === 'to the end' ? list.length : 0, 0, ...moved);
          }
        });
        expect([end, list.filter((row) => !seen.has(row))]).toEqual(['complete', []]);
      },
    ),
    { seed: 50, numRuns: 300 },
  );
});

test('a still list takes one call a page', () => {
  expect([0, 49, 120, 200].map((count) => readAll(rows(count), () => {}).calls)).toEqual([1, 1, 3, 4]);
});

test('a total that counts only the page does not end the poll early', () => {
  expect(
    readAll(
      rows(120),
      () => {},
      (page) => page.length,
    ).seen.size,
  ).toBe(120);
});

test('a last page that PIED repeats for any later number ends the poll', () => {
  expect(afterPage({ page: 3, pass: 1, total: 100, seen: 100 }, { total: 100, listed: 50, seen: 100 })).toBe(
    'complete',
  );
});

test('a list that stays shorter than its total is never complete', () => {
  expect(
    readAll(
      rows(70),
      () => {},
      () => 71,
    ).end,
  ).toBe('short');
});

test("the estimate for 21,000 orders at 300 ms a page counts the hours that PIED's budget takes", () => {
  const poll = { purpose: 'backfill', total: 21_000, page: 11, calls: 10, costMs: 3000 };
  expect(Math.round(estimateLeft(poll, 30_000, false, new Date()) / HOUR)).toBe(7);
  expect(estimateLeft({ ...poll, total: 1000 }, 30_000, false, new Date())).toBe(3000);
});

test('the estimate for a backfill that waits between its pages goes by its pace so far', () => {
  const poll = {
    purpose: 'backfill',
    total: 1000,
    page: 11,
    calls: 10,
    costMs: 3000,
    startedAt: new Date(0),
  };
  expect(estimateLeft({ ...poll, dueAt: new Date(450_000) }, 30_000, true, new Date(405_000))).toBe(450_000);
});
