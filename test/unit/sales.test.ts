import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PAYMENT_ACTIONS } from '../../src/payments/actions.ts';
import { planQuestion } from '../../src/payments/asking.ts';
import { passTime } from '../../src/payments/clock.ts';
import { withConcern } from '../../src/payments/concern.ts';
import { withSale } from '../../src/payments/payment.ts';
import { learn } from '../../src/payments/sales.ts';
import { chargeRevealed } from '../../src/payments/statement-rules.ts';
import { MINUTE } from '../../src/platform/time.ts';

const settings = { grace: 5 * MINUTE, payments: { deadline: 30 * MINUTE, refundDeadline: 1440 * MINUTE } };
const start = new Date(0);
const AMBIGUOUS = {
  id: 'p',
  state: 'ambiguous',
  amountCents: 1,
  acceptedAt: start,
  callEndedAt: start,
  dueAt: start,
  resolveBy: new Date(30 * MINUTE),
  asks: 0,
  misses: 0,
  sales: [],
  steps: [],
  watchUntil: null,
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

const sighting = fc.record({
  id: fc.constantFrom('a', 'b', 'c'),
  status: fc.constantFrom('unfinished', 'denied', 'held', 'charged', 'voided'),
  isCancelling: fc.constantFrom(false, false, false, false, true),
});
const event = fc.record({
  minutes: fc.integer({ min: 0, max: 15 }),
  what: fc.oneof(
    fc.uniqueArray(sighting, { selector: ({ id }) => id }),
    fc.constantFrom('confirm', 'cancel', 'refund'),
  ),
});

function apply(payment, what, moment) {
  if (Array.isArray(what))
    return planQuestion(
      learn(payment, { sales: what, complete: true, asOf: moment.now, cause: { cause: 'found' } }, moment),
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
        payment = withConcern(apply(passTime(payment, { settings, now }), what, { settings, now }), {
          settings,
          now,
        });

        const standing = payment.sales.filter(({ status }) => status === 'charged' || status === 'held');
        const unkept = standing.filter(({ kept }) => !kept);
        expect(standing.length - unkept.length).toBeLessThanOrEqual(payment.state === 'confirmed' ? 1 : 0);
        expect(unkept.filter((sale) => !sale.refundCause || !(sale.voidDueAt ?? payment.dueAt))).toEqual([]);
        expect(payment.confirmedAt ?? start).toSatisfy((at) => at < payment.resolveBy);
        if (['ambiguous', 'escalated', 'refunding'].includes(payment.state))
          expect(payment.dueAt ?? unkept[0]?.voidDueAt).toBeTruthy();
      }
      for (const { from, to } of payment.steps) expect(LEAVES_TO[from]).toContain(to);
    }),
    { seed: 340, numRuns: 2000 },
  );
});

const after = (minutes) => ({ settings, now: new Date(minutes * MINUTE) });
const charged = (id) => ({ id, status: 'charged', isCancelling: false });

test('misses from before an operator confirmed a payment do not call it uncharged', () => {
  const confirmed = apply({ ...AMBIGUOUS, asks: 5, misses: 5 }, 'confirm', after(6));
  expect(withConcern(confirmed, after(6))).toMatchObject({ state: 'confirmed', concern: null });
});

test('a statement that revealed the kept sale does not start the term of a later refund', () => {
  const confirmed = apply(chargeRevealed(AMBIGUOUS, after(1)), [charged('a')], after(2));
  const { sales } = apply(confirmed, [charged('a'), charged('b')], after(2000));
  expect(sales[1]).toMatchObject({ refundCause: 'second-sale', foundAt: after(2000).now });
});

test('a void that is refused again and again asks for help before its term ends', () => {
  const refunding = apply(apply(AMBIGUOUS, [charged('a')], after(1)), 'refund', after(2));
  const concernAfter = (voids) => withConcern(withSale(refunding, 'a', { voids }), after(60)).concern;
  expect([3, 4].map(concernAfter)).toEqual([null, 'refund-refused']);
});
