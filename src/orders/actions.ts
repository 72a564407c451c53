import type { Context } from '../platform/context.ts';
import type { Moment } from '../platform/db/transaction.ts';
import type { Why } from '../platform/history/history.ts';
import type { Action } from '../platform/http/route.ts';
import { refusingStale, requireVersion } from '../platform/rows/stale.ts';
import { isIn } from '../platform/rows/states.ts';
import { watched } from './delivery/terms.ts';
import { gateDecisionOf, waitsFor } from './gate.ts';
import { ORDER_LABELS } from './labels.ts';
import { newest } from './merge.ts';
import type { OrderActionName } from './offers.ts';
import { APPLIES, isSending } from './offers.ts';
import {
  dueAfresh,
  erasedRefusal,
  isErased,
  lastAnswerOf,
  markDelivered,
  move,
  newOrder,
  type Order,
  reinstated,
  type StoredOrder,
  setAside,
  undelivered,
} from './order.ts';
import { findOrders, getOrder } from './queries.ts';
import { doesNotApply, newsOf, notConfirmed, refuseHastyResend } from './refusals.ts';
import { overrulesPied } from './reversal.ts';
import type { OrderCause, OrderState } from './states.ts';
import { changeOrders } from './store.ts';

export interface ActionOnOrder extends Action {
  /** Whether the operator has confirmed sending an order that PIED shows as removed or unpaid. The API need not say. */
  isConfirmed?: boolean | undefined;
}

interface OrderAction {
  summary: string;
  apply: (order: Order, why: Why<OrderCause>, moment: Moment, isConfirmed?: boolean) => Order;
  /** The state in which there is nothing left for it to do. A program that repeats it there is not refused. */
  idleIn?: OrderState;
}

/** What each action does. offers.ts says when it applies. */
export const ORDER_ACTIONS: Record<OrderActionName, OrderAction> = {
  enqueue: {
    summary: 'Send an order that was left out, or send one again',
    apply: (order, why, moment, isConfirmed) =>
      move(order, 'queued', why, queuedByHand(order, moment, isConfirmed)),
  },
  resend: {
    summary: 'Send a delivered order again, because it is not in the ERP',
    apply: (order, why, moment, isConfirmed) =>
      move(order, 'queued', why, {
        ...undelivered(order),
        ...setAside(order),
        ...queuedByHand({ ...order, call: undelivered(order).call }, moment, isConfirmed),
        resends: order.resends + 1,
      }),
  },
  'mark-entered': {
    summary: 'Record that an order is in the ERP already, even one not yet seen',
    idleIn: 'delivered',
    apply(order, why, { now }) {
      if (order.state !== 'delivered')
        return markDelivered({ ...order, baseline: keptBaseline(order) }, 'operator', why, now);
      // A missing order keeps its `deliveredAt`, by which the proof knows the difference that this mark explains.
      const mark =
        order.deliveredBy !== 'operator' &&
        ({ ...setAside(order), deliveredBy: 'operator', markedFrom: 'delivered' } as const);
      return move(order, 'delivered', why, { ...mark, missingSince: null });
    },
  },
  'unmark-entered': {
    summary: 'Undo a mark made by an operator',
    apply(order, why, moment) {
      const [{ markedFrom, earlierDelivery }, call] = [order, watched(order.call, moment)];
      if (markedFrom === 'delivered' && earlierDelivery)
        return move(order, 'delivered', why, {
          ...reinstated(earlierDelivery),
          call,
          missingSince: moment.now,
        });
      // An insert that may have landed is no surer for having been marked, so a person decides again.
      if (markedFrom === 'ambiguous' || markedFrom === 'escalated')
        return move(order, 'escalated', why, { ...undelivered(order), call });
      return move(order, markedFrom ?? 'captured', why, undelivered(order));
    },
  },
  dismiss: {
    summary: 'Never send an order',
    idleIn: 'dismissed',
    apply: (order, why) =>
      move(order, 'dismissed', why, {
        ...undelivered(order),
        ...(order.missingSince && { earlierDelivery: null }),
        enqueuedByOperator: false,
      }),
  },
};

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

/** What came of an action. */
export interface Acted {
  name: OrderActionName;
  /** As the action left it. */
  order: StoredOrder;
  isChanged: boolean;
}

export async function actOnOrder(
  ctx: Context,
  code: string,
  name: OrderActionName,
  action: ActionOnOrder,
): Promise<Acted> {
  const { apply, idleIn } = ORDER_ACTIONS[name];
  const seen =
    name === 'mark-entered'
      ? ((await findOrders(ctx.db, [code]))[0] ?? newOrder(code, ctx.now()))
      : await getOrder(ctx.db, code);
  const change = changeOrders(ctx, [seen], (order, moment) => {
    requireVersion(order, action, (language) => newsOf(language, order, name, moment));
    if (isErased(order) && (isSending(name) || name === 'unmark-entered')) throw erasedRefusal(order);
    if (name === 'resend') refuseHastyResend(order, action, moment);
    if (!APPLIES[name](order)) {
      if (order.state === idleIn) return order;
      throw doesNotApply(order, name, moment);
    }
    if (action.isConfirmed === false && isSending(name) && overrulesPied(order))
      throw notConfirmed(ctx.settings, order);
    return apply(order, whyOf(name, action), moment, action.isConfirmed);
  });
  const [order] = (await refusingStale(ctx, ORDER_LABELS, code, change)) as [Order];
  return { name, order, isChanged: order.steps.some(({ operator }) => operator) };
}

/** For a person, an action that changed nothing is a warning and not a success. */
export function requireChange({ settings, now }: Context, acted: Acted): Acted {
  if (!acted.isChanged) throw doesNotApply(acted.order, acted.name, { settings, now: now() });
  return acted;
}
