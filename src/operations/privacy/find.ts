import { sql } from 'kysely';
import type { Runtime } from '../../calls/runtime.ts';
import { contentsOf } from '../../orders/erased.ts';
import { CODES_IN_BODY } from '../../orders/inbox/erased-events.ts';
import { codePattern, cutOrders, textOf } from '../../orders/inbox/raw-text.ts';
import type { StoredOrder } from '../../orders/order.ts';
import { findOrders } from '../../orders/queries.ts';
import type { StoredPayment } from '../../payments/payment.ts';
import { findPayments } from '../../payments/queries.ts';
import { inBatches } from '../../platform/batches.ts';
import type { Database } from '../../platform/db/database.ts';
import type { RawEvent } from '../../ports/order-source.ts';
import {
  ANY_TAX_NUMBER,
  customerOf,
  type Details,
  holdsIdentifier,
  identifierMark,
  type Mark,
  marksOf,
  matcherOf,
  matches,
  patternOf,
  roughPattern,
} from './marks.ts';
import { addKey, identify, isPerson, type Keys, type Lookup, type Person } from './person.ts';
import { idsWhere, scan } from './scan.ts';

/** All that Vigia holds about one person. An order is among it if anything stored about that order names them. */
export interface Holdings {
  person: Person;
  /** Each version of their details. */
  details: Details[];
  /** What gives them away in any text. */
  marks: Mark[];
  orders: StoredOrder[];
  payments: StoredPayment[];
  /** Of the events that note their order. */
  orderEventIds: string[];
  /** Of those that note none: unreadable ones, budgets, those still waiting, and those of the first release. */
  otherEventIds: string[];
}

const BODY = sql`encode(body, 'escape')`;

export async function findHoldings(ctx: Runtime, lookup: Lookup): Promise<Holdings> {
  const { db } = ctx;
  const { person, keys } = await identify(ctx, lookup);
  await addFormerOrders(db, person, keys);
  const named = await eventsNaming(ctx, person, keys);

  const { orders, payments } = await readRecords(db, [...keys.codes], [...keys.paymentIds]);
  const details = distinct([
    ...orders.flatMap((order) => partiesIn(order).filter((party) => isPerson(person, party))),
    ...payments.filter((payment) => isPayer(person, payment)).map(customerOf),
  ]);
  // An address that others share does not give them away.
  const marks = [
    ...[...person.identifiers, ...person.otherEmails].map(identifierMark),
    ...details.flatMap((some) => marksOf({ ...some, email: null })),
  ];
  const holdings = { person, details, marks, orders, payments };

  const codes = orders.map(({ code }) => code);
  const { rows } = await sql<{ id: string }>`
    select id from inbox where order_code = any(${codes}::text[]) and body <> '' order by id`.execute(db);
  const mayBeTheirs = sql`order_code is null and (${CODES_IN_BODY} && ${codes}::text[] or ${BODY} ~* ${roughPattern(marks)})`;
  const candidates = marks.length + codes.length > 0 ? await idsWhere<string>(ctx, 'inbox', mayBeTheirs) : [];
  const withoutThem = eventCleaner(ctx, holdings);
  const otherEventIds: string[] = [];
  for await (const event of readEvents(db, [...new Set([...named, ...candidates])]))
    if (event.orderCode === null && !withoutThem(event).equals(event.body)) otherEventIds.push(event.id);
  return { ...holdings, orderEventIds: rows.map(({ id }) => id), otherEventIds };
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

export function isPayer(person: Person, payment: StoredPayment): boolean {
  return payment.purchaseId === person.purchaseId || isPerson(person, customerOf(payment));
}

/** An order that has since been billed to another may still name them in a case, or in the words that find it. */
async function addFormerOrders(db: Database, { identifiers }: Person, keys: Keys): Promise<void> {
  const taxId = identifiers.find((identifier) => !identifier.includes('@'));
  if (!taxId) return;
  const { rows } = await sql<{ code: string }>`
    select subject collate "C" as code from cases
    where kind = 'order-changed' and ${holdsIdentifier(sql`details::text`, [taxId])}
    union select code from order_terms join orders using (seq) where terms @@ ${taxId.toLowerCase()}::tsquery
  `.execute(db);
  for (const { code } of rows) addKey(keys, 'codes', code);
}

/** Adds the orders whose events name the person, and gives the events that do so and note no order. */
async function eventsNaming(ctx: Runtime, { identifiers }: Person, keys: Keys): Promise<string[]> {
  if (identifiers.length === 0) return [];
  const ids: string[] = [];
  const events = scan<{ id: string; orderCode: string | null }>(
    ctx,
    'inbox',
    (inRange) =>
      sql`select id, order_code from inbox where ${inRange} and ${holdsIdentifier(BODY, identifiers)}`,
  );
  for await (const { id, orderCode } of events) {
    if (orderCode === null) ids.push(id);
    else addKey(keys, 'codes', orderCode);
  }
  for await (const event of readEvents(ctx.db, ids)) {
    const reading = ctx.systems.orderSource.readEvent(event);
    if (reading.kind === 'order') addKey(keys, 'codes', reading.observation.code);
  }
  return ids;
}

type StoredEvent = RawEvent & { state: string; orderCode: string | null };

/** A few at a time, since each may be large. */
export async function* readEvents(db: Database, ids: readonly string[]): AsyncGenerator<StoredEvent> {
  for (const some of inBatches(ids.toSorted(), 20))
    yield* await db.selectFrom('inbox').selectAll().where('id', 'in', some).orderBy('id').execute();
}

/** Gives the function that takes the person out of an event's body, and leaves everybody else in it. */
export function eventCleaner(
  { systems }: Runtime,
  { person, marks, orders }: Pick<Holdings, 'person' | 'marks' | 'orders'>,
): (event: RawEvent) => Buffer {
  const codes = orders.map(({ code }) => code);
  const surely = new RegExp(
    `${codePattern(codes)}|${patternOf(person.identifiers.map(identifierMark))}`,
    'gi',
  );
  const perhaps = new RegExp(`${codePattern(codes)}|${patternOf(marks)}`, 'gi');
  const anyTaxNumber = matcherOf([ANY_TAX_NUMBER]);
  return (event) => {
    const reading = systems.orderSource.readEvent(event);
    if (reading.kind === 'order') {
      const isTheirs = codes.includes(reading.observation.code) || matches(textOf(event.body), surely);
      return isTheirs ? Buffer.alloc(0) : event.body;
    }
    // A namesake's unreadable order is still needed. Nothing is ever done with a budget.
    return cutOrders(
      event.body,
      perhaps,
      (order) => reading.kind === 'sign-of-life' || matches(order, surely) || !matches(order, anyTaxNumber),
    );
  };
}
