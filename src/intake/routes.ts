import { z } from 'zod';
import { requestPoll } from '../core/duties.ts';
import { recordHistory } from '../core/history.ts';
import type { Context } from '../platform/context.ts';
import { Problem } from '../platform/problem.ts';
import { type Action, optionalReasonBody, type Route, route } from '../platform/route.ts';
import { transact } from '../platform/transaction.ts';
import { retryPollsNow } from './polls.ts';

export function requireToken({ settings }: Context): void {
  if (!settings.pied.token)
    throw new Problem(409, 'not-configured', 'There is no poll without PIED_API_TOKEN.');
}

export async function pollNow(ctx: Context, { operator, reason }: Action): Promise<void> {
  requireToken(ctx);
  await transact(ctx, async (tx) => {
    await requestPoll(tx);
    await retryPollsNow(tx);
    await recordHistory(tx, 'poll', [
      { subject: 'poll', from: null, to: 'requested', cause: 'operator', operator, detail: reason },
    ]);
  });
}

export const pollRoute: Route = route({
  method: 'post',
  path: '/v1/poll',
  caller: 'operator',
  summary: 'Poll PIED now',
  body: optionalReasonBody,
  status: 202,
  response: z.object({ requested: z.boolean() }),
  async handle(ctx, { body, caller }) {
    await pollNow(ctx, { operator: caller, reason: body.reason });
    return { json: { requested: true } };
  },
});
