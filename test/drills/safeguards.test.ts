import { expect, test } from 'vitest';
import { loadProduct } from '../simulation/product.ts';
import { SAFEGUARDS } from '../simulation/safeguards.ts';
import { simulate } from '../simulation/simulate.ts';
import { times } from '../support/fixtures.ts';
import { buildWithout } from '../support/sabotage.ts';

const SEEDS = times(30, (index) => index + 1);

test.for(Object.keys(SAFEGUARDS))(
  'without the safeguard "%s", the simulation finds its harm',
  async (name) => {
    const product = await loadProduct(buildWithout(SAFEGUARDS, name));
    let broken;
    for (const seed of SEEDS) broken ??= (await simulate(product, seed)).broken;
    expect(broken).toMatch(SAFEGUARDS[name].harm);
  },
);
