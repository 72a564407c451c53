import { setTimeout as sleep } from 'node:timers/promises';
import type { Transaction } from 'kysely';
import type { Nudge } from '../../queues/producer.ts';
import type { Context } from './context.ts';
import { isDataError } from './database.ts';
import type { Settings } from './settings.ts';
import type { Tables } from './tables.ts';
import { SECOND } from './time.ts';

/** What every pure rule may depend on, besides its subject. */
export interface Moment {
  settings: Settings;
  now: Date;
}

/** One transaction, at one instant. Lock in this order: payment, stock by SKU, orders by code, cases. */
export interface Tx extends Moment {
  db: Transaction<Tables>;
  /** Jobs to add once the transaction has committed. */
  nudges: Nudge[];
  /** Lines to log once it has committed. */
  logs: [fields: object, message: string][];
}

export async function transact<T>(ctx: Context, work: (tx: Tx) => Promise<T>): Promise<T> {
  const nudges: Tx['nudges'] = [];
  const logs: Tx['logs'] = [];
  const result = await ctx.db
    .transaction()
    .execute((db) => work({ db, settings: ctx.settings, now: ctx.now(), nudges, logs }));
  ctx.nudge(nudges);
  for (const [fields, message] of logs) ctx.log.info(fields, message);
  return result;
}

// Outlasts a Postgres restart. Past it the row turns ambiguous, which is safe but may need a person.
const PERSISTENCE = 60 * SECOND;

/** For the outcome of an unsafe call, which exists nowhere else. `work` must be safe to repeat. */
export async function transactPersistently<T>(ctx: Context, work: (tx: Tx) => Promise<T>): Promise<T> {
  const giveUpAt = Date.now() + PERSISTENCE;
  for (;;) {
    try {
      return await transact(ctx, work);
    } catch (err) {
      if (isDataError(err) || Date.now() > giveUpAt) throw err;
      ctx.log.warn({ err }, 'could not record the outcome of a call; trying again');
      await sleep(SECOND / 2, undefined, { ref: false });
    }
  }
}
