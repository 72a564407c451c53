import type { Insertion } from '../adapters/erp/client.ts';
import { nextAskAt, nextWatchAt } from '../core/inquiry.ts';
import { paced } from '../core/pace.ts';
import { isIn } from '../core/states.ts';
import { backoff, HOUR, plus, SECOND } from '../platform/time.ts';
import type { Moment } from '../platform/transaction.ts';
import { markDelivered, move, type Order, raise } from './order.ts';

/** Applies what an insert came to. Only a success counts once the order has moved on without it. */
export function afterInsert(order: Order, requestId: string, insertion: Insertion, moment: Moment): Order {
  const { kind, words } = insertion;
  if (order.state !== 'sending' || order.requestId !== requestId) {
    return kind === 'inserted' ? afterLateSuccess(order, requestId, words, moment) : order;
  }

  const answered = { ...order, lastAnswer: words };
  const cause = { cause: kind, detail: words };
  switch (insertion.kind) {
    case 'inserted':
      return markDelivered(answered, 'insert', cause, moment.now);
    case 'already-there':
      return markDelivered(answered, 'lookup', cause, moment.now);
    case 'rejected':
      return move(answered, 'rejected', cause);
    case 'never-left':
      return move(answered, 'queued', cause, retryLater(order, moment));
    case 'turned-away':
      return move(answered, 'queued', cause, retryLater(order, moment, insertion.waitMs));
    case 'unknown':
      return becomeAmbiguous(answered, 'unknown', moment);
  }
}

function afterLateSuccess(order: Order, requestId: string, words: string, { now }: Moment): Order {
  const overtaken = order.requestId !== requestId;
  if (order.state === 'delivered' && order.deliveredBy !== 'operator' && !overtaken) return order;

  const cause = { cause: 'late-delivery', detail: `${requestId}: ${words}` };
  // No later insert is known to have been written, so the order cannot serve as a control.
  const delivered = markDelivered({ ...order, lastAnswer: words }, 'lookup', cause, now);
  if (!overtaken && order.deliveredBy !== 'operator') return delivered;
  return raise(delivered, { kind: 'order-duplicate', subject: order.code, details: { requestId } });
}

export function retryLater(
  order: Order,
  { settings, now }: Moment,
  atLeastMs = 0,
): Pick<Order, 'attempts' | 'dueAt'> {
  const attempts = order.attempts + 1;
  const wait = backoff(attempts, paced(settings, 5 * SECOND), settings.grace);
  return { attempts, dueAt: plus(now, Math.max(wait, atLeastMs)) };
}

export function becomeAmbiguous(order: Order, cause: 'unknown' | 'worker-lost', moment: Moment): Order {
  const inquiry = { callEndedAt: moment.now, asks: 0, misses: 0 };
  const dueAt = nextAskAt(inquiry, moment.settings.grace, moment.now);
  const detail = cause === 'unknown' ? (order.lastAnswer ?? undefined) : undefined;
  const ambiguous = move(order, 'ambiguous', { cause, detail }, { ...inquiry, dueAt });
  return moment.settings.erp.lookupUrl ? ambiguous : escalate(ambiguous, moment);
}

export function escalate(order: Order, moment: Moment): Order {
  const cause = moment.settings.erp.lookupUrl ? 'no-verdict' : 'no-lookup';
  return move(order, 'escalated', { cause }, { dueAt: nextLookAt(order, moment) });
}

/** An escalated order is still looked for, ever less often and at least hourly by default. */
export function nextLookAt(order: Order, { settings, now }: Moment): Date | null {
  const { grace, erp } = settings;
  return erp.lookupUrl ? nextWatchAt(order.callEndedAt ?? now, grace, paced(settings, HOUR), now) : null;
}

export function afterFound(order: Order, { now }: Moment): Order {
  if (!isIn(order, 'queued', 'ambiguous', 'escalated')) return order;
  return markDelivered(order, 'lookup', { cause: order.state === 'queued' ? 'already-there' : 'found' }, now);
}
