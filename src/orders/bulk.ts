import { z } from 'zod';
import type { Context } from '../platform/context.ts';
import { Problem } from '../platform/http/problem.ts';
import { actionBody, identifier, type Route, reasonBody, route } from '../platform/http/route.ts';
import { inBoth, languageOf, type Text } from '../platform/language.ts';
import { type ActionOnOrder, actOnOrder, ORDER_ACTIONS, type OrderActionName } from './actions.ts';
import type { StoredOrder } from './order.ts';
import { findOrder } from './queries.ts';
import { doNotTypeIn } from './refusals.ts';

export const MOST_AT_ONCE = 500;

export const bulkBody = reasonBody.extend({
  action: z.enum(Object.keys(ORDER_ACTIONS) as OrderActionName[]),
  orders: z
    .array(
      z.strictObject({ code: z.string().trim().pipe(identifier(64)), version: actionBody.shape.version }),
    )
    .min(1)
    .max(MOST_AT_ONCE),
});

const OUTCOMES = ['done', 'refused', 'unknown', 'not-tried'] as const;

export interface BulkResult {
  code: string;
  outcome: (typeof OUTCOMES)[number];
  problem?: Problem;
}

/** Each order is acted on by itself, so one refusal stops no other. A failure of the database stops the rest. */
export async function actOnOrders(
  ctx: Context,
  { action, reason, orders }: z.infer<typeof bulkBody>,
  by: Pick<ActionOnOrder, 'operator' | 'isConfirmed'>,
): Promise<BulkResult[]> {
  refuseRepeats(orders.map(({ code }) => code));
  const results: BulkResult[] = [];
  let hasFailed = false;
  for (const { code, version } of orders) {
    if (hasFailed) {
      results.push({ code, outcome: 'not-tried', problem: unavailable(NOT_TRIED) });
      continue;
    }
    try {
      await requireChange(ctx, code, actOnOrder(ctx, code, action, { ...by, reason, version }));
      results.push({ code, outcome: 'done' });
    } catch (err) {
      hasFailed = !(err instanceof Problem);
      if (hasFailed) ctx.log.error({ err, code }, 'an action on many orders stopped');
      results.push(
        err instanceof Problem
          ? { code, outcome: 'refused', problem: err }
          : { code, outcome: 'unknown', problem: unavailable(UNKNOWN) },
      );
    }
  }
  return results;
}

/** For a person, a mark that changed nothing is a warning and not a success. */
export async function requireChange(ctx: Context, code: string, acting: Promise<boolean>): Promise<void> {
  if (await acting) return;
  const order = (await findOrder(ctx.db, code)) as StoredOrder;
  throw new Problem(
    409,
    'wrong-state',
    inBoth(ctx.settings, (language) => doNotTypeIn(language, order)),
  );
}

// With no version, the second could send the order again.
function refuseRepeats(codes: readonly string[]): void {
  const repeated = codes.find((code, index) => codes.indexOf(code) < index);
  if (repeated === undefined) return;
  throw new Problem(400, 'invalid-request', {
    en: `Order ${repeated} is listed twice. Nothing was done.`,
    ptBR: `O pedido ${repeated} aparece duas vezes. Nada foi feito.`,
  });
}

const unavailable = (words: Text): Problem => new Problem(503, 'unavailable', words);

const UNKNOWN = {
  en: 'Something failed, so Vigia cannot tell whether this was recorded. Look at the order.',
  ptBR: 'Algo falhou, e o Vigia não sabe se isto foi registrado. Confira o pedido.',
};

const NOT_TRIED = {
  en: 'Not tried, because of the failure before it.',
  ptBR: 'Não foi tentado, por causa da falha anterior.',
};

export const bulkRoute: Route = route({
  name: 'actOnOrders',
  method: 'post',
  path: '/v1/orders/bulk',
  caller: 'operator',
  role: 'orders',
  summary: `Take one action on up to ${MOST_AT_ONCE} orders, with a result for each`,
  body: bulkBody,
  response: z.object({
    results: z.array(
      z.object({
        code: z.string(),
        ok: z.boolean(),
        outcome: z.enum(OUTCOMES),
        status: z.int().describe('200, or the status of its refusal'),
        type: z.string().optional().describe("The refusal's type"),
        detail: z.string().optional(),
      }),
    ),
  }),
  async handle(ctx, { body, caller }) {
    const { say } = languageOf(ctx.settings);
    const results = (await actOnOrders(ctx, body, { operator: caller })).map(
      ({ code, outcome, problem }) => ({
        code,
        ok: outcome === 'done',
        outcome,
        status: problem?.status ?? 200,
        ...(problem && {
          type: `urn:vigia:problem:${problem.slug}`,
          detail: say(problem.words.en, problem.words.ptBR),
        }),
      }),
    );
    return { json: { results } };
  },
});
