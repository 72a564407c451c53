import { isDeepStrictEqual as same } from 'node:util';
import { nextWatchAt } from '../../calls/inquiry.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import type { Found } from '../../ports/erp.ts';
import { markDelivered, move, type Order } from '../order.ts';
import { awaitReadBack, differenceOf } from './read-back.ts';

/** An undelivered order's code was found in the ERP. If that sale is not this order, a person decides. */
export function takeFound(order: Order, found: Found, moment: Moment): Order {
  const erpDifference = differenceOf(order, found);
  if (!erpDifference) {
    const cause = order.state === 'ambiguous' || order.state === 'escalated' ? 'found' : 'already-there';
    const delivered = markDelivered({ ...order, erpDifference: null }, 'lookup', { cause }, moment.now);
    return awaitReadBack(delivered, found.erpId, moment);
  }
  const watched = { ...order, callEndedAt: order.callEndedAt ?? moment.now };
  const dueAt = nextLookAt(watched, moment);
  if (order.state === 'escalated' && same(order.erpDifference, erpDifference)) return { ...watched, dueAt };
  return move(watched, 'escalated', { cause: 'differs' }, { erpDifference, dueAt });
}

/** An escalated order is still looked for, ever less often and at least hourly by default. */
export function nextLookAt(order: Order, { settings, now }: Moment): Date | null {
  const { has, timings } = settings;
  return has.lookup ? nextWatchAt(order.callEndedAt ?? now, timings.inserts.watchEscalated, now) : null;
}
