import type { ComponentChildren, VNode } from 'preact';
import { roleToClose } from '../cases/cases.ts';
import { HOLD_ROLES, type Hold, type HoldStanding, holdInWords } from '../cases/holds.ts';
import type { Case } from '../cases/queries.ts';
import { PAYMENT_ACTIONS, type PaymentActionName } from '../payments/actions.ts';
import { chargesInDoubt, fileChargesToDecide } from '../payments/doubt.ts';
import type { StoredPayment } from '../payments/payment.ts';
import { sumOfCents } from '../payments/refunds/refund.ts';
import { refundableCents } from '../payments/refunds/request.ts';
import { idleRefund } from '../payments/refunds/void-outcomes.ts';
import { actionName } from '../platform/history/labels.ts';
import type { OperatorRole } from '../platform/roles.ts';
import { link, useVisit, type Visit } from './page.ts';

export interface Button {
  label: string;
  /** The console path that it posts to. */
  to: string;
  /** What could go wrong, shown above the button. */
  warning?: string | false;
  /** What the operator must tick before the press counts. */
  confirmation?: string | false;
  /** The version of the order, payment or hold that the page shows. A press is refused once that has changed. */
  version?: number;
  /** Only an operator with this role sees it. */
  role: OperatorRole;
}

interface ActionsProps {
  buttons: Button[];
  reason?: 'required' | 'optional';
  /** Tells two forms about one subject on one page apart. */
  scope?: string;
  /** Further fields. */
  children?: ComponentChildren;
}

/** One reason, and the things that can be done for it. */
export function Actions({
  buttons: all,
  reason = 'required',
  scope = 'form',
  children,
}: ActionsProps): VNode | null {
  const { say, here, may, now, mistakenForm } = useVisit();
  const buttons = all.filter(({ role }) => may(role));
  const [first, last] = [buttons[0], buttons.at(-1)];
  if (!first || !last) return null;
  // A refresh finds the form again by this, to keep what is being typed in it.
  const id = scope + last.to.replace(/(?<=.)\/[^/]+$/, '');
  const isMistaken = mistakenForm === id;
  const hint = say('Reason', 'Motivo');
  return (
    <form id={id} method="post" action={link(first.to)}>
      {/* Enter presses the first button. With several, that must be none of them. */}
      {buttons.length > 1 && <button type="submit" disabled hidden />}
      {children}
      {buttons.map(({ warning }) => warning && <p class="notice warn">{warning}</p>)}
      {buttons.map(
        ({ confirmation }) =>
          confirmation && (
            <label class="notice bad confirmation">
              <input type="checkbox" name="confirmed" />
              {confirmation}
            </label>
          ),
      )}
      <input type="hidden" name="back" value={here} />
      <input type="hidden" name="form" value={id} />
      <input type="hidden" name="view" value={now.getTime()} />
      {first.version !== undefined && (
        <input id={`${id}/version`} type="hidden" name="version" value={first.version} />
      )}
      <input
        id={`${id}/reason`}
        type="text"
        name="reason"
        aria-required={reason === 'required'}
        aria-invalid={isMistaken}
        aria-describedby={`${id}/mistake`}
        autoFocus={isMistaken}
        maxLength={1000}
        placeholder={hint}
        aria-label={hint}
        autoComplete="off"
      />
      {buttons.map(({ label, to }, index) => (
        <button
          id={`${id}${to}/button`}
          type="submit"
          class={index === 0 && reason === 'required' ? 'primary' : undefined}
          formAction={link(to)}
        >
          {label}
        </button>
      ))}
      {reason === 'required' && (
        <p id={`${id}/mistake`} class="mistake" data-kept hidden={!isMistaken}>
          {say('Write a reason first.', 'Escreva um motivo antes.')}
        </p>
      )}
      {first.version !== undefined && (
        <p id={`${id}/changed`} class="notice warn changed" role="alert" data-kept hidden>
          {say(
            'This has changed while the page was open, and a colleague may have acted. A press will do nothing, and will say what changed.',
            'Isto mudou enquanto a página estava aberta, e um colega pode ter agido. O botão não fará nada, e dirá o que mudou.',
          )}
        </p>
      )}
    </form>
  );
}

/** Hold or Release, whichever applies, bound to the standing that the page shows. */
export function HoldActions({ hold, standing }: { hold: Hold; standing: HoldStanding }): VNode {
  const visit = useVisit();
  return (
    <>
      {standing.held && <p class="soft">{holdInWords(visit, standing)}</p>}
      <Actions buttons={[holdButton(visit, hold, standing)]} reason="optional" />
    </>
  );
}

export function paymentButtons({ say, money }: Visit, payment: StoredPayment): Button[] {
  const charges = chargesInDoubt(payment);
  const [charge] = charges;
  const amount = money(sumOfCents(charges) || refundableCents(payment) || payment.amountCents);
  const [fileCharge] = fileChargesToDecide(payment);
  const owed = money((idleRefund(payment) ?? fileCharge ?? payment).amountCents);
  const buttons: Record<PaymentActionName, Omit<Button, 'to' | 'role'>> = {
    cancel: {
      label: actionName({ say }, 'cancel'),
      warning:
        payment.doubt === 'open'
          ? say(
              'This payment may have been confirmed, and its goods shipped. Cancelling tells the shop that it is off, and lets the customer pay again. A charge that turns up waits for you to keep or refund it.',
              'Este pagamento pode ter sido confirmado, e a mercadoria enviada. Cancelar avisa a loja do cancelamento, e permite que o cliente pague de novo. Uma cobrança que aparecer aguarda que você a mantenha ou estorne.',
            )
          : say(
              'Cancelling lets the customer pay again. If this one was charged, they see two charges until it is refunded.',
              'Cancelar permite que o cliente pague de novo. Se este foi cobrado, ele verá duas cobranças até o estorno.',
            ),
    },
    confirm: {
      label:
        charge || fileCharge ? say('Keep the charge', 'Manter a cobrança') : actionName({ say }, 'confirm'),
      warning:
        charge !== undefined &&
        charges.length > 1 &&
        say(
          `Keeping leaves one charge, of ${money(charge.amountCents)}, and refunds the rest.`,
          `Manter deixa uma cobrança, de ${money(charge.amountCents)}, e estorna as demais.`,
        ),
    },
    refund: {
      label: say(`Refund ${amount}`, `Estornar ${amount}`),
      warning: say('A refund cannot be undone.', 'Um estorno não pode ser desfeito.'),
    },
    'mark-refunded': { label: say(`Mark ${owed} as refunded`, `Marcar ${owed} como estornado`) },
    'retry-refund': {
      label: say(`Send the refund of ${owed}`, `Enviar o estorno de ${owed}`),
      warning: say(
        "Sending a partial refund that was already made gives the money back twice. Look in the acquirer's portal first.",
        'Enviar um estorno parcial que já foi feito devolve o dinheiro em dobro. Confira antes no portal do adquirente.',
      ),
    },
    'drop-refund': { label: actionName({ say }, 'drop-refund') },
  };
  return (Object.keys(buttons) as PaymentActionName[])
    .filter((name) => PAYMENT_ACTIONS[name].isAllowed(payment))
    .map((name) => ({
      ...buttons[name],
      to: `/payments/${payment.id}/${name}`,
      version: payment.version,
      role: 'payments',
    }));
}

export const pollButton = ({ say }: Visit): Button => ({
  label: actionName({ say }, 'poll'),
  to: '/poll',
  role: 'orders',
});

export function holdButton({ say }: Visit, hold: Hold, { held, version }: HoldStanding): Button {
  const bound = { version, role: HOLD_ROLES[hold] };
  if (held) {
    const warning =
      hold === 'dispatch' &&
      say(
        'Releasing makes a duplicate of any queued order that was typed in and not marked.',
        'Liberar duplica qualquer pedido da fila que foi digitado e não foi marcado.',
      );
    return { ...bound, to: `/${hold}/release`, label: actionName({ say }, 'release'), warning };
  }
  if (hold === 'dispatch') return { ...bound, to: '/dispatch/hold', label: actionName({ say }, 'hold') };
  return {
    ...bound,
    to: '/payments/hold',
    label: say('Hold payments', 'Suspender pagamentos'),
    warning: say(
      'While held, a payment that waits two minutes is declined.',
      'Durante a suspensão, um pagamento que esperar dois minutos é recusado.',
    ),
  };
}

export const reprocessButton = ({ say }: Visit, id: string): Button => ({
  label: actionName({ say }, 'reprocess'),
  to: `/events/${id}/reprocess`,
  role: 'orders',
});

export const closeButton = ({ say }: Visit, { id, kind }: Case): Button => ({
  label: actionName({ say }, 'close-case'),
  to: `/cases/${id}/close`,
  role: roleToClose(kind),
});
