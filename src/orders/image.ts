import { isDeepStrictEqual as same } from 'node:util';
import { imageOfCall, putBackCall } from '../calls/image.ts';
import { isIn } from '../platform/rows/states.ts';
import { withSearchColumns } from './apply-rule.ts';
import type { ChangeDetails } from './cases/changed.ts';
import { withoutCustomer } from './change-store.ts';
import type { Baseline } from './changes.ts';
import { shownIn } from './merge.ts';
import type { Order, StoredOrder } from './order.ts';

// What the journal keeps of an order, and how that is put back. What PIED said of it is not kept, since a poll brings
// that again. These rules are pure.

export type OrderImage = ReturnType<typeof imageOf>;

// oxlint-disable-next-line typescript/explicit-function-return-type -- the image's type is this list
export function imageOf(order: StoredOrder) {
  const { openCase, call, facts } = order;
  const hasOperatorsWord = order.enqueuedByOperator || order.state === 'dismissed';
  return {
    state: order.state,
    version: order.version,
    firstSeenAt: order.firstSeenAt,
    totalCents: order.totalCents,
    // Being paid is no decision, and the old backlog must not fill the journal.
    paidAt: order.state === 'captured' ? null : order.paidAt,
    enqueuedByOperator: order.enqueuedByOperator,
    sendIncomplete: order.sendIncomplete,
    acceptedTotalCents: order.acceptedTotalCents,
    dueSince: order.dueSince,
    deliveredAt: order.deliveredAt,
    deliveredBy: order.deliveredBy,
    deliveredTotalCents: order.deliveredTotalCents,
    markedFrom: order.markedFrom,
    earlierDelivery: order.earlierDelivery,
    erpId: order.erpId,
    erpDifference: order.erpDifference,
    missingSince: order.missingSince,
    resends: order.resends,
    lastShown: hasOperatorsWord ? (order.lastShown ?? (facts && shownIn(facts))) : null,
    // These two follow from what PIED says and from time, and open again by themselves.
    openCase: openCase === 'order-stuck' || openCase === 'order-stranded' ? null : openCase,
    // That of a rejected order is compared whole, to decide on sending it again.
    baseline: isIn(order, 'sending', 'ambiguous', 'escalated', 'delivered')
      ? withoutPeople(order.baseline)
      : null,
    call: imageOfCall(call),
  };
}

/** Enough to notice that the amount, the quantities or the payment have changed since. */
function withoutPeople(baseline: Baseline | null): Baseline | null {
  if (!baseline) return null;
  const { removed, totalCents, items, payment } = baseline.content;
  const content = {
    name: null,
    customer: null,
    installer: null,
    freight: null,
    removed,
    totalCents,
    items: items.map((item) => ({ ...item, name: null })),
    payment: payment && { ...payment, condition: null },
  };
  return { content, paid: baseline.paid };
}

/** Only the case of a change has details that name the customer. */
export function keptOfCase(details: object): object {
  const { before, after } = details as ChangeDetails;
  return before && after
    ? { ...details, before: withoutCustomer(before), after: withoutCustomer(after) }
    : details;
}

/** What the image lacks stays as the database has it. */
export function putBackOrder(stored: Order, image: OrderImage): Order {
  return withSearchColumns({
    ...stored,
    ...image,
    version: Math.max(stored.version + 1, image.version),
    paidAt: image.paidAt ?? stored.paidAt,
    reviewAt: null,
    baseline: same(withoutPeople(stored.baseline), image.baseline) ? stored.baseline : image.baseline,
    ...(image.call.id !== stored.call.id && { sentBody: null, problem: null }),
    call: putBackCall(stored.call, image.call),
  });
}
