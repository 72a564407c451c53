import { sql } from 'kysely';
import type { Database } from '../platform/db/database.ts';
import type { Tx } from '../platform/db/transaction.ts';
import { DAY, latest, plus } from '../platform/time.ts';
import { announce } from './announce.ts';
import { closeCases, openCases } from './cases.ts';
import type { CaseKey, CaseKind, NewCase } from './kind.ts';
import { asCase, type Case } from './queries.ts';

// The case of an outage, which is checked again and again. Closing it by hand does not end the outage:
// the case comes back while its cause lasts, and the notice of recovery is still sent.

/** Opens the case of a cause that began at `since`, unless an operator closed it in the last `stuckAfter`. */
export async function keepCaseOpen<Details extends object>(
  tx: Tx,
  wanted: NewCase<Details>,
  since: Date,
): Promise<void> {
  const quietFrom = latest(since, plus(tx.now, -tx.settings.timings.stuckAfter));
  const unended = await unendedCases(tx.db, wanted, quietFrom);
  if (!unended.some(({ openedAt }) => openedAt >= since)) await openCases(tx, [wanted]);
}

/** How far back a case that was closed by hand is still owed its notice of recovery. */
export const owedSince = (now: Date): Date => plus(now, -DAY);

/** The cases whose cause nobody has seen go, oldest first: those open, and those closed by hand since `time`. */
export async function unendedCases<Details extends object>(
  db: Database,
  { kind, subject }: { kind: CaseKind<Details>; subject?: string },
  time: Date,
): Promise<Case<Details>[]> {
  const rows = await db
    .selectFrom('cases')
    .selectAll()
    .where((eb) => eb.and({ kind: kind.name, subject }))
    .where(sql<boolean>`(status = 'open' or (${IS_OWED_NOTICE} and closed_at >= ${time}))`)
    .orderBy('id')
    .execute();
  return rows.map((row) => asCase(kind, row));
}

const IS_OWED_NOTICE = sql<boolean>`closed_by is not null and details ->> 'overAt' is null`;

/** Says once that the cause of these cases has gone, and adds `details` to each. */
export async function endCases(tx: Tx, cases: readonly Case[], details: object = {}): Promise<void> {
  if (cases.length === 0) return;
  const open = cases.flatMap(({ kind, subject, status }) => (status === 'open' ? { kind, subject } : []));
  await closeCases(tx, open, { details });
  const closedByHand = await tx.db
    .updateTable('cases')
    .set({ details: sql`details || ${JSON.stringify({ ...details, overAt: tx.now })}::jsonb` })
    .where((eb) => eb('id', '=', eb.fn.any(eb.val(cases.map(({ id }) => id)))))
    .where(IS_OWED_NOTICE)
    .returning('id')
    .execute();
  // The newest speaks for them all. If it was still open, closing it has said so.
  const untold = cases.slice(-1).filter((newest) => closedByHand.some(({ id }) => id === newest.id));
  await announce(tx, untold, { status: 'closed' });
}

export async function endCase(tx: Tx, key: CaseKey): Promise<void> {
  await endCases(tx, await unendedCases(tx.db, key, owedSince(tx.now)));
}
