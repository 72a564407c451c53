import type { Language } from '../../platform/language.ts';
import type { CaseKind, Purchase, Trouble } from '../kinds.ts';
import { forgottenSale, paymentInDoubt } from './recovery.ts';
import { lastAnswer, type Wording, type Words } from './types.ts';

export function which({ say, money }: Language, { purchaseId, requestId, amountCents }: Purchase): string {
  return say(
    `${money(amountCents)} for purchase ${purchaseId}, request ${requestId}`,
    `${money(amountCents)} da compra ${purchaseId}, requisição ${requestId}`,
  );
}

function troubleWords({ say }: Language, { calls, unanswered }: Trouble): string {
  if (calls === 'voids') {
    return say(
      `${unanswered} voids in a row got no clear answer. Vigia asks about each, and repeats those that did not work.`,
      `${unanswered} estornos seguidos ficaram sem resposta clara. O Vigia consulta cada um, e repete os que não funcionaram.`,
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

function decidedInDoubt(language: Language, id: string, details: Purchase): Words {
  const words = paymentInDoubt(language, id, which(language, details));
  const byHand = language.say(
    "Vigia cannot void a charge that only a statement shows: refund that in the acquirer's portal, and mark it as refunded.",
    'O Vigia não consegue estornar uma cobrança que só um extrato mostra: estorne-a no portal do adquirente, e marque como estornada.',
  );
  return { ...words, toDo: `${words.toDo} ${byHand}` };
}

type Kinds = Extract<
  CaseKind,
  `${'payment' | 'payments' | 'sale' | 'deadline' | 'acquirer' | 'shop'}-${string}`
>;

export const paymentWording: Wording<Kinds> = {
  'payment-unresolved': (language, id, details) =>
    details.inDoubt
      ? paymentInDoubt(language, id, which(language, details))
      : {
          title: language.say(
            'Payment still unknown, and its deadline is near',
            'Pagamento ainda sem resultado, e o prazo está perto',
          ),
          happened: language.say(
            `The acquirer has not said what became of ${which(language, details)}. At ${language.time(details.deadline)} the purchase is off.`,
            `O adquirente não disse o que houve com ${which(language, details)}. Em ${language.time(details.deadline)} a compra é cancelada.`,
          ),
          toDo: language.say(
            "Search the acquirer's portal for the request. If it was charged, confirm the payment. If not, cancel it.",
            'Procure a requisição no portal do adquirente. Se foi cobrada, confirme o pagamento. Se não foi, cancele.',
          ),
          page: `/payments/${id}`,
        },

  'payment-escalated': (language, id, details) =>
    details.inDoubt
      ? decidedInDoubt(language, id, details)
      : {
          title: language.say('Payment unknown past its deadline', 'Pagamento sem resultado após o prazo'),
          happened: language.say(
            `Nobody knows whether ${which(language, details)} was charged. The purchase is off and its stock released. Vigia keeps asking, and refunds a charge that turns up.`,
            `Não se sabe se houve cobrança de ${which(language, details)}. A compra foi cancelada e o estoque liberado. O Vigia continua perguntando, e estorna uma cobrança que aparecer.`,
          ),
          toDo: language.say(
            "Search the acquirer's portal for the request. If there is no sale, cancel the payment, so that the customer can pay again.",
            'Procure a requisição no portal do adquirente. Se não houver venda, cancele o pagamento, para que o cliente possa pagar de novo.',
          ),
          page: `/payments/${id}`,
        },

  'payment-uncharged': (language, id, details) => ({
    title: language.say('A confirmed payment has no charge', 'Pagamento confirmado sem cobrança'),
    happened: language.say(
      `The payment of ${which(language, details)} is confirmed, and the acquirer shows no charge that stands.`,
      `O pagamento de ${which(language, details)} está confirmado, e o adquirente não mostra cobrança ativa.`,
    ),
    toDo: language.say(
      "Have the shop hold the goods, and look again in the acquirer's portal. If it was not charged, refund the payment, and cancel it if the refund does not finish.",
      'Peça à loja que segure a mercadoria, e confira de novo no portal do adquirente. Se não houve cobrança, estorne o pagamento, e cancele-o se o estorno não terminar.',
    ),
    page: `/payments/${id}`,
  }),

  'sale-forgotten': (language, _, details) => forgottenSale(language, details, which(language, details)),
  'sale-mismatch': (language, id, details) => {
    const { say, money } = language;
    const { id: saleId, tid, amountCents, requestId } = details.shown;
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
          `For ${which(language, details)}, the acquirer showed a sale of ${shown}. It does not confirm the payment.`,
          `Para ${which(language, details)}, o adquirente mostrou uma venda de ${shown}. Ela não confirma o pagamento.`,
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

  'sale-reversed': (language, id, details) => {
    const { say, money } = language;
    const [amount, payment] = [money(details.reversedCents), which(language, details)];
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
        'Confira se a loja segurou a mercadoria ainda não enviada. Um chargeback é contestado no portal do adquirente. Depois feche este caso.',
      ),
      page: `/payments/${id}`,
    };
  },

  'deadline-stuck': (language, _, { since, answer }) => ({
    title: language.say(
      "A payment's deadline cannot be applied",
      'O prazo de um pagamento não pôde ser aplicado',
    ),
    happened:
      language.say(
        `A payment was due to move on at ${language.time(since)}, and could not be changed. Its customer may still be waiting. Other payments are not held up.`,
        `Um pagamento deveria ter avançado em ${language.time(since)}, e não pôde ser alterado. O cliente pode estar esperando. Os outros pagamentos seguem normalmente.`,
      ) + lastAnswer(language, answer),
    toDo: language.say(
      "If it is locked, end the Postgres session that holds it. Otherwise give the scheduler's log to a developer.",
      'Se ele estiver bloqueado, encerre a sessão do Postgres que o segura. Se não, leve o log do scheduler a um desenvolvedor.',
    ),
    page: '/payments',
  }),

  'payments-held': ({ say }, _, { operator, reason }) => ({
    title: say('Payments are on hold', 'Pagamentos suspensos'),
    happened:
      say(
        `No sale or automatic refund is made, and a payment that waits two minutes is declined with no charge. Held by ${operator}`,
        `Nenhuma venda ou estorno automático é feito, e um pagamento que esperar dois minutos é recusado sem cobrança. Por ordem de ${operator}`,
      ) + (reason ? `: ${reason}` : '.'),
    toDo: say('Release payments as soon as you can.', 'Libere os pagamentos assim que puder.'),
    page: '/payments?state=pending',
  }),

  'acquirer-unreachable': (language, _, trouble) => ({
    title:
      trouble.calls === 'voids'
        ? language.say(
            'The acquirer is not answering refunds',
            'O adquirente não está respondendo aos estornos',
          )
        : language.say('Sales are not reaching the acquirer', 'As vendas não estão chegando ao adquirente'),
    happened: troubleWords(language, trouble) + lastAnswer(language, trouble.answer),
    toDo: language.say(
      "Run vigia doctor. Check the acquirer's address and the merchant's id and key, and that a payments worker is up. Calls resume by themselves.",
      'Rode vigia doctor. Verifique o endereço do adquirente, o id e a chave do lojista, e se há um processo com o papel payments no ar. As chamadas voltam sozinhas.',
    ),
    page: '/payments',
  }),

  'shop-unreachable': (language, _, { since, answer, goneUrl }) => ({
    title: language.say(
      'The shop is not taking payment events',
      'A loja não está recebendo os eventos de pagamento',
    ),
    happened:
      (goneUrl
        ? language.say(
            'The shop answered that this URL is gone, so no more events go to it. They are kept, and go once the URL changes or this case is closed.',
            'A loja respondeu que esta URL não existe mais, então nenhum evento vai para ela. Eles estão guardados, e seguem quando a URL mudar ou este caso for fechado.',
          )
        : language.say(
            `Events have been waiting since ${language.time(since)}. They are kept and retried.`,
            `Há eventos aguardando desde ${language.time(since)}. Eles estão guardados e são reenviados.`,
          )) + lastAnswer(language, answer),
    toDo: language.say(
      'Check that SHOP_WEBHOOK_URL answers 2xx, and that the shop has the same secret.',
      'Verifique se SHOP_WEBHOOK_URL responde 2xx, e se a loja tem o mesmo segredo.',
    ),
    page: '/payments',
  }),

  'shop-turned-away': ({ say, time }, _, { at }) => ({
    title: say("The shop's requests were turned away", 'Requisições da loja ficaram sem atendimento'),
    happened: say(
      `Too many of the shop's requests were waiting, so one or more got HTTP 503, the first at ${time(at)}. Those were not handled. A purchase among them is not paid until the shop sends it again.`,
      `Havia requisições demais da loja na fila, então uma ou mais receberam HTTP 503, a primeira em ${time(at)}. Elas não foram atendidas. Uma compra entre elas só é paga quando a loja a reenviar.`,
    ),
    toDo: say(
      'Check whether Postgres stopped answering, web or Postgres is short of CPU, or a session holds a lock. Then close this case. It opens again at the next refusal.',
      'Verifique se o Postgres parou de responder, se falta CPU a ele ou ao web, ou se alguma sessão mantém um bloqueio. Depois feche este caso. Ele reabre na próxima recusa.',
    ),
    page: '/payments',
  }),
};
