import { z } from 'zod';
import { partyIn } from '../orders/erased.ts';
import type { StoredOrder } from '../orders/order.ts';
import { findOrders } from '../orders/queries.ts';
import type { StoredPayment } from '../payments/payment.ts';
import { findPayments } from '../payments/queries.ts';
import type { Database } from '../platform/db/database.ts';
import { notFound, Problem } from '../platform/http/problem.ts';
import { identifier } from '../platform/http/route.ts';
import { MAX_LISTED } from './namesakes.ts';
import { customerOf, type Details, type Person, realTaxId } from './person.ts';

// The further records of which an admin says that the person is the customer. They need not be listed as possibly
// theirs, since after a first erasure Vigia no longer knows the name to list them by.

export const tickedFields = z.object({
  orders: z
    .array(identifier(100))
    .max(MAX_LISTED)
    .default([])
    .describe('The codes of further orders whose customer they are'),
  payments: z
    .array(z.guid().toLowerCase())
    .max(MAX_LISTED)
    .default([])
    .describe('The ids of further payments that they made'),
});

export type Ticked = z.infer<typeof tickedFields>;

export const NONE_TICKED: Ticked = { orders: [], payments: [] };

export interface Records {
  orders: StoredOrder[];
  payments: StoredPayment[];
}

/** Newest first. */
export async function readRecords(
  db: Database,
  codes: readonly string[],
  paymentIds: readonly string[],
): Promise<Records> {
  return {
    orders: (await findOrders(db, codes)).sort((a, b) => b.seq - a.seq),
    payments: (await findPayments(db, paymentIds)).sort((a, b) => b.seq - a.seq),
  };
}

export function keysOf({ orders, payments }: Records): Ticked {
  return { orders: orders.map(({ code }) => code), payments: payments.map(({ id }) => id) };
}

/** Leaves out those that another's tax number holds. Codes run in sequence, so one wrong digit names a stranger's order. */
export function tickable(person: Person, { orders, payments }: Records): Records {
  const mayBeThem = (party: Details | null): boolean =>
    [null, person.taxId].includes(realTaxId(party?.taxId));
  return {
    orders: orders.filter((order) => mayBeThem(partyIn(order, 'customer'))),
    payments: payments.filter((payment) => mayBeThem(customerOf(payment))),
  };
}

export async function readTicked(db: Database, person: Person, ticked: Ticked): Promise<Records> {
  const records = await readRecords(db, ticked.orders, ticked.payments);
  const firstNotIn = ({ orders, payments }: Ticked): string | undefined =>
    ticked.orders.find((code) => !orders.includes(code)) ??
    ticked.payments.find((id) => !payments.includes(id));

  const unknown = firstNotIn(keysOf(records));
  if (unknown)
    throw notFound({ en: `order or payment ${unknown}`, ptBR: `o pedido ou pagamento ${unknown}` });
  const anothers = firstNotIn(keysOf(tickable(person, records)));
  if (anothers)
    throw new Problem(409, 'several-people', {
      en: `The customer of ${anothers} has another CPF or CNPJ, so nothing was done. If that number is the person's too, ask by it.`,
      ptBR: `O cliente de ${anothers} tem outro CPF ou CNPJ, então nada foi feito. Se esse documento também é da pessoa, peça por ele.`,
    });
  return records;
}
