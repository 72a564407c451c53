import type { Context } from '../../platform/context.ts';
import { wrongState } from '../../platform/http/problem.ts';
import type { Action } from '../../platform/http/route.ts';
import { ensureJournaled } from '../../platform/journal/journal.ts';
import { refusingStale } from '../../platform/rows/stale.ts';
import type { Rule } from '../../platform/rows/writer.ts';
import { requireUnchanged } from '../act.ts';
import { PAYMENT_LABELS } from '../labels.ts';
import { type Payment, type StoredPayment, withNoSteps } from '../payment.ts';
import { paymentStore } from '../store.ts';
import { type CaptureRequest, cancelHold, isRepeatedCapture, requestCapture } from './request.ts';

interface Accepted {
  payment: StoredPayment;
  isNew: boolean;
}

/** Stores a capture, or finds that this key has asked for it before. It calls nobody. */
export function acceptCapture(
  ctx: Context,
  seen: StoredPayment,
  request: CaptureRequest & Pick<Action, 'version'>,
): Promise<Accepted> {
  return unlessRepeated(
    ctx,
    seen,
    (payment) => isRepeatedCapture(payment, request),
    (payment, moment) => {
      requireUnchanged(payment, request);
      return requestCapture(payment, request, moment);
    },
  );
}

/** The shop needs no key for this, since a payment is cancelled only once. */
export function acceptShopsCancellation(
  ctx: Context,
  seen: StoredPayment,
  request: Pick<CaptureRequest, 'reason'> & Pick<Action, 'version'>,
): Promise<Accepted> {
  return unlessRepeated(
    ctx,
    seen,
    ({ state, reason }) => state === 'cancelled' && reason === 'shop',
    (payment, moment) => {
      requireUnchanged(payment, request);
      if (payment.state !== 'authorized')
        throw wrongState(
          `The shop can cancel only an authorized payment, and ${payment.id} is ${payment.state}.`,
        );
      return cancelHold(payment, { cause: 'shop', detail: request.reason }, moment);
    },
  );
}

async function unlessRepeated(
  ctx: Context,
  seen: StoredPayment,
  isRepeat: (payment: Payment) => boolean,
  rule: Rule<Payment>,
): Promise<Accepted> {
  let isNew = false;
  const change = paymentStore(ctx).change(withNoSteps(seen), (current, moment) => {
    isNew = !isRepeat(current);
    return isNew ? rule(current, moment) : current;
  });
  const payment = await refusingStale(ctx, PAYMENT_LABELS, seen.id, change);
  if (!isNew) await ensureJournaled(ctx, 'payment', [seen.id]);
  return { payment, isNew };
}
