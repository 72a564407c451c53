import { z } from 'zod';
import type { Settings } from '../platform/config/settings.ts';
import { type Language, languageOf } from '../platform/language.ts';
import { MINUTE, msBetween } from '../platform/time.ts';
import { DECLINE_CODES, type DeclineCode } from '../ports/acquirer.ts';
import type { Refund, Sale, StoredPayment } from './payment.ts';
import { isInDoubt, isManual } from './payment.ts';
import { givenBack, refundOf } from './refunds/refund.ts';
import { refundableCents } from './refunds/request.ts';
import { PAYMENT_REASONS, PAYMENT_STATES, RESERVING } from './states.ts';

export const refundView = z
  .object({
    id: z.string(),
    amountCents: z.int(),
    state: z.enum(['pending', 'refunded', 'dropped']),
    needsOperator: z.boolean().describe('It is pending, and waits for a person'),
    cause: z
      .string()
      .describe('`shop`, `operator`, `acquirer` for one made in its portal, or why the charge was wrongful'),
    idempotencyKey: z.string().nullable(),
    reason: z.string().nullable().describe("The shop gets only its own, and never an operator's"),
    requestedAt: z.date(),
    refundedAt: z.date().nullable(),
    proof: z
      .enum(['query', 'answer', 'statement', 'operator'])
      .nullable()
      .describe('What showed that the money went back'),
  })
  .meta({ title: 'Refund' });

export const paymentView = z
  .object({
    id: z.uuid(),
    purchaseId: z.string(),
    amountCents: z.int(),
    installments: z.int(),
    state: z.enum(PAYMENT_STATES),
    version: z.int().describe('Grows with each change of state, each partial refund and each chargeback'),
    reason: z.enum(PAYMENT_REASONS).nullable().describe('Why it is in this state'),
    declineCode: z
      .enum(DECLINE_CODES)
      .nullable()
      .describe('For one that is declined: whether trying again can help'),
    retryAfter: z
      .date()
      .nullable()
      .describe('When the card may be tried again, if its denial named a wait. An earlier try may be fined'),
    requestId: z.string().describe('The id under which the acquirer knows its sale'),
    tid: z.string().nullable(),
    nsu: z.string().nullable(),
    authorizationCode: z.string().nullable(),
    message: z.string().describe('For the customer'),
    acceptedAt: z.date(),
    resolveBy: z.date().describe('When the purchase is off, unless confirmed or authorized by then'),
    captureBy: z
      .date()
      .nullable()
      .describe('Under `manual`, and until it is captured or off: the last moment to ask for its capture'),
    capturedCents: z
      .int()
      .describe('What its sale has charged. A partial capture leaves it below `amountCents`'),
    refundedCents: z.int().describe('What has been shown to have gone back of its sale'),
    refundableCents: z.int().describe('What a refund can still ask for'),
    chargedBackCents: z.int(),
    refunds: z.array(refundView),
    metadata: z.record(z.string(), z.unknown()).nullable(),
  })
  .meta({ title: 'Payment' });

export type PaymentView = z.infer<typeof paymentView>;

/** An operator's reason is a note for colleagues, so the shop is not shown it. */
type Reader = 'shop' | 'operator';

export function refundViewOf(refund: Refund, reader: Reader = 'shop'): z.infer<typeof refundView> {
  const { paymentId, number, amountCents, cause, key, reason, foundAt, refundedAt, droppedAt } = refund;
  return {
    id: `${paymentId}-${number}`,
    amountCents,
    state: refundedAt ? 'refunded' : droppedAt ? 'dropped' : 'pending',
    needsOperator: Boolean(refund.help) && !refundedAt,
    cause,
    idempotencyKey: key,
    reason: reader === 'operator' || cause === 'shop' ? reason : null,
    requestedAt: foundAt,
    refundedAt,
    // The first release recorded none, and had only the one.
    proof: refundedAt && (refund.proof ?? 'query'),
  };
}

/** The sale that paid for the purchase, or else the likeliest. */
function mainSale(payment: StoredPayment): Sale | undefined {
  const rankOf = ({ id, kept, wasCharged }: Sale): number => {
    const isAsked = payment.refunds.some(
      ({ saleId, cause }) => saleId === id && ['shop', 'operator', 'acquirer'].includes(cause),
    );
    return [kept, isAsked, wasCharged && refundOf(payment, id)?.cause !== 'second-sale', true].indexOf(true);
  };
  return payment.sales.toSorted((a, b) => rankOf(a) - rankOf(b))[0];
}

function declineCodeOf({ state, reason, declineCode }: StoredPayment): DeclineCode | null {
  if (state !== 'declined') return null;
  return (
    declineCode ??
    (reason === 'denied' ? 'use-another-card' : reason === 'refused' ? 'check-details' : 'try-again')
  );
}

export function viewOf(settings: Settings, payment: StoredPayment, reader: Reader = 'shop'): PaymentView {
  const {
    id,
    purchaseId,
    amountCents,
    installments,
    state,
    version,
    reason,
    requestId,
    acceptedAt,
    resolveBy,
  } = payment;
  const sale = mainSale(payment);
  return {
    id,
    purchaseId,
    amountCents,
    installments,
    state,
    version,
    reason,
    declineCode: declineCodeOf(payment),
    retryAfter: state === 'declined' || state === 'cancelled' ? payment.retryAfter : null,
    requestId,
    tid: sale?.tid ?? null,
    nsu: sale?.nsu ?? null,
    authorizationCode: sale?.authorizationCode ?? null,
    message: messageOf(languageOf(settings), payment, sale),
    acceptedAt,
    resolveBy,
    captureBy: RESERVING.includes(state) ? payment.captureBy : null,
    capturedCents: sale?.wasCharged ? sale.amountCents : 0,
    refundedCents: sale?.wasCharged ? givenBack(payment, sale.id) : 0,
    refundableCents: refundableCents(payment),
    chargedBackCents: sale?.chargedBackCents ?? 0,
    refunds: payment.refunds.map((refund) => refundViewOf(refund, reader)),
    metadata: payment.metadata,
  };
}

function messageOf({ say }: Language, payment: StoredPayment, sale: Sale | undefined): string {
  const { state, reason, acceptedAt, resolveBy, declineCode } = payment;
  const anyCharge = isInDoubt(payment)
    ? say(
        'If a charge appears for it, the store will review it.',
        'Se aparecer uma cobrança por ele, a loja vai analisá-la.',
      )
    : say(
        'Any charge that appears for it will be refunded.',
        'Qualquer cobrança que aparecer por ele será estornada.',
      );
  const notThrough = `${say('Your payment did not go through, and you can try again.', 'Seu pagamento não foi concluído, e você pode tentar de novo.')} ${anyCharge}`;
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
    case 'authorized':
      return say(
        'Your payment is approved. The amount is reserved on your card, and the store will charge it later.',
        'Seu pagamento foi aprovado. O valor está reservado no seu cartão, e a loja vai cobrá-lo depois.',
      );
    case 'capturing':
      return say(
        'Your payment is approved, and your card is being charged.',
        'Seu pagamento foi aprovado, e seu cartão está sendo cobrado.',
      );
    case 'confirmed':
      if (sale?.chargedBackCents)
        return say(
          'Your payment was disputed with your card issuer.',
          'Seu pagamento foi contestado junto ao emissor do cartão.',
        );
      return say('Your payment is confirmed.', 'Seu pagamento foi confirmado.');
    case 'declined':
      if (reason === 'payment-exists')
        return `${say('This payment was not accepted, because the purchase already had another.', 'Este pagamento não foi aceito, porque a compra já tinha outro.')} ${anyCharge}`;
      // A statement may belie a denial, and a payment in doubt may have an earlier sale.
      if (payment.fileCharges || isInDoubt(payment)) return notThrough;
      if (declineCode === 'merchant-problem')
        return say(
          'The store cannot take payments right now, and you were not charged. Please try again later.',
          'A loja não consegue receber pagamentos agora, e nada foi cobrado. Por favor, tente mais tarde.',
        );
      if (reason === 'denied' && declineCode === 'try-again')
        return say(
          'Your bank did not answer, and you were not charged. You can try again.',
          'Seu banco não respondeu, e nada foi cobrado. Você pode tentar de novo.',
        );
      return reason === 'denied' || reason === 'refused'
        ? say(
            'Your card was declined, and you were not charged. You can try another card.',
            'Seu cartão foi recusado, e nada foi cobrado. Você pode tentar outro cartão.',
          )
        : notThrough;
    case 'escalated':
      if (reason === 'database-rewound')
        return say(
          'We are checking your payment. Please do not pay again.',
          'Estamos verificando seu pagamento. Por favor, não pague novamente.',
        );
      return `${say('We could not confirm your payment in time, so the purchase is cancelled.', 'Não conseguimos confirmar seu pagamento a tempo, e a compra foi cancelada.')} ${anyCharge}`;
    case 'cancelled':
      if (isManual(payment) && sale && !sale.wasCharged && sale.status !== 'denied')
        return `${say('Your payment was cancelled, and the amount that was reserved on your card is being freed.', 'Seu pagamento foi cancelado, e o valor reservado no seu cartão está sendo liberado.')} ${anyCharge}`;
      return `${say('Your payment was cancelled.', 'Seu pagamento foi cancelado.')} ${anyCharge}`;
    case 'refunding':
      return say('Your payment is being refunded.', 'Seu pagamento está sendo estornado.');
    case 'refunded':
      return say('Your payment was refunded.', 'Seu pagamento foi estornado.');
  }
}
