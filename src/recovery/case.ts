import { type CaseKey, type CaseKind, EXAMPLE_TIME, type Words } from '../cases/kind.ts';
import { GAP_CASE } from '../platform/journal/gap.ts';
import type { Language } from '../platform/language.ts';
import { listSome } from '../platform/language.ts';

export interface RewindDetails {
  signs: string[];
  declaredBy: string | null;
  copyFrom: string | null;
  noticedAt: string;
  /** The journal had all of the gap. If not, it had what came after `unknownUntil`. */
  isCovered?: boolean;
  unknownUntil?: string;
  /** For each kind of entry, how many subjects were put back. */
  putBack?: Record<string, number>;
  /** The subjects of some of the entries that could not be. */
  refused?: string[];
  /** How many were in doubt at once. */
  orders: number;
  payments: number;
}

const EXAMPLE: RewindDetails = {
  signs: ['journal'],
  declaredBy: null,
  copyFrom: EXAMPLE_TIME,
  noticedAt: EXAMPLE_TIME,
  isCovered: false,
  putBack: { payment: 2, order: 1, stock: 1, 'dispatch-hold': 1, 'closed-case': 1, erasure: 1 },
  orders: 1,
  payments: 1,
};

export const DATABASE_REWOUND: CaseKind<RewindDetails> = {
  name: GAP_CASE.kind,
  gravity: 'grave',
  audience: 'fleet',
  words: (language, _, details) => ({
    ...(details.isCovered ? covered(language, details) : notCovered(language, details)),
    page: '/recovery',
  }),
  subjectInPortuguese: () => 'banco de dados',
  runbook: {
    section: 'fleet',
    english: {
      means: 'The database was restored, or failed over to a replica that lagged',
      toDo: 'Nothing, if it has been mended. Otherwise follow [the checklists](backup.md#a-gap-that-the-journal-does-not-cover)',
      closes: 'by itself if mended; otherwise by hand',
    },
    portuguese: [
      'O banco de dados foi restaurado, ou substituído por uma réplica atrasada. Com o título **O banco de dados voltou no tempo, e foi recomposto**, o Vigia repôs tudo a partir do seu diário. Não há o que fazer, e o caso fecha sozinho.',
      'Com o outro título, o diário não cobre um intervalo, que o caso informa. A equipe técnica conduz [a recuperação](backup.md#a-gap-that-the-journal-does-not-cover), com a ajuda do escritório e do financeiro. O link **Detalhes** do caso abre a página **Depois de uma restauração**, que lista o que está em dúvida.',
      '1. Exporte do ERP os códigos dos pedidos, e passe o arquivo a `vigia mark-entered`. Espere até a página deixar de avisar que a consulta à PIED ainda não terminou.',
      '2. Em cada pedido que sobrar em **Pedidos em dúvida**, clique em **Enfileirar**, ou em **Descartar** se alguém já o havia descartado.',
      '3. Para cada cobrança em **Pagamentos em dúvida**, pergunte à loja se a compra seguiu com aquele pagamento. Clique em **Manter a cobrança** ou em **Estornar R$ …**.',
      '4. Peça à loja que repita, com a mesma chave e os mesmos dados, cada pagamento do intervalo que foi **confirmado ou ainda estava em aberto**. Se faltar estoque para a repetição, aumente-o antes. Repetir um pagamento recusado, ou um aceito pela versão 0.1.0, gera uma nova cobrança.',
      '5. Peça à loja que informe o estoque de novo. Refaça as suspensões, as exclusões de dados pessoais e as outras ações daquele intervalo.',
      '6. Clique em **Fechar caso**. O que ainda estiver em dúvida continua em dúvida.',
    ],
  },
  examples: {
    subject: 'database',
    details: [
      { ...EXAMPLE, unknownUntil: EXAMPLE_TIME, refused: ['260090003'] },
      { ...EXAMPLE, signs: [], declaredBy: 'ana', copyFrom: null, putBack: {} },
      { ...EXAMPLE, isCovered: true },
    ],
  },
};

export const REWIND_KEY: CaseKey<RewindDetails> = { kind: DATABASE_REWOUND, subject: GAP_CASE.subject };

function covered(language: Language, details: RewindDetails): Omit<Words, 'page'> {
  const { say, time } = language;
  const [from, to] = [time(details.copyFrom ?? details.noticedAt), time(details.noticedAt)];
  return {
    title: say(
      'The database went back, and has been mended',
      'O banco de dados voltou no tempo, e foi recomposto',
    ),
    happened: [
      say(
        `The database lost the time from about ${from} to ${to}, and the journal had all of it.`,
        `O banco de dados perdeu o intervalo de cerca de ${from} a ${to}, e o diário o tinha inteiro.`,
      ),
      ...whatWasPutBack(language, details),
    ].join(' '),
    toDo: say(
      'Nothing, and the shop repeats nothing. This closes once PIED has been polled. If Vigia has no token for that, each order that the lost webhooks leave in doubt gets its own case. If a statement was uploaded in that time, upload it again.',
      'Nada, e a loja não repete nada. Isto se encerra quando a PIED tiver sido consultada. Se o Vigia não tem token para isso, cada pedido que os webhooks perdidos deixam em dúvida ganha o seu caso. Se um extrato foi enviado nesse intervalo, envie-o de novo.',
    ),
    ended: say('The database has caught up.', 'O banco de dados está em dia.'),
  };
}

function notCovered(language: Language, details: RewindDetails): Omit<Words, 'page'> {
  const { say, time } = language;
  const { copyFrom, declaredBy, orders, payments, refused = [] } = details;
  const until = time(details.unknownUntil ?? details.noticedAt);
  return {
    title: say('The database may have gone back', 'O banco de dados pode ter voltado no tempo'),
    happened: [
      copyFrom
        ? say(
            `Vigia has no sure record of the time from about ${time(copyFrom)} to ${until}: the journal does not cover it.`,
            `O Vigia não tem registro seguro do intervalo de cerca de ${time(copyFrom)} a ${until}: o diário não o cobre.`,
          )
        : say(
            `Vigia has no sure record of the time before ${until}, and cannot tell when the copy is from.`,
            `O Vigia não tem registro seguro do período antes de ${until}, e não sabe de quando é a cópia.`,
          ),
      howNoticed(language, details.signs, declaredBy),
      say(
        `In doubt so far: orders ${orders}, payments ${payments}. A poll may add orders. None of them is sent or voided unless a person says so, and each that asking cannot settle gets a case. New work goes on.`,
        `Em dúvida até agora: pedidos ${orders}, pagamentos ${payments}. Uma consulta à PIED pode trazer mais pedidos. Nenhum deles é enviado ou estornado sem ordem de uma pessoa, e cada um que a consulta não resolver ganha um caso. O trabalho novo segue.`,
      ),
      say(
        'The payments, changes of stock, holds, erasures and other actions of that time are lost, and are in neither count.',
        'Os pagamentos, mudanças de estoque, suspensões, exclusões de dados e outras ações desse intervalo se perderam, e não entram nessas contagens.',
      ),
      ...whatWasPutBack(language, details),
      ...(refused.length > 0
        ? [
            say(
              `What the journal says of these did not fit the database, so look at each: ${listSome(language, refused)}.`,
              `O que o diário diz destes não coube no banco de dados, então confira cada um: ${listSome(language, refused)}.`,
            ),
          ]
        : []),
    ].join(' '),
    toDo: say(
      "Give vigia mark-entered an export of the ERP's orders, and enqueue or dismiss those that are left. Keep or refund each payment in doubt. Have the shop repeat with the same key each payment of that span that was confirmed or still open, and no other, and then put its stock again. Redo the erasures. Then close this case, which frees nothing that is still in doubt.",
      'Passe ao vigia mark-entered uma exportação dos pedidos do ERP, e enfileire ou descarte os que sobrarem. Mantenha ou estorne cada pagamento em dúvida. Peça à loja que repita com a mesma chave cada pagamento desse intervalo que foi confirmado ou ainda estava em aberto, e nenhum outro, e que então informe o estoque de novo. Refaça as exclusões de dados. Depois feche este caso, o que não libera nada que ainda esteja em dúvida.',
    ),
  };
}

function howNoticed({ say }: Language, signs: readonly string[], declaredBy: string | null): string {
  if (signs.some((sign) => sign !== 'identity'))
    return say(
      'The database has forgotten things that Vigia did.',
      'O banco de dados esqueceu coisas que o Vigia fez.',
    );
  if (declaredBy)
    return say(
      `${declaredBy} declared that the database was restored.`,
      `${declaredBy} declarou que o banco de dados foi restaurado.`,
    );
  return say(
    'The database has been restored, promoted or moved, and Redis cannot show whether it lost anything.',
    'O banco de dados foi restaurado, promovido ou movido, e o Redis não consegue mostrar se algo se perdeu.',
  );
}

function whatWasPutBack({ say, number }: Language, { putBack = {} }: RewindDetails): string[] {
  const counts: [string, number | undefined][] = [
    [say('payments', 'pagamentos'), putBack.payment],
    [say('orders', 'pedidos'), putBack.order],
    [say('stock levels', 'níveis de estoque'), putBack.stock],
    [say('holds', 'suspensões'), (putBack['dispatch-hold'] ?? 0) + (putBack['payments-hold'] ?? 0)],
    [say('closed cases', 'casos fechados'), putBack['closed-case']],
    [say('erasures', 'exclusões de dados'), putBack.erasure],
  ];
  const listed = counts.flatMap(([name, count]) => (count ? `${name} ${number(count)}` : [])).join(', ');
  if (!listed) return [];
  return [
    say(`Put back: ${listed}.`, `Repostos: ${listed}.`),
    say(
      "The journal does not hold these, so they could not be: the payments' names and metadata, operators' reasons, what was sent to the ERP, its answers and the acquirer's, and anything that a connector stored.",
      'O diário não guarda estes dados, que por isso não voltaram: os nomes e metadados dos pagamentos, os motivos dos operadores, o que foi enviado ao ERP, as respostas dele e do adquirente, e o que um conector tenha guardado.',
    ),
  ];
}
