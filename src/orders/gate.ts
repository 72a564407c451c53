import type { Settings } from '../platform/config/settings.ts';
import type { Moment } from '../platform/db/transaction.ts';
import { waitsForPoll } from './gaps.ts';
import { type Facts, isBacklog, isPaid, isPaymentDisputed, newest } from './merge.ts';
import { oddTotalOf } from './odd-total.ts';
import type { StoredOrder } from './order.ts';

export type StrandedReason =
  'no-floor' | 'no-creation-date' | 'before-floor' | 'too-old' | 'payment-in-doubt';

/**
 * The floor and the window, which limit the rescue of orders that were paid at first sight. The window alone would,
 * on the first day, send the last week's orders, which staff have typed in. So the floor has no default.
 */
type Fences = Settings['gate'];

type GateDecision =
  | { due: true; why: 'transition' | 'rescue' | 'operator' }
  | { due: false; why: 'unpaid' | 'removed' | StrandedReason };

/** Whether an order is due at the ERP. */
export function gate(facts: Facts, enqueuedByOperator: boolean, fences: Fences, now: Date): GateDecision {
  if (enqueuedByOperator) return { due: true, why: 'operator' };
  if (newest(facts).value.removed) return { due: false, why: 'removed' };
  if (!isPaid(facts)) return { due: false, why: isPaymentDisputed(facts) ? 'payment-in-doubt' : 'unpaid' };
  if (facts.seenUnpaid) return { due: true, why: 'transition' };

  // Paid at first sight: an outage's order, or an old one that staff may have typed in long ago.
  if (!fences.floor) return { due: false, why: 'no-floor' };
  if (facts.orderCreated === null) return { due: false, why: 'no-creation-date' };
  if (facts.orderCreated < fences.floor.getTime()) return { due: false, why: 'before-floor' };
  if (now.getTime() - facts.orderCreated > fences.window) return { due: false, why: 'too-old' };
  return { due: true, why: 'rescue' };
}

/** Why a person must decide about an order that the gate left out, if one must. */
export function strandedReason(facts: Facts, verdict: GateDecision): StrandedReason | undefined {
  if (verdict.due || verdict.why === 'unpaid' || verdict.why === 'removed') return undefined;
  return isBacklog(facts) ? undefined : verdict.why;
}

/** Whether asking PIED for the order by its code could change what is sent, or whether it is. */
export function wantsFetch(facts: Facts, fences: Fences, enqueuedByOperator: boolean): boolean {
  if (isPaymentDisputed(facts)) return true;
  const latest = newest(facts);
  // A listing comes from the same route as a fetch, which would have nothing to add.
  if (latest.source !== 'webhook') return false;
  if (facts.paid.claims[0]?.eventId !== latest.eventId) return true;
  const rescueLacksDate = fences.floor !== undefined && !facts.seenUnpaid && facts.orderCreated === null;
  return isPaid(facts) ? !latest.full || rescueLacksDate : !latest.full && enqueuedByOperator;
}

/** The gate's decision on a stored order. The window is measured when it became due, so that a long hold does not age it out. */
export function gateDecisionOf(order: StoredOrder, facts: Facts, { settings, now }: Moment): GateDecision {
  return gate(facts, order.enqueuedByOperator, settings.gate, order.dueSince ?? now);
}

/** What a queued order waits for. A person is asked about one that is `thin`, or has an `odd-total`. */
export function waitsFor(
  order: StoredOrder,
  moment: Moment,
): 'poll' | 'fetch' | 'thin' | 'odd-total' | undefined {
  if (!order.facts || waitsForPoll(order, moment.settings)) return 'poll';
  return waitsForContent(order, moment) ?? (oddTotalOf(order) && 'odd-total');
}

/**
 * The ERP takes no corrections, so an order waits for what PIED can still add. If PIED fails, or has no more
 * to give, it goes only on the word of an operator who knew that.
 */
function waitsForContent(order: StoredOrder, { settings }: Moment): 'fetch' | 'thin' | undefined {
  const { facts, enqueuedByOperator } = order;
  if (!facts || !settings.has.orderApi) return undefined;
  const { full } = newest(facts);
  const isAccepted = enqueuedByOperator && (full || order.sendIncomplete);
  if (wantsFetch(facts, settings.gate, enqueuedByOperator))
    return order.fetchAt !== null || !isAccepted ? 'fetch' : undefined;
  return full || isAccepted ? undefined : 'thin';
}
