import { sql } from 'kysely';
import { tickNudge } from '../../queues/producer.ts';
import type { Insertion } from '../adapters/erp/client.ts';
import { closeCases, openCases } from '../cases/cases.ts';
import { recordHistory } from '../core/history.ts';
import { paced } from '../core/pace.ts';
import type { Database } from '../platform/database.ts';
import type { Action } from '../platform/route.ts';
import type { DispatchControlTable } from '../platform/tables.ts';
import { backoff, plus, SECOND } from '../platform/time.ts';
import type { Tx } from '../platform/transaction.ts';

// What stops or slows dispatch for the whole fleet: an operator's hold, the ERP's Retry-After,
// and an ERP that has stopped answering.

export type Flow = 'open' | 'probing' | 'paused' | 'held';

// One lost answer is bad luck. After three, each further call would likely make one more order ambiguous.
const UNANSWERED_LIMIT = 3;

export async function readFlow(db: Database, now: Date): Promise<Flow> {
  return flowOf(await db.selectFrom('dispatchControl').selectAll().executeTakeFirstOrThrow(), now);
}

function flowOf({ held, unanswered, pausedUntil }: DispatchControlTable, now: Date): Flow {
  if (held) return 'held';
  if (pausedUntil && pausedUntil > now) return 'paused';
  return unanswered >= UNANSWERED_LIMIT ? 'probing' : 'open';
}

/** Whether an insert may start now. A probe pauses all others until its lease ends. */
export async function admitCall(tx: Tx, leaseUntil: Date): Promise<boolean> {
  const flow = await readFlow(tx.db, tx.now);
  if (flow !== 'probing') return flow === 'open';
  const { numUpdatedRows } = await tx.db
    .updateTable('dispatchControl')
    .set({ pausedUntil: leaseUntil })
    .where((eb) => eb.or([eb('pausedUntil', 'is', null), eb('pausedUntil', '<=', tx.now)]))
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

export async function noteInsertion(tx: Tx, insertion: Insertion): Promise<void> {
  if (insertion.kind === 'unknown' || insertion.kind === 'never-left') return noteUnanswered(tx);
  const waitMs = insertion.kind === 'turned-away' ? insertion.waitMs : undefined;
  await sql`
    update dispatch_control
    set unanswered = 0, paused_until = greatest(
      case when unanswered < ${UNANSWERED_LIMIT} then paused_until end,
      ${waitMs ? plus(tx.now, waitMs) : null}::timestamptz)
    where unanswered > 0 or ${waitMs !== undefined}
  `.execute(tx.db);
}

async function noteUnanswered(tx: Tx): Promise<void> {
  const { unanswered } = await tx.db
    .updateTable('dispatchControl')
    .set((eb) => ({ unanswered: eb('unanswered', '+', 1) }))
    .returning('unanswered')
    .executeTakeFirstOrThrow();
  if (unanswered < UNANSWERED_LIMIT) return;
  const pause = backoff(
    unanswered - UNANSWERED_LIMIT + 1,
    paced(tx.settings, 10 * SECOND),
    tx.settings.grace,
  );
  await tx.db
    .updateTable('dispatchControl')
    .set({ pausedUntil: plus(tx.now, pause) })
    .execute();
  tx.logs.push([{ unanswered }, 'the ERP is not answering: sending one order at a time']);
}

export const HOLD_CASE = { kind: 'dispatch-held', subject: 'dispatch' } as const;

/** Holds or releases all dispatch. Calls already out still finish. */
export async function setHold(tx: Tx, held: boolean, action: Action): Promise<void> {
  const { numUpdatedRows } = await tx.db
    .updateTable('dispatchControl')
    .set({ held })
    .where('held', '<>', held)
    .executeTakeFirstOrThrow();
  if (numUpdatedRows === 0n) return;

  tx.nudges.push(tickNudge('sweep'));
  const [from, to] = held ? ['released', 'held'] : ['held', 'released'];
  const { operator, reason } = action;
  await recordHistory(tx, 'dispatch', [
    { subject: 'dispatch', from, to, cause: 'operator', operator, detail: reason },
  ]);
  await (held
    ? openCases(tx, [{ ...HOLD_CASE, details: action }])
    : closeCases(tx, [HOLD_CASE], { by: action }));
}
