import type { CallTrouble } from '../../calls/breaker.ts';
import { CALL } from '../../calls/messages.ts';
import { breakerTroubles } from '../../cases/breaker-monitor.ts';
import type { CaseKind, Words } from '../../cases/kind.ts';
import type { Monitor, Trouble } from '../../cases/monitor.ts';
import { lastAnswer } from '../../cases/words.ts';
import type { Language } from '../../platform/language.ts';
import { EXAMPLE_ID, EXAMPLE_PURCHASE, type Purchase, whichPurchase } from '../cases/shared.ts';
import { PAYMENT } from '../messages.ts';
import { salesWaiting } from '../queries.ts';

interface Mismatch extends Purchase {
  shown: { id: string; tid: string | null; amountCents?: number; requestId?: string };
  by: 'answer' | 'query' | 'capture';
  /** What a capture was to take. */
  askedCents?: number;
}

export const SALE_MISMATCH: CaseKind<Mismatch> = {
  name: 'sale-mismatch',
  gravity: 'grave',
  audience: 'payments',
  words: (language, id, details) => {
    const { say, money } = language;
    const { id: saleId, tid, amountCents, requestId } = details.shown;
    if (details.by === 'capture') return otherCapture(language, id, details);
    const shown = [
      amountCents !== undefined && money(amountCents),
      requestId,
      `id ${saleId}`,
      tid && `TID ${tid}`,
    ]
      .filter(Boolean)
      .join(', ');
    return {
      title: say(
        'The acquirer showed a sale that does not match',
        'O adquirente mostrou uma venda que não confere',
      ),
      happened: [
        say(
          `For ${whichPurchase(language, details)}, the acquirer showed a sale of ${shown}. It does not confirm the payment.`,
          `Para ${whichPurchase(language, details)}, o adquirente mostrou uma venda de ${shown}. Ela não confirma o pagamento.`,
        ),
        details.by === 'answer'
          ? say(
              'Vigia is asking what was really charged, and refunds a charge of another amount.',
              'O Vigia está consultando o que foi cobrado de fato, e estorna uma cobrança de outro valor.',
            )
          : say('Vigia is refunding it.', 'O Vigia está estornando.'),
      ].join(' '),
      toDo: say(
        "Find that sale in the acquirer's portal. If it charged this customer under another order number, refund it there: Vigia cannot. Tell the acquirer, and close this case.",
        'Procure essa venda no portal do adquirente. Se ela cobrou este cliente sob outro número de pedido, estorne-a lá: o Vigia não consegue. Avise o adquirente e feche este caso.',
      ),
      page: `/payments/${id}`,
    };
  },
  runbook: {
    section: 'payments',
    english: {
      means:
        'A sale has another amount or order number, so it confirms nothing, and Vigia refunds a wrong amount. A capture of another amount does confirm its payment',
      toDo: 'Find the sale in the portal by the transaction id (TID) in the case. Refund any excess that was captured, or a charge to this customer under another order number. Tell Cielo',
      closes: 'by hand',
    },
    portuguese: [
      'A Cielo mostrou uma venda com outro valor ou outro número de pedido. Ela não confirma o pagamento, e o Vigia estorna uma cobrança de valor errado.',
      'Procure a venda no portal pelo TID, o código da transação, que está no caso. Se ela cobrou este cliente sob outro número de pedido, estorne-a no portal. Avise a Cielo e clique em **Fechar caso**.',
      'Com o título **Um pagamento foi capturado por outro valor**, o pagamento está confirmado pelo valor que a Cielo mostra. Pergunte à loja, estorne o que foi cobrado a mais, e feche o caso.',
    ],
  },
  examples: {
    subject: EXAMPLE_ID,
    details: (['answer', 'query', 'capture'] as const).map((by) => ({
      by,
      ...EXAMPLE_PURCHASE,
      shown: { id: '1', tid: '2', amountCents: 1 },
    })),
  },
};

function otherCapture(language: Language, id: string, details: Mismatch): Words {
  const { say, money } = language;
  const taken = money(details.shown.amountCents ?? 0);
  const asked = whichPurchase(language, {
    ...details,
    amountCents: details.askedCents ?? details.amountCents,
  });
  return {
    title: say('A payment was captured for another amount', 'Um pagamento foi capturado por outro valor'),
    happened: say(
      `The capture was to take ${asked}, and the acquirer shows ${taken} captured, perhaps in its portal. The payment is confirmed for that amount.`,
      `A captura seria de ${asked}, e o adquirente mostra ${taken} capturados, talvez no portal. O pagamento está confirmado por esse valor.`,
    ),
    toDo: say(
      'Ask the shop which amount is right, and refund any excess. A sale cannot be captured again. Then close this case.',
      'Pergunte à loja qual é o valor certo, e estorne o que foi cobrado a mais. Uma venda não pode ser capturada de novo. Depois feche este caso.',
    ),
    page: `/payments/${id}`,
  };
}

interface AcquirerTrouble extends CallTrouble {
  /** Left out for the sales themselves. */
  calls?: 'captures' | 'voids' | 'queries';
}

export const ACQUIRER_UNREACHABLE: CaseKind<AcquirerTrouble> = {
  name: 'acquirer-unreachable',
  gravity: 'grave',
  audience: 'payments',
  words: (language, _, trouble) => ({
    title: {
      voids: language.say(
        'The acquirer is not answering refunds',
        'O adquirente não está respondendo aos estornos',
      ),
      captures: language.say(
        'The acquirer is not taking captures',
        'O adquirente não está aceitando as capturas',
      ),
      queries: language.say(
        "Sales are waiting for the acquirer's queries",
        'As vendas aguardam as consultas do adquirente',
      ),
      sales: language.say('Card sales are failing', 'As vendas com cartão estão falhando'),
    }[trouble.calls ?? 'sales'],
    happened: troubleWords(language, trouble) + lastAnswer(language, trouble.answer),
    toDo: language.say(
      "Run vigia doctor. Check the acquirer's address and the merchant's id and key, and that a payments worker is up. Calls resume by themselves.",
      'Rode vigia doctor. Verifique o endereço do adquirente, o id e a chave do lojista, e se há um processo com o papel payments no ar. As chamadas voltam sozinhas.',
    ),
    page: '/payments',
  }),
  subjectInPortuguese: (subject) =>
    subject === 'acquirer'
      ? 'adquirente'
      : subject
          .replace(/ captures$/, ' (capturas)')
          .replace(/ voids$/, ' (estornos)')
          .replace(/ queries$/, ' (consultas)'),
  runbook: {
    section: 'payments',
    english: {
      means:
        'Three calls in a row got no clear answer, Cielo refuses the merchant, or no worker is making sales. The subject, such as `cielo voids`, says which calls. With `cielo queries`, sales wait for [a query that gets no answer](backup.md#a-gap-that-the-journal-does-not-cover)',
      toDo: "Check the merchant's id and key, `CIELO_API_URL`, and the `payments` worker. Calls resume by themselves",
      closes: 'five calm minutes after Cielo answers a call',
    },
    portuguese: [
      'Três vendas seguidas ficaram sem resposta clara, a Cielo não aceita as credenciais do lojista, ou nenhum processo está fazendo as vendas. Os clientes podem estar sendo recusados. Com o título **O adquirente não está respondendo aos estornos**, foram três estornos seguidos que ficaram sem resposta clara. Com **O adquirente não está aceitando as capturas**, o problema é com as capturas. Com **As vendas aguardam as consultas do adquirente**, cada venda espera por uma consulta que a Cielo não responde.',
      '**Equipe técnica:** verifique o id e a chave do lojista, `CIELO_API_URL` e o processo `payments`. As chamadas voltam sozinhas, e o caso fecha cinco minutos depois da próxima resposta da Cielo.',
    ],
  },
  examples: {
    subject: 'cielo voids',
    details: [
      { answer: CALL.status({ status: 503 }), unanswered: 3 },
      { answer: CALL.noAnswer(), unanswered: 3, calls: 'voids' },
      { answer: CALL.noAnswer(), unanswered: 3, calls: 'captures' },
      { answer: null, calls: 'queries' },
      { answer: PAYMENT.wrongCardKey() },
    ],
  },
};

function troubleWords({ say }: Language, { calls, unanswered }: AcquirerTrouble): string {
  if (calls === 'voids') {
    return say(
      `${unanswered} voids in a row got no clear answer. Vigia asks about each, and repeats those that did not work.`,
      `${unanswered} estornos seguidos ficaram sem resposta clara. O Vigia consulta cada um, e repete os que não funcionaram.`,
    );
  }
  if (calls === 'captures') {
    return say(
      'Captures are refused, or get no clear answer. Vigia asks about each, and repeats those that did not work.',
      'As capturas são recusadas, ou ficam sem resposta clara. O Vigia consulta cada uma, e repete as que não funcionaram.',
    );
  }
  if (calls === 'queries') {
    return say(
      'The database has lost a time in which cards may have been charged, so a query precedes each sale. Queries get no answer, and so no sale is sent. A payment that waits two minutes is in doubt.',
      'O banco de dados perdeu um intervalo em que cartões podem ter sido cobrados, então uma consulta precede cada venda. As consultas estão sem resposta, e por isso nenhuma venda é enviada. Um pagamento que esperar dois minutos fica em dúvida.',
    );
  }
  if (!unanswered)
    return say(
      'Payments are being declined, and nobody is charged.',
      'Os pagamentos estão sendo recusados, e ninguém é cobrado.',
    );
  return say(
    `${unanswered} sales in a row got no clear answer. If asking finds none of them, sales go one at a time, and a payment that waits two minutes is declined with no charge.`,
    `${unanswered} vendas seguidas ficaram sem resposta clara. Se a consulta não encontrar nenhuma, as vendas vão uma por vez, e um pagamento que esperar dois minutos é recusado sem cobrança.`,
  );
}

/** Sales, captures and voids each have a breaker, and so a case, of their own. */
export const acquirerMonitor: Monitor<AcquirerTrouble> = {
  kind: ACQUIRER_UNREACHABLE,
  async see(ctx, told) {
    const id = ctx.systems.acquirer?.id ?? 'acquirer';
    const troublesOf = async (calls: 'captures' | 'voids'): Promise<Trouble<AcquirerTrouble>[]> =>
      (await breakerTroubles(ctx, calls, `${id} ${calls}`, told)).map((trouble) => ({
        ...trouble,
        details: { ...trouble.details, calls },
      }));
    const { count, tries } = await salesWaiting(ctx.db);
    const ofQueries = { subject: `${id} queries`, details: { answer: null, calls: 'queries' as const } };
    return [
      ...(count > 0 ? [{ ...ofQueries, isSlight: tries < 3 }] : []),
      ...(await breakerTroubles(ctx, 'sales', id, told)),
      ...(await troublesOf('captures')),
      ...(await troublesOf('voids')),
    ];
  },
};
