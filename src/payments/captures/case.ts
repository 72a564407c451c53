import type { CaseKind, Words } from '../../cases/kind.ts';
import type { Language } from '../../platform/language.ts';
import { EXAMPLE_ID, EXAMPLE_PAYMENT, type PaymentDetails, whichPurchase } from '../cases/shared.ts';

export const CAPTURE_DUE: CaseKind<PaymentDetails> = {
  name: 'capture-due',
  gravity: 'urgent',
  audience: 'payments',
  words: (language, id, details) => ({
    ...(details.isCapturing ? notGoneThrough : notAskedFor)(language, details),
    page: `/payments/${id}`,
  }),
  runbook: {
    section: 'payments',
    english: {
      means:
        'In a day Vigia cancels the payment, unless it is captured. Or its capture has waited 15 minutes',
      toDo: "Ask the shop whether the order will ship, and capture or cancel the payment. If a capture is stuck, read Cielo's answers on the payment's page, or capture the sale in the portal",
      closes: 'by itself',
    },
    portuguese: [
      'Um pagamento foi autorizado, e ninguém o capturou. Falta um dia para o Vigia cancelá-lo e liberar o valor no cartão.',
      'Pergunte à loja se o pedido vai sair. Se for, clique em **Capturar R$ …**. Se não, clique em **Cancelar pagamento**. O caso fecha sozinho.',
      'Com o título **Uma captura não foi concluída**, a captura foi solicitada há 15 minutos, e o Vigia continua tentando. Veja as respostas da Cielo na página do pagamento, e confira se os pagamentos não estão suspensos. O Vigia percebe uma captura feita no portal.',
    ],
  },
  examples: { subject: EXAMPLE_ID, details: [EXAMPLE_PAYMENT, { ...EXAMPLE_PAYMENT, isCapturing: true }] },
};

function notAskedFor(language: Language, details: PaymentDetails): Omit<Words, 'page'> {
  const { say, time } = language;
  const which = whichPurchase(language, details);
  return {
    title: say('An authorized payment is about to lapse', 'Um pagamento autorizado está para vencer'),
    happened: say(
      `Nobody has captured ${which}. At ${time(details.deadline)} Vigia cancels the payment, and the card is not charged.`,
      `Ninguém capturou ${which}. Em ${time(details.deadline)} o Vigia cancela o pagamento, e o cartão não é cobrado.`,
    ),
    toDo: say(
      'Ask the shop whether the order will ship. If so, capture the payment. If not, cancel it.',
      'Pergunte à loja se o pedido vai sair. Se for, capture o pagamento. Se não, cancele.',
    ),
  };
}

function notGoneThrough(language: Language, details: PaymentDetails): Omit<Words, 'page'> {
  const { say, time } = language;
  const which = whichPurchase(language, details);
  return {
    title: say('A capture has not gone through', 'Uma captura não foi concluída'),
    happened: say(
      `Nothing shows that the capture of ${which} was made, so the shop is waiting. Vigia keeps trying. The authorization may lapse soon after ${time(details.deadline)}.`,
      `Nada mostra que a captura de ${which} foi feita, então a loja está esperando. O Vigia continua tentando. A autorização pode vencer pouco depois de ${time(details.deadline)}.`,
    ),
    toDo: say(
      "Read the acquirer's answers on the payment's page, and check that payments are not on hold. Vigia notices a capture made in the acquirer's portal.",
      'Veja as respostas do adquirente na página do pagamento, e confira se os pagamentos não estão suspensos. O Vigia percebe uma captura feita no portal do adquirente.',
    ),
  };
}
