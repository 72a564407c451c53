import type { NewCase } from '../cases/kinds.ts';
import { MISSES_NEEDED } from '../core/inquiry.ts';
import { earliest, earliestOf, isDue, msBetween, plus } from '../platform/time.ts';
import type { Moment } from '../platform/transaction.ts';
import { sendBy, warnAt } from './clock.ts';
import { type Concern, type Payment, refundsOwed } from './payment.ts';

// Refused this often, a void is unlikely to work unaided, and there is still time to help it.
const VOIDS_BEFORE_HELP = 3;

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
  return { ...payment, concern: concernOf(payment, moment), reviewAt: earliestOf(moments) };
}

function refundTermOf(payment: Payment, { settings }: Moment): Date | null {
  const { state, refundingAt } = payment;
  const ofSales = earliestOf(refundsOwed(payment).map(({ refundBy }) => refundBy));
  return (
    ofSales ??
    (state === 'refunding' && refundingAt ? plus(refundingAt, settings.payments.refundDeadline) : null)
  );
}

function concernOf(payment: Payment, moment: Moment): Concern | null {
  if (isDue(refundTermOf(payment, moment), moment.now)) return 'refund-overdue';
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
