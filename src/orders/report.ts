import type { Flow } from '../calls/breaker.ts';
import type { Context } from '../platform/context.ts';
import type { Moment } from '../platform/db/transaction.ts';
import { readUntil } from '../platform/http/prefer.ts';
import type { Language } from '../platform/language.ts';
import { SECOND } from '../platform/time.ts';
import type { Acted } from './actions.ts';
import { readDispatchFlow } from './delivery/flow.ts';
import { waitsFor } from './gate.ts';
import { isSending } from './offers.ts';
import type { StoredOrder } from './order.ts';
import { findOrders } from './queries.ts';
import { overrulesPied, reversalOf } from './reversal.ts';
import { flowWords, piedShows } from './sentences.ts';
import { standingOf } from './standing.ts';

// What an action did. Enqueue and Resend only queue an order, and a worker then finds out whether there is anything to send.

export interface ActionReport {
  /** `nothing` is also for an order that was queued and then not sent. `failed` is for one that was sent, with no success. */
  result: 'done' | 'waiting' | 'nothing' | 'failed';
  did: string;
}

// A lookup and an insert are usually over well within this.
export const WORKER_WAIT = 2 * SECOND;

/** By order's code. It waits that long for the workers to send what the actions have queued. */
export async function reportsOf(
  ctx: Context,
  language: Language,
  actions: readonly Acted[],
  withinMs = 0,
): Promise<Map<string, ActionReport>> {
  const moment = { settings: ctx.settings, now: ctx.now() };
  // The actions are recorded, so a reading that fails must not make them look refused.
  const flow = await readDispatchFlow(ctx).catch((): Flow => 'open');
  const left = actions.map(({ order }) => order);
  const codes = left.map(({ code }) => code);
  const orders = await readUntil(left, {
    read: () => findOrders(ctx.db, codes),
    isDone: (latest) => flow !== 'open' || !latest.some((order) => isAboutToGo(order, moment)),
    withinMs,
    signal: ctx.stopping.signal,
  });
  return new Map(
    actions.map((acted) => {
      const order = orders.find(({ code }) => code === acted.order.code) ?? acted.order;
      const { result, did } = leadOf(language, acted, order, moment);
      const { truth, doubt } = standingOf(language, order, moment);
      const sentences = [did, truth, doubt, order.state === 'queued' && flowWords(language, flow)];
      return [order.code, { result, did: sentences.filter(Boolean).join(' ') }];
    }),
  );
}

function isAboutToGo(order: StoredOrder, moment: Moment): boolean {
  if (order.state !== 'queued') return order.state === 'sending';
  const isReady = [undefined, 'fetch'].includes(waitsFor(order, moment));
  return moment.settings.has.erp && isReady && order.call.tries === 0 && order.fetchAttempts <= 1;
}

/** What the order's standing does not say by itself. */
function leadOf(language: Language, acted: Acted, order: StoredOrder, { settings }: Moment): ActionReport {
  const { say } = language;
  if (!acted.isChanged) return { result: 'nothing', did: say('Nothing was done.', 'Nada foi feito.') };
  if (acted.name === 'unmark-entered')
    return { result: 'done', did: say('The mark was undone.', 'A marcação foi desfeita.') };
  if (!isSending(acted.name)) return { result: 'done', did: '' };

  const inPied = overrulesPied(order) ? ` ${piedShows(language, reversalOf(order))}` : '';
  if (order.state === 'queued') {
    const looks = say(
      ' Vigia looks in the ERP first, and sends nothing if the order is there.',
      ' O Vigia consulta o ERP antes, e não envia nada se o pedido estiver lá.',
    );
    const lead = say('Queued, and not sent yet.', 'Enfileirado, e ainda não enviado.');
    return { result: 'waiting', did: lead + (settings.has.lookup ? looks : '') + inPied };
  }
  if (order.call.id !== acted.order.call.id) {
    const result = order.state === 'sending' ? 'waiting' : order.state === 'delivered' ? 'done' : 'failed';
    return { result, did: say('Sent.', 'Enviado.') + inPied };
  }
  const again =
    order.state === 'captured' && inPied
      ? say(' To send it all the same, enqueue it again.', ' Para enviá-lo mesmo assim, enfileire de novo.')
      : '';
  return { result: 'nothing', did: say('Nothing was sent.', 'Nada foi enviado.') + inPied + again };
}
