import { expect, test } from 'vitest';
import { loadProduct } from '../simulation/product.ts';
import { simulate } from '../simulation/simulate.ts';
import { times } from '../support/fixtures.ts';

const SEEDS = times(30, (index) => index + 1);

test('the real rules and engine keep every promise in each simulated world', async () => {
  const product = await loadProduct();
  const runs = [];
  for (const seed of SEEDS) runs.push(await simulate(product, seed));
  expect(runs.filter(({ broken }) => broken).map(({ seed, broken }) => `seed ${seed}: ${broken}`)).toEqual(
    [],
  );
  // A simulation that never reached these would show little.
  expect([...new Set(runs.flatMap(({ edges }) => [...edges]))]).toEqual(
    expect.arrayContaining([
      'order ambiguous queued',
      'order ambiguous escalated',
      'order escalated delivered',
      'payment authorizing pending',
      'payment ambiguous escalated',
      'payment declined refunding',
      'payment escalated refunding',
      'payment cancelled refunding',
      'order captured escalated',
      'payment pending ambiguous',
      'payment escalated confirmed',
    ]),
  );
});

test('a seed replays exactly, and another seed does not', async () => {
  const product = await loadProduct();
  const digestOf = async (seed) => (await simulate(product, seed)).digest;
  const first = await digestOf(7);
  expect([(await digestOf(7)) === first, (await digestOf(8)) === first]).toEqual([true, false]);
});
