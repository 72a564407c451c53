import { readSigns } from '../../calls/rewinds.ts';
import { findOpenCase } from '../../cases/queries.ts';
import { readTroubles } from '../../cases/reconcile.ts';
import { wordsFor } from '../../cases/words.ts';
import { isWatchdogLate, readWatchdog } from '../../orders/watchdog/silences.ts';
import { postgresProblem } from '../../platform/db/database.ts';
import { readSchemaState, tooNew } from '../../platform/db/migrate.ts';
import { languageOf } from '../../platform/language.ts';
import { inEnglish } from '../../platform/message.ts';
import { redisProblem } from '../../platform/redis.ts';
import { within } from '../../platform/time.ts';
import { REWIND_KEY } from '../../recovery/case.ts';
import { cannotWork, describeProcess, liveProcesses } from '../../work/processes.ts';
import { neededRoles } from '../fleet/signs.ts';
import type { Stall } from '../fleet/stall-case.ts';
import { FLEET_STALLED } from '../fleet/stall-case.ts';
import { type Check, fail, ok, orNothing, PATIENCE, type Probes, warn } from './check.ts';

// INFO, because hosted Redis often forbids CONFIG. Gives nothing where an ACL forbids that too.
async function redisInfo({ redis }: Probes, field: string): Promise<string | undefined> {
  return new RegExp(`^${field}:(.*?)\r?$`, 'm').exec(await redis.info().catch(() => ''))?.[1];
}

export const storeChecks: Record<string, Check> = {
  async Postgres({ db }) {
    const { pending, newer } = await within(PATIENCE, readSchemaState(db));
    if (pending.length > 0) return fail(`lacks ${pending.join(', ')}; run vigia migrate`);
    if (newer.length > 0) return fail(tooNew(newer));
    const problem = await postgresProblem(db, PATIENCE);
    if (problem) return fail(`takes no writes: ${inEnglish(problem)}`);
    return ok('takes writes; the schema is up to date');
  },

  async Restore(probes) {
    const signs = await orNothing(readSigns(probes));
    if (!signs) return undefined;
    if (signs.length > 0)
      return warn('the database has gone back or moved; the first process to start opens database-rewound');
    const found = await findOpenCase(probes.db, REWIND_KEY);
    return found
      ? warn(wordsFor(languageOf(probes.settings), found).happened)
      : ok('no sign that the database has gone back');
  },

  async Redis(probes) {
    const problem = await redisProblem(probes.redis);
    if (problem)
      return fail(
        `${probes.redis.status === 'ready' ? 'takes no writes' : 'is unreachable'}: ${inEnglish(problem)}`,
      );
    return ok(`takes writes; version ${(await redisInfo(probes, 'redis_version')) ?? 'unknown'}`);
  },

  async 'Redis eviction'(probes) {
    if (probes.redis.status !== 'ready') return undefined;
    const policy = await redisInfo(probes, 'maxmemory_policy');
    if (!policy) return warn('INFO is refused, so check yourself that maxmemory-policy is noeviction');
    return policy === 'noeviction'
      ? ok(policy)
      : fail(`maxmemory-policy is ${policy}, which may drop a spooled webhook; set noeviction`);
  },

  async 'Redis persistence'(probes) {
    const isOn = probes.redis.status === 'ready' ? await redisInfo(probes, 'aof_enabled') : undefined;
    if (!isOn) return undefined;
    if (isOn === '1') return ok('appendonly is on');
    return warn('appendonly is off, so a restart of Redis while Postgres is down loses spooled webhooks');
  },

  async Processes({ db, settings }) {
    const live = await orNothing(liveProcesses(db, settings));
    if (!live) return undefined;
    const absent = ['web', ...neededRoles(settings)].filter(
      (role) => !live.some(({ roles }) => roles.includes(role)),
    );
    const listed = [
      ...live.map(describeProcess),
      ...(absent.length > 0 ? [`none runs ${absent.join(', ')}`] : []),
    ].join('; ');
    if (live.some(cannotWork)) return fail(listed);
    // The doctor is also run before the first start.
    return (absent.length > 0 ? warn : ok)(listed);
  },

  async Troubles(probes) {
    const troubles = (await orNothing(readTroubles(probes))) ?? [];
    // The check above tells of a missing role, and only warns.
    const isStalled = troubles.some(
      ({ kind, details }) => kind === FLEET_STALLED && (details as Stall).cause !== 'roles',
    );
    const words = troubles.map((found) => wordsFor(languageOf(probes.settings), found).happened).join(' ');
    return words ? (isStalled ? fail : warn)(words) : undefined;
  },

  async Scheduler({ db, settings }) {
    const [read] = await Promise.allSettled([within(PATIENCE, readWatchdog(db))]);
    if (read.status === 'rejected') return undefined;
    if (!read.value) return warn('has never run; start a worker with the scheduler role');
    const { lastRunAt } = read.value;
    const isLate = isWatchdogLate(lastRunAt, { settings, now: new Date() });
    return (isLate ? warn : ok)(`the watchdog last ran at ${lastRunAt.toISOString()}`);
  },
};
