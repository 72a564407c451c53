import { expect, test } from 'vitest';
import { loadProduct } from '../simulation/product.ts';
import { SAFEGUARDS } from '../simulation/safeguards.ts';
import { kindOf, seedsFrom, simulate } from '../simulation/simulate.ts';
import { buildWithout } from '../support/sabotage.ts';

test.for(Object.keys(SAFEGUARDS))(
  'without the safeguard "%s", the simulation finds its harm',
  async (name) => {
    const product = await loadProduct(buildWithout(SAFEGUARDS, name));
    const { harm, seed: likeliest } = SAFEGUARDS[name];
    let broken;
    for (const seed of seedsFrom(likeliest, 80, kindOf(likeliest)))
      broken ??= (await simulate(product, seed)).broken;
    expect(broken).toMatch(harm);
  },
);
