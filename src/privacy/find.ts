import { hash } from 'node:crypto';
import { sql } from 'kysely';
import { contentsOf, partyIn } from '../orders/erased.ts';
import type { StoredOrder } from '../orders/order.ts';
import { findParties, type OrderParty } from '../orders/parties.ts';
import type { Database } from '../platform/db/database.ts';
import { ERASED } from '../platform/erased.ts';
import { Problem } from '../platform/http/problem.ts';
import type { Runtime } from '../ports/runtime.ts';
import { eventsOfOrders, unmergedEvents } from './events.ts';
import { mentions } from './mentions.ts';
import { findNamesakes, MAX_LISTED } from './namesakes.ts';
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
import { keysOf, NONE_TICKED, type Records, readRecords, readTicked, type Ticked } from './ticked.ts';

/** All that Vigia holds about one person. A record is among it only if they are, or were, one of its parties, or if it was ticked. */
export interface Holdings extends Records {
  person: Person;
  /** Each version of their details. */
  details: Details[];
  /** The codes of the orders that an admin has ticked. */
  tickedCodes: string[];
  /** Tells whether the orders and payments that need no tick are still those that a page showed. */
  fingerprint: string;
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
  /** Where their name or e-mail address stands with nothing to prove it theirs, or an order is named after their tax number. */
  possiblyTheirs: Records & { events: string[]; hasMore: boolean };
}

export async function findHoldings(
  ctx: Runtime,
  lookup: Lookup,
  ticks: Ticked = NONE_TICKED,
): Promise<Holdings> {
  const { db } = ctx;
  const person = await identify(db, lookup);
  const ticked = await readTicked(db, person, ticks);
  const { codes, paymentIds } = await candidatesFor(db, person);
  const found = await readRecords(
    db,
    [...new Set([...codes, ...ticks.orders])],
    [...paymentIds, ...ticks.payments],
  );
  const parties = await findParties(db, keysOf(found).orders);

  const asParty = ({ code }: StoredOrder): Details[] =>
    parties.flatMap((party) =>
      party.code === code && isPerson(person, party)
        ? { name: party.name, taxId: party.taxId, email: party.email }
        : [],
    );
  const own = {
    orders: found.orders.filter((order) => asParty(order).length > 0),
    payments: found.payments.filter(
      (payment) =>
        (payment.purchaseId === person.purchaseId && !payment.erasedAt) ||
        isPerson(person, customerOf(payment)),
    ),
  };
  const orders = found.orders.filter(
    (order) => own.orders.includes(order) || ticks.orders.includes(order.code),
  );
  const payments = found.payments.filter(
    (payment) => own.payments.includes(payment) || ticks.payments.includes(payment.id),
  );
  const details = distinct([
    ...own.orders.flatMap((order) => {
      const inFull = partiesIn(order).filter((party) => isPerson(person, party));
      // Of a former party, the order may keep no more than its index does.
      return inFull.length > 0 ? inFull : asParty(order);
    }),
    ...ticked.orders.flatMap((order): Details[] | Details => partyIn(order, 'customer') ?? []),
    ...payments.map(customerOf),
  ]).filter(({ name }) => name !== ERASED);

  const known = { person, details, tickedCodes: keysOf(ticked).orders };
  const ofOrders = await eventsOfOrders(ctx, { orders, parties }, (code) => recognizer(known, code));
  const unmerged = await unmergedEvents(ctx, { person, orders });
  const { named, staleTerms } = await foundBySearch(db, person, orders);
  const namesakes = await findNamesakes(db, details);
  // An order of which they are the installer may be named after them too, and that name goes only with its customer.
  const settled = [
    ...ticks.orders,
    ...own.orders.filter((order) => recognizer(known)(partyIn(order, 'customer'))).map(({ code }) => code),
  ];
  const otherCodes = [
    ...keysOf(found).orders.filter((code) => !own.orders.some((order) => order.code === code)),
    ...named,
    ...namesakes.codes,
  ];
  const theirIds = new Set(payments.map(({ id }) => id));
  const others = await readRecords(
    db,
    [...new Set(otherCodes)].filter((code) => !settled.includes(code)),
    [...paymentIds, ...namesakes.paymentIds].filter((id) => !theirIds.has(id)),
  );
  return {
    ...known,
    orders,
    payments,
    fingerprint: hash('sha256', JSON.stringify(keysOf(own))),
    parties,
    ...ofOrders,
    otherEventIds: unmerged.own,
    staleTerms,
    possiblyTheirs: {
      orders: others.orders.slice(0, MAX_LISTED),
      payments: others.payments.slice(0, MAX_LISTED),
      events: unmerged.sharingEmail,
      hasMore: namesakes.hasMore || Math.max(others.orders.length, others.payments.length) > MAX_LISTED,
    },
  };
}

// More than any person has. It bounds what web holds in memory, and what one transaction locks.
const MAX_RECORDS = 5000;

/** The records in which some party has their tax number or one of their e-mail addresses. */
async function candidatesFor(
  db: Database,
  person: Person,
): Promise<{ codes: string[]; paymentIds: string[] }> {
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

export function distinct<T>(values: readonly T[]): T[] {
  return [...new Map(values.map((value) => [JSON.stringify(value), value])).values()];
}

export function partiesIn(order: StoredOrder): Details[] {
  const parties = contentsOf(order).flatMap(({ customer, installer }) => [customer, installer]);
  return distinct(parties.filter((party) => party !== null));
}

/** In an order that was ticked, a party that PIED did not name is them too. A thin webhook names no customer. */
export function recognizer(
  { person, details, tickedCodes }: Pick<Holdings, 'person' | 'details' | 'tickedCodes'>,
  code?: string,
): IsTheirs {
  const names = new Set(details.flatMap(({ name }) => name ?? []));
  const isTicked = code !== undefined && tickedCodes.includes(code);
  return (party) =>
    isPerson(person, party) ||
    (!realTaxId(party?.taxId) && (names.has(party?.name ?? '') || (isTicked && !party?.name)));
}
