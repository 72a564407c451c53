import { z } from 'zod';
import { Problem, parseInput } from '../../platform/http/problem.ts';
import type { Post } from '../../ui/form.ts';
import { actOnOrders, bulkBody } from '../bulk.ts';
import { orderPage } from '../labels.ts';

export const BULK_ACTIONS = ['enqueue', 'mark-entered', 'dismiss'] as const;

export const bulkPosts: Post[] = BULK_ACTIONS.map((action) => ({
  path: `/bulk/${action}`,
  role: 'orders',
  async run(ctx, { form, action: { operator, reason }, language: { say, number } }) {
    const orders = tickedIn(form);
    const results = await actOnOrders(ctx, parseInput(bulkBody, { action, reason, orders }), {
      operator,
      isConfirmed: false,
    });
    const done = results.filter(({ problem }) => !problem).length;
    const [some, all] = [number(done), number(results.length)];
    return {
      tone: done === 0 ? 'bad' : done < results.length ? 'warn' : 'good',
      words:
        done === 0
          ? say('It went through for no order.', 'Não valeu para nenhum pedido.')
          : say(
              `Done for ${some} of ${all}, and recorded under your name.`,
              `Feito para ${some} de ${all}, e registrado em seu nome.`,
            ),
      breakdown: {
        title: say('The result for each order', 'O resultado de cada pedido'),
        results: results
          .toSorted((a, b) => Number(!a.problem) - Number(!b.problem))
          .map(({ code, problem }) => ({
            name: code,
            page: orderPage(code),
            isDone: !problem,
            words: problem ? say(problem.words.en, problem.words.ptBR) : say('Done.', 'Feito.'),
          })),
      },
    };
  },
}));

function tickedIn(form: Record<string, unknown>): { code: string | undefined; version: number }[] {
  const ticked = [form.order ?? []].flat();
  if (ticked.length === 0)
    throw new Problem(400, 'invalid-request', {
      en: 'No order is ticked, so nothing was done.',
      ptBR: 'Nenhum pedido está marcado, então nada foi feito.',
    });
  return parseInput(z.array(z.string()), ticked, 'order').map((value) => {
    const [, version, code] = /^(\d+):(.*)$/s.exec(value) ?? [];
    return { code, version: Number(version) };
  });
}
