import { z } from 'zod';
import { closeCaseByHand } from '../cases/cases.ts';
import { HOLD_ROLES, HOLDS, type Hold, holdInWords, readHold, setHold } from '../cases/holds.ts';
import { actOnOrder, ORDER_ACTIONS, type OrderActionName } from '../orders/actions.ts';
import { requireChange } from '../orders/bulk.ts';
import { eventParams, reprocessEvent } from '../orders/inbox/reprocess.ts';
import { pollNow } from '../orders/intake/routes.ts';
import { orderParams } from '../orders/routes.ts';
import { actOnPayment, PAYMENT_ACTIONS, type PaymentActionName } from '../payments/actions.ts';
import { getPayment } from '../payments/queries.ts';
import { paymentParams } from '../payments/routes.ts';
import { uploadParams } from '../payments/statements/routes.ts';
import { applyTrial, getUpload } from '../payments/statements/uploads.ts';
import { transact } from '../platform/db/transaction.ts';
import { parseInput, wrongState } from '../platform/http/problem.ts';
import { type Action, serial } from '../platform/http/route.ts';
import { inBoth, type Language, type Text } from '../platform/language.ts';
import type { Operator, OperatorRole } from '../platform/roles.ts';
import type { Runtime } from '../ports/runtime.ts';
import type { Notice } from './page.ts';

export interface Press {
  params: object;
  form: Record<string, unknown>;
  action: Action;
  who: Operator;
  language: Language;
}

/** Nothing, for "Done"; a `Text`, where it was recorded and something still stands in its way; or a whole notice. */
// biome-ignore lint/suspicious/noConfusingVoidType: most actions give nothing
export type Outcome = void | Text | Notice;

/** What one of the console's buttons does: the same as its twin in the API. */
export interface Post {
  path: string;
  role: OperatorRole;
  needsReason: boolean;
  run: (ctx: Runtime, press: Press) => Promise<Outcome>;
}

const post = (path: string, role: OperatorRole, run: Post['run'], needsReason = true): Post => ({
  path,
  role,
  run,
  needsReason,
});

export const POSTS: Post[] = [
  ...(Object.keys(ORDER_ACTIONS) as OrderActionName[]).map((name) =>
    post(`/orders/:code/${name}`, 'orders', (ctx, { params, form, action }) => {
      const { code } = parseInput(orderParams, params);
      return requireChange(
        ctx,
        code,
        actOnOrder(ctx, code, name, { ...action, isConfirmed: 'confirmed' in form }),
      );
    }),
  ),
  ...(Object.keys(PAYMENT_ACTIONS) as PaymentActionName[]).map((name) =>
    post(`/payments/:id/${name}`, 'payments', async (ctx, { params, action }) => {
      await actOnPayment(ctx, await getPayment(ctx.db, parseInput(paymentParams, params).id), name, action);
    }),
  ),
  // The role depends on the case.
  post('/cases/:id/close', 'viewer', (ctx, { params, who, action }) =>
    transact(ctx, (tx) =>
      closeCaseByHand(tx, parseInput(z.object({ id: serial }), params).id, who, action.reason),
    ),
  ),
  post('/events/:id/reprocess', 'orders', (ctx, { params, action }) =>
    reprocessEvent(ctx, parseInput(eventParams, params).id, action),
  ),
  post(
    '/statements/:id/apply',
    'payments',
    async (ctx, { params, action }) => {
      await applyTrial(ctx, (await getUpload(ctx, parseInput(uploadParams, params).id)).id, action.operator);
    },
    false,
  ),
  post('/poll', 'orders', (ctx, { action }) => pollNow(ctx, action), false),
  ...HOLDS.flatMap((hold) => [holdPost(hold, 'hold'), holdPost(hold, 'release')]),
];

function holdPost(hold: Hold, verb: 'hold' | 'release'): Post {
  const run: Post['run'] = (ctx, { action }) =>
    transact(ctx, async (tx) => {
      if (await setHold(tx, hold, verb === 'hold', action)) return;
      const standing = await readHold(tx.db, hold);
      const words = (language: Language): string =>
        `${language.say('Nothing was done.', 'Nada foi feito.')} ${holdInWords(language, standing)}`;
      throw wrongState(inBoth(tx.settings, words));
    });
  return post(`/${hold}/${verb}`, HOLD_ROLES[hold], run, false);
}
