import { expect, test } from 'vitest';
import { wire } from '../../cli/wiring.ts';
import { PAYMENT_ACTIONS } from '../../src/payments/actions.ts';
import { applyRule } from '../../src/payments/apply-rule.ts';
import { fileChargesOwed } from '../../src/payments/file-charges.ts';
import { refundsOwed } from '../../src/payments/refunds/refund.ts';
import { applySales } from '../../src/payments/sales/apply-sales.ts';
import { applyFinding } from '../../src/payments/statements/rules.ts';
import { MINUTE } from '../../src/platform/time.ts';

const { settings } = await wire({
  DATABASE_URL: 'postgres://127.0.0.1/none',
  REDIS_URL: 'redis://127.0.0.1',
});
const start = new Date(0);
const AMBIGUOUS = {
  id: 'p',
  state: 'ambiguous',
  version: 1,
  amountCents: 500,
  acceptedAt: start,
  callEndedAt: start,
  resolveBy: new Date(30 * MINUTE),
  sales: [],
  refunds: [],
  incidents: [],
  steps: [],
};

/** Applies one rule a minute. */
const play = (...rules) =>
  rules.reduce(
    (payment, rule, index) => applyRule(payment, rule, { settings, now: new Date(index * MINUTE) }),
    AMBIGUOUS,
  );

const act = (name) => (payment, moment) => {
  expect(PAYMENT_ACTIONS[name].isAllowed(payment), name).toBe(true);
  return PAYMENT_ACTIONS[name].apply(payment, { cause: 'operator', operator: 'admin' }, moment);
};
const inFile = (kind) => (tid) => (payment, moment) =>
  applyFinding(payment, { kind, tid, amountCents: 500 }, moment);
const [lateInFile, secondInFile, cancelledInFile] = [
  'charged-not-confirmed',
  'duplicate-charge',
  'cancellation',
].map(inFile);
/** Each sale's id is its TID. */
const query = (statuses) => (payment, moment) => {
  const sales = Object.entries(statuses).map(([id, status]) => ({
    id,
    tid: id,
    status,
    isCancelling: false,
  }));
  return applySales(payment, { sales, complete: true, asOf: moment.now, why: { cause: 'found' } }, moment);
};
const [cancel, confirm, mark, refund] = ['cancel', 'confirm', 'mark-refunded', 'refund'].map(act);

const standingOf = (payment) => ({
  state: payment.state,
  kept: payment.sales.find(({ kept }) => kept)?.id,
  toVoid: refundsOwed(payment).map(({ saleId }) => saleId),
  toRepayByHand: fileChargesOwed(payment).length,
});
const ends = (state, more) => ({ state, kept: undefined, toVoid: [], toRepayByHand: 0, ...more });

test.for([
  ['a query shows it', [cancel, lateInFile('A'), mark, query({ A: 'charged' })], ends('refunded')],
  ['the file had no TID', [cancel, lateInFile(null), mark, query({ A: 'charged' })], ends('refunded')],
  [
    'queries keep showing it',
    [cancel, lateInFile('A'), mark, query({ A: 'charged' }), query({ A: 'charged' })],
    ends('refunded'),
  ],
  [
    'a query first shows it unfinished',
    [cancel, lateInFile('A'), mark, query({ A: 'unfinished' }), query({ A: 'charged' })],
    ends('refunded'),
  ],
  [
    'it was a hold that a query had shown denied',
    [cancel, query({ A: 'held' }), query({ A: 'denied' }), lateInFile('A'), mark, query({ A: 'charged' })],
    ends('refunded'),
  ],
  [
    'it is the second sale of a confirmed payment',
    [query({ A: 'charged' }), secondInFile('B'), mark, query({ A: 'charged', B: 'charged' })],
    ends('confirmed', { kept: 'A' }),
  ],
  [
    'it shows before the sale that pays for the purchase',
    [confirm, secondInFile('B'), mark, query({ B: 'charged' }), query({ A: 'charged' })],
    ends('confirmed', { kept: 'A' }),
  ],
  [
    'it has no TID, and shows with the sale that pays for the purchase',
    [confirm, secondInFile(null), mark, query({ A: 'charged', B: 'charged' })],
    ends('confirmed', { kept: 'A' }),
  ],
  ['a later file lists it with no TID', [cancel, lateInFile('A'), mark, lateInFile(null)], ends('cancelled')],
  ['a later file gives its TID', [cancel, lateInFile(null), mark, lateInFile('A')], ends('cancelled')],
])('a charge that was marked as refunded is not owed again when %s', ([, rules, ending]) => {
  expect(standingOf(play(...rules))).toEqual(ending);
});

test.for([
  [
    'a sale with another TID',
    [cancel, lateInFile('A'), mark, query({ B: 'charged' })],
    ends('refunding', { toVoid: ['B'] }),
  ],
  [
    'two sales',
    [cancel, lateInFile(null), mark, query({ A: 'charged', B: 'charged' })],
    ends('refunding', { toVoid: ['B'] }),
  ],
  [
    'a second sale, once the first shows as refunded in the portal',
    [cancel, lateInFile(null), mark, query({ A: 'voided', B: 'charged' })],
    ends('refunding', { toVoid: ['B'] }),
  ],
  [
    'the refund of the purchase itself',
    [query({ A: 'charged' }), secondInFile(null), mark, refund, query({ A: 'charged', B: 'charged' })],
    ends('refunding', { toVoid: ['A'] }),
  ],
])('one mark does not pay for %s', ([, rules, ending]) => {
  expect(standingOf(play(...rules))).toEqual(ending);
});

test("a file's cancellation, which may be of a part, does not stop the void of a sale that stands", () => {
  const payment = play(cancel, lateInFile('A'), cancelledInFile('A'), query({ A: 'charged' }));
  expect(standingOf(payment)).toEqual(ends('refunding', { toVoid: ['A'] }));
});

test('refunding the purchase leaves a second charge that only a statement shows still owed', () => {
  const payment = play(query({ A: 'charged' }), secondInFile(null), refund);
  expect(standingOf(payment)).toEqual(ends('refunding', { toVoid: ['A'], toRepayByHand: 1 }));
});

test('a person is not asked to repay a hold that a statement shows captured, and that Vigia is voiding', () => {
  const payment = play(cancel, query({ A: 'held' }), lateInFile('A'), query({ A: 'voided' }));
  expect(standingOf(payment)).toMatchObject({ toVoid: [], toRepayByHand: 0 });
  expect(payment.sales).toMatchObject([{ wasCharged: true }]);
});
