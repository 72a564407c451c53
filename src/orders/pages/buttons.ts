import { actionName } from '../../platform/history/labels.ts';
import type { Button } from '../../ui/actions.tsx';
import type { Visit } from '../../ui/page.ts';
import { ORDER_ACTIONS, type OrderActionName, SENDING_ACTIONS } from '../actions.ts';
import { lacksIn } from '../known-content.ts';
import { ORDER_LABELS, orderPage } from '../labels.ts';
import { oddTotalOf } from '../odd-total.ts';
import type { StoredOrder } from '../order.ts';
import { overrulesPied, reversalOf } from '../reversal.ts';
import { oddTotalWords, piedShows, whatIsLacking } from '../sentences.ts';

export function orderButtons(visit: Visit, order: StoredOrder): Button[] {
  const { say, settings } = visit;
  const mayBeTyped = say(
    'Enqueue makes a duplicate if this order is in the ERP already, and the ERP cannot undo it. Look there first.',
    'Enfileirar duplica o pedido se ele já estiver no ERP, e o ERP não desfaz isso. Confira lá antes.',
  );
  const lacks = lacksIn(order);
  const lacking = lacks.length > 0 && whatIsLacking({ say }, lacks);
  const odd = oddTotalOf(order);
  const confirmation =
    overrulesPied(order) &&
    `${piedShows(visit, reversalOf(order))} ${say('Send it to the ERP all the same.', 'Enviar ao ERP mesmo assim.')}`;
  const buttons: Record<OrderActionName, Omit<Button, 'to' | 'role'>> = {
    enqueue: {
      label: actionName({ say }, ORDER_LABELS, 'enqueue'),
      warning: [
        lacking,
        odd && oddTotalWords(visit, odd),
        (order.state !== 'rejected' || !settings.has.lookup) && mayBeTyped,
      ]
        .filter(Boolean)
        .join(' '),
    },
    resend: {
      label: actionName({ say }, ORDER_LABELS, 'resend'),
      warning: say(
        'Resend only an order that is not in the ERP. A duplicate cannot be undone, so look there first.',
        'Reenvie só um pedido que não está no ERP. Uma duplicata não pode ser desfeita, então confira lá antes.',
      ),
    },
    'mark-entered': { label: actionName({ say }, ORDER_LABELS, 'mark-entered') },
    dismiss: { label: actionName({ say }, ORDER_LABELS, 'dismiss') },
    'unmark-entered': {
      label: actionName({ say }, ORDER_LABELS, 'unmark-entered'),
      warning: say(
        'Undoing the mark may send the order, which makes a duplicate if it was typed in.',
        'Desfazer a marcação pode enviar o pedido, o que o duplica se ele foi digitado.',
      ),
    },
  };
  const changesNothing = (name: OrderActionName): boolean =>
    (name === 'mark-entered' && order.state === 'delivered' && !order.missingSince) ||
    (name === 'dismiss' && order.state === 'dismissed');
  return (Object.keys(buttons) as OrderActionName[])
    .filter((name) => ORDER_ACTIONS[name].isAllowed(order) && !changesNothing(name))
    .map((name) => ({
      ...buttons[name],
      confirmation: SENDING_ACTIONS.includes(name) && confirmation,
      to: `${orderPage(order.code)}/${name}`,
      version: order.version,
      role: 'orders',
    }));
}
