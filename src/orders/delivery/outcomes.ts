import {
  type Attempt,
  attemptBegun,
  endedBy,
  inquiryBegun,
  isAbandoned,
  type Lease,
} from '../../calls/attempt.ts';
import { conclude, type Inquiry, type InquiryRules } from '../../calls/inquiry.ts';
import type { Settings } from '../../platform/config/settings.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import type { Why } from '../../platform/history/history.ts';
import { NAMED } from '../../platform/messages/catalogue.ts';
import { isIn } from '../../platform/rows/states.ts';
import { storable } from '../../platform/text.ts';
import { backoff, earliest, isDue, plus } from '../../platform/time.ts';
import type { Found, Insertion, Preparation } from '../../ports/erp.ts';
import { baselineOf } from '../changes.ts';
import { deriveState } from '../derive-state.ts';
import { type Facts, newest, newestFull } from '../merge.ts';
import { markDelivered, move, type Order, raise, type StoredOrder } from '../order.ts';
import type { OrderCause } from '../states.ts';
import { nextLookAt, takeFound } from './found.ts';
import type { OrderQuestion } from './lookup.ts';
import { awaitReadBack } from './read-back.ts';

// What each step of delivery does to an order, in the order in which the steps come. All of it is pure.

/** For an order whose first lookup, or whose preparation, came to nothing. */
export function afterFailedTry(order: Order, words: string, moment: Moment): Order {
  return order.state === 'queued' ? { ...order, ...retryLater(order, moment), lastAnswer: words } : order;
}

/**
 * The lookup and the body were made for the order as it was `seen`, so they hold only for the same order:
 * still due by today's settings, not tried since, and with the same content. Otherwise it goes round again.
 */
export function ifStillAs(
  seen: StoredOrder,
  current: Order,
  moment: Moment,
  rule: (order: Order) => Order,
): Order {
  if (current.state !== 'queued') return current;
  const order = deriveState(current, moment);
  if (order.state !== 'queued' || !isDue(order.dueAt, moment.now) || order.requestId !== seen.requestId)
    return order;
  const contentOf = ({ facts }: StoredOrder): string =>
    [facts && newest(facts).hash, facts && newestFull(facts)?.hash, facts?.orderCreated].join();
  return contentOf(order) === contentOf(seen) ? rule(order) : { ...order, dueAt: moment.now };
}

export function rejectUnsent(
  order: Order,
  facts: Facts,
  { words, by }: Preparation & { kind: 'rejected' },
): Order {
  const why = { cause: by === 'mapping' ? 'mapping-failed' : 'connector-refused', detail: words } as const;
  return move(order, 'rejected', why, { baseline: baselineOf(facts, order.baseline), lastAnswer: words });
}

export function beginInsert(
  order: Order,
  facts: Facts,
  body: string | undefined,
  lease: Lease,
  { now }: Moment,
): Order {
  const baseline = baselineOf(facts, order.baseline);
  const call = { requestId: lease.id, sentBody: storable(body ?? ''), baseline, lastAnswer: null };
  return move(order, 'sending', { cause: 'dispatch' }, { ...attemptBegun(lease, now), ...call });
}

export function attemptOf({ requestId, state, dueAt }: StoredOrder): Attempt {
  return { id: requestId, isOut: state === 'sending', dueAt };
}

export function afterInsert(order: Order, insertion: Insertion, moment: Moment): Order {
  const answered = { ...order, lastAnswer: insertion.words };
  const why = { cause: insertion.kind, detail: insertion.words };
  switch (insertion.kind) {
    case 'inserted':
      return awaitReadBack(markDelivered(answered, 'insert', why, moment.now), insertion.erpId, moment);
    case 'already-there':
      return awaitReadBack(markDelivered(answered, 'lookup', why, moment.now), insertion.erpId, moment);
    case 'rejected':
      return move(answered, 'rejected', why);
    case 'never-left':
      return move(answered, 'queued', why, retryLater(order, moment));
    case 'turned-away':
      return move(answered, 'queued', why, retryLater(order, moment, insertion.waitMs));
    case 'unknown':
      return becomeAmbiguous(answered, why, moment.now, moment);
  }
}

/** Once the order has moved on without an insert, only its success still counts. */
export function afterLateInsert(
  order: Order,
  insertion: Insertion,
  requestId: string,
  moment: Moment,
): Order {
  const { words } = insertion;
  // An order with no attempt, or in doubt, has not been sent since: its row has only forgotten this attempt.
  const overtaken = order.requestId !== null && order.requestId !== requestId && !order.doubtedAt;
  const isKnown = order.state === 'delivered' && order.deliveredBy !== 'operator' && !overtaken;
  if (insertion.kind !== 'inserted' || isKnown) return order;

  const why = { cause: 'late-delivery', detail: NAMED.word({ name: requestId, problem: words }) } as const;
  // No later insert is known to have been written, so the order cannot serve as a control.
  const delivered = awaitReadBack(
    markDelivered({ ...order, lastAnswer: words }, 'lookup', why, moment.now),
    insertion.erpId,
    moment,
  );
  if (!overtaken && order.deliveredBy !== 'operator') return delivered;
  return raise(delivered, { kind: 'order-duplicate', subject: order.code, details: { requestId } });
}

function retryLater(
  order: Order,
  { settings, now }: Moment,
  atLeastMs = 0,
): Pick<Order, 'attempts' | 'dueAt'> {
  const attempts = order.attempts + 1;
  return {
    attempts,
    dueAt: plus(now, Math.max(backoff(attempts, settings.timings.inserts.retry), atLeastMs)),
  };
}

function becomeAmbiguous(order: Order, why: Why<OrderCause>, callEndedAt: Date, moment: Moment): Order {
  const { settings, now } = moment;
  const ambiguous = move(order, 'ambiguous', why, inquiryBegun(callEndedAt, inquiryRules(settings), now));
  return settings.has.lookup ? ambiguous : escalate(ambiguous, 'no-lookup', moment);
}

export function inquiryOf({ callEndedAt, asks, misses }: StoredOrder): Inquiry {
  return { callEndedAt: callEndedAt as Date, asks, misses };
}

/** A second insert cannot be undone, so without a control a person decides. */
export function inquiryRules({ timings: { inserts } }: Settings): InquiryRules {
  return { grace: inserts.grace, ask: inserts.ask, trustsWithoutControl: false };
}

/** For an order that is due a question which cannot be put: its worker has died, or there is no lookup. */
export function withoutQuestion(order: Order, moment: Moment): Order {
  const { settings, now } = moment;
  const attempt = attemptOf(order);
  if (isAbandoned(attempt, now))
    return becomeAmbiguous(order, { cause: 'worker-lost' }, endedBy(attempt, now), moment);
  if (settings.has.lookup) return order;
  if (order.state === 'ambiguous') return escalate(order, 'no-lookup', moment);
  return order.state === 'escalated' ? { ...order, dueAt: null } : order;
}

// An order that the ERP has failed on this often would be sent for ever.
const MAX_ROUNDS = 3;

export function afterQuestion(order: Order, question: OrderQuestion, moment: Moment): Order {
  const { settings, now } = moment;
  if (question.answer.kind === 'found') return afterFound(order, question.answer, moment);
  if (order.state === 'escalated') return { ...order, dueAt: nextLookAt(order, moment) };
  if (order.state !== 'ambiguous') return order;

  const { counted, verdict } = conclude(inquiryOf(order), question, inquiryRules(settings), now);
  const asked = { ...order, ...counted };
  if (verdict.kind === 'ask-again') {
    const escalateAt = plus(counted.callEndedAt, settings.timings.inserts.escalateAfter);
    if (now >= escalateAt) return escalate(asked, 'no-verdict', moment);
    return { ...asked, dueAt: earliest(verdict.at, escalateAt) };
  }
  const absent = { ...asked, rounds: order.rounds + 1 };
  return absent.rounds < MAX_ROUNDS
    ? move(absent, 'queued', { cause: 'not-found' })
    : escalate(absent, 'keeps-failing', moment);
}

export function afterFound(order: Order, found: Found, moment: Moment): Order {
  return isIn(order, 'queued', 'ambiguous', 'escalated') ? takeFound(order, found, moment) : order;
}

function escalate(order: Order, cause: 'no-lookup' | 'no-verdict' | 'keeps-failing', moment: Moment): Order {
  return move(order, 'escalated', { cause }, { dueAt: nextLookAt(order, moment) });
}
