import type { Context } from '../../platform/context.ts';
import { postgresProblem } from '../../platform/db/database.ts';
import { inEnglish } from '../../platform/message.ts';
import { redisProblem } from '../../platform/redis.ts';
import { SECOND } from '../../platform/time.ts';

type StoreStates = Record<'postgres' | 'redis', { writable: boolean; problem: string | null }>;

/** Whether each store takes a write. It changes nothing. */
export async function checkStores({ db, redis }: Pick<Context, 'db' | 'redis'>): Promise<StoreStates> {
  const [ofPostgres, ofRedis] = await Promise.all([
    postgresProblem(db, 3 * SECOND),
    redisProblem(redis, SECOND),
  ]);
  return {
    postgres: { writable: !ofPostgres, problem: ofPostgres ? inEnglish(ofPostgres) : null },
    redis: { writable: !ofRedis, problem: ofRedis ? inEnglish(ofRedis) : null },
  };
}
