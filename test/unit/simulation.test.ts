import { expect, test } from 'vitest';
import { knownFailureOf } from '../simulation/known-failures.ts';
import { loadProduct } from '../simulation/product.ts';
import { paymentHarm, paymentLeftUndone } from '../simulation/promises.ts';
import { FIRST_SEEDS, simulate } from '../simulation/simulate.ts';

// The drills play all the seeds, and see that they reach every rare branch.
test('the real rules and engine keep every promise in the first simulated worlds, but for the known failures', async () => {
  const product = await loadProduct();
  const runs = [];
  for (const seed of FIRST_SEEDS.slice(0, 9)) runs.push({ seed, ...(await simulate(product, seed)) });
  expect(runs.flatMap(({ seed, broken }) => (broken ? `seed ${seed}: ${broken}` : []))).toEqual([]);
  expect(runs.flatMap(({ edges }) => [...edges])).toEqual(
    expect.arrayContaining(['order ambiguous escalated', 'payment declined refunding']),
  );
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
    call: { sentAt: new Date(2000) },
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
