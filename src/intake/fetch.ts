import { readEvent } from '../adapters/pied/events.ts';
import { closeCases, openCases } from '../cases/cases.ts';
import { paced } from '../core/pace.ts';
import { type InboxEvent, newEvent, normalizeNudges, storeEvents } from '../inbox/events.ts';
import { type Facts, newest } from '../orders/merge.ts';
import type { Order } from '../orders/order.ts';
import { findOrder } from '../orders/queries.ts';
import { changeOrder } from '../orders/store.ts';
import type { Context } from '../platform/context.ts';
import { Stuck } from '../platform/stuck.ts';
import { backoff, isDue, MINUTE, plus, SECOND } from '../platform/time.ts';
import { type Tx, transact } from '../platform/transaction.ts';
import { callPied, postponedUntil } from './budget.ts';

// Spread over about twenty minutes by default. The next webhook or poll of the order renews them.
const MAX_ATTEMPTS = 8;

// How many times an answer that lags behind a webhook is put aside before it is believed.
const LAGGING_ANSWERS = 3;

const IGNORED_CODE = { kind: 'filter-ignored', subject: 'code' } as const;

/** Asks PIED for one order by its code, and puts the answer in the inbox like any other event. */
export async function fetchOrder(ctx: Context, code: string): Promise<void> {
  const seen = await findOrder(ctx.db, code);
  if (!seen?.facts || !isDue(seen.fetchAt, ctx.now())) return;

  // An observation merged meanwhile has planned its own fetch, which this one must not put off.
  const replan = (tx: Tx, plan: Partial<Order>): Promise<Order> =>
    changeOrder(tx, code, (order) =>
      order.fetchAt?.getTime() === seen.fetchAt?.getTime() ? { ...order, ...plan } : order,
    );

  const until = await postponedUntil(ctx, 'fetch');
  if (until || !ctx.settings.pied.token || seen.fetchAttempts >= MAX_ATTEMPTS) {
    await transact(ctx, (tx) => replan(tx, { fetchAt: until ?? null }));
    return;
  }

  const beganAt = ctx.now();
  const listing = await callPied(ctx, 'fetch', { page: 1, filter: { code } });
  // PIED may ignore the filter, and answer with other orders.
  const match = listing.kind === 'page' ? listing.orders.find((order) => order.code === code) : undefined;
  const listsOthers = listing.kind === 'page' && listing.orders.some((order) => !order.code?.includes(code));
  const event = match && newEvent('fetch', beganAt, match.body);
  const fetchAttempts = seen.fetchAttempts + Number(listing.kind !== 'throttled');
  const { settings } = ctx;

  if (event && (fetchAttempts > LAGGING_ANSWERS || !lagsBehind(ctx, event, seen.facts))) {
    await transact(ctx, async (tx) => {
      await storeEvents(tx.db, [event]);
      await replan(tx, { fetchAttempts, fetchAt: plus(tx.now, settings.grace) });
      if (!listsOthers) await closeCases(tx, [IGNORED_CODE]);
      tx.nudges.push(...normalizeNudges([event]));
    });
    return;
  }

  const unusable = event ? "PIED's API is behind its webhook" : 'PIED did not list it by its code';
  const lastAnswer = listing.kind === 'page' ? unusable : listing.reason;
  await transact(ctx, async (tx) => {
    const fetchAt = plus(
      tx.now,
      backoff(fetchAttempts, paced(settings, 10 * SECOND), paced(settings, 10 * MINUTE)),
    );
    // A rejected order keeps the ERP's words.
    await replan(tx, { fetchAttempts, fetchAt, ...(seen.state !== 'rejected' && { lastAnswer }) });
    if (listsOthers && !match) await openCases(tx, [{ ...IGNORED_CODE, details: {} }]);
  });
  throw new Stuck(`Order ${code} could not be fetched: ${lastAnswer}`);
}

/** A fetch supersedes all before it, so one that may be older than a webhook must not undo it too readily. */
function lagsBehind({ settings }: Context, event: InboxEvent, facts: Facts): boolean {
  const reading = readEvent(event, settings.calendar.zone);
  if (reading.kind !== 'order') return false;
  const { lastUpdate, paid } = reading.observation;
  const [content, payment] = [newest(facts), facts.paid.claims[0]];
  if (lastUpdate !== null && content.dated && lastUpdate < content.version) return true;
  if (!payment || paid !== !payment.value) return false;
  return payment.dated && lastUpdate !== null ? lastUpdate < payment.version : payment.value;
}
