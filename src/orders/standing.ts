import type { Moment } from '../platform/transaction.ts';
import { gate, type Verdict, wantsFetch } from './gate.ts';
import type { Facts } from './merge.ts';
import type { StoredOrder } from './order.ts';

/** The window is measured when an order becomes due, so that a long hold does not age it out. */
export function verdictOf(order: StoredOrder, facts: Facts, { settings, now }: Moment): Verdict {
  return gate(facts, order.enqueuedByOperator, settings.gate, order.dueSince ?? now);
}

/**
 * The ERP takes no corrections, so an order waits for what PIED can still add. Once the fetches
 * have run out, it goes as it is only if an operator says so.
 */
export function isAwaitingPied(order: StoredOrder, { settings }: Moment): boolean {
  if (!order.facts || !settings.pied.token || !wantsFetch(order.facts, settings.gate)) return false;
  return order.fetchAt !== null || !order.enqueuedByOperator;
}
