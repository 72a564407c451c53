import { z } from 'zod';
import { historyEntry, readHistory } from '../core/history.ts';
import { sumOf } from '../core/tallies.ts';
import type { Database } from '../platform/database.ts';
import { pageOf } from '../platform/paging.ts';
import { notFound } from '../platform/problem.ts';
import { type Route, reasonBody, route } from '../platform/route.ts';
import { acceptPayment } from './accept.ts';
import { actOnPayment, PAYMENT_ACTIONS, type PaymentActionName } from './actions.ts';
import type { StoredPayment } from './payment.ts';
import { countPayments, findPayment, pageOfPayments, paymentsQuery } from './queries.ts';
import { idempotencyHeader, paymentRequest } from './request.ts';
import { paymentView, viewOf } from './view.ts';

export const paymentParams = z.object({ id: z.string() });

export async function getPayment(db: Database, id: string): Promise<StoredPayment> {
  const payment = z.guid().safeParse(id).success && (await findPayment(db, id));
  if (!payment) throw notFound('such payment');
  return payment;
}

export const paymentRoutes: Route[] = [
  route({
    method: 'post',
    path: '/v1/payments',
    caller: 'shop',
    summary: 'Take a payment. The same key again answers 200 with that payment as it stands',
    headers: idempotencyHeader,
    body: paymentRequest,
    status: 202,
    response: paymentView,
    async handle(ctx, { headers, body }) {
      const { payment, isNew } = await acceptPayment(ctx, headers['Idempotency-Key'], body);
      return { status: isNew ? 202 : 200, json: viewOf(ctx.settings, payment) };
    },
  }),
  route({
    method: 'get',
    path: '/v1/payments/:id',
    caller: 'shop',
    summary: 'Read a payment',
    params: paymentParams,
    response: paymentView,
    handle: async ({ db, settings }, { params }) => ({
      json: viewOf(settings, await getPayment(db, params.id)),
    }),
  }),
  route({
    method: 'get',
    path: '/v1/payments',
    caller: 'operator',
    summary: 'List payments, newest first',
    query: paymentsQuery.omit({ q: true }),
    response: pageOf(paymentView),
    async handle({ db, settings }, { query }) {
      const { items, next } = await pageOfPayments(db, query);
      const counts = await countPayments(db);
      const total = query.state ? counts[query.state] : sumOf(counts);
      return { json: { items: items.map((payment) => viewOf(settings, payment)), total, next } };
    },
  }),
  route({
    method: 'get',
    path: '/v1/payments/:id/history',
    caller: 'operator',
    summary: 'Read a payment with each change of state and each inquiry',
    params: paymentParams,
    response: paymentView.extend({ history: z.array(historyEntry) }),
    async handle({ db, settings }, { params }) {
      const payment = await getPayment(db, params.id);
      return {
        json: { ...viewOf(settings, payment), history: await readHistory(db, 'payment', payment.id) },
      };
    },
  }),
  ...(Object.keys(PAYMENT_ACTIONS) as PaymentActionName[]).map((name) =>
    route({
      method: 'post',
      path: `/v1/payments/:id/${name}`,
      caller: 'operator',
      summary: PAYMENT_ACTIONS[name].summary,
      params: paymentParams,
      body: reasonBody,
      response: paymentView,
      async handle(ctx, { params, body, caller }) {
        const { id } = await getPayment(ctx.db, params.id);
        return {
          json: viewOf(
            ctx.settings,
            await actOnPayment(ctx, id, name, { operator: caller, reason: body.reason }),
          ),
        };
      },
    }),
  ),
];
