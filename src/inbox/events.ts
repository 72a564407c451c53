import { type Selectable, sql } from 'kysely';
import { v7 as timeOrderedId } from 'uuid';
import type { Nudge } from '../../queues/producer.ts';
import { openCases } from '../cases/cases.ts';
import { inBatches } from '../platform/batches.ts';
import type { Database } from '../platform/database.ts';
import type { InboxTable, Source } from '../platform/tables.ts';
import type { Tx } from '../platform/transaction.ts';

export type InboxEvent = Pick<Selectable<InboxTable>, 'id' | 'source' | 'receivedAt' | 'body'>;

/** The most events that one job carries. */
export const BATCH_SIZE = 200;

/** The id is made here, not by Postgres, so that a write that timed out and its spooled copy are one row. */
export function newEvent(source: Source, receivedAt: Date, body: Buffer): InboxEvent {
  return { id: timeOrderedId({ msecs: receivedAt.getTime() }), source, receivedAt, body };
}

/** Ids sort by the time of receipt: those of all earlier events are below this one. */
export function firstIdAt(time: Date): string {
  return timeOrderedId({ msecs: Math.max(0, time.getTime()), random: new Uint8Array(16) });
}

export async function storeEvents(db: Database, events: readonly InboxEvent[]): Promise<void> {
  if (events.length === 0) return;
  // The bodies travel as one value and are cut apart there: a parameter for each costs more than the write.
  const rows: object[] = [];
  let start = 1;
  for (const { id, source, receivedAt, body } of events) {
    rows.push({ id, source, at: receivedAt, start, length: body.length });
    start += body.length;
  }
  await sql`
    insert into inbox (id, source, received_at, body)
    select id, source, at, substring(${Buffer.concat(events.map(({ body }) => body))}::bytea from start for length)
    from json_to_recordset(${JSON.stringify(rows)}) as event (id uuid, source text, at timestamptz, start integer, length integer)
    on conflict do nothing
  `.execute(db);
}

export function normalizeNudges(events: readonly { id: string }[]): Nudge[] {
  const ids = events.map(({ id }) => id);
  return inBatches(ids, BATCH_SIZE).map((eventIds) => ({
    queue: 'normalize',
    name: `${eventIds.length} from ${eventIds[0]}`,
    data: { eventIds },
  }));
}

// Worded so that Postgres finds rows by their ids. It would take the index of pending rows for small, and
// read a whole backlog for each batch.
const IS_PENDING = sql`state not in ('done', 'unreadable')`;

// A batch of the largest bodies allowed would be 200 MiB, so it is read in parts of about this size.
const READ_BYTES = 8 * 1024 * 1024;

/** Those of these events that are still pending, in parts that fit in memory with ease. */
export async function* readPending(db: Database, ids: readonly string[]): AsyncGenerator<InboxEvent[]> {
  let left = ids;
  while (left.length > 0) {
    const { rows } = await sql<InboxEvent | (Omit<InboxEvent, 'body'> & { body: null })>`
      select id, source, received_at,
        case when sum(octet_length(body)) over (order by id) - octet_length(body) < ${READ_BYTES} then body end as body
      from inbox
      where id = any(${left}::uuid[]) and ${IS_PENDING}
    `.execute(db);
    left = rows.filter(({ body }) => body === null).map(({ id }) => id);
    yield rows.filter((row) => row.body !== null);
  }
}

export async function markDone(tx: Tx, ids: readonly string[]): Promise<void> {
  await sql`update inbox set state = 'done' where id = any(${ids}::uuid[]) and ${IS_PENDING}`.execute(tx.db);
}

export async function markUnreadable(
  tx: Tx,
  id: string,
  details: { problem: string; code?: string },
): Promise<void> {
  if (await repeatsUnreadable(tx, id)) return markDone(tx, [id]);
  const marked = await tx.db
    .updateTable('inbox')
    .set({ state: 'unreadable', problem: details.problem })
    .where('id', '=', id)
    .where('state', '=', 'pending')
    .returning('id')
    .execute();
  if (marked.length > 0) await openCases(tx, [{ kind: 'event-unreadable', subject: id, details }]);
}

// Every poll brings a malformed order back until someone mends it, and one case is enough.
async function repeatsUnreadable(tx: Tx, id: string): Promise<boolean> {
  const twin = await tx.db
    .selectFrom(['inbox as event', 'inbox as earlier'])
    .select('earlier.id')
    .where('event.id', '=', id)
    .where('event.source', '<>', 'webhook')
    .where('earlier.state', '=', 'unreadable')
    .whereRef('earlier.body', '=', 'event.body')
    .limit(1)
    .executeTakeFirst();
  return twin !== undefined;
}
