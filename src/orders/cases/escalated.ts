import { CALL } from '../../calls/messages.ts';
import { type CaseKind, EXAMPLE_TIME, type Words } from '../../cases/kind.ts';
import { lastAnswer } from '../../cases/words.ts';
import type { Language } from '../../platform/language.ts';
import type { Message } from '../../platform/message.ts';
import { answerFromOrder, EXAMPLE_CODE, onOrder, type Reversed, withReversal } from './shared.ts';

interface EscalatedOrder extends Reversed {
  why: 'no-lookup' | 'no-verdict' | 'keeps-failing' | 'rewound';
  sentAt: string;
  requestId: string;
  answer?: Message | null;
}

export const ORDER_ESCALATED: CaseKind<EscalatedOrder> = {
  name: 'order-escalated',
  gravity: 'urgent',
  audience: 'orders',
  words: withReversal(({ say, time }, code, { why, sentAt, requestId, answer = null }) =>
    why === 'rewound'
      ? { ...orderInDoubt({ say }, code), ...onOrder(code) }
      : {
          title: say('Order may or may not be in the ERP', 'Não se sabe se o pedido está no ERP'),
          happened:
            [
              say(
                `Order ${code} was sent at ${time(sentAt)} as request ${requestId}, and the ERP gave no clear answer.`,
                `O pedido ${code} foi enviado em ${time(sentAt)} na requisição ${requestId}, e o ERP não deu resposta clara.`,
              ),
              {
                'no-lookup': say(
                  'No lookup is set, so Vigia cannot ask.',
                  'Não há consulta configurada, então o Vigia não pode perguntar.',
                ),
                'no-verdict': say('Asking the ERP settled nothing.', 'Consultar o ERP não resolveu.'),
                'keeps-failing': say(
                  'That has happened three times, and each time the lookup did not find the order afterwards. Something in the order may make the ERP fail.',
                  'Isso aconteceu três vezes, e em nenhuma a consulta encontrou o pedido depois. Algo no pedido pode fazer o ERP falhar.',
                ),
              }[why],
              say('It will not be sent again by itself.', 'Ele não será reenviado sozinho.'),
            ].join(' ') + lastAnswer({ say }, answer),
          toDo: say(
            'Check the ERP for this code. If the order is there, mark it as entered. If it is not, enqueue it.',
            'Verifique este código no ERP. Se o pedido estiver lá, marque como digitado. Se não estiver, enfileire.',
          ),
          ...onOrder(code),
        },
  ),
  fromRecord: answerFromOrder,
  runbook: {
    section: 'orders',
    english: {
      means:
        'The ERP gave no clear answer and the lookup settled nothing, or the ERP failed on this order three times. After a restore, the order may have been sent or dismissed',
      toDo: 'Look for it in the ERP. If it is there, mark it as entered. Enqueue it only if you are sure that it is not',
      closes: 'by itself',
    },
    portuguese: [
      'O Vigia enviou o pedido, o ERP não deu resposta clara, e não foi possível descobrir se ele chegou. O caso também abre quando o ERP falha três vezes com o mesmo pedido, e então mostra a última resposta.',
      'Procure o código no ERP. Se o pedido estiver lá, clique em **Marcar como digitado**. Só clique em **Enfileirar** se tiver certeza de que não está. O caso fecha sozinho.',
      'Com o título **Pedido em dúvida desde que o banco de dados voltou**, o Vigia pode ter esquecido o que houve com o pedido. Faça a mesma conferência. Se alguém já o havia descartado, clique em **Descartar** de novo.',
    ],
  },
  examples: {
    subject: EXAMPLE_CODE,
    details: (['no-lookup', 'no-verdict', 'keeps-failing', 'rewound'] as const).map((why) => ({
      why,
      sentAt: EXAMPLE_TIME,
      requestId: 'VG0123456789ABCDEFGH',
      answer: CALL.noAnswer(),
    })),
  },
};

function orderInDoubt({ say }: Pick<Language, 'say'>, code: string): Omit<Words, 'page'> {
  return {
    title: say(
      'Order in doubt since the database went back',
      'Pedido em dúvida desde que o banco de dados voltou',
    ),
    happened: say(
      `Order ${code} may have been sent, typed in or dismissed in the time that the database has forgotten. No lookup has shown it in the ERP. It will not be sent by itself.`,
      `O pedido ${code} pode ter sido enviado, digitado ou descartado no intervalo que o banco de dados esqueceu. Nenhuma consulta o mostrou no ERP. Ele não será enviado sozinho.`,
    ),
    toDo: say(
      'Check the ERP for this code. If the order is there, mark it as entered. If someone had dismissed it, dismiss it again. Otherwise enqueue it.',
      'Verifique este código no ERP. Se o pedido estiver lá, marque como digitado. Se alguém o havia descartado, descarte de novo. Senão, enfileire.',
    ),
  };
}
