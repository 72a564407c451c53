import { REWIND_CASE } from '../calls/rewinds.ts';
import { type CaseKey, type CaseKind, EXAMPLE_TIME } from '../cases/kind.ts';
import type { Language } from '../platform/language.ts';

/** The counts are of what was unfinished in the copy, and of the calls that only Redis remembered. */
export interface RewindDetails {
  signs: string[];
  declaredBy: string | null;
  copyFrom: string | null;
  noticedAt: string;
  orders: number;
  payments: number;
  calls: number;
}

const EXAMPLE: RewindDetails = {
  signs: [],
  declaredBy: null,
  copyFrom: null,
  noticedAt: EXAMPLE_TIME,
  orders: 1,
  payments: 1,
  calls: 1,
};

export const DATABASE_REWOUND: CaseKind<RewindDetails> = {
  name: REWIND_CASE.kind,
  gravity: 'grave',
  audience: 'fleet',
  words: (language, _, details) => {
    const { say, time } = language;
    const { copyFrom, orders, payments, calls } = details;
    const noticed = time(details.noticedAt);
    return {
      title: say('The database may have gone back', 'O banco de dados pode ter voltado no tempo'),
      happened: [
        howNoticed(language, details),
        copyFrom
          ? say(
              `The copy is from about ${time(copyFrom)}, and this was noticed at ${noticed}.`,
              `A cópia é de cerca de ${time(copyFrom)}, e isso foi percebido em ${noticed}.`,
            )
          : say(
              `This was noticed at ${noticed}. Vigia cannot tell when the copy is from.`,
              `Isso foi percebido em ${noticed}. O Vigia não sabe de quando é a cópia.`,
            ),
        calls > 0 && say(`Calls that the copy lacks: ${calls}.`, `Chamadas que faltam na cópia: ${calls}.`),
        say(
          `In doubt so far: orders ${orders}, payments ${payments}. A poll may add orders. None of them is sent or voided unless a person says so, and each that asking cannot settle gets a case. New work goes on.`,
          `Em dúvida até agora: pedidos ${orders}, pagamentos ${payments}. Uma consulta à PIED pode trazer mais pedidos. Nenhum deles é enviado ou estornado sem ordem de uma pessoa, e cada um que a consulta não resolver ganha um caso. O trabalho novo segue.`,
        ),
        say(
          'What happened in between cannot be recovered: changes of stock, holds, dismissals and other actions of operators, and the record of payments.',
          'O que houve nesse intervalo não pode ser recuperado: mudanças de estoque, suspensões, descartes e outras ações de operadores, e o registro dos pagamentos.',
        ),
      ]
        .filter(Boolean)
        .join(' '),
      toDo: say(
        "Give vigia mark-entered an export of the ERP's orders, and enqueue or dismiss those that are left. Keep or refund each payment in doubt. Have the shop repeat with the same key each payment of that span that was confirmed or still open, and no other, and then put its stock again. Then close this case, which frees nothing that is still in doubt.",
        'Passe ao vigia mark-entered uma exportação dos pedidos do ERP, e enfileire ou descarte os que sobrarem. Mantenha ou estorne cada pagamento em dúvida. Peça à loja que repita com a mesma chave cada pagamento desse intervalo que foi confirmado ou ainda estava em aberto, e nenhum outro, e que então informe o estoque de novo. Depois feche este caso, o que não libera nada que ainda esteja em dúvida.',
      ),
      page: '/recovery',
    };
  },
  subjectInPortuguese: () => 'banco de dados',
  runbook: {
    section: 'fleet',
    english: {
      means:
        'The database was restored, promoted or moved, and may have forgotten calls that Vigia made. New work continues',
      toDo: 'Follow [the steps after a restore](backup.md#work-through-the-case)',
      closes: 'by hand',
    },
    portuguese: [
      'O banco de dados foi restaurado, substituído por uma réplica ou movido. O Vigia pode ter esquecido o que fez num certo intervalo, que o caso informa. Pedidos e pagamentos novos seguem normalmente.',
      'A equipe técnica conduz [a recuperação](backup.md#work-through-the-case), com a ajuda do escritório e do financeiro. O link **Detalhes** do caso abre a página **Depois de uma restauração**, que lista o que está em dúvida.',
      '1. Exporte do ERP os códigos dos pedidos, e passe o arquivo a `vigia mark-entered`. Espere até a página deixar de avisar que a consulta à PIED ainda não terminou.',
      '2. Em cada pedido que sobrar em **Pedidos em dúvida**, clique em **Enfileirar**, ou em **Descartar** se alguém já o havia descartado.',
      '3. Para cada cobrança em **Pagamentos em dúvida**, pergunte à loja se a compra seguiu com aquele pagamento. Clique em **Manter a cobrança** ou em **Estornar R$ …**.',
      '4. Peça à loja que repita, com a mesma chave e os mesmos dados, cada pagamento do intervalo que foi **confirmado ou ainda estava em aberto**. Se faltar estoque para a repetição, aumente-o antes. Repetir um pagamento recusado, ou um aceito pela versão 0.1.0, gera uma nova cobrança. Uma cobrança que a loja não repetir ganha o caso [Cobrança sem pagamento](#cobrança-sem-pagamento).',
      '5. Peça à loja que informe o estoque de novo. Refaça as suspensões e as outras ações daquele intervalo.',
      '6. Clique em **Fechar caso**. O que ainda estiver em dúvida continua em dúvida.',
    ],
  },
  examples: {
    subject: 'database',
    details: [
      EXAMPLE,
      { ...EXAMPLE, declaredBy: 'ana' },
      { ...EXAMPLE, signs: ['calls'], copyFrom: EXAMPLE_TIME },
    ],
  },
};

export const REWIND_KEY: CaseKey<RewindDetails> = { kind: DATABASE_REWOUND, subject: REWIND_CASE.subject };

function howNoticed({ say }: Language, { signs, declaredBy }: RewindDetails): string {
  if (signs.includes('calls'))
    return say(
      'The database has forgotten calls that Vigia made.',
      'O banco de dados esqueceu chamadas que o Vigia fez.',
    );
  if (declaredBy)
    return say(
      `${declaredBy} declared that the database was restored.`,
      `${declaredBy} declarou que o banco de dados foi restaurado.`,
    );
  return say(
    'The database is not the one that it was: it has been restored, promoted or moved. A clean move forgets nothing, but Vigia cannot tell.',
    'O banco de dados não é mais o mesmo: foi restaurado, promovido ou movido. Uma migração limpa não esquece nada, mas o Vigia não tem como saber.',
  );
}
