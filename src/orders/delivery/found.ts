import { isDeepStrictEqual as same } from 'node:util';
import type { Moment } from '../../platform/db/transaction.ts';
import type { Found } from '../../ports/erp.ts';
import { markDelivered, move, type Order, reinstated } from '../order.ts';
import { awaitReadBack, differenceOf } from './read-back.ts';
import { watched } from './terms.ts';

/** An undelivered order's code was found in the ERP. If that sale is not this order, a person decides. */
export function takeFound(order: Order, found: Found, moment: Moment): Order {
  const erpDifference = differenceOf(order, found);
  if (!erpDifference) {
    const cause = order.state === 'ambiguous' || order.state === 'escalated' ? 'found' : 'already-there';
    const delivered = markDelivered({ ...order, erpDifference: null }, 'lookup', { cause }, moment.now);
    const awaited = awaitReadBack(delivered, found.erpId, moment);
    const { earlierDelivery: earlier, deliveredTotalCents } = order;
    if (!earlier) return awaited;
    // A resend has inserted nothing, so the first delivery stands. Keeping its note lets the standing say so.
    return {
      ...awaited,
      ...reinstated(earlier),
      erpId: earlier.erpId ?? awaited.erpId,
      deliveredTotalCents,
      earlierDelivery: order.state === 'queued' ? earlier : null,
    };
  }
  const call = watched(order.call, moment);
  if (order.state === 'escalated' && same(order.erpDifference, erpDifference)) return { ...order, call };
  return move(order, 'escalated', { cause: 'differs' }, { erpDifference, call });
}
