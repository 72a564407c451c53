import type { Context } from '../platform/context.ts';
import type { Moment } from '../platform/db/transaction.ts';
import type { Why } from '../platform/history/history.ts';
import { notFound } from '../platform/http/problem.ts';
import type { Action } from '../platform/http/route.ts';
import { refusingStale, requireVersion } from '../platform/rows/stale.ts';
import { isIn } from '../platform/rows/states.ts';
import { watched } from './delivery/terms.ts';
import { gateDecisionOf, waitsFor } from './gate.ts';
import { ORDER_LABELS } from './labels.ts';
import { newest } from './merge.ts';
import {
  awaitsReadBack,
  dueAfresh,
  erasedRefusal,
  isErased,
  lastAnswerOf,
  markDelivered,
  move,
  newOrder,
  type Order,
  type StoredOrder,
  undelivered,
} from './order.ts';
import { findOrder } from './queries.ts';
import { doesNotApply, notConfirmed, refuseHastyResend, standingOf } from './refusals.ts';
import { overrulesPied } from './reversal.ts';
import type { OrderCause } from './states.ts';
import { changeOrders } from './store.ts';

export interface ActionOnOrder extends Action {
  /** Whether the operator has confirmed sending an order that PIED shows as removed or unpaid. Only the console asks. */
  isConfirmed?: boolean;
}

interface OrderAction {
  summary: string;
  isAllowed: (order: StoredOrder) => boolean;
  apply: (order: Order, why: Why<OrderCause>, moment: Moment, isConfirmed?: boolean) => Order;
}

const isUndecided = (order: StoredOrder): boolean => !isIn(order, 'sending', 'ambiguous', 'delivered');

/** What an operator can do to an order. */
export const ORDER_ACTIONS = {
  enqueue: {
    summary: 'Send an order that was left out, or send one again',
    isAllowed: (order) => isUndecided(order) && order.facts !== null && !isErased(order),
    apply: (order, why, moment, isConfirmed) =>
      move(order, 'queued', why, queuedByHand(order, moment, isConfirmed)),
  },
  resend: {
    summary: 'Send a delivered order again, because it is not in the ERP',
    // Until it has been read back, a lookup that lags would let a second copy through.
    isAllowed: (order) =>
      order.state === 'delivered' &&
      !isErased(order) &&
      order.deliveredBy !== 'operator' &&
      (!awaitsReadBack(order) || order.missingSince !== null),
    apply: (order, why, moment, isConfirmed) =>
      move(order, 'queued', why, {
        ...undelivered(order),
        ...queuedByHand({ ...order, call: undelivered(order).call }, moment, isConfirmed),
        resends: order.resends + 1,
      }),
  },
  'mark-entered': {
    summary: 'Record that an order is in the ERP already, even one not yet seen',
    isAllowed: (order) => order.state !== 'sending',
    apply: (order, why, { now }) => {
      if (order.missingSince) return move(order, 'delivered', why, { missingSince: null });
      if (order.state === 'delivered') return order;
      return markDelivered({ ...order, baseline: keptBaseline(order) }, 'operator', why, now);
    },
  },
  'unmark-entered': {
    summary: 'Undo a mark made by an operator',
    isAllowed: (order) => order.deliveredBy === 'operator' && !isErased(order),
    apply(order, why, moment) {
      // An insert that may have landed is no surer for having been marked, so a person decides again.
      if (order.markedFrom === 'ambiguous' || order.markedFrom === 'escalated') {
        return move(order, 'escalated', why, { ...undelivered(order), call: watched(order.call, moment) });
      }
      return move(order, order.markedFrom ?? 'captured', why, undelivered(order));
    },
  },
  dismiss: {
    summary: 'Never send an order',
    isAllowed: (order) => isUndecided(order) || order.missingSince !== null,
    apply: (order, why) =>
      move(order, 'dismissed', why, { ...undelivered(order), enqueuedByOperator: false }),
  },
} satisfies Record<string, OrderAction>;

export type OrderActionName = keyof typeof ORDER_ACTIONS;

export const SENDING_ACTIONS: OrderActionName[] = ['enqueue', 'resend'];

const MAY_SEND: OrderActionName[] = [...SENDING_ACTIONS, 'unmark-entered'];

function queuedByHand(order: Order, moment: Moment, isConfirmed = false): Partial<StoredOrder> {
  const fetchHasFailed =
    order.state !== 'delivered' && order.fetchAttempts > 0 && lastAnswerOf(order) !== null;
  const latest = order.facts && newest(order.facts);
  const wasAccepted = order.enqueuedByOperator && order.sendIncomplete;
  return {
    enqueuedByOperator: isConfirmed || !hasLapsed(order, moment),
    erpDifference: null,
    // An odd total is accepted only by an enqueue that answers that very question.
    ...(order.state === 'queued' &&
      waitsFor(order, moment) === 'odd-total' && { acceptedTotalCents: order.totalCents }),
    ...dueAfresh(order.call, moment.now),
    // An order that only a webhook has shown is fetched first. If that leaves it thin, the operator is asked again.
    sendIncomplete: !latest?.full && (fetchHasFailed || wasAccepted || latest?.source !== 'webhook'),
    ...(fetchHasFailed && { fetchAt: null }),
  };
}

// "Send it again" answers a case about the ERP. It does not overrule a reversal that PIED has shown since.
function hasLapsed(order: Order, moment: Moment): boolean {
  return (
    isIn(order, 'rejected', 'escalated', 'delivered') &&
    order.facts !== null &&
    ['unpaid', 'removed', 'payment-in-doubt'].includes(gateDecisionOf(order, order.facts, moment).why)
  );
}

// The ERP holds what Vigia sent only if that insert may have landed. Otherwise it holds today's order.
function keptBaseline(order: Order): Order['baseline'] {
  return isIn(order, 'ambiguous', 'escalated') ? order.baseline : null;
}

export function whyOf(name: OrderActionName, { operator, reason }: Action): Why<OrderCause> {
  return { cause: name, operator, detail: reason };
}

/** Gives whether it changed anything. Only marking an order that is delivered already does not. */
export async function actOnOrder(
  ctx: Context,
  code: string,
  name: OrderActionName,
  action: ActionOnOrder,
): Promise<boolean> {
  const { isAllowed, apply }: OrderAction = ORDER_ACTIONS[name];
  const seen = (await findOrder(ctx.db, code)) ?? (name === 'mark-entered' && newOrder(code, ctx.now()));
  if (!seen) throw notFound({ en: `order ${code}`, ptBR: `o pedido ${code}` });
  const change = changeOrders(ctx, [seen], (order, moment) => {
    requireVersion(order, action, (language) => standingOf(language, order, name));
    if (isErased(order) && MAY_SEND.includes(name)) throw erasedRefusal(order);
    if (name === 'resend') refuseHastyResend(order, action, moment);
    if (!isAllowed(order)) throw doesNotApply(ctx.settings, order, name);
    if (action.isConfirmed === false && SENDING_ACTIONS.includes(name) && overrulesPied(order))
      throw notConfirmed(ctx.settings, order);
    return apply(order, whyOf(name, action), moment, action.isConfirmed);
  });
  const [changed] = await refusingStale(ctx, ORDER_LABELS, code, change);
  return changed?.steps.some(({ operator }) => operator) ?? false;
}
