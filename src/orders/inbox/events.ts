import { sql } from 'kysely';
import { v7 as timeOrderedId } from 'uuid';
import { z } from 'zod';
import { type Nudge } from '../../../queues/producer.ts';
import { openCases } from '../../cases/cases.ts';
import { inBatches } from '../../platform/batches.ts';
import type { Database } from '../../platform/db/database.ts';
import { ALWAYS, isOneOf, isTrue, type Write, writeTogether } from '../../platform/db/rows.ts';
import type { Tx } from '../../platform/db/transaction.ts';
import type { Message } from '../../platform/message.ts';
import { asStored } from '../../platform/message.ts';
import type { Source } from '../../ports/observation.ts';
import type { RawEvent } from '../../ports/order-source.ts';
import { tickNudge } from '../../work/periodic.ts';
import { jobKind, nudgeOf } from '../../work/work.ts';
import { blankIfErased, bodyToKeep } from './erased-events.ts';
import { EVENT_UNREADABLE } from './unreadable-case.ts';

/** The most events that one job carries. */
export const BATCH_SIZE = 200;

/** The id is made here, not by Postgres, so that a write that timed out and its spooled copy are one row. */
export function newEvent(source: Source, receivedAt: Date, body: Buffer, traceparent?: string): RawEvent {
  return { id: timeOrderedId({ msecs: receivedAt.getTime() }), source, receivedAt, body, traceparent };
}

/** Ids sort by the time of receipt: those of all earlier events are below this one. */
export function firstIdAt(time: Date): string {
  return timeOrderedId({ msecs: Math.max(0, time.getTime()), random: new Uint8Array(16) });
}

export function storeEvents(db: Database, events: readonly RawEvent[]): Promise<void> {
  return writeTogether(db, [storingOf(events)]);
}

export function storingOf(events: readonly RawEvent[], onlyIf = ALWAYS): Write {
  if (events.length === 0) return undefined;
  // The bodies travel as one value and are cut apart there: a parameter for each costs more than the write.
  const rows: object[] = [];
  let start = 1;
  for (const { id, source, receivedAt, body, traceparent } of events) {
    rows.push({ id, source, at: receivedAt, traceparent, start, length: body.length });
    start += body.length;
  }
  return sql`
    insert into inbox (id, source, received_at, traceparent, body)
    select id, source, at, traceparent, substring(${Buffer.concat(events.map(({ body }) => body))}::bytea from start for length)
    from json_to_recordset(${JSON.stringify(rows)})
      as event (id uuid, source text, at timestamptz, traceparent text, start integer, length integer)
    where ${onlyIf}
    on conflict do nothing
  `;
}

export const NORMALIZE = jobKind({
  kind: 'normalize',
  queue: 'normalize',
  job: z.object({ eventIds: z.array(z.guid()) }),
  name: ({ eventIds }) => batchName(eventIds),
});

export const batchName = (ids: readonly string[]): string => `${ids.length} from ${ids[0]}`;

export function normalizeNudges(events: readonly { id: string }[]): Nudge[] {
  const ids = events.map(({ id }) => id);
  return inBatches(ids, BATCH_SIZE).map((eventIds) => nudgeOf(NORMALIZE, { eventIds }));
}

// Worded so that Postgres finds rows by their ids. It would take the index of pending rows for small, and
// read a whole backlog for each batch.
const IS_PENDING = sql`state not in ('done', 'unreadable')`;

export function isAnyPending(db: Database, ids: readonly string[]): Promise<boolean> {
  return isTrue(db, sql`exists (select from inbox where id = any(${ids}) and ${IS_PENDING})`);
}

// A batch of the largest bodies allowed would be 200 MiB, so it is read in parts of about this size. A batch of ordinary
// ones fits in one, and the largest come one at a time: each takes several times its size while it is read.
const READ_BYTES = 900 * 1024;

/** Those of these events that are still pending, in parts that fit in memory with ease. */
export async function* readPending(db: Database, ids: readonly string[]): AsyncGenerator<RawEvent[]> {
  let left = ids;
  while (left.length > 0) {
    const { rows } = await sql<RawEvent | (Omit<RawEvent, 'body'> & { body: null })>`
      select id, source, received_at, traceparent,
        case when sum(octet_length(body)) over (order by id) - octet_length(body) < ${READ_BYTES} then body end as body
      from inbox
      where ${isOneOf(sql`id`, left)} and ${IS_PENDING}
    `.execute(db);
    left = rows.filter(({ body }) => body === null).map(({ id }) => id);
    yield rows.filter((row) => row.body !== null);
  }
}

/** Marks events as done. The condition may name `event.code`, the order that an event is about. */
export function doneOf(events: readonly { eventId: string; code?: string }[], onlyIf = ALWAYS): Write {
  if (events.length === 0) return undefined;
  const [ids, codes] = [events.map(({ eventId }) => eventId), events.map(({ code }) => code ?? null)];
  const code = sql`(${codes}::text[])[array_position(${ids}::uuid[], inbox.id)]`;
  return sql`
    update inbox set state = 'done', order_code = ${code}, body = ${bodyToKeep(code)}
    where ${IS_PENDING} and id = any(array(
      select id from unnest(${ids}::uuid[], ${codes}::text[]) as event (id, code) where ${onlyIf}))`;
}

/** `codes` are those of all the orders that the event is seen to hold. */
export async function markUnreadable(
  tx: Tx,
  id: string,
  codes: readonly string[],
  details: { problem: Message; code?: string },
): Promise<void> {
  await blankIfErased(tx, id, codes);
  if (await repeatsUnreadable(tx, id)) return writeTogether(tx.db, [doneOf([{ eventId: id }])]);
  const code = details.code ?? (codes.length === 1 ? codes[0] : undefined);
  const firstEventId = code ? await eventWithOpenCase(tx, code) : null;
  const marked = await tx.db
    .updateTable('inbox')
    .set({ state: 'unreadable', problem: asStored(details.problem), firstEventId })
    .where('id', '=', id)
    .where('state', '=', 'pending')
    .returning('source')
    .executeTakeFirst();
  if (marked && !firstEventId)
    await openCases(tx, [{ kind: EVENT_UNREADABLE, subject: id, details: { ...details, code } }]);
  if (marked?.source === 'webhook') tx.nudges.push(tickNudge('poll'));
}

/** An order that is malformed in PIED is so in its webhook and in each listing, and has one case for them all. */
async function eventWithOpenCase({ db }: Tx, code: string): Promise<string | null> {
  await sql`select pg_advisory_xact_lock(hashtext(${`unreadable ${code}`}))`.execute(db);
  const { rows } = await sql<{ subject: string }>`
    select subject from cases where kind = 'event-unreadable' and status = 'open' and details ->> 'code' = ${code}
    limit 1 for share`.execute(db);
  return rows[0]?.subject ?? null;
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
