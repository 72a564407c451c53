import { message } from './message.ts';

/** What came of a call to any outside system. */
export const CALL = {
  quoted: message('“{words}”', '“{words}”'),
  noSaleInIt: message(
    'HTTP {status:number} with no sale in it',
    'HTTP {status}, sem nenhuma venda na resposta',
  ),
  answered: message('HTTP {status:number} {words}', 'HTTP {status} {words}'),
  answeredWithCode: message('HTTP {status:number}, code {codes}', 'HTTP {status}, código {codes}'),
  answeredUnreadably: message('HTTP 200, but {problem:message}', 'HTTP 200, mas {problem}'),
  noAnswer: message('no answer in time', 'sem resposta a tempo'),
  noConnection: message('could not connect in time', 'não foi possível conectar a tempo'),
  tooLate: message('too late to send', 'tarde demais para enviar'),
  tooLarge: message(
    'the answer is larger than {size:number} {unit:word}',
    'a resposta tem mais de {size} {unit}',
  ),
  timedOut: message('no answer in {ms:number} ms', 'sem resposta em {ms} ms'),
  html: message('it is an HTML page, not JSON', 'é uma página HTML, e não JSON'),
  notJson: message('it is not valid JSON', 'não é um JSON válido'),
  noStartTls: message(
    'the mail server refused STARTTLS ({words}), so nothing was sent. Use smtps://, or add ?requireTLS=false to ALERT_SMTP_URL to send unencrypted',
    'o servidor de e-mail recusou o STARTTLS ({words}), então nada foi enviado. Use smtps://, ou acrescente ?requireTLS=false a ALERT_SMTP_URL para enviar sem criptografia',
  ),
  notUtf8: message(
    'it is not UTF-8, and its Content-Type declares no other character set',
    'não está em UTF-8, e o cabeçalho não declara outra codificação',
  ),
  tooDeep: message(
    'it is nested more than {levels:number} levels deep',
    'tem mais de {levels} níveis de profundidade',
  ),
};

/** What goes wrong with Vigia's own stores and queues. */
export const FLEET = {
  postgresSilent: message('Postgres stopped answering', 'o Postgres parou de responder'),
  postgresRefused: message('Postgres refused it ({problem:message})', 'o Postgres o recusou ({problem})'),
  beingRestored: message(
    'The database is being restored, or its restore did not finish',
    'O banco de dados está sendo restaurado, ou a restauração não terminou',
  ),
  redisClosed: message('the connection is closed', 'a conexão está fechada'),
  redisHungUp: message(
    'it closed the connection at once, as it does with its max number of clients reached',
    'ele fechou a conexão na hora, como faz quando atinge o número máximo de clientes',
  ),
};

/** Why a webhook was refused. */
export const WEBHOOK = {
  tooLarge: message(
    'The body is larger than the limit of {limit:number} bytes.',
    'O conteúdo enviado passa do limite de {limit} bytes.',
  ),
  unreadable: message('The request could not be read.', 'Não foi possível ler a requisição.'),
  cutShort: message(
    'The connection closed before the body was read.',
    'A conexão foi fechada antes de o corpo ser lido.',
  ),
  tooMany: message('Too many webhooks are arriving at once.', 'Há webhooks demais chegando ao mesmo tempo.'),
  notStored: message(
    'The event could not be stored. Send it again.',
    'Não foi possível guardar o evento. Envie de novo.',
  ),
};

/** The words of Node and of libraries, for a connection that fails. Any others are shown as they came. */
export const NETWORK = {
  refused: message('connect ECONNREFUSED {address:word}', 'conexão recusada por {address} (ECONNREFUSED)'),
  allRefused: message('ECONNREFUSED', 'conexão recusada (ECONNREFUSED)'),
  timedOut: message(
    'connect ETIMEDOUT {address:word}',
    '{address} não aceitou a conexão a tempo (ETIMEDOUT)',
  ),
  noHost: message('connect EHOSTUNREACH {address:word}', 'não há rota até {address} (EHOSTUNREACH)'),
  noNetwork: message('connect ENETUNREACH {address}', 'a rede não alcança {address} (ENETUNREACH)'),
  unknownName: message(
    'getaddrinfo ENOTFOUND {host:word}',
    'o endereço {host} não existe no DNS (ENOTFOUND)',
  ),
  noDns: message('getaddrinfo EAI_AGAIN {host:word}', 'o DNS não respondeu sobre {host} (EAI_AGAIN)'),
  resetOnRead: message('read ECONNRESET', 'o outro lado derrubou a conexão (ECONNRESET)'),
  resetOnWrite: message('write ECONNRESET', 'o outro lado derrubou a conexão no envio (ECONNRESET)'),
  brokenPipe: message('write EPIPE', 'o outro lado fechou a conexão no envio (EPIPE)'),
  closed: message('other side closed', 'o outro lado fechou a conexão'),
  connectTimeout: message('Connect Timeout Error{more}', 'não foi possível conectar a tempo{more}'),
  headersTimeout: message('Headers Timeout Error', 'a resposta não começou a tempo'),
  bodyTimeout: message('Body Timeout Error', 'a resposta não terminou a tempo'),
  expired: message('certificate has expired', 'o certificado venceu'),
  selfSigned: message('self-signed certificate', 'o certificado é autoassinado'),
  unverified: message('unable to verify the first certificate', 'não foi possível verificar o certificado'),
  sftpLogin: message('All configured authentication methods failed', 'o servidor SFTP recusou o login'),
  sftpTimeout: message('Timed out while waiting for handshake', 'o servidor SFTP não respondeu a tempo'),
  postgresEnded: message('Connection terminated unexpectedly', 'a conexão com o Postgres caiu'),
  redisEnded: message('Connection is closed.', 'A conexão com o Redis está fechada.'),
  redisTimeout: message('Command timed out', 'o Redis não respondeu a tempo'),
};
