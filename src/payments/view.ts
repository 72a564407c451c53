import { z } from 'zod';
import { type Voice, voiceOf } from '../core/messages.ts';
import type { Settings } from '../platform/settings.ts';
import { PAYMENT_STATES } from '../platform/tables.ts';
import { MINUTE, msBetween } from '../platform/time.ts';
import type { PaymentRow } from './queries.ts';

export const paymentView = z.object({
  id: z.uuid(),
  purchaseId: z.string(),
  amountCents: z.int(),
  state: z.enum(PAYMENT_STATES),
  reason: z.string().nullable().describe('Why it is in this state, as a fixed word'),
  requestId: z.string().describe("The acquirer's MerchantOrderId"),
  message: z.string().describe('For the customer'),
  acceptedAt: z.date(),
  resolveBy: z.date().describe('When the purchase is off, unless confirmed by then'),
});

export type PaymentView = z.infer<typeof paymentView>;

export function viewOf(settings: Settings, payment: PaymentRow): PaymentView {
  const { id, purchaseId, amountCents, state, reason, requestId, acceptedAt, resolveBy } = payment;
  return {
    id,
    purchaseId,
    amountCents,
    state,
    reason,
    requestId,
    message: messageOf(voiceOf(settings), payment),
    acceptedAt,
    resolveBy,
  };
}

function messageOf({ say }: Voice, { state, reason, acceptedAt, resolveBy }: PaymentRow): string {
  const anyCharge = say(
    'Any charge that appears for it will be refunded.',
    'Qualquer cobrança que aparecer por ele será estornada.',
  );
  switch (state) {
    case 'pending':
    case 'authorizing':
    case 'ambiguous': {
      // Never less than the promised half hour: "up to" stays true under a shorter deadline.
      const minutes = Math.max(30, Math.ceil(msBetween(acceptedAt, resolveBy) / MINUTE));
      return say(
        `Your payment is being confirmed. This takes up to ${minutes} minutes. Please do not pay again.`,
        `Estamos confirmando seu pagamento. Isso leva até ${minutes} minutos. Por favor, não pague novamente.`,
      );
    }
    case 'confirmed':
      return say('Your payment is confirmed.', 'Seu pagamento foi confirmado.');
    case 'declined':
      return reason === 'denied' || reason === 'refused'
        ? say(
            'Your card was declined, and you were not charged. You can try another card.',
            'Seu cartão foi recusado, e nada foi cobrado. Você pode tentar outro cartão.',
          )
        : `${say('Your payment did not go through, and you can try again.', 'Seu pagamento não foi concluído, e você pode tentar de novo.')} ${anyCharge}`;
    case 'escalated':
      return `${say('We could not confirm your payment in time, so the purchase is cancelled.', 'Não conseguimos confirmar seu pagamento a tempo, e a compra foi cancelada.')} ${anyCharge}`;
    case 'cancelled':
      return `${say('Your payment was cancelled.', 'Seu pagamento foi cancelado.')} ${anyCharge}`;
    case 'refunding':
      return say('Your payment is being refunded.', 'Seu pagamento está sendo estornado.');
    case 'refunded':
      return say('Your payment was refunded.', 'Seu pagamento foi estornado.');
  }
}
