import { isDeepStrictEqual as same } from 'node:util';
import { sql } from 'kysely';
import type { Database } from '../platform/db/database.ts';
import { type Moment, type Tx, transact } from '../platform/db/transaction.ts';
import { DAY, msBetween } from '../platform/time.ts';
import type { Runtime } from '../ports/runtime.ts';
import { announce } from './announce.ts';
import { closeCases, openCases } from './cases.ts';
import type { CaseKind } from './kind.ts';
import type { Monitor, Trouble } from './monitor.ts';
import { asCase, type Case, readCases } from './queries.ts';

// One incident has one case. It opens when its trouble is more than slight, and ends when nothing of the trouble has
// been seen for a calm spell. Closing it by hand does not end the incident: the case comes back while the trouble lasts,
// and the notice of recovery is still sent. `overAt` in its details says that a case closed by hand is owed neither.

const IS_STILL_OWED = sql<boolean>`closed_by is not null and details ->> 'overAt' is null`;

export const IS_UNENDED = sql<boolean>`(status = 'open' or ${IS_STILL_OWED})`;

type Change = (tx: Tx) => Promise<void>;

/** Brings the cases in line with what the monitors see, and gives whether any changed. Any process may, at any time. */
export async function reconcileCases(ctx: Runtime, monitors: readonly Monitor[]): Promise<boolean> {
  const told = await unendedCases(ctx.db, monitors);
  const failures: unknown[] = [];
  let hasChanged = false;
  // A monitor that fails leaves its cases as they are, and holds up no other.
  for (const monitor of monitors) {
    const own = told.filter(({ kind }) => kind === monitor.kind);
    if (await reconcile(ctx, monitor, own).catch((error: unknown) => void failures.push(error)))
      hasChanged = true;
  }
  if (failures.length > 0) throw failures[0];
  return hasChanged;
}

/** What the monitors have reported and still see, even if its case was closed by hand. A calm case is left out. */
export async function readTroubles({ db, features }: Pick<Runtime, 'db' | 'features'>): Promise<Case[]> {
  const givenUp = features.monitors.filter(({ staysClosedFor }) => staysClosedFor === Infinity);
  const told = await unendedCases(db, features.monitors);
  return told.filter(
    ({ kind, status, calmSince }) =>
      !calmSince && (status === 'open' || !givenUp.some((each) => each.kind === kind)),
  );
}

async function reconcile(ctx: Runtime, monitor: Monitor, told: Case[]): Promise<boolean> {
  const troubles = await monitor.see(ctx, told);
  const incidentOf = ({ subject, details }: Trouble): string => monitor.incidentOf?.(details) ?? subject;
  const changes = [...new Set([...troubles, ...told].map(incidentOf))].flatMap((incident) => {
    const trouble = troubles.find((each) => incidentOf(each) === incident);
    const cases = told.filter((each) => incidentOf(each) === incident);
    return changeFor(monitor, trouble, cases, { settings: ctx.settings, now: ctx.now() }) ?? [];
  });
  if (changes.length === 0) return false;

  return transact(ctx, async (tx) => {
    await lockKind(tx, monitor.kind);
    // If another process or an operator has acted meanwhile, the next round looks again.
    if (!same(await unendedCases(tx.db, [monitor]), told)) return false;
    for (const change of changes) await change(tx);
    return true;
  });
}

/** The rules for one incident. */
function changeFor(
  monitor: Monitor,
  trouble: Trouble | undefined,
  cases: Case[],
  { settings, now }: Moment,
): Change | undefined {
  const { kind, staysClosedFor = settings.timings.stuckAfter, endsAtOnce } = monitor;
  const newest = cases.at(-1);
  const calmSince = newest?.calmSince;
  if (!trouble) {
    // With no case open, a calm spell would only hide the next outage.
    const isOver =
      endsAtOnce ||
      newest?.closedAt ||
      (calmSince && msBetween(calmSince, now) >= settings.timings.calmSpell);
    if (isOver) return (tx) => end(tx, cases);
    return calmSince ? undefined : (tx) => setCalm(tx, cases, now);
  }

  const isBack = newest?.closedAt && (calmSince || msBetween(newest.closedAt, now) >= staysClosedFor);
  if (!trouble.isSlight && (!newest || isBack || trouble.isWorse)) {
    return async (tx) => {
      await end(tx, cases, { quietly: true });
      await openCases(tx, [{ kind, subject: trouble.subject, details: trouble.details }]);
    };
  }
  if (!newest || (!calmSince && newest.subject === trouble.subject)) return undefined;
  // A part of the incident has recovered, or its trouble is back within the spell. Neither needs an alert.
  return async (tx) => {
    await setCalm(tx, cases, null);
    if (!trouble.isSlight || newest.subject !== trouble.subject) await restate(tx, newest, trouble);
  };
}

async function setCalm(tx: Tx, cases: Case[], calmSince: Date | null): Promise<void> {
  const ids = cases.map(({ id }) => id);
  await tx.db.updateTable('cases').set({ calmSince }).where('id', 'in', ids).execute();
}

/** Says once that the trouble has gone, unless its case was closed by hand over a day ago. */
async function end(tx: Tx, cases: Case[], { quietly = false } = {}): Promise<void> {
  const newest = cases.at(-1);
  if (!newest) return;
  await closeCases(
    tx,
    cases.filter(({ status }) => status === 'open'),
    { quietly },
  );
  await tx.db
    .updateTable('cases')
    .set({ details: sql`details || ${JSON.stringify({ overAt: tx.now })}::jsonb` })
    .where(
      'id',
      'in',
      cases.map(({ id }) => id),
    )
    .where(IS_STILL_OWED)
    .execute();
  if (!quietly && newest.closedAt && msBetween(newest.closedAt, tx.now) < DAY)
    await announce(tx, [newest], { status: 'closed' });
}

async function restate(tx: Tx, { id }: Case, { subject, details }: Trouble): Promise<void> {
  await tx.db
    .updateTable('cases')
    .set({ subject, details: JSON.stringify(details) })
    .where('id', '=', id)
    .execute();
}

export async function lockKind(tx: Tx, { name }: CaseKind): Promise<void> {
  await sql`select pg_advisory_xact_lock(hashtext(${name}))`.execute(tx.db);
}

async function unendedCases(db: Database, monitors: readonly Monitor[]): Promise<Case[]> {
  const kinds = new Map(monitors.map(({ kind }) => [kind.name, kind]));
  const rows = await readCases(db, sql`kind = any(${[...kinds.keys()]}) and ${IS_UNENDED}`);
  return rows.map((row) => asCase(kinds.get(row.kind) as CaseKind, row));
}

/** Runs the monitors that go with the sweep. */
export async function runMonitors(ctx: Runtime): Promise<void> {
  await reconcileCases(
    ctx,
    ctx.features.monitors.filter(({ isInSelfWatch }) => !isInSelfWatch),
  );
}
