import { DateTime } from 'luxon';
import { type Attempt, attemptBegun, endedBy, isAbandoned, type Lease } from '../../calls/attempt.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import { backoff, earliest, isDue, latest, plus } from '../../platform/time.ts';
import type { VoidAnswer } from '../../ports/acquirer.ts';
import { note, type Payment, type Refund, type StoredPayment } from '../payment.ts';
import type { PaymentNote } from '../states.ts';
import { currentRefund, currentRefunds, withRefund } from './refund.ts';

// What each step of a void does to its refund. `gap` is the least time that the acquirer wants between two voids of one sale.

export function attemptOf(refund: Refund | undefined): Attempt {
  const isOut = Boolean(refund?.sentAt && !refund.callEndedAt && !refund.refundedAt);
  return { id: refund?.attemptId ?? null, isOut, dueAt: refund?.dueAt ?? null };
}

/** The refund that an operator's action is about: one that waits for a person, or else the oldest with no void out. */
export function idleRefund(payment: StoredPayment): Refund | undefined {
  const idle = currentRefunds(payment).filter((refund) => !attemptOf(refund).isOut);
  return idle.find(({ help }) => help) ?? idle[0];
}

export function isVoidDue(refund: Refund | undefined, now: Date): refund is Refund {
  return refund !== undefined && !attemptOf(refund).isOut && isDue(refund.dueAt, now);
}

/** The request was made for the refund as it was `seen`, so it holds only while that one has its turn. */
export function beginVoid(
  payment: Payment,
  seen: Refund,
  lease: Lease,
  gap: number,
  moment: Moment,
): Payment {
  const { now } = moment;
  const refund = currentRefund(payment, seen.saleId);
  const isAsSeen = refund?.number === seen.number && refund.amountCents === seen.amountCents;
  if (!isAsSeen || !isVoidDue(refund, now)) return payment;

  if (payment.sales.some(({ id, chargedBackCents }) => id === refund.saleId && chargedBackCents > 0)) {
    const waiting = { dueAt: null, callEndedAt: refund.callEndedAt ?? now, help: 'disputed' } as const;
    return withRefund(askBy(payment, now), refund, waiting);
  }

  const earlier = payment.refunds.filter(
    (other) => other !== refund && other.saleId === refund.saleId && other.attempts > 0,
  );
  const freeAt = latest(
    now,
    ...earlier.flatMap(({ callEndedAt }) => (callEndedAt ? plus(callEndedAt, gap) : [])),
  );
  if (freeAt > now) return withRefund(payment, refund, { dueAt: freeAt });

  const attempts = refund.attempts + 1;
  return withRefund(askBy(payment, lease.until), refund, {
    ...attemptBegun(lease, now),
    attemptId: lease.id,
    attempts,
    // In case no outcome is ever recorded.
    answer: 'unclear',
    nextVoidAt: nextVoidAt(lease.until, attempts, gap, moment),
  });
}

function answerOf({ kind, result }: VoidAnswer): NonNullable<Refund['answer']> {
  return kind === 'never-left' ? 'not-sent' : (result ?? 'unclear');
}

export function afterVoid(
  payment: Payment,
  saleId: string,
  outcome: VoidAnswer,
  gap: number,
  moment: Moment,
): Payment {
  const { now, settings } = moment;
  const refund = currentRefund(payment, saleId) as Refund;
  const [answer, askAt] = [answerOf(outcome), plus(now, settings.timings.voids.firstAsk)];
  // A few minutes past midnight, since the acquirer's clock is not ours.
  const tomorrow = DateTime.fromJSDate(now, { zone: settings.calendar.zone })
    .startOf('day')
    .plus({ days: 1, minutes: 5 });
  return withRefund(askBy(noteVoid(payment, outcome), askAt), refund, {
    dueAt: null,
    callEndedAt: now,
    nextVoidAt: answer === 'tomorrow' ? tomorrow.toJSDate() : nextVoidAt(askAt, refund.attempts, gap, moment),
    answer,
    lastAnswer: outcome.words,
    help: answer === 'final' ? 'refused' : null,
  });
}

const NOTES: Record<NonNullable<Refund['answer']>, PaymentNote> = {
  done: 'void',
  unclear: 'void',
  'not-sent': 'void-not-sent',
  refused: 'void-refused',
  final: 'void-refused',
  tomorrow: 'void-tomorrow',
};

export function noteVoid(payment: Payment, outcome: VoidAnswer): Payment {
  return note(payment, { cause: NOTES[answerOf(outcome)], detail: outcome.words });
}

function nextVoidAt(from: Date, attempts: number, gap: number, { settings }: Moment): Date {
  return plus(from, Math.max(gap, backoff(attempts, settings.timings.voids.repeat)));
}

export function askBy(payment: Payment, time: Date): Payment {
  return { ...payment, dueAt: earliest(time, payment.dueAt ?? time) };
}

/** A void whose worker has died is asked about like any other. */
export function endAbandonedVoids(payment: Payment, { now }: Moment): Payment {
  return payment.refunds
    .filter((refund) => isAbandoned(attemptOf(refund), now))
    .reduce(
      (current, refund) =>
        withRefund(askBy(current, now), refund, {
          dueAt: null,
          callEndedAt: endedBy(attemptOf(refund), now),
        }),
      payment,
    );
}
