import { sql } from 'kysely';
import { breakerStore } from '../../calls/breaker-store.ts';
import { isCaseOpen } from '../../cases/queries.ts';
import { reportCalm, reportTrouble } from '../../cases/reported.ts';
import type { Context } from '../../platform/context.ts';
import { writeTogether } from '../../platform/db/rows.ts';
import { transact } from '../../platform/db/transaction.ts';
import { inEnglish } from '../../platform/message.ts';
import { isIn } from '../../platform/rows/states.ts';
import { type ChangeOptions, written } from '../../platform/rows/writer.ts';
import { Stuck } from '../../platform/stuck.ts';
import { backoff, isDue, plus } from '../../platform/time.ts';
import type { OrderApi, RawEvent } from '../../ports/order-source.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { BY_PRIORITY, work } from '../../work/work.ts';
import { newEvent, normalizeNudges, storingOf } from '../inbox/events.ts';
import { FETCH } from '../jobs.ts';
import { type Facts, newest } from '../merge.ts';
import { ORDER } from '../messages.ts';
import type { Order, StoredOrder } from '../order.ts';
import { changeOrders, orderStore } from '../store.ts';
import { callPied, FETCH_BREAKER } from './call-pied.ts';
import { FILTER_IGNORED } from './cases.ts';

// Spread over about twenty minutes by default. The next webhook or poll of the order renews them.
const MAX_ATTEMPTS = 8;

// How many times an answer that lags behind a webhook is put aside before it is believed.
const LAGGING_ANSWERS = 3;

const IGNORED_CODE = { kind: FILTER_IGNORED, subject: 'code' } as const;

export const fetching = work({
  ...FETCH,
  isOn: ({ has }) => has.orderApi,
  rows: sql`
    select code, fetch_at as due_at, (state = 'delivered')::integer as priority,
      fetch_attempts > 0 and state not in ('delivered', 'dismissed') as is_failing
    from orders`,
  orderBy: BY_PRIORITY,
  run: (ctx, { code }) => fetchOrder(ctx, ctx.systems.orderSource.api as OrderApi, code),
});

/** Asks PIED for one order by its code, and puts the answer in the inbox like any other event. */
async function fetchOrder(ctx: Runtime, api: OrderApi, code: string): Promise<void> {
  const seen = await orderStore(ctx).find(code);
  if (!seen || !isDue(seen.fetchAt, ctx.now())) return;

  const call =
    seen.fetchAttempts < MAX_ATTEMPTS
      ? await callPied(
          ctx,
          api,
          { purpose: 'fetch', canWait: seen.state === 'delivered' },
          { page: 1, filter: { code } },
        )
      : { postponedUntil: null };
  if ('postponedUntil' in call) {
    await replan(ctx, seen, { fetchAt: call.postponedUntil });
    return;
  }

  const { listing } = call;
  const listed = listing.kind === 'page' ? listing.orders : [];
  // PIED may ignore the filter, and answer with other orders.
  const match = listed.find((order) => order.code === code);
  const listsOthers = listed.some((order) => !order.code?.includes(code));
  const event = match && newEvent('fetch', call.beganAt, match.body);
  const fetchAttempts = seen.fetchAttempts + Number(listing.kind !== 'throttled');
  const { intake } = ctx.settings.timings;
  const breaker = breakerStore(ctx, FETCH_BREAKER);

  if (event && (fetchAttempts > LAGGING_ANSWERS || !lagsBehind(ctx, event, seen.facts))) {
    const plan = { fetchAttempts, fetchAt: plus(ctx.now(), intake.fetchMergedWithin) };
    const alongside = [storingOf([event], written(code)), ...call.charge(written(code))];
    const noCaseToClose = sql`${breaker.isHealthy()} and not ${isCaseOpen(IGNORED_CODE)}`;
    if (!(await replan(ctx, seen, plan, { alongside, onlyIf: noCaseToClose }))) {
      await breaker.note({ kind: 'answered' });
      if (!listsOthers) await transact(ctx, (tx) => reportCalm(tx, IGNORED_CODE));
      await replan(ctx, seen, plan, { alongside });
    }
    return ctx.nudge(normalizeNudges([event]));
  }

  await writeTogether(ctx.db, call.charge());
  await breaker.note(
    listing.kind === 'failed' ? { kind: 'unknown', words: listing.reason } : { kind: 'answered' },
  );
  if (listsOthers && !match) await transact(ctx, (tx) => reportTrouble(tx, { ...IGNORED_CODE, details: {} }));
  const unusable = event ? ORDER.behind() : ORDER.notListed();
  const problem = listing.kind === 'page' ? unusable : listing.reason;
  const fetchAt = plus(ctx.now(), backoff(fetchAttempts, intake.fetchRetry));
  const keepsErpAnswer = isIn(seen, 'rejected', 'delivered');
  await replan(ctx, seen, { fetchAttempts, fetchAt, ...(!keepsErpAnswer && { problem }) });
  throw new Stuck(`Order ${code} could not be fetched: ${inEnglish(problem)}`);
}

/** An observation that was merged meanwhile has planned its own fetch, which this one must not put off. */
async function replan(
  ctx: Context,
  seen: StoredOrder,
  plan: Partial<StoredOrder>,
  options?: ChangeOptions,
): Promise<Order | undefined> {
  const isAsSeen = ({ fetchAt }: Order): boolean => fetchAt?.getTime() === seen.fetchAt?.getTime();
  return (
    await changeOrders(ctx, [seen], (order) => (isAsSeen(order) ? { ...order, ...plan } : order), options)
  )[0];
}

/** A fetch supersedes all before it, so one that may be older than a webhook must not undo it too readily. */
function lagsBehind({ systems }: Runtime, event: RawEvent, facts: Facts | null): boolean {
  const reading = systems.orderSource.readEvent(event);
  if (!facts || reading.kind !== 'order') return false;
  const { lastUpdate, paid } = reading.observation;
  const [content, payment] = [newest(facts), facts.paid.claims[0]];
  if (lastUpdate !== null && content.dated && lastUpdate < content.version) return true;
  if (!payment || paid !== !payment.value) return false;
  const isDated = lastUpdate !== null && lastUpdate <= event.receivedAt.getTime();
  return payment.dated && isDated ? lastUpdate < payment.version : payment.value;
}
