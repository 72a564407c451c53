import { setMaxListeners } from 'node:events';
import type { Redis } from 'ioredis';
import { addNudges, type Nudge, openQueues, type Queues } from '../../queues/producer.ts';
import { type Database, openDatabase } from './database.ts';
import type { Log } from './log.ts';
import { type Http, openHttp } from './outbound.ts';
import { connectRedis } from './redis.ts';
import type { Settings } from './settings.ts';
import { describeError } from './text.ts';
import { SECOND, within } from './time.ts';

/** One process's connections to the world. */
export interface Context {
  settings: Settings;
  log: Log;
  db: Database;
  redis: Redis;
  queues: Queues;
  http: Http;
  /** The only source of business time. SQL never reads the server's clock. */
  now: () => Date;
  /** Adds jobs without waiting and without failing: the sweep makes up for one that is lost. */
  nudge: (nudges: readonly Nudge[]) => void;
  /** Aborted once the process is stopping, after which no new outside call starts. */
  stopping: AbortController;
  close: () => Promise<void>;
}

export interface ContextOptions {
  log: Log;
  poolSize: number;
  now?: () => Date;
}

/** Succeeds with either store down. */
export async function openContext(settings: Settings, options: ContextOptions): Promise<Context> {
  const { log, poolSize, now = () => new Date() } = options;
  const db = openDatabase(settings.database, log, { size: settings.database.poolSize ?? poolSize });
  const redis = await connectRedis(settings.redis, log);
  const queues = openQueues(redis);
  const http = openHttp();
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const adding = new Set<Promise<unknown>>();

  function nudge(nudges: readonly Nudge[]): void {
    if (nudges.length === 0) return;
    const added: Promise<unknown> = addNudges(queues, nudges, now())
      .catch((error) => log.debug({ reason: describeError(error) }, 'left a job to the sweep'))
      .finally(() => adding.delete(added));
    adding.add(added);
  }

  async function close(): Promise<void> {
    stopping.abort();
    // Either store may be frozen, and closing must still end.
    await Promise.allSettled([within(SECOND, Promise.all([...adding, db.destroy(), http.close()]))]);
    redis.disconnect();
  }

  return { settings, log, db, redis, queues, http, now, nudge, stopping, close };
}
