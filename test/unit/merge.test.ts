import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isPaid, isPaymentDisputed, merge, newest } from '../../src/orders/merge.ts';
import { FULL, observation, THIN } from '../support/observations.ts';

const factsOf = (...observations) => observations.reduce(merge, null);

// Few distinct values, so that ties and repeats are common.
const moment = fc.integer({ min: 1, max: 6 });
const anyObservation = fc
  .record({
    source: fc.constantFrom('webhook', 'fetch', 'poll', 'backfill'),
    seenAt: moment,
    lastUpdate: fc.option(moment, { freq: 3 }),
    orderCreated: fc.option(moment, { freq: 2 }),
    paid: fc.constantFrom(true, false, null),
    content: fc.constantFrom(THIN, FULL, { ...THIN, totalCents: 2000 }, { ...FULL, removed: true }),
  })
  .map(observation);

test('any order and any batching of the same observations give the same facts', () => {
  const replays = fc.array(anyObservation, { minLength: 1, maxLength: 9 }).chain((observations) =>
    fc.record({
      observations: fc.constant(observations),
      // Every observation at least once, and some twice, as a repeated job would bring them.
      shuffled: fc.subarray(observations).chain((again) => {
        const all = [...observations, ...again];
        return fc.shuffledSubarray(all, { minLength: all.length });
      }),
      endsBatch: fc.array(fc.boolean(), { minLength: 18, maxLength: 18 }),
    }),
  );
  fc.assert(
    fc.property(replays, ({ observations, shuffled, endsBatch }) => {
      const batched = shuffled.reduce((facts, next, index) => {
        const merged = merge(facts, next);
        return endsBatch[index] ? JSON.parse(JSON.stringify(merged)) : merged;
      }, null);
      expect(batched).toEqual(factsOf(...observations));
    }),
    { seed: 20260918, numRuns: 3000 },
  );
});

test('the facts are those of the newest observation that no fetch has superseded', () => {
  fc.assert(
    fc.property(fc.array(anyObservation, { minLength: 1, maxLength: 9 }), (observations) => {
      const fetchedAt = Math.max(
        0,
        ...observations.filter(({ source }) => source === 'fetch').map(({ seenAt }) => seenAt),
      );
      const versions = observations
        .filter(({ seenAt, source }) => seenAt > fetchedAt || (seenAt === fetchedAt && source === 'fetch'))
        .map(({ lastUpdate, seenAt }) => Math.min(lastUpdate ?? seenAt, seenAt));
      const facts = factsOf(...observations);
      expect(newest(facts).version).toBe(Math.max(...versions));
      expect(facts.seenUnpaid).toBe(observations.some(({ paid }) => paid === false));
    }),
    { seed: 20260918, numRuns: 1000 },
  );
});

test('payment comes from the newest observation that states it', () => {
  const facts = factsOf(
    observation({ lastUpdate: 3, content: { ...THIN, totalCents: 3 } }),
    observation({ lastUpdate: 2, paid: true }),
    observation({ lastUpdate: 1, paid: false }),
  );
  expect([isPaid(facts), facts.seenUnpaid, newest(facts).value.totalCents]).toEqual([true, true, 3]);
});

test('on a tie, full beats thin', () => {
  const facts = factsOf(
    observation({ lastUpdate: 5, content: FULL }),
    observation({ lastUpdate: 5, seenAt: 2000 }),
  );
  expect(newest(facts).value).toEqual(FULL);
});

test('a tie that disagrees about payment is disputed until a fetch', () => {
  const tied = factsOf(
    observation({ lastUpdate: 5, paid: true }),
    observation({ lastUpdate: 5, paid: false }),
  );
  const fetched = merge(tied, observation({ source: 'fetch', seenAt: 2000, lastUpdate: 5, paid: true }));
  expect([isPaymentDisputed(tied), isPaymentDisputed(fetched), isPaid(fetched)]).toEqual([true, false, true]);
});

test('a lastUpdate in the future cannot outrank later observations', () => {
  const facts = factsOf(
    observation({ seenAt: 1000, lastUpdate: 9e12, paid: false }),
    observation({ seenAt: 2000, lastUpdate: 1999, paid: true }),
  );
  expect(isPaid(facts)).toBe(true);
});
