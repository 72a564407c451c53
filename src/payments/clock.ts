import type { NewCase } from '../cases/kinds.ts';
import type { Cause } from '../core/history.ts';
import { MISSES_NEEDED, nextAskAt } from '../core/inquiry.ts';
import { earliest, isDue, MINUTE, msBetween, plus } from '../platform/time.ts';
import type { Moment } from '../platform/transaction.ts';
import { type Concern, move, type Payment, refundsOwed, type StoredPayment } from './payment.ts';

// What time alone does to a payment. None of it calls the acquirer, so none of it waits for the limiter.

// Refused this often, a void is unlikely to work unaided, and there is still time to help it.
const VOIDS_BEFORE_HELP = 3;

type Term = Pick<StoredPayment, 'acceptedAt' | 'resolveBy'>;

const termOf = ({ acceptedAt, resolveBy }: Term): number => msBetween(acceptedAt, resolveBy);

// Two minutes: past that the customer has left the page, and a charge would be a surprise.
export const sendBy = (payment: Term): Date =>
  plus(payment.acceptedAt, Math.min(2 * MINUTE, termOf(payment) / 2));

// Ten minutes before the deadline, by default.
const warnAt = (payment: Term): Date => plus(payment.resolveBy, -termOf(payment) / 3);

/** Comes before every other rule, so that nothing is sent or confirmed once its time has passed. */
export function passTime(payment: Payment, moment: Moment): Payment {
  const { state, resolveBy, dueAt } = payment;
  const { now } = moment;
  if (state === 'pending' && now >= sendBy(payment))
    return move(payment, 'declined', { cause: 'not-sent' }, moment);
  if (state === 'authorizing' && (isDue(dueAt, now) || now >= resolveBy)) {
    return passTime(
      becomeAmbiguous(
        payment,
        { cause: 'no-answer', detail: 'its worker did not report back' },
        moment,
        dueAt ?? now,
      ),
      moment,
    );
  }
  if (state === 'ambiguous' && now >= resolveBy)
    return move(payment, 'escalated', { cause: 'deadline' }, moment, { dueAt });
  return payment;
}

export function becomeAmbiguous(
  payment: Payment,
  cause: Cause,
  moment: Moment,
  callEndedAt = moment.now,
): Payment {
  const dueAt = nextAskAt({ callEndedAt, asks: 0, misses: 0 }, moment.settings.grace, moment.now);
  return move(payment, 'ambiguous', cause, moment, { callEndedAt, dueAt });
}

/** Comes after every other rule: the case that the payment now calls for, and when time next matters to it. */
export function withConcern(payment: Payment, moment: Moment): Payment {
  const { state, resolveBy, dueAt } = payment;
  const refundBy = refundTermOf(payment, moment);
  const moments = [
    state === 'pending' && sendBy(payment),
    state === 'authorizing' && earliest(dueAt ?? resolveBy, resolveBy),
    state === 'ambiguous' && (warnAt(payment) > moment.now ? warnAt(payment) : resolveBy),
    refundBy && refundBy > moment.now && refundBy,
  ];
  const [first, ...others] = moments.filter((time) => time instanceof Date);
  return {
    ...payment,
    concern: concernOf(payment, moment),
    reviewAt: first ? earliest(first, ...others) : null,
  };
}

function refundTermOf(payment: Payment, { settings }: Moment): Date | undefined {
  const [first, ...others] = refundsOwed(payment).flatMap(({ refundBy }) => refundBy ?? []);
  if (first) return earliest(first, ...others);
  return payment.state === 'refunding' && payment.refundingAt
    ? plus(payment.refundingAt, settings.payments.refundDeadline)
    : undefined;
}

function concernOf(payment: Payment, moment: Moment): Concern | null {
  if (isDue(refundTermOf(payment, moment) ?? null, moment.now)) return 'refund-overdue';
  if (refundsOwed(payment).some(({ voids }) => voids > VOIDS_BEFORE_HELP)) return 'refund-refused';
  if (isConfirmedInVain(payment, moment)) return 'payment-uncharged';
  if (payment.state === 'escalated') return 'payment-escalated';
  return payment.state === 'ambiguous' && moment.now >= warnAt(payment) ? 'payment-unresolved' : null;
}

/** An operator confirmed it in error, or its sale was voided elsewhere. The goods may be about to ship. */
function isConfirmedInVain(
  { state, sales, misses, callEndedAt }: Payment,
  { settings, now }: Moment,
): boolean {
  if (state !== 'confirmed' || sales.some(({ kept, status }) => kept || status === 'unfinished'))
    return false;
  return (
    sales.length > 0 || (misses >= MISSES_NEEDED && msBetween(callEndedAt ?? now, now) >= settings.grace)
  );
}

export function caseOf(payment: Payment, kind: Concern, moment: Moment): NewCase {
  const { id, purchaseId, requestId, amountCents, resolveBy } = payment;
  const deadline = (kind.startsWith('refund') && refundTermOf(payment, moment)) || resolveBy;
  const answer = refundsOwed(payment)[0]?.lastAnswer ?? null;
  return {
    kind,
    subject: id,
    details: { purchaseId, requestId, amountCents, deadline: deadline.toISOString(), answer },
  };
}
