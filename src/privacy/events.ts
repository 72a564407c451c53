import { sql } from 'kysely';
import { partyIn } from '../orders/erased.ts';
import { rawEventOf } from '../orders/inbox/spool.ts';
import type { StoredOrder } from '../orders/order.ts';
import type { OrderParty } from '../orders/parties.ts';
import { inBatches } from '../platform/batches.ts';
import type { Context } from '../platform/context.ts';
import type { Database } from '../platform/db/database.ts';
import { Problem } from '../platform/http/problem.ts';
import { redisProblem } from '../platform/redis.ts';
import { SECOND } from '../platform/time.ts';
import { isNamed, type Role } from '../ports/observation.ts';
import type { RawEvent, Skimmed } from '../ports/order-source.ts';
import type { Runtime } from '../ports/runtime.ts';
import { emailsOf, type IsTheirs, isPerson, type Person } from './person.ts';

// Which of PIED's raw events hold a person. A merged event is found by its order. The few that are not merged have
// no order to be found by, so each of those is read.

/** A few at a time, since each may be large. */
export async function* readEvents(db: Database, ids: readonly string[]): AsyncGenerator<RawEvent> {
  for (const some of inBatches(ids.toSorted(), 20))
    yield* await db.selectFrom('inbox').selectAll().where('id', 'in', some).orderBy('id').execute();
}

/** Every event of an order is its present customer's. For any other party, each event is read. */
export async function eventsOfOrders(
  { db, systems }: Runtime,
  { orders, parties }: { orders: readonly StoredOrder[]; parties: readonly OrderParty[] },
  isTheirsIn: (code: string) => IsTheirs,
): Promise<{ orderEventIds: string[]; keptEventIds: string[] }> {
  const { rows } = await sql<{ id: string; orderCode: string }>`
    select id, order_code from inbox
    where order_code = any(${orders.map(({ code }) => code)}::text[]) and body <> '' order by id`.execute(db);

  const kept = new Set<string>();
  for (const order of orders) {
    const { code } = order;
    const isTheirs = isTheirsIn(code);
    if (isTheirs(partyIn(order, 'customer'))) continue;
    const was = (role: Role): boolean =>
      parties.some((party) => party.code === code && party.role === role && isTheirs(party));
    const ids = rows.filter(({ orderCode }) => orderCode === code).map(({ id }) => id);
    // An event that names no installer counts as that of the last one named.
    let isInstaller = was('installer');
    for await (const event of readEvents(db, ids)) {
      const reading = systems.orderSource.readEvent(event);
      if (reading.kind !== 'order') continue;
      const { customer, installer } = reading.observation.content;
      if (isNamed(installer) || isTheirs(installer)) isInstaller = isTheirs(installer);
      // With no billed party, an event may still have the order's name and the delivery address.
      const isCustomer = isNamed(customer) ? isTheirs(customer) : was('customer');
      if (!isCustomer && !isInstaller) kept.add(event.id);
    }
  }
  return { orderEventIds: rows.map(({ id }) => id).filter((id) => !kept.has(id)), keptEventIds: [...kept] };
}

interface Whose {
  person: Person;
  orders: readonly StoredOrder[];
}

function holdsThem({ codes, parties }: Skimmed, { person, orders }: Whose): boolean {
  return (
    parties.some(({ party }) => isPerson(person, party)) || orders.some(({ code }) => codes.includes(code))
  );
}

/** Of the events that are waiting or unreadable: those that hold them, and those where another has their e-mail address. */
export async function unmergedEvents(
  { db, systems }: Runtime,
  whose: Whose,
): Promise<{ own: string[]; sharingEmail: string[] }> {
  const { rows } = await sql<{ id: string }>`
    select id from inbox where state = 'pending' union all select id from inbox where state = 'unreadable'`.execute(
    db,
  );
  const emails = emailsOf(whose.person);
  const found = { own: [] as string[], sharingEmail: [] as string[] };
  for await (const event of readEvents(
    db,
    rows.map(({ id }) => id),
  )) {
    const skimmed = systems.orderSource.skimEvent(event);
    if (holdsThem(skimmed, whose)) found.own.push(event.id);
    else if (skimmed.parties.some(({ party }) => emails.includes(party.email?.toLowerCase() ?? '')))
      found.sharingEmail.push(event.id);
  }
  return found;
}

/** The webhooks that hold them, and wait in Redis for Postgres. Each job is read by itself, since it may hold megabytes. */
export async function spooledEventIds({ queues, systems }: Runtime, whose: Whose): Promise<string[]> {
  const ids: string[] = [];
  for (const jobId of await queues.spool.getRanges(['waiting', 'active', 'delayed', 'failed'], 0, -1)) {
    const events: RawEvent[] = ((await queues.spool.getJob(jobId))?.data.events ?? []).map(rawEventOf);
    for (const event of events)
      if (holdsThem(systems.orderSource.skimEvent(event), whose)) ids.push(event.id);
  }
  return ids;
}

export async function requireRedis({ redis }: Context): Promise<void> {
  if (!(await redisProblem(redis, 2 * SECOND))) return;
  throw new Problem(503, 'unavailable', {
    en: 'Redis is not answering, and it may hold some of this data. Nothing was erased. Try again once it is back.',
    ptBR: 'O Redis não está respondendo, e pode conter parte destes dados. Nada foi apagado. Tente de novo quando ele voltar.',
  });
}
