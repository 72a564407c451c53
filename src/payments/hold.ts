import { type Hold, type HoldDetails, holdMonitor } from '../cases/holds.ts';
import type { CaseKind } from '../cases/kind.ts';
import { holdCaseButtons } from '../cases/pages/holds.tsx';

export const PAYMENTS_HELD: CaseKind<HoldDetails> = {
  name: 'payments-held',
  gravity: 'urgent',
  audience: 'payments',
  words: ({ say }, _, { operator, reason }) => ({
    title: say('Payments are on hold', 'Pagamentos suspensos'),
    happened:
      say(
        `No sale, capture or automatic refund is made, and a payment that waits two minutes is declined with no charge. Held by ${operator}`,
        `Nenhuma venda, captura ou estorno automático é feito, e um pagamento que esperar dois minutos é recusado sem cobrança. Por ordem de ${operator}`,
      ) + (reason ? `: ${reason}` : '.'),
    toDo: say('Release payments as soon as you can.', 'Libere os pagamentos assim que puder.'),
    page: '/payments?state=pending',
  }),
  subjectInPortuguese: () => 'pagamentos',
  buttons: ({ db, visit }) => holdCaseButtons(db, visit, PAYMENTS_HOLD),
  runbook: {
    section: 'payments',
    english: {
      means: 'An operator has stopped sales, captures and automatic refunds, so customers are being declined',
      toDo: 'Release payments as soon as you can',
      closes: 'on release',
    },
    portuguese: [
      'Alguém suspendeu as vendas, as capturas e os estornos automáticos, então os clientes estão sendo recusados.',
      'Assim que puder, clique em **Liberar**, no próprio caso ou no fim da página **Pagamentos**. Isso fecha o caso.',
    ],
  },
  examples: { subject: 'payments', details: [{ operator: 'ana', reason: '' }] },
};

export const PAYMENTS_HOLD: Hold = {
  name: 'payments',
  calls: ['sales', 'captures', 'voids'],
  role: 'payments',
  kind: PAYMENTS_HELD,
  hold: {
    summary: 'Stop sales, captures and automatic refunds until released',
    label: ['Hold payments', 'Suspender pagamentos'],
    warning: [
      'While held, a payment that waits two minutes is declined.',
      'Durante a suspensão, um pagamento que esperar dois minutos é recusado.',
    ],
  },
  release: { summary: 'Let sales, captures and refunds go again' },
};

/**
 * Nothing but the hold's case tells of the payments that the hold declines, so it must stay open. Dispatch needs no
 * such care: with its hold's case closed, each late order gets a case.
 */
export const paymentsHoldMonitor = holdMonitor(PAYMENTS_HOLD);
