import { sql } from 'kysely';
import { contentsOf } from '../orders/erased.ts';
import type { StoredOrder } from '../orders/order.ts';
import { findParties, type OrderParty } from '../orders/parties.ts';
import { findOrders } from '../orders/queries.ts';
import type { StoredPayment } from '../payments/payment.ts';
import { findPayments } from '../payments/queries.ts';
import type { Database } from '../platform/db/database.ts';
import { Problem } from '../platform/http/problem.ts';
import type { Runtime } from '../ports/runtime.ts';
import { eventsOfOrders, unmergedEvents } from './events.ts';
import { mentions } from './mentions.ts';
import type { IsTheirs } from './person.ts';
import {
  customerOf,
  type Details,
  emailsOf,
  identify,
  isPerson,
  type Lookup,
  PARTIES,
  type Person,
  realTaxId,
} from './person.ts';

/** All that Vigia holds about one person. A record is among it only if they are, or were, one of its parties. */
export interface Holdings {
  person: Person;
  /** Each version of their details. */
  details: Details[];
  orders: StoredOrder[];
  payments: StoredPayment[];
  /** Every party that those orders have or once had. */
  parties: OrderParty[];
  /** The events of those orders that may hold them. */
  orderEventIds: string[];
  /** The other events of those orders, which stay. */
  keptEventIds: string[];
  /** The events that hold them and are not merged: unreadable ones, and those still waiting. */
  otherEventIds: string[];
  /** The codes of others' orders that a search still finds by their tax number. Only that word goes. */
  staleTerms: string[];
  /** Where another party has their e-mail address, or an order is named after their tax number. It is left as it is. */
  possiblyTheirs: { orders: string[]; payments: string[]; events: string[] };
}

export async function findHoldings(ctx: Runtime, lookup: Lookup): Promise<Holdings> {
  const { db } = ctx;
  const person = await identify(db, lookup);
  const { codes, paymentIds } = await keysOf(db, person);
  const found = await readRecords(db, codes, paymentIds);
  const parties = await findParties(db, codes);

  const asParty = ({ code }: StoredOrder): Details[] =>
    parties.flatMap((party) =>
      party.code === code && isPerson(person, party)
        ? { name: party.name, taxId: party.taxId, email: party.email }
        : [],
    );
  const orders = found.orders.filter((order) => asParty(order).length > 0);
  const payments = found.payments.filter(
    (payment) => payment.purchaseId === person.purchaseId || isPerson(person, customerOf(payment)),
  );
  const details = distinct([
    ...orders.flatMap((order) => {
      const inFull = partiesIn(order).filter((party) => isPerson(person, party));
      // Of a former party, the order may keep no more than its index does.
      return inFull.length > 0 ? inFull : asParty(order);
    }),
    ...payments.map(customerOf),
  ]);

  const ofOrders = await eventsOfOrders(ctx, { orders, parties }, recognizer({ person, details }));
  const unmerged = await unmergedEvents(ctx, { person, orders });
  const { named, staleTerms } = await foundBySearch(db, person, orders);
  const possiblyTheirs = {
    orders: distinct([
      ...found.orders.filter((order) => !orders.includes(order)).map(({ code }) => code),
      ...named,
    ]),
    payments: found.payments.filter((payment) => !payments.includes(payment)).map(({ id }) => id),
    events: unmerged.sharingEmail,
  };
  return {
    person,
    details,
    orders,
    payments,
    parties,
    ...ofOrders,
    otherEventIds: unmerged.own,
    staleTerms,
    possiblyTheirs,
  };
}

// More than any person has. It bounds what web holds in memory, and what one transaction locks.
const MAX_RECORDS = 5000;

/** The records in which some party has their tax number or one of their e-mail addresses. */
async function keysOf(db: Database, person: Person): Promise<{ codes: string[]; paymentIds: string[] }> {
  const { rows } = await sql<{ code: string | null; paymentId: string | null }>`
    select code, payment_id from ${PARTIES} where tax_id = ${person.taxId ?? null} or email = any(${emailsOf(person)})
    union select null, id from payments where purchase_id = ${person.purchaseId ?? null} and erased_at is null
    limit ${MAX_RECORDS + 1}`.execute(db);
  if (rows.length > MAX_RECORDS)
    throw new Problem(409, 'too-many', {
      en: `More than ${MAX_RECORDS} orders and payments hold this, so it does not stand for one person. Nothing was done.`,
      ptBR: `Mais de ${MAX_RECORDS} pedidos e pagamentos contêm este dado, então ele não indica uma só pessoa. Nada foi feito.`,
    });
  return {
    codes: rows.flatMap(({ code }) => code ?? []),
    paymentIds: rows.flatMap(({ paymentId }) => paymentId ?? []),
  };
}

/** Others' orders that a search finds by their tax number, since they are `named` after it or once were. */
async function foundBySearch(
  db: Database,
  { taxId }: Person,
  own: readonly StoredOrder[],
): Promise<{ named: string[]; staleTerms: string[] }> {
  if (!taxId) return { named: [], staleTerms: [] };
  const { rows } = await sql<{ code: string; facts: unknown }>`
    select code, facts from order_terms join orders using (seq)
    where terms @@ ${taxId.toLowerCase()}::tsquery and code <> all(${own.map(({ code }) => code)})`.execute(
    db,
  );
  const named = rows.filter((order) => mentions(JSON.stringify(order), { taxId })).map(({ code }) => code);
  return { named, staleTerms: rows.map(({ code }) => code).filter((code) => !named.includes(code)) };
}

/** Newest first. */
export async function readRecords(
  db: Database,
  codes: readonly string[],
  paymentIds: readonly string[],
): Promise<Pick<Holdings, 'orders' | 'payments'>> {
  return {
    orders: (await findOrders(db, codes)).sort((a, b) => b.seq - a.seq),
    payments: (await findPayments(db, paymentIds)).sort((a, b) => b.seq - a.seq),
  };
}

export function distinct<T>(values: readonly T[]): T[] {
  return [...new Map(values.map((value) => [JSON.stringify(value), value])).values()];
}

export function partiesIn(order: StoredOrder): Details[] {
  const parties = contentsOf(order).flatMap(({ customer, installer }) => [customer, installer]);
  return distinct(parties.filter((party) => party !== null));
}

export function recognizer({ person, details }: Pick<Holdings, 'person' | 'details'>): IsTheirs {
  const names = new Set(details.flatMap(({ name }) => name ?? []));
  return (party) => isPerson(person, party) || (!realTaxId(party?.taxId) && names.has(party?.name ?? ''));
}
