import { closeCall, withNewInquiry, withQuestionAt } from '../calls/call.ts';
import type { Moment } from '../platform/db/transaction.ts';
import { isIn } from '../platform/rows/states.ts';
import { takeFound } from './delivery/found.ts';
import type { CheckedLookup } from './delivery/lookup.ts';
import { watched } from './delivery/terms.ts';
import { type Facts, isBacklog, isPaid, newest } from './merge.ts';
import { move, type Order, type StoredOrder } from './order.ts';

// When the database goes back, any order from before the noticing may have been sent, typed in or dismissed
// in the gap. It waits for a poll. If it was not paid by then, it is free. Otherwise it is looked for in the
// ERP, and if it is not there a person decides. These rules are pure.

const NO_DOUBT = {
  doubtedAt: null,
  doubtPolled: false,
  doubtSent: false,
} satisfies Partial<StoredOrder>;

/** Whether the doubt matters now. An order that is not paid is going nowhere. */
export function isInDoubt(order: StoredOrder): boolean {
  if (!order.doubtedAt || isIn(order, 'delivered', 'dismissed')) return false;
  return order.state !== 'captured' || order.unsent === 'recent';
}

/** Whether the order could have been sent only by being paid: no send is on record, and no operator enqueued it. */
function mayBeUnsent({ doubtSent, enqueuedByOperator, call }: Order): boolean {
  return !doubtSent && !enqueuedByOperator && !call.sentAt;
}

/** Frees an order that was created after the noticing, or that was still unpaid then. */
export function freeIfNew(order: Order, facts: Facts | null): Order {
  if (!order.doubtedAt || !facts || !mayBeUnsent(order)) return order;
  const [noticedAt, { orderCreated: created, firstSeenPaid, paid }] = [order.doubtedAt.getTime(), facts];
  // PIED's clock or zone is wrong if it dates an order later than we first saw it.
  const isNew = created !== null && created >= noticedAt && created <= order.firstSeenAt.getTime();
  const wasUnpaid =
    !firstSeenPaid &&
    paid.claims.some(({ source, version, seenAt }) => (source === 'webhook' ? version : seenAt) >= noticedAt);
  return isNew || wasUnpaid ? { ...order, ...NO_DOUBT } : order;
}

/**
 * A poll lists every order that has changed since the copy, so one that was not seen paid by `polledAt` was
 * not paid in the gap. With no token there is no poll, and no such time.
 */
export function afterPoll(order: Order, polledAt: Date | undefined): Order {
  const { facts } = order;
  if (!order.doubtedAt) return order;
  const isPaidSince = polledAt && (facts?.firstSeenPaid?.at ?? Infinity) > polledAt.getTime();
  const isFree = isPaidSince && mayBeUnsent(order);
  // Nothing sends the old backlog but an operator, who must look in the ERP first in any case.
  const isOldBacklog = order.state === 'captured' && facts !== null && isBacklog(facts) && !order.doubtSent;
  return isFree || (isOldBacklog && polledAt) ? { ...order, ...NO_DOUBT } : { ...order, doubtPolled: true };
}

function needsLook(order: Order, facts: Facts): boolean {
  // A fetch may yet show that it is new.
  if (!order.doubtedAt || !order.doubtPolled || (facts.orderCreated === null && order.fetchAt)) return false;
  const isStranded =
    order.state === 'captured' && isPaid(facts) && !newest(facts).value.removed && !isBacklog(facts);
  return isStranded || isIn(order, 'queued', 'rejected');
}

/** Whether an order that is not known to have been sent is being looked for in the ERP. */
export function isLookedFor(order: StoredOrder): boolean {
  return order.call.state === 'asking' && isIn(order, 'captured', 'queued', 'rejected');
}

/** Plans the lookup of an order in doubt, or hands it to a person if there is none. */
export function planLook(order: Order, facts: Facts, moment: Moment): Order {
  const { settings, now } = moment;
  if (!needsLook(order, facts)) return isLookedFor(order) ? { ...order, call: closeCall(order.call) } : order;
  if (!settings.has.lookup) return handOver(order, moment);
  return isLookedFor(order)
    ? order
    : { ...order, call: withQuestionAt(withNewInquiry(order.call, now), now, now) };
}

// An escalated order is still looked for, so nothing is lost by giving up this soon.
const MAX_QUESTIONS = 3;

/** The order's call has counted the question. */
export function afterLook(order: Order, lookup: CheckedLookup, moment: Moment): Order {
  // What the ERP holds is not what it once refused.
  if (lookup.kind === 'found') return takeFound({ ...order, baseline: null }, lookup, moment);
  return lookup.kind === 'no-answer' && order.call.questions < MAX_QUESTIONS
    ? order
    : handOver(order, moment);
}

/** "Not found" does not make it safe to send: someone may have dismissed it. */
function handOver(order: Order, moment: Moment): Order {
  const call = watched(withNewInquiry(order.call, moment.now), moment);
  return move(order, 'escalated', { cause: 'database-rewound' }, { call });
}

/** An operator's word ends the doubt once they have been asked about it. Before that, it only ends the wait for the poll. */
export function doubtAfterEnqueue(order: Order): Partial<StoredOrder> {
  const wasAsked = isIn(order, 'escalated', 'dismissed', 'delivered');
  return order.doubtedAt && !wasAsked ? { doubtPolled: true } : NO_DOUBT;
}
