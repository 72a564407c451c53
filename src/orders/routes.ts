import { z } from 'zod';
import { historyEntry, readHistory } from '../core/history.ts';
import { sumOf } from '../core/tallies.ts';
import type { Context } from '../platform/context.ts';
import { pageOf } from '../platform/paging.ts';
import { notFound } from '../platform/problem.ts';
import { identifier, optionalReasonBody, type Route, reasonBody, route } from '../platform/route.ts';
import { ORDER_STATES } from '../platform/tables.ts';
import { transact } from '../platform/transaction.ts';
import { actOnOrder, ORDER_ACTIONS, type OrderActionName } from './actions.ts';
import { setHold } from './flow-control.ts';
import { countOrders, findOrder, ordersQuery, pageOfOrders } from './queries.ts';
import { verdictOf } from './standing.ts';

export const orderParams = z.object({ code: z.string().trim().pipe(identifier(64)) });

const orderSummary = z.object({
  code: z.string(),
  state: z.enum(ORDER_STATES),
  paid: z.boolean(),
  totalCents: z.int().nullable(),
  firstSeenAt: z.date(),
});

const orderView = orderSummary.extend({
  gate: z.object({ due: z.boolean(), why: z.string() }).nullable(),
  requestId: z.string().nullable(),
  lastAnswer: z.string().nullable().describe('What the last call about this order came to'),
  deliveredAt: z.date().nullable(),
  history: z.array(historyEntry),
});

async function viewOf({ db, settings, now }: Context, code: string): Promise<z.infer<typeof orderView>> {
  const order = await findOrder(db, code);
  if (!order) throw notFound(`order ${code}`);
  const gate = order.facts && verdictOf(order, order.facts, { settings, now: now() });
  return orderView.parse({ ...order, gate, history: await readHistory(db, 'order', code) });
}

export const orderRoutes: Route[] = [
  route({
    method: 'get',
    path: '/v1/orders',
    caller: 'operator',
    summary: 'List orders, newest first',
    query: ordersQuery.omit({ unsent: true, q: true }),
    response: pageOf(orderSummary),
    async handle({ db }, { query }) {
      const counts = await countOrders(db);
      const total = query.state ? counts[query.state] : sumOf(counts);
      return { json: pageOf(orderSummary).parse({ ...(await pageOfOrders(db, query)), total }) };
    },
  }),
  route({
    method: 'get',
    path: '/v1/orders/:code',
    caller: 'operator',
    summary: 'Read an order and its history',
    params: orderParams,
    response: orderView,
    handle: async (ctx, { params }) => ({ json: await viewOf(ctx, params.code) }),
  }),
  ...(Object.keys(ORDER_ACTIONS) as OrderActionName[]).map((name) =>
    route({
      method: 'post',
      path: `/v1/orders/:code/${name}`,
      caller: 'operator',
      summary: ORDER_ACTIONS[name].summary,
      params: orderParams,
      body: reasonBody,
      response: orderView,
      async handle(ctx, { params, body, caller }) {
        await actOnOrder(ctx, params.code, name, { operator: caller, reason: body.reason });
        return { json: await viewOf(ctx, params.code) };
      },
    }),
  ),
  ...[true, false].map((held) =>
    route({
      method: 'post',
      path: `/v1/dispatch/${held ? 'hold' : 'release'}`,
      caller: 'operator',
      summary: held ? 'Keep every order from the ERP until released' : 'Let held orders go',
      body: optionalReasonBody,
      response: z.object({ held: z.boolean() }),
      async handle(ctx, { body, caller }) {
        await transact(ctx, (tx) => setHold(tx, held, { operator: caller, reason: body.reason }));
        return { json: { held } };
      },
    }),
  ),
];
