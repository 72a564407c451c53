import { messages } from '../platform/message.ts';

/** Why a fetch, a poll or a lookup was of no use. */
export const ORDER = messages('order', {
  behind: ["PIED's API is behind its webhook", 'a API da PIED está atrasada em relação ao webhook'],
  notListed: ['PIED did not list it by its code', 'a PIED não o listou pelo código'],
  listsTooFew: [
    'PIED counts {total} changed orders and lists only {seen}',
    'a PIED conta {total} pedidos alterados e lista só {seen}',
  ],
  leavesOut: [
    'its listing leaves out {unlisted} of the {expected} orders that it had shown',
    'a listagem deixa de fora {unlisted} dos {expected} pedidos que ela havia mostrado',
  ],
  findsNothing: [
    'the lookup finds none of the orders that it found most lately',
    'a consulta não encontra nenhum dos pedidos que encontrou mais recentemente',
  ],
  noControl: [
    'the lookup has never found an order, so "not found" proves nothing',
    'a consulta nunca encontrou um pedido, então "não encontrado" nada prova',
  ],
  listsUnreadable: [
    'it lists orders that Vigia cannot read, and whose cases are open',
    'ela lista pedidos que o Vigia não consegue ler, e cujos casos estão abertos',
  ],
  controlUnanswered: [
    'the lookup found it, and then for an unknown code {problem}',
    'a consulta o encontrou, e depois, para um código inexistente, {problem}',
  ],
  findsAnything: [
    'the lookup finds order {code}, which does not exist',
    'a consulta encontra o pedido {code}, que não existe',
  ],
});

/** Why a webhook was refused. */
export const WEBHOOK = messages('webhook', {
  tooLarge: [
    'The body is larger than the limit of {limit} bytes.',
    'O conteúdo enviado passa do limite de {limit} bytes.',
  ],
  unreadable: ['The request could not be read.', 'Não foi possível ler a requisição.'],
  cutShort: [
    'The connection closed before the body was read.',
    'A conexão foi fechada antes de o corpo ser lido.',
  ],
  tooMany: ['Too many webhooks are arriving at once.', 'Há webhooks demais chegando ao mesmo tempo.'],
  notStored: [
    'The event could not be stored. Send it again.',
    'Não foi possível guardar o evento. Envie de novo.',
  ],
});
