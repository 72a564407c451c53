import { once } from 'node:events';
import { Redis } from 'ioredis';
import type { Settings } from './config/settings.ts';
import { Failure, messageOf, STORE } from './failure.ts';
import type { Log } from './log.ts';
import type { Message } from './message.ts';
import { inEnglish } from './message.ts';
import { describeError } from './text.ts';
import { SECOND, within } from './time.ts';

// Apart from the journal, Vigia keeps within 25 MB of Redis. The spool, each queue's waiting jobs and its finished ones
// all have a limit for that reason, and work that does not fit waits in Postgres.

/** A connection that fails at once while Redis is away, and makes itself anew. */
export type Connection = Redis & {
  /** Why it is not connected, if it is not. */
  lastProblem?: Message | undefined;
  /** Why it may be another deployment's. Meanwhile the process takes no jobs, and uses neither the journal nor a connector's store. */
  doubt?: Message | undefined;
};

/** In doubt, what only the owner may do fails as it would with Redis down. */
export function requireOwn({ doubt }: Connection): void {
  if (doubt) throw new Failure(doubt);
}

const PATIENCE = 5 * SECOND;

export function openRedis(settings: Settings['redis'], log: Log): Connection {
  const redis: Connection = new Redis(settings.url, {
    ...(settings.url.startsWith('rediss:') && { tls: { rejectUnauthorized: settings.verifyTls } }),
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    commandTimeout: PATIENCE,
    connectTimeout: PATIENCE,
    // After a failover, an open connection goes silent or stays on the demoted replica. A new one finds the primary.
    socketTimeout: PATIENCE,
    reconnectOnError: ({ message }) => /READONLY|UNBLOCKED/.test(message),
    // That check is INFO, which an ACL may refuse.
    enableReadyCheck: false,
    retryStrategy: (attempt) => Math.min(attempt * 100, SECOND),
    disconnectTimeout: 100,
  });
  // Every queue and worker on this connection listens to it.
  redis.setMaxListeners(100);

  const reported = new Set<string>();
  let isGreeting = false;

  function report(problem: Message): void {
    redis.lastProblem = problem;
    const reason = inEnglish(problem);
    if (!reported.has(reason)) log.warn({ reason }, 'Redis is unreachable');
    reported.add(reason);
  }

  redis.on('connect', () => {
    isGreeting = true;
  });
  redis.on('error', (error: NodeJS.ErrnoException) => {
    if (isGreeting && (error.code === 'EPIPE' || error.code === 'ECONNRESET')) return;
    isGreeting = false;
    report(messageOf(error));
  });
  // Redis says why and hangs up, and the client never reads it.
  redis.on('close', () => {
    if (isGreeting && !isClosedByUs(redis)) report(STORE.redisHungUp());
    isGreeting = false;
  });
  redis.on('ready', () => {
    isGreeting = false;
    if (reported.size > 0) log.info('Redis is back');
    reported.clear();
    redis.lastProblem = undefined;
  });
  return redis;
}

/** The same, after a short wait for it to be ready. With Redis down it is given all the same. */
export async function connectRedis(settings: Settings['redis'], log: Log): Promise<Connection> {
  const redis = openRedis(settings, log);
  await Promise.allSettled([within(2 * SECOND, once(redis, 'ready'))]);
  return redis;
}

// A script, as each of BullMQ's steps is. It overwrites a key that never exists, so nothing changes.
const PROBE = "return redis.call('SET', KEYS[1], '', 'XX')";

/** Why Redis takes no write, or nothing if it does. */
export async function redisProblem(redis: Connection, waitMs = PATIENCE): Promise<Message | undefined> {
  if (redis.status !== 'ready') return redis.lastProblem ?? STORE.redisClosed();
  return within(waitMs, redis.eval(PROBE, 1, 'vigia:probe')).then(() => undefined, messageOf);
}

/** Names a kind of Redis that can never serve. A replica is not one, since a failover may promote it. */
export async function unsupportedRedis(redis: Redis): Promise<Message | undefined> {
  // Two keys that a cluster keeps apart, as it would a queue's. That shows one even where a proxy or an ACL hides INFO.
  const error = await redis.eval('return', 2, 'vigia:probe', 'vigia:owner').then(() => '', describeError);
  if (/CROSSSLOT|CLUSTERDOWN|MOVED/.test(error)) return STORE.redisCluster();
  // Valkey calls it `server_mode`.
  const isSentinel = error && (await redisInfo(redis, '(?:redis|server)_mode')) === 'sentinel';
  return isSentinel ? STORE.redisSentinel() : undefined;
}

function isClosedByUs(redis: Redis): boolean {
  return (redis as unknown as { manuallyClosing?: boolean }).manuallyClosing === true;
}

/** INFO, because hosted Redis often forbids CONFIG. Gives nothing where an ACL forbids that too. */
export async function redisInfo(redis: Redis, field: string): Promise<string | undefined> {
  return new RegExp(`^${field}:(.*?)\r?$`, 'm').exec(await redis.info().catch(() => ''))?.[1];
}
