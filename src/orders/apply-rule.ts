import type { Moment } from '../platform/db/transaction.ts';
import { mattersToOperator } from '../platform/history/history.ts';
import { isIn } from '../platform/rows/states.ts';
import type { Rule } from '../platform/rows/writer.ts';
import { baselineOf, changesBetween } from './changes.ts';
import { deriveState } from './derive-state.ts';
import { keepErased, noticeLatePayment } from './erased.ts';
import { knownContent } from './known-content.ts';
import { isBacklog, isPaid, newest } from './merge.ts';
import type { Order } from './order.ts';
import { isErased } from './order.ts';
import { outlineOf } from './outline.ts';
import { withoutAnsweredCase } from './state-case.ts';

/** Every change of an order: the rule, then all that follows from it. */
export function applyRule(before: Order, rule: Rule<Order>, moment: Moment): Order {
  const ruled = withoutAnsweredCase(before, keepErased(rule(before, moment)));
  const after = withSearchColumns(deriveState(noticeLatePayment(before, ruled), moment));
  const isNews =
    mattersToOperator(after.steps) ||
    before.missingSince !== after.missingSince ||
    isErased(before) !== isErased(after) ||
    contentDiffers(before, after);
  return isNews ? { ...after, version: before.version + 1 } : after;
}

/** A routine webhook, which repeats the order or shows less of it, changes nothing that an operator decides on. */
function contentDiffers(before: Order, after: Order): boolean {
  if (before.paid !== after.paid || before.totalCents !== after.totalCents) return true;
  if (!before.facts || !after.facts || newest(before.facts).hash === newest(after.facts).hash) return false;
  return changesBetween(baselineOf(before.facts, null), baselineOf(after.facts, null)).length > 0;
}

/** Some columns repeat what the facts say, so that they can be searched and listed. */
export function withSearchColumns(order: Order): Order {
  const { facts } = order;
  const missing = order.missingSince && 'missing';
  if (!facts) return { ...order, unsent: missing };
  const isUnsent = isPaid(facts) && !isIn(order, 'delivered', 'dismissed');
  const kind = order.state === 'captured' && isBacklog(facts) ? 'backlog' : 'recent';
  return {
    ...order,
    outline: outlineOf(order),
    paid: isPaid(facts),
    unsent: isUnsent ? kind : missing,
    totalCents: knownContent(facts, order.baseline).totalCents,
    orderCreatedAt: facts.orderCreated ? new Date(facts.orderCreated) : null,
    recoveredAt: facts.firstSeenPaid?.source === 'poll' ? new Date(facts.firstSeenPaid.at) : null,
  };
}
