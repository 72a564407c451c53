import type { Message } from './message.ts';
import { inEnglish, messages } from './message.ts';
import { describeError } from './text.ts';

/** An error whose cause is a message, so that it can be stored and shown in either language. */
export class Failure extends Error {
  readonly said: Message;

  constructor(said: Message) {
    super(inEnglish(said));
    this.said = said;
  }
}

/** What goes wrong with Vigia's own stores. */
export const STORE = messages('store', {
  timedOut: ['no answer in {ms} ms', 'sem resposta em {ms} ms'],
  postgresSilent: ['Postgres stopped answering', 'o Postgres parou de responder'],
  postgresRefused: ['Postgres refused it ({problem})', 'o Postgres o recusou ({problem})'],
  beingRestored: [
    'The database is being restored, or its restore did not finish',
    'O banco de dados está sendo restaurado, ou a restauração não terminou',
  ],
  catchingUp: [
    'The database has gone back or moved, and Vigia is checking it against its journal in Redis. Try again. If this lasts, the log has the cause.',
    'O banco de dados voltou no tempo ou foi movido, e o Vigia o está conferindo com o diário no Redis. Tente de novo. Se isso continuar, a causa está no log.',
  ],
  redisClosed: ['the connection is closed', 'a conexão está fechada'],
  redisCluster: [
    'REDIS_URL names a Redis in cluster mode, on which Vigia cannot run. Use a Redis with cluster mode turned off',
    'REDIS_URL aponta para um Redis em modo cluster, no qual o Vigia não funciona. Use um Redis com o modo cluster desligado',
  ],
  redisSentinel: [
    'REDIS_URL names a Redis Sentinel, which holds no data. Use an address that always leads to the primary',
    'REDIS_URL aponta para um Redis Sentinel, que não guarda dados. Use um endereço que sempre leve ao primário',
  ],
  redisTaken: [
    'This Redis database belongs to another deployment, whose Postgres is {owner}. Give this one a Redis of its own in REDIS_URL. Only if this Postgres replaces that one: stop every process that uses that one, delete the Redis key vigia:owner, and start again',
    'Este banco do Redis pertence a outra instalação, cujo Postgres é {owner}. Dê a esta um Redis próprio em REDIS_URL. Só se este Postgres substitui aquele: pare todos os processos que usam aquele, apague a chave vigia:owner do Redis e inicie de novo',
  ],
  ownerMayRun: [
    'Another copy of this database, {owner}, was using this Redis moments ago. If that one has stopped, this one takes over within a minute. If it is another deployment, give this one a Redis of its own in REDIS_URL',
    'Outra cópia deste banco de dados, {owner}, usava este Redis há instantes. Se ela parou, esta assume em até um minuto. Se é outra instalação, dê a esta um Redis próprio em REDIS_URL',
  ],
  ownerUnknown: [
    'Vigia has not yet seen both stores answer, so it cannot tell whether this Redis is its own',
    'O Vigia ainda não teve resposta do Postgres e do Redis, e por isso não sabe se este Redis é o seu',
  ],
  redisHungUp: [
    'it closed the connection at once, as it does with its max number of clients reached',
    'ele fechou a conexão na hora, como faz quando atinge o número máximo de clientes',
  ],
});

/** A connection that fails. In English these are the library's own words. */
const NETWORK = messages('network', {
  ECONNREFUSED: ['{words}', 'conexão recusada por {address} (ECONNREFUSED)'],
  ETIMEDOUT: ['{words}', '{address} não aceitou a conexão a tempo (ETIMEDOUT)'],
  EHOSTUNREACH: ['{words}', 'não há rota até {address} (EHOSTUNREACH)'],
  ENETUNREACH: ['{words}', 'a rede não alcança {address} (ENETUNREACH)'],
  ENOTFOUND: ['{words}', 'o endereço {address} não existe no DNS (ENOTFOUND)'],
  EAI_AGAIN: ['{words}', 'o DNS não respondeu sobre {address} (EAI_AGAIN)'],
  ECONNRESET: ['{words}', 'o outro lado derrubou a conexão (ECONNRESET)'],
  EPIPE: ['{words}', 'o outro lado fechou a conexão no envio (EPIPE)'],
  UND_ERR_SOCKET: ['{words}', 'o outro lado fechou a conexão'],
  UND_ERR_CONNECT_TIMEOUT: ['{words}', 'não foi possível conectar a tempo'],
  UND_ERR_HEADERS_TIMEOUT: ['{words}', 'a resposta não começou a tempo'],
  UND_ERR_BODY_TIMEOUT: ['{words}', 'a resposta não terminou a tempo'],
  CERT_HAS_EXPIRED: ['{words}', 'o certificado venceu'],
  DEPTH_ZERO_SELF_SIGNED_CERT: ['{words}', 'o certificado é autoassinado'],
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: ['{words}', 'não foi possível verificar o certificado'],
  sftpLogin: ['{words}', 'o servidor SFTP recusou o login'],
  sftpTimeout: ['{words}', 'o servidor SFTP não respondeu a tempo'],
  postgresEnded: ['{words}', 'a conexão com o Postgres caiu'],
  redisEnded: ['{words}', 'A conexão com o Redis está fechada.'],
  redisTimeout: ['{words}', 'o Redis não respondeu a tempo'],
});

// ssh2, pg and ioredis give these errors no code.
const WITHOUT_CODE = new Map<string, keyof typeof NETWORK>([
  ['All configured authentication methods failed', 'sftpLogin'],
  ['Timed out while waiting for handshake', 'sftpTimeout'],
  ['Connection terminated unexpectedly', 'postgresEnded'],
  ['Connection is closed.', 'redisEnded'],
  ['Command timed out', 'redisTimeout'],
]);

/** Why something failed, to be stored. An error that Vigia has no message for keeps its own words. */
export function messageOf(error: unknown): Message {
  if (error instanceof Failure) return error.said;
  const words = describeError(error);
  // Where a name has several addresses, Node reports the failure of each.
  const first: unknown = error instanceof AggregateError ? error.errors[0] : error;
  const {
    code = WITHOUT_CODE.get(words),
    hostname,
    address = hostname,
    port,
  } = Object(first) as Record<string, string | undefined>;
  if (!code || !Object.hasOwn(NETWORK, code)) return words;
  return NETWORK[code as keyof typeof NETWORK]({ words, address: [address, port].filter(Boolean).join(':') });
}
