import { expect, test } from 'vitest';
import { costOf } from '../simulation/costs.ts';
import { loadProduct } from '../simulation/product.ts';
import { paymentBurden, paymentHarm, paymentLeftUndone } from '../simulation/promises.ts';
import { simulate } from '../simulation/simulate.ts';

// The drills play other seeds, and see that they reach every rare branch.
test.for([
  ['no rewind', 5, 'payment declined refunding'],
  ['rewinds that the journal covers', 6, 'payment put back as confirmed'],
  ['later captures', 66, 'payment capturing confirmed (found)'],
  ['Redis lost with a rewind', 15, 'order queued ambiguous'],
])('the real rules and engine keep every promise in a world with %s', async ([, seed, branch]) => {
  const { broken, edges } = await simulate(await loadProduct(), seed);
  expect(broken).toBeUndefined();
  expect([...edges]).toContain(branch);
});

test('a seed replays exactly, and another seed does not', async () => {
  const product = await loadProduct();
  const digestOf = async (seed) => (await simulate(product, seed)).digest;
  const first = await digestOf(12);
  expect([(await digestOf(12)) === first, (await digestOf(8)) === first]).toEqual([true, false]);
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
  const story = { isForgotten: true, isRedisLost: true, askedCents: 1, ...changes.story };
  return [paymentHarm, paymentLeftUndone].flatMap((judge) =>
    judge(payment, ledger, story).map((harm) => costOf({ harm, payment, ledger, story }) ?? null),
  );
}

const COST = 'repeat-charged-again';
const THREE = [...SALES, saleOf('third', REPEAT)];
const withParts = (...cents) => SALES.map((sale, at) => ({ ...sale, parts: [{ cents: cents[at] }] }));

// The last harm of each is that both charges still stand at the end, which nothing excuses.
test.for([
  ['has every one of its causes', {}, [COST, null]],
  ['had Redis to prevent it', { story: { isRedisLost: false } }, [null, null]],
  ['was of a payment that Postgres kept', { story: { isForgotten: false } }, [null, null]],
  ['was not asked about first', { ledger: { missedAt: [500, 2500] } }, [null, null]],
  ['was itself sent twice', { ledger: { requests: THREE, sales: THREE } }, [null, null]],
  [
    'had a part refunded on each sale',
    { ledger: { sales: withParts(1, 1) } },
    ['part-refunded-again', COST, null],
  ],
  ['had a part refunded twice on one sale', { ledger: { sales: withParts(0, 2) } }, [null, COST, null]],
])(
  'a double charge is a cost of losing Redis only with all its causes: one that %s',
  ([, changes, excuses]) => {
    expect(excusesFor(changes)).toEqual(excuses);
  },
);

test.for([
  ['is as the shop heard', {}, []],
  ['is being refunded since', { state: 'refunding' }, []],
  ['is declined', { state: 'declined' }, ['a payment contradicts what the shop heard']],
  ['was accepted anew', { acceptedAt: REPEAT }, ['a payment has new times']],
  ['is in doubt', { call: { isUnrecorded: true } }, ['a rewind left a payment to a person']],
  ['has lost its refund', { refunds: [] }, ['a refund that the shop asked for is gone']],
])(
  'with Redis intact, a confirmed payment is held against what the shop heard: one that %s',
  ([, changes, harms]) => {
    const refunds = [{ key: 'part', call: {} }];
    const payment = { state: 'confirmed', acceptedAt: FIRST, call: {}, refunds };
    Object.assign(payment, changes);
    const story = { heard: 'confirmed', times: { acceptedAt: FIRST }, refundKeys: ['part'] };
    expect(paymentBurden(payment, {}, story)).toEqual(harms);
  },
);
