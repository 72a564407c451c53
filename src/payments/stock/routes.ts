import { z } from 'zod';
import { transact, untilCaughtUp } from '../../platform/db/transaction.ts';
import { notFound } from '../../platform/http/problem.ts';
import { type Route, route } from '../../platform/http/route.ts';
import { availableOf, findStock, putStock, type Stock, skuField } from './stock.ts';

const stockView = z.object({ sku: z.string(), onHand: z.int(), reserved: z.int(), available: z.int() });
const viewOf = (row: Stock): z.infer<typeof stockView> => ({ ...row, available: availableOf(row) });
const ofSku = {
  path: '/v1/stock/:sku',
  caller: 'shop',
  params: z.object({ sku: skuField }),
  response: stockView,
} as const;

export const stockRoutes: Route[] = [
  route({
    ...ofSku,
    name: 'putStock',
    method: 'put',
    summary: 'Set how many of a SKU are on hand, and start tracking it',
    body: z.strictObject({ onHand: z.int().min(0).max(1_000_000_000) }),
    handle: async (ctx, { params, body }) => ({
      json: viewOf(await transact(ctx, (tx) => putStock(tx, params.sku, body.onHand))),
    }),
  }),
  route({
    ...ofSku,
    name: 'getStock',
    method: 'get',
    summary: 'Read the stock of a SKU',
    async handle(ctx, { params }) {
      await untilCaughtUp(ctx);
      const row = await findStock(ctx.db, params.sku);
      if (!row) throw notFound(`tracked SKU ${params.sku}`);
      return { json: viewOf(row) };
    },
  }),
];
