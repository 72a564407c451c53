import type { VNode } from 'preact';
import { orderPage } from '../../cases/wording/orders.ts';
import { isIn } from '../../core/states.ts';
import { ORDER_ACTIONS, type OrderActionName } from '../../orders/actions.ts';
import type { StoredOrder } from '../../orders/order.ts';
import { PAYMENT_ACTIONS, type PaymentActionName } from '../../payments/actions.ts';
import type { StoredPayment } from '../../payments/payment.ts';
import { link, useVisit, type Visit } from './page.ts';

export interface Button {
  label: string;
  /** The console path that it posts to. */
  to: string;
  /** What could go wrong, shown above the button. */
  warning?: string | false;
}

interface ActionsProps {
  buttons: Button[];
  reason?: 'required' | 'optional';
}

/** One reason, and the things that can be done for it. */
export function Actions({ buttons, reason = 'required' }: ActionsProps): VNode | null {
  const { say, here } = useVisit();
  if (buttons.length === 0) return null;
  const hint = say('Reason', 'Motivo');
  return (
    <form method="post" action={link(buttons[0]?.to ?? '')}>
      {/* Enter presses the first button. With several, that must be none of them. */}
      {buttons.length > 1 && <button type="submit" disabled hidden />}
      {buttons.map(({ warning }) => warning && <p class="notice warn">{warning}</p>)}
      <input type="hidden" name="back" value={here} />
      <input
        type="text"
        name="reason"
        required={reason === 'required'}
        maxLength={1000}
        placeholder={hint}
        aria-label={hint}
        autoComplete="off"
      />
      {buttons.map(({ label, to }, index) => (
        <button
          type="submit"
          class={index === 0 && reason === 'required' ? 'primary' : undefined}
          formAction={link(to)}
        >
          {label}
        </button>
      ))}
    </form>
  );
}

export function orderButtons({ say, settings }: Visit, order: StoredOrder): Button[] {
  const mayBeTyped = say(
    'Enqueue makes a duplicate if this order is in the ERP already, and the ERP cannot undo it. Look there first.',
    'Enfileirar duplica o pedido se ele já estiver no ERP, e o ERP não desfaz isso. Confira lá antes.',
  );
  const buttons: Record<OrderActionName, Omit<Button, 'to'>> = {
    enqueue: {
      label: say('Enqueue', 'Enfileirar'),
      warning: (isIn(order, 'captured', 'escalated', 'dismissed') || !settings.erp.lookupUrl) && mayBeTyped,
    },
    'mark-entered': { label: say('Mark as entered', 'Marcar como digitado') },
    dismiss: { label: say('Dismiss', 'Descartar') },
    'unmark-entered': {
      label: say('Undo the mark', 'Desfazer a marcação'),
      warning: say(
        'Undoing the mark may send the order, which makes a duplicate if it was typed in.',
        'Desfazer a marcação pode enviar o pedido, o que o duplica se ele foi digitado.',
      ),
    },
  };
  const changesNothing = (name: OrderActionName): boolean =>
    (name === 'mark-entered' && order.state === 'delivered') ||
    (name === 'dismiss' && order.state === 'dismissed');
  return (Object.keys(buttons) as OrderActionName[])
    .filter((name) => ORDER_ACTIONS[name].isAllowed(order) && !changesNothing(name))
    .map((name) => ({ ...buttons[name], to: `${orderPage(order.code)}/${name}` }));
}

export function paymentButtons({ say, money }: Visit, payment: StoredPayment): Button[] {
  const buttons: Record<PaymentActionName, Omit<Button, 'to'>> = {
    cancel: {
      label: say('Cancel payment', 'Cancelar pagamento'),
      warning: say(
        'Cancelling lets the customer pay again. If this one was charged, they see two charges until it is refunded.',
        'Cancelar permite que o cliente pague de novo. Se este foi cobrado, ele verá duas cobranças até o estorno.',
      ),
    },
    confirm: { label: say('Confirm payment', 'Confirmar pagamento') },
    refund: {
      label: say(`Refund ${money(payment.amountCents)}`, `Estornar ${money(payment.amountCents)}`),
      warning: say('A refund cannot be undone.', 'Um estorno não pode ser desfeito.'),
    },
  };
  return (Object.keys(buttons) as PaymentActionName[])
    .filter((name) => PAYMENT_ACTIONS[name].isAllowed(payment))
    .map((name) => ({ ...buttons[name], to: `/payments/${payment.id}/${name}` }));
}

export const pollButton = ({ say }: Visit): Button => ({
  label: say('Poll now', 'Consultar agora'),
  to: '/poll',
});

export const releaseButton = ({ say }: Visit): Button => ({
  label: say('Release', 'Liberar'),
  to: '/dispatch/release',
  warning: say(
    'Releasing makes a duplicate of any queued order that was typed in and not marked.',
    'Liberar duplica qualquer pedido da fila que foi digitado e não foi marcado.',
  ),
});

export const reprocessButton = ({ say }: Visit, id: string): Button => ({
  label: say('Process again', 'Processar de novo'),
  to: `/events/${id}/reprocess`,
});

export const closeButton = ({ say }: Visit, id: number): Button => ({
  label: say('Close case', 'Fechar caso'),
  to: `/cases/${id}/close`,
});
