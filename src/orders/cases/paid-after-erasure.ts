import type { CaseKind } from '../../cases/kind.ts';
import { EXAMPLE_CODE, onOrder } from './shared.ts';

export const ORDER_PAID_AFTER_ERASURE: CaseKind<Record<string, never>> = {
  name: 'order-paid-after-erasure',
  gravity: 'urgent',
  audience: 'orders',
  words: ({ say }, code) => ({
    title: say('An erased order was paid', 'Um pedido apagado foi pago'),
    happened: say(
      `The personal data of order ${code} was erased while it was not paid. PIED now shows it as paid, and Vigia cannot send it.`,
      `Os dados pessoais do pedido ${code} foram apagados quando ele não estava pago. Agora a PIED o mostra como pago, e o Vigia não pode enviá-lo.`,
    ),
    toDo: say(
      'If the sale stands and the ERP lacks it, type the order in from PIED, and mark it as entered. If the sale does not stand, dismiss it.',
      'Se a venda vale e não está no ERP, digite o pedido a partir da PIED e marque-o como digitado. Se a venda não vale, descarte-o.',
    ),
    ...onOrder(code),
  }),
  runbook: {
    section: 'orders',
    english: {
      means:
        'The [personal data](console.md#personal-data) was erased while the order was unpaid, so Vigia cannot send it',
      toDo: 'Type the order into the ERP from PIED and mark it as entered, or dismiss it',
      closes: 'by itself',
    },
    portuguese: [
      'Os [dados pessoais do pedido foram apagados](console.md#personal-data) quando ele não estava pago. Agora ele foi pago, e o Vigia não tem como enviá-lo.',
      'Se a venda vale e não está no ERP, digite o pedido com os dados da PIED e clique em **Marcar como digitado**. Se a venda não vale, clique em **Descartar**.',
    ],
  },
  examples: { subject: EXAMPLE_CODE, details: [{}] },
};
