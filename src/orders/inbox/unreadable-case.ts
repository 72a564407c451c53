import { CALL } from '../../calls/messages.ts';
import type { CaseKind } from '../../cases/kind.ts';
import type { Message } from '../../platform/message.ts';
import { inWords } from '../../platform/message.ts';
import { EXAMPLE_CODE } from '../cases/shared.ts';
import { pollButtons } from '../intake/poll-button.ts';
import { reprocessButton } from './reprocess-button.ts';

export const EVENT_UNREADABLE: CaseKind<{ problem: Message; code?: string | undefined }> = {
  name: 'event-unreadable',
  gravity: 'routine',
  audience: 'orders',
  words: (language, id, { problem, code }) => {
    const { say } = language;
    const why = inWords(language, problem);
    return {
      title: say('Unreadable event from PIED', 'Evento ilegível da PIED'),
      happened:
        say(
          `Event ${id} was kept but could not be read: ${why}.`,
          `O evento ${id} foi guardado, mas não pôde ser lido: ${why}.`,
        ) + (code ? say(` It is about order ${code}.`, ` Ele trata do pedido ${code}.`) : ''),
      toDo: code
        ? say(
            'Look at the event. If the fault is in the order, correct it in PIED and poll now. This case closes once the order is read or delivered.',
            'Veja o evento. Se o erro estiver no pedido, corrija-o na PIED e consulte agora. Este caso fecha quando o pedido for lido ou entregue.',
          )
        : say(
            'Look at the event. If it is about an order, check that a poll has brought that order here. If not, correct it in PIED and poll now. Then close this case.',
            'Veja o evento. Se tratar de um pedido, confira se uma consulta o trouxe para cá. Se não trouxe, corrija-o na PIED e consulte agora. Depois feche este caso.',
          ),
      ended:
        code &&
        say(
          `Order ${code} has been read or delivered since.`,
          `Desde então o pedido ${code} foi lido ou entregue.`,
        ),
      page: `/events/${id}`,
    };
  },
  buttons: ({ visit, subject, close }) => [close, ...pollButtons(visit), reprocessButton(visit, subject)],
  runbook: {
    section: 'pied',
    english: {
      means: 'Vigia stored it, but could not read it',
      toDo: 'If it is about an order, check that a poll has brought that order. If not, correct it in PIED and poll now',
      closes: 'once its order is read or delivered, or "Process again" succeeds; otherwise by hand',
    },
    portuguese: [
      'O Vigia guardou uma mensagem da PIED, mas não conseguiu entendê-la. Ela está na página **Eventos**.',
      'Se a mensagem trata de um pedido, confira se uma consulta o trouxe. Se não trouxe, corrija-o na PIED e clique em **Consultar agora**. O caso fecha sozinho quando o pedido é lido ou entregue. Se ele não cita um pedido, clique em **Fechar caso**. O botão **Processar de novo** tenta ler a mesma mensagem outra vez, e fecha o caso se conseguir.',
    ],
  },
  examples: {
    subject: '00000000-0000-4000-8000-000000000001',
    details: [{ problem: CALL.html(), code: EXAMPLE_CODE }, { problem: CALL.html() }],
  },
};
