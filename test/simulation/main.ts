import { parseArgs } from 'node:util';
import { buildWithout } from '../support/sabotage.ts';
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
const met = new Map();
let [failures, clean] = [0, 0];
for (let seed = first; seed < first + count; seed++) {
  const { broken, known, counts } = await simulate(product, seed, trace);
  for (const { name, harm, subject } of known) {
    const kind = `${name}: ${harm}`;
    met.set(kind, [...(met.get(kind) ?? []), { seed, subject }]);
  }
  for (const [name, value] of Object.entries(counts)) totals[name] = (totals[name] ?? 0) + value;
  if (!broken && known.length === 0) clean++;
  if (!broken) continue;
  failures++;
  console.log(`seed ${seed}: ${broken}`);
}

for (const [kind, cases] of met) {
  const [{ seed, subject }] = cases;
  console.log(`Known failure ${kind}. Payments: ${cases.length}, first ${subject} of seed ${seed}.`);
}

console.log(
  `${count * PER_SEED} orders and as many payments in ${Math.round((Date.now() - began) / 1000)} s: ${JSON.stringify(totals)}`,
  `\nOf ${count} seeds, ${clean} kept every promise, ${count - clean - failures} met only known failures (docs/known-faults.md), and ${failures} broke a promise otherwise.`,
  clean < count ? '\nTo replay one: npm run simulate -- --seed SEED --trace SUBJECT' : '',
);
process.exit(failures > 0 ? 1 : 0);
