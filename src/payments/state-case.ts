import { timesMade } from '../calls/call.ts';
import { MISSES_NEEDED } from '../calls/inquiry.ts';
import type { CaseKind, NewCase } from '../cases/kind.ts';
import type { Moment } from '../platform/db/transaction.ts';
import { earliest, earliestOf, isDue, msBetween, plus } from '../platform/time.ts';
import { captureDueAt } from './captures/authorization.ts';
import { CAPTURE_DUE } from './captures/case.ts';
import type { PaymentDetails } from './cases/shared.ts';
import { PAYMENT_UNCHARGED } from './cases/uncharged.ts';
import { PAYMENT_ESCALATED, PAYMENT_UNRESOLVED } from './cases/unknown.ts';
import { hasChargeInDoubt } from './doubt.ts';
import { fileChargesOwed } from './file-charges.ts';
import { sendBy, warnAt } from './pass-time.ts';
import type { Payment, StateCase } from './payment.ts';
import { isInDoubt, isManual } from './payment.ts';
import { REFUND_OVERDUE, REFUND_REFUSED } from './refunds/cases.ts';
import { overdueAt } from './refunds/proof.ts';
import { currentRefunds, refundsOwed } from './refunds/refund.ts';

export const PAYMENT_STATE_CASES: Record<StateCase, CaseKind<PaymentDetails>> = {
  'payment-unresolved': PAYMENT_UNRESOLVED,
  'payment-escalated': PAYMENT_ESCALATED,
  'payment-uncharged': PAYMENT_UNCHARGED,
  'capture-due': CAPTURE_DUE,
  'refund-refused': REFUND_REFUSED,
  'refund-overdue': REFUND_OVERDUE,
};

// Refused this often, a void is unlikely to work unaided, and there is still time to help it.
const VOIDS_BEFORE_HELP = 3;

/** Comes after every other rule: the case that the payment now calls for, and when time next matters to it. */
export function withStateCase(payment: Payment, moment: Moment): Payment {
  const { state, resolveBy, call } = payment;
  const moments = [
    state === 'pending' && sendBy(payment, moment),
    state === 'authorizing' && earliest(call.dueAt ?? resolveBy, resolveBy),
    state === 'ambiguous' && (warnAt(payment) > moment.now ? warnAt(payment) : resolveBy),
    ...[captureDueAt(payment, moment), refundTermOf(payment, moment)].map(
      (time) => time && time > moment.now && time,
    ),
  ];
  return { ...payment, openCase: stateCaseOf(payment, moment), reviewAt: earliestOf(moments) };
}

function refundTermOf(payment: Payment, moment: Moment): Date | null {
  const { settings } = moment;
  const { state, refundingAt } = payment;
  const ofRefunds = earliestOf([
    ...currentRefunds(payment).map((refund) => overdueAt(refund, moment)),
    ...fileChargesOwed(payment).map(({ foundAt }) => plus(new Date(foundAt), settings.timings.voids.term)),
  ]);
  return (
    ofRefunds ??
    (state === 'refunding' && refundingAt ? plus(refundingAt, settings.timings.voids.term) : null)
  );
}

function stateCaseOf(payment: Payment, moment: Moment): StateCase | null {
  // First, since the purchase is lost if nobody acts. A refund's case comes back afterwards.
  if (isDue(captureDueAt(payment, moment), moment.now)) return 'capture-due';
  if (isDue(refundTermOf(payment, moment), moment.now)) return 'refund-overdue';
  if (refundsOwed(payment).some(({ call, help }) => help || timesMade(call) > VOIDS_BEFORE_HELP))
    return 'refund-refused';
  if (isConfirmedInVain(payment, moment)) return 'payment-uncharged';

  if (payment.state === 'escalated' || hasChargeInDoubt(payment)) return 'payment-escalated';
  return payment.state === 'ambiguous' && moment.now >= warnAt(payment) ? 'payment-unresolved' : null;
}

/** An operator confirmed it in error, or its sale was voided elsewhere. The goods may be about to ship. */
function isConfirmedInVain({ state, sales, call }: Payment, { settings, now }: Moment): boolean {
  if (state !== 'confirmed' || sales.some(({ kept, status }) => kept || status === 'unfinished'))
    return false;
  return (
    sales.length > 0 ||
    (call.misses >= MISSES_NEEDED && msBetween(call.endedAt ?? now, now) >= settings.timings.sales.grace)
  );
}

export function caseOf(payment: Payment, name: StateCase, moment: Moment): NewCase<PaymentDetails> {
  const kind = PAYMENT_STATE_CASES[name];
  const isAboutRefund = kind === REFUND_REFUSED || kind === REFUND_OVERDUE;
  const { id, purchaseId, requestId, amountCents, resolveBy } = payment;
  const deadline =
    (isAboutRefund && refundTermOf(payment, moment)) ||
    (kind === CAPTURE_DUE && payment.captureBy) ||
    resolveBy;
  const refund = refundsOwed(payment).find(({ help }) => help) ?? refundsOwed(payment)[0];
  const [fileCharge] = fileChargesOwed(payment);
  const owed = isAboutRefund && {
    amountCents: (refund ?? fileCharge ?? payment).amountCents,
    ...(refund && { refundNumber: refund.number }),
    ...(refund?.help && { help: refund.help }),
    ...(!refund && fileCharge && { onlyInFile: { tid: fileCharge.tid } }),
  };
  return {
    kind,
    subject: id,
    details: {
      purchaseId,
      requestId,
      amountCents,
      deadline: deadline.toISOString(),
      ...(payment.state === 'capturing' && {
        isCapturing: true,
        amountCents: payment.captureCents as number,
      }),
      ...(isManual(payment) && { isManual: true }),
      ...owed,
      ...(isInDoubt(payment) && { inDoubt: true }),
    },
  };
}
