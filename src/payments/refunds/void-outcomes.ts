import { isDeepStrictEqual as same } from 'node:util';
import { DateTime } from 'luxon';
import type { Call, Lease } from '../../calls/call.ts';
import {
  claimed,
  closeCall,
  due,
  givenUpOn,
  isAbandoned,
  mayBeMade,
  timesMade,
  withOutcome,
  withQuestionAt,
} from '../../calls/call.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import { backoff, latest, plus } from '../../platform/time.ts';
import type { VoidAnswer } from '../../ports/acquirer.ts';
import { note, type Payment, type Refund, type StoredPayment } from '../payment.ts';
import type { PaymentNote } from '../states.ts';
import { currentRefund, currentRefunds, refundsOwed, withRefund } from './refund.ts';

// What each step of a void does to its refund. `gap` is the least time that the acquirer wants between two voids of one sale.

/** The refund that an operator's action is about: one that waits for a person, or else the oldest with no void out. */
export function idleRefund(payment: StoredPayment): Refund | undefined {
  const idle = currentRefunds(payment).filter(({ call }) => call.state !== 'out');
  return idle.find(({ help }) => help) ?? idle[0];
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
  if (refund?.number !== seen.number || refund.amountCents !== seen.amountCents) return payment;
  const { call } = refund;
  if (!mayBeMade(call, now)) return payment;
  if (payment.sales.some(({ id, chargedBackCents }) => id === refund.saleId && chargedBackCents > 0))
    return withRefund(payment, refund, { call: withQuestionAt(call, now, now), help: 'disputed' });

  const earlier = payment.refunds.filter(
    (other) => other !== refund && other.saleId === refund.saleId && other.call.id,
  );
  const freeAt = latest(
    now,
    ...earlier.flatMap(({ call: { endedAt } }) => (endedAt ? plus(endedAt, gap) : [])),
  );
  if (freeAt > now) return withRefund(payment, refund, { call: due(call, freeAt) });

  const out = claimed(call, lease, now);
  // In case no outcome is ever recorded.
  return withRefund(payment, refund, { call: { ...out, repeatAt: repeatAt(lease.until, out, gap, moment) } });
}

type VoidOutcome = NonNullable<VoidAnswer['result']> | 'never-left' | 'unknown';

function outcomeOf({ kind, result }: VoidAnswer): VoidOutcome {
  return kind === 'never-left' ? kind : (result ?? 'unknown');
}

export function afterVoid(
  payment: Payment,
  saleId: string,
  answer: VoidAnswer,
  gap: number,
  moment: Moment,
): Payment {
  const { now, settings } = moment;
  const refund = currentRefund(payment, saleId) as Refund;
  const [outcome, askAt] = [outcomeOf(answer), plus(now, settings.timings.voids.firstAsk)];
  // A few minutes past midnight, since the acquirer's clock is not ours.
  const tomorrow = DateTime.fromJSDate(now, { zone: settings.calendar.zone })
    .startOf('day')
    .plus({ days: 1, minutes: 5 });
  const call = {
    ...withQuestionAt(withOutcome(refund.call, outcome, answer.words, now), askAt, now),
    repeatAt: outcome === 'tomorrow' ? tomorrow.toJSDate() : repeatAt(askAt, refund.call, gap, moment),
  };
  return withRefund(noteVoid(payment, answer), refund, {
    call,
    help: outcome === 'final' ? 'refused' : null,
  });
}

const NOTES: Record<VoidOutcome, PaymentNote> = {
  done: 'void',
  unknown: 'void',
  'never-left': 'void-not-sent',
  refused: 'void-refused',
  final: 'void-refused',
  tomorrow: 'void-tomorrow',
};

export function noteVoid(payment: Payment, answer: VoidAnswer): Payment {
  return note(payment, { cause: NOTES[outcomeOf(answer)], detail: answer.words });
}

function repeatAt(from: Date, call: Call, gap: number, { settings }: Moment): Date {
  return plus(from, Math.max(gap, backoff(timesMade(call), settings.timings.voids.repeat)));
}

/** A void whose worker has died is asked about like any other. */
export function endAbandonedVoids(payment: Payment, { now }: Moment): Payment {
  return payment.refunds
    .filter(({ call }) => isAbandoned(call, now))
    .reduce(
      (current, refund) =>
        withRefund(current, refund, { call: withQuestionAt(givenUpOn(refund.call, now), now, now) }),
      payment,
    );
}

/** Comes after every rule. A refund that is owed has an open call, which waits until it is that refund's turn. */
export function planVoids(payment: Payment, { now }: Moment): Payment {
  const [owed, current] = [new Set(refundsOwed(payment)), currentRefunds(payment)];
  function callOf(refund: Refund): Call {
    const { call } = refund;
    if (!owed.has(refund)) return closeCall(call);
    if (call.state === 'due' || call.state === 'out') return call;
    return withQuestionAt(call, current.includes(refund) ? (call.dueAt ?? now) : null, now);
  }
  const refunds = payment.refunds.map((refund) => ({ ...refund, call: callOf(refund) }));
  return same(refunds, payment.refunds) ? payment : { ...payment, refunds };
}
