import type { Voice } from '../../core/messages.ts';
import type { CaseKind, PaymentDetails } from '../kinds.ts';
import { lastAnswer, type Wording } from './wording.ts';

function which({ say, money }: Voice, { purchaseId, requestId, amountCents }: PaymentDetails): string {
  return say(
    `${money(amountCents)} for purchase ${purchaseId}, request ${requestId}`,
    `${money(amountCents)} da compra ${purchaseId}, requisição ${requestId}`,
  );
}

const refundByHand = ({ say }: Voice): string =>
  say(
    "Check the merchant's balance, or refund the sale in Cielo's portal. Vigia keeps trying, and notices a refund made there.",
    'Verifique o saldo do lojista, ou estorne a venda no portal da Cielo. O Vigia continua tentando, e percebe um estorno feito lá.',
  );

type Kinds = Extract<CaseKind, `payment-${string}` | `refund-${string}` | `${string}-unreachable`>;

export const paymentWording: Wording<Kinds> = {
  'payment-unresolved': (voice, id, details) => ({
    title: voice.say(
      'Payment still unknown, and its deadline is near',
      'Pagamento ainda sem resultado, e o prazo está perto',
    ),
    happened: voice.say(
      `The acquirer has not said what became of ${which(voice, details)}. At ${voice.time(details.deadline)} the purchase is off.`,
      `O adquirente não disse o que houve com ${which(voice, details)}. Em ${voice.time(details.deadline)} a compra é cancelada.`,
    ),
    toDo: voice.say(
      "Search Cielo's portal for the request. If it was charged, confirm the payment. If not, cancel it.",
      'Procure a requisição no portal da Cielo. Se foi cobrada, confirme o pagamento. Se não foi, cancele.',
    ),
    page: `/payments/${id}`,
  }),

  'payment-escalated': (voice, id, details) => ({
    title: voice.say('Payment unknown past its deadline', 'Pagamento sem resultado após o prazo'),
    happened: voice.say(
      `Nobody knows whether ${which(voice, details)} was charged. The purchase is off and its stock released. Vigia keeps asking, and refunds a charge that turns up.`,
      `Não se sabe se houve cobrança de ${which(voice, details)}. A compra foi cancelada e o estoque liberado. O Vigia continua perguntando, e estorna uma cobrança que aparecer.`,
    ),
    toDo: voice.say(
      "Search Cielo's portal for the request. If there is no sale, cancel the payment, so that the customer can pay again.",
      'Procure a requisição no portal da Cielo. Se não houver venda, cancele o pagamento, para que o cliente possa pagar de novo.',
    ),
    page: `/payments/${id}`,
  }),

  'payment-uncharged': (voice, id, details) => ({
    title: voice.say('A confirmed payment has no charge', 'Pagamento confirmado sem cobrança'),
    happened: voice.say(
      `The payment of ${which(voice, details)} is confirmed, and the acquirer shows no charge that stands.`,
      `O pagamento de ${which(voice, details)} está confirmado, e o adquirente não mostra cobrança ativa.`,
    ),
    toDo: voice.say(
      "Have the shop hold the goods, and look again in Cielo's portal. If it was not charged, refund the payment, and cancel it if it stays refunding.",
      'Peça à loja que segure a mercadoria, e confira de novo no portal da Cielo. Se não houve cobrança, estorne o pagamento, e cancele-o se ficar em estorno.',
    ),
    page: `/payments/${id}`,
  }),

  'refund-refused': (voice, id, details) => ({
    title: voice.say('The acquirer keeps refusing a refund', 'O adquirente continua recusando um estorno'),
    happened:
      voice.say(
        `${which(voice, details)} must be refunded by ${voice.time(details.deadline)}, and the sale still stands.`,
        `${which(voice, details)} deve ser estornado até ${voice.time(details.deadline)}, e a venda continua ativa.`,
      ) + lastAnswer(voice, details.answer),
    toDo: refundByHand(voice),
    page: `/payments/${id}`,
  }),

  'refund-overdue': (voice, id, details) => ({
    title: voice.say('Refund is overdue', 'Estorno fora do prazo'),
    happened:
      voice.say(
        `${which(voice, details)} was to be refunded by ${voice.time(details.deadline)}, and no query shows that it was.`,
        `${which(voice, details)} deveria ser estornado até ${voice.time(details.deadline)}, e nenhuma consulta mostra que foi.`,
      ) + lastAnswer(voice, details.answer),
    toDo: refundByHand(voice),
    page: `/payments/${id}`,
  }),

  'acquirer-unreachable': (voice, _, { answer }) => ({
    title: voice.say('Sales are not reaching the acquirer', 'As vendas não estão chegando ao adquirente'),
    happened:
      voice.say(
        'Payments are being declined, and nobody is charged.',
        'Os pagamentos estão sendo recusados, e ninguém é cobrado.',
      ) + lastAnswer(voice, answer),
    toDo: voice.say(
      'Run vigia doctor. Check CIELO_MERCHANT_ID, CIELO_MERCHANT_KEY and CIELO_API_URL, and that a payments worker is up.',
      'Rode vigia doctor. Verifique CIELO_MERCHANT_ID, CIELO_MERCHANT_KEY e CIELO_API_URL, e se há um worker payments no ar.',
    ),
    page: '/payments?state=declined',
  }),

  'shop-unreachable': (voice, _, { since, answer }) => ({
    title: voice.say(
      'The shop is not taking payment events',
      'A loja não está recebendo os eventos de pagamento',
    ),
    happened:
      voice.say(
        `Events have been waiting since ${voice.time(since)}. They are kept and retried.`,
        `Há eventos aguardando desde ${voice.time(since)}. Eles estão guardados e são reenviados.`,
      ) + lastAnswer(voice, answer),
    toDo: voice.say(
      'Check that SHOP_WEBHOOK_URL answers 2xx, and that the shop has the same secret.',
      'Verifique se SHOP_WEBHOOK_URL responde 2xx, e se a loja tem o mesmo segredo.',
    ),
    page: '/payments',
  }),
};
