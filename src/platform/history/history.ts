import { sql } from 'kysely';
import { z } from 'zod';
import type { Database } from '../db/database.ts';
import { ALWAYS, type Write, writeTogether } from '../db/rows.ts';
import type { Effects, Tx } from '../db/transaction.ts';
import type { Action } from '../http/route.ts';

export type Entity =
  | 'order'
  | 'payment'
  | 'dispatch'
  | 'payments'
  | 'poll'
  | 'event'
  | 'case'
  | 'statement'
  | 'login'
  | 'queue'
  | 'privacy'
  | 'export'
  | 'database';

/** Why a state changed. `cause` is a fixed word; `detail` may quote an operator or an outside system. */
export interface Why<Cause extends string = string> {
  cause: Cause;
  detail?: string;
  operator?: string;
}

/** One line of history. Where `from` and `to` are the same, something happened that changed no state. */
export interface Step extends Why {
  subject: string;
  from: string | null;
  to: string;
  requestId?: string | null;
}

/** Whether an operator who saw the row before these steps saw something else: its state, or no action. */
export function mattersToOperator(steps: readonly Step[]): boolean {
  return steps.some(({ from, to, operator }) => from !== to || operator);
}

/** The operator's action among these steps, if there is one. */
export function actionIn(steps: readonly Step[]): Action | undefined {
  const step = steps.findLast(({ operator }) => operator);
  return step?.operator ? { operator: step.operator, reason: step.detail ?? '' } : undefined;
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
  tx.logs.push(...logsOf(entity, steps));
  return writeTogether(tx.db, [historyOf(entity, steps, tx.now)]);
}

export function historyOf(entity: Entity, steps: readonly Step[], now: Date, onlyIf = ALWAYS): Write {
  if (steps.length === 0) return undefined;
  return sql`
    insert into history (entity, at, subject, from_state, to_state, cause, detail, operator, request_id)
    select ${entity}, ${now}, step.*
    from json_to_recordset(${JSON.stringify(steps)})
      as step (subject text, "from" text, "to" text, cause text, detail text, operator text, "requestId" text)
    where ${onlyIf}
  `;
}

/** A line for each change of state. A detail may quote a person or an outside system, so it is left out. */
export function logsOf(entity: Entity, steps: readonly Step[]): Effects['logs'] {
  return steps
    .filter(({ from, to }) => from && from !== to)
    .map(({ subject, from, to, cause, requestId }) => [
      { [entity === 'order' ? 'code' : entity]: subject, requestId: requestId ?? undefined, from, cause },
      `${entity} ${to}`,
    ]);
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
