import type { CaseKind, Words } from '../../cases/kind.ts';
import type { Language } from '../../platform/language.ts';
import { EXAMPLE_ID, EXAMPLE_PURCHASE, type Purchase, whichPurchase } from '../cases/shared.ts';

/** Without `isCharged`, the acquirer has not shown what became of it. */
export interface ForgottenCharge extends Purchase {
  isCharged: boolean;
}

export const SALE_FORGOTTEN: CaseKind<ForgottenCharge> = {
  name: 'sale-forgotten',
  gravity: 'grave',
  audience: 'payments',
  words: (language, _, details) => forgottenSale(language, details, whichPurchase(language, details)),
  runbook: {
    section: 'payments',
    english: {
      means:
        'A restore lost a payment, and the shop has not repeated it. Cielo shows a charge for it, or has not shown whether there is one',
      toDo: 'Ask the shop. If the purchase went ahead on this payment, or still waits for it, have the shop repeat the payment with the same key. If not, refund any charge in the portal',
      closes: 'by itself',
    },
    portuguese: [
      'Um pagamento se perdeu quando o banco de dados foi restaurado, e a loja não o repetiu, mas a Cielo mostra a cobrança. Com o título **Um pagamento esquecido pode ter cobrança**, a Cielo ainda não mostrou se cobrou.',
      'Pergunte à loja o que houve com a compra. Se ela seguiu com este pagamento, ou ainda espera por ele, peça que repita o pagamento com a mesma chave. Se não, procure a requisição no portal e estorne a cobrança, se houver. O caso fecha sozinho.',
    ],
  },
  examples: {
    subject: EXAMPLE_ID,
    details: [true, false].map((isCharged) => ({ ...EXAMPLE_PURCHASE, isCharged })),
  },
};

function forgottenSale({ say }: Language, { requestId, isCharged }: ForgottenCharge, which: string): Words {
  return {
    title: isCharged
      ? say('A charge has no payment', 'Cobrança sem pagamento')
      : say('A forgotten payment may have a charge', 'Um pagamento esquecido pode ter cobrança'),
    happened: [
      isCharged
        ? say(
            `The acquirer shows a charge for the sale of ${which}.`,
            `O adquirente mostra uma cobrança na venda de ${which}.`,
          )
        : say(
            `The acquirer has not shown whether it charged the sale of ${which}.`,
            `O adquirente não mostrou se cobrou a venda de ${which}.`,
          ),
      say(
        'Its payment was lost when the database went back, and the shop has not repeated it. Vigia keeps asking, and does not void the charge.',
        'O pagamento se perdeu quando o banco de dados voltou, e a loja não o repetiu. O Vigia continua consultando, e não estorna a cobrança.',
      ),
    ].join(' '),
    toDo: say(
      "Ask the shop what became of the purchase. If it went ahead on this payment, or still waits for it, have the shop repeat the payment with the same key. If not, refund any charge in the acquirer's portal. This ends by itself after the repeat, or once a query shows that no charge stands.",
      'Pergunte à loja o que houve com a compra. Se ela seguiu com este pagamento, ou ainda espera por ele, peça que repita o pagamento com a mesma chave. Se não, estorne a cobrança, se houver, no portal do adquirente. Isto se resolve sozinho após a repetição, ou quando uma consulta mostrar que não resta cobrança.',
    ),
    page: `/recovery?requestId=${requestId}`,
  };
}
