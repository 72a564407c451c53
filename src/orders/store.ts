import { sql } from 'kysely';
import type { Nudge } from '../../queues/producer.ts';
import { type ConcernChange, syncConcerns } from '../cases/cases.ts';
import type { NewCase } from '../cases/kinds.ts';
import { findOpenCase } from '../cases/queries.ts';
import { historyOf } from '../core/history.ts';
import { isIn } from '../core/states.ts';
import { notFound } from '../platform/problem.ts';
import { updateOf, writeTogether } from '../platform/rows.ts';
import type { Tx } from '../platform/transaction.ts';
import { caseOf } from './concern.ts';
import { isBacklog, isPaid, newest } from './merge.ts';
import type { Order, StoredOrder } from './order.ts';
import { searchTermsOf } from './search.ts';
import { settle } from './settle.ts';

/** Adds an empty row for each code that has none, so that there is something to lock. */
export async function ensureOrders(tx: Tx, codes: readonly string[]): Promise<void> {
  await sql`
    insert into orders (code, first_seen_at)
    select code, ${tx.now} from unnest(${codes}::text[]) as wanted (code)
    where not exists (select from orders where orders.code = wanted.code)
    order by code collate "C"
    on conflict (code) do nothing
  `.execute(tx.db);
}

/**
 * The one way in which orders are written: locks them, applies a pure rule and then `settle`, and
 * stores the rows with their history, cases and jobs.
 */
export async function changeOrders(
  tx: Tx,
  codes: readonly string[],
  rule: (order: Order) => Order,
): Promise<Order[]> {
  const pairs = (await lockOrders(tx, codes)).map((before) => ({
    before,
    after: settle(rule({ ...before, steps: [], incidents: [] }), tx),
  }));
  const orders = pairs.map(({ after }) => after);
  const rows = pairs.map(({ before, after }) => [before, columnsOf(after)] as const);
  const steps = orders.flatMap((order) => order.steps);
  await writeTogether(tx.db, [
    updateOf('orders', 'code', rows),
    searchTermsOf(pairs),
    historyOf(tx, 'order', steps),
  ]);

  const changes: ConcernChange[] = [];
  for (const { before, after } of pairs) {
    tx.nudges.push(...newNudges(before, after));
    for (const incident of after.incidents) changes.push(await incidentChange(tx, incident));
    if (before.concern === after.concern) continue;
    changes.push({
      subject: after.code,
      from: before.concern,
      to: after.concern && caseOf(after, after.concern, tx),
    });
  }
  await syncConcerns(tx, changes);
  return orders;
}

/** A new kind of change must not hide behind the case of an earlier one: that case gives way to one for both. */
async function incidentChange(tx: Tx, incident: NewCase): Promise<ConcernChange> {
  const { kind, subject } = incident;
  if (kind !== 'order-changed') return { subject, from: null, to: incident };
  const earlier = (await findOpenCase(tx.db, incident))?.details.changes ?? [];
  const changes = [...new Set([...earlier, ...incident.details.changes])];
  return {
    subject,
    from: changes.length > earlier.length ? kind : null,
    to: { kind, subject, details: { changes } },
  };
}

export async function changeOrder(tx: Tx, code: string, rule: (order: Order) => Order): Promise<Order> {
  const [order] = await changeOrders(tx, [code], rule);
  if (!order) throw notFound(`order ${code}`);
  return order;
}

async function lockOrders(tx: Tx, codes: readonly string[]): Promise<StoredOrder[]> {
  if (codes.length === 0) return [];
  const { rows } = await sql<StoredOrder>`
    select * from orders where code = any(${codes}::text[]) order by code for update
  `.execute(tx.db);
  return rows;
}

/** Some columns repeat what the facts say, so that they can be searched. */
function columnsOf(order: Order): object {
  const { facts } = order;
  return {
    ...order,
    paid: facts !== null && isPaid(facts),
    unsent: unsentOf(order),
    totalCents: facts && newest(facts).value.totalCents,
    orderCreatedAt: facts?.orderCreated ? new Date(facts.orderCreated) : null,
    recoveredAt: facts?.firstSeenPaid?.source === 'poll' ? new Date(facts.firstSeenPaid.at) : null,
  };
}

function unsentOf(order: Order): Order['unsent'] {
  if (!order.facts || !isPaid(order.facts) || isIn(order, 'delivered', 'dismissed')) return null;
  return order.state === 'captured' && isBacklog(order.facts) ? 'backlog' : 'recent';
}

type DueWork = Pick<StoredOrder, 'code' | 'state' | 'dueAt' | 'fetchAt'>;

// A call in flight needs no job: should its worker die, the sweep finds the lease run out.
function newNudges(before: DueWork, after: DueWork): Nudge[] {
  const isNew = (time: 'dueAt' | 'fetchAt'): boolean => after[time]?.getTime() !== before[time]?.getTime();
  return [
    ...(after.state !== 'sending' && (isNew('dueAt') || after.state !== before.state) ? erpNudge(after) : []),
    ...(isNew('fetchAt') ? fetchNudge(after) : []),
  ];
}

export function erpNudge(order: DueWork): Nudge[] {
  const { code, dueAt } = order;
  const queue = isIn(order, 'queued') ? 'dispatch' : 'erp-inquire';
  return dueAt ? [{ queue, name: `order ${code}`, data: { code }, dueAt }] : [];
}

export function fetchNudge({ code, fetchAt }: DueWork): Nudge[] {
  return fetchAt ? [{ queue: 'pied', name: `order ${code}`, data: { code }, dueAt: fetchAt }] : [];
}
