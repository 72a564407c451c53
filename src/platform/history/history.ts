import { sql } from 'kysely';
import { z } from 'zod';
import type { Database } from '../db/database.ts';
import { ALWAYS, type Write, writeTogether } from '../db/rows.ts';
import type { Effects, Tx } from '../db/transaction.ts';
import type { Action } from '../http/route.ts';
import type { Subject } from '../log.ts';
import type { Message } from '../message.ts';
import { inEnglish } from '../message.ts';

export type Entity =
  | 'order'
  | 'payment'
  | 'dispatch'
  | 'payments'
  | 'poll'
  | 'proof'
  | 'event'
  | 'case'
  | 'statement'
  | 'login'
  | 'queue'
  | 'privacy'
  | 'export'
  | 'database';

/** Why a state changed. `cause` is a fixed word; `detail` is an operator's reason, or a message. */
export interface Why<Cause extends string = string> {
  cause: Cause;
  detail?: Message;
  operator?: string;
}

/** One line of history. Where `from` and `to` are the same, something happened that changed no state. */
export interface Step extends Why {
  subject: string;
  from: string | null;
  to: string;
  requestId?: string | null;
  /** For one that is put back from the journal. */
  at?: Date;
}

/** Whether an operator who saw the row before these steps saw something else: its state, or no action. */
export function mattersToOperator(steps: readonly Step[]): boolean {
  return steps.some(({ from, to, operator }) => from !== to || operator);
}

/** The operator's action among these steps, if there is one. */
export function actionIn(steps: readonly (Step | HistoryEntry)[]): Action | undefined {
  const step = steps.findLast(({ operator }) => operator);
  return step?.operator ? { operator: step.operator, reason: inEnglish(step.detail ?? '') } : undefined;
}

export const historyEntry = z.object({
  at: z.date(),
  from: z.string().nullable(),
  to: z.string(),
  cause: z.string(),
  detail: z.string().nullable().describe("An operator's reason, or what happened, in English"),
  operator: z.string().nullable(),
  requestId: z.string().nullable(),
});

export type HistoryEntry = Omit<z.infer<typeof historyEntry>, 'detail'> & { detail: Message | null };

export function historyViewOf(entries: readonly HistoryEntry[]): z.infer<typeof historyEntry>[] {
  return entries.map((entry) => ({ ...entry, detail: entry.detail && inEnglish(entry.detail) }));
}

export function recordHistory(tx: Tx, entity: Entity, steps: readonly Step[]): Promise<void> {
  tx.logs.push(...logsOf(entity, steps));
  return writeTogether(tx.db, [historyOf(entity, steps, tx.now)]);
}

export function historyOf(entity: Entity, steps: readonly Step[], now: Date, onlyIf = ALWAYS): Write {
  if (steps.length === 0) return undefined;
  const rows = steps.map(({ detail, ...step }) => ({
    ...step,
    [typeof detail === 'string' ? 'detail' : 'message']: detail,
  }));
  return sql`
    insert into history (entity, at, subject, from_state, to_state, cause, operator, request_id, detail, message)
    select ${entity}, coalesce(at, ${now}), subject, "from", "to", cause, operator, "requestId", detail, message
    from json_to_recordset(${JSON.stringify(rows)}) as step
      (at timestamptz, subject text, "from" text, "to" text, cause text, operator text, "requestId" text, detail text, message jsonb)
    where ${onlyIf}
  `;
}

/** A line for each change of state. A detail may quote a person or an outside system, so it is left out. */
export function logsOf(entity: Entity, steps: readonly Step[], about?: Subject): Effects['logs'] {
  return steps
    .filter(({ from, to }) => from && from !== to)
    .map(({ subject, from, to, cause, requestId }) => [
      {
        [entity === 'order' ? 'code' : entity]: subject,
        requestId: requestId ?? undefined,
        from,
        cause,
        ...about,
      },
      `${entity} ${to}`,
    ]);
}

// The step that took in an insert's outcome stores no text. The ERP's answer is kept once, with the call.
const DETAIL = sql<Message | null>`coalesce(message, to_jsonb(detail), (
  select answer from calls
  where calls.subject = history.subject and calls.id = request_id and outcome = cause and from_state = 'sending'))`;

/** Oldest first. */
export function readHistory(db: Database, entity: Entity, subject: string): Promise<HistoryEntry[]> {
  return db
    .selectFrom('history')
    .select(['at', 'fromState as from', 'toState as to', 'cause', 'operator', 'requestId'])
    .select(DETAIL.as('detail'))
    .where('entity', '=', entity)
    .where('subject', '=', subject)
    .orderBy('id')
    .execute();
}

/** The newest step that an operator took. */
export async function lastActionOn(
  db: Database,
  entity: Entity,
  subject: string,
): Promise<HistoryEntry | undefined> {
  return (await readHistory(db, entity, subject)).findLast(({ operator }) => operator);
}
