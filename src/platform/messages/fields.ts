import { message } from './message.ts';

/** What is wrong with one field of a request, an event or a connector's result. */
export const FIELD = {
  unknown: message('unknown field', 'campo desconhecido'),
  missing: message('is missing', 'está faltando'),
  required: message('is required', 'é obrigatório'),
  noReason: message('say why', 'diga por quê'),
  notObject: message('it is not a JSON object', 'não é um objeto JSON'),
  notScalar: message('must be text or a number', 'deve ser um texto ou um número'),
  notNumber: message('must be a number', 'deve ser um número'),
  outOfRange: message('is out of range', 'está fora da faixa aceita'),
  noCode: message('the order has no code', 'o pedido não tem código'),
  notCode: message('must be 1 to 64 printable characters', 'deve ter de 1 a 64 caracteres visíveis'),
  hasControls: message('must hold no control characters', 'não pode ter caracteres de controle'),
  notDate: message('must be a date such as 2026-09-18', 'deve ser uma data como 2026-09-18'),
  beforeFrom: message('must not be before from', 'não pode ser antes da data inicial'),
  notTaxId: message('must be a CPF or a CNPJ', 'deve ser um CPF ou um CNPJ'),
  notRequestId: message(
    'must be {prefix:word} and 18 letters or digits',
    'deve ser {prefix} seguido de 18 letras ou dígitos',
  ),
  tooManySales: message('too many sales', 'há vendas demais'),
  notFunction: message('must be a function', 'deve ser uma função'),
  notHeaderName: message('is no header name', 'não é um nome de cabeçalho'),
  notHeaderValue: message('cannot go in a header', 'não pode ir em um cabeçalho'),
  notMethod: message('is no HTTP method', 'não é um método HTTP'),
  notPrepared: message(
    'must be { request: { method, url, headers?, body? } } or { rejected: "why" }, with a body that is a string',
    'deve ser { request: { method, url, headers?, body? } } ou { rejected: "motivo" }, com um corpo que seja texto',
  ),
};

/** Zod's own words, as far as they end up stored. */
export const ZOD = {
  absent: message(
    'Invalid input: expected {expected:type}, received undefined',
    'está faltando, e deve ser {expected}',
  ),
  wrongType: message(
    'Invalid input: expected {expected:type}, received {received:type}',
    'deve ser {expected}, e veio {received}',
  ),
  wrongOption: message('Invalid option: expected one of {options}', 'deve ser um destes: {options}'),
  wrongKind: message('Invalid discriminator value. Expected {options}', 'deve ser um destes: {options}'),
  wrongPattern: message('Invalid string: must match pattern {pattern}', 'deve seguir o padrão {pattern}'),
  tooSmall: message('Too small: expected {type:type} to be {bound:word}', 'deve ser {type} {bound}'),
  tooBig: message('Too big: expected {type:type} to be {bound:word}', 'deve ser {type} {bound}'),
  wrongUrl: message('Invalid URL', 'não é uma URL'),
  wrongKey: message('Invalid key in record', 'tem um nome inválido'),
  wrong: message('Invalid input', 'valor inválido'),
};

export const ZOD_TYPE = {
  string: message('string', 'um texto'),
  number: message('number', 'um número'),
  int: message('int', 'um número inteiro'),
  boolean: message('boolean', 'verdadeiro ou falso'),
  object: message('object', 'um objeto'),
  record: message('record', 'um objeto'),
  array: message('array', 'uma lista'),
  function: message('function', 'uma função'),
  null: message('null', 'um valor nulo'),
  nan: message('NaN', 'algo que não é número'),
  infinity: message('Infinity', 'um número infinito'),
};
