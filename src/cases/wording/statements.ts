import type { Language } from '../../platform/language.ts';
import type { DivergenceKind } from '../kinds.ts';
import { lastAnswer, type Wording } from './types.ts';

export function divergenceWords({ say }: Language, kind: DivergenceKind): { shows: string; toDo: string } {
  const checkRefund = say(
    'Vigia is asking the acquirer. Check that the charge ends refunded, or confirmed.',
    'O Vigia está consultando o adquirente. Confira se a cobrança termina estornada, ou confirmada.',
  );
  return {
    'charged-not-confirmed': {
      shows: say('a charge for a payment that is not confirmed', 'cobrança de um pagamento não confirmado'),
      toDo: checkRefund,
    },
    'duplicate-charge': {
      shows: say('more than one sale for one payment', 'mais de uma venda para um pagamento'),
      toDo: say(
        'Vigia is asking the acquirer. Check that the extra sale ends refunded.',
        'O Vigia está consultando o adquirente. Confira se a venda extra termina estornada.',
      ),
    },
    'confirmed-not-charged': {
      shows: say('no sale for a confirmed payment', 'nenhuma venda para um pagamento confirmado'),
      toDo: say(
        "Search the acquirer's portal. If there is no sale, hold the goods.",
        'Procure no portal do adquirente. Se não houver venda, segure a mercadoria.',
      ),
    },
    'amount-mismatch': {
      shows: say("another amount than the payment's", 'valor diferente do pagamento'),
      toDo: say(
        "Compare the amounts in the acquirer's portal, and settle the difference there.",
        'Compare os valores no portal do adquirente, e acerte a diferença lá.',
      ),
    },
    'reversed-at-acquirer': {
      shows: say(
        'a cancellation or chargeback that Vigia did not make',
        'cancelamento ou chargeback que o Vigia não fez',
      ),
      toDo: say(
        'It is written on the payment, and sent to the shop. Find out who reversed it.',
        'Isso fica registrado no pagamento, e é enviado à loja. Descubra quem reverteu.',
      ),
    },
    'other-tid': {
      shows: say(
        "a confirmed payment only under another TID than its sale's",
        'um pagamento confirmado só sob outro TID que o da venda',
      ),
      toDo: say(
        "Vigia is asking the acquirer, and refunds a second sale if it finds one. Look both TIDs up in the acquirer's portal.",
        'O Vigia está consultando o adquirente, e estorna uma segunda venda se a encontrar. Procure os dois TIDs no portal do adquirente.',
      ),
    },
    'unknown-request': {
      shows: say('a sale of ours that Vigia has no record of', 'venda nossa de que o Vigia não tem registro'),
      toDo: say(
        "Look for the purchase in the shop: a restored database looks like this. If there is none, refund it in the acquirer's portal.",
        'Procure a compra na loja: um banco restaurado causa isso. Se não houver compra, estorne no portal do adquirente.',
      ),
    },
  }[kind];
}

export const statementWording: Wording<'statement-missing' | 'statement-stuck' | 'statement-divergence'> = {
  'statement-missing': (language, day, { answer }) => ({
    title: language.say(
      "The acquirer's daily file has not come",
      'O arquivo diário do adquirente não chegou',
    ),
    happened:
      language.say(
        `The file due on ${day} is over an hour late, so the sales of the day before are unchecked.`,
        `O arquivo de ${day} está mais de uma hora atrasado, e as vendas do dia anterior não foram conferidas.`,
      ) + lastAnswer(language, answer),
    toDo: language.say(
      'Check STATEMENT_URL, or get the daily file from the acquirer and upload it.',
      'Verifique STATEMENT_URL, ou obtenha o arquivo diário com o adquirente e envie-o.',
    ),
    page: '/statements',
  }),

  'statement-stuck': ({ say, time }, _, { since, answer }) => ({
    title: say('A statement is not getting applied', 'Um extrato não está sendo aplicado'),
    happened: say(
      `The file "${answer}" came at ${time(since)}, and is not finished.`,
      `O arquivo "${answer}" chegou em ${time(since)}, e não foi concluído.`,
    ),
    toDo: say(
      "Read the scheduler's log. Vigia keeps trying, and goes on from where it stopped.",
      'Leia o log do scheduler. O Vigia continua tentando, e retoma de onde parou.',
    ),
    page: '/statements',
  }),

  'statement-divergence': (language, subject, { kinds, requestId, amountCents }) => {
    const words = kinds.map((kind) => divergenceWords(language, kind));
    const shows = words.map((each) => each.shows).join('; ');
    return {
      title: language.say('The statement disagrees with a payment', 'O extrato diverge de um pagamento'),
      happened: language.say(
        `For request ${requestId}, of ${language.money(amountCents)}, the statement shows ${shows}.`,
        `Para a requisição ${requestId}, de ${language.money(amountCents)}, o extrato mostra ${shows}.`,
      ),
      toDo: [
        ...words.map(({ toDo }) => toDo),
        language.say('Then close this case.', 'Depois feche este caso.'),
      ].join(' '),
      page: subject === requestId ? '/statements' : `/payments/${subject}`,
    };
  },
};
