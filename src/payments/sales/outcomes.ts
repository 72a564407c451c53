import type { Lease } from '../../calls/call.ts';
import { claimed, due, mayBeMade, timesMade, withOutcome, withVerdict } from '../../calls/call.ts';
import { conclude, type Question } from '../../calls/inquiry.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import { JOINED } from '../../platform/message.ts';
import { isIn } from '../../platform/rows/states.ts';
import { backoff, latest, plus } from '../../platform/time.ts';
import type { SaleAnswer, SalesFound, ShownSale } from '../../ports/acquirer.ts';
import { afterAuthorizationAsked } from '../captures/inquiry.ts';
import { doubt } from '../doubt.ts';
import { PAYMENT } from '../messages.ts';
import {
  move,
  note,
  type Payment,
  recheck,
  type StoredCard,
  type StoredPayment,
  watch,
  withCall,
} from '../payment.ts';
import type { PaymentNote } from '../states.ts';
import { applySales, noteMismatchedAnswer } from './apply-sales.ts';
import { becomeAmbiguous, planQuestion, termsOf } from './next-question.ts';

// What each step of charging does to a payment, in the order in which the steps come. All of it is pure.

/** For a payment that may repeat one of which there is no record. It adopts the sales that were found. */
export function afterFirstQuestion(payment: Payment, found: SalesFound, moment: Moment): Payment {
  const { sales, failure } = found;
  const { now, settings } = moment;
  if (!isIn(payment, 'pending', 'ambiguous')) return payment;
  if (sales.length > 0)
    return planQuestion(applyFound(doubt(payment, moment), found, now, moment), !failure, moment);
  if (payment.state !== 'pending') return payment;
  if (!failure) return withCall(payment, { misses: 1 });
  const tries = payment.call.tries + 1;
  const dueAt = plus(now, backoff(tries, settings.timings.sales.retry));
  return note(withCall(payment, { tries, dueAt }), { cause: 'query-failed', detail: failure });
}

export function beginSale(payment: Payment, lease: Lease, moment: Moment): Payment {
  if (!mayBeMade(payment.call, moment.now)) return payment;
  // An index that lags can hide an unrecorded sale from the first question. If so, one of the two is voided.
  const watchUntil = payment.call.isUnrecorded
    ? latest(
        plus(lease.until, moment.settings.timings.sales.secondSaleWithin),
        payment.call.watchUntil ?? lease.until,
      )
    : payment.call.watchUntil;
  const call = { ...claimed(payment.call, lease, moment.now), watchUntil };
  return move(payment, 'authorizing', { cause: 'sale' }, moment, { call });
}

export function afterSale(payment: Payment, answer: SaleAnswer, card: StoredCard, moment: Moment): Payment {
  const ended = withCall(payment, withOutcome(payment.call, answer.kind, answer.words, moment.now));
  return takeAnswer(ended, answer, card, moment);
}

/** For a question put while the sale's call is still out. Only sales that settle the payment count. */
export function afterEarlyQuestion(
  payment: Payment,
  found: SalesFound,
  askedAt: Date,
  moment: Moment,
): Payment {
  if (payment.state !== 'authorizing') return payment;
  const ended = withCall(payment, { outcome: 'unknown', endedAt: moment.now });
  const unanswered = becomeAmbiguous(ended, { cause: 'no-answer', detail: PAYMENT.askedEarly() }, moment);
  const asked = applyFound(noteQuestion(unanswered, found), found, askedAt, moment);
  return asked.state === 'ambiguous' ? payment : planQuestion(asked, !found.failure, moment);
}

/** The sale must not go without its security code. The code is gone, too, once another worker has sent the sale. */
export function withoutSecurityCode(payment: Payment, why: 'gone' | 'unreadable', moment: Moment): Payment {
  if (payment.state !== 'pending') return payment;
  const declineCode = why === 'gone' ? 'try-again' : 'merchant-problem';
  const detail = why === 'gone' ? PAYMENT.codeGone() : PAYMENT.codeUnreadable();
  return move(payment, 'declined', { cause: 'not-sent', detail }, moment, { declineCode });
}

function takeAnswer(payment: Payment, answer: SaleAnswer, card: StoredCard, moment: Moment): Payment {
  const { now, settings } = moment;
  const detail = answer.words;
  switch (answer.kind) {
    case 'sale': {
      if (!isAsRequested(payment, answer.sale)) {
        const why = { cause: 'no-answer', detail: PAYMENT.notAsRequested({ sale: detail }) } as const;
        return becomeAmbiguous(noteMismatchedAnswer(payment, answer.sale, moment), why, moment);
      }
      const news = {
        sales: [answer.sale],
        complete: true,
        asOf: now,
        why: { cause: 'answered', detail },
      } as const;
      const applied = applySales(payment, news, moment);
      const isUnfinished = applied.state === 'authorizing';
      return planQuestion(
        isUnfinished ? becomeAmbiguous(applied, { cause: 'unfinished', detail }, moment) : applied,
        true,
        moment,
      );
    }
    case 'refused':
      return move(payment, 'declined', { cause: 'refused', detail }, moment);
    case 'turned-away':
      return move(payment, 'declined', { cause: 'not-sent', detail }, moment, {
        declineCode: 'merchant-problem',
      });
    case 'unknown':
      return becomeAmbiguous(payment, { cause: 'no-answer', detail }, moment);
    case 'never-left': {
      const dueAt = plus(now, backoff(timesMade(payment.call), settings.timings.sales.retry));
      return move(payment, 'pending', { cause: 'never-left', detail }, moment, {
        card,
        call: due(payment.call, dueAt),
      });
    }
  }
}

/** Once the payment has moved on without its call, only a sale still counts, and it always does. */
export function afterLateSale(payment: Payment, answer: SaleAnswer, moment: Moment): Payment {
  if (answer.kind !== 'sale') return payment;
  const why = { cause: 'late-answer', detail: answer.words } as const;
  // Only after a rewind can a payment that was never sent here get an answer.
  const noted = note(payment.state === 'pending' ? doubt(payment, moment) : payment, why);
  if (!isAsRequested(payment, answer.sale))
    return planQuestion(noteMismatchedAnswer(noted, answer.sale, moment), false, moment);
  const news = { sales: [answer.sale], complete: true, asOf: moment.now, why };
  const applied = planQuestion(applySales(noted, news, moment), true, moment);
  // A query may have confirmed it before this answer said that the acquirer would void it.
  return answer.sale.isCancelling && isIn(applied, 'authorized', 'confirmed')
    ? recheck(applied, moment)
    : applied;
}

/** An answer about another amount or request may be another customer's. It is no answer, and a query must tell. */
function isAsRequested({ requestId, amountCents }: StoredPayment, sale: ShownSale): boolean {
  return (sale.requestId ?? requestId) === requestId && (sale.amountCents ?? amountCents) === amountCents;
}

export function afterQuestion(
  payment: Payment,
  question: Question,
  found: SalesFound,
  moment: Moment,
): Payment {
  const { sales, failure } = found;
  const { askedAt } = question;
  const { settings, now } = moment;
  if (isIn(payment, 'pending', 'authorizing')) return payment;
  const { call, verdict } = conclude(payment.call, question, termsOf(payment, settings), now);
  const asked = noteQuestion(withCall(payment, call), found);
  if (verdict === 'absent') {
    const to = asked.state === 'ambiguous' ? 'declined' : 'cancelled';
    const absent = withCall(asked, withVerdict(call, 'absent', now));
    return watch(move(absent, to, { cause: 'not-found' }, moment), moment, 'later');
  }

  const followed = afterAuthorizationAsked(applyFound(asked, found, askedAt, moment), sales, askedAt, moment);
  return planQuestion(followed, !failure, moment);
}

function applyFound(payment: Payment, { sales, failure }: SalesFound, asOf: Date, moment: Moment): Payment {
  return applySales(payment, { sales, complete: !failure, asOf, why: { cause: 'found' } }, moment);
}

function noteQuestion(payment: Payment, found: SalesFound): Payment {
  const items = [...found.sales.map(({ words }) => words), ...(found.failure ? [found.failure] : [])];
  const detail = items.length > 1 ? JOINED.list({ items }) : items[0];
  return note(payment, { cause: noteOf(payment, found), detail });
}

function noteOf(payment: Payment, { sales, failure }: SalesFound): PaymentNote {
  if (failure) return 'query-failed';
  if (sales.length > 0) return 'query-found';
  return payment.sales.length > 0 ? 'query-unchanged' : 'query-missed';
}
