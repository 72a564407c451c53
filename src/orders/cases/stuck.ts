import { CALL } from '../../calls/messages.ts';
import { type CaseKind, EXAMPLE_TIME } from '../../cases/kind.ts';
import { lastAnswer } from '../../cases/words.ts';
import type { Message } from '../../platform/message.ts';
import { pollButtons } from '../intake/poll-button.ts';
import type { Lack } from '../known-content.ts';
import type { OddTotal } from '../odd-total.ts';
import { oddTotalWords, whatIsLacking } from '../sentences.ts';
import { answerFromOrder, EXAMPLE_CODE, onOrder } from './shared.ts';

export interface StuckOrder {
  why: 'no-erp' | 'incomplete' | 'thin' | 'odd-total' | 'ambiguous' | 'not-sent' | 'rewound';
  since: string;
  answer?: Message | null;
  lacks?: Lack[];
  odd?: OddTotal | undefined;
}

export const ORDER_STUCK: CaseKind<StuckOrder> = {
  name: 'order-stuck',
  gravity: 'urgent',
  audience: 'orders',
  words: ({ say, time, money }, code, { why, since, answer = null, lacks = [], odd }) => ({
    title:
      why === 'thin'
        ? say('Order is incomplete in PIED', 'Pedido incompleto na PIED')
        : why === 'odd-total'
          ? say("Order's total does not match its items", 'O total do pedido não bate com os itens')
          : say('Order is late for the ERP', 'Pedido atrasado para o ERP'),
    happened:
      say(
        `Order ${code} has been due since ${time(since)} and is not delivered.`,
        `O pedido ${code} aguarda entrega desde ${time(since)}.`,
      ) +
      (lacks.length > 0 ? ` ${whatIsLacking({ say }, lacks)}` : '') +
      (odd ? ` ${oddTotalWords({ say, money }, odd)}` : '') +
      lastAnswer({ say }, answer),
    toDo: {
      thin: say(
        'Complete the order in PIED, and it goes by itself; or enqueue it to send it as it is.',
        'Complete o pedido na PIED, e ele segue sozinho; ou enfileire para enviá-lo como está.',
      ),
      'odd-total': say(
        'Correct the amounts in PIED, and it goes by itself; or enqueue it to send it as it is.',
        'Corrija os valores na PIED, e ele segue sozinho; ou enfileire para enviá-lo como está.',
      ),
      rewound: say(
        'The database went back, so it waits for PIED to show it again. Check that polls work, and do not type it in without looking in the ERP.',
        'O banco de dados voltou no tempo, então ele aguarda a PIED mostrá-lo de novo. Verifique se as consultas funcionam, e não o digite sem conferir no ERP.',
      ),
      'no-erp': say('Set ERP_URL.', 'Defina ERP_URL.'),
      incomplete: say(
        'PIED has not given the whole order. Check PIED_API_TOKEN and poll now, or enqueue it to send what is known.',
        'A PIED não entregou o pedido completo. Verifique PIED_API_TOKEN e consulte agora, ou enfileire para enviar o que se sabe.',
      ),
      ambiguous: say(
        'Vigia is asking the ERP whether it arrived. Check the ERP and its lookup, and do not type the order in yet.',
        'O Vigia está perguntando ao ERP se ele chegou. Verifique o ERP e a consulta, e ainda não digite o pedido.',
      ),
      'not-sent': say(
        'Check that the ERP and a dispatch worker are up. The home page says if the ERP has asked Vigia to wait. Mark the order as entered before typing it in.',
        'Verifique se o ERP e um processo com o papel dispatch estão no ar. A página inicial diz se o ERP pediu ao Vigia que aguardasse. Marque o pedido como digitado antes de digitá-lo.',
      ),
    }[why],
    ...onOrder(code),
  }),
  buttons({ visit, details, actions, close }) {
    const poll = details.why === 'incomplete' ? pollButtons(visit) : [];
    // The first button gives the form its version and the last its id, so the poll goes between them.
    return actions ? actions.toSpliced(1, 0, ...poll) : [...poll, close];
  },
  fromRecord: answerFromOrder,
  runbook: {
    section: 'orders',
    english: {
      means: 'The order should have been delivered by now',
      toDo: 'Read the last answer in the case. Check the ERP, its lookup and the `dispatch` worker. If the order is incomplete or its total is odd, correct it in PIED, or enqueue it to send it as it is',
      closes: 'by itself',
    },
    portuguese: [
      'O pedido já deveria ter sido entregue. Leia no caso a última resposta recebida. Se o caso disser que o Vigia está perguntando ao ERP se o pedido chegou, ainda não o digite.',
      'Com o título **Pedido incompleto na PIED**, faltam dados, como o cliente ou os códigos dos produtos. Complete o pedido na PIED, e ele segue sozinho. Para enviá-lo como está, clique em **Enfileirar**.',
      'Com o título **O total do pedido não bate com os itens**, o total pode ter perdido a vírgula ou ficado em zero. Corrija os valores na PIED, e ele segue sozinho. Se o total estiver certo, clique em **Enfileirar**.',
      '**Equipe técnica:** verifique o ERP, a consulta ao ERP e o processo `dispatch`. O caso fecha sozinho.',
    ],
  },
  examples: {
    subject: EXAMPLE_CODE,
    details: (['no-erp', 'incomplete', 'thin', 'odd-total', 'ambiguous', 'not-sent', 'rewound'] as const).map(
      (why) => ({
        why,
        since: EXAMPLE_TIME,
        answer: CALL.noConnection(),
        lacks: ['customer', 'items', 'skus'],
        odd: { totalCents: 0, itemsCents: 100 },
      }),
    ),
  },
};
