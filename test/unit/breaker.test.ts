import { expect, test } from 'vitest';
import { afterNews, callsForCase } from '../../src/calls/breaker.ts';
import { DAY, MINUTE } from '../../src/platform/time.ts';

const RULES = { slowing: { probe: { first: 1000, longest: 5000 }, trustFor: MINUTE, canAsk: true } };
const FAILURE = { kind: 'never-left', words: 'ECONNREFUSED' };

const failingAt = (...times) =>
  times.reduce((breaker, time) => afterNews(breaker, FAILURE, RULES, new Date(time)), {
    unanswered: 0,
    pausedUntil: null,
  });

test('three failures call for a case, however far apart they are', () => {
  expect(callsForCase(failingAt(0, DAY, 2 * DAY), FAILURE)).toBe(true);
});

test('a failure long after an outage begins a new one, though no answer came between', () => {
  expect(failingAt(0, 1, 2, 5 * MINUTE)).toMatchObject({ unanswered: 4, failingSince: new Date(0) });
  expect(failingAt(0, 1, 2, DAY)).toMatchObject({
    unanswered: 1,
    slowed: false,
    failingSince: new Date(DAY),
  });
});
