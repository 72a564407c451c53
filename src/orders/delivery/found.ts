import { isDeepStrictEqual as same } from 'node:util';
import type { Moment } from '../../platform/db/transaction.ts';
import type { Found } from '../../ports/erp.ts';
import { markDelivered, move, type Order } from '../order.ts';
import { awaitReadBack, differenceOf } from './read-back.ts';
import { watched } from './terms.ts';

/** An undelivered order's code was found in the ERP. If that sale is not this order, a person decides. */
export function takeFound(order: Order, found: Found, moment: Moment): Order {
  const erpDifference = differenceOf(order, found);
  if (!erpDifference) {
    const cause = order.state === 'ambiguous' || order.state === 'escalated' ? 'found' : 'already-there';
    const delivered = markDelivered({ ...order, erpDifference: null }, 'lookup', { cause }, moment.now);
    return awaitReadBack(delivered, found.erpId, moment);
  }
  const call = watched(order.call, moment);
  if (order.state === 'escalated' && same(order.erpDifference, erpDifference)) return { ...order, call };
  return move(order, 'escalated', { cause: 'differs' }, { erpDifference, call });
}
