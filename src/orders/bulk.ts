import { z } from 'zod';
import type { Context } from '../platform/context.ts';
import { Problem } from '../platform/http/problem.ts';
import { actionBody, identifier, type Route, reasonBody, route } from '../platform/http/route.ts';
import { didField } from '../platform/http/standing-view.ts';
import { languageOf, type Text } from '../platform/language.ts';
import type { Acted } from './actions.ts';
import { type ActionOnOrder, actOnOrder, requireChange } from './actions.ts';
import { ORDER_ACTION_NAMES } from './offers.ts';
import { reportsOf } from './report.ts';

export const MOST_AT_ONCE = 500;

export const bulkBody = reasonBody.extend({
  action: z.enum(ORDER_ACTION_NAMES),
  orders: z
    .array(
      z.strictObject({ code: z.string().trim().pipe(identifier(64)), version: actionBody.shape.version }),
    )
    .min(1)
    .max(MOST_AT_ONCE),
});

const OUTCOMES = ['done', 'refused', 'unknown', 'not-tried'] as const;

interface BulkResult {
  code: string;
  outcome: (typeof OUTCOMES)[number];
  problem?: Problem;
  acted?: Acted;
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
      const acted = requireChange(ctx, await actOnOrder(ctx, code, action, { ...by, reason, version }));
      results.push({ code, outcome: 'done', acted });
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
        outcome: z
          .enum(OUTCOMES)
          .describe('If the database fails, the order in hand is `unknown` and the rest are `not-tried`'),
        status: z.int().describe('200, or the status of its refusal'),
        type: z.string().optional().describe("The refusal's type"),
        detail: z.string().optional(),
        did: didField.did.optional(),
      }),
    ),
  }),
  async handle(ctx, { body, caller }) {
    const language = languageOf(ctx.settings);
    const outcomes = await actOnOrders(ctx, body, { operator: caller });
    const reports = await reportsOf(
      ctx,
      language,
      outcomes.flatMap(({ acted }) => acted ?? []),
    );
    const results = outcomes.map(({ code, outcome, problem }) => ({
      code,
      ok: outcome === 'done',
      outcome,
      status: problem?.status ?? 200,
      did: reports.get(code)?.did,
      ...(problem && {
        type: `urn:vigia:problem:${problem.slug}`,
        detail: language.say(problem.words.en, problem.words.ptBR),
      }),
    }));
    return { json: { results } };
  },
});
