import { pendingMigrations } from '../../platform/migrate.ts';
import { msBetween, within } from '../../platform/time.ts';
import { readWatchdog } from '../../watchdog/silences.ts';
import { type Check, fail, ok, PATIENCE, type Probes, warn } from './check.ts';

// INFO, because hosted Redis often forbids CONFIG.
async function redisInfo({ redis }: Probes, field: string): Promise<string | undefined> {
  return new RegExp(`^${field}:(.*?)\r?$`, 'm').exec(await redis.info())?.[1];
}

export const storeChecks: Record<string, Check> = {
  async Postgres({ db }) {
    const pending = await within(PATIENCE, pendingMigrations(db));
    return pending.length === 0
      ? ok('the schema is up to date')
      : fail(`lacks ${pending.join(', ')}; run vigia migrate`);
  },

  async Redis(probes) {
    if (probes.redis.status !== 'ready') return fail('is unreachable, or refuses the password in REDIS_URL');
    return ok(`version ${await redisInfo(probes, 'redis_version')}`);
  },

  async 'Redis eviction'(probes) {
    if (probes.redis.status !== 'ready') return undefined;
    const policy = await redisInfo(probes, 'maxmemory_policy');
    return policy === 'noeviction'
      ? ok(policy)
      : fail(`maxmemory-policy is ${policy}, which may drop a spooled webhook; set noeviction`);
  },

  async 'Redis persistence'(probes) {
    if (probes.redis.status !== 'ready') return undefined;
    if ((await redisInfo(probes, 'aof_enabled')) === '1') return ok('appendonly is on');
    return warn('appendonly is off, so a restart of Redis while Postgres is down loses spooled webhooks');
  },

  async Scheduler({ db, settings }) {
    const [read] = await Promise.allSettled([within(PATIENCE, readWatchdog(db))]);
    if (read.status === 'rejected') return undefined;
    if (!read.value) return warn('has never run; start a worker with the scheduler role');
    const { lastRunAt } = read.value;
    const isLate = msBetween(lastRunAt, new Date()) > 2 * settings.watchdog.interval;
    return (isLate ? warn : ok)(`the watchdog last ran at ${lastRunAt.toISOString()}`);
  },
};
