import type { Settings } from '../platform/config/settings.ts';
import { actionName } from '../platform/history/labels.ts';
import type { Language } from '../platform/language.ts';
import type { Offer } from '../platform/rows/standing.ts';
import { isIn } from '../platform/rows/states.ts';
import { lacksIn } from './known-content.ts';
import { ORDER_LABELS } from './labels.ts';
import { oddTotalOf } from './odd-total.ts';
import { awaitsReadBack, isErased, type StoredOrder } from './order.ts';
import { overrulesPied, reversalOf } from './reversal.ts';
import { oddTotalWords, piedShows, whatIsLacking } from './sentences.ts';

const isUndecided = (order: StoredOrder): boolean => !isIn(order, 'sending', 'ambiguous', 'delivered');

/** When each action applies, in the order of their buttons. */
export const APPLIES = {
  enqueue: (order) => isUndecided(order) && order.facts !== null && !isErased(order),
  // Until it has been read back, a lookup that lags would let a second copy through.
  resend: (order) =>
    order.state === 'delivered' &&
    !isErased(order) &&
    order.deliveredBy !== 'operator' &&
    (!awaitsReadBack(order) || order.missingSince !== null),
  'mark-entered': (order) => !isIn(order, 'sending', 'delivered') || order.missingSince !== null,
  dismiss: (order) => (isUndecided(order) && order.state !== 'dismissed') || order.missingSince !== null,
  'unmark-entered': (order) => order.deliveredBy === 'operator' && !isErased(order),
} satisfies Record<string, (order: StoredOrder) => boolean>;

export type OrderActionName = keyof typeof APPLIES;

export const ORDER_ACTION_NAMES = Object.keys(APPLIES) as OrderActionName[];

export const isSending = (action: OrderActionName): boolean => action === 'enqueue' || action === 'resend';

export function offersOf(
  language: Language,
  order: StoredOrder,
  settings: Settings,
): Offer<OrderActionName>[] {
  const allTheSame = language.say('Send it to the ERP all the same.', 'Enviar ao ERP mesmo assim.');
  return ORDER_ACTION_NAMES.filter((action) => APPLIES[action](order)).map((action) => ({
    action,
    label: actionName(language, ORDER_LABELS, action),
    warning: warningOf(language, order, action, settings) || null,
    confirmation:
      isSending(action) && overrulesPied(order)
        ? `${piedShows(language, reversalOf(order))} ${allTheSame}`
        : null,
  }));
}

function warningOf(
  language: Language,
  order: StoredOrder,
  action: OrderActionName,
  { has }: Settings,
): string {
  const { say } = language;
  if (action === 'resend')
    return say(
      'Resend only an order that is not in the ERP. A duplicate cannot be undone, so look there first.',
      'Reenvie só um pedido que não está no ERP. Uma duplicata não pode ser desfeita, então confira lá antes.',
    );
  if (action === 'unmark-entered' && order.markedFrom !== 'delivered')
    return say(
      'Undoing the mark may send the order, which makes a duplicate if it was typed in.',
      'Desfazer a marcação pode enviar o pedido, o que o duplica se ele foi digitado.',
    );
  if (action !== 'enqueue') return '';
  const [lacks, odd] = [lacksIn(order), oddTotalOf(order)];
  return [
    lacks.length > 0 && whatIsLacking(language, lacks),
    odd && oddTotalWords(language, odd),
    (order.state !== 'rejected' || !has.lookup) &&
      say(
        'Enqueue makes a duplicate if this order is in the ERP already, and the ERP cannot undo it. Look there first.',
        'Enfileirar duplica o pedido se ele já estiver no ERP, e o ERP não desfaz isso. Confira lá antes.',
      ),
  ]
    .filter(Boolean)
    .join(' ');
}
