import type { CallTrouble } from '../../calls/breaker.ts';
import { CALL } from '../../calls/messages.ts';
import type { CaseKind } from '../../cases/kind.ts';
import { lastAnswer } from '../../cases/words.ts';
import { ORDER } from '../messages.ts';

export const ERP_UNREACHABLE: CaseKind<CallTrouble> = {
  name: 'erp-unreachable',
  gravity: 'urgent',
  audience: 'orders',
  words: ({ say }, _, { answer, unanswered }) => ({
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
  subjectInPortuguese: () => 'ERP',
  runbook: {
    section: 'orders',
    english: {
      means: 'Three calls in a row got no clear answer',
      toDo: 'Check the ERP. Dispatch resumes by itself',
      closes: 'five calm minutes after the ERP answers an insert',
    },
    portuguese: [
      'Três chamadas seguidas ao ERP ficaram sem resposta clara. Se os pedidos não estão chegando, o Vigia tenta um por vez, e os outros aguardam na fila.',
      '**Equipe técnica:** verifique o ERP. O envio volta sozinho, e o caso fecha cinco minutos depois de o ERP responder a um envio.',
    ],
  },
  examples: { subject: 'erp', details: [{ answer: CALL.noConnection(), unanswered: 3 }] },
};

export const LOOKUP_UNTRUSTED: CaseKind<CallTrouble> = {
  name: 'lookup-untrusted',
  gravity: 'grave',
  audience: 'orders',
  words: ({ say }, _, { answer }) => ({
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
  subjectInPortuguese: () => 'ERP',
  runbook: {
    section: 'orders',
    english: {
      means: 'The lookup "found" a made-up code, so paid orders are waiting',
      toDo: 'Fix the lookup. To send an order meanwhile, check that it is not in the ERP, and enqueue it',
      closes: 'by itself',
    },
    portuguese: [
      'A consulta "encontrou" um código inventado, então o Vigia não pode confiar nela. Os pedidos pagos aguardam na fila. Se um deles for urgente, confira que não está no ERP e clique em **Enfileirar**.',
      '**Equipe técnica:** corrija a consulta, que não pode tratar uma lista vazia como pedido encontrado. O caso fecha sozinho.',
    ],
  },
  examples: {
    subject: 'erp',
    details: [{ answer: ORDER.findsAnything({ code: '990000001' }) }],
  },
};
