import { closeCall, withNewInquiry, withVerdict } from '../../calls/call.ts';
import { planned, type Verdict } from '../../calls/inquiry.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import type { Found } from '../../ports/erp.ts';
import { ORDER_DIFFERS } from '../cases/differs.ts';
import { ORDER_DUPLICATE } from '../cases/duplicate.ts';
import { type ErpDifference, move, type Order, raise, type StoredOrder } from '../order.ts';
import type { OrderQuestion } from './lookup.ts';
import { readBackTerms, watched } from './terms.ts';

// "Delivered" is a claim about the ERP, and one answer can be false. So each delivered order is looked for there
// a little later, even one that a lookup delivered. These rules are pure.

function sentTotalOf({ baseline }: StoredOrder): number | null {
  return baseline?.content.totalCents ?? null;
}

export function awaitReadBack(order: Order, erpId: string | undefined, { settings, now }: Moment): Order {
  // Only the read-back gives a delivered order's call the verdict `found`.
  const unread = withVerdict(order.call, null, now);
  const call = settings.has.lookup
    ? planned(withNewInquiry(unread, now), readBackTerms(settings), now)
    : unread;
  const deliveredTotalCents = sentTotalOf(order) ?? order.totalCents;
  return { ...order, call, erpId: erpId ?? null, missingSince: null, deliveredTotalCents };
}

/** The ERP may rightly hold the total that was sent, or the one that PIED has given since. */
export function differenceOf(order: StoredOrder, found: Found): ErpDifference | null {
  const { erpId = null, totalCents: erpCents = null, cancelled = false } = found;
  // After a delivery the baseline follows PIED.
  const sent = order.state === 'delivered' ? order.deliveredTotalCents : sentTotalOf(order);
  const totals = [order.totalCents, sent].filter((cents) => cents !== null);
  const isOtherTotal = erpCents !== null && totals.length > 0 && !totals.includes(erpCents);
  return cancelled || isOtherTotal ? { erpId, erpCents, orderCents: totals[0] ?? null, cancelled } : null;
}

function confirm(order: Order, found: Found, { now }: Moment): Order {
  const { erpId, copies = 1 } = found;
  const shown = {
    erpId: order.erpId ?? erpId ?? null,
    call: closeCall(withVerdict(order.call, 'found', now)),
    missingSince: null,
  };
  const confirmed = order.missingSince
    ? move(order, 'delivered', { cause: 'found' }, shown)
    : { ...order, ...shown };
  const [subject, difference] = [order.code, differenceOf(order, found)];
  const compared = difference
    ? raise(confirmed, { kind: ORDER_DIFFERS, subject, details: { ...difference, isDelivered: true } })
    : confirmed;
  if (copies === 1) return compared;
  return raise(compared, {
    kind: ORDER_DUPLICATE,
    subject,
    details: { requestId: order.call.id ?? '', copies },
  });
}

/** The order's call has counted the question. */
export function afterReadBack(
  order: Order,
  { answer, control }: OrderQuestion,
  verdict: Verdict,
  moment: Moment,
): Order {
  if (answer.kind === 'found') return confirm(order, answer, moment);
  if (verdict === 'ask-again') return order;
  const isProven = verdict === 'absent' && control !== 'none-exists';
  return goMissing(order, isProven ? 'missing' : 'unconfirmed', moment);
}

/** A person is told, and the order is still looked for. */
export function goMissing(
  order: Order,
  cause: 'missing' | 'unconfirmed' | 'not-in-export',
  moment: Moment,
): Order {
  const call = watched(
    withVerdict(order.call, cause === 'unconfirmed' ? null : 'absent', moment.now),
    moment,
  );
  return move(order, 'delivered', { cause }, { call, missingSince: moment.now });
}
