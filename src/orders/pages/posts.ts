import { parseInput } from '../../platform/http/problem.ts';
import type { Post } from '../../ui/form.ts';
import { actOnOrder, requireChange } from '../actions.ts';
import { eventParams, reprocessEvent } from '../inbox/reprocess.ts';
import { pollNow } from '../intake/routes.ts';
import { ORDER_ACTION_NAMES } from '../offers.ts';
import type { ActionReport } from '../report.ts';
import { reportsOf, WORKER_WAIT } from '../report.ts';
import { orderParams } from '../routes.ts';

export const orderPosts: Post[] = ORDER_ACTION_NAMES.map((name) => ({
  path: `/orders/:code/${name}`,
  role: 'orders',
  async run(ctx, { params, form, action, language }) {
    const { code } = parseInput(orderParams, params);
    const acted = await actOnOrder(ctx, code, name, { ...action, isConfirmed: 'confirmed' in form });
    const reports = await reportsOf(ctx, language, [requireChange(ctx, acted)], WORKER_WAIT);
    const { result, did } = reports.get(code) as ActionReport;
    const { say, time } = language;
    const when = time(ctx.now());
    if (result === 'done')
      return {
        tone: 'good',
        words: say(
          `Done at ${when}, and recorded under your name. Order ${code}: ${did}`,
          `Feito em ${when}, e registrado em seu nome. Pedido ${code}: ${did}`,
        ),
      };
    return {
      tone: 'warn',
      words: say(
        `Order ${code}: ${did} Your request is recorded under your name.`,
        `Pedido ${code}: ${did} A sua ação está registrada em seu nome.`,
      ),
    };
  },
}));

export const reprocessPost: Post = {
  path: '/events/:id/reprocess',
  role: 'orders',
  run: async (ctx, { params, action, language: { say } }) =>
    (await reprocessEvent(ctx, parseInput(eventParams, params).id, action)) ?? {
      done: say('The event has been read.', 'O evento foi lido.'),
    },
};

export const pollPost: Post = {
  path: '/poll',
  role: 'orders',
  reason: 'optional',
  run: async (ctx, { action, language: { say } }) =>
    (await pollNow(ctx, action)) ?? { done: say('The poll is complete.', 'A consulta terminou.') },
};
