import { z } from 'zod';
import { readFlow } from '../calls/breaker-store.ts';
import { countCases } from '../cases/queries.ts';
import { readTroubles } from '../cases/reconcile.ts';
import { readDispatchFlow } from '../orders/delivery/flow.ts';
import { countEvents, lastWebhookAt } from '../orders/inbox/queries.ts';
import { lastPoll } from '../orders/intake/poll-store.ts';
import { countOrders } from '../orders/queries.ts';
import { ORDER_STATES } from '../orders/states.ts';
import { readWatchdog } from '../orders/watchdog/silences.ts';
import { MEASURED, measurePayments, paymentMeasures } from '../payments/measures.ts';
import { salesWaiting } from '../payments/queries.ts';
import { countDivergences } from '../payments/statements/queries.ts';
import { type Route, route } from '../platform/http/route.ts';
import { readReach } from '../platform/journal/stream.ts';
import { plus, SECOND, within } from '../platform/time.ts';
import type { Runtime } from '../ports/runtime.ts';
import { liveProcess, liveProcesses, processViewOf } from '../work/processes.ts';
import { checkStores } from './fleet/stores.ts';

const flow = z
  .enum(['open', 'probing', 'paused', 'held'])
  .describe('Whether these calls go freely, one at a time, or not now');

const store = z.object({ writable: z.boolean(), problem: z.string().nullable() });

const status = z.object({
  lastWebhookAt: z.date().nullable(),
  lastPollAt: z.date().nullable().describe('When the last complete poll began'),
  lastWatchdogAt: z.date().nullable(),
  openCases: z.int(),
  troubles: z
    .array(z.object({ kind: z.string(), subject: z.string() }))
    .describe('What the monitors have reported and still see, even if its case was closed by hand'),
  inbox: z.object({ pending: z.int(), unreadable: z.int() }),
  orders: z.record(z.enum(ORDER_STATES), z.int()),
  dispatch: flow,
  sales: z
    .enum([...flow.options, 'waiting'])
    .describe('The same, or `waiting` for queries that get no answer'),
  journal: z.object({
    since: z
      .date()
      .nullable()
      .describe('From when a restore can be made good. Null while Redis is down or new'),
  }),
  payments: paymentMeasures.extend({
    divergences: z.int().describe('Found by statements in the last 30 days'),
  }),
  stores: z.object({ postgres: store, redis: store }).describe('As this process finds them now'),
  processes: z.array(liveProcess),
});

export type Status = z.infer<typeof status>;

export async function readStatus(ctx: Runtime): Promise<Status> {
  const { db, now } = ctx;
  const sales = await readFlow(db, 'sales', now());
  return {
    lastWebhookAt: await lastWebhookAt(db),
    lastPollAt: (await lastPoll(db, 'complete'))?.startedAt ?? null,
    lastWatchdogAt: (await readWatchdog(db))?.lastRunAt ?? null,
    openCases: await countCases(db, 'open'),
    troubles: (await readTroubles(ctx)).map(({ kind, subject }) => ({ kind: kind.name, subject })),
    inbox: { pending: await countEvents(db, 'pending'), unreadable: await countEvents(db, 'unreadable') },
    orders: await countOrders(db),
    dispatch: await readDispatchFlow(ctx),
    sales: sales === 'open' && (await salesWaiting(db)).count > 0 ? 'waiting' : sales,
    journal: { since: await within(SECOND / 2, readReach(ctx)).catch(() => null) },
    payments: {
      ...(await measurePayments(db, { settings: ctx.settings, now: now() })),
      divergences: await countDivergences(db, plus(now(), -MEASURED)),
    },
    stores: await checkStores(ctx),
    processes: (await liveProcesses(db, ctx.settings)).map(processViewOf),
  };
}

export const statusRoute: Route<Runtime> = route({
  method: 'get',
  path: '/v1/status',
  caller: 'operator',
  summary: 'Read the state of the whole fleet',
  response: status,
  handle: async (ctx) => ({ json: await readStatus(ctx) }),
});
