import type { CaseKind } from '../../cases/kind.ts';
import { lastAnswer } from '../../cases/words.ts';
import type { Language } from '../../platform/language.ts';
import {
  answerFromVoids,
  EXAMPLE_ID,
  EXAMPLE_PAYMENT,
  EXAMPLE_PURCHASE,
  type PaymentDetails,
  type Purchase,
  whichPurchase,
} from '../cases/shared.ts';

const EXAMPLE_REFUNDS: PaymentDetails[] = [
  EXAMPLE_PAYMENT,
  { ...EXAMPLE_PAYMENT, onlyInFile: { tid: '1' } },
  ...(['refused', 'unproven', 'may-repeat', 'disputed'] as const).map((help) => ({
    ...EXAMPLE_PAYMENT,
    help,
  })),
];

const ABOUT_A_REFUND: Pick<CaseKind<PaymentDetails>, 'buttons' | 'fromRecord' | 'examples'> = {
  buttons: ({ actions = [], close }) => [...actions, close],
  fromRecord: answerFromVoids,
  examples: { subject: EXAMPLE_ID, details: EXAMPLE_REFUNDS },
};

export const REFUND_REFUSED: CaseKind<PaymentDetails> = {
  name: 'refund-refused',
  gravity: 'urgent',
  audience: 'payments',
  words: (language, id, details) => ({
    title: details.help
      ? language.say('A refund needs a person', 'Um estorno precisa de uma pessoa')
      : language.say('A refund keeps failing', 'Um estorno continua falhando'),
    happened:
      language.say(
        `${whichPurchase(language, details)} must be refunded by ${language.time(details.deadline)}, and nothing shows that it was.`,
        `${whichPurchase(language, details)} deve ser estornado até ${language.time(details.deadline)}, e nada mostra que foi.`,
      ) +
      whyItWaits(language, details) +
      lastAnswer(language, details.answer ?? null),
    toDo: whatToDo(language, details),
    page: `/payments/${id}`,
  }),
  ...ABOUT_A_REFUND,
  runbook: {
    section: 'payments',
    english: {
      means:
        'Three voids in a row left the sale standing, or Cielo refused one for good. Or a partial refund may have worked, and Cielo does not show it',
      toDo: "Look at the sale in the portal. Fix the merchant's balance, or [mark the refund as made, send it again or give it up](../payments/shop.md#when-it-needs-a-person)",
      closes: 'by itself',
    },
    portuguese: [
      'O Vigia pediu o estorno três vezes, e a cobrança continua ativa. Verifique o saldo do lojista na Cielo, ou estorne no portal. O Vigia continua tentando, e percebe um estorno feito lá.',
      'Com o título **Um estorno precisa de uma pessoa**, o Vigia [parou de tentar](../payments/shop.md#when-it-needs-a-person). Isso acontece, por exemplo, quando a Cielo recusa em definitivo, ou quando um estorno parcial pode ter funcionado e ela não o mostra. Confira a venda no portal e escolha:',
      '| Situação | Botão |',
      '| --- | --- |',
      '| O dinheiro já voltou, ou você o devolveu de outro modo | **Marcar R$ … como estornado** |',
      '| O dinheiro não voltou, e a causa foi corrigida | **Enviar o estorno de R$ …**. Se um estorno parcial já tinha sido feito, isso devolve em dobro |',
      '| O estorno parcial não deve mais ser feito | **Desistir do estorno** |',
      'O caso fecha sozinho.',
    ],
  },
};

export const REFUND_OVERDUE: CaseKind<PaymentDetails> = {
  name: 'refund-overdue',
  gravity: 'grave',
  audience: 'payments',
  words: (language, id, details) => ({
    title: language.say('Refund is overdue', 'Estorno fora do prazo'),
    happened:
      language.say(
        `${whichPurchase(language, details)} was to be refunded by ${language.time(details.deadline)}, and no query shows that it was.`,
        `${whichPurchase(language, details)} deveria ser estornado até ${language.time(details.deadline)}, e nenhuma consulta mostra que foi.`,
      ) +
      whyItWaits(language, details) +
      lastAnswer(language, details.answer ?? null),
    toDo: whatToDo(language, details),
    page: `/payments/${id}`,
  }),
  ...ABOUT_A_REFUND,
  runbook: {
    section: 'payments',
    english: {
      means: '`REFUND_DEADLINE` has passed with no proof of the refund',
      toDo: 'Refund the sale in the portal. If only a statement shows the charge, also mark it as refunded',
      closes: 'by itself',
    },
    portuguese: [
      'O prazo de estorno (`REFUND_DEADLINE`, 24 horas por padrão) acabou, e nada comprova a devolução. O atraso aparece no **Relatório de cobranças indevidas**.',
      'Estorne a venda no portal. Se o caso disser que só um extrato mostra a cobrança, clique também em **Marcar R$ … como estornado**. O caso fecha sozinho.',
    ],
  },
};

function whyItWaits({ say }: Language, { help, onlyInFile }: PaymentDetails): string {
  if (onlyInFile) {
    const tid = onlyInFile.tid ? ` (TID ${onlyInFile.tid})` : '';
    return say(
      ` Only a statement shows the charge${tid}, so Vigia cannot void it.`,
      ` Só um extrato mostra a cobrança${tid}, então o Vigia não consegue estorná-la.`,
    );
  }
  if (!help) return '';
  return {
    refused: say(' The acquirer has refused it for good.', ' O adquirente recusou em definitivo.'),
    unproven: say(
      ' Its void may have worked, and no query shows it. It is not sent again, since that could give back twice.',
      ' O estorno pode ter funcionado, e nenhuma consulta o mostra. Ele não é reenviado, pois isso poderia devolver em dobro.',
    ),
    'may-repeat': say(
      ' The database went back, and may have forgotten a refund of this sale. This may be the same one, so it was not sent.',
      ' O banco de dados voltou no tempo, e pode ter esquecido um estorno desta venda. Este pode ser o mesmo, então não foi enviado.',
    ),
    disputed: say(
      ' The sale has a chargeback, so a void could give back twice, and none is sent.',
      ' A venda tem um chargeback, então um estorno poderia devolver em dobro, e nenhum é enviado.',
    ),
  }[help];
}

function whatToDo({ say }: Language, { help, onlyInFile }: PaymentDetails): string {
  if (onlyInFile)
    return say(
      "Refund it in the acquirer's portal, and mark it as refunded.",
      'Estorne no portal do adquirente, e marque como estornado.',
    );
  if (help)
    return say(
      "Look at the sale in the acquirer's portal. If the money has gone back, or you pay it another way, mark it as refunded. If it has not and the cause is mended, send it again.",
      'Confira a venda no portal do adquirente. Se o dinheiro voltou, ou se você o devolver de outro modo, marque como estornado. Se não voltou e a causa foi corrigida, envie de novo.',
    );
  return say(
    "Check the merchant's balance, or refund the sale in the acquirer's portal. Vigia keeps trying, and notices a refund made there.",
    'Verifique o saldo do lojista, ou estorne a venda no portal do adquirente. O Vigia continua tentando, e percebe um estorno feito lá.',
  );
}

export const SALE_REVERSED: CaseKind<Purchase & { what: 'refund' | 'chargeback'; reversedCents: number }> = {
  name: 'sale-reversed',
  gravity: 'urgent',
  audience: 'payments',
  words: (language, id, details) => {
    const { say, money } = language;
    const [amount, payment] = [money(details.reversedCents), whichPurchase(language, details)];
    return {
      title:
        details.what === 'refund'
          ? say('A payment was refunded outside Vigia', 'Pagamento estornado fora do Vigia')
          : say('A payment has a chargeback', 'Pagamento contestado (chargeback)'),
      happened: say(
        `The acquirer shows ${amount} ${details.what === 'refund' ? 'given back' : 'disputed'} of the payment of ${payment}. That is now written on the payment, and sent to the shop.`,
        `O adquirente mostra ${amount} ${details.what === 'refund' ? 'estornados' : 'contestados'} do pagamento de ${payment}. Isso foi registrado no pagamento, e enviado à loja.`,
      ),
      toDo: say(
        "Check that the shop holds any goods not yet shipped. A chargeback is contested in the acquirer's portal. Then close this case.",
        'Confira se a loja segurou a mercadoria ainda não enviada. A defesa contra um chargeback é feita no portal do adquirente. Depois feche este caso.',
      ),
      page: `/payments/${id}`,
    };
  },
  runbook: {
    section: 'payments',
    english: {
      means: 'Vigia has recorded it, and sent it to the shop',
      toDo: 'Check that the shop holds any unshipped goods. To contest a chargeback, use the portal',
      closes: 'by hand',
    },
    portuguese: [
      'Alguém estornou a venda no portal. Com o título **Pagamento contestado (chargeback)**, foi o titular do cartão que contestou a compra. O Vigia registra o fato no pagamento e o envia à loja.',
      'Confira se a loja segurou a mercadoria que ainda não saiu. A defesa de um chargeback é feita no portal. Depois clique em **Fechar caso**.',
    ],
  },
  examples: {
    subject: EXAMPLE_ID,
    details: (['refund', 'chargeback'] as const).map((what) => ({
      what,
      ...EXAMPLE_PURCHASE,
      reversedCents: 1,
    })),
  },
};
