import { claimed, type Lease, mayBeMade, withOutcome, withQuestionAt } from '../../calls/call.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import { isIn } from '../../platform/rows/states.ts';
import { plus } from '../../platform/time.ts';
import type { CaptureAnswer, ShownSale } from '../../ports/acquirer.ts';
import { askBy, note, type Payment, type Sale } from '../payment.ts';
import { applySales } from '../sales/apply-sales.ts';
import { type PaymentNote, UNCAPTURED } from '../states.ts';
import { keptAuthorization, withCaptureCall } from './authorization.ts';
import { dueAgain } from './inquiry.ts';

/** The request was made for the payment as it was `seen`. After a rewind another capture may have taken its place. */
export function beginCapture(payment: Payment, seen: Payment, lease: Lease, { now }: Moment): Payment {
  const isSame =
    payment.captureCents === seen.captureCents &&
    keptAuthorization(payment)?.id === keptAuthorization(seen)?.id;
  return isSame && mayBeMade(payment.captureCall, now)
    ? withCaptureCall(payment, claimed(payment.captureCall, lease, now))
    : payment;
}

export function afterCapture(payment: Payment, answer: CaptureAnswer, moment: Moment): Payment {
  const { now, settings } = moment;
  const call = withOutcome(payment.captureCall, answer.kind, answer.words, now);
  const noted = noteCapture(payment, answer);
  if (answer.kind === 'never-left' || answer.kind === 'turned-away')
    return withCaptureCall(noted, dueAgain(call, moment));

  const asking = withCaptureCall(
    noted,
    withQuestionAt(call, plus(now, settings.timings.captures.firstAsk), now),
  );
  if (answer.kind !== 'done') return asking;
  const sales = [capturedSale(payment, answer)];
  return applySales(asking, { sales, complete: false, asOf: now, why: { cause: 'answered' } }, moment);
}

/** The answer names neither the sale nor the amount. */
function capturedSale(payment: Payment, { words }: CaptureAnswer): ShownSale {
  const { id, tid, amountCents } = keptAuthorization(payment) as Sale;
  const { requestId, captureCents, captureCall } = payment;
  const captured = { capturedCents: captureCents as number, capturedAt: captureCall.sentAt as Date };
  return { id, tid, requestId, amountCents, ...captured, status: 'charged', isCancelling: false, words };
}

/** Only a query says what such a capture took, since the payment may have asked for another by now. */
export function afterLateCapture(payment: Payment, answer: CaptureAnswer, { now }: Moment): Payment {
  const noted = noteCapture(payment, answer);
  return answer.kind === 'done' && isIn(payment, ...UNCAPTURED) ? askBy(noted, now) : noted;
}

const NOTES: Record<CaptureAnswer['kind'], PaymentNote> = {
  done: 'capture',
  unknown: 'capture',
  'never-left': 'capture-not-sent',
  'turned-away': 'capture-refused',
  final: 'capture-refused',
};

function noteCapture(payment: Payment, { kind, words }: CaptureAnswer): Payment {
  return note(payment, { cause: NOTES[kind], detail: words });
}
