import { type CaseKind, type NewCase, newCase } from '../cases/kind.ts';
import type { Moment } from '../platform/db/transaction.ts';
import { isIn } from '../platform/rows/states.ts';
import { earliest, isDue, plus } from '../platform/time.ts';
import { ORDER_DIFFERS } from './cases/differs.ts';
import { ORDER_ESCALATED } from './cases/escalated.ts';
import { ORDER_MISSING } from './cases/missing.ts';
import { ORDER_PAID_AFTER_ERASURE } from './cases/paid-after-erasure.ts';
import { ORDER_REJECTED } from './cases/rejected.ts';
import { ORDER_STRANDED } from './cases/stranded.ts';
import { ORDER_STUCK, type StuckOrder } from './cases/stuck.ts';
import { isPaidAfterErasure } from './erased.ts';
import { gateDecisionOf, type StrandedReason, strandedReason, waitsFor } from './gate.ts';
import { lacksIn } from './known-content.ts';
import { oddTotalOf } from './odd-total.ts';
import type { ErpDifference, Order, StateCase } from './order.ts';
import { reversalOf } from './reversal.ts';

export const ORDER_STATE_CASES: Record<StateCase, CaseKind> = {
  'order-stranded': ORDER_STRANDED,
  'order-stuck': ORDER_STUCK,
  'order-rejected': ORDER_REJECTED,
  'order-escalated': ORDER_ESCALATED,
  'order-missing': ORDER_MISSING,
  'order-differs': ORDER_DIFFERS,
  'order-paid-after-erasure': ORDER_PAID_AFTER_ERASURE,
};

/**
 * Keeps the one case that follows from the order's state in step with it. A refusal, an escalation or
 * a missing order opens it at once. A late or stranded order first waits for `reviewAt`, since most such orders move on unaided.
 */
export function withStateCase(order: Order, moment: Moment): Order {
  if (order.state === 'rejected') return { ...order, openCase: 'order-rejected', reviewAt: null };
  if (order.state === 'escalated')
    return { ...order, openCase: order.erpDifference ? 'order-differs' : 'order-escalated', reviewAt: null };
  if (order.missingSince) return { ...order, openCase: 'order-missing', reviewAt: null };
  if (isPaidAfterErasure(order)) return { ...order, openCase: 'order-paid-after-erasure', reviewAt: null };

  const coming = comingCase(order, moment);
  if (!coming) return { ...order, openCase: null, reviewAt: null };
  if (order.openCase === coming) return order;

  const startsOver = order.steps.some(({ from, to }) => from === 'captured' || to === 'captured');
  const next = nextReviewAt(order, coming, moment);
  const planned = (startsOver ? null : order.reviewAt) ?? next;
  return {
    ...order,
    openCase: null,
    reviewAt: needsPerson(order, moment) ? earliest(planned, next) : planned,
  };
}

/** What the sweep knows besides the order. */
interface Surroundings {
  /** While a hold's case is open, a queued order needs no other. */
  holdIsReported?: boolean;
  /** When the oldest event that is still to be read came. */
  unreadSince?: Date | undefined;
}

/** Opens the case of an order whose wait is over. */
export function review(order: Order, around: Surroundings, moment: Moment): Order {
  const coming = comingCase(order, moment);
  if (!coming || !isDue(order.reviewAt, moment.now)) return order;
  if (coming === 'order-stranded' && mayYetBeLetThrough(order, around, moment)) return order;
  return order.state === 'queued' && around.holdIsReported
    ? { ...order, reviewAt: nextReviewAt(order, coming, moment) }
    : { ...order, openCase: coming, reviewAt: null };
}

function nextReviewAt(order: Order, coming: StateCase, moment: Moment): Date {
  const { intake, stuckAfter } = moment.settings.timings;
  return plus(
    moment.now,
    coming === 'order-stranded' || needsPerson(order, moment) ? intake.strandedAfter : stuckAfter,
  );
}

function needsPerson(order: Order, moment: Moment): boolean {
  const cause = order.state === 'queued' && waitsFor(order, moment);
  return cause === 'thin' || cause === 'odd-total';
}

// A fetch, or an event in the inbox, may show what the gate needs. The wait has an end, since no worker may be running.
function mayYetBeLetThrough(order: Order, { unreadSince }: Surroundings, { settings, now }: Moment): boolean {
  const reviewAt = order.reviewAt as Date;
  const isNewsComing = order.fetchAt !== null || (unreadSince !== undefined && unreadSince <= reviewAt);
  return isNewsComing && now < plus(reviewAt, settings.timings.intake.newsWithin);
}

function comingCase(order: Order, moment: Moment): StateCase | undefined {
  if (isIn(order, 'queued', 'sending', 'ambiguous')) return 'order-stuck';
  return strandedReasonOf(order, moment) && 'order-stranded';
}

function strandedReasonOf(order: Order, moment: Moment): StrandedReason | undefined {
  if (order.state !== 'captured' || !order.facts) return undefined;
  const verdict = gateDecisionOf(order, order.facts, moment);
  const fetchesRanOut = order.fetchAttempts > 0 && order.fetchAt === null;
  return verdict.why === 'unpaid' && fetchesRanOut
    ? 'payment-in-doubt'
    : strandedReason(order.facts, verdict);
}

function whyStuck(order: Order, moment: Moment): StuckOrder['why'] {
  if (!moment.settings.has.erp) return 'no-erp';
  if (order.state !== 'queued') return 'ambiguous';
  const cause = waitsFor(order, moment) ?? 'not-sent';
  if (cause === 'poll') return 'rewound';
  return cause === 'fetch' ? 'incomplete' : cause;
}

/** The question that an order's case puts. When that changes, a new case takes its place, with a new alert. */
export function questionOf(order: Order): string {
  const { openCase, erpDifference } = order;
  return JSON.stringify([
    openCase,
    openCase === 'order-stuck' && oddTotalOf(order),
    openCase && erpDifference,
  ]);
}

/** Once an odd total is corrected or accepted its case ends, and the order gets the usual time to be delivered. */
export function withoutAnsweredCase(before: Order, after: Order): Order {
  const isWaiting = before.state === 'queued' && after.state === 'queued';
  return isWaiting && oddTotalOf(before) && !oddTotalOf(after)
    ? { ...after, openCase: null, reviewAt: null }
    : after;
}

/** Whether PIED has reversed or reinstated an order whose case tells a person how to get it into the ERP. */
export function hasNewReversal(before: Order, after: Order): boolean {
  const advisesSending = !([null, 'order-stuck', 'order-stranded'] as Order['openCase'][]).includes(
    after.openCase,
  );
  return advisesSending && reversalOf(before) !== reversalOf(after);
}

export function caseOf(order: Order, kind: StateCase, moment: Moment): NewCase {
  const [subject, reversal] = [order.code, reversalOf(order)];
  const iso = (time: Date | null): string => (time ?? moment.now).toISOString();
  switch (kind) {
    case 'order-rejected':
      return newCase({
        kind: ORDER_REJECTED,
        subject,
        details: { reversal },
      });
    case 'order-differs':
      return newCase({
        kind: ORDER_DIFFERS,
        subject,
        details: { ...(order.erpDifference as ErpDifference), isDelivered: false, reversal },
      });
    case 'order-paid-after-erasure':
      return newCase({ kind: ORDER_PAID_AFTER_ERASURE, subject, details: {} });
    case 'order-stranded':
      return newCase({
        kind: ORDER_STRANDED,
        subject,
        details: { why: strandedReasonOf(order, moment) as StrandedReason },
      });
    case 'order-stuck': {
      const lacks = lacksIn(order);
      const details = {
        why: whyStuck(order, moment),
        since: iso(order.dueSince),
        lacks,
        odd: oddTotalOf(order),
      };
      return newCase({ kind: ORDER_STUCK, subject, details });
    }
    case 'order-missing': {
      const causes = {
        missing: 'absent',
        'not-in-export': 'not-in-export',
        'unmark-entered': 'unmarked',
      } as const;
      const why = causes[order.steps.at(-1)?.cause as keyof typeof causes] ?? 'unconfirmed';
      return newCase({
        kind: ORDER_MISSING,
        subject,
        details: { why, deliveredAt: iso(order.deliveredAt), reversal },
      });
    }
    case 'order-escalated': {
      const cause = order.steps.findLast(({ to }) => to === 'escalated')?.cause;
      const asked =
        cause === 'keeps-failing' ? cause : moment.settings.has.lookup ? 'no-verdict' : 'no-lookup';
      const why = order.call.isUnrecorded ? 'rewound' : asked;
      const details = {
        sentAt: iso(order.call.sentAt),
        requestId: order.call.id ?? '',
      };
      return newCase({ kind: ORDER_ESCALATED, subject, details: { why, ...details, reversal } });
    }
  }
}
