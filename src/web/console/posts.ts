import { z } from 'zod';
import { closeCaseByHand } from '../../cases/cases.ts';
import { eventParams, reprocessEvent } from '../../inbox/reprocess.ts';
import { pollNow } from '../../intake/routes.ts';
import { actOnOrder, ORDER_ACTIONS, type OrderActionName } from '../../orders/actions.ts';
import { setHold } from '../../orders/flow-control.ts';
import { orderParams } from '../../orders/routes.ts';
import { actOnPayment, PAYMENT_ACTIONS, type PaymentActionName } from '../../payments/actions.ts';
import { getPayment, paymentParams } from '../../payments/routes.ts';
import type { Context } from '../../platform/context.ts';
import { parseInput } from '../../platform/problem.ts';
import { type Action, serial } from '../../platform/route.ts';
import { transact } from '../../platform/transaction.ts';

/** What one of the console's buttons does: the same as its twin in the API. */
export interface Post {
  path: string;
  needsReason: boolean;
  run: (ctx: Context, params: object, action: Action) => Promise<unknown>;
}

const post = (path: string, run: Post['run'], needsReason = true): Post => ({ path, run, needsReason });

export const POSTS: Post[] = [
  ...(Object.keys(ORDER_ACTIONS) as OrderActionName[]).map((name) =>
    post(`/orders/:code/${name}`, (ctx, params, action) =>
      actOnOrder(ctx, parseInput(orderParams, params).code, name, action),
    ),
  ),
  ...(Object.keys(PAYMENT_ACTIONS) as PaymentActionName[]).map((name) =>
    post(`/payments/:id/${name}`, async (ctx, params, action) =>
      actOnPayment(ctx, (await getPayment(ctx.db, parseInput(paymentParams, params).id)).id, name, action),
    ),
  ),
  post('/cases/:id/close', (ctx, params, action) =>
    transact(ctx, (tx) => closeCaseByHand(tx, parseInput(z.object({ id: serial }), params).id, action)),
  ),
  post('/events/:id/reprocess', (ctx, params, action) =>
    reprocessEvent(ctx, parseInput(eventParams, params).id, action),
  ),
  post('/poll', (ctx, _, action) => pollNow(ctx, action), false),
  post('/dispatch/hold', (ctx, _, action) => transact(ctx, (tx) => setHold(tx, true, action)), false),
  post('/dispatch/release', (ctx, _, action) => transact(ctx, (tx) => setHold(tx, false, action)), false),
];
