import { type Call, due, timesMade, withVerdict } from '../../calls/call.ts';
import { type Clue, conclude, type Terms } from '../../calls/inquiry.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import { isIn } from '../../platform/rows/states.ts';
import { backoff, plus } from '../../platform/time.ts';
import type { ShownSale } from '../../ports/acquirer.ts';
import type { Payment, StoredPayment } from '../payment.ts';
import { UNCAPTURED } from '../states.ts';
import { keptAuthorization, watchAuthorization, withCaptureCall } from './authorization.ts';
import { cancelAuthorization } from './request.ts';

// A query that shows the authorization captured or voided ends it, in apply-sales.ts. This is what follows from any other.

/** One miss is enough, once a capture that was on its way has had a grace to arrive. */
function termsOf({ settings: { timings } }: Moment): Terms {
  const { ask, grace } = timings.sales;
  return { ask, absence: { grace, missesNeeded: 1, trustsWithoutControl: false } };
}

/** Whether these sales show the payment's authorization as captured. */
export function clueOfCapture(payment: StoredPayment, sales: readonly ShownSale[]): Clue {
  const status = sales.find(({ id }) => id === keptAuthorization(payment)?.id)?.status;
  if (status === 'held') return 'missed';
  return status === 'charged' ? 'found' : 'no-answer';
}

export function afterAuthorizationAsked(
  payment: Payment,
  sales: readonly ShownSale[],
  askedAt: Date,
  moment: Moment,
): Payment {
  const asked = payment.captureCall;
  if (!isIn(payment, ...UNCAPTURED) || asked.state !== 'asking') return payment;
  // The authorization itself was found, which shows that the query works: it is its own control.
  const clue = clueOfCapture(payment, sales);
  const question = { call: asked, askedAt, clue, control: 'newer-found' } as const;
  const { call, verdict } = conclude(asked, question, termsOf(moment), moment.now);
  const mayBeOnItsWay = payment.state === 'capturing' || call.isUnrecorded;
  if (mayBeOnItsWay ? verdict !== 'absent' : clue !== 'missed') return withCaptureCall(payment, call);

  const absent = { ...(call.id ? withVerdict(call, 'absent', moment.now) : call), isUnrecorded: false };
  if (payment.state === 'capturing') return afterAbsentCapture(withCaptureCall(payment, absent), moment);
  // Time alone never voids an authorization: it may have been captured in the portal, and its goods shipped.
  return askedAt >= (payment.captureBy as Date)
    ? cancelAuthorization(payment, { cause: 'lapsed' }, moment)
    : watchAuthorization(payment, absent, moment);
}

/** An authorization may last longer than Vigia takes it to, so it is given up only after a capture that came too late has failed. */
function afterAbsentCapture(payment: Payment, moment: Moment): Payment {
  const call = payment.captureCall;
  if (call.outcome === 'final') return cancelAuthorization(payment, { cause: 'capture-refused' }, moment);
  const lapsesAt = plus(payment.captureBy as Date, moment.settings.timings.captures.margin);
  if (call.sentAt && call.sentAt >= lapsesAt)
    return cancelAuthorization(payment, { cause: 'lapsed' }, moment);
  return withCaptureCall(payment, dueAgain(call, moment));
}

export function dueAgain(call: Call, { settings, now }: Moment): Call {
  return due(call, plus(now, backoff(Math.max(1, timesMade(call)), settings.timings.captures.retry)));
}
