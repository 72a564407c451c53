import { sql } from 'kysely';
import type { Nudge } from '../../queues/producer.ts';
import { closeCases, openCases } from '../cases/cases.ts';
import type { CaseKey, NewCase } from '../cases/kinds.ts';
import { findOpenCase } from '../cases/queries.ts';
import { recordHistory } from '../core/history.ts';
import { notFound } from '../platform/problem.ts';
import type { Tx } from '../platform/transaction.ts';
import { caseOf } from './concern.ts';
import { isPaid, newest } from './merge.ts';
import { isIn, type Order, type StoredOrder } from './order.ts';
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
  const steps = orders.flatMap((order) => order.steps);
  await updateOrders(tx, orders);
  await recordHistory(tx, 'order', steps);

  const ended: CaseKey[] = [];
  const replaced: CaseKey[] = [];
  const raised: NewCase[] = [];
  for (const { before, after } of pairs) {
    tx.nudges.push(...newNudges(before, after));
    for (const incident of after.incidents) raised.push(await withEarlierChanges(tx, incident, replaced));
    if (before.concern === after.concern) continue;
    if (before.concern)
      (after.concern ? replaced : ended).push({ kind: before.concern, subject: after.code });
    if (after.concern) raised.push(caseOf(after, after.concern, tx));
  }
  await closeCases(tx, ended);
  await closeCases(tx, replaced, { quietly: true });
  await openCases(tx, raised);

  for (const { subject, from, to, cause, requestId } of steps) {
    if (from)
      tx.logs.push([{ code: subject, requestId: requestId ?? undefined, from, cause }, `order ${to}`]);
  }
  return orders;
}

/** A new kind of change must not hide behind the case of an earlier one: that case gives way to one for both. */
async function withEarlierChanges(tx: Tx, incident: NewCase, replaced: CaseKey[]): Promise<NewCase> {
  if (incident.kind !== 'order-changed') return incident;
  const earlier = (await findOpenCase(tx.db, incident))?.details.changes ?? [];
  const changes = [...new Set([...earlier, ...incident.details.changes])];
  if (earlier.length > 0 && changes.length > earlier.length) replaced.push(incident);
  return { ...incident, details: { changes } };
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

async function updateOrders(tx: Tx, orders: readonly Order[]): Promise<void> {
  if (orders.length === 0) return;
  const rows = orders.map(columnsOf);
  const columns = Object.keys(rows[0] ?? {}).filter((column) => column !== 'code');
  await sql`
    update orders set ${sql.raw(columns.map((column) => `${column} = changed.${column}`).join(', '))}
    from json_populate_recordset(null::orders, ${JSON.stringify(rows)}) as changed
    where orders.code = changed.code
  `.execute(tx.db);
}

function columnsOf(order: Order): object {
  const { facts } = order;
  return {
    code: order.code,
    state: order.state,
    facts,
    paid: facts !== null && isPaid(facts),
    total_cents: facts && newest(facts).value.totalCents,
    order_created_at: facts?.orderCreated ? new Date(facts.orderCreated) : null,
    enqueued_by_operator: order.enqueuedByOperator,
    due_since: order.dueSince,
    due_at: order.dueAt,
    attempts: order.attempts,
    fetch_at: order.fetchAt,
    fetch_attempts: order.fetchAttempts,
    review_at: order.reviewAt,
    concern: order.concern,
    request_id: order.requestId,
    sent_at: order.sentAt,
    sent_body: order.sentBody,
    call_ended_at: order.callEndedAt,
    asks: order.asks,
    misses: order.misses,
    last_answer: order.lastAnswer,
    baseline: order.baseline,
    delivered_at: order.deliveredAt,
    delivered_by: order.deliveredBy,
    marked_from: order.markedFrom,
    recovered_at: facts?.firstSeenPaid?.source === 'poll' ? new Date(facts.firstSeenPaid.at) : null,
  };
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
