import { expect, test } from 'vitest';
import { KNOWN_FAILURE_NAMES } from '../simulation/known-failures.ts';
import { loadProduct } from '../simulation/product.ts';
import { FIRST_SEEDS, FURTHER_SEEDS, simulate } from '../simulation/simulate.ts';

// A simulation that never reached these would show little. A known failure that is mended must leave the list.
const TO_REACH = [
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
  'the shop hears its earlier payment',
  'the shop hears payment-exists',
  'the shop hears payment-forgotten',
  'the shop hears unavailable',
  'an early repeat with Redis adopts its sale',
  'a late repeat with Redis adopts its sale',
  'an early repeat without Redis adopts its sale',
  'a late repeat without Redis adopts its sale',
  'a payment that has shipped is cancelled in doubt',
  ...KNOWN_FAILURE_NAMES,
];

test('the real rules and engine keep every promise in each simulated world, but for the known failures', async () => {
  const product = await loadProduct();
  const [broken, unreached] = [[], new Set(TO_REACH)];
  async function play(seed) {
    const run = await simulate(product, seed);
    if (run.broken) broken.push(`seed ${seed}: ${run.broken}`);
    for (const reached of [...run.edges, ...run.known.map(({ name }) => name)]) unreached.delete(reached);
  }
  for (const seed of FIRST_SEEDS) await play(seed);
  for (const seed of FURTHER_SEEDS) if (unreached.size > 0) await play(seed);
  expect({ broken, unreached: [...unreached] }).toEqual({ broken: [], unreached: [] });
});
