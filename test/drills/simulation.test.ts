import { expect, test } from 'vitest';
import { loadProduct } from '../simulation/product.ts';
import { seedsFrom, simulate } from '../simulation/simulate.ts';

// A simulation that never reached these would show little.
const TO_REACH = [
  'order ambiguous queued',
  'order ambiguous escalated',
  'order escalated delivered',
  'payment authorizing pending',
  'payment ambiguous escalated',
  'payment declined refunding',
  'payment escalated refunding',
  'payment cancelled refunding',
  'order captured ambiguous',
  'payment pending ambiguous',
  'payment escalated confirmed',
  'the shop hears its earlier payment',
  'the shop hears payment-exists',
  'order put back as sending',
  'order put back as delivered',
  'order put back as dismissed',
  'payment put back as pending',
  'payment put back as authorizing',
  'payment put back as refunding',
  'the check appends what a worker left',
  'a claim is from an earlier epoch',
  'an early repeat adopts its sale',
  'a late repeat adopts its sale',
  'a payment that has shipped is cancelled in doubt',
  'payment ambiguous authorized',
  'payment authorized cancelled (shop)',
  'payment authorized cancelled (lapsed)',
  'payment authorized cancelled (voided)',
  'payment authorized confirmed',
  'payment capturing confirmed (found)',
  'payment capturing cancelled (capture-refused)',
  'payment capturing cancelled (lapsed)',
  'payment put back as authorized',
  'payment put back as capturing',
  'a capture is proven absent',
  "a capture's worker is taken for dead",
  'a capture waits for one of the gap',
  'repeat-charged-again',
  'new-key-charged-again',
  'charge-never-repeated',
  'refund-forgotten',
  'reversed-order-forgotten',
];

// These have reached all of that. If they no longer do, the test goes on to worlds that lose Redis, whose branches are the rarest.
const SEEDS = [...Array.from({ length: 18 }, (_, index) => 13 + index), 60, 63, 69, 93, 180, 243];
const FURTHER_SEEDS = seedsFrom(1000, 80, 'redis-lost');

test('the real rules and engine keep every promise in each simulated world, but for what losing Redis costs', async () => {
  const product = await loadProduct();
  const [broken, unreached] = [[], new Set(TO_REACH)];
  async function play(seed) {
    const run = await simulate(product, seed);
    if (run.broken) broken.push(`seed ${seed}: ${run.broken}`);
    for (const reached of [...run.edges, ...run.costs.map(({ name }) => name)]) unreached.delete(reached);
  }
  for (const seed of SEEDS) await play(seed);
  for (const seed of FURTHER_SEEDS) if (unreached.size > 0) await play(seed);
  expect({ broken, unreached: [...unreached] }).toEqual({ broken: [], unreached: [] });
});
