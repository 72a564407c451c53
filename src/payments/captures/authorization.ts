import type { Call } from '../../calls/call.ts';
import {
  closeCall,
  givenUpOn,
  isAbandoned,
  withNewInquiry,
  withQuestionAt,
  withVerdict,
} from '../../calls/call.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import { isIn } from '../../platform/rows/states.ts';
import { earliest, isDue, plus } from '../../platform/time.ts';
import type { Acquirer } from '../../ports/acquirer.ts';
import { askBy, type Payment, type Sale, type StoredPayment } from '../payment.ts';
import type { PaymentRequest } from '../request.ts';
import { UNCAPTURED } from '../states.ts';

// A payment with a later capture keeps one authorization, and is authorized. This file has its times and its call. What the shop
// or an operator asks for is in request.ts, what a capture does in outcomes.ts, and what a query does in shown.ts and
// inquiry.ts. All of these are pure; capture.ts makes the call.

/** The columns of a payment whose sale is captured at once. */
export const NO_CAPTURE = {
  captureBy: null,
  captureCents: null,
  captureKey: null,
  capturingAt: null,
  capturedAt: null,
} satisfies Partial<StoredPayment>;

/** For a payment that is accepted now. */
export function captureByOf(
  { capture, card }: PaymentRequest,
  { captures }: Acquirer,
  { settings, now }: Moment,
): Date | null {
  const { term, margin } = settings.timings.captures;
  if (capture !== 'manual' || !captures) return null;
  return plus(now, Math.min(term, captures.authorizationLasts(card.brand)) - margin);
}

export function keptAuthorization({ sales }: StoredPayment): Sale | undefined {
  return sales.find(({ kept, status }) => kept && status === 'held');
}

export function withCaptureCall(payment: Payment, captureCall: Call): Payment {
  return { ...payment, captureCall };
}

/** An authorization may be captured or voided in the acquirer's portal, so it is asked about each day, and when its time is up. */
export function watchAuthorization(payment: Payment, call: Call, { settings, now }: Moment): Payment {
  const dueAt = earliest(plus(now, settings.timings.captures.warnBefore), payment.captureBy as Date);
  return withCaptureCall(payment, withQuestionAt({ ...call, questions: 0 }, dueAt, now));
}

/** A capture that cannot go puts no question of its own, and its case invites a person to make it in the portal. */
function watchIfStuck(payment: Payment, moment: Moment): Payment {
  const { settings, now } = moment;
  const isStuck = payment.captureCall.state === 'due' && isDue(captureDueAt(payment, moment), now);
  return isStuck ? askBy(payment, plus(now, settings.timings.captures.stuckAfter)) : payment;
}

/** Comes after every rule. The call is open for just as long as the payment has an authorization. */
export function planCapture(payment: Payment, moment: Moment): Payment {
  const call = payment.captureCall;
  if (isIn(payment, ...UNCAPTURED))
    return call.state === 'closed'
      ? watchAuthorization(payment, call, moment)
      : watchIfStuck(payment, moment);
  if (call.state === 'closed') return payment;
  const judged = call.id && payment.state === 'confirmed' ? withVerdict(call, 'found', moment.now) : call;
  return withCaptureCall(payment, { ...closeCall(judged), isUnrecorded: false });
}

/** A capture whose worker has died is asked about like any other. */
export function endAbandonedCapture(payment: Payment, { now }: Moment): Payment {
  const call = payment.captureCall;
  return isAbandoned(call, now)
    ? withCaptureCall(payment, withQuestionAt(givenUpOn(call, now), now, now))
    : payment;
}

/** A capture may have gone in a gap that the journal does not cover. No other goes until that one is proven absent. */
export function doubtCapture(payment: Payment, { now }: Moment): Payment {
  const call = payment.captureCall;
  const ended = call.state === 'out' ? givenUpOn(call, now) : withNewInquiry(call, now);
  return withCaptureCall(payment, {
    ...withQuestionAt(withVerdict(ended, null, now), now, now),
    isUnrecorded: true,
  });
}

/** When a payment that still has its authorization opens a case. */
export function captureDueAt(
  { state, captureBy, capturingAt }: StoredPayment,
  { settings }: Moment,
): Date | null {
  const { warnBefore, stuckAfter } = settings.timings.captures;
  if (state === 'authorized') return plus(captureBy as Date, -warnBefore);
  return state === 'capturing' ? plus(capturingAt as Date, stuckAfter) : null;
}
