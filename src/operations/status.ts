import { z } from 'zod';
import { countEvents, lastWebhookAt } from '../inbox/queries.ts';
import { readFlow } from '../orders/flow-control.ts';
import { countOrders } from '../orders/queries.ts';
import type { Context } from '../platform/context.ts';
import { type Route, route } from '../platform/route.ts';
import { ORDER_STATES } from '../platform/tables.ts';

const status = z.object({
  lastWebhookAt: z.date().nullable(),
  inbox: z.object({ pending: z.int(), unreadable: z.int() }),
  orders: z.record(z.enum(ORDER_STATES), z.int()),
  dispatch: z.enum(['open', 'probing', 'paused', 'held']),
});

export type Status = z.infer<typeof status>;

export async function readStatus({ db, now }: Context): Promise<Status> {
  return {
    lastWebhookAt: await lastWebhookAt(db),
    inbox: { pending: await countEvents(db, 'pending'), unreadable: await countEvents(db, 'unreadable') },
    orders: await countOrders(db),
    dispatch: await readFlow(db, now()),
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
