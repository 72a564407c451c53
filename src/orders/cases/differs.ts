import type { CaseKind } from '../../cases/kind.ts';
import type { ErpDifference } from '../order.ts';
import { differenceWords } from '../sentences.ts';
import { EXAMPLE_CODE, onOrder, type Reversed, withReversal } from './shared.ts';

/** Without `isDelivered`, the order is escalated. */
export const ORDER_DIFFERS: CaseKind<ErpDifference & { isDelivered: boolean } & Reversed> = {
  name: 'order-differs',
  gravity: 'grave',
  audience: 'orders',
  words: withReversal((language, code, details) => ({
    title: language.say(
      'The ERP holds a different sale for this order',
      'O ERP tem uma venda diferente para este pedido',
    ),
    happened: `${
      details.isDelivered
        ? language.say(`Order ${code} reached the ERP.`, `O pedido ${code} chegou ao ERP.`)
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
    ...onOrder(code),
  })),
  // The difference that a read-back finds is mended in the ERP alone.
  buttons: ({ details, actions, close }) => (actions && !details.isDelivered ? actions : [close]),
  runbook: {
    section: 'orders',
    english: {
      means: "The sale under the order's code has another total, or is cancelled",
      toDo: 'If the sale is this order, correct it and mark the order as entered. If it is not, take the code off it and enqueue the order. If the order was already delivered, correct the sale',
      closes: 'by itself; by hand after a delivery',
    },
    portuguese: [
      'A venda que o ERP tem com o código do pedido está cancelada, ou tem outro total. Alguém pode ter digitado esse código em outra venda.',
      'Confira essa venda. Se ela for este pedido, corrija-a no ERP e clique em **Marcar como digitado**. Se não for, tire dela o código e clique em **Enfileirar**. O caso fecha sozinho. Se o pedido já havia sido entregue, corrija a venda e feche o caso.',
    ],
  },
  examples: {
    subject: EXAMPLE_CODE,
    details: [
      { erpId: '7', erpCents: 100, orderCents: 200, cancelled: false, isDelivered: true },
      { erpId: null, erpCents: null, orderCents: 200, cancelled: true, isDelivered: false },
    ],
  },
};
