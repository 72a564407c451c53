import { z } from 'zod';
import { customersSent } from '../orders/change-store.ts';
import type { ProvenOrder } from '../orders/checks/queries.ts';
import { ORDER_PLACES } from '../orders/checks/queries.ts';
import { findOrders } from '../orders/queries.ts';
import { takesOrders } from '../orders/wing.ts';
import { movementsOn } from '../payments/movements/day.ts';
import type { Movement } from '../payments/movements/movements.ts';
import { signOf } from '../payments/movements/movements.ts';
import type { PaymentSum } from '../payments/movements/sums.ts';
import { PAYMENT_SUMS } from '../payments/movements/sums.ts';
import type { Settings } from '../platform/config/settings.ts';
import type { Database } from '../platform/db/database.ts';
import { notFound } from '../platform/http/problem.ts';
import type { Party } from '../ports/observation.ts';
import type { Runtime } from '../ports/runtime.ts';

// The rows behind each sum of the proof, for its page and its spreadsheet alike.

export const ORDER_SUMS = ['paid', ...ORDER_PLACES] as const;

export type OrderSum = (typeof ORDER_SUMS)[number];

const less =
  (sum: PaymentSum) =>
  (movement: Movement): number =>
    -PAYMENT_SUMS[sum](movement);

/** What a movement adds to each line of the page, with the sign that the page gives it. */
export const PAYMENT_LINES = {
  charged: PAYMENT_SUMS.charged,
  refunded: less('refunded'),
  chargedBack: less('chargedBack'),
  awaited: less('awaitedNet'),
  differences: ({ differences }) => differences.reduce((sum, { cents }) => sum + cents, 0),
  voidedAtOnce: less('voidedAtOnce'),
  refundedAtOnce: PAYMENT_SUMS.refundedAtOnce,
  listedCharged: PAYMENT_SUMS.listedCharged,
  listedRefunded: less('listedRefunded'),
  listedChargedBack: less('listedChargedBack'),
  withoutFees: (movement) => -signOf(movement) * PAYMENT_SUMS.withoutFees(movement),
  fees: less('fees'),
  net: PAYMENT_SUMS.net,
} satisfies Partial<Record<PaymentSum | 'differences', (movement: Movement) => number>>;

export type PaymentLine = keyof typeof PAYMENT_LINES;

export type ProofSum = OrderSum | PaymentLine;

export const proofSum = z.enum([...ORDER_SUMS, ...(Object.keys(PAYMENT_LINES) as PaymentLine[])]);

export const isOrderSum = (sum: ProofSum): sum is OrderSum => !(sum in PAYMENT_LINES);

export function requireWingOf(settings: Settings, sum: ProofSum): void {
  if (isOrderSum(sum) ? takesOrders(settings) : settings.has.acquirer) return;
  throw notFound({ en: 'such sum in this installation', ptBR: 'essa soma nesta instalação' });
}

/** Those of one day that are behind a line, or all. In batches, some of which may be empty. */
export async function* movementsBehind(
  ctx: Runtime,
  day: string,
  line?: PaymentLine,
): AsyncGenerator<Movement[]> {
  // A difference stays one, for a person to explain, after the record has caught up with the file.
  const isBehind = (movement: Movement): boolean =>
    !line || (line === 'differences' ? movement.differences.length > 0 : PAYMENT_LINES[line](movement) !== 0);
  for await (const movements of movementsOn(ctx, day)) yield movements.filter(isBehind);
}

/** `customer` is the one that was sent to the ERP. */
export type OrderRow = ProvenOrder & { customer: Party | null };

export async function withCustomers(db: Database, orders: readonly ProvenOrder[]): Promise<OrderRow[]> {
  const customers = await customersSent(
    db,
    await findOrders(
      db,
      orders.map(({ code }) => code),
    ),
  );
  return orders.map((order) => ({ ...order, customer: customers.get(order.code) ?? null }));
}
