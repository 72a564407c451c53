import type { Context } from '../../platform/context.ts';
import { wrongState } from '../../platform/http/problem.ts';
import type { Action } from '../../platform/http/route.ts';
import type { Rule } from '../../platform/rows/writer.ts';
import { type Accepted, changeAsAsked } from '../act.ts';
import { type Payment, type StoredPayment } from '../payment.ts';
import { type CaptureRequest, cancelAuthorization, isRepeatedCapture, requestCapture } from './request.ts';

/** Stores a capture, or finds that this key has asked for it before. It calls nobody. */
export function acceptCapture(
  ctx: Context,
  seen: StoredPayment,
  request: CaptureRequest & Pick<Action, 'version'>,
): Promise<Accepted> {
  return changeAsAsked(
    ctx,
    seen,
    request,
    (payment, moment) => requestCapture(payment, request, moment),
    (payment) => isRepeatedCapture(payment, request),
  );
}

/** The shop needs no key for this, since a payment is cancelled only once. */
export function acceptShopsCancellation(
  ctx: Context,
  seen: StoredPayment,
  request: Pick<CaptureRequest, 'reason'> & Pick<Action, 'version'>,
): Promise<Accepted> {
  const cancel: Rule<Payment> = (payment, moment) => {
    if (payment.state !== 'authorized')
      throw wrongState(
        `The shop can cancel only an authorized payment, and ${payment.id} is ${payment.state}.`,
      );
    return cancelAuthorization(payment, { cause: 'shop', detail: request.reason }, moment);
  };
  const isRepeat = ({ state, reason }: Payment): boolean => state === 'cancelled' && reason === 'shop';
  return changeAsAsked(ctx, seen, request, cancel, isRepeat);
}
