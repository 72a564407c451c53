import { setTimeout as sleep } from 'node:timers/promises';
import type { Nudge } from '../../../queues/producer.ts';
import type { Settings } from '../config/settings.ts';
import type { Context } from '../context.ts';
import { STORE } from '../failure.ts';
import { Problem } from '../http/problem.ts';
import type { Journaling } from '../journal/journal.ts';
import {
  beginJournaling,
  caughtUp,
  endJournaling,
  isReplayOlderThan,
  requireCaughtUp,
} from '../journal/journal.ts';
import type { Log } from '../log.ts';
import { SECOND, within } from '../time.ts';
import type { Database } from './database.ts';
import { isDataError } from './database.ts';
import type { Condition } from './rows.ts';

/** What every pure rule may depend on, besides its subject. */
export interface Moment {
  settings: Settings;
  now: Date;
}

/** What follows a change once it has committed. */
export interface Effects {
  nudges: Nudge[];
  /** The records for which a request may be waiting. */
  wakeups: string[];
  logs: [fields: object, message: string][];
}

/** One transaction, at one instant. Lock in this order: payments or orders, a breaker, calls, stock by SKU, cases. */
export interface Tx extends Moment, Effects {
  db: Database;
  /** Left out while the journal is replayed, since what is put back is in it already. */
  journal: Journaling | undefined;
}

export function transact<T>(ctx: Context, work: (tx: Tx) => Promise<T>): Promise<T> {
  return inScope(ctx, {}, work);
}

interface Scoping {
  now?: Date;
  /** One statement needs no `begin`. */
  isAlone?: boolean;
}

// A failover that lost nothing is dealt with in far less, and so is the replay of a few seconds.
const CATCH_UP_WAIT = 3 * SECOND;

/** Works in the transaction that it is given, or else in a new one, for which the database must have caught up with the journal. */
export async function inScope<T>(
  scope: Context | Tx,
  scoping: Scoping,
  work: (tx: Tx) => Promise<T>,
): Promise<T> {
  if ('nudges' in scope) return work(scope);
  const giveUpAt = performance.now() + CATCH_UP_WAIT;
  for (;;) {
    try {
      return await commit(scope, scoping, work);
    } catch (error) {
      const { code } = error as { code?: string };
      if (code !== IS_BEHIND && code !== IS_CATCHING_UP) throw error;
      const left = giveUpAt - performance.now();
      // In a long replay, requests that each waited would fill the shop's line.
      if (left <= 0 || (await isReplayOlderThan(scope.db, CATCH_UP_WAIT)))
        throw new Problem(503, 'unavailable', STORE.catchingUp());
      const isDone = code === IS_BEHIND && (await within(left, scope.catchUp()).catch(() => false));
      if (!isDone) await sleep(SECOND / 10);
    }
  }
}

/** The errors of `require_caught_up`. */
export const IS_BEHIND = 'VG001';
export const IS_CATCHING_UP = 'VG002';

async function commit<T>(ctx: Context, { now, isAlone }: Scoping, work: (tx: Tx) => Promise<T>): Promise<T> {
  const effects: Effects = { nudges: [], wakeups: [], logs: [] };
  const journal = beginJournaling(ctx);
  const workIn = (db: Database): Promise<T> =>
    work({ db, settings: ctx.settings, now: now ?? ctx.now(), journal, ...effects });
  const result = await (isAlone ? workIn(ctx.db) : ctx.db.transaction().execute(workIn));
  await endJournaling(ctx, journal);
  ctx.nudge(effects.nudges);
  ctx.wakeups.send(effects.wakeups);
  for (const [fields, message] of effects.logs) ctx.log.info(fields, message);
  return result;
}

/** Before work that has no statement to carry the condition. */
export function untilCaughtUp(ctx: Context): Promise<void> {
  return inScope(ctx, { isAlone: true }, requireCaughtUp);
}

/** For one statement that reads what the shop will be told. It must have the condition. */
export function whenCaughtUp<T>(ctx: Context, read: (onlyIf: Condition) => Promise<T>): Promise<T> {
  return inScope(ctx, { isAlone: true }, async (tx) => read(await caughtUp(tx)));
}

// Outlasts a Postgres restart. Past it the row turns ambiguous, which is safe but may need a person.
const PERSISTENCE = 60 * SECOND;

/** For what came of an unsafe call, which exists nowhere else. `work` must be safe to repeat. */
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
