import { sql } from 'kysely';
import { contentsOf, partyIn } from '../orders/erased.ts';
import { CODES_IN_BODY } from '../orders/inbox/erased-events.ts';
import { codePattern, cutOrders, textOf } from '../orders/inbox/raw-text.ts';
import type { StoredOrder } from '../orders/order.ts';
import { findOrders } from '../orders/queries.ts';
import type { StoredPayment } from '../payments/payment.ts';
import { findPayments } from '../payments/queries.ts';
import { inBatches } from '../platform/batches.ts';
import type { Database } from '../platform/db/database.ts';
import { isNamed, type Observation } from '../ports/observation.ts';
import type { RawEvent } from '../ports/order-source.ts';
import type { Runtime } from '../ports/runtime.ts';
import { billedIn, customerOf, type Details, realTaxId, sidesOf } from './details.ts';
import { mayHold, mentions } from './mentions.ts';
import { addKey, identify, isPerson, type Keys, type Lookup, type Person } from './person.ts';
import { isBlockOf, PARTY, partyBlocks } from './raw-parties.ts';
import { idsWhere, scan } from './scan.ts';

/** All that Vigia holds about one person. A record is among it only if they are, or were, one of its parties. */
export interface Holdings {
  person: Person;
  /** Each version of their details. */
  details: Details[];
  orders: StoredOrder[];
  payments: StoredPayment[];
  /** Of the events that note their order, and that may hold them. */
  orderEventIds: string[];
  /** Of the rest of those events, which stay. */
  keptEventIds: string[];
  /** Of those that note none: unreadable ones, budgets, those still waiting, and those of the first release. */
  otherEventIds: string[];
  /** The codes of others' orders that a search still finds by their tax number. Only that word goes. */
  staleTerms: string[];
  /** What holds their tax number or e-mail address in some other way, such as in a note. It is left as it is. */
  possiblyTheirs: { orders: string[]; payments: string[]; events: string[] };
}

const BODY = sql`encode(body, 'escape')`;

export async function findHoldings(ctx: Runtime, lookup: Lookup): Promise<Holdings> {
  const { db } = ctx;
  const { person, keys } = await identify(ctx, lookup);
  const events = await eventsMentioning(ctx, person, keys);
  const billedCodes = new Set([...events.customerOf, ...(await billedInCases(db, person))]);
  const formerCodes = new Set([...billedCodes, ...events.installerOf]);
  for (const code of formerCodes) addKey(keys, 'codes', code);

  const mentioning = await readRecords(db, [...keys.codes], [...keys.paymentIds]);
  const asParty = (order: StoredOrder): Details[] =>
    partiesIn(order).filter((party) => isPerson(person, party));
  const orders = mentioning.orders.filter(
    (order) => formerCodes.has(order.code) || asParty(order).length > 0,
  );
  const payments = mentioning.payments.filter((payment) => isPayer(person, payment));
  const details = distinct([...orders.flatMap(asParty), ...payments.map(customerOf)]);

  const codes = orders.map(({ code }) => code);
  const ofOrders = await eventsOfOrders(ctx, orders, recognizer({ person, details }), billedCodes);
  const staleTerms = others(await ordersWithStaleTerm(db, person), codes);
  const givesCode = sql`order_code is null and ${CODES_IN_BODY} && ${codes}::text[]`;
  const withCode = codes.length > 0 ? await idsWhere<string>(ctx, 'inbox', givesCode) : [];
  const withoutThem = eventCleaner(ctx, { person, orders });
  const otherEventIds: string[] = [];
  for await (const event of readEvents(db, distinct([...events.ofNoOrder, ...withCode])))
    if (event.orderCode === null && !withoutThem(event).equals(event.body)) otherEventIds.push(event.id);

  const possiblyTheirs = {
    orders: others(mentioning.orders, orders).map(({ code }) => code),
    payments: others(mentioning.payments, payments).map(({ id }) => id),
    events: others(events.ofNoOrder, otherEventIds),
  };
  return { person, details, orders, payments, ...ofOrders, otherEventIds, staleTerms, possiblyTheirs };
}

/** Every event of an order is its present customer's. For any other party, each event is read. */
async function eventsOfOrders(
  { db, systems }: Runtime,
  orders: readonly StoredOrder[],
  isTheirs: IsTheirs,
  billedCodes: ReadonlySet<string>,
): Promise<Pick<Holdings, 'orderEventIds' | 'keptEventIds'>> {
  const { rows } = await sql<{ id: string; orderCode: string }>`
    select id, order_code from inbox
    where order_code = any(${orders.map(({ code }) => code)}::text[]) and body <> '' order by id`.execute(db);
  const idsOf = (code: string): string[] => rows.filter((row) => row.orderCode === code).map(({ id }) => id);

  const keptEventIds: string[] = [];
  for (const order of orders.filter((some) => !isTheirs(partyIn(some, 'customer')))) {
    const contents = contentsOf(order);
    const wasBilled = billedCodes.has(order.code) || contents.some(({ customer }) => isTheirs(customer));
    const asInstaller = contents.flatMap(({ installer }) =>
      installer && isTheirs(installer) ? installer : [],
    );
    for await (const event of readEvents(db, idsOf(order.code))) {
      const reading = systems.orderSource.readEvent(event);
      if (reading.kind !== 'order') continue;
      const { customer, installer } = reading.observation.content;
      // With no billed party, an event may still have the order's name and the delivery address.
      if (isTheirs(customer) || isTheirs(installer) || (wasBilled && !isNamed(customer))) continue;
      if (!isNamed(installer) && asInstaller.some((party) => mentions(textOf(event.body), party))) continue;
      keptEventIds.push(event.id);
    }
  }
  return {
    orderEventIds: others(
      rows.map(({ id }) => id),
      keptEventIds,
    ),
    keptEventIds,
  };
}

function others<T>(all: readonly T[], own: readonly T[]): T[] {
  const known = new Set(own);
  return all.filter((one) => !known.has(one));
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

function isPayer(person: Person, payment: StoredPayment): boolean {
  return payment.purchaseId === person.purchaseId || isPerson(person, customerOf(payment));
}

/** For the parties of a record that is known to be theirs. There, one with their name and no tax number is them too. */
export type IsTheirs = (party: Details | null | undefined) => boolean;

export function recognizer({ person, details }: Pick<Holdings, 'person' | 'details'>): IsTheirs {
  const names = new Set(details.flatMap(({ name }) => name ?? []));
  return (party) => isPerson(person, party) || (!realTaxId(party?.taxId) && names.has(party?.name ?? ''));
}

const taxIdOf = ({ identifiers }: Person): string | undefined =>
  identifiers.find((identifier) => !identifier.includes('@'));

/** An order that has since been billed to another may still name them in a case. */
async function billedInCases(db: Database, person: Person): Promise<string[]> {
  const taxId = taxIdOf(person);
  if (!taxId) return [];
  const { rows: cases } = await sql<{ subject: string; details: unknown }>`
    select subject, details from cases where kind = 'order-changed' and ${mayHold(sql`details::text`, [taxId])}
  `.execute(db);
  const billing = cases.filter((some) => sidesOf(some).some((side) => isPerson(person, billedIn(side))));
  return billing.map(({ subject }) => subject);
}

/** A term that the order no longer accounts for proves no party, since it may be left from an earlier name. */
async function ordersWithStaleTerm(db: Database, person: Person): Promise<string[]> {
  const taxId = taxIdOf(person);
  if (!taxId) return [];
  const { rows } = await sql<{ code: string }>`
    select code from order_terms join orders using (seq)
    where terms @@ ${taxId.toLowerCase()}::tsquery and not ${mayHold(sql`concat(code, facts)`, [taxId])}
  `.execute(db);
  return rows.map(({ code }) => code);
}

/** Adds the orders whose events mention the person. Gives those of which an event makes them a party. */
async function eventsMentioning(
  ctx: Runtime,
  person: Person,
  keys: Keys,
): Promise<{ customerOf: string[]; installerOf: string[]; ofNoOrder: string[] }> {
  const identifiers = [...person.identifiers, ...person.otherEmails];
  const found = { customerOf: [] as string[], installerOf: [] as string[], ofNoOrder: [] as string[] };
  if (identifiers.length === 0) return found;
  const ids: string[] = [];
  const events = scan<{ id: string; orderCode: string | null }>(
    ctx,
    'inbox',
    (inRange) => sql`select id, order_code from inbox where ${inRange} and ${mayHold(BODY, identifiers)}`,
  );
  for await (const { id, orderCode } of events) {
    ids.push(id);
    if (orderCode === null) found.ofNoOrder.push(id);
    else addKey(keys, 'codes', orderCode);
  }
  for await (const event of readEvents(ctx.db, ids)) {
    const reading = ctx.systems.orderSource.readEvent(event);
    if (reading.kind !== 'order') continue;
    const { code, content } = reading.observation;
    if (isPerson(person, content.customer)) found.customerOf.push(code);
    if (isPerson(person, content.installer)) found.installerOf.push(code);
  }
  return found;
}

function isPartyOf(person: Person, { content }: Observation): boolean {
  return isPerson(person, content.customer) || isPerson(person, content.installer);
}

type StoredEvent = RawEvent & { state: string; orderCode: string | null };

/** A few at a time, since each may be large. */
export async function* readEvents(db: Database, ids: readonly string[]): AsyncGenerator<StoredEvent> {
  for (const some of inBatches(ids.toSorted(), 20))
    yield* await db.selectFrom('inbox').selectAll().where('id', 'in', some).orderBy('id').execute();
}

/** Gives the function that takes the person's orders and budgets out of an event's body, and leaves all others in it. */
export function eventCleaner(
  { systems }: Runtime,
  { person, orders }: Pick<Holdings, 'person' | 'orders'>,
): (event: RawEvent) => Buffer {
  const codes = orders.map(({ code }) => code);
  const ownCode = new RegExp(codePattern(codes));
  const isTheirs = (order: string): boolean =>
    ownCode.test(order) || partyBlocks(order).some((block) => isBlockOf(person, block));
  const codeOrParty = new RegExp(`${ownCode.source}|${PARTY}`, 'g');
  return (event) => {
    const reading = systems.orderSource.readEvent(event);
    if (reading.kind !== 'order') return cutOrders(event.body, codeOrParty, isTheirs);
    const { observation } = reading;
    return codes.includes(observation.code) || isPartyOf(person, observation) ? Buffer.alloc(0) : event.body;
  };
}
