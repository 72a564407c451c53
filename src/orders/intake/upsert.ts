import { sql } from 'kysely';
import { togetherOrApart } from '../../platform/batches.ts';
import type { Context } from '../../platform/context.ts';
import { isDataError } from '../../platform/db/database.ts';
import { writeTogether } from '../../platform/db/rows.ts';
import { transact } from '../../platform/db/transaction.ts';
import { STORE } from '../../platform/failure.ts';
import { written } from '../../platform/rows/writer.ts';
import { describeError } from '../../platform/text.ts';
import { SECOND } from '../../platform/time.ts';
import type { Observation } from '../../ports/observation.ts';
import { doneOf, markUnreadable } from '../inbox/events.ts';
import { newOrder } from '../order.ts';
import { findOrders } from '../queries.ts';
import { changeOrders } from '../store.ts';
import { observe } from './observe.ts';

/** What normalize read from one inbox row. An event that is about no order has no observation. */
export interface Reading {
  eventId: string;
  observation: Observation | null;
}

// An order that stays locked must not keep a worker. Its events stay pending, and the sweep brings them back.
const LOCK_WAIT = 2 * SECOND;

/** Merges a batch into its orders, and marks its inbox rows done. Doing so twice changes nothing more. */
export async function upsertOrders(ctx: Context, readings: readonly Reading[]): Promise<void> {
  const signsOfLife = readings.filter(({ observation }) => !observation).map(({ eventId }) => ({ eventId }));
  await writeTogether(ctx.db, [doneOf(signsOfLife)]);

  const byOrder = groupByCode(readings.flatMap(({ observation }) => observation ?? []));
  const failedOrders = await togetherOrApart([...byOrder.values()], (groups) => merge(ctx, groups.flat()));
  const failures: unknown[] = [];
  for (const { item: observations, error } of failedOrders) {
    if (isDataError(error)) await setAsideRefused(ctx, observations);
    else failures.push(error);
  }
  if (failures.length > 0) throw failures[0];
}

async function merge(ctx: Context, observations: readonly Observation[]): Promise<void> {
  const byCode = groupByCode(observations);
  const stored = new Map((await findOrders(ctx.db, [...byCode.keys()])).map((order) => [order.code, order]));
  await changeOrders(
    ctx,
    [...byCode.keys()].map((code) => stored.get(code) ?? newOrder(code, ctx.now())),
    (order, moment) => observe(order, byCode.get(order.code) ?? [], moment),
    { alongside: [doneOf(observations, written(sql`event.code`))], lockWait: LOCK_WAIT },
  );
}

/** Of one order's events, those that Postgres refuses would fail again at every sweep. */
async function setAsideRefused(ctx: Context, observations: readonly Observation[]): Promise<void> {
  for (const { item, error } of await togetherOrApart(observations, (some) => merge(ctx, some))) {
    if (!isDataError(error)) throw error;
    const details = { problem: STORE.postgresRefused({ problem: describeError(error) }), code: item.code };
    await transact(ctx, (tx) => markUnreadable(tx, item.eventId, [item.code], details));
  }
}

function groupByCode(observations: readonly Observation[]): Map<string, Observation[]> {
  const byCode = new Map<string, Observation[]>();
  for (const observation of observations)
    byCode.set(observation.code, [...(byCode.get(observation.code) ?? []), observation]);
  return byCode;
}
