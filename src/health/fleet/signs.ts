import type { Job, Queue } from 'bullmq';
import { type QueueName, ROLE_QUEUES, type RoleName } from '../../../queues/names.ts';
import { isFar } from '../../platform/clock.ts';
import type { Settings } from '../../platform/config/settings.ts';
import type { Context } from '../../platform/context.ts';
import type { Message } from '../../platform/message.ts';
import { excerpt } from '../../platform/text.ts';
import { cannotWork, type LiveProcess, lastSeenOf, nameOf, recentProcesses } from '../../work/processes.ts';
import type { Stall } from './stall-case.ts';

/** Something that looks wrong at this moment. It becomes a case only if it lasts. */
export interface Sign {
  cause: Stall['cause'];
  name: string;
  /** The same for as long as it is the same trouble. */
  key: string;
  problem?: Message | undefined;
  isPaused?: boolean;
  /** For how long it must have been so already, to be seen at all. */
  age?: number;
  /** When it began, where every process can tell that alike. */
  since?: Date;
}

/** The signs, and the causes that could be looked into. */
export interface Look {
  signs: Sign[];
  examined: Stall['cause'][];
}

/** The roles without which some of this installation's work would stand still. */
export function neededRoles({ has, pied }: Settings): RoleName[] {
  const takesOrders = has.orderApi || pied.webhookSecrets.length > 0;
  const isNeeded: Record<RoleName, boolean> = {
    normalize: takesOrders,
    upsert: takesOrders,
    dispatch: has.erp,
    pied: has.orderApi,
    payments: has.acquirer,
    scheduler: true,
  };
  return (Object.keys(isNeeded) as RoleName[]).filter((role) => isNeeded[role]);
}

/** Each cause would also bring about the later ones, so those are looked into only once it is ruled out. */
export async function lookAtFleet(ctx: Context, hasRedis: boolean): Promise<Look> {
  const recent = await recentProcesses(ctx.db, ctx.settings);
  const live = recent.filter(({ stopped }) => !stopped);
  const look: Look = { signs: [...redisSigns(live), ...clockSigns(live)], examined: ['redis', 'clock'] };
  if (!hasRedis) return look;

  const absent = await absentRoles(ctx, recent);
  const age = ctx.settings.timings.fleet.goneAfter;
  for (const name of absent) {
    const since = (await lastSeenOf(ctx.db, name)) ?? new Date(0);
    look.signs.push({ cause: 'roles', name, key: name, age, since });
  }
  look.examined.push('roles', 'queues');

  // A role whose only process has stopped, has a wrong clock or has lost Redis is told of under that cause.
  const isOnlyIdle = (role: string): boolean => {
    const own = recent.filter(({ roles }) => roles.includes(role));
    return own.length > 0 && own.every((each) => each.stopped || cannotWork(each));
  };
  const working = neededRoles(ctx.settings).filter((role) => !absent.includes(role) && !isOnlyIdle(role));
  const queues = await Promise.all(
    working.flatMap((role) => ROLE_QUEUES[role]).map((name) => queueSigns(ctx, name)),
  );
  look.signs.push(...queues.flat());
  if (!working.includes('scheduler') || look.signs.some(({ name }) => name === 'schedule')) return look;
  return { signs: [...look.signs, ...(await sweepSigns(ctx))], examined: [...look.examined, 'sweep'] };
}

function redisSigns(live: LiveProcess[]): Sign[] {
  return live.flatMap((process) =>
    process.redisProblem
      ? { cause: 'redis', name: nameOf(process), key: 'redis', problem: process.redisProblem }
      : [],
  );
}

function clockSigns(live: LiveProcess[]): Sign[] {
  return live
    .filter(({ clockSkewMs }) => isFar(clockSkewMs))
    .map((process) => ({ cause: 'clock', name: nameOf(process), key: process.id }));
}

async function absentRoles(ctx: Context, recent: LiveProcess[]): Promise<string[]> {
  const hasProcess = (role: string): boolean => recent.some(({ roles }) => roles.includes(role));
  const absent: string[] = !hasProcess('web') && (await lastSeenOf(ctx.db, 'web')) ? ['web'] : [];
  return [...absent, ...neededRoles(ctx.settings).filter((role) => !hasProcess(role))];
}

async function queueSigns({ queues }: Context, name: QueueName): Promise<Sign[]> {
  const queue = queues[name] as Queue;
  const {
    waiting = 0,
    prioritized = 0,
    active = 0,
  } = await queue.getJobCounts('waiting', 'prioritized', 'active');
  if (waiting + prioritized === 0 || active > 0) return [];
  const [next] = await queue.getRanges([waiting > 0 ? 'waiting' : 'prioritized'], 0, 0, true);
  return [
    {
      cause: 'queues',
      name,
      key: `${name} ${next}`,
      isPaused: await queue.isPaused(),
    },
  ];
}

async function sweepSigns({ queues, settings, clock }: Context): Promise<Sign[]> {
  const age = 3 * settings.timings.sweep.interval;
  const lastSweepIn = (jobs: (Job | undefined)[]): Job | undefined =>
    jobs.find((job) => job?.name === 'sweep');
  let workedAt = 0;
  // Other ticks may have finished since, and there are usually few.
  for (const last of [7, 99])
    workedAt ||= lastSweepIn(await queues.schedule.getCompleted(0, last))?.finishedOn ?? 0;
  if (workedAt > clock.now().getTime() - age) return [];
  // However long ago it failed, since a sweep may be slow to fail.
  const failed = lastSweepIn(await queues.schedule.getFailed(0, 7));
  const problem = failed && (failed.finishedOn ?? 0) > workedAt ? excerpt(failed.failedReason) : undefined;
  return [
    {
      cause: 'sweep',
      name: 'scheduler',
      key: 'sweep',
      problem,
      age: Math.min(age, settings.timings.fleet.goneAfter),
    },
  ];
}
