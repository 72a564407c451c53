import { message } from './message.ts';

export const PAYMENT = {
  sales: message('{first:sale}; {rest:message}', '{first}; {rest}'),
  notAsRequested: message(
    '{sale:sale}, for another amount or request id',
    '{sale}, de outro valor ou de outra requisição',
  ),
  anothersSale: message(
    "the acquirer listed another request's sale",
    'o adquirente listou a venda de outra requisição',
  ),
  askedEarly: message(
    'asked while its call was still out',
    'consultado enquanto a chamada ainda aguardava resposta',
  ),
  workerLost: message('its worker did not report back', 'o processo que fez a chamada não deu retorno'),
  codeGone: message('its security code is gone', 'o código de segurança não está mais guardado'),
  codeUnreadable: message('its security code is unreadable', 'o código de segurança está ilegível'),
  wrongCardKey: message(
    'this worker cannot read security codes; check CARD_DATA_KEY',
    'este processo não consegue ler códigos de segurança; verifique CARD_DATA_KEY',
  ),
  refund: message('refund {number:number}', 'estorno {number}'),
  stuck: message('payment {id:word}: {problem:message}', 'pagamento {id}: {problem}'),
  locked: message('it is locked', 'ele está bloqueado'),
  noShopUrl: message('SHOP_WEBHOOK_URL is not set', 'SHOP_WEBHOOK_URL não está definido'),
};

/** How the acquirer showed one sale. */
export const SALE = {
  status: message('status {status:number}', 'status {status}'),
  statusWithAdvice: message(
    'status {status:number}, return code {code:word}, advice code {advice:word}',
    'status {status}, código de retorno {code}, código de orientação {advice}',
  ),
  statusWithCode: message(
    'status {status:number}, return code {code}',
    'status {status}, código de retorno {code}',
  ),
  onlyListed: message('listed', 'apenas listada'),
  tooOld: message('too old for a query', 'antiga demais para uma consulta'),
};

/** Why the acquirer's daily file was not fetched. */
export const DAILY_FILE = {
  anotherDay: message("the URL gave another day's file", 'a URL trouxe o arquivo de outro dia'),
  otherDays: message(
    'the server has only the files of other days',
    'o servidor só tem os arquivos de outros dias',
  ),
  absent: message('the server has no such file', 'o servidor não tem esse arquivo'),
  hungUp: message('the SFTP server closed the connection', 'o servidor SFTP fechou a conexão'),
  unknownKey: message(
    "the SFTP server's key is {key:word}, which STATEMENT_HOST_KEY does not name",
    'a chave do servidor SFTP é {key}, que não consta em STATEMENT_HOST_KEY',
  ),
};
