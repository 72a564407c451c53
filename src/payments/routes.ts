import { z } from 'zod';
import { historyEntry, readHistory } from '../core/history.ts';
import type { Database } from '../platform/database.ts';
import { pageOf, pageQuery } from '../platform/paging.ts';
import { notFound } from '../platform/problem.ts';
import { type Route, reasonBody, route } from '../platform/route.ts';
import { PAYMENT_STATES } from '../platform/tables.ts';
import { acceptPayment } from './accept.ts';
import { actOnPayment, PAYMENT_ACTIONS, type PaymentActionName } from './actions.ts';
import type { StoredPayment } from './payment.ts';
import { findPayment, listPayments } from './queries.ts';
import { idempotencyHeader, paymentRequest } from './request.ts';
import { paymentView, viewOf } from './view.ts';

const params = z.object({ id: z.string() });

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
    params,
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
    query: pageQuery.extend({ state: z.enum(PAYMENT_STATES).optional() }),
    response: pageOf(paymentView),
    async handle({ db, settings }, { query }) {
      const page = await listPayments(db, query);
      return { json: { ...page, items: page.items.map((payment) => viewOf(settings, payment)) } };
    },
  }),
  route({
    method: 'get',
    path: '/v1/payments/:id/history',
    caller: 'operator',
    summary: 'Read a payment with each change of state and each inquiry',
    params,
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
      params,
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
