import type { CaseKind, Words } from '../../cases/kind.ts';
import type { Language } from '../../platform/language.ts';
import { EXAMPLE_ID, EXAMPLE_PAYMENT, type PaymentDetails, type Purchase, whichPurchase } from './shared.ts';

// The two cases of a payment whose outcome is unknown: before its deadline, and after.

export const PAYMENT_UNRESOLVED: CaseKind<PaymentDetails> = {
  name: 'payment-unresolved',
  gravity: 'grave',
  audience: 'payments',
  words: (language, id, details) =>
    details.inDoubt
      ? paymentInDoubt(language, id, whichPurchase(language, details))
      : {
          title: language.say(
            'Payment still unknown, and its deadline is near',
            'Pagamento ainda sem resultado, e o prazo está perto',
          ),
          happened: language.say(
            `The acquirer has not said what became of ${whichPurchase(language, details)}. At ${language.time(details.deadline)} the purchase is off.`,
            `O adquirente não disse o que houve com ${whichPurchase(language, details)}. Em ${language.time(details.deadline)} a compra é cancelada.`,
          ),
          toDo: details.isManual
            ? language.say(
                "It was to be captured later, and Vigia can capture only a sale that a query shows. If the acquirer's portal has no sale, cancel the payment.",
                'A captura seria feita depois, e o Vigia só captura uma venda que a consulta mostre. Se o portal do adquirente não tiver a venda, cancele o pagamento.',
              )
            : language.say(
                "Search the acquirer's portal for the request. If it was charged, confirm the payment. If not, cancel it.",
                'Procure a requisição no portal do adquirente. Se foi cobrada, confirme o pagamento. Se não foi, cancele.',
              ),
          page: `/payments/${id}`,
        },
  runbook: {
    section: 'payments',
    english: {
      means:
        'Two thirds of `PAYMENT_DEADLINE` have passed, and Vigia does not know whether the card was charged',
      toDo: 'Look in the portal. Confirm the payment if it was charged, and cancel it if it was not. One with a later capture cannot be confirmed by hand. For one in doubt, see `payment-escalated`',
      closes: 'by itself',
    },
    portuguese: [
      'Ainda não se sabe se o cartão foi cobrado. Faltam cerca de dez minutos para o prazo acabar e a compra ser cancelada, então aja logo.',
      'Procure a requisição no portal. Se houve cobrança, clique em **Confirmar pagamento**. Se não houve, clique em **Cancelar pagamento**. Um pagamento de captura posterior não pode ser confirmado à mão. O caso fecha sozinho.',
      'Com o título **Pagamento em dúvida desde que o banco de dados voltou**, siga [Pagamento sem resultado após o prazo](#pagamento-sem-resultado-após-o-prazo).',
    ],
  },
  examples: {
    subject: EXAMPLE_ID,
    details: [EXAMPLE_PAYMENT, { ...EXAMPLE_PAYMENT, isManual: true }, { ...EXAMPLE_PAYMENT, inDoubt: true }],
  },
};

export const PAYMENT_ESCALATED: CaseKind<PaymentDetails> = {
  name: 'payment-escalated',
  gravity: 'grave',
  audience: 'payments',
  words: (language, id, details) =>
    details.inDoubt
      ? decidedInDoubt(language, id, details)
      : {
          title: language.say('Payment unknown past its deadline', 'Pagamento sem resultado após o prazo'),
          happened: language.say(
            `Nobody knows whether ${whichPurchase(language, details)} was charged. The purchase is off and its stock released. Vigia keeps asking, and refunds a charge that turns up.`,
            `Não se sabe se houve cobrança de ${whichPurchase(language, details)}. A compra foi cancelada e o estoque liberado. O Vigia continua perguntando, e estorna uma cobrança que aparecer.`,
          ),
          toDo: language.say(
            "Search the acquirer's portal for the request. If there is no sale, cancel the payment, so that the customer can pay again.",
            'Procure a requisição no portal do adquirente. Se não houver venda, cancele o pagamento, para que o cliente possa pagar de novo.',
          ),
          page: `/payments/${id}`,
        },
  runbook: {
    section: 'payments',
    english: {
      means: 'The purchase is off, or in doubt after a restore, but the card may have been charged',
      toDo: 'If the portal has no sale, cancel the payment, so that the customer can pay again. Vigia refunds any charge that it finds. If the payment is in doubt, you must ask the shop, and keep or refund the charge',
      closes: 'by itself',
    },
    portuguese: [
      'O prazo acabou e a compra foi cancelada, mas o cartão pode ter sido cobrado. Se o Vigia encontrar uma cobrança, ele a estorna.',
      'Procure a requisição no portal. Se não houver venda, clique em **Cancelar pagamento**, para que o cliente possa pagar de novo. O caso fecha sozinho.',
      'Com o título **Pagamento em dúvida desde que o banco de dados voltou**, o Vigia não estorna por conta própria, porque a mercadoria pode ter sido enviada. Pergunte à loja se a compra seguiu com este pagamento. Se seguiu, clique em **Manter a cobrança**. Se não, clique em **Estornar R$ …**. Se não houve cobrança, o caso se resolve sozinho.',
    ],
  },
  examples: { subject: EXAMPLE_ID, details: [EXAMPLE_PAYMENT, { ...EXAMPLE_PAYMENT, inDoubt: true }] },
};

function paymentInDoubt({ say }: Language, id: string, which: string): Words {
  return {
    title: say(
      'Payment in doubt since the database went back',
      'Pagamento em dúvida desde que o banco de dados voltou',
    ),
    happened: say(
      `The payment of ${which} may have been confirmed, and its goods shipped, in the time that the database has forgotten. Vigia asks the acquirer about it, and does not void its charge.`,
      `O pagamento de ${which} pode ter sido confirmado, e a mercadoria enviada, no intervalo que o banco de dados esqueceu. O Vigia consulta o adquirente, e não estorna a cobrança.`,
    ),
    toDo: say(
      'Ask the shop what became of the purchase. If it went ahead on this payment, keep the charge. If not, refund it. With no charge, this ends by itself.',
      'Pergunte à loja o que houve com a compra. Se ela seguiu com este pagamento, mantenha a cobrança. Se não, estorne. Sem cobrança, isto se resolve sozinho.',
    ),
    page: `/payments/${id}`,
  };
}

function decidedInDoubt(language: Language, id: string, details: Purchase): Words {
  const words = paymentInDoubt(language, id, whichPurchase(language, details));
  const byHand = language.say(
    "Vigia cannot void a charge that only a statement shows: refund that in the acquirer's portal, and mark it as refunded.",
    'O Vigia não consegue estornar uma cobrança que só um extrato mostra: estorne-a no portal do adquirente, e marque como estornada.',
  );
  return { ...words, toDo: `${words.toDo} ${byHand}` };
}
