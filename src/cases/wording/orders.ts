import { orderPage } from '../../orders/labels.ts';
import type { Language } from '../../platform/language.ts';
import { inWords } from '../../platform/messages/translate.ts';
import type { CaseKind, Lack, StrandedReason } from '../kinds.ts';
import { changeWords } from './order-changes.ts';
import { differenceWords, oddTotalWords } from './order-standing.ts';
import { orderInDoubt } from './recovery.ts';
import { lastAnswer, type Wording } from './types.ts';

export function whyStranded({ say }: Language, why: StrandedReason): string {
  return {
    'no-floor': say(
      'It was already paid when first seen, and no start date is set for sending such orders (PIED_GATE_PRIMEIRA_CAPTURA_DESDE).',
      'Ele já estava pago quando foi visto, e não há data de início definida para enviar esses pedidos (PIED_GATE_PRIMEIRA_CAPTURA_DESDE).',
    ),
    'no-creation-date': say(
      'It was already paid when first seen, and PIED has not said when it was created.',
      'Ele já estava pago quando foi visto, e a PIED não informou quando foi criado.',
    ),
    'before-floor': say(
      'It was already paid when first seen, and it was created before the start date for sending such orders.',
      'Ele já estava pago quando foi visto, e foi criado antes da data de início do envio desses pedidos.',
    ),
    'too-old': say(
      'It was already paid when first seen, and it is too old to be sent without a person.',
      'Ele já estava pago quando foi visto, e é antigo demais para ser enviado sem uma pessoa.',
    ),
    'payment-in-doubt': say(
      'What PIED has said leaves in doubt whether it is paid. Look at it in PIED.',
      'O que a PIED informou deixa em dúvida se ele está pago. Confira na PIED.',
    ),
  }[why];
}

export function whatIsLacking({ say }: Pick<Language, 'say'>, lacks: readonly Lack[]): string {
  const names: Record<Lack, string> = {
    customer: say('the customer to bill', 'o cliente a faturar'),
    items: say('its items', 'os itens'),
    skus: say('the product codes (SKUs)', 'os códigos dos produtos (SKUs)'),
  };
  const listed = lacks.map((lack) => names[lack]).join(say(' and ', ' e '));
  return say(`Missing from this order: ${listed}.`, `Falta neste pedido: ${listed}.`);
}

export const orderWording: Wording<
  Extract<CaseKind, `order-${string}` | 'dispatch-held' | 'erp-unreachable' | 'lookup-untrusted'>
> = {
  'order-duplicate': ({ say }, code, { requestId, copies }) => ({
    title: copies
      ? say('Order is in the ERP more than once', 'Pedido duplicado no ERP')
      : say('Order may be in the ERP twice', 'Pedido pode estar duplicado no ERP'),
    happened: copies
      ? say(
          `The ERP's lookup shows ${copies} copies of order ${code}.`,
          `A consulta ao ERP mostra ${copies} cópias do pedido ${code}.`,
        )
      : say(
          `The ERP accepted request ${requestId} for order ${code} after the order had been sent again or entered by hand.`,
          `O ERP aceitou a requisição ${requestId} do pedido ${code} depois de o pedido ter sido reenviado ou digitado.`,
        ),
    toDo: say(
      'Search the ERP for this code. If it is there twice, cancel one copy. Then close this case.',
      'Procure este código no ERP. Se estiver duplicado, cancele uma cópia. Depois feche este caso.',
    ),
    page: orderPage(code),
  }),

  'order-missing': ({ say, time }, code, { why, deliveredAt, answer }) => ({
    title: say('Delivered order not found in the ERP', 'Pedido entregue não encontrado no ERP'),
    happened: [
      say(
        `Order ${code} was taken for delivered at ${time(deliveredAt)}.`,
        `O pedido ${code} foi dado como entregue em ${time(deliveredAt)}.`,
      ),
      why === 'absent'
        ? say(
            "The ERP's lookup finds other orders, and not this one.",
            'A consulta ao ERP encontra outros pedidos, e este não.',
          )
        : say(
            "The ERP's lookup has not shown it, nor any order known to be there, so the lookup itself may be at fault.",
            'A consulta ao ERP não o mostrou, nem qualquer pedido que se sabe estar lá, então a falha pode ser da própria consulta.',
          ),
      answer &&
        say(
          `The last answer before that: ${answer}`,
          `A última resposta antes disso: ${inWords({ say }, answer)}`,
        ),
    ]
      .filter(Boolean)
      .join(' '),
    toDo: say(
      'Search the ERP for this code. If the order is there, mark it as entered. If it is not, mend what the ERP objected to, and resend it.',
      'Procure este código no ERP. Se o pedido estiver lá, marque como digitado. Se não estiver, corrija o que o ERP apontou, e reenvie.',
    ),
    page: orderPage(code),
  }),

  'order-differs': (language, code, details) => ({
    title: language.say(
      'The ERP holds a different sale for this order',
      'O ERP tem uma venda diferente para este pedido',
    ),
    happened: `${
      details.isDelivered
        ? language.say(`Order ${code} was delivered.`, `O pedido ${code} foi entregue.`)
        : language.say(`Order ${code} waits for a person.`, `O pedido ${code} aguarda uma pessoa.`)
    } ${differenceWords(language, details)}`,
    toDo: details.isDelivered
      ? language.say(
          'Compare that sale with the order in PIED, and correct it in the ERP. Then close this case.',
          'Compare essa venda com o pedido na PIED, e corrija-a no ERP. Depois feche este caso.',
        )
      : language.say(
          'Look at that sale. If it is this order, correct it there and mark the order as entered. If it is not, take this code off it, and enqueue the order.',
          'Confira essa venda. Se ela for este pedido, corrija-a lá e marque o pedido como digitado. Se não for, tire dela este código, e enfileire o pedido.',
        ),
    page: orderPage(code),
  }),

  'order-escalated': ({ say, time }, code, { why, sentAt, requestId, answer = null }) =>
    why === 'rewound'
      ? { ...orderInDoubt({ say }, code), page: orderPage(code) }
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
          page: orderPage(code),
        },

  'order-rejected': ({ say }, code, { answer }) => ({
    title: say('Order refused by the ERP', 'Pedido recusado pelo ERP'),
    happened: say(
      `Order ${code} was refused: ${answer}`,
      `O pedido ${code} foi recusado: ${inWords({ say }, answer)}`,
    ),
    toDo: say(
      'Correct its customer, items or amounts in PIED, and it goes again by itself; or mend the cause elsewhere and enqueue it.',
      'Corrija o cliente, os itens ou os valores na PIED, e ele segue sozinho; ou corrija a causa em outro lugar e enfileire.',
    ),
    page: orderPage(code),
  }),

  'order-stranded': (language, code, { why }) => ({
    title: language.say('Paid order not sent', 'Pedido pago e não enviado'),
    happened: `${language.say(`Order ${code} has not gone to the ERP.`, `O pedido ${code} não foi para o ERP.`)} ${whyStranded(language, why)}`,
    toDo: language.say(
      'Check the ERP for this code. If the order is there, mark it as entered. If it is paid and not there, enqueue it.',
      'Verifique este código no ERP. Se o pedido estiver lá, marque como digitado. Se estiver pago e não estiver lá, enfileire.',
    ),
    page: orderPage(code),
  }),

  'order-stuck': ({ say, time, money }, code, { why, since, answer, lacks = [], odd }) => ({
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
        'The database went back, so it waits for a poll and a lookup. Check that polls work, and do not type it in without looking in the ERP.',
        'O banco de dados voltou no tempo, então ele aguarda uma consulta à PIED e ao ERP. Verifique se as consultas funcionam, e não o digite sem conferir no ERP.',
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
        'Check that the ERP and a dispatch worker are up. Mark the order as entered before typing it in.',
        'Verifique se o ERP e um processo com o papel dispatch estão no ar. Marque o pedido como digitado antes de digitá-lo.',
      ),
    }[why],
    page: orderPage(code),
  }),

  'order-changed': (language, code, details) => ({
    title: language.say('Delivered order changed in PIED', 'Pedido entregue mudou na PIED'),
    happened:
      language.say(
        `Order ${code} is in the ERP, and then in PIED `,
        `O pedido ${code} está no ERP, e depois na PIED `,
      ) + changeWords(language, details),
    toDo: language.say(
      'The ERP takes no updates from Vigia. Correct the order there by hand, then close this case.',
      'O ERP não recebe alterações do Vigia. Corrija o pedido lá à mão e feche este caso.',
    ),
    page: orderPage(code),
  }),

  'order-paid-after-erasure': ({ say }, code) => ({
    title: say('An erased order was paid', 'Um pedido apagado foi pago'),
    happened: say(
      `Order ${code} was dismissed while it was not paid, and its personal data was erased. PIED now shows it as paid, and Vigia cannot send it.`,
      `O pedido ${code} foi descartado quando não estava pago, e os dados pessoais dele foram apagados. Agora a PIED o mostra como pago, e o Vigia não pode enviá-lo.`,
    ),
    toDo: say(
      'If the sale stands, type the order into the ERP from PIED. Then close this case.',
      'Se a venda vale, digite o pedido no ERP a partir da PIED. Depois feche este caso.',
    ),
    page: orderPage(code),
  }),

  'lookup-untrusted': ({ say }, _, { answer }) => ({
    title: say(
      "The ERP's lookup finds orders that do not exist",
      'A consulta ao ERP encontra pedidos que não existem',
    ),
    happened:
      say(
        'The lookup said "found" for a code that cannot exist, so it proves nothing. Paid orders wait in the queue.',
        'A consulta respondeu "encontrado" para um código que não existe, então ela não prova nada. Os pedidos pagos aguardam na fila.',
      ) + lastAnswer({ say }, answer),
    toDo: say(
      'Mend the lookup, which must not take an empty list for an order, and they go by themselves. To send one now, check that it is not in the ERP, and enqueue it.',
      'Corrija a consulta, que não pode tomar uma lista vazia por um pedido, e eles seguem sozinhos. Para enviar um agora, confira que ele não está no ERP, e enfileire.',
    ),
    page: '/orders?state=queued',
  }),

  'erp-unreachable': ({ say }, _, { answer, unanswered }) => ({
    title: say('The ERP is not answering', 'O ERP não está respondendo'),
    happened:
      say(
        `${unanswered} calls in a row got no clear answer. While orders are not arriving, they go one at a time and the others wait in the queue.`,
        `${unanswered} chamadas seguidas ficaram sem resposta clara. Enquanto os pedidos não chegam, eles vão um por vez e os outros aguardam na fila.`,
      ) + lastAnswer({ say }, answer),
    toDo: say(
      'Run vigia doctor, and check the ERP. Dispatch resumes by itself. Mark an order as entered before typing it in.',
      'Rode vigia doctor, e verifique o ERP. O envio volta sozinho. Marque um pedido como digitado antes de digitá-lo.',
    ),
    page: '/orders?state=queued',
  }),

  'dispatch-held': ({ say }, _, { operator, reason }) => ({
    title: say('Dispatch is on hold', 'Envio ao ERP suspenso'),
    happened:
      say(
        `Paid orders wait in the queue, held by ${operator}`,
        `Os pedidos pagos aguardam na fila, por ordem de ${operator}`,
      ) + (reason ? `: ${reason}` : '.'),
    toDo: say(
      'Review the queue, mark what was typed in by hand, and release dispatch.',
      'Revise a fila, marque o que foi digitado à mão e libere o envio.',
    ),
    page: '/orders?state=queued',
  }),
};
