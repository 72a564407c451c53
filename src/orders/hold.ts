import type { Hold, HoldDetails } from '../cases/holds.ts';
import type { CaseKind } from '../cases/kind.ts';
import { holdCaseButtons } from '../cases/pages/holds.tsx';

export const DISPATCH_HELD: CaseKind<HoldDetails> = {
  name: 'dispatch-held',
  gravity: 'routine',
  audience: 'orders',
  words: ({ say }, _, { operator, reason }) => ({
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
  subjectInPortuguese: () => 'envio ao ERP',
  buttons: ({ db, visit }) => holdCaseButtons(db, visit, DISPATCH_HOLD),
  runbook: {
    section: 'orders',
    english: {
      means: 'An operator has stopped all sending to the ERP',
      toDo: 'Review the queue, mark any order that was typed in, and then release dispatch',
      closes: 'on release',
    },
    portuguese: [
      'Alguém suspendeu o envio de todos os pedidos, e o caso diz quem foi.',
      'Combine com essa pessoa, revise a fila em **Pedidos** e marque os que foram digitados nesse meio-tempo. Depois clique em **Liberar**, o que fecha o caso.',
    ],
  },
  examples: { subject: 'dispatch', details: [{ operator: 'ana', reason: 'inventário' }] },
};

export const DISPATCH_HOLD: Hold = {
  name: 'dispatch',
  calls: ['inserts'],
  role: 'orders',
  kind: DISPATCH_HELD,
  hold: { summary: 'Keep every order from the ERP until released' },
  release: {
    summary: 'Let held orders go',
    warning: [
      'Releasing makes a duplicate of any queued order that was typed in and not marked.',
      'Liberar duplica qualquer pedido da fila que foi digitado e não foi marcado.',
    ],
  },
};
