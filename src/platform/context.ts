import { setMaxListeners } from 'node:events';
import { type AddNudges, createNudger } from '../../queues/nudger.ts';
import { type Nudge, openQueues, type Queues } from '../../queues/producer.ts';
import { type Clock, createClock, realSleep, type Sleep } from './clock.ts';
import type { Settings } from './config/settings.ts';
import { type Database, openDatabase } from './db/database.ts';
import type { Log, Subject } from './log.ts';
import { type Ownership, openOwnership } from './ownership.ts';
import { type Connection, connectRedis } from './redis.ts';
import { openSecurityCodes, type SecurityCodes } from './security-codes.ts';
import { describeError } from './text.ts';
import { latest, SECOND, within } from './time.ts';
import { openWakeups, type Wakeups } from './wakeups.ts';

/** One process's settings, clock and stores. */
export interface Context {
  settings: Settings;
  log: Log;
  /** Says which order or payment a job or a request is about, for its log lines and its spans. Elsewhere it does nothing. */
  setSubject: (subject: Subject) => void;
  /** In a request: the trace that a record which it makes is to keep. */
  traceparent?: string | undefined;
  db: Database;
  /** The most connections that `db` opens. */
  poolSize: number;
  /** How many log lines nothing read. */
  droppedLogLines: () => number;
  redis: Connection;
  ownership: Ownership;
  queues: Queues;
  securityCodes: SecurityCodes;
  wakeups: Wakeups;
  clock: Clock;
  /** The only source of business time. */
  now: () => Date;
  /** Waits on the clock of `now`. A wait for a store or a client goes by a plain timer instead. */
  sleep: Sleep;
  /** Adds jobs without waiting and without failing: the sweep makes up for one that is lost. */
  nudge: (nudges: readonly Nudge[]) => void;
  /** The same for the sweep, which waits. */
  addNudges: AddNudges;
  /** The entries of the journal that Redis did not take from this process, by their ids. */
  leftOver: Map<string, string>;
  /** Brings the database up to the journal. Gives false if another process is doing so, or if it failed. */
  catchUp: () => Promise<boolean>;
  /** Aborted once the process is stopping, after which no new outside call starts. */
  stopping: AbortController;
  close: () => Promise<void>;
}

export interface ContextOptions {
  log: Log;
  droppedLogLines?: () => number;
  poolSize: number;
  now?: () => Date;
  sleep?: Sleep;
}

/** Succeeds with either store down. Throws if Redis is of a kind that cannot serve, or is another deployment's. */
export async function openContext(
  settings: Settings,
  options: ContextOptions,
): Promise<Omit<Context, 'catchUp'>> {
  const clock = createClock();
  const { log, droppedLogLines = () => 0, now = clock.now, sleep = realSleep } = options;
  const poolSize = settings.database.poolSize ?? options.poolSize;
  const db = openDatabase(settings.database, log, { size: poolSize });
  const redis = await connectRedis(settings.redis, log);
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const ownership = openOwnership({ db, redis, settings }, stopping.signal);
  // Web must listen even if Postgres is frozen. The claim then goes on by itself.
  await Promise.allSettled([within(2 * SECOND, ownership.claim())]);
  if (ownership.refusal.aborted) {
    redis.disconnect();
    await Promise.allSettled([within(SECOND, db.destroy())]);
    throw ownership.refusal.reason;
  }
  const queues = openQueues(redis);
  const addNudges = createNudger(queues, now);
  const adding = new Set<Promise<unknown>>();

  function nudge(nudges: readonly Nudge[]): void {
    if (nudges.length === 0) return;
    const added: Promise<unknown> = addNudges(nudges)
      .catch((error) => log.debug({ reason: describeError(error) }, 'left a job to the sweep'))
      .finally(() => adding.delete(added));
    adding.add(added);
  }

  async function close(): Promise<void> {
    stopping.abort();
    // Either store may be frozen, and closing must still end.
    await Promise.allSettled([within(SECOND, Promise.all([...adding, db.destroy()]))]);
    redis.disconnect();
  }

  return {
    settings,
    log,
    setSubject: () => {},
    droppedLogLines,
    db,
    poolSize,
    redis,
    ownership,
    queues,
    securityCodes: openSecurityCodes(redis, settings.payments.cardDataKey, log),
    wakeups: openWakeups(redis),
    clock,
    now,
    sleep,
    nudge,
    addNudges,
    leftOver: new Map(),
    stopping,
    close,
  };
}

/** BullMQ reads the wall clock, and another deployment's jobs are not this one's to take. */
export function mayTakeJobs({ clock, redis }: Context): boolean {
  return clock.isTrusted() && !redis.doubt;
}

/** The first moment of a grid from `time` on. A burst is then taken in batches, and several runs name the same job. */
export function nextStep({ settings, now }: Context, time = now()): Date {
  const { step } = settings.timings.sweep;
  return new Date(Math.ceil(latest(time, now()).getTime() / step) * step);
}
