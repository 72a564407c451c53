import { type BreakerName, setHeld } from '../calls/breaker-store.ts';
import type { Context } from '../platform/context.ts';
import type { Database } from '../platform/db/database.ts';
import { type Tx, transact } from '../platform/db/transaction.ts';
import { recordHistory } from '../platform/history/history.ts';
import { Problem } from '../platform/http/problem.ts';
import type { Action } from '../platform/http/route.ts';
import { inBoth, type Language } from '../platform/language.ts';
import type { OperatorRole } from '../platform/roles.ts';
import { tickNudge } from '../work/periodic.ts';
import { closeCases, openCases } from './cases.ts';
import { findOpenCase } from './queries.ts';

const HELD_CALLS = { dispatch: ['inserts'], payments: ['sales', 'voids'] } satisfies Record<
  string,
  BreakerName[]
>;

export type Hold = keyof typeof HELD_CALLS;

export const HOLDS = Object.keys(HELD_CALLS) as Hold[];

export const HOLD_ROLES: Record<Hold, OperatorRole> = { dispatch: 'orders', payments: 'payments' };

export interface HoldStanding {
  held: boolean;
  /** Changes with each hold and release. */
  version: number;
  /** Who held or released last. */
  last: { operator: string | null; reason: string | null; at: Date } | null;
}

export function holdCase(subject: Hold): { kind: `${Hold}-held`; subject: Hold } {
  return { kind: `${subject}-held`, subject };
}

/** One statement, so that the version belongs to the standing. */
export async function readHold(db: Database, hold: Hold): Promise<HoldStanding> {
  const lastStep = db
    .selectFrom('history')
    .select(['id', 'operator', 'detail', 'at'])
    .where('entity', '=', hold)
    .where('subject', '=', hold)
    .orderBy('id', 'desc')
    .limit(1);
  const { held, id, operator, detail, at } = await db
    .selectFrom('breakers')
    .leftJoin(lastStep.as('step'), (join) => join.onTrue())
    .select(['held', 'id', 'operator', 'detail', 'at'])
    .where('name', '=', HELD_CALLS[hold][0] as BreakerName)
    .executeTakeFirstOrThrow();
  return { held, version: id ?? 0, last: at && { operator, reason: detail, at } };
}

async function lockHold({ db }: Tx, hold: Hold): Promise<HoldStanding> {
  const calls: BreakerName[] = HELD_CALLS[hold];
  await db
    .selectFrom('breakers')
    .select('name')
    .where('name', 'in', calls)
    .orderBy('name')
    .forNoKeyUpdate()
    .execute();
  return readHold(db, hold);
}

export function holdInWords({ say, time }: Language, { held, last }: HoldStanding): string {
  if (!last)
    return held ? say('It is on hold.', 'Está suspenso.') : say('It is not on hold.', 'Não está suspenso.');
  const [who, when, why] = [last.operator ?? '', time(last.at), last.reason ? ` (${last.reason})` : ''];
  return held
    ? say(`${who} put it on hold at ${when}${why}.`, `${who} suspendeu em ${when}${why}.`)
    : say(`${who} released it at ${when}${why}.`, `${who} liberou em ${when}${why}.`);
}

/**
 * Holds or releases one wing's calls. One that is already out still finishes, and no other starts.
 * Gives whether that was a change.
 */
export async function setHold(tx: Tx, hold: Hold, held: boolean, action: Action): Promise<boolean> {
  const { operator, reason, version } = action;
  const standing = await lockHold(tx, hold);
  if (version !== undefined && version !== standing.version) {
    const words = (language: Language): string =>
      `${language.say('The hold has changed since you saw it, so nothing was done.', 'A suspensão mudou desde que você a viu, então nada foi feito.')} ${holdInWords(language, standing)}`;
    throw new Problem(409, 'stale', inBoth(tx.settings, words));
  }
  if (standing.held === held) return false;

  for (const name of HELD_CALLS[hold]) await setHeld(tx, name, held);
  tx.nudges.push(tickNudge('sweep'));
  const [from, to] = held ? ['released', 'held'] : ['held', 'released'];
  await recordHistory(tx, hold, [{ subject: hold, from, to, cause: 'operator', operator, detail: reason }]);
  await (held
    ? openCases(tx, [{ ...holdCase(hold), details: { operator, reason } }])
    : closeCases(tx, [holdCase(hold)], { by: { operator, reason } }));
  return true;
}

/**
 * Opens the case of a payments hold again if it was closed by hand, since nothing else tells of the payments that
 * the hold declines. Dispatch needs no such care: with its hold's case closed, each late order gets a case.
 */
export async function reviewPaymentsHold(ctx: Context): Promise<void> {
  const key = holdCase('payments');
  if (!(await readHold(ctx.db, 'payments')).held || (await findOpenCase(ctx.db, key))) return;
  await transact(ctx, async (tx) => {
    // Under the lock, so that a release at this moment leaves no case behind.
    const { held, last } = await lockHold(tx, 'payments');
    const details = { operator: last?.operator ?? '', reason: last?.reason ?? '' };
    if (held) await openCases(tx, [{ ...key, details }]);
  });
}
