import { setTimeout as sleep } from 'node:timers/promises';
import type { Transaction } from 'kysely';
import type { Nudge } from '../../../queues/producer.ts';
import type { Settings } from '../config/settings.ts';
import type { Context } from '../context.ts';
import type { Log } from '../log.ts';
import { SECOND } from '../time.ts';
import { isDataError } from './database.ts';
import type { Tables } from './tables.ts';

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

/** One transaction, at one instant. Lock in this order: payments or orders, a breaker, stock by SKU, forgotten sales, cases. */
export interface Tx extends Moment, Effects {
  db: Transaction<Tables>;
}

export async function transact<T>(ctx: Context, work: (tx: Tx) => Promise<T>): Promise<T> {
  const effects: Effects = { nudges: [], logs: [] };
  const result = await ctx.db
    .transaction()
    .execute((db) => work({ db, settings: ctx.settings, now: ctx.now(), ...effects }));
  publish(ctx, effects);
  return result;
}

export function publish(ctx: Context, { nudges, logs }: Effects): void {
  ctx.nudge(nudges);
  for (const [fields, message] of logs) ctx.log.info(fields, message);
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
