import { parseInput } from '../../platform/http/problem.ts';
import type { Post } from '../../ui/form.ts';
import { actOnPayment } from '../act.ts';
import { PAYMENT_ACTIONS, type PaymentActionName } from '../actions.ts';
import { getPayment } from '../queries.ts';
import { paymentParams } from '../routes.ts';
import { uploadParams } from '../statements/routes.ts';
import { applyTrial, getUpload } from '../statements/uploads.ts';

export const paymentPosts: Post[] = (Object.keys(PAYMENT_ACTIONS) as PaymentActionName[]).map((name) => ({
  path: `/payments/:id/${name}`,
  role: 'payments',
  async run(ctx, { params, action }) {
    const payment = await getPayment(ctx.db, parseInput(paymentParams, params).id);
    const { did } = await actOnPayment(ctx, payment, name, action);
    return { done: did };
  },
}));

export const applyTrialPost: Post = {
  path: '/statements/:id/apply',
  role: 'payments',
  reason: 'optional',
  async run(ctx, { params, action }) {
    await applyTrial(ctx, (await getUpload(ctx, parseInput(uploadParams, params).id)).id, action.operator);
  },
};
