import type { Cause } from '../core/history.ts';
import { isIn } from '../core/states.ts';
import type { Context } from '../platform/context.ts';
import { wrongState } from '../platform/problem.ts';
import type { Action } from '../platform/route.ts';
import { type Moment, transact } from '../platform/transaction.ts';
import { markDelivered, move, type Order, type StoredOrder } from './order.ts';
import { nextLookAt } from './outcomes.ts';
import { verdictOf } from './standing.ts';
import { changeOrder, ensureOrders } from './store.ts';

interface OrderAction {
  summary: string;
  isAllowed: (order: StoredOrder) => boolean;
  apply: (order: Order, cause: Cause, moment: Moment) => Order;
}

const isUndecided = (order: StoredOrder): boolean => !isIn(order, 'sending', 'ambiguous', 'delivered');

/** What an operator can do to an order. */
export const ORDER_ACTIONS = {
  enqueue: {
    summary: 'Send an order that the gate left out, or send one again',
    isAllowed: (order) => isUndecided(order) && order.facts !== null,
    apply: (order, cause, moment) =>
      move(order, 'queued', cause, {
        enqueuedByOperator: !hasLapsed(order, moment),
        dueSince: moment.now,
        attempts: 0,
        // An order that was waiting for PIED goes as it is.
        ...(order.state === 'queued' && order.fetchAttempts > 0 && { fetchAt: null }),
      }),
  },
  'mark-entered': {
    summary: 'Record that an order is in the ERP already, even one not yet seen',
    isAllowed: (order) => order.state !== 'sending',
    apply: (order, cause, { now }) =>
      order.state === 'delivered'
        ? order
        : markDelivered({ ...order, baseline: keptBaseline(order) }, 'operator', cause, now),
  },
  'unmark-entered': {
    summary: 'Undo a mark made by an operator',
    isAllowed: (order) => order.deliveredBy === 'operator',
    apply(order, cause, moment) {
      const unmarked = { deliveredAt: null, deliveredBy: null, markedFrom: null };
      // An insert that may have landed is no surer for having been marked, so a person decides again.
      if (order.markedFrom === 'ambiguous' || order.markedFrom === 'escalated') {
        return move(order, 'escalated', cause, { ...unmarked, dueAt: nextLookAt(order, moment) });
      }
      return move(order, order.markedFrom ?? 'captured', cause, unmarked);
    },
  },
  dismiss: {
    summary: 'Never send an order',
    isAllowed: isUndecided,
    apply: (order, cause) => move(order, 'dismissed', cause, { enqueuedByOperator: false }),
  },
} satisfies Record<string, OrderAction>;

export type OrderActionName = keyof typeof ORDER_ACTIONS;

// "Send it again" answers a case about the ERP. It does not overrule a reversal that PIED has shown since.
function hasLapsed(order: Order, moment: Moment): boolean {
  return (
    isIn(order, 'rejected', 'escalated') && order.facts !== null && !verdictOf(order, order.facts, moment).due
  );
}

// The ERP holds what Vigia sent only if that insert may have landed. Otherwise it holds today's order.
function keptBaseline(order: Order): Order['baseline'] {
  return isIn(order, 'ambiguous', 'escalated') ? order.baseline : null;
}

export function causeOf(name: OrderActionName, { operator, reason }: Action): Cause {
  return { cause: name, operator, detail: reason };
}

export function actOnOrder(
  ctx: Context,
  code: string,
  name: OrderActionName,
  action: Action,
): Promise<Order> {
  const { isAllowed, apply }: OrderAction = ORDER_ACTIONS[name];
  return transact(ctx, async (tx) => {
    if (name === 'mark-entered') await ensureOrders(tx, [code]);
    return changeOrder(tx, code, (order) => {
      if (isAllowed(order)) return apply(order, causeOf(name, action), tx);
      const standing = order.facts || order.state === 'delivered' ? order.state : 'not yet seen in PIED';
      throw wrongState(`Order ${code} is ${standing}, so "${name}" does not apply.`);
    });
  });
}
