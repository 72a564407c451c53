import type { Voice } from '../../core/messages.ts';
import type { DivergenceKind } from '../../platform/tables.ts';
import { lastAnswer, type Wording } from './wording.ts';

export function divergenceWords({ say }: Voice, kind: DivergenceKind): { shows: string; toDo: string } {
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
        "Search Cielo's portal. If there is no sale, hold the goods.",
        'Procure no portal da Cielo. Se não houver venda, segure a mercadoria.',
      ),
    },
    'amount-mismatch': {
      shows: say("another amount than the payment's", 'valor diferente do pagamento'),
      toDo: say(
        "Compare the amounts in Cielo's portal, and settle the difference there.",
        'Compare os valores no portal da Cielo, e acerte a diferença lá.',
      ),
    },
    'reversed-at-acquirer': {
      shows: say(
        'a cancellation or chargeback that Vigia did not make',
        'cancelamento ou chargeback que o Vigia não fez',
      ),
      toDo: say('Find out who reversed it, and tell the shop.', 'Descubra quem reverteu, e avise a loja.'),
    },
    'unknown-request': {
      shows: say('a sale of ours that Vigia has no record of', 'venda nossa de que o Vigia não tem registro'),
      toDo: say(
        "Look for the purchase in the shop: a restored database looks like this. If there is none, refund it in Cielo's portal.",
        'Procure a compra na loja: um banco restaurado causa isso. Se não houver compra, estorne no portal da Cielo.',
      ),
    },
  }[kind];
}

export const statementWording: Wording<'statement-missing' | 'statement-divergence'> = {
  'statement-missing': (voice, day, { answer }) => ({
    title: voice.say("The acquirer's daily file has not come", 'O arquivo diário do adquirente não chegou'),
    happened:
      voice.say(
        `The file due on ${day} is over an hour late, so the sales of the day before are unchecked.`,
        `O arquivo de ${day} está mais de uma hora atrasado, e as vendas do dia anterior não foram conferidas.`,
      ) + lastAnswer(voice, answer),
    toDo: voice.say(
      'Check STATEMENT_URL, or get the CIELO03 file from Cielo and upload it.',
      'Verifique STATEMENT_URL, ou obtenha o arquivo CIELO03 com a Cielo e envie-o.',
    ),
    page: '/statements',
  }),

  'statement-divergence': (voice, subject, { kinds, requestId, amountCents }) => {
    const words = kinds.map((kind) => divergenceWords(voice, kind));
    const shows = words.map((each) => each.shows).join('; ');
    return {
      title: voice.say('The statement disagrees with a payment', 'O extrato diverge de um pagamento'),
      happened: voice.say(
        `For request ${requestId}, of ${voice.money(amountCents)}, the statement shows ${shows} (${kinds.join(', ')}).`,
        `Para a requisição ${requestId}, de ${voice.money(amountCents)}, o extrato mostra ${shows} (${kinds.join(', ')}).`,
      ),
      toDo: [
        ...words.map(({ toDo }) => toDo),
        voice.say('Then close this case.', 'Depois feche este caso.'),
      ].join(' '),
      page: subject === requestId ? '/statements' : `/payments/${subject}`,
    };
  },
};
