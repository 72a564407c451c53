import fc from 'fast-check';
import { expect, test } from 'vitest';
import { wire } from '../../cli/wiring.ts';
import { noCall, withNewInquiry } from '../../src/calls/call.ts';
import { PAYMENT_ACTIONS } from '../../src/payments/actions.ts';
import { applyRule } from '../../src/payments/apply-rule.ts';
import { passTime } from '../../src/payments/pass-time.ts';
import { nextQuestionOf, withCall } from '../../src/payments/payment.ts';
import { refundOf, withRefund } from '../../src/payments/refunds/refund.ts';
import { planVoids } from '../../src/payments/refunds/void-outcomes.ts';
import { applySales } from '../../src/payments/sales/apply-sales.ts';
import { planQuestion } from '../../src/payments/sales/next-question.ts';
import { withStateCase } from '../../src/payments/state-case.ts';
import { chargeRevealed } from '../../src/payments/statements/rules.ts';
import { MINUTE } from '../../src/platform/time.ts';

const { settings } = await wire({
  DATABASE_URL: 'postgres://127.0.0.1/none',
  REDIS_URL: 'redis://127.0.0.1',
});
const start = new Date(0);
const AMBIGUOUS = {
  id: 'p',
  state: 'ambiguous',
  amountCents: 1,
  acceptedAt: start,
  call: { ...withNewInquiry(noCall('sale', 'p'), start), dueAt: start },
  captureCall: noCall('capture', 'p'),
  captureBy: null,
  resolveBy: new Date(30 * MINUTE),
  sales: [],
  refunds: [],
  incidents: [],
  steps: [],
  revealedAt: null,
};

const LEAVES_TO = {
  ambiguous: ['confirmed', 'declined', 'escalated', 'cancelled'],
  escalated: ['refunding', 'cancelled'],
  confirmed: ['refunding'],
  declined: ['refunding'],
  cancelled: ['refunding'],
  refunding: ['refunded', 'cancelled'],
  refunded: [],
};

const shownSale = fc.record({
  id: fc.constantFrom('a', 'b', 'c'),
  status: fc.constantFrom('unfinished', 'denied', 'held', 'charged', 'voided'),
  isCancelling: fc.constantFrom(false, false, false, false, true),
});
const event = fc.record({
  minutes: fc.integer({ min: 0, max: 15 }),
  what: fc.oneof(
    fc.uniqueArray(shownSale, { selector: ({ id }) => id }),
    fc.constantFrom('confirm', 'cancel', 'refund'),
  ),
});

/** Each sale with its refund, if it has one. */
const salesOf = (payment) =>
  payment.sales.map((sale) => {
    const { cause, foundAt, call } = refundOf(payment, sale.id) ?? {};
    return { ...sale, refundCause: cause, foundAt, voidDueAt: call?.dueAt };
  });

function apply(payment, what, moment) {
  if (Array.isArray(what))
    return planQuestion(
      applySales(payment, { sales: what, complete: true, asOf: moment.now, why: { cause: 'found' } }, moment),
      true,
      moment,
    );
  const action = PAYMENT_ACTIONS[what];
  return action.isAllowed(payment)
    ? action.apply(payment, { cause: 'operator', operator: 'admin' }, moment)
    : payment;
}

test('whatever the acquirer and operators say, and when, every sale that stands is either the one kept or being given back', () => {
  fc.assert(
    fc.property(fc.array(event, { maxLength: 8 }), (events) => {
      let [payment, now] = [AMBIGUOUS, start];
      for (const { minutes, what } of events) {
        now = new Date(now.getTime() + minutes * MINUTE);
        const moment = { settings, now };
        payment = withStateCase(planVoids(apply(passTime(payment, moment), what, moment), moment), moment);

        const standing = salesOf(payment).filter(({ status }) => status === 'charged' || status === 'held');
        const unkept = standing.filter(({ kept }) => !kept);
        expect(standing.length - unkept.length).toBeLessThanOrEqual(payment.state === 'confirmed' ? 1 : 0);
        expect(unkept.filter((sale) => !sale.refundCause || !sale.voidDueAt)).toEqual([]);
        expect(payment.confirmedAt ?? start).toSatisfy((at) => at < payment.resolveBy);
        if (['ambiguous', 'escalated', 'refunding'].includes(payment.state))
          expect(nextQuestionOf(payment) ?? unkept[0]?.voidDueAt).toBeTruthy();
      }
      for (const { from, to } of payment.steps) expect([from, ...LEAVES_TO[from]]).toContain(to);
    }),
    { seed: 340, numRuns: 2000 },
  );
});

const after = (minutes) => ({ settings, now: new Date(minutes * MINUTE) });
const charged = (id) => ({ id, status: 'charged', isCancelling: false });

test('misses from before an operator confirmed a payment do not call it uncharged', () => {
  const confirmed = apply(withCall(AMBIGUOUS, { questions: 5, misses: 5 }), 'confirm', after(6));
  expect(withStateCase(confirmed, after(6))).toMatchObject({ state: 'confirmed', openCase: null });
});

test('a statement that revealed the kept sale does not start the term of a later refund', () => {
  const confirmed = apply(
    chargeRevealed(AMBIGUOUS, { kind: 'charged-not-confirmed', tid: null }, after(1)),
    [charged('a')],
    after(2),
  );
  const sales = salesOf(apply(confirmed, [charged('a'), charged('b')], after(2000)));
  expect(sales[1]).toMatchObject({ refundCause: 'second-sale', foundAt: after(2000).now });
});

test('a void that is refused again and again asks for help before its term ends', () => {
  const refunding = apply(apply(AMBIGUOUS, [charged('a')], after(1)), 'refund', after(2));
  const caseAfter = (voids) =>
    withStateCase(
      withRefund(refunding, refundOf(refunding, 'a'), {
        call: { ...refundOf(refunding, 'a').call, id: 'last', number: voids },
      }),
      after(60),
    ).openCase;
  expect([3, 4].map(caseAfter)).toEqual([null, 'refund-refused']);
});

test('the version moves when "Mark as refunded" comes to mean another refund', () => {
  const owing = apply(
    apply({ ...AMBIGUOUS, version: 1 }, 'cancel', after(1)),
    ['a', 'b'].map(charged),
    after(2),
  );
  const versionAfter = (rule) => applyRule({ ...owing, steps: [] }, rule, after(3)).version;
  const first = refundOf(owing, 'a');
  expect([
    versionAfter((payment) => withRefund(payment, first, { call: { ...first.call, questions: 1 } })),
    versionAfter((payment) => withRefund(payment, first, { call: { ...first.call, state: 'out' } })),
    versionAfter((payment) =>
      apply(payment, [{ ...charged('a'), status: 'voided' }, charged('b')], after(3)),
    ),
  ]).toEqual([1, 2, 2]);
});
