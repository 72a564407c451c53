import { withNewInquiry, withQuestionAt } from '../calls/call.ts';
import type { Settings } from '../platform/config/settings.ts';
import type { Moment } from '../platform/db/transaction.ts';
import type { Gap } from '../platform/journal/gap.ts';
import { isIn } from '../platform/rows/states.ts';
import type { Facts } from './merge.ts';
import { isBacklog, isPaid, newest } from './merge.ts';
import type { Order, StoredOrder } from './order.ts';
import { move } from './order.ts';

// What a gap in the database means for an order. What PIED said in it is lost, so the order waits until PIED has shown
// it again. If the journal does not cover the gap, the order may also have been sent, typed in or dismissed in it. It
// then gets an unrecorded call, which is asked about like any other, and which no miss can prove absent. These rules are pure.

/** Whether PIED may have changed the order in a gap, and has neither shown it nor been polled since. */
export function isOutdated({ gaps, facts }: StoredOrder): boolean {
  const isShownSince = (time: Date): boolean =>
    facts?.content.claims.some(({ seenAt }) => seenAt >= time.getTime()) ?? false;
  return gaps.some(({ noticedAt, polledAt }) => !polledAt && !isShownSince(noticedAt));
}

/** With no token there is no poll to wait for. Nor does an order wait that an operator has enqueued since. */
export function waitsForPoll(order: StoredOrder, { has }: Settings): boolean {
  return (
    has.orderApi &&
    isOutdated(order) &&
    !order.gaps.every(({ noticedAt }) => isEnqueuedAfter(order, noticedAt))
  );
}

function isEnqueuedAfter({ enqueuedByOperator, dueSince }: StoredOrder, time: Date | null): boolean {
  return enqueuedByOperator && time !== null && dueSince !== null && dueSince > time;
}

/** The gap in which the order may have gone to the ERP, if nobody has asked about that yet. */
export function unaskedGap(order: StoredOrder, { has }: Settings): Gap | undefined {
  const { call, facts, enqueuedByOperator } = order;
  // With no token, the webhooks of a gap are lost for good. One of them may have reversed the order.
  return order.gaps.findLast((gap) => {
    const { noticedAt, polledAt, isCovered } = gap;
    const askedAt = call.isUnrecorded ? call.endedAt : call.sentAt;
    if ((isCovered && has.orderApi) || (askedAt && askedAt >= noticedAt)) return false;
    if (isEnqueuedAfter(order, has.orderApi ? polledAt : noticedAt)) return false;
    return Boolean(call.sentAt) || enqueuedByOperator || !facts || !wasUnpaidThroughout(order, facts, gap);
  });
}

function wasUnpaidThroughout(
  { firstSeenAt }: StoredOrder,
  facts: Facts,
  { noticedAt, polledAt }: Gap,
): boolean {
  const { orderCreated: created, unpaidAsOf = 0 } = facts;
  const paidAt = facts.firstSeenPaid?.at ?? Infinity;
  // PIED's clock or zone is wrong if it dates an order later than we first saw it.
  const isNew = created !== null && created >= noticedAt.getTime() && created <= firstSeenAt.getTime();
  // A poll lists every order that has changed since the copy.
  const isPaidSincePoll = polledAt !== null && paidAt > polledAt.getTime();
  return isNew || isPaidSincePoll || (unpaidAsOf >= noticedAt.getTime() && paidAt >= unpaidAsOf);
}

/** Gives the unrecorded call to an order that Vigia or a person would otherwise send. */
export function askAfterGap(order: Order, facts: Facts, { settings, now }: Moment): Order {
  // Nothing sends the old backlog but an operator, who must look in the ERP first in any case.
  const isStranded =
    order.state === 'captured' && isPaid(facts) && !newest(facts).value.removed && !isBacklog(facts);
  if (!(isStranded || isIn(order, 'queued', 'rejected')) || !unaskedGap(order, settings)) return order;
  // The poll may yet show it unpaid, and a fetch may show that it is new.
  if (waitsForPoll(order, settings) || (facts.orderCreated === null && order.fetchAt)) return order;
  const call = { ...withQuestionAt(withNewInquiry(order.call, now), now, now), isUnrecorded: true };
  // What the ERP may hold is not what it once refused.
  return move(order, 'ambiguous', { cause: 'database-rewound' }, { call, baseline: null, fetchAt: null });
}

function hasUnrecordedCall(order: StoredOrder): boolean {
  return order.call.isUnrecorded && isIn(order, 'ambiguous', 'escalated');
}

/** When Vigia noticed the gap in which the order may have been sent or dismissed, while that matters. */
export function doubtedAt(order: StoredOrder, settings: Settings): Date | null {
  if (hasUnrecordedCall(order))
    return (order.gaps.findLast(({ isCovered }) => !isCovered) ?? order.gaps.at(-1))?.noticedAt ?? null;
  return (order.unsent === 'recent' && unaskedGap(order, settings)?.noticedAt) || null;
}
