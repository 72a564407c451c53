import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nextAskAt, provesAbsence } from '../../src/calls/inquiry.ts';

const grace = 300_000;
const rules = { grace, ask: { first: 20_000, longest: 150_000 } };
const callEndedAt = new Date(0);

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
    const inquiry = { callEndedAt, asks: misses, misses };
    expect(provesAbsence(inquiry, control, { grace, trustsWithoutControl }, new Date(graces * grace))).toBe(
      absent,
    );
  },
);

test('whatever the jitter, the third miss is in by the grace period, and a question falls on each verdict', () => {
  fc.assert(
    fc.property(
      fc.array(fc.double({ min: 0, max: 1, noNaN: true }), { minLength: 12, maxLength: 12 }),
      (jitters) => {
        const asked = [];
        for (const [asks, jitter] of jitters.entries()) {
          asked.push(
            nextAskAt(
              { callEndedAt, asks, misses: asks },
              rules,
              new Date(asked.at(-1) ?? 0),
              jitter,
            ).getTime(),
          );
        }
        expect(asked[2]).toBeLessThanOrEqual(grace);
        expect(asked).toEqual(expect.arrayContaining([grace, 3 * grace]));
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});
