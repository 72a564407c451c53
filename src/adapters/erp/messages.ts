import { messages } from '../../platform/message.ts';

export const ERP = messages('erp', {
  noMappedObject: [
    'ERP_MAPPING_FILE gave no object for this order',
    'ERP_MAPPING_FILE não gerou um objeto para este pedido',
  ],
  mappingFailed: ['ERP_MAPPING_FILE failed: {words}', 'ERP_MAPPING_FILE falhou: {words}'],
  lookupGavePage: ['the lookup answered with a web page', 'a consulta respondeu com uma página da web'],
  lookupUnanswered: ['the lookup gave no answer ({reason})', 'a consulta ficou sem resposta ({reason})'],
  lookupFailed: ['the lookup failed: {problem}', 'a consulta falhou: {problem}'],
});

export const CONNECTOR = messages('connector', {
  notPrepared: [
    'The connector could not prepare it: {problem}',
    'O conector não conseguiu prepará-lo: {problem}',
  ],
  failedOnAnswer: [
    'The connector failed on the answer: {problem}. HTTP {answer}',
    'O conector falhou ao ler a resposta: {problem}. HTTP {answer}',
  ],
  notStarted: [
    'it did not start in 15 seconds; its default export must not wait for call(), store or lock()',
    'ele não iniciou em 15 segundos; a função que ele exporta não pode esperar por call(), store ou lock()',
  ],
  noFunction: ['its default export is not a function', 'o que ele exporta não é uma função'],
  noConnector: ['it gave no connector ({problem})', 'ele não devolveu um conector ({problem})'],
  senseless: ['its result makes no sense ({problem})', 'o resultado dele não faz sentido ({problem})'],
  threwNoError: ['it threw something that is not an Error', 'ele lançou algo que não é um erro'],
  wrongRequest: [
    'call() got a wrong request ({problem})',
    'call() recebeu uma requisição errada ({problem})',
  ],
  erpUnanswered: ['the ERP gave no answer ({reason})', 'o ERP não respondeu ({reason})'],
  hung: ['it hung for longer than ERP_TIMEOUT', 'ele travou por mais tempo que ERP_TIMEOUT'],
  tooManyCalls: ['it made over {limit} calls', 'ele fez mais de {limit} chamadas'],
  givenUp: ['Vigia has given up on this run', 'o Vigia desistiu desta execução'],
  callFailed: ['Vigia could not make the call', 'o Vigia não conseguiu fazer a chamada'],
  wrongArgument: [
    'store or lock() got a wrong argument ({problem})',
    'store ou lock() recebeu um argumento errado ({problem})',
  ],
  notName: ['must be 1 to 200 printable characters', 'deve ter de 1 a 200 caracteres imprimíveis'],
  notValue: ['must be a string of at most 16,000 characters', 'deve ser um texto de até 16.000 caracteres'],
  toolFailed: ['store or lock() failed: {problem}', 'store ou lock() falhou: {problem}'],
  lockBusy: ['the lock did not come free in time', 'a trava não foi liberada a tempo'],
  lockLost: ['this run has lost its lock', 'esta execução perdeu a sua trava'],
  lockInsideItself: [
    'lock() was called inside a lock of the same name',
    'lock() foi chamado dentro de uma trava com o mesmo nome',
  ],
  stopping: ['Vigia is stopping', 'o Vigia está parando'],
  blocked: ['its thread was blocked, and was restarted', 'ele ficou bloqueado, e foi reiniciado'],
  crashed: ['its thread failed ({words})', 'ele caiu ({words})'],
  exited: ['its thread exited with code {code}', 'ele terminou com o código {code}'],
  notFunction: ['must be a function', 'deve ser uma função'],
  notHeaderName: ['is no header name', 'não é um nome de cabeçalho'],
  notHeaderValue: ['cannot go in a header', 'não pode ir em um cabeçalho'],
  notMethod: ['is no HTTP method', 'não é um método HTTP'],
  resultNotPrepared: [
    'must be { request: { method, url, headers?, body? } } or { rejected: "why" }, with a body that is a string',
    'deve ser { request: { method, url, headers?, body? } } ou { rejected: "motivo" }, com um corpo que seja texto',
  ],
});
