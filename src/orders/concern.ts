import type { CaseDetails, NewCase, StrandedReason } from '../cases/kinds.ts';
import { paced } from '../core/pace.ts';
import { isIn } from '../core/states.ts';
import { isDue, MINUTE, plus } from '../platform/time.ts';
import type { Moment } from '../platform/transaction.ts';
import { strandedReason } from './gate.ts';
import type { Concern, Order } from './order.ts';
import { isAwaitingPied, verdictOf } from './standing.ts';

/**
 * Keeps the order's one standing case in step with its state. A refusal or an escalation raises it
 * at once. Lateness and stranding first wait for `reviewAt`, since most such orders move on unaided.
 */
export function withConcern(order: Order, moment: Moment): Order {
  if (order.state === 'rejected') return { ...order, concern: 'order-rejected', reviewAt: null };
  if (order.state === 'escalated') return { ...order, concern: 'order-escalated', reviewAt: null };

  const looming = loomingConcern(order, moment);
  if (!looming) return { ...order, concern: null, reviewAt: null };
  if (order.concern === looming) return order;

  const startsOver = order.steps.some(({ from, to }) => from === 'captured' || to === 'captured');
  return {
    ...order,
    concern: null,
    reviewAt: (startsOver ? null : order.reviewAt) ?? nextReviewAt(looming, moment),
  };
}

/** Raises the looming concern of an order whose time is up. While a hold's case is open, lateness is that case. */
export function review(order: Order, holdIsReported: boolean, moment: Moment): Order {
  const looming = loomingConcern(order, moment);
  if (!looming || !isDue(order.reviewAt, moment.now)) return order;
  const waitsOn =
    order.state === 'queued'
      ? holdIsReported
      : looming === 'order-stranded' && isFirstFetchOut(order, moment);
  return waitsOn
    ? { ...order, reviewAt: nextReviewAt(looming, moment) }
    : { ...order, concern: looming, reviewAt: null };
}

// The minute lets the event that showed it unpaid catch up.
function nextReviewAt(looming: Concern, { settings, now }: Moment): Date {
  return plus(now, looming === 'order-stranded' ? paced(settings, MINUTE) : settings.stuckAfter);
}

// PIED's answer may yet let the order through. It is not waited for without end, since no worker may be asking.
function isFirstFetchOut({ fetchAt, fetchAttempts }: Order, { settings, now }: Moment): boolean {
  return (
    fetchAttempts === 0 &&
    fetchAt !== null &&
    fetchAt <= now &&
    now < plus(fetchAt, paced(settings, 10 * MINUTE))
  );
}

function loomingConcern(order: Order, moment: Moment): Concern | undefined {
  if (isIn(order, 'queued', 'sending', 'ambiguous')) return 'order-stuck';
  return whyStranded(order, moment) && 'order-stranded';
}

function whyStranded(order: Order, moment: Moment): StrandedReason | undefined {
  if (order.state !== 'captured' || !order.facts) return undefined;
  const verdict = verdictOf(order, order.facts, moment);
  const fetchesRanOut = order.fetchAttempts > 0 && order.fetchAt === null;
  return verdict.why === 'unpaid' && fetchesRanOut
    ? 'payment-in-doubt'
    : strandedReason(order.facts, verdict);
}

function whyStuck(order: Order, moment: Moment): CaseDetails['order-stuck']['why'] {
  if (!moment.settings.erp.url) return 'no-erp';
  if (order.state !== 'queued') return 'ambiguous';
  return isAwaitingPied(order, moment) ? 'incomplete' : 'not-sent';
}

export function caseOf(order: Order, kind: Concern, moment: Moment): NewCase {
  const subject = order.code;
  const iso = (time: Date | null): string => (time ?? moment.now).toISOString();
  switch (kind) {
    case 'order-rejected':
      return { kind, subject, details: { answer: order.lastAnswer ?? '' } };
    case 'order-stranded':
      return { kind, subject, details: { why: whyStranded(order, moment) as StrandedReason } };
    case 'order-stuck':
      return {
        kind,
        subject,
        details: { why: whyStuck(order, moment), since: iso(order.dueSince), answer: order.lastAnswer },
      };
    case 'order-escalated': {
      const why = moment.settings.erp.lookupUrl ? 'no-verdict' : 'no-lookup';
      return { kind, subject, details: { why, sentAt: iso(order.sentAt), requestId: order.requestId ?? '' } };
    }
  }
}
