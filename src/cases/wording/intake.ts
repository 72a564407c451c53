import { inWords } from '../../platform/messages/translate.ts';
import type { Wording } from './types.ts';

export const intakeWording: Wording<'event-unreadable' | 'inbox-stuck' | 'webhook-refused'> = {
  'event-unreadable': (language, id, { problem, code }) => {
    const { say } = language;
    const why = inWords(language, problem);
    return {
      title: say('Unreadable event from PIED', 'Evento ilegível da PIED'),
      happened:
        say(
          `Event ${id} was kept but could not be read: ${why}.`,
          `O evento ${id} foi guardado, mas não pôde ser lido: ${why}.`,
        ) + (code ? say(` It is about order ${code}.`, ` Ele trata do pedido ${code}.`) : ''),
      toDo: say(
        'Look at the event. If it is about an order, check that a poll has brought that order here. If not, correct it in PIED and poll now. Then close this case.',
        'Veja o evento. Se tratar de um pedido, confira se uma consulta o trouxe para cá. Se não trouxe, corrija-o na PIED e consulte agora. Depois feche este caso.',
      ),
      page: `/events/${id}`,
    };
  },

  'webhook-refused': (language, _, { status, reason }) => ({
    title: language.say('A webhook from PIED was refused', 'Um webhook da PIED foi recusado'),
    happened: language.say(
      `A webhook with the right secret got HTTP ${status}, and was not kept: ${reason} Vigia asked for a poll, which brings its order if PIED_API_TOKEN is set.`,
      `Um webhook com o segredo certo recebeu HTTP ${status}, e não foi guardado: ${inWords(language, reason)} O Vigia pediu uma consulta, que traz o pedido se PIED_API_TOKEN estiver definido.`,
    ),
    toDo: language.say(
      "Check in PIED's dashboard that the webhook is still on, and that its latest orders are here. Then close this case.",
      'Confira no painel da PIED se o webhook continua ligado, e se os últimos pedidos estão aqui. Depois feche este caso.',
    ),
    page: '/orders',
  }),

  'inbox-stuck': ({ say, time }, _, { since }) => ({
    title: say('Events are not being processed', 'Os eventos não estão sendo processados'),
    happened: say(
      `Events from PIED have been waiting since ${time(since)}. They are kept, but their orders cannot move.`,
      `Há eventos da PIED aguardando desde ${time(since)}. Eles estão guardados, mas seus pedidos não andam.`,
    ),
    toDo: say(
      'The home page says whether a queue is paused or a worker is missing. If neither, read the logs of the normalize and upsert workers.',
      'A página inicial diz se há fila pausada ou processo faltando. Se não houver, leia os logs dos processos normalize e upsert.',
    ),
    page: '',
  }),
};
