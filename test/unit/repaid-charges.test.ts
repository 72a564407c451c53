import { expect, test } from 'vitest';
import { wire } from '../../cli/wiring.ts';
import { noCall, withNewInquiry } from '../../src/calls/call.ts';
import { PAYMENT_ACTIONS } from '../../src/payments/actions.ts';
import { applyRule } from '../../src/payments/apply-rule.ts';
import { fileChargesOwed } from '../../src/payments/file-charges.ts';
import { refundsOwed } from '../../src/payments/refunds/refund.ts';
import { beginVoid } from '../../src/payments/refunds/void-outcomes.ts';
import { applySales } from '../../src/payments/sales/apply-sales.ts';
import { judge } from '../../src/payments/statements/judge.ts';
import { applyFinding } from '../../src/payments/statements/rules.ts';
import { viewOf } from '../../src/payments/view.ts';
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
  call: withNewInquiry(noCall('sale', 'p'), start),
  captureCall: noCall('capture', 'p'),
  captureBy: null,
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

/** Applies several rules in one minute. */
const inTurn = (rules) => (payment, moment) =>
  rules.reduce((current, rule) => applyRule(current, rule, moment), payment);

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

test.for([
  ['shows it charged, and then voided', [query({ A: 'held' }), lateInFile(null), query({ A: 'charged' })]],
  ['shows it voided', [query({ A: 'held' }), lateInFile(null)]],
  ['had shown it denied', [query({ A: 'held' }), query({ A: 'denied' }), lateInFile('A')]],
  [
    'had shown it denied, and the file has no TID',
    [query({ A: 'held' }), query({ A: 'denied' }), lateInFile(null), query({ A: 'charged' })],
  ],
])('a captured hold that was voided is not also repaid by hand when a query %s', ([, rules]) => {
  expect(standingOf(play(cancel, inTurn(rules), query({ A: 'voided' })))).toMatchObject({
    toVoid: [],
    toRepayByHand: 0,
  });
});

test('a captured hold explains one charge with no TID, and not two', () => {
  const files = [lateInFile(null), secondInFile(null)];
  const payment = play(
    cancel,
    query({ A: 'held' }),
    ...files,
    query({ A: 'charged' }),
    query({ A: 'voided' }),
  );
  expect(standingOf(payment)).toEqual(ends('refunded', { toRepayByHand: 1 }));
});

const otherAmount = (payment, moment) => {
  const sales = [{ id: 'W', tid: 'W', status: 'charged', amountCents: 900, isCancelling: false }];
  return applySales(payment, { sales, complete: false, asOf: moment.now, why: { cause: 'found' } }, moment);
};

test.for([
  ['a hold beside it', [query({ H: 'held', A: 'charged' })], ['H']],
  ['a sale of another amount', [otherAmount, query({ A: 'charged' })], ['W']],
  ['the hold that it once was', [query({ A: 'held' }), query({ A: 'charged' })], []],
])('a mark with no TID goes to the charge, and not to %s', ([, rules, toVoid]) => {
  expect(standingOf(play(cancel, lateInFile(null), mark, inTurn(rules))).toVoid).toEqual(toVoid);
});

const inDoubt = (payment) => ({ ...payment, call: { ...payment.call, isUnrecorded: true } });

test.for([
  ['after', [cancel, lateInFile('A')]],
  ['before', [lateInFile('A'), cancel]],
])('a charge in doubt that only a statement shows, %s the cancellation, waits for a person', ([, rules]) => {
  const payment = play(inDoubt, inTurn(rules));
  expect(payment).toMatchObject({ state: 'cancelled', openCase: 'payment-escalated' });
  expect(standingOf(payment)).toEqual(ends('cancelled'));
});

test.for([
  ['marked', [mark], ends('cancelled')],
  ['marked, and then shown', [mark, query({ A: 'charged' })], ends('refunded')],
  ['kept', [confirm], ends('confirmed')],
  ['kept, and then shown', [confirm, query({ A: 'charged' })], ends('confirmed', { kept: 'A' })],
  ['kept beside a second one', [secondInFile('B'), confirm], ends('confirmed', { toRepayByHand: 1 })],
])('a charge in doubt that only a statement shows can be %s', ([, rules, ending]) => {
  const payment = play(inDoubt, cancel, lateInFile('A'), inTurn(rules));
  expect([standingOf(payment), payment.openCase]).toEqual([ending, null]);
});

test('a charge in doubt that was repaid cannot be kept', () => {
  expect(PAYMENT_ACTIONS.confirm.isAllowed(play(inDoubt, cancel, lateInFile('A'), mark))).toBe(false);
});

test('a charge in doubt that a statement reveals makes an open page stale', () => {
  const seen = { ...play(inDoubt, cancel), steps: [] };
  expect(applyRule(seen, lateInFile('A'), { settings, now: new Date(5 * MINUTE) }).version).toBe(
    seen.version + 1,
  );
});

test('a customer is promised no refund of a charge that may be kept', () => {
  expect(viewOf(settings, play(cancel)).message).toMatch(/refunded|estornada/);
  expect(viewOf(settings, play(inDoubt, cancel)).message).not.toMatch(/refunded|estornada/);
});

/** A file's chargeback of sale A, or its undoing if the amount is below zero. */
const chargebackInFile = (chargebackCents) => (payment, moment) => {
  const line = {
    tid: 'A',
    isSale: false,
    amountCents: 500,
    isCancelled: false,
    cancelledCents: 0,
    cancelledOnOtherDays: 0,
  };
  const suspect = { requestId: 'r', paymentId: 'p', tids: ['A'], inFile: [{ ...line, chargebackCents }] };
  return judge(suspect, payment, false).reduce(
    (current, found) => applyFinding(current, found, moment),
    payment,
  );
};
const tryVoid = (payment, moment) =>
  beginVoid(payment, payment.refunds[0], { id: 'v', until: new Date(60 * MINUTE) }, 0, moment);

test('a chargeback of a charge that only a statement shows stops its void once a query shows the sale', () => {
  const disputed = [cancel, lateInFile('A'), chargebackInFile(500)];
  expect(standingOf(play(...disputed))).toEqual(ends('cancelled'));
  expect(play(...disputed, query({ A: 'charged' }), tryVoid).refunds).toMatchObject([
    { call: { state: 'asking', id: null }, help: 'disputed' },
  ]);
});

test('once that chargeback is undone, the charge is owed again', () => {
  const undone = [cancel, lateInFile('A'), chargebackInFile(500), chargebackInFile(-500)];
  expect(standingOf(play(...undone))).toEqual(ends('cancelled', { toRepayByHand: 1 }));
  expect(play(...undone, query({ A: 'charged' }), tryVoid).refunds).toMatchObject([
    { call: { state: 'out', number: 1 }, help: null },
  ]);
});

test("a statement's charge keeps the day on which it was found when it turns out to be an older hold", () => {
  const found = [cancel, query({ A: 'held' }), query({ A: 'denied' }), lateInFile('A')];
  for (const rules of [found, [...found, mark]])
    expect(play(...rules, query({ A: 'charged' })).refunds).toMatchObject([
      { foundAt: new Date(3 * MINUTE) },
    ]);
});
