import { findOpenCase } from '../../cases/queries.ts';
import { readTroubles } from '../../cases/reconcile.ts';
import { wordsFor } from '../../cases/words.ts';
import { isWatchdogLate, readWatchdog } from '../../orders/watchdog/silences.ts';
import { postgresProblem } from '../../platform/db/database.ts';
import { readSchemaState, tooNew } from '../../platform/db/migrate.ts';
import { otherReaders } from '../../platform/db/readers.ts';
import { readReach, readTip } from '../../platform/journal/stream.ts';
import { languageOf } from '../../platform/language.ts';
import { inEnglish } from '../../platform/message.ts';
import { redisInfo, redisProblem, unsupportedRedis } from '../../platform/redis.ts';
import { HOUR, msBetween, within } from '../../platform/time.ts';
import { REWIND_KEY } from '../../recovery/case.ts';
import { signsOfRewind } from '../../recovery/check.ts';
import { cannotWork, describeProcess, liveProcesses } from '../../work/processes.ts';
import { neededRoles } from '../fleet/signs.ts';
import type { Stall } from '../fleet/stall-case.ts';
import { FLEET_STALLED } from '../fleet/stall-case.ts';
import { type Check, type Finding, fail, ok, orNothing, PATIENCE, type Probes, warn } from './check.ts';

// A daily backup, and two hours to restore it.
const WANTED_REACH = 26 * HOUR;

export async function checkPostgres({ db }: Probes): Promise<Finding> {
  const { pending, newer } = await within(PATIENCE, readSchemaState(db));
  if (pending.length > 0) return fail(`lacks ${pending.join(', ')}; run vigia migrate`);
  if (newer.length > 0) return fail(tooNew(newer));
  const problem = await postgresProblem(db, PATIENCE);
  if (problem) return fail(`takes no writes: ${inEnglish(problem)}`);
  return ok('takes writes; the schema is up to date');
}

export const storeChecks: Record<string, Check> = {
  Postgres: checkPostgres,

  async 'Postgres access'({ db }) {
    const roles = await orNothing(otherReaders(db));
    if (!roles) return undefined;
    if (roles.length === 0) return ok("no other role can read Vigia's tables, administrators aside");
    return warn(
      `${roles.join(', ')} can read Vigia's tables, which hold customers' details. A host's public API may serve them. ` +
        'Unless you meant it, revoke that, in the default privileges too',
    );
  },

  async Restore(probes) {
    const signs = await orNothing(signsOfRewind(probes.db, (await orNothing(readTip(probes)))?.ids ?? []));
    if (!signs) return undefined;
    if (signs.length > 0)
      return warn(
        'the database has gone back or moved; the first process to start checks it against the journal',
      );
    const found = await findOpenCase(probes.db, REWIND_KEY);
    return found
      ? warn(wordsFor(languageOf(probes.settings), found).happened)
      : ok('no sign that the database has gone back');
  },

  async Journal(probes) {
    const since = await orNothing(readReach(probes));
    if (since === undefined) return undefined;
    if (!since)
      return warn('has not begun, so no restore could be made good; it begins when a process starts');
    const reach = msBetween(since, new Date());
    const words = `reaches back ${Math.floor(reach / HOUR)} hours, to ${since.toISOString()}`;
    return reach >= WANTED_REACH
      ? ok(words)
      : warn(
          `${words}, so an older backup could not be made good; if it has run for longer, raise JOURNAL_LIMIT_MB, and have Redis persist`,
        );
  },

  async Redis(probes) {
    // At once, since a replica's refusal of this write, or of a later check's, closes the connection.
    const trouble = probes.redis.status === 'ready' ? 'takes no writes' : 'is unreachable';
    const [unsupported, problem] = await Promise.all([
      unsupportedRedis(probes.redis),
      redisProblem(probes.redis),
    ]);
    if (unsupported) return fail(unsupported);
    if (probes.redis.doubt) return fail(probes.redis.doubt);
    if (problem) return fail(`${trouble}: ${inEnglish(problem)}`);
    return ok(`takes writes; version ${(await redisInfo(probes.redis, 'redis_version')) ?? 'unknown'}`);
  },

  async 'Redis eviction'(probes) {
    if (probes.redis.status !== 'ready') return undefined;
    const policy = await redisInfo(probes.redis, 'maxmemory_policy');
    if (!policy) return warn('INFO is refused, so check yourself that maxmemory-policy is noeviction');
    return policy === 'noeviction'
      ? ok(policy)
      : fail(`maxmemory-policy is ${policy}, which may drop a spooled webhook; set noeviction`);
  },

  async 'Redis persistence'(probes) {
    const isOn = probes.redis.status === 'ready' ? await redisInfo(probes.redis, 'aof_enabled') : undefined;
    if (!isOn) return undefined;
    if (isOn === '1') return ok('appendonly is on');
    return warn('appendonly is off, so a restart of Redis can lose the journal and spooled webhooks');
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
