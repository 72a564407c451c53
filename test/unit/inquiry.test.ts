import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { noCall, withNewInquiry } from '../../src/calls/call.ts';
import { conclude, nextQuestionAt } from '../../src/calls/inquiry.ts';

const grace = 300_000;
const ask = { first: 20_000, longest: 150_000 };
const missed = (times) => ({
  ...withNewInquiry(noCall('insert', '1'), new Date(0)),
  questions: times,
  misses: times,
});

test.each([
  ['newer-found', 3, 1, false, true],
  ['newer-found', 3, 0.99, false, false],
  ['newer-found', 2, 9, false, false],
  ['older-found', 3, 2.99, false, false],
  ['older-found', 3, 3, false, true],
  ['none-exists', 9, 99, false, false],
  ['none-exists', 3, 2.99, true, false],
  ['none-exists', 3, 3, true, true],
  ['not-found', 9, 99, true, false],
])(
  'control %s, %i misses, %d graces, trusting %s: absent is %s',
  (control, misses, graces, trustsWithoutControl, absent) => {
    const [call, askedAt] = [missed(misses - 1), new Date(graces * grace)];
    const terms = { ask, absence: { grace, trustsWithoutControl } };
    const { verdict } = conclude(call, { call, askedAt, control, clue: 'missed' }, terms, askedAt);
    expect(verdict).toBe(absent ? 'absent' : 'ask-again');
  },
);

test('whatever the jitter, the third miss is in by the grace period, and a question falls on each verdict', () => {
  fc.assert(
    fc.property(
      fc.array(fc.double({ min: 0, max: 1, noNaN: true }), { minLength: 12, maxLength: 12 }),
      (jitters) => {
        const asked = [];
        for (const [asks, jitter] of jitters.entries()) {
          const random = vi.spyOn(Math, 'random').mockReturnValue(jitter);
          asked.push(
            nextQuestionAt(missed(asks), { ask, absence: { grace } }, new Date(asked.at(-1) ?? 0)).getTime(),
          );
          random.mockRestore();
        }
        expect(asked[2]).toBeLessThanOrEqual(grace);
        expect(asked).toEqual(expect.arrayContaining([grace, 3 * grace]));
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});
