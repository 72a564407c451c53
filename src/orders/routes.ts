import { z } from 'zod';
import type { Context } from '../platform/context.ts';
import { historyEntry, historyViewOf, readHistory } from '../platform/history/history.ts';
import { pageOf } from '../platform/http/paging.ts';
import { periodOf } from '../platform/http/period.ts';
import { actionBody, identifier, type Route, route } from '../platform/http/route.ts';
import { didField, standingView, standingViewOf } from '../platform/http/standing-view.ts';
import { languageOf } from '../platform/language.ts';
import { inEnglish } from '../platform/message.ts';
import { sumOf } from '../platform/rows/state-counts.ts';
import { actOnOrder, ORDER_ACTIONS } from './actions.ts';
import { exportOrders, ordersExportQuery } from './export.ts';
import { doubtedAt } from './gaps.ts';
import { gateDecisionOf } from './gate.ts';
import { isSending, ORDER_ACTION_NAMES } from './offers.ts';
import type { StoredOrder } from './order.ts';
import { lastAnswerOf, readBackAt } from './order.ts';
import { countOrders, getOrder, listOrders, ordersQuery } from './queries.ts';
import type { ActionReport } from './report.ts';
import { reportsOf } from './report.ts';
import { reversalOf } from './reversal.ts';
import { standingOf } from './standing.ts';
import { ORDER_STATES } from './states.ts';

export const orderParams = z.object({ code: z.string().trim().pipe(identifier(64)) });

export const orderSummary = z.object({
  code: z.string(),
  state: z.enum(ORDER_STATES),
  standing: standingView,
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

export function summaryOf({ settings, now }: Context, order: StoredOrder): z.infer<typeof orderSummary> {
  const standing = standingViewOf(standingOf(languageOf(settings), order, { settings, now: now() }));
  return orderSummary.parse({ ...order, standing, reversal: reversalOf(order) });
}

const orderView = orderSummary
  .extend({
    gate: z.object({ due: z.boolean(), why: z.string() }).nullable(),
    requestId: z.string().nullable(),
    lastAnswer: z.string().nullable().describe('What the last call about this order came to'),
    deliveredAt: z
      .date()
      .nullable()
      .describe(
        'When its state became `delivered`. For one that was found or marked, that is not when the ERP got it',
      ),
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

const actedView = orderView.extend(didField).meta({ title: 'ActedOrder' });

const orderActionBody = actionBody.extend({
  confirmed: z
    .boolean()
    .optional()
    .describe(
      "The console's tick, for sending an order that PIED shows as removed or unpaid. With false, that is refused",
    ),
});

async function viewOf(ctx: Context, code: string): Promise<z.infer<typeof orderView>> {
  const { db, settings, now } = ctx;
  const order = await getOrder(db, code);
  const lastAnswer = lastAnswerOf(order);
  const gate = order.facts && gateDecisionOf(order, order.facts, { settings, now: now() });
  return orderView.parse({
    ...order,
    ...summaryOf(ctx, order),
    gate,
    requestId: order.call.id,
    lastAnswer: lastAnswer && inEnglish(lastAnswer),
    readBackAt: readBackAt(order),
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
    summary: 'List orders, by the day on which Vigia first saw each',
    query: ordersQuery.omit({ unsent: true }),
    response: pageOf(orderSummary),
    async handle(ctx, { query }) {
      const { db, settings } = ctx;
      const { state, q, from, to } = query;
      const listing = await listOrders(db, { state, q, period: periodOf(settings, query) });
      const total =
        q || from || to
          ? await listing.count()
          : await countOrders(db).then((counts) => (state ? counts[state] : sumOf(counts)));
      const page = await listing.page(query);
      return {
        json: pageOf(orderSummary).parse({
          ...page,
          items: page.items.map((order) => summaryOf(ctx, order)),
          total,
        }),
      };
    },
  }),
  route({
    name: 'exportOrders',
    method: 'get',
    path: '/v1/orders.csv',
    caller: 'operator',
    summary: 'Export the list of orders',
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
  ...ORDER_ACTION_NAMES.map((name) =>
    route({
      method: 'post',
      path: `/v1/orders/:code/${name}`,
      caller: 'operator',
      role: 'orders',
      summary: ORDER_ACTIONS[name].summary,
      params: orderParams,
      body: isSending(name) ? orderActionBody : actionBody,
      response: actedView,
      refuses: { 409: ['wrong-state', 'stale', 'erased'] },
      async handle(ctx, { params: { code }, body, caller }) {
        const { confirmed, ...action } = body as z.infer<typeof orderActionBody>;
        const acted = await actOnOrder(ctx, code, name, {
          ...action,
          operator: caller,
          isConfirmed: confirmed,
        });
        const view = await viewOf(ctx, code);
        const { did } = (await reportsOf(ctx, languageOf(ctx.settings), [acted])).get(code) as ActionReport;
        return { json: { ...view, did } };
      },
    }),
  ),
];
