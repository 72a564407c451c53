import type { CaseKind } from '../../cases/kind.ts';
import { EXAMPLE_ID, EXAMPLE_PAYMENT, type PaymentDetails, whichPurchase } from './shared.ts';

export const PAYMENT_UNCHARGED: CaseKind<PaymentDetails> = {
  name: 'payment-uncharged',
  gravity: 'grave',
  audience: 'payments',
  words: (language, id, details) => ({
    title: language.say('A confirmed payment has no charge', 'Pagamento confirmado sem cobrança'),
    happened: language.say(
      `The payment of ${whichPurchase(language, details)} is confirmed, and the acquirer shows no charge that stands.`,
      `O pagamento de ${whichPurchase(language, details)} está confirmado, e o adquirente não mostra cobrança ativa.`,
    ),
    toDo: language.say(
      "Have the shop hold the goods, and look again in the acquirer's portal. If it was not charged, refund the payment, and cancel it if the refund does not finish.",
      'Peça à loja que segure a mercadoria, e confira de novo no portal do adquirente. Se não houve cobrança, estorne o pagamento, e cancele-o se o estorno não terminar.',
    ),
    page: `/payments/${id}`,
  }),
  runbook: {
    section: 'payments',
    english: {
      means: 'Cielo shows no standing charge for it',
      toDo: 'Hold the goods. If the portal shows no charge either, refund the payment, and cancel it if it stays `refunding`',
      closes: 'by itself',
    },
    portuguese: [
      'O pagamento está confirmado, talvez por uma pessoa, mas a Cielo não mostra cobrança ativa.',
      'Peça à loja que segure a mercadoria, e confira no portal. Se não houve mesmo cobrança, clique em **Estornar R$ …**. Se o pagamento ficar parado "em estorno" (`refunding`), clique em **Cancelar pagamento**. O caso fecha sozinho.',
    ],
  },
  examples: { subject: EXAMPLE_ID, details: [EXAMPLE_PAYMENT] },
};
