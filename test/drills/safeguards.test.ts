import { expect, test } from 'vitest';
import { loadProduct } from '../simulation/product.ts';
import { SAFEGUARDS } from '../simulation/safeguards.ts';
import { FIRST_SEEDS, FURTHER_SEEDS, simulate } from '../simulation/simulate.ts';
import { buildWithout } from '../support/sabotage.ts';

const SEEDS = [...FIRST_SEEDS, ...FURTHER_SEEDS];

test.for(Object.keys(SAFEGUARDS))(
  'without the safeguard "%s", the simulation finds its harm',
  async (name) => {
    const product = await loadProduct(buildWithout(SAFEGUARDS, name));
    const { harm, seed: likeliest = 1 } = SAFEGUARDS[name];
    let broken;
    for (const seed of new Set([likeliest, ...SEEDS])) broken ??= (await simulate(product, seed)).broken;
    expect(broken).toMatch(harm);
  },
);
