import { ERASED } from '../platform/erased.ts';
import type { Message } from '../platform/message.ts';
import { withEachText } from '../platform/message.ts';
import { isIn } from '../platform/rows/states.ts';
import { type Content, isNamed, type Party, ROLES, type Role } from '../ports/observation.ts';
import { isPaid, isPaymentDisputed, newest, withContent } from './merge.ts';
import { awaitsReadBack, erasedRefusal, isErased, move, type Order, type StoredOrder } from './order.ts';

// What erasing does to an order, and what keeps it erased. These rules are pure.

/** Whether nothing is to be sent or asked, as things stand. An unpaid order may yet be paid, and then a person types it in. */
export function hasEnded(order: StoredOrder): boolean {
  const { state, facts, openCase } = order;
  if (state === 'captured') return facts !== null && !isPaid(facts) && !isPaymentDisputed(facts) && !openCase;
  return isIn(order, 'delivered', 'dismissed') && !awaitsReadBack(order) && order.missingSince === null;
}

/** Every version of the order that is stored. */
export function contentsOf({ facts, baseline }: StoredOrder): Content[] {
  const claims = [...(facts?.content.claims ?? []), facts?.lastFull];
  return [...claims.map((claim) => claim?.value), baseline?.content].filter(
    (content) => content !== undefined,
  );
}

export const NO_DETAILS: Party = {
  name: null,
  tradeName: null,
  taxId: null,
  stateRegistration: null,
  phone: null,
  email: null,
  address: null,
};

const NOBODY: Party = { ...NO_DETAILS, name: ERASED };

/** Who has this role now. A thin observation may leave a party out, or give too little to know it by. */
export function partyIn(order: StoredOrder, role: Role): Party | null {
  const parties = contentsOf(order).map((content) => content[role]);
  return parties.find(isNamed) ?? parties.find(Boolean) ?? null;
}

/** Keeps amounts, product codes and the payment. Full content stays full, so that it is compared as before. */
function withoutParty(content: Content, role: Role): Content {
  if (role === 'installer') return { ...content, installer: null };
  const { customer, items, freight } = content;
  return {
    ...content,
    name: null,
    customer: isNamed(customer) ? NOBODY : null,
    // A line may be typed by hand, as in "Freight to …".
    items: items.map((item) => ({ ...item, name: ERASED })),
    freight: freight && { ...freight, address: null },
  };
}

export function erasedRoles(order: StoredOrder): Role[] {
  return isErased(order) ? ROLES.filter((role) => role !== order.keptParty) : [];
}

/** PIED goes on showing what was erased. */
export function withoutErased(order: StoredOrder, content: Content): Content {
  return erasedRoles(order).reduce(withoutParty, content);
}

/** For `erase`, in place of one person. Nothing else is sure to leave no former party in a case or an older version. */
export const EVERYONE = (): boolean => true;

/**
 * Takes a person out of each version of the order, and leaves any other party. The order counts as erased only if
 * they are still a party. The sent body and the ERP's answer go whole, since they do not keep the parties apart.
 */
export function erase(order: Order, isTheirs: (party: Party | null) => boolean, now: Date): Order {
  const { facts, baseline } = order;
  const gone = ROLES.filter((role) => erasedRoles(order).includes(role) || isTheirs(partyIn(order, role)));
  const withoutThem = (content: Content): Content =>
    ROLES.filter(
      (role) => isTheirs(content[role]) || (gone.includes(role) && !isNamed(content[role])),
    ).reduce(withoutParty, content);
  return {
    ...order,
    ...(gone.length > 0 && {
      erasedAt: order.erasedAt ?? now,
      keptParty: ROLES.find((role) => !gone.includes(role)) ?? (isTheirs === EVERYONE ? null : 'former'),
    }),
    facts: facts && withContent(facts, withoutThem),
    baseline: baseline && { ...baseline, content: withoutThem(baseline.content) },
    sentBody: null,
    ...withoutAnswers(order),
  };
}

function withoutAnswers({ call }: Order): Pick<Order, 'problem' | 'call'> {
  return { problem: null, call: { ...call, answer: null } };
}

/** Comes after every rule. An answer of the ERP that arrives late may quote the customer. */
export function keepErased(order: Order): Order {
  if (!isErased(order)) return order;
  if (!isIn(order, 'captured', 'delivered', 'dismissed')) throw erasedRefusal(order);
  const steps = order.steps.map(({ detail, ...step }) => (step.operator ? { ...step, detail } : step));
  return { ...order, ...withoutAnswers(order), steps };
}

/** It is owed to the ERP and Vigia cannot send it, so it has a case until it is marked as entered or dismissed. */
export function isPaidAfterErasure(order: StoredOrder): boolean {
  const { state, facts } = order;
  return (
    isErased(order) && state === 'captured' && facts !== null && isPaid(facts) && !newest(facts).value.removed
  );
}

/** Whoever dismissed an unpaid order may have done so only to erase it. Once it is paid, a person decides again. */
export function noticeLatePayment(before: Order, after: Order): Order {
  if (!isErased(after) || before.state !== 'dismissed' || after.state !== 'dismissed' || after.lastShown)
    return after;
  const isNewlyPaid = !(before.lastShown?.paid ?? before.paid) && after.facts !== null && isPaid(after.facts);
  return isNewlyPaid ? move(after, 'captured', { cause: 'paid-after-erasure' }) : after;
}

/** For an answer of the ERP that is kept away from its order. Its own words may name the customer, so only a status stays. */
export function withoutQuotes(answer: Message): Message {
  return withEachText(answer, (text) => (/^\d{3}$/.test(text) ? text : ERASED));
}
