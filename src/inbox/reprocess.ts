import { z } from 'zod';
import { closeCases } from '../cases/cases.ts';
import { recordHistory } from '../core/history.ts';
import type { Context } from '../platform/context.ts';
import { wrongState } from '../platform/problem.ts';
import { type Action, type Route, reasonBody, route } from '../platform/route.ts';
import { transact } from '../platform/transaction.ts';
import { normalizeNudges } from './events.ts';

/** Has an unreadable event read again. If it still cannot be, a new case opens. */
export function reprocessEvent(ctx: Context, id: string, action: Action): Promise<void> {
  return transact(ctx, async (tx) => {
    const events = await tx.db
      .updateTable('inbox')
      .set({ state: 'pending', problem: null })
      .where('id', '=', id)
      .where('state', '=', 'unreadable')
      .returning('id')
      .execute();
    if (events.length === 0) throw wrongState(`There is no unreadable event ${id}.`);
    await recordHistory(tx, 'event', [
      {
        subject: id,
        from: 'unreadable',
        to: 'pending',
        cause: 'operator',
        operator: action.operator,
        detail: action.reason,
      },
    ]);
    await closeCases(tx, [{ kind: 'event-unreadable', subject: id }], { by: action });
    tx.nudges.push(...normalizeNudges(events));
  });
}

export const eventParams = z.object({ id: z.guid() });

export const reprocessRoute: Route = route({
  method: 'post',
  path: '/v1/events/:id/reprocess',
  caller: 'operator',
  summary: 'Process an unreadable event again',
  params: eventParams,
  body: reasonBody,
  status: 202,
  response: eventParams,
  async handle(ctx, { params, body, caller }) {
    await reprocessEvent(ctx, params.id, { operator: caller, reason: body.reason });
    return { json: params };
  },
});
