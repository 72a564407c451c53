import { parseInput } from '../../platform/http/problem.ts';
import type { Post } from '../../ui/form.ts';
import { actOnOrder, ORDER_ACTIONS, type OrderActionName } from '../actions.ts';
import { requireChange } from '../bulk.ts';
import { eventParams, reprocessEvent } from '../inbox/reprocess.ts';
import { pollNow } from '../intake/routes.ts';
import { orderParams } from '../routes.ts';

export const orderPosts: Post[] = (Object.keys(ORDER_ACTIONS) as OrderActionName[]).map((name) => ({
  path: `/orders/:code/${name}`,
  role: 'orders',
  run(ctx, { params, form, action }) {
    const { code } = parseInput(orderParams, params);
    return requireChange(
      ctx,
      code,
      actOnOrder(ctx, code, name, { ...action, isConfirmed: 'confirmed' in form }),
    );
  },
}));

export const reprocessPost: Post = {
  path: '/events/:id/reprocess',
  role: 'orders',
  run: (ctx, { params, action }) => reprocessEvent(ctx, parseInput(eventParams, params).id, action),
};

export const pollPost: Post = {
  path: '/poll',
  role: 'orders',
  reason: 'optional',
  run: (ctx, { action }) => pollNow(ctx, action),
};
