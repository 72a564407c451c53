import { isDeepStrictEqual as same } from 'node:util';
import {
  type Call,
  claimed,
  closeCall,
  due,
  givenUpOn,
  isAbandoned,
  type Lease,
  mayBeMade,
  withOutcome,
  withVerdict,
} from '../../calls/call.ts';
import { conclude, planned } from '../../calls/inquiry.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import type { Why } from '../../platform/history/history.ts';
import type { Message } from '../../platform/message.ts';
import { JOINED } from '../../platform/message.ts';
import { isIn } from '../../platform/rows/states.ts';
import { storable } from '../../platform/text.ts';
import { backoff, plus } from '../../platform/time.ts';
import type { Found, Insertion, Preparation } from '../../ports/erp.ts';
import { ORDER_DUPLICATE } from '../cases/duplicate.ts';
import { baselineOf } from '../changes.ts';
import { deriveState } from '../derive-state.ts';
import { unaskedGap } from '../gaps.ts';
import { type Facts, newest, newestFull } from '../merge.ts';
import { markDelivered, move, type Order, raise, type StoredOrder } from '../order.ts';
import type { OrderCause } from '../states.ts';
import { takeFound } from './found.ts';
import type { OrderQuestion } from './lookup.ts';
import { afterReadBack, awaitReadBack } from './read-back.ts';
import { settlingTerms, termsOf, watched } from './terms.ts';

// What each step of delivery does to an order, in the order in which the steps come. All of it is pure.

/** For an order whose first lookup, or whose preparation, came to nothing. */
export function afterFailedTry(order: Order, words: Message, moment: Moment): Order {
  return order.call.state === 'due'
    ? { ...order, call: retryLater(order.call, moment), problem: words }
    : order;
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
  if (!mayBeMade(order.call, moment.now) || order.call.id !== seen.call.id) return order;
  const contentOf = ({ facts }: StoredOrder): string =>
    [facts && newest(facts).hash, facts && newestFull(facts)?.hash, facts?.orderCreated].join();
  return contentOf(order) === contentOf(seen) ? rule(order) : { ...order, call: due(order.call, moment.now) };
}

export function rejectUnsent(
  order: Order,
  facts: Facts,
  { words, by }: Preparation & { kind: 'rejected' },
): Order {
  const why = { cause: by === 'mapping' ? 'mapping-failed' : 'connector-refused', detail: words } as const;
  return move(order, 'rejected', why, { baseline: baselineOf(facts, order.baseline), problem: words });
}

export function beginInsert(
  order: Order,
  facts: Facts,
  body: string | undefined,
  lease: Lease,
  { now }: Moment,
): Order {
  const baseline = baselineOf(facts, order.baseline);
  const sent = {
    call: { ...claimed(order.call, lease, now), isUnrecorded: false },
    sentBody: storable(body ?? ''),
    baseline,
    problem: null,
    earlierDelivery: null,
  };
  return move(order, 'sending', { cause: 'dispatch' }, sent);
}

export function afterInsert(sent: Order, insertion: Insertion, moment: Moment): Order {
  const { kind, words } = insertion;
  const call = withOutcome(sent.call, kind, words, moment.now);
  // The step names its call, whose answer it shows when it is read.
  const [order, why] = [{ ...sent, call }, { cause: kind }];
  switch (insertion.kind) {
    case 'inserted':
      return awaitReadBack(markDelivered(order, 'insert', why, moment.now), insertion.erpId, moment);
    case 'already-there':
      return awaitReadBack(markDelivered(order, 'lookup', why, moment.now), insertion.erpId, moment);
    case 'rejected':
      return move(order, 'rejected', why);
    case 'never-left':
    case 'turned-away':
      return move(order, 'queued', why, { call: retryLater(call, moment) });
    case 'unknown':
      return becomeAmbiguous(order, why, moment);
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
  // An order with no call, or in doubt, has not been sent since: the database has only lost this call.
  const isInDoubt = order.call.isUnrecorded || unaskedGap(order, moment.settings);
  const overtaken = order.call.id !== null && order.call.id !== requestId && !isInDoubt;
  const isKnown = order.state === 'delivered' && order.deliveredBy !== 'operator' && !overtaken;
  if (insertion.kind !== 'inserted' || isKnown) return order;

  const why = { cause: 'late-delivery', detail: JOINED.named({ name: requestId, problem: words }) } as const;
  // No later insert is known to have been written, so the order cannot serve as a control.
  const delivered = awaitReadBack(
    markDelivered(
      { ...order, problem: null, call: { ...order.call, answer: order.call.answer ?? words } },
      'lookup',
      why,
      moment.now,
    ),
    insertion.erpId,
    moment,
  );
  if (!overtaken && order.deliveredBy !== 'operator') return delivered;
  return raise(delivered, { kind: ORDER_DUPLICATE, subject: order.code, details: { requestId } });
}

function retryLater(call: Call, { settings, now }: Moment): Call {
  const tries = call.tries + 1;
  return due({ ...call, tries }, plus(now, backoff(tries, settings.timings.inserts.retry)));
}

function becomeAmbiguous(order: Order, why: Why<OrderCause>, moment: Moment): Order {
  const { settings, now } = moment;
  const ambiguous = move(order, 'ambiguous', why, {
    call: planned(order.call, settlingTerms(settings), now),
  });
  return settings.has.lookup ? ambiguous : escalate(ambiguous, 'no-lookup', moment);
}

/** For an order that is due a question which cannot be put: its worker has died, or there is no lookup any more. */
export function withoutQuestion(order: Order, moment: Moment): Order {
  const { call, state } = order;
  if (isAbandoned(call, moment.now))
    return becomeAmbiguous({ ...order, call: givenUpOn(call, moment.now) }, { cause: 'worker-lost' }, moment);
  if (moment.settings.has.lookup || call.state !== 'asking') return order;
  if (state === 'ambiguous') return escalate(order, 'no-lookup', moment);
  return { ...order, call: state === 'escalated' ? watched(call, moment) : closeCall(call) };
}

// An order that the ERP has failed on this often would be sent for ever.
const MAX_ROUNDS = 3;

/** Whatever the question was put for, the order's state now decides what its verdict means. */
export function afterQuestion(before: Order, question: OrderQuestion, moment: Moment): Order {
  const { answer } = question;
  const { settings, now } = moment;
  // The order has moved on since. Only "found" still counts, for one that would otherwise be sent again.
  if (before.call.state !== 'asking')
    return answer.kind === 'found' ? afterFound(before, answer, moment) : before;

  const { call, verdict } = conclude(before.call, question, termsOf(before, settings), now);
  const order = { ...before, call };
  // A question that was put before the delivery does not read it back.
  if (order.state === 'delivered')
    return same(question.call.endedAt, call.endedAt)
      ? afterReadBack(order, question, verdict, moment)
      : before;
  if (answer.kind === 'found') return takeFound(order, answer, moment);
  if (verdict === 'ask-again') return order;
  if (verdict === 'given-up') return escalate(order, 'no-verdict', moment);
  const absent = { ...order, call: withVerdict({ ...call, rounds: call.rounds + 1 }, 'absent', now) };
  return absent.call.rounds < MAX_ROUNDS
    ? move(absent, 'queued', { cause: 'not-found' })
    : escalate(absent, 'keeps-failing', moment);
}

export function afterFound(order: Order, found: Found, moment: Moment): Order {
  return isIn(order, 'queued', 'ambiguous', 'escalated') ? takeFound(order, found, moment) : order;
}

function escalate(order: Order, cause: 'no-lookup' | 'no-verdict' | 'keeps-failing', moment: Moment): Order {
  return move(order, 'escalated', { cause }, { call: watched(order.call, moment) });
}
