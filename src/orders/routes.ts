import { z } from 'zod';
import type { Context } from '../platform/context.ts';
import { historyEntry, historyViewOf, readHistory } from '../platform/history/history.ts';
import { pageOf } from '../platform/http/paging.ts';
import { periodOf } from '../platform/http/period.ts';
import { actionBody, identifier, type Route, route } from '../platform/http/route.ts';
import { inEnglish } from '../platform/message.ts';
import { sumOf } from '../platform/rows/state-counts.ts';
import { actOnOrder, ORDER_ACTIONS, type OrderActionName } from './actions.ts';
import { exportOrders, ordersExportQuery } from './export.ts';
import { doubtedAt } from './gaps.ts';
import { gateDecisionOf } from './gate.ts';
import type { StoredOrder } from './order.ts';
import { lastAnswerOf, readBackAt } from './order.ts';
import { countOrders, getOrder, listOrders, ordersQuery } from './queries.ts';
import { reversalOf } from './reversal.ts';
import { ORDER_STATES } from './states.ts';

export const orderParams = z.object({ code: z.string().trim().pipe(identifier(64)) });

export const orderSummary = z.object({
  code: z.string(),
  state: z.enum(ORDER_STATES),
  version: z
    .int()
    .describe('Grows when its state, payment or content changes, or when an operator acts on it'),
  paid: z.boolean(),
  paidAt: z.date().nullable().describe('When PIED first showed it paid. The proof counts it on that day'),
  reversal: z
    .enum(['removed', 'unpaid'])
    .nullable()
    .describe('Set if PIED has removed or cancelled the order, or no longer shows it as paid'),
  totalCents: z.int().nullable(),
  firstSeenAt: z.date(),
});

export function summaryOf(order: StoredOrder): z.infer<typeof orderSummary> {
  return orderSummary.parse({ ...order, reversal: reversalOf(order) });
}

const orderView = orderSummary
  .extend({
    gate: z.object({ due: z.boolean(), why: z.string() }).nullable(),
    requestId: z.string().nullable(),
    lastAnswer: z.string().nullable().describe('What the last call about this order came to'),
    deliveredAt: z.date().nullable(),
    erpId: z.string().nullable().describe("The ERP's own id for the order, where it gave one"),
    readBackAt: z.date().nullable().describe('When a lookup showed the delivered order in the ERP'),
    missingSince: z
      .date()
      .nullable()
      .describe('Set while the order is delivered, and the lookup does not show it'),
    doubtedAt: z
      .date()
      .nullable()
      .describe('Set if the database went back, and it may have been sent or dismissed meanwhile'),
    history: z.array(historyEntry),
  })
  .meta({ title: 'Order' });

async function viewOf({ db, settings, now }: Context, code: string): Promise<z.infer<typeof orderView>> {
  const order = await getOrder(db, code);
  const lastAnswer = lastAnswerOf(order);
  const gate = order.facts && gateDecisionOf(order, order.facts, { settings, now: now() });
  return orderView.parse({
    ...order,
    gate,
    requestId: order.call.id,
    lastAnswer: lastAnswer && inEnglish(lastAnswer),
    readBackAt: readBackAt(order),
    reversal: reversalOf(order),
    doubtedAt: doubtedAt(order, settings),
    history: historyViewOf(await readHistory(db, 'order', code)),
  });
}

export const orderRoutes: Route[] = [
  route({
    name: 'listOrders',
    method: 'get',
    path: '/v1/orders',
    caller: 'operator',
    summary: 'List orders, newest first. `from` and `to` go by when Vigia first saw each',
    query: ordersQuery.omit({ unsent: true }),
    response: pageOf(orderSummary),
    async handle({ db, settings }, { query }) {
      const { state, q, from, to } = query;
      const listing = await listOrders(db, { state, q, period: periodOf(settings, query) });
      const total =
        q || from || to
          ? await listing.count()
          : await countOrders(db).then((counts) => (state ? counts[state] : sumOf(counts)));
      const page = await listing.page(query);
      return { json: pageOf(orderSummary).parse({ ...page, items: page.items.map(summaryOf), total }) };
    },
  }),
  route({
    name: 'exportOrders',
    method: 'get',
    path: '/v1/orders.csv',
    caller: 'operator',
    summary: 'The same list, whole, as a spreadsheet. It is recorded in the audit',
    query: ordersExportQuery,
    response: 'text/csv',
    handle: async (ctx, { query, caller }) => ({ download: await exportOrders(ctx, query, caller) }),
  }),
  route({
    name: 'getOrder',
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
      role: 'orders',
      summary: ORDER_ACTIONS[name].summary,
      params: orderParams,
      body: actionBody,
      response: orderView,
      async handle(ctx, { params, body, caller }) {
        await actOnOrder(ctx, params.code, name, { operator: caller, ...body });
        return { json: await viewOf(ctx, params.code) };
      },
    }),
  ),
];
