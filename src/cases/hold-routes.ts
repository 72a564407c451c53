import { z } from 'zod';
import { transact } from '../platform/db/transaction.ts';
import { actionBody, optionalReasonBody, type Route, route } from '../platform/http/route.ts';
import { type Hold, readHold, setHold } from './holds.ts';

export const holdView = z.object({
  held: z.boolean(),
  version: z.int().describe('Changes with each hold and release'),
  last: z
    .object({ operator: z.string().nullable(), reason: z.string().nullable(), at: z.date() })
    .nullable()
    .describe('Who held or released last'),
});

export function holdRoutes(hold: Hold): Route[] {
  return (['hold', 'release'] as const).map((verb) =>
    route({
      method: 'post',
      path: `/v1/${hold.name}/${verb}`,
      caller: 'operator',
      role: hold.role,
      summary: hold[verb].summary,
      body: optionalReasonBody.extend({ version: actionBody.shape.version }),
      response: holdView.extend({ changed: z.boolean().describe('False if it already was so') }),
      refuses: { 409: ['stale'] },
      handle: (ctx, { body, caller }) =>
        transact(ctx, async (tx) => {
          const changed = await setHold(tx, hold, verb === 'hold', { operator: caller, ...body });
          return { json: { ...(await readHold(tx.db, hold)), changed } };
        }),
    }),
  );
}
