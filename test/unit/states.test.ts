import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { move, newOrder, withNoSteps } from '../../src/orders/order.ts';
import { ORDER_TRANSITIONS } from '../../src/orders/states.ts';
import { PAYMENT_TRANSITIONS } from '../../src/payments/states.ts';

// These can start from nearly any state, so the orders page gives them in a table and not as arrows.
const NOT_DRAWN = ['mark-entered', 'unmark-entered', 'dismiss', 'late-delivery'];

test.for([
  ['docs/orders/delivery.md', ORDER_TRANSITIONS],
  ['docs/payments/shop.md', PAYMENT_TRANSITIONS],
])('the diagram in %s has the declared transitions, and no others', ([page, transitions]) => {
  const drawn = readFileSync(page, 'utf8').match(/(?<=^ {2})\w+ --> \w+/gm);
  const declared = Object.entries(transitions).flatMap(([from, targets]) =>
    Object.entries(targets)
      .filter(([to, causes]) => to !== from && causes.some((cause) => !NOT_DRAWN.includes(cause)))
      .map(([to]) => `${from} --> ${to}`),
  );
  expect(new Set(drawn)).toEqual(new Set(declared));
});

test('a move is refused on an edge that is not declared, and for a cause that is not', () => {
  const order = withNoSteps(newOrder('1', new Date(0)));
  expect(() => move(order, 'sending', { cause: 'dispatch' })).toThrow('may not go from captured to sending');
  expect(() => move(order, 'queued', { cause: 'found' })).toThrow('"found"');
  expect(move(order, 'queued', { cause: 'enqueue' }).state).toBe('queued');
});
