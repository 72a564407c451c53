import type { Language } from '../../platform/language.ts';
import type { PaymentDetails } from '../kinds.ts';
import { which } from './payments.ts';
import { lastAnswer, type Wording } from './types.ts';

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

export const refundWording: Wording<'refund-refused' | 'refund-overdue'> = {
  'refund-refused': (language, id, details) => ({
    title: details.help
      ? language.say('A refund needs a person', 'Um estorno precisa de uma pessoa')
      : language.say('A refund keeps failing', 'Um estorno continua falhando'),
    happened:
      language.say(
        `${which(language, details)} must be refunded by ${language.time(details.deadline)}, and nothing shows that it was.`,
        `${which(language, details)} deve ser estornado até ${language.time(details.deadline)}, e nada mostra que foi.`,
      ) +
      whyItWaits(language, details) +
      lastAnswer(language, details.answer),
    toDo: whatToDo(language, details),
    page: `/payments/${id}`,
  }),

  'refund-overdue': (language, id, details) => ({
    title: language.say('Refund is overdue', 'Estorno fora do prazo'),
    happened:
      language.say(
        `${which(language, details)} was to be refunded by ${language.time(details.deadline)}, and no query shows that it was.`,
        `${which(language, details)} deveria ser estornado até ${language.time(details.deadline)}, e nenhuma consulta mostra que foi.`,
      ) +
      whyItWaits(language, details) +
      lastAnswer(language, details.answer),
    toDo: whatToDo(language, details),
    page: `/payments/${id}`,
  }),
};
