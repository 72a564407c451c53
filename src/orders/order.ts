import type { Selectable } from 'kysely';
import type { NewCase } from '../cases/kinds.ts';
import type { Cause, Step } from '../core/history.ts';
import type { OrderState, OrdersTable } from '../platform/tables.ts';
import type { Baseline } from './changes.ts';
import type { Facts } from './merge.ts';

export type Concern = 'order-stranded' | 'order-stuck' | 'order-rejected' | 'order-escalated';

export interface StoredOrder extends Selectable<OrdersTable> {
  facts: Facts | null;
  baseline: Baseline | null;
  concern: Concern | null;
}

/** A locked order on its way through pure rules, with what must be written beside it. */
export interface Order extends StoredOrder {
  steps: readonly Step[];
  /** Cases about an event, which only a person closes. Those about a state are its `concern`. */
  incidents: readonly NewCase[];
}

/** The only way in which a state changes, so none changes without its history. */
export function move(order: Order, to: OrderState, cause: Cause, patch: Partial<StoredOrder> = {}): Order {
  const moved = { ...order, dueAt: null, ...patch, state: to };
  const step = { ...cause, subject: order.code, from: order.state, to, requestId: moved.requestId };
  return { ...moved, steps: [...order.steps, step] };
}

export function markDelivered(
  order: Order,
  by: NonNullable<Order['deliveredBy']>,
  cause: Cause,
  now: Date,
): Order {
  const markedFrom = by === 'operator' ? order.state : null;
  return move(order, 'delivered', cause, { deliveredAt: now, deliveredBy: by, markedFrom });
}

export function raise(order: Order, incident: NewCase): Order {
  return { ...order, incidents: [...order.incidents, incident] };
}
