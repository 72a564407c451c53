import { expect, test } from 'vitest';
import { KNOWN_FAILURE_NAMES, knownFailureOf } from '../simulation/known-failures.ts';
import { loadProduct } from '../simulation/product.ts';
import { paymentHarm, paymentLeftUndone } from '../simulation/promises.ts';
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
  // `npm run simulate` plays many more.
  for (const seed of [...FIRST_SEEDS, ...FURTHER_SEEDS])
    if (seed <= 12 || unreached.size > 0) await play(seed);
  expect({ broken, unreached: [...unreached] }).toEqual({ broken: [], unreached: [] });
});

test('a seed replays exactly, and another seed does not', async () => {
  const product = await loadProduct();
  const digestOf = async (seed) => (await simulate(product, seed)).digest;
  const first = await digestOf(9);
  expect([(await digestOf(9)) === first, (await digestOf(8)) === first]).toEqual([true, false]);
});

const [FIRST, REPEAT] = [new Date(0), new Date(1000)];
const saleOf = (id, acceptedAt) => ({
  id,
  acceptedAt,
  status: 'charged',
  amountCents: 1,
  voidedAt: [],
  parts: [],
});
const SALES = [saleOf('first', FIRST), saleOf('repeat', REPEAT)];

/** What each harm is excused as, for a repeat that was charged again, with something changed. */
function excusesFor(changes) {
  const payment = {
    state: 'confirmed',
    amountCents: 1,
    acceptedAt: REPEAT,
    sentAt: new Date(2000),
    sales: [{ id: 'repeat' }],
    refunds: [],
    ...changes.payment,
  };
  const ledger = { requests: SALES, sales: SALES, missedAt: [1500], ...changes.ledger };
  const story = { isForgotten: true, isRedisLost: true, ...changes.story };
  return [paymentHarm, paymentLeftUndone].flatMap((judge) =>
    judge(payment, ledger, story).map(
      (harm) => knownFailureOf({ harm, payment, ledger, story, judge }) ?? null,
    ),
  );
}

const KNOWN = 'repeat-charged-again';
const THREE = [...SALES, saleOf('third', REPEAT)];

test.for([
  ['has every one of its causes', {}, [KNOWN, KNOWN]],
  ['had Redis to prevent it', { story: { isRedisLost: false } }, [null, null]],
  ['followed no rewind', { story: { isForgotten: false } }, [null, null]],
  ['was not asked about first', { ledger: { missedAt: [500, 2500] } }, [null, null]],
  ['was itself sent twice', { ledger: { requests: THREE, sales: THREE } }, [null, null]],
  ['stands though a query has shown it', { payment: { sales: SALES } }, [KNOWN, null]],
])('a double charge is a known failure only with all its causes: one that %s', ([, changes, excuses]) => {
  expect(excusesFor(changes)).toEqual(excuses);
});
