import { CALL } from '../../calls/messages.ts';
import { type CaseKind, EXAMPLE_TIME } from '../../cases/kind.ts';
import type { Message } from '../../platform/message.ts';
import { inEnglish, inWords } from '../../platform/message.ts';
import { answerFromOrder, EXAMPLE_CODE, onOrder, type Reversed, withReversal } from './shared.ts';

interface MissingOrder extends Reversed {
  why: 'absent' | 'unconfirmed' | 'not-in-export' | 'unmarked';
  deliveredAt: string;
  answer?: Message | null;
}

export const ORDER_MISSING: CaseKind<MissingOrder> = {
  name: 'order-missing',
  gravity: 'grave',
  audience: 'orders',
  words: withReversal(({ say, time }, code, { why, deliveredAt, answer }) => ({
    title: say('Delivered order not found in the ERP', 'Pedido entregue não encontrado no ERP'),
    happened: [
      say(
        `Order ${code} was taken for delivered at ${time(deliveredAt)}.`,
        `O pedido ${code} foi dado como entregue em ${time(deliveredAt)}.`,
      ),
      {
        absent: say(
          "The ERP's lookup finds other orders, and not this one.",
          'A consulta ao ERP encontra outros pedidos, e este não.',
        ),
        unconfirmed: say(
          "The ERP's lookup has not shown it, nor any order known to be there, so the lookup itself may be at fault.",
          'A consulta ao ERP não o mostrou, nem qualquer pedido que se sabe estar lá, então a falha pode ser da própria consulta.',
        ),
        'not-in-export': say(
          'An export from the ERP, given for the proof, does not list it.',
          'Uma exportação do ERP, enviada para o fechamento, não o traz.',
        ),
        unmarked: say(
          'Vigia did not find it in the ERP, and the mark that said it was there has been undone.',
          'O Vigia não o encontrou no ERP, e a marcação que dizia que ele estava lá foi desfeita.',
        ),
      }[why],
      answer &&
        say(
          `The last answer before that: ${inEnglish(answer)}`,
          `A última resposta antes disso: ${inWords({ say }, answer)}`,
        ),
    ]
      .filter(Boolean)
      .join(' '),
    toDo: say(
      'Search the ERP for this code. If the order is there, mark it as entered. If it is not, mend what the ERP objected to, and resend it.',
      'Procure este código no ERP. Se o pedido estiver lá, marque como digitado. Se não estiver, corrija o que o ERP apontou, e reenvie.',
    ),
    ...onOrder(code),
  })),
  fromRecord: answerFromOrder,
  runbook: {
    section: 'orders',
    english: {
      means: 'The lookup does not find a delivered order',
      toDo: 'Look for it in the ERP. If it is there, mark it as entered, and check the lookup. If it is not, fix the cause and resend it',
      closes: 'by itself',
    },
    portuguese: [
      'O pedido foi dado como entregue, mas a consulta ao ERP não o encontra. O caso mostra o que o ERP respondeu.',
      'Procure o código no ERP. Se o pedido estiver lá, clique em **Marcar como digitado** e peça à equipe técnica que verifique a consulta. Se não estiver, corrija a causa e clique em **Reenviar**. O caso fecha sozinho.',
    ],
  },
  examples: {
    subject: EXAMPLE_CODE,
    details: (['absent', 'unconfirmed', 'not-in-export', 'unmarked'] as const).map((why) => ({
      why,
      deliveredAt: EXAMPLE_TIME,
      answer: CALL.noAnswer(),
    })),
  },
};
