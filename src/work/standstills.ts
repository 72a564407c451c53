import { QUEUE_NAMES, type QueueName, ROLE_QUEUES, type RoleName } from '../../queues/names.ts';
import type { Context } from '../platform/context.ts';
import { redisProblem } from '../platform/redis.ts';
import { SECOND, within } from '../platform/time.ts';
import { cannotWork, liveProcesses } from './processes.ts';

// Which queues cannot be worked at this moment, and why. Tiles, warnings and "Poll now" all read this, so
// they agree. A case opens only if a standstill lasts.

export type StandstillCause = 'redis' | 'no-worker' | 'clock' | 'paused';

export type Standstills = Partial<Record<QueueName, StandstillCause>>;

export interface Standstill {
  cause: StandstillCause;
  /** The queues that are paused. For any other cause, the roles that cannot work. */
  names: string[];
}

export const ROLE_OF = Object.fromEntries(
  Object.entries(ROLE_QUEUES).flatMap(([role, queues]) => queues.map((queue) => [queue, role])),
) as Record<QueueName, RoleName>;

/** Answers within two seconds, whatever has become of Redis. */
export async function readStandstills(ctx: Context): Promise<Standstills> {
  const processes = await liveProcesses(ctx.db, ctx.settings);
  const hasRedis = !(await redisProblem(ctx.redis, SECOND));

  async function causeIn(queue: QueueName): Promise<StandstillCause | undefined> {
    if (!hasRedis) return 'redis';
    const own = processes.filter(({ roles }) => roles.includes(ROLE_OF[queue]));
    if (own.length === 0) return 'no-worker';
    if (own.every(cannotWork)) return own.some((each) => each.redisProblem) ? 'redis' : 'clock';
    return (await ctx.queues[queue].isPaused()) ? 'paused' : undefined;
  }

  const causes = QUEUE_NAMES.map(
    async (queue) => [queue, await within(SECOND, causeIn(queue)).catch(() => 'redis' as const)] as const,
  );
  return Object.fromEntries((await Promise.all(causes)).filter(([, cause]) => cause));
}

/** What stops work that passes through these queues, one entry for each cause. */
export function standstillsIn(standstills: Standstills, queues: readonly QueueName[]): Standstill[] {
  return (['redis', 'no-worker', 'clock', 'paused'] as const).flatMap((cause) => {
    const stopped = queues.filter((queue) => standstills[queue] === cause);
    const names = cause === 'paused' ? stopped : [...new Set(stopped.map((queue) => ROLE_OF[queue]))];
    return names.length > 0 ? { cause, names } : [];
  });
}
