import { messages } from '../../platform/message.ts';

/** Why a call to PIED gave no orders. */
export const PIED = messages('pied', {
  noAnswer: ['PIED gave no answer ({reason})', 'a PIED não respondeu ({reason})'],
  rateLimited: ['PIED answered HTTP 429 (rate limit)', 'a PIED respondeu HTTP 429 (limite de chamadas)'],
  throttled: ['PIED answered HTTP 429 ({limit})', 'a PIED respondeu HTTP 429 ({limit})'],
  wrongSetting: [
    'PIED answered HTTP {status}: check {setting}',
    'a PIED respondeu HTTP {status}: verifique {setting}',
  ],
  failed: ['PIED answered HTTP {status}', 'a PIED respondeu HTTP {status}'],
  unreadable: ['PIED answered 200, but {problem}', 'a PIED respondeu 200, mas {problem}'],
  noList: [
    'PIED answered 200 with an error, or with no list of orders',
    'a PIED respondeu 200 com um erro, ou sem uma lista de pedidos',
  ],
});

/** What is wrong with one field of an event. */
export const PIED_FIELD = messages('pied-field', {
  missing: ['is missing', 'está faltando'],
  notObject: ['it is not a JSON object', 'não é um objeto JSON'],
  notScalar: ['must be text or a number', 'deve ser um texto ou um número'],
  notNumber: ['must be a number', 'deve ser um número'],
  outOfRange: ['is out of range', 'está fora da faixa aceita'],
  noCode: ['the order has no code', 'o pedido não tem código'],
  notCode: ['must be 1 to 64 printable characters', 'deve ter de 1 a 64 caracteres visíveis'],
});
