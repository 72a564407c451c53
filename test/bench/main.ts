import { availableParallelism, cpus, totalmem } from 'node:os';
import { backlog } from './backlog.ts';
import { checkout } from './checkout.ts';
import { consolePages } from './console.ts';
import { growth } from './growth.ts';
import { lostAnswers } from './lost-answers.ts';
import { migration } from './migration.ts';
import { month } from './month.ts';
import { orders } from './orders.ts';
import { paymentsBurst } from './payments-burst.ts';
import { paymentsDay } from './payments-day.ts';
import { productionPath } from './production-path.ts';
import { proof } from './proof.ts';
import { replay } from './replay.ts';
import { roundTrips } from './round-trips.ts';
import { stalls } from './stalls.ts';
import { statements } from './statements.ts';

const BENCHMARKS = {
  orders,
  'production-path': productionPath,
  backlog,
  'round-trips': roundTrips,
  month,
  checkout,
  'payments-day': paymentsDay,
  'payments-burst': paymentsBurst,
  'lost-answers': lostAnswers,
  stalls,
  statements,
  console: consolePages,
  proof,
  migration,
  replay,
  growth,
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
const unknown = names.find((name) => !BENCHMARKS[name]);
if (unknown)
  throw new Error(`There is no benchmark "${unknown}". There are: ${Object.keys(BENCHMARKS).join(', ')}`);

console.log(
  `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}`,
);
for (const name of names) {
  console.log(`\n## ${name}`);
  await BENCHMARKS[name]();
}
