import { once } from 'node:events';
import { Redis, type RedisOptions } from 'ioredis';
import type { Log } from './log.ts';
import type { Settings } from './settings.ts';
import { SECOND, within } from './time.ts';

/** Workers wait for Redis to return; everything else must learn at once that it is gone. */
const MODES = {
  'fail-fast': { enableOfflineQueue: false, maxRetriesPerRequest: 0, commandTimeout: 5 * SECOND },
  patient: { maxRetriesPerRequest: null },
} satisfies Record<string, RedisOptions>;

export function openRedis(settings: Settings['redis'], log: Log, mode: keyof typeof MODES): Redis {
  const redis = new Redis(settings.url, {
    ...MODES[mode],
    ...(settings.url.startsWith('rediss:') && { tls: { rejectUnauthorized: settings.verifyTls } }),
    retryStrategy: (attempt) => Math.min(attempt * 100, SECOND),
    disconnectTimeout: 100,
  });
  // Every queue and worker on this connection listens to it.
  redis.setMaxListeners(100);

  let reported = false;
  redis.on('error', (err) => {
    if (!reported) log.warn({ err }, 'Redis is unreachable');
    reported = true;
  });
  redis.on('ready', () => {
    if (reported) log.info('Redis is back');
    reported = false;
  });
  return redis;
}

/** A fail-fast connection, after a short wait for it to be ready. With Redis down it is given all the same. */
export async function connectRedis(settings: Settings['redis'], log: Log): Promise<Redis> {
  const redis = openRedis(settings, log, 'fail-fast');
  await Promise.allSettled([within(2 * SECOND, once(redis, 'ready'))]);
  return redis;
}
