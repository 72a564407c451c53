import { actionName } from '../platform/history/labels.ts';
import type { Language } from '../platform/language.ts';
import type { Offer } from '../platform/rows/standing.ts';
import { PAYMENT_ACTIONS, type PaymentActionName } from './actions.ts';
import { keptAuthorization } from './captures/authorization.ts';
import { chargesInDoubt, fileChargesToDecide } from './doubt.ts';
import { PAYMENT_LABELS } from './labels.ts';
import type { StoredPayment } from './payment.ts';
import { isInDoubt } from './payment.ts';
import { sumOfCents } from './refunds/refund.ts';
import { keptSale, refundableCents } from './refunds/request.ts';
import { idleRefund } from './refunds/void-outcomes.ts';

/** The actions that apply to a payment, in the order of their buttons. */
export function offersOf({ say, money }: Language, payment: StoredPayment): Offer<PaymentActionName>[] {
  const charges = chargesInDoubt(payment);
  const [charge] = charges;
  const amount = money(sumOfCents(charges) || refundableCents(payment) || payment.amountCents);
  const isRest =
    !charge &&
    refundableCents(payment) > 0 &&
    refundableCents(payment) < (keptSale(payment) ?? payment).amountCents;
  const [fileCharge] = fileChargesToDecide(payment);
  const owed = money((idleRefund(payment) ?? fileCharge ?? payment).amountCents);
  const words: Record<PaymentActionName, { label: string; warning?: string | false }> = {
    capture: {
      label: say(`Capture ${money(payment.amountCents)}`, `Capturar ${money(payment.amountCents)}`),
      warning: say(
        'Capturing charges the card, and tells the shop that it may ship.',
        'Capturar cobra o cartão, e avisa a loja de que pode enviar a mercadoria.',
      ),
    },
    cancel: {
      label: actionName({ say }, PAYMENT_LABELS, 'cancel'),
      warning: warningOfCancel({ say }, payment),
    },
    confirm: {
      label:
        charge || fileCharge
          ? say('Keep the charge', 'Manter a cobrança')
          : actionName({ say }, PAYMENT_LABELS, 'confirm'),
      warning:
        isInDoubt(payment) &&
        [
          say(
            'The customer may have paid for this purchase again, in the time of which Vigia has no record. Keeping this charge would then charge them twice. Ask the shop first.',
            'O cliente pode ter pago esta compra de novo, no intervalo de que o Vigia não tem registro. Manter esta cobrança então o cobraria em dobro. Pergunte antes à loja.',
          ),
          ...(charge && charges.length > 1
            ? [
                say(
                  `Keeping leaves one charge, of ${money(charge.amountCents)}, and refunds the rest.`,
                  `Manter deixa uma cobrança, de ${money(charge.amountCents)}, e estorna as demais.`,
                ),
              ]
            : []),
        ].join(' '),
    },
    'mark-refunded': {
      label: say(`Mark ${owed} as refunded`, `Marcar ${owed} como estornado`),
      warning: say(
        'Marking sends no money, and Vigia stops trying to. Mark only what has gone back already.',
        'Marcar não envia dinheiro, e o Vigia para de tentar. Marque só o que já foi devolvido.',
      ),
    },
    'retry-refund': {
      label: say(`Send the refund of ${owed}`, `Enviar o estorno de ${owed}`),
      warning: say(
        "Sending a partial refund that was already made gives the money back twice. Look in the acquirer's portal first.",
        'Enviar um estorno parcial que já foi feito devolve o dinheiro em dobro. Confira antes no portal do adquirente.',
      ),
    },
    'drop-refund': { label: actionName({ say }, PAYMENT_LABELS, 'drop-refund') },
    // Last, so that it is not taken for the answer to a refund that waits.
    refund: {
      label: isRest
        ? say(`Refund the rest (${amount})`, `Estornar o restante (${amount})`)
        : say(`Refund ${amount}`, `Estornar ${amount}`),
      warning: say('A refund cannot be undone.', 'Um estorno não pode ser desfeito.'),
    },
  };
  return (Object.keys(words) as PaymentActionName[])
    .filter((action) => PAYMENT_ACTIONS[action].isAllowed(payment))
    .map((action) => ({
      action,
      label: words[action].label,
      warning: words[action].warning || null,
      confirmation: null,
    }));
}

function warningOfCancel({ say }: Pick<Language, 'say'>, payment: StoredPayment): string {
  if (payment.state === 'capturing' || payment.captureCall.isUnrecorded)
    return say(
      'It may have been captured already. Cancelling then refunds the charge, and the customer must pay again. Ask the shop first.',
      'Ele pode já ter sido capturado. Cancelar então estorna a cobrança, e o cliente precisa pagar de novo. Pergunte antes à loja.',
    );
  if (keptAuthorization(payment))
    return say(
      'Cancelling frees the amount on the card, and cannot be undone.',
      'Cancelar libera o valor no cartão, e não pode ser desfeito.',
    );
  return isInDoubt(payment)
    ? say(
        'This payment may have been confirmed, and its goods shipped. Cancelling tells the shop that it is off, and lets the customer pay again. A charge that turns up waits for you to keep or refund it.',
        'Este pagamento pode ter sido confirmado, e a mercadoria enviada. Cancelar avisa a loja do cancelamento, e permite que o cliente pague de novo. Uma cobrança que aparecer aguarda que você a mantenha ou estorne.',
      )
    : say(
        'Cancelling lets the customer pay again. If this one was charged, they see two charges until it is refunded.',
        'Cancelar permite que o cliente pague de novo. Se este foi cobrado, ele verá duas cobranças até o estorno.',
      );
}
