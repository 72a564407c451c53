import { message } from './message.ts';

export const PIED = {
  noAnswer: message('PIED gave no answer ({reason:message})', 'a PIED não respondeu ({reason})'),
  rateLimited: message(
    'PIED answered HTTP 429 (rate limit)',
    'a PIED respondeu HTTP 429 (limite de chamadas)',
  ),
  throttled: message('PIED answered HTTP 429 ({limit:word})', 'a PIED respondeu HTTP 429 ({limit})'),
  wrongSetting: message(
    'PIED answered HTTP {status:number}: check {setting:word}',
    'a PIED respondeu HTTP {status}: verifique {setting}',
  ),
  failed: message('PIED answered HTTP {status:number}', 'a PIED respondeu HTTP {status}'),
  unreadable: message('PIED answered 200, but {problem:message}', 'a PIED respondeu 200, mas {problem}'),
  noList: message(
    'PIED answered 200 with an error, or with no list of orders',
    'a PIED respondeu 200 com um erro, ou sem uma lista de pedidos',
  ),
  behind: message("PIED's API is behind its webhook", 'a API da PIED está atrasada em relação ao webhook'),
  notListed: message('PIED did not list it by its code', 'a PIED não o listou pelo código'),
  listsTooFew: message(
    'PIED counts {total:number} changed orders and lists only {seen:number}',
    'a PIED conta {total} pedidos alterados e lista só {seen}',
  ),
};

export const ERP = {
  noMappedObject: message(
    'ERP_MAPPING_FILE gave no object for this order',
    'ERP_MAPPING_FILE não gerou um objeto para este pedido',
  ),
  mappingFailed: message('ERP_MAPPING_FILE failed: {words}', 'ERP_MAPPING_FILE falhou: {words}'),
  lookupGavePage: message(
    'the lookup answered with a web page',
    'a consulta respondeu com uma página da web',
  ),
  lookupUnanswered: message(
    'the lookup gave no answer ({reason:message})',
    'a consulta ficou sem resposta ({reason})',
  ),
  lookupFailed: message('the lookup failed: {problem:message}', 'a consulta falhou: {problem}'),
  controlUnanswered: message(
    'the lookup found it, and then for an unknown code {problem:message}',
    'a consulta o encontrou, e depois, para um código inexistente, {problem}',
  ),
  findsAnything: message(
    'the lookup finds order {code:word}, which does not exist',
    'a consulta encontra o pedido {code}, que não existe',
  ),
};

export const CONNECTOR = {
  notPrepared: message(
    'The connector could not prepare it: {problem:message}',
    'O conector não conseguiu prepará-lo: {problem}',
  ),
  failedOnAnswer: message(
    'The connector failed on the answer: {problem:message}. HTTP {answer}',
    'O conector falhou ao ler a resposta: {problem}. HTTP {answer}',
  ),
  notStarted: message(
    'it did not start in 15 seconds; its default export must not wait for call()',
    'ele não iniciou em 15 segundos; a função que ele exporta não pode esperar por call()',
  ),
  noFunction: message('its default export is not a function', 'o que ele exporta não é uma função'),
  noConnector: message(
    'it gave no connector ({problem:message})',
    'ele não devolveu um conector ({problem})',
  ),
  senseless: message(
    'its result makes no sense ({problem:message})',
    'o resultado dele não faz sentido ({problem})',
  ),
  threwNoError: message('it threw something that is not an Error', 'ele lançou algo que não é um erro'),
  wrongRequest: message(
    'call() got a wrong request ({problem:message})',
    'call() recebeu uma requisição errada ({problem})',
  ),
  erpUnanswered: message('the ERP gave no answer ({reason:message})', 'o ERP não respondeu ({reason})'),
  hung: message('it hung for longer than ERP_TIMEOUT', 'ele travou por mais tempo que ERP_TIMEOUT'),
  tooManyCalls: message('it made over {limit:number} calls', 'ele fez mais de {limit} chamadas'),
  givenUp: message('Vigia has given up on this run', 'o Vigia desistiu desta execução'),
  callFailed: message('Vigia could not make the call', 'o Vigia não conseguiu fazer a chamada'),
  stopping: message('Vigia is stopping', 'o Vigia está parando'),
  blocked: message('its thread was blocked, and was restarted', 'ele ficou bloqueado, e foi reiniciado'),
  crashed: message('its thread failed ({words})', 'ele caiu ({words})'),
  exited: message('its thread exited with code {code:number}', 'ele terminou com o código {code}'),
};
