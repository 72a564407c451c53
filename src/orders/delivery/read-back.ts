import {
  conclude,
  type Inquiry,
  type InquiryRules,
  MISSES_NEEDED,
  nextAskAt,
  nextWatchAt,
} from '../../calls/inquiry.ts';
import type { ErpDifference } from '../../cases/kinds.ts';
import type { Settings } from '../../platform/config/settings.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import { plus } from '../../platform/time.ts';
import type { Found } from '../../ports/erp.ts';
import { move, type Order, raise, type StoredOrder } from '../order.ts';
import type { OrderQuestion } from './lookup.ts';

// "Delivered" is a claim about the ERP, and one answer can be false. So each delivered order is looked for there
// a little later, even one that a lookup delivered. These rules are pure.

/** A mistake here only opens a case, so the wait has an end even with no control. */
export function readBackRules({ timings: { inserts } }: Settings): InquiryRules {
  return { grace: inserts.grace, ask: inserts.ask, trustsWithoutControl: true };
}

export function readBackOf({ deliveredAt, asks, misses }: StoredOrder): Inquiry {
  return { callEndedAt: deliveredAt as Date, asks, misses };
}

function sentTotalOf({ baseline }: StoredOrder): number | null {
  return baseline?.content.totalCents ?? null;
}

export function awaitReadBack(order: Order, erpId: string | undefined, { settings, now }: Moment): Order {
  const fresh = { ...order, erpId: erpId ?? null, asks: 0, misses: 0, readBackAt: null, missingSince: null };
  const readBackDueAt = settings.has.lookup
    ? nextAskAt(readBackOf(fresh), readBackRules(settings), now)
    : null;
  return { ...fresh, readBackDueAt, deliveredTotalCents: sentTotalOf(order) ?? order.totalCents };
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
    readBackAt: now,
    readBackDueAt: null,
    missingSince: null,
  };
  const confirmed = order.missingSince
    ? move(order, 'delivered', { cause: 'found' }, shown)
    : { ...order, ...shown };
  const [subject, difference] = [order.code, differenceOf(order, found)];
  const compared = difference
    ? raise(confirmed, { kind: 'order-differs', subject, details: { ...difference, isDelivered: true } })
    : confirmed;
  if (copies === 1) return compared;
  return raise(compared, {
    kind: 'order-duplicate',
    subject,
    details: { requestId: order.requestId ?? '', copies },
  });
}

/** `question` is left out where there is no lookup any more. */
export function afterReadBack(order: Order, question: OrderQuestion | undefined, moment: Moment): Order {
  const { settings, now } = moment;
  if (!order.readBackDueAt) return order;
  if (!question) return { ...order, readBackDueAt: null };
  if (question.answer.kind === 'found') return confirm(order, question.answer, moment);

  const { escalateAfter, watchEscalated } = settings.timings.inserts;
  const inquiry = readBackOf(order);
  const watched = { readBackDueAt: nextWatchAt(inquiry.callEndedAt, watchEscalated, now) };
  if (order.missingSince) return { ...order, ...watched };

  const { counted, verdict } = conclude(inquiry, question, readBackRules(settings), now);
  const asked = { ...order, asks: counted.asks, misses: counted.misses };
  const hasRunOut = counted.asks > MISSES_NEEDED && now >= plus(inquiry.callEndedAt, escalateAfter);
  if (verdict.kind === 'ask-again' && !hasRunOut) return { ...asked, readBackDueAt: verdict.at };

  const isProven = verdict.kind === 'absent' && question.control !== 'none-exists';
  return move(
    asked,
    'delivered',
    { cause: isProven ? 'missing' : 'unconfirmed' },
    { ...watched, missingSince: now },
  );
}
