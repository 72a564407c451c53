import type { Voice } from '../../core/messages.ts';
import type { CaseKind, StrandedReason } from '../kinds.ts';
import { lastAnswer, type Wording } from './wording.ts';

export const orderPage = (code: string): string => `/orders/${encodeURIComponent(code)}`;

export function whyStranded({ say }: Voice, why: StrandedReason): string {
  return {
    'no-floor': say(
      'It was already paid when first seen, and the rescue is off because no floor is set.',
      'Ele já estava pago na primeira captura, e o resgate está desligado porque não há piso definido.',
    ),
    'no-creation-date': say(
      'It was already paid when first seen, and PIED has not said when it was created.',
      'Ele já estava pago na primeira captura, e a PIED não informou quando foi criado.',
    ),
    'before-floor': say(
      'It was already paid when first seen, and it was created before the floor.',
      'Ele já estava pago na primeira captura, e foi criado antes do piso.',
    ),
    'too-old': say(
      'It was already paid when first seen, and it is older than the rescue window.',
      'Ele já estava pago na primeira captura, e é mais antigo que a janela de resgate.',
    ),
    'payment-in-doubt': say(
      'What PIED has said leaves in doubt whether it is paid. Look at it in PIED.',
      'O que a PIED informou deixa em dúvida se ele está pago. Confira na PIED.',
    ),
  }[why];
}

export const orderWording: Wording<Extract<CaseKind, `order-${string}` | 'dispatch-held'>> = {
  'order-duplicate': ({ say }, code, { requestId }) => ({
    title: say('Order may be in the ERP twice', 'Pedido pode estar duplicado no ERP'),
    happened: say(
      `The ERP accepted request ${requestId} for order ${code} after the order had been sent again or entered by hand.`,
      `O ERP aceitou a requisição ${requestId} do pedido ${code} depois de o pedido ter sido reenviado ou digitado.`,
    ),
    toDo: say(
      'Search the ERP for this code. If it is there twice, cancel one copy. Then close this case.',
      'Procure este código no ERP. Se estiver duplicado, cancele uma cópia. Depois feche este caso.',
    ),
    page: orderPage(code),
  }),

  'order-escalated': ({ say, time }, code, { why, sentAt, requestId }) => ({
    title: say('Order may or may not be in the ERP', 'Não se sabe se o pedido está no ERP'),
    happened: [
      say(
        `Order ${code} was sent at ${time(sentAt)} as request ${requestId}, and the ERP gave no clear answer.`,
        `O pedido ${code} foi enviado em ${time(sentAt)} na requisição ${requestId}, e o ERP não deu resposta clara.`,
      ),
      why === 'no-lookup'
        ? say(
            'No lookup is set, so Vigia cannot ask.',
            'Não há consulta configurada, então o Vigia não pode perguntar.',
          )
        : say('Asking the ERP settled nothing.', 'Consultar o ERP não resolveu.'),
      say('It will not be sent again by itself.', 'Ele não será reenviado sozinho.'),
    ].join(' '),
    toDo: say(
      'Check the ERP for this code. If the order is there, mark it as entered. If it is not, enqueue it.',
      'Verifique este código no ERP. Se o pedido estiver lá, marque como digitado. Se não estiver, enfileire.',
    ),
    page: orderPage(code),
  }),

  'order-rejected': ({ say }, code, { answer }) => ({
    title: say('Order refused by the ERP', 'Pedido recusado pelo ERP'),
    happened: say(`Order ${code} was refused: ${answer}`, `O pedido ${code} foi recusado: ${answer}`),
    toDo: say(
      'Correct the order in PIED, and it goes again by itself; or mend the cause in the ERP and enqueue it.',
      'Corrija o pedido na PIED, e ele segue sozinho; ou corrija a causa no ERP e enfileire.',
    ),
    page: orderPage(code),
  }),

  'order-stranded': (voice, code, { why }) => ({
    title: voice.say('Paid order not sent', 'Pedido pago e não enviado'),
    happened: `${voice.say(`Order ${code} has not gone to the ERP.`, `O pedido ${code} não foi para o ERP.`)} ${whyStranded(voice, why)}`,
    toDo: voice.say(
      'Check the ERP for this code. If the order is there, mark it as entered. If it is paid and not there, enqueue it.',
      'Verifique este código no ERP. Se o pedido estiver lá, marque como digitado. Se estiver pago e não estiver lá, enfileire.',
    ),
    page: orderPage(code),
  }),

  'order-stuck': ({ say, time }, code, { why, since, answer }) => ({
    title: say('Order is late for the ERP', 'Pedido atrasado para o ERP'),
    happened:
      say(
        `Order ${code} has been due since ${time(since)} and is not delivered.`,
        `O pedido ${code} está na fila desde ${time(since)} e não foi entregue.`,
      ) + lastAnswer({ say }, answer),
    toDo: {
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
        'Verifique se o ERP e um worker de dispatch estão no ar. Marque o pedido como digitado antes de digitá-lo.',
      ),
    }[why],
    page: orderPage(code),
  }),

  'order-changed': ({ say }, code, { changes }) => {
    const names = {
      amount: say('its amount changed', 'o valor mudou'),
      items: say('its items changed', 'os itens mudaram'),
      payment: say('its payment changed', 'o pagamento mudou'),
      removed: say('it was removed', 'ele foi removido'),
    };
    const what = changes.map((change) => names[change]).join(', ');
    return {
      title: say('Delivered order changed in PIED', 'Pedido entregue mudou na PIED'),
      happened: say(
        `Order ${code} is in the ERP, and then in PIED ${what}.`,
        `O pedido ${code} está no ERP, e depois na PIED ${what}.`,
      ),
      toDo: say(
        'The ERP takes no updates from Vigia. Correct the order there by hand, then close this case.',
        'O ERP não recebe alterações do Vigia. Corrija o pedido lá à mão e feche este caso.',
      ),
      page: orderPage(code),
    };
  },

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
