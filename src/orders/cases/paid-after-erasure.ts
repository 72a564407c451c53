import type { CaseKind } from '../../cases/kind.ts';
import { EXAMPLE_CODE, onOrder } from './shared.ts';

export const ORDER_PAID_AFTER_ERASURE: CaseKind<Record<string, never>> = {
  name: 'order-paid-after-erasure',
  gravity: 'urgent',
  audience: 'orders',
  words: ({ say }, code) => ({
    title: say('An erased order was paid', 'Um pedido apagado foi pago'),
    happened: say(
      `Order ${code} was dismissed while it was not paid, and its personal data was erased. PIED now shows it as paid, and Vigia cannot send it.`,
      `O pedido ${code} foi descartado quando não estava pago, e os dados pessoais dele foram apagados. Agora a PIED o mostra como pago, e o Vigia não pode enviá-lo.`,
    ),
    toDo: say(
      'If the sale stands, type the order into the ERP from PIED. Then close this case.',
      'Se a venda vale, digite o pedido no ERP a partir da PIED. Depois feche este caso.',
    ),
    ...onOrder(code),
  }),
  runbook: {
    section: 'orders',
    english: {
      means:
        'An unpaid order was dismissed and its [personal data erased](privacy.md). It has now been paid, and Vigia cannot send it',
      toDo: 'If the sale stands, type the order into the ERP from PIED',
      closes: 'by hand',
    },
    portuguese: [
      'O pedido foi descartado quando não estava pago, e os [dados pessoais dele foram apagados](privacy.md). Agora ele foi pago, e o Vigia não tem como enviá-lo.',
      'Se a venda vale, digite o pedido no ERP com os dados da PIED. Depois clique em **Fechar caso**.',
    ],
  },
  examples: { subject: EXAMPLE_CODE, details: [{}] },
};
