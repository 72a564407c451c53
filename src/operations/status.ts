import { z } from 'zod';
import { countCases } from '../cases/queries.ts';
import { countEvents, lastWebhookAt } from '../inbox/queries.ts';
import { lastPoll } from '../intake/polls.ts';
import { readFlow } from '../orders/flow-control.ts';
import { countOrders } from '../orders/queries.ts';
import { MEASURED, measurePayments, paymentMeasures } from '../payments/measures.ts';
import type { Context } from '../platform/context.ts';
import { type Route, route } from '../platform/route.ts';
import { ORDER_STATES } from '../platform/tables.ts';
import { plus } from '../platform/time.ts';
import { countDivergences } from '../statements/queries.ts';
import { readWatchdog } from '../watchdog/silences.ts';

const status = z.object({
  lastWebhookAt: z.date().nullable(),
  lastPollAt: z.date().nullable().describe('When the last complete poll began'),
  lastWatchdogAt: z.date().nullable(),
  openCases: z.int(),
  inbox: z.object({ pending: z.int(), unreadable: z.int() }),
  orders: z.record(z.enum(ORDER_STATES), z.int()),
  dispatch: z.enum(['open', 'probing', 'paused', 'held']),
  payments: paymentMeasures.extend({
    divergences: z.int().describe('Found by statements in the last 30 days'),
  }),
});

export type Status = z.infer<typeof status>;

export async function readStatus({ db, now }: Context): Promise<Status> {
  return {
    lastWebhookAt: await lastWebhookAt(db),
    lastPollAt: (await lastPoll(db, 'complete'))?.startedAt ?? null,
    lastWatchdogAt: (await readWatchdog(db))?.lastRunAt ?? null,
    openCases: await countCases(db, 'open'),
    inbox: { pending: await countEvents(db, 'pending'), unreadable: await countEvents(db, 'unreadable') },
    orders: await countOrders(db),
    dispatch: await readFlow(db, now()),
    payments: {
      ...(await measurePayments(db, now())),
      divergences: await countDivergences(db, plus(now(), -MEASURED)),
    },
  };
}

export const statusRoute: Route = route({
  method: 'get',
  path: '/v1/status',
  caller: 'operator',
  summary: 'The state of the whole fleet',
  response: status,
  handle: async (ctx) => ({ json: await readStatus(ctx) }),
});
