import type { CaseKind } from '../../cases/kind.ts';
import { EXAMPLE_CODE, onOrder } from './shared.ts';

/** `copies` is what a lookup counted. Without it, a late answer only suggests two. */
export const ORDER_DUPLICATE: CaseKind<{ requestId: string; copies?: number }> = {
  name: 'order-duplicate',
  gravity: 'grave',
  audience: 'orders',
  words: ({ say }, code, { requestId, copies }) => ({
    title: copies
      ? say('Order is in the ERP more than once', 'Pedido duplicado no ERP')
      : say('Order may be in the ERP twice', 'Pedido pode estar duplicado no ERP'),
    happened: copies
      ? say(
          `The ERP shows ${copies} copies of order ${code}.`,
          `O ERP mostra ${copies} cópias do pedido ${code}.`,
        )
      : say(
          `The ERP accepted request ${requestId} for order ${code} after the order had been sent again or entered by hand.`,
          `O ERP aceitou a requisição ${requestId} do pedido ${code} depois de o pedido ter sido reenviado ou digitado.`,
        ),
    toDo: say(
      'Search the ERP for this code. If it is there twice, cancel one copy. Then close this case.',
      'Procure este código no ERP. Se estiver duplicado, cancele uma cópia. Depois feche este caso.',
    ),
    ...onOrder(code),
  }),
  runbook: {
    section: 'orders',
    english: {
      means:
        'The lookup shows several copies, or an insert succeeded after the order had been sent again or typed in',
      toDo: 'Look for two copies in the ERP, and cancel one',
      closes: 'by hand',
    },
    portuguese: [
      'A consulta ao ERP mostra mais de uma cópia do pedido. Com o título **Pedido pode estar duplicado no ERP**, o ERP aceitou um envio depois de o pedido ter sido reenviado ou digitado.',
      'Procure o código no ERP. Se houver duas cópias, cancele uma. Depois clique em **Fechar caso**.',
    ],
  },
  examples: {
    subject: EXAMPLE_CODE,
    details: [{ requestId: 'VG0123456789ABCDEFGH', copies: 2 }, { requestId: 'VG0123456789ABCDEFGH' }],
  },
};
