import { ERASED } from '../platform/erased.ts';
import { type Content, isNamed, type Party } from '../ports/observation.ts';
import { isIn } from '../records/states.ts';
import { withContent } from './merge.ts';
import { erasedRefusal, isErased, type Order, raise, type StoredOrder } from './order.ts';

// What erasing does to an order, and what keeps it erased. These rules are pure.

/** Whether nothing more is to be sent or asked. One that is only captured may yet be paid. */
export function hasEnded(order: StoredOrder): boolean {
  return isIn(order, 'delivered', 'dismissed') && order.readBackDueAt === null && order.missingSince === null;
}

/** Every version of the order that is stored. */
export function contentsOf({ facts, baseline }: StoredOrder): Content[] {
  const claims = [...(facts?.content.claims ?? []), facts?.lastFull];
  return [...claims.map((claim) => claim?.value), baseline?.content].filter(
    (content) => content !== undefined,
  );
}

const NOBODY: Party = {
  name: ERASED,
  tradeName: null,
  taxId: null,
  stateRegistration: null,
  phone: null,
  email: null,
  address: null,
};

/** Keeps amounts, product codes and the payment. Full content stays full, so that it is compared as before. */
export function withoutPeople(content: Content): Content {
  const { customer, items, freight } = content;
  return {
    ...content,
    name: null,
    customer: isNamed(customer) ? NOBODY : null,
    installer: null,
    // A line may be typed by hand, as in "Freight to …".
    items: items.map((item) => ({ ...item, name: ERASED })),
    freight: freight && { ...freight, address: null },
  };
}

/** PIED goes on showing what was erased. */
export function withoutErased(order: StoredOrder, content: Content): Content {
  return isErased(order) ? withoutPeople(content) : content;
}

/** Both parties go, whichever of them asked: the sent body and the raw events do not keep them apart. */
export function erase(order: Order, now: Date): Order {
  const { facts, baseline } = order;
  return {
    ...order,
    erasedAt: order.erasedAt ?? now,
    facts: facts && withContent(facts, withoutPeople),
    baseline: baseline && { ...baseline, content: withoutPeople(baseline.content) },
    sentBody: null,
    lastAnswer: null,
  };
}

/** Comes after every rule. An answer of the ERP that arrives late may quote the customer. */
export function keepErased(order: Order): Order {
  if (!isErased(order)) return order;
  if (!isIn(order, 'delivered', 'dismissed')) throw erasedRefusal(order);
  const steps = order.steps.map(({ detail, ...step }) => (step.operator ? { ...step, detail } : step));
  return { ...order, lastAnswer: null, steps };
}

/** An unpaid order has to be dismissed before it is erased, and its customer may still pay. */
export function noticeLatePayment(before: Order, after: Order): Order {
  if (!isErased(after) || after.state !== 'dismissed' || before.paid || !after.paid) return after;
  return raise(after, { kind: 'order-paid-after-erasure', subject: after.code, details: {} });
}
