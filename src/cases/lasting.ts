import { sql } from 'kysely';
import type { Database } from '../platform/db/database.ts';
import type { Tx } from '../platform/db/transaction.ts';
import { DAY, latest, plus } from '../platform/time.ts';
import { announce } from './alerts.ts';
import { closeCases, openCases } from './cases.ts';
import type { CaseKind, NewCase } from './kinds.ts';
import type { Case } from './queries.ts';

// The case of an outage, which is checked again and again. Closing it by hand does not end the outage:
// the case comes back while its cause lasts, and the notice of recovery is still sent.

/** Opens the case of a cause that began at `since`, unless an operator closed it in the last `stuckAfter`. */
export async function keepCaseOpen(tx: Tx, wanted: NewCase, since: Date): Promise<void> {
  const quietFrom = latest(since, plus(tx.now, -tx.settings.timings.stuckAfter));
  const unended = await unendedCases(tx.db, wanted, quietFrom);
  if (!unended.some(({ openedAt }) => openedAt >= since)) await openCases(tx, [wanted]);
}

/** How far back a case that was closed by hand is still owed its notice of recovery. */
export const owedSince = (now: Date): Date => plus(now, -DAY);

/** The cases whose cause nobody has seen go, oldest first: those open, and those closed by hand since `time`. */
export function unendedCases<Kind extends CaseKind>(
  db: Database,
  { kind, subject }: { kind: Kind; subject?: string },
  time: Date,
): Promise<(Case & { kind: Kind })[]> {
  return db
    .selectFrom('cases')
    .selectAll()
    .where((eb) => eb.and({ kind: kind as string, subject }))
    .where(sql<boolean>`(status = 'open' or (${IS_OWED_NOTICE} and closed_at >= ${time}))`)
    .orderBy('id')
    .$castTo<Case & { kind: Kind }>()
    .execute();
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
    .returningAll()
    .$castTo<Case>()
    .execute();
  // The newest speaks for them all. If it was still open, closing it has said so.
  const untold = closedByHand.filter(({ id }) => id === cases.at(-1)?.id);
  await announce(tx, untold, 'closed');
}

export async function endCase(tx: Tx, key: { kind: CaseKind; subject: string }): Promise<void> {
  await endCases(tx, await unendedCases(tx.db, key, owedSince(tx.now)));
}
