import { isDeepStrictEqual as same } from 'node:util';
import type { RawBuilder, Selectable } from 'kysely';
import { sql } from 'kysely';
import type { Database } from '../platform/db/database.ts';
import type { Condition, Write } from '../platform/db/rows.ts';
import { rowsIn, upsertOf } from '../platform/db/rows.ts';
import type { CallsTable } from '../platform/db/tables.ts';
import type { Call, CallKey } from './call.ts';

/** For a select list: the newest calls of these kinds that the subject has, as JSON. `callIn` reads it. */
export function callsOf(subject: RawBuilder<unknown>, ...kinds: Call['kind'][]): RawBuilder<unknown> {
  return sql`(
    select json_agg(calls) from calls
    where subject = ${subject} and kind in (${sql.join(kinds.map((kind) => sql.lit(kind)))}) and state <> 'replaced')`;
}

/** The stored call that takes the place of `none`, if there is one. */
export function callIn(json: unknown, none: Call): Call {
  const calls = rowsIn<Selectable<CallsTable>>(json).map(({ isCounted: _isCounted, ...call }) => call);
  return calls.find(({ kind, part }) => kind === none.kind && part === none.part) ?? none;
}

/** A call before and after a change of its record. */
export type CallChange = [before: Call, after: Call];

/**
 * Only a call that was due gives way to a new one. Any other stays open, and so the index `one_open_call`
 * refuses the new one.
 */
export function writingOfCalls(changes: readonly CallChange[], onlyIf: Condition): Write {
  const rows = changes.flatMap(([before, after]): Call[] => {
    if (same(before, after)) return [];
    const isReplaced = after.number > before.number && before.state === 'due';
    return isReplaced ? [{ ...before, state: 'replaced', dueAt: null }, after] : [after];
  });
  return upsertOf('calls', 'subject, kind, part, number', rows, onlyIf);
}

/** Whether the call has a new time at which to be made or asked about. One that is out needs no job. */
export function isReplanned([before, after]: CallChange): boolean {
  return (
    after.dueAt !== null &&
    after.state !== 'out' &&
    (before.state !== after.state || !same(before.dueAt, after.dueAt))
  );
}

/** Gives whether this is the first time, so that a failure counts once however often its outcome is written. */
export async function markCounted(db: Database, { subject, kind, part, number }: CallKey): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable('calls')
    .set({ isCounted: true })
    .where((eb) => eb.and({ subject, kind, part, number, isCounted: false }))
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

/** For an erasure. An answer may quote the customer. */
export async function eraseAnswers(db: Database, subjects: readonly string[]): Promise<void> {
  await sql`update calls set answer = null where subject = any(${subjects}) and answer is not null`.execute(
    db,
  );
}
