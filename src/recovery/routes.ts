import { z } from 'zod';
import { ordersInDoubt } from '../orders/queries.ts';
import { orderSummary, summaryOf } from '../orders/routes.ts';
import { hasChargeInDoubt } from '../payments/doubt.ts';
import { paymentsInDoubt } from '../payments/queries.ts';
import { paymentView, viewOf } from '../payments/view.ts';
import { type Route, route } from '../platform/http/route.ts';
import { lastRewind } from '../platform/journal/gap.ts';
import type { Runtime } from '../ports/runtime.ts';
import { findSales, forgottenCall, forgottenCalls, MOST_CALLS, salesFound, salesQuery } from './forgotten.ts';

/** Of each list. As the first are settled, the others show. */
export const LISTED = 500;

const recovery = z.object({
  rewind: z
    .object({
      copyFrom: z.date().nullable(),
      noticedAt: z.date(),
      isCovered: z.boolean().describe('The journal had all of the gap, and it was put back'),
      polledAt: z.date().nullable().describe('Until then, orders from before the noticing wait for a poll'),
    })
    .nullable()
    .describe('The last time that the database went back'),
  orders: z.object({ items: z.array(orderSummary).describe(`The first ${LISTED}`), total: z.int() }),
  payments: z.object({
    items: z
      .array(paymentView.extend({ isCharged: z.boolean().describe('A charge waits to be kept or refunded') }))
      .describe(`The first ${LISTED}`),
    total: z.int(),
  }),
  forgottenCalls: z
    .array(forgottenCall)
    .describe(`The calls of the gap that the journal had, up to ${MOST_CALLS}`),
});

export const recoveryRoutes: Route<Runtime>[] = [
  route({
    method: 'get',
    path: '/v1/recovery',
    caller: 'operator',
    summary: 'Read what is in doubt since the database went back',
    response: recovery,
    async handle(ctx) {
      const { db, settings } = ctx;
      const { items, total } = await paymentsInDoubt(db, LISTED);
      const payments = items.map((payment) => ({
        ...viewOf(settings, payment, 'operator'),
        isCharged: hasChargeInDoubt(payment),
      }));
      const [orders, rewind] = [await ordersInDoubt({ db, settings }, LISTED), await lastRewind(db)];
      return {
        json: recovery.parse({
          rewind: rewind ?? null,
          orders: { items: orders.items.map((order) => summaryOf(ctx, order)), total: orders.total },
          payments: { items: payments, total },
          forgottenCalls: await forgottenCalls(db, rewind),
        }),
      };
    },
  }),
  route({
    method: 'get',
    path: '/v1/recovery/sales',
    caller: 'operator',
    summary: 'Ask the acquirer about a payment, even one that Vigia has forgotten',
    query: salesQuery,
    response: salesFound,
    refuses: { 502: ['no-answer'], 503: ['not-configured'] },
    handle: async (ctx: Runtime, { query }) => ({ json: await findSales(ctx, query) }),
  }),
];
