import { sql } from 'kysely';
import { z } from 'zod';
import type { Database } from '../platform/database.ts';
import { type Write, writeTogether } from '../platform/rows.ts';
import type { HistoryTable } from '../platform/tables.ts';
import type { Tx } from '../platform/transaction.ts';

export type Entity = HistoryTable['entity'];

/** Why a state changed. `cause` is a fixed word; `detail` may quote an operator or an outside system. */
export interface Cause {
  cause: string;
  detail?: string;
  operator?: string;
}

export interface Step extends Cause {
  subject: string;
  from: string | null;
  to: string;
  requestId?: string | null;
}

export const historyEntry = z.object({
  at: z.date(),
  from: z.string().nullable(),
  to: z.string(),
  cause: z.string(),
  detail: z.string().nullable(),
  operator: z.string().nullable(),
  requestId: z.string().nullable(),
});

export type HistoryEntry = z.infer<typeof historyEntry>;

export function recordHistory(tx: Tx, entity: Entity, steps: readonly Step[]): Promise<void> {
  return writeTogether(tx.db, [historyOf(tx, entity, steps)]);
}

/** The write for these steps. Each change of state is also logged, once the transaction has committed. */
export function historyOf(tx: Tx, entity: Entity, steps: readonly Step[]): Write {
  if (steps.length === 0) return undefined;
  // A detail may quote a person or an outside system, so it stays out of the log.
  for (const { subject, from, to, cause, requestId } of steps) {
    if (!from || from === to) continue;
    tx.logs.push([
      { [entity === 'order' ? 'code' : entity]: subject, requestId: requestId ?? undefined, from, cause },
      `${entity} ${to}`,
    ]);
  }
  return sql`
    insert into history (entity, at, subject, from_state, to_state, cause, detail, operator, request_id)
    select ${entity}, ${tx.now}, step.*
    from json_to_recordset(${JSON.stringify(steps)})
      as step (subject text, "from" text, "to" text, cause text, detail text, operator text, "requestId" text)
  `;
}

/** Oldest first. */
export function readHistory(db: Database, entity: Entity, subject: string): Promise<HistoryEntry[]> {
  return db
    .selectFrom('history')
    .select(['at', 'fromState as from', 'toState as to', 'cause', 'detail', 'operator', 'requestId'])
    .where('entity', '=', entity)
    .where('subject', '=', subject)
    .orderBy('id')
    .execute();
}
