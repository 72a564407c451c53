import { due } from '../../calls/call.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import type { Why } from '../../platform/history/history.ts';
import { Problem, wrongState } from '../../platform/http/problem.ts';
import { inBoth } from '../../platform/language.ts';
import { move, type Payment, type Sale, type StoredPayment } from '../payment.ts';
import { oweRefund } from '../refunds/refund.ts';
import { keptAuthorization } from './authorization.ts';

// The two ends of an authorization that the shop or an operator can ask for. Whichever is written first wins.

export interface CaptureRequest {
  key?: string;
  /** Left out for the whole amount. */
  amountCents?: number | undefined;
  reason?: string | undefined;
  /** Left out for the shop. */
  operator?: string | undefined;
}

/** Whether this key has asked for the capture already. The same key for another amount is refused. */
export function isRepeatedCapture(payment: StoredPayment, { key, amountCents }: CaptureRequest): boolean {
  if (payment.captureKey !== key) return false;
  if (payment.captureCents === (amountCents ?? payment.amountCents)) return true;
  throw new Problem(422, 'key-reused', {
    en: 'This Idempotency-Key was used for a capture of another amount.',
    ptBR: 'Esta Idempotency-Key já foi usada em uma captura de outro valor.',
  });
}

export function requestCapture(payment: Payment, request: CaptureRequest, moment: Moment): Payment {
  const { operator, reason, key = null, amountCents = payment.amountCents } = request;
  requireCapturable(payment, amountCents, moment);
  const call = payment.captureCall;
  const why = { cause: operator ? 'operator' : 'shop', operator, detail: reason } as const;
  return move(payment, 'capturing', why, moment, {
    captureCents: amountCents,
    captureKey: key,
    captureCall: call.isUnrecorded ? call : due(call, moment.now),
  });
}

function requireCapturable(payment: Payment, cents: number, { settings, now }: Moment): void {
  const { id, state, amountCents, captureBy } = payment;
  if (state !== 'authorized' || !captureBy)
    throw wrongState({
      en: `Payment ${id} is ${state}, and only an authorized one can be captured.`,
      ptBR: `O pagamento ${id} não está autorizado, e só um pagamento autorizado pode ser capturado.`,
    });
  if (now >= captureBy)
    throw wrongState(
      inBoth(settings, ({ say, time }) =>
        say(
          `The time to capture payment ${id} ended at ${time(captureBy)}, and it is being cancelled.`,
          `O prazo para capturar o pagamento ${id} acabou em ${time(captureBy)}, e ele está sendo cancelado.`,
        ),
      ),
    );
  if (cents > amountCents)
    throw new Problem(
      409,
      'more-than-authorized',
      inBoth(settings, ({ say, money }) =>
        say(
          `${money(cents)} is more than the ${money(amountCents)} that was authorized. Nothing was done.`,
          `Só foram autorizados ${money(amountCents)}, e você pediu ${money(cents)}. Nada foi feito.`,
        ),
      ),
    );
}

/** A void gives back a charge too, so this is right even if a capture turns out to have worked. */
export function cancelAuthorization(
  payment: Payment,
  why: Why<'shop' | 'operator' | 'lapsed' | 'capture-refused'>,
  moment: Moment,
): Payment {
  const cause = why.operator ? 'operator' : 'not-captured';
  return oweRefund(
    move(payment, 'cancelled', why, moment),
    keptAuthorization(payment) as Sale,
    cause,
    moment,
  );
}
