import { safeCallIn } from '../../calls/engine.ts';
import { readJson } from '../../calls/json.ts';
import type { Caller } from '../../calls/limiter.ts';
import { Paused } from '../../calls/pause.ts';
import { wrongState } from '../../platform/http/problem.ts';
import { type Language, languageOf } from '../../platform/language.ts';
import type { Message } from '../../platform/message.ts';
import type { Request } from '../../ports/call.ts';
import type { MappingWarning, Preparation } from '../../ports/erp.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { lacksIn } from '../known-content.ts';
import { oddTotalOf } from '../odd-total.ts';
import type { StoredOrder } from '../order.ts';
import { reversalOf } from '../reversal.ts';
import { oddTotalWords, piedShows, whatIsLacking } from '../sentences.ts';
import { erpOrderOf, originalsIn } from './erp-order.ts';

/** What the ERP would get for an order, with secrets masked, or why it would get nothing. */
export type Preview = { warnings: string[] } & (
  | { outcome: 'ready'; request: Request }
  | { outcome: 'rejected' | 'failed'; words: Message }
);

/** May log in to the ERP and read from it, inside its rate limit. It changes nothing there. */
export async function previewOrder(
  ctx: Pick<Runtime, 'db' | 'systems' | 'settings'> & Caller,
  order: StoredOrder,
): Promise<Preview> {
  const { erp } = ctx.systems;
  const { code, facts } = order;
  if (!erp)
    throw wrongState({
      en: 'There is no ERP to send to. Set ERP_URL.',
      ptBR: 'Não há ERP para onde enviar. Defina ERP_URL.',
    });
  if (!facts)
    throw wrongState({
      en: `PIED has not shown order ${code} yet.`,
      ptBR: `A PIED ainda não mostrou o pedido ${code}.`,
    });

  const language = languageOf(ctx.settings);
  const lacks = lacksIn(order);
  const [odd, reversal] = [oddTotalOf(order), reversalOf(order)];
  const warnings = [
    ...(reversal ? [piedShows(language, reversal)] : []),
    ...(lacks.length > 0 ? [whatIsLacking(language, lacks)] : []),
    ...(odd ? [oddTotalWords(language, odd)] : []),
  ];
  const erpOrder = erpOrderOf(order, facts, await originalsIn(ctx)(facts));
  const prepared = await erp
    .prepare(safeCallIn(ctx, erp.limit), erpOrder, { preview: true })
    .catch((error: unknown): Preparation => {
      if (error instanceof Paused) return { kind: 'failed', words: error.said, isUnanswered: false };
      throw error;
    });
  if (prepared.kind !== 'ready') return { outcome: prepared.kind, words: prepared.words, warnings };
  const doubts = prepared.doubts.map((doubt) => wordsOf(language, doubt));
  return { outcome: 'ready', request: prepared.shown, warnings: [...warnings, ...doubts] };
}

function wordsOf({ say }: Language, { kind, field }: MappingWarning): string {
  return kind === 'unknown-field'
    ? say(
        `The mapping reads "${field}", and this order has no such field.`,
        `O mapeamento lê "${field}", e este pedido não tem esse campo.`,
      )
    : say(
        `The mapping gives no value for "${field}", so the ERP would not get that field.`,
        `O mapeamento não dá valor a "${field}", então o ERP não receberia esse campo.`,
      );
}

/** As HTTP writes it, with a JSON body indented. */
export function asText({ method, url, headers = {}, body = '' }: Request): string {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  return [`${method} ${url}`, ...lines, '', indented(body)].join('\n');
}

export function indented(body: string): string {
  const json = readJson(body);
  // Parsing rounds a number of over 15 digits, and what is shown must be what is sent.
  return json.ok && !/[:,[]\s*-?[\d.]{17}/.test(body) ? JSON.stringify(json.value, null, 2) : body;
}
