import { sql } from 'kysely';
import type { Runtime } from '../../calls/runtime.ts';
import { contentsOf } from '../../orders/erased.ts';
import { CODES_IN_BODY } from '../../orders/inbox/erased-events.ts';
import { codePattern, cutOrders } from '../../orders/inbox/raw-text.ts';
import type { StoredOrder } from '../../orders/order.ts';
import { findOrders } from '../../orders/queries.ts';
import type { StoredPayment } from '../../payments/payment.ts';
import { findPayments } from '../../payments/queries.ts';
import { inBatches } from '../../platform/batches.ts';
import type { Database } from '../../platform/db/database.ts';
import type { Observation } from '../../ports/observation.ts';
import type { RawEvent } from '../../ports/order-source.ts';
import { billedIn, customerOf, type Details, realTaxId, sidesOf } from './details.ts';
import { mayHold } from './mentions.ts';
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
  /** Of the events that note their order. */
  orderEventIds: string[];
  /** Of those that note none: unreadable ones, budgets, those still waiting, and those of the first release. */
  otherEventIds: string[];
  /** What holds their tax number or e-mail address in some other way, such as in a note. It is left as it is. */
  possiblyTheirs: { orders: string[]; payments: string[]; events: string[] };
}

const BODY = sql`encode(body, 'escape')`;

export async function findHoldings(ctx: Runtime, lookup: Lookup): Promise<Holdings> {
  const { db } = ctx;
  const { person, keys } = await identify(ctx, lookup);
  const events = await eventsMentioning(ctx, person, keys);
  const formerCodes = new Set([...events.partyOf, ...(await formerOrders(db, person))]);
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
  const { rows } = await sql<{ id: string }>`
    select id from inbox where order_code = any(${codes}::text[]) and body <> '' order by id`.execute(db);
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
  const orderEventIds = rows.map(({ id }) => id);
  return { person, details, orders, payments, orderEventIds, otherEventIds, possiblyTheirs };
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

/** An order that has since passed to another party may still name them in a case, or in the words that find it. */
async function formerOrders(db: Database, person: Person): Promise<string[]> {
  const taxId = person.identifiers.find((identifier) => !identifier.includes('@'));
  if (!taxId) return [];
  const { rows: cases } = await sql<{ subject: string; details: unknown }>`
    select subject, details from cases where kind = 'order-changed' and ${mayHold(sql`details::text`, [taxId])}
  `.execute(db);
  // A term that the order itself does not account for is left from an earlier party.
  const { rows: found } = await sql<{ code: string }>`
    select code from order_terms join orders using (seq)
    where terms @@ ${taxId.toLowerCase()}::tsquery and not ${mayHold(sql`concat(code, facts)`, [taxId])}
  `.execute(db);
  const billing = cases.filter((some) => sidesOf(some).some((side) => isPerson(person, billedIn(side))));
  return [...billing.map(({ subject }) => subject), ...found.map(({ code }) => code)];
}

/** Adds the orders whose events mention the person. Gives those of which an event makes them a party. */
async function eventsMentioning(
  ctx: Runtime,
  person: Person,
  keys: Keys,
): Promise<{ partyOf: Set<string>; ofNoOrder: string[] }> {
  const identifiers = [...person.identifiers, ...person.otherEmails];
  const [partyOf, ids, ofNoOrder] = [new Set<string>(), [] as string[], [] as string[]];
  if (identifiers.length === 0) return { partyOf, ofNoOrder };
  const events = scan<{ id: string; orderCode: string | null }>(
    ctx,
    'inbox',
    (inRange) => sql`select id, order_code from inbox where ${inRange} and ${mayHold(BODY, identifiers)}`,
  );
  for await (const { id, orderCode } of events) {
    ids.push(id);
    if (orderCode === null) ofNoOrder.push(id);
    else addKey(keys, 'codes', orderCode);
  }
  for await (const event of readEvents(ctx.db, ids)) {
    const reading = ctx.systems.orderSource.readEvent(event);
    if (reading.kind === 'order' && isPartyOf(person, reading.observation))
      partyOf.add(reading.observation.code);
  }
  return { partyOf, ofNoOrder };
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
