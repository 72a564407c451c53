import { setTimeout as sleep } from 'node:timers/promises';
import type { Nudge } from '../../../queues/producer.ts';
import type { Settings } from '../config/settings.ts';
import type { Context } from '../context.ts';
import type { Log } from '../log.ts';
import { SECOND } from '../time.ts';
import type { Database } from './database.ts';
import { isDataError } from './database.ts';

/** What every pure rule may depend on, besides its subject. */
export interface Moment {
  settings: Settings;
  now: Date;
}

/** What follows a change once it has committed. */
export interface Effects {
  nudges: Nudge[];
  logs: [fields: object, message: string][];
}

/** One transaction, at one instant. Lock in this order: payments or orders, a breaker, calls, stock by SKU, forgotten sales, cases. */
export interface Tx extends Moment, Effects {
  db: Database;
}

export function transact<T>(ctx: Context, work: (tx: Tx) => Promise<T>): Promise<T> {
  return inScope(ctx, {}, work);
}

/** Works in the transaction that it is given, or else in a new one. One statement that `isAlone` needs no `begin`. */
export async function inScope<T>(
  scope: Context | Tx,
  { now, isAlone }: { now?: Date; isAlone?: boolean },
  work: (tx: Tx) => Promise<T>,
): Promise<T> {
  if ('nudges' in scope) return work(scope);
  const effects: Effects = { nudges: [], logs: [] };
  const workIn = (db: Database): Promise<T> =>
    work({ db, settings: scope.settings, now: now ?? scope.now(), ...effects });
  const result = await (isAlone ? workIn(scope.db) : scope.db.transaction().execute(workIn));
  scope.nudge(effects.nudges);
  for (const [fields, message] of effects.logs) scope.log.info(fields, message);
  return result;
}

// Outlasts a Postgres restart. Past it the row turns ambiguous, which is safe but may need a person.
const PERSISTENCE = 60 * SECOND;

/** For the outcome of an unsafe call, which exists nowhere else. `work` must be safe to repeat. */
export async function persistently<T>(log: Log, work: () => Promise<T>): Promise<T> {
  const giveUpAt = Date.now() + PERSISTENCE;
  for (;;) {
    try {
      return await work();
    } catch (err) {
      if (isDataError(err) || Date.now() > giveUpAt) throw err;
      log.warn({ err }, 'could not record the outcome of a call; trying again');
      await sleep(SECOND / 2, undefined, { ref: false });
    }
  }
}
