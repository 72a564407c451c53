import { messages } from '../platform/message.ts';

export const PAYMENT = messages('payment', {
  notAsRequested: [
    '{sale}, for another amount or request id',
    '{sale}, de outro valor ou de outra requisição',
  ],
  anothersSale: [
    "the acquirer listed another request's sale",
    'o adquirente listou a venda de outra requisição',
  ],
  askedEarly: [
    'asked while its call was still out',
    'consultado enquanto a chamada ainda aguardava resposta',
  ],
  workerLost: ['its worker did not report back', 'o processo que fez a chamada não deu retorno'],
  cardGone: [
    'the database went back, and lost its card',
    'o banco de dados voltou no tempo, e perdeu o cartão',
  ],
  codeGone: ['its security code is gone', 'o código de segurança não está mais guardado'],
  codeUnreadable: ['its security code is unreadable', 'o código de segurança está ilegível'],
  wrongCardKey: [
    'this worker cannot read security codes; check CARD_DATA_KEY',
    'este processo não consegue ler códigos de segurança; verifique CARD_DATA_KEY',
  ],
  refund: ['refund {number}', 'estorno {number}'],
  stuck: ['payment {id}: {problem}', 'pagamento {id}: {problem}'],
  locked: ['it is locked', 'ele está bloqueado'],
  noShopUrl: ['SHOP_WEBHOOK_URL is not set', 'SHOP_WEBHOOK_URL não está definido'],
});

/** Why the acquirer's file was not fetched, or not read. */
export const DAILY_FILE = messages('daily-file', {
  anotherDay: ["the URL gave another day's file", 'a URL trouxe o arquivo de outro dia'],
  otherDays: ['the server has only the files of other days', 'o servidor só tem os arquivos de outros dias'],
  absent: ['the server has no such file', 'o servidor não tem esse arquivo'],
  redirectedAway: [
    'the URL leads to {place}, and Vigia follows no redirect to another host or from HTTPS to HTTP',
    'a URL leva a {place}, e o Vigia não segue redirecionamento para outro servidor nem de HTTPS para HTTP',
  ],
  endlessRedirects: ['the URL redirects more than {limit} times', 'a URL redireciona mais de {limit} vezes'],
  hungUp: ['the SFTP server closed the connection', 'o servidor SFTP fechou a conexão'],
  unknownKey: [
    'STATEMENT_HOST_KEY names no key of the SFTP server, which showed {key}',
    'STATEMENT_HOST_KEY não tem nenhuma chave do servidor SFTP, que apresentou {key}',
  ],
  tooLarge: ['The file is larger than the limit of {mib} MiB.', 'O arquivo passa do limite de {mib} MiB.'],
  neverRead: [
    "No worker could finish reading the file. The scheduler's log has the cause.",
    'Nenhum processo conseguiu terminar de ler o arquivo. O log do scheduler tem a causa.',
  ],
});
