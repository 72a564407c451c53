import { parseArgs } from 'node:util';
import { buildWithout } from '../support/sabotage.ts';
import { COSTS } from './costs.ts';
import { loadProduct } from './product.ts';
import { SAFEGUARDS } from './safeguards.ts';
import { PER_SEED, simulate } from './simulate.ts';

const { values: options } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    seeds: { type: 'string', default: '1' },
    trace: { type: 'string' },
    without: { type: 'string' },
  },
});

const product = await loadProduct(options.without && buildWithout(SAFEGUARDS, options.without));
const trace = (line) => line.includes(` ${options.trace}:`) && console.log(line);
const [first, count, began] = [Number(options.seed), Number(options.seeds), Date.now()];
const totals = {};
const met = [];
let failures = 0;
for (let seed = first; seed < first + count; seed++) {
  const { broken, costs, counts } = await simulate(product, seed, trace);
  met.push(...costs.map((cost) => ({ ...cost, seed })));
  for (const [name, value] of Object.entries(counts)) totals[name] = (totals[name] ?? 0) + value;
  if (!broken) continue;
  failures++;
  console.log(`seed ${seed}: ${broken}`);
}

const { rewinds, redisLost, forgotten, ordersInDoubt, paymentsInDoubt, ...others } = totals;
console.log(
  `${count * PER_SEED} orders and as many payments in ${Math.round((Date.now() - began) / 1000)} s: ${JSON.stringify(others)}`,
  `\nRewinds with Redis intact: ${rewinds - redisLost}. With Redis lost too: ${redisLost}.`,
);
if (redisLost > 0) {
  console.log(
    `What losing Redis cost. Payments forgotten: ${forgotten}. Cases of doubt for a person: ${ordersInDoubt} orders, ${paymentsInDoubt} payments.`,
  );
}
for (const name of new Set(met.map((cost) => cost.name))) {
  const cases = met.filter((cost) => cost.name === name);
  const [{ seed, subject }] = cases;
  const people = cases.filter(({ neededPerson }) => neededPerson).length;
  console.log(
    `  ${name}: ${cases.length}, of which ${people} needed a person (first ${subject} of seed ${seed}): ${COSTS[name].means}.`,
  );
}
console.log(`Of ${count} seeds, ${failures} broke a promise.`);
if (failures + met.length > 0) console.log('To replay one: npm run simulate -- --seed SEED --trace SUBJECT');
process.exit(failures > 0 ? 1 : 0);
