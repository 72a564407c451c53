import type { Wording } from './wording.ts';

export const intakeWording: Wording<'event-unreadable' | 'inbox-stuck'> = {
  'event-unreadable': ({ say }, id, { problem, code }) => ({
    title: say('Unreadable event from PIED', 'Evento ilegível da PIED'),
    happened:
      say(
        `Event ${id} was kept but could not be read: ${problem}.`,
        `O evento ${id} foi guardado, mas não pôde ser lido: ${problem}.`,
      ) + (code ? say(` It is about order ${code}.`, ` Ele trata do pedido ${code}.`) : ''),
    toDo: say(
      'Look at the event. If it is about an order, correct that order in PIED and poll now. Then close this case.',
      'Veja o evento. Se tratar de um pedido, corrija-o na PIED e consulte agora. Depois feche este caso.',
    ),
    page: `/events/${id}`,
  }),

  'inbox-stuck': ({ say, time }, _, { since }) => ({
    title: say('Events are not being processed', 'Os eventos não estão sendo processados'),
    happened: say(
      `Events from PIED have been waiting since ${time(since)}. They are kept, but their orders cannot move.`,
      `Há eventos da PIED aguardando desde ${time(since)}. Eles estão guardados, mas seus pedidos não andam.`,
    ),
    toDo: say(
      'Check that the normalize and upsert workers are up, and that their queues are not paused.',
      'Verifique se os workers normalize e upsert estão no ar, e se as filas deles não estão pausadas.',
    ),
    page: '',
  }),
};
