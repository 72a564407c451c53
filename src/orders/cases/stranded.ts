import type { CaseKind } from '../../cases/kind.ts';
import type { StrandedReason } from '../gate.ts';
import { whyStranded } from '../sentences.ts';
import { EXAMPLE_CODE, onOrder } from './shared.ts';

export const ORDER_STRANDED: CaseKind<{ why: StrandedReason }> = {
  name: 'order-stranded',
  gravity: 'urgent',
  audience: 'orders',
  words: (language, code, { why }) => ({
    title: language.say('Paid order not sent', 'Pedido pago e não enviado'),
    happened: `${language.say(`Order ${code} has not gone to the ERP.`, `O pedido ${code} não foi para o ERP.`)} ${whyStranded(language, why)}`,
    toDo: language.say(
      'Check the ERP for this code. If the order is there, mark it as entered. If it is paid and not there, enqueue it.',
      'Verifique este código no ERP. Se o pedido estiver lá, marque como digitado. Se estiver pago e não estiver lá, enfileire.',
    ),
    ...onOrder(code),
  }),
  runbook: {
    section: 'orders',
    english: {
      means: 'Vigia will not send the order unasked, for example because it is too old',
      toDo: 'Look for it in the ERP. If it is there, mark it as entered. Otherwise enqueue it or dismiss it',
      closes: 'by itself',
    },
    portuguese: [
      'O pedido está pago, ou pode estar, mas o Vigia não o envia por conta própria. O caso diz por quê. Por exemplo: o pedido é antigo, e alguém pode já tê-lo digitado.',
      'Procure o código no ERP. Se o pedido estiver lá, clique em **Marcar como digitado**. Se estiver pago na PIED e não estiver no ERP, clique em **Enfileirar**. Se ele não deve ir para o ERP, clique em **Descartar**. O caso fecha sozinho.',
    ],
  },
  examples: {
    subject: EXAMPLE_CODE,
    details: (['no-floor', 'no-creation-date', 'before-floor', 'too-old', 'payment-in-doubt'] as const).map(
      (why) => ({ why }),
    ),
  },
};
