import type { CaseKind } from '../../cases/kind.ts';
import { type Language, listSome } from '../../platform/language.ts';
import { EXAMPLE_ID, EXAMPLE_PURCHASE } from '../cases/shared.ts';
import { DIVERGENCE_KINDS, type DivergenceKind } from './finding.ts';

export interface DivergenceDetails {
  kinds: DivergenceKind[];
  requestId: string;
  /** The largest. */
  amountCents: number;
  /** Each divergence, oldest first. The cases of earlier releases lack it. */
  shown?: { kind: DivergenceKind; amountCents: number }[];
}

export const STATEMENT_DIVERGENCE: CaseKind<DivergenceDetails> = {
  name: 'statement-divergence',
  gravity: 'urgent',
  audience: 'payments',
  words: (language, subject, details) => {
    const { kinds, requestId } = details;
    const words = kinds.map((kind) => divergenceWords(language, kind));
    const shows = shownIn(language, details);
    return {
      title: language.say('The statement disagrees with a payment', 'O extrato diverge de um pagamento'),
      happened: language.say(
        `For request ${requestId}, the statement shows ${shows}.`,
        `Para a requisição ${requestId}, o extrato mostra ${shows}.`,
      ),
      toDo: [
        ...words.map(({ toDo }) => toDo),
        language.say('Then close this case.', 'Depois feche este caso.'),
      ].join(' '),
      page: subject === requestId ? `/payments?q=${encodeURIComponent(requestId)}` : `/payments/${subject}`,
    };
  },
  runbook: {
    section: 'statements',
    english: {
      means: "Cielo's file and Vigia's record differ about a sale",
      toDo: 'See [divergences](../payments/statements.md#divergences)',
      closes: 'by hand, or when a later file has what was absent',
    },
    portuguese: [
      'O extrato e o Vigia [discordam sobre uma venda](../payments/statements.md#divergences). Veja no alerta o que o extrato mostra, faça o que a tabela indica e clique em **Fechar caso**.',
      '| O extrato mostra | O que fazer |',
      '| --- | --- |',
      '| cobrança de um pagamento não confirmado | O Vigia consulta a Cielo. Confira se a cobrança termina estornada ou confirmada |',
      '| mais de uma venda para um pagamento | O Vigia consulta a Cielo. Confira se a venda extra termina estornada |',
      '| nenhuma venda para um pagamento confirmado | Procure no portal. Se não houver venda, segure a mercadoria. Se um extrato posterior trouxer a venda, o caso fecha sozinho |',
      '| valor diferente do pagamento | Compare os valores no portal, e acerte a diferença lá |',
      '| cancelamento ou chargeback que o Vigia não fez | O Vigia registra o fato e o envia à loja. Descubra quem reverteu a venda, e por quê |',
      '| um pagamento confirmado só sob outro TID que o da venda | Procure os dois TIDs no portal. Se houver uma segunda venda, o Vigia a estorna |',
      '| que falta um estorno que o Vigia tem registrado | Procure o estorno no portal. Se ele não estiver lá, e não tiver sido pago de outro modo, o cliente ainda tem a receber. Se um extrato posterior trouxer o estorno, o caso fecha sozinho |',
      '| venda nossa de que o Vigia não tem registro | Procure a compra na loja. Se ela não existir, estorne no portal |',
    ],
  },
  examples: { subject: EXAMPLE_ID, details: [{ ...EXAMPLE_PURCHASE, kinds: [...DIVERGENCE_KINDS] }] },
};

/** Each divergence with its own amount, where that is known. */
function shownIn(language: Language, { kinds, amountCents, shown }: DivergenceDetails): string {
  const divergences =
    shown ?? kinds.map((kind) => ({ kind, amountCents: kinds.length === 1 ? amountCents : 0 }));
  return kinds
    .map((kind) => {
      const amounts = divergences
        .filter((each) => each.kind === kind && each.amountCents > 0)
        .map((each) => language.money(each.amountCents));
      const { shows } = divergenceWords(language, kind);
      return amounts.length > 0 ? `${shows} (${listSome(language, amounts, 5)})` : shows;
    })
    .join('; ');
}

export function divergenceWords({ say }: Language, kind: DivergenceKind): { shows: string; toDo: string } {
  const checkRefund = say(
    'Vigia asks the acquirer. Check that the charge ends refunded, or confirmed.',
    'O Vigia consulta o adquirente. Confira se a cobrança termina estornada, ou confirmada.',
  );
  return {
    'charged-not-confirmed': {
      shows: say('a charge for a payment that is not confirmed', 'cobrança de um pagamento não confirmado'),
      toDo: checkRefund,
    },
    'duplicate-charge': {
      shows: say('more than one sale for one payment', 'mais de uma venda para um pagamento'),
      toDo: say(
        'Vigia asks the acquirer. Check that the extra sale ends refunded.',
        'O Vigia consulta o adquirente. Confira se a venda extra termina estornada.',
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
    'refund-not-in-statement': {
      shows: say(
        'no trace of a refund that Vigia has on record',
        'que falta um estorno que o Vigia tem registrado',
      ),
      toDo: say(
        "Look for the refund in the acquirer's portal. If it is not there, and was not repaid in another way, the customer is still owed it.",
        'Procure o estorno no portal do adquirente. Se ele não estiver lá, e não tiver sido pago de outro modo, o cliente ainda tem a receber.',
      ),
    },
    'unknown-request': {
      shows: say('a sale of ours that Vigia has no record of', 'venda nossa de que o Vigia não tem registro'),
      toDo: say(
        "Look for the purchase in the shop: a restored database looks like this. If there is none, refund it in the acquirer's portal.",
        'Procure a compra na loja: isso acontece depois que o banco de dados é restaurado. Se não houver compra, estorne no portal do adquirente.',
      ),
    },
  }[kind];
}
