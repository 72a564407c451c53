import { CALL } from '../../calls/messages.ts';
import type { CaseKind } from '../../cases/kind.ts';
import type { Message } from '../../platform/message.ts';
import { inEnglish, inWords } from '../../platform/message.ts';
import { refusalCards } from '../pages/refusal-cards.tsx';
import { answerFromOrder, EXAMPLE_CODE, onOrder, type Reversed, withReversal } from './shared.ts';

export const ORDER_REJECTED: CaseKind<{ answer?: Message | null } & Reversed> = {
  name: 'order-rejected',
  gravity: 'urgent',
  audience: 'orders',
  words: withReversal(({ say }, code, { answer }) => ({
    title: say('Order refused by the ERP', 'Pedido recusado pelo ERP'),
    happened: answer
      ? say(
          `Order ${code} was refused: ${inEnglish(answer)}`,
          `O pedido ${code} foi recusado: ${inWords({ say }, answer)}`,
        )
      : say(
          `Order ${code} was refused, and Vigia no longer has the reason.`,
          `O pedido ${code} foi recusado, e o Vigia não tem mais o motivo.`,
        ),
    toDo:
      say(
        'Correct its customer, items or amounts in PIED, and it goes again by itself; or mend the cause elsewhere and enqueue it.',
        'Corrija o cliente, os itens ou os valores na PIED, e ele segue sozinho; ou corrija a causa em outro lugar e enfileire.',
      ) +
      (answer
        ? ''
        : say(' If it has been corrected already, enqueue it.', ' Se ele já foi corrigido, enfileire.')),
    ...onOrder(code),
  })),
  groups: refusalCards,
  fromRecord: answerFromOrder,
  runbook: {
    section: 'orders',
    english: {
      means: "The ERP, the connector or the mapping refused the order's content, such as an unknown product",
      toDo: 'Correct the order in PIED, and Vigia sends it again. Or fix the cause in the ERP, and enqueue it',
      closes: 'by itself',
    },
    portuguese: [
      'O ERP, o conector ou o mapeamento recusou o conteúdo do pedido, por exemplo por causa de um produto sem cadastro. O caso mostra o motivo, e o pedido não está no ERP.',
      'Se o erro está no pedido, corrija-o na PIED, e o Vigia envia de novo. Se está no ERP, corrija lá e clique em **Enfileirar**. Quando vários pedidos são recusados pela mesma causa, use o link **resolva estes pedidos de uma vez**. O caso fecha sozinho.',
    ],
  },
  examples: {
    subject: EXAMPLE_CODE,
    details: [
      { answer: CALL.answered({ status: 422, words: 'Produto MOD-550 não cadastrado' }) },
      { answer: null },
      { answer: CALL.status({ status: 400 }), reversal: 'removed' },
      { answer: CALL.status({ status: 400 }), reversal: 'unpaid' },
    ],
  },
};
