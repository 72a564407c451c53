import { z } from 'zod';
import { Problem, parseInput } from '../../platform/http/problem.ts';
import type { Language } from '../../platform/language.ts';
import type { Post } from '../../ui/form.ts';
import { actOnOrders, bulkBody } from '../bulk.ts';
import { orderPage } from '../labels.ts';
import type { ActionReport } from '../report.ts';
import { reportsOf, WORKER_WAIT } from '../report.ts';

export const BULK_ACTIONS = ['enqueue', 'mark-entered', 'dismiss'] as const;

export const bulkPosts: Post[] = BULK_ACTIONS.map((action) => ({
  path: `/bulk/${action}`,
  role: 'orders',
  async run(ctx, { form, action: { operator, reason }, language }) {
    const { say } = language;
    const orders = tickedIn(form);
    const results = await actOnOrders(ctx, parseInput(bulkBody, { action, reason, orders }), {
      operator,
      isConfirmed: false,
    });
    const actions = results.flatMap(({ acted }) => acted ?? []);
    const reports = await reportsOf(ctx, language, actions, WORKER_WAIT);
    const lines = results.map(({ code, problem }) => ({
      name: code,
      page: orderPage(code),
      isDone: ['done', 'waiting'].includes(reports.get(code)?.result ?? ''),
      words: problem ? say(problem.words.en, problem.words.ptBR) : (reports.get(code)?.did ?? ''),
    }));
    const isAllDone = results.every(({ code }) => reports.get(code)?.result === 'done');
    return {
      tone: reports.size === 0 ? 'bad' : isAllDone ? 'good' : 'warn',
      words: totalsOf(language, action, [...reports.values()], results.length),
      breakdown: {
        title: say('The result for each order', 'O resultado de cada pedido'),
        results: lines.toSorted((a, b) => Number(a.isDone) - Number(b.isDone)),
      },
    };
  },
}));

function totalsOf(
  { say, number }: Language,
  action: string,
  reports: ActionReport[],
  ticked: number,
): string {
  if (reports.length === 0) return say('It went through for no order.', 'Não valeu para nenhum pedido.');
  const [some, all] = [number(reports.length), number(ticked)];
  const names: Record<ActionReport['result'], string> = {
    done:
      action === 'enqueue'
        ? say('Delivered', 'Entregues')
        : action === 'dismiss'
          ? say('Dismissed', 'Descartados')
          : say('Marked as entered', 'Marcados como digitados'),
    waiting: say('On their way', 'A caminho'),
    nothing: say('Not sent', 'Não enviados'),
    failed: say('Sent without success', 'Enviados sem sucesso'),
  };
  const counts = Object.entries(names).flatMap(([result, name]) => {
    const count = reports.filter((report) => report.result === result).length;
    return count > 0 ? `${name}: ${number(count)}.` : [];
  });
  return [
    say(`Recorded under your name for ${some} of ${all}.`, `Registrado em seu nome para ${some} de ${all}.`),
    ...counts,
  ].join(' ');
}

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
