import type { Language } from '../../platform/language.ts';
import type { CaseDetails } from '../kinds.ts';
import type { Wording, Words } from './types.ts';

function howNoticed({ say }: Language, { signs, declaredBy }: CaseDetails['database-rewound']): string {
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

export const recoveryWording: Wording<'database-rewound'> = {
  'database-rewound': (language, _, details) => {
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
};

export function orderInDoubt({ say }: Pick<Language, 'say'>, code: string): Omit<Words, 'page'> {
  return {
    title: say(
      'Order in doubt since the database went back',
      'Pedido em dúvida desde que o banco de dados voltou',
    ),
    happened: say(
      `Order ${code} may have been sent, typed in or dismissed in the time that the database has forgotten. No lookup has shown it in the ERP. It will not be sent by itself.`,
      `O pedido ${code} pode ter sido enviado, digitado ou descartado no intervalo que o banco de dados esqueceu. Nenhuma consulta o mostrou no ERP. Ele não será enviado sozinho.`,
    ),
    toDo: say(
      'Check the ERP for this code. If the order is there, mark it as entered. If someone had dismissed it, dismiss it again. Otherwise enqueue it.',
      'Verifique este código no ERP. Se o pedido estiver lá, marque como digitado. Se alguém o havia descartado, descarte de novo. Senão, enfileire.',
    ),
  };
}

export function paymentInDoubt({ say }: Language, id: string, which: string): Words {
  return {
    title: say(
      'Payment in doubt since the database went back',
      'Pagamento em dúvida desde que o banco de dados voltou',
    ),
    happened: say(
      `The payment of ${which} may have been confirmed, and its goods shipped, in the time that the database has forgotten. Vigia asks the acquirer about it, and does not void its charge.`,
      `O pagamento de ${which} pode ter sido confirmado, e a mercadoria enviada, no intervalo que o banco de dados esqueceu. O Vigia consulta o adquirente, e não estorna a cobrança.`,
    ),
    toDo: say(
      'Ask the shop what became of the purchase. If it went ahead on this payment, keep the charge. If not, refund it. With no charge, this ends by itself.',
      'Pergunte à loja o que houve com a compra. Se ela seguiu com este pagamento, mantenha a cobrança. Se não, estorne. Sem cobrança, isto se resolve sozinho.',
    ),
    page: `/payments/${id}`,
  };
}

export function forgottenSale(
  { say }: Language,
  { requestId, isCharged }: CaseDetails['sale-forgotten'],
  which: string,
): Words {
  return {
    title: isCharged
      ? say('A charge has no payment', 'Cobrança sem pagamento')
      : say('A forgotten payment may have a charge', 'Um pagamento esquecido pode ter cobrança'),
    happened: [
      isCharged
        ? say(
            `The acquirer shows a charge for the sale of ${which}.`,
            `O adquirente mostra uma cobrança na venda de ${which}.`,
          )
        : say(
            `The acquirer has not shown whether it charged the sale of ${which}.`,
            `O adquirente não mostrou se cobrou a venda de ${which}.`,
          ),
      say(
        'Its payment was lost when the database went back, and the shop has not repeated it. Vigia keeps asking, and does not void the charge.',
        'O pagamento se perdeu quando o banco de dados voltou, e a loja não o repetiu. O Vigia continua consultando, e não estorna a cobrança.',
      ),
    ].join(' '),
    toDo: say(
      "Ask the shop what became of the purchase. If it went ahead on this payment, or still waits for it, have the shop repeat the payment with the same key. If not, refund any charge in the acquirer's portal. This ends by itself after the repeat, or once a query shows that no charge stands.",
      'Pergunte à loja o que houve com a compra. Se ela seguiu com este pagamento, ou ainda espera por ele, peça que repita o pagamento com a mesma chave. Se não, estorne a cobrança, se houver, no portal do adquirente. Isto se resolve sozinho após a repetição, ou quando uma consulta mostrar que não resta cobrança.',
    ),
    page: `/recovery?requestId=${requestId}`,
  };
}
