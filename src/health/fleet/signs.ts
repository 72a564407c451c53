import { QUEUE_NAMES, type QueueName, ROLE_QUEUES, type RoleName } from '../../../queues/names.ts';
import { isFar } from '../../platform/clock.ts';
import type { Settings } from '../../platform/config/settings.ts';
import type { Context } from '../../platform/context.ts';
import type { Message } from '../../platform/message.ts';
import { msBetween } from '../../platform/time.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { nextOfEachWork } from '../../work/due.ts';
import type { LiveProcess } from '../../work/processes.ts';
import { lastSeenOf, nameOf, recentProcesses } from '../../work/processes.ts';
import type { StandstillCause, Standstills } from '../../work/standstills.ts';
import { lateSweep } from '../../work/sweep.ts';
import type { Stall } from './stall-case.ts';

/** Something that looks wrong at this moment. It opens a case only if it lasts. */
export interface Sign {
  cause: Stall['cause'];
  names: string[];
  /** The same for as long as it is the same trouble. */
  key: string;
  /** For how long it is known to have been so. */
  age?: number;
  problem?: Message | null;
  /** The queues whose work it keeps from being done. */
  stops?: readonly QueueName[];
  /** For work that is late: the sign that explains why. */
  heldBy?: Sign | undefined;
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

/** First the causes, and then the work that is late. `toldQueues` are those that a case names, and that have yet to catch up. */
export async function readSigns(
  ctx: Runtime,
  standstills: Standstills,
  toldQueues: string[],
): Promise<Sign[]> {
  const signs = [
    ...(await processSigns(ctx, standstills)),
    ...(await pauseSigns(ctx, standstills, toldQueues)),
    ...(standstills.spool ? [] : await spoolSigns(ctx)),
  ];
  function holderOf(queues: QueueName[]): Sign | undefined {
    const holder = signs.find(({ stops }) => stops?.some((queue) => queues.includes(queue)));
    return holder?.heldBy ?? holder;
  }

  const sweep = await lateSweep(ctx);
  if (sweep) {
    const late = { age: sweep.lateBy, problem: sweep.problem, heldBy: holderOf(['schedule']) };
    // Any work may be waiting for the sweep to add its job.
    signs.push({ cause: 'sweep', names: ['scheduler'], key: 'sweep', stops: QUEUE_NAMES, ...late });
  }

  for (const { work, next } of await nextOfEachWork(ctx)) {
    const age = next ? msBetween(next.dueAt, ctx.now()) : 0;
    if (!next || age <= ctx.settings.timings.fleet.lateAfter || (await work.mayWait?.(ctx))) continue;
    const names = work.feeds ? [work.queue, work.feeds] : [work.queue];
    // A job may be long, or wait its turn under a rate limit. Once a case is open, it ends when the work has caught up.
    // A worker that died with a job in hand looks busy until that job's lock runs out, which puts off the alert.
    const isInDoubt = names.some((name) => standstills[name] ?? toldQueues.includes(name));
    if (!isInDoubt && (await isAnyBusy(ctx, names))) continue;
    const key = `${work.kind} ${next.name} ${next.dueAt.getTime()}`;
    signs.push({ cause: 'queues', names, key, age, heldBy: holderOf(names) });
  }
  return signs;
}

async function processSigns({ db, settings }: Context, standstills: Standstills): Promise<Sign[]> {
  const recent = await recentProcesses(db, settings);
  const live = recent.filter(({ stopped }) => !stopped);
  const stoppedBy = (cause: StandstillCause): QueueName[] =>
    QUEUE_NAMES.filter((name) => standstills[name] === cause);
  const signs: Sign[] = [];
  for (const process of live) {
    const [names, problem] = [[nameOf(process)], process.redisProblem];
    if (problem) signs.push({ cause: 'redis', names, key: 'redis', problem, stops: stoppedBy('redis') });
    if (isFar(process.clockSkewMs))
      signs.push({ cause: 'clock', names, key: process.id, stops: stoppedBy('clock') });
  }

  for (const role of ['web' as const, ...neededRoles(settings)]) {
    const hasRole = ({ roles }: LiveProcess): boolean => roles.includes(role);
    if (live.some(hasRole) || (role === 'web' && !(await lastSeenOf(db, role)))) continue;
    // A process that died without a word went on counting as live for a while.
    const age = recent.some(hasRole) ? 0 : settings.timings.fleet.goneAfter;
    signs.push({
      cause: 'roles',
      names: [role],
      key: role,
      age,
      stops: role === 'web' ? [] : ROLE_QUEUES[role],
    });
  }
  return signs;
}

/** Queues that are paused with jobs in them. One that a case names is not known to be well while its role cannot work. */
async function pauseSigns(ctx: Context, standstills: Standstills, toldQueues: string[]): Promise<Sign[]> {
  const signs: Sign[] = [];
  for (const name of neededRoles(ctx.settings).flatMap((role) => ROLE_QUEUES[role])) {
    const holdsJobs =
      standstills[name] === 'paused'
        ? (await ctx.queues[name].getJobCountByTypes('waiting', 'prioritized')) > 0
        : standstills[name] && toldQueues.includes(name);
    if (holdsJobs) signs.push({ cause: 'queues', names: [name], key: `paused ${name}`, stops: [name] });
  }
  return signs;
}

/** Spooled webhooks have no row that could show them late, so their first job stands in for one. */
async function spoolSigns(ctx: Context): Promise<Sign[]> {
  const [next] = await ctx.queues.spool.getRanges(['waiting'], 0, 0, true);
  return next && !(await isAnyBusy(ctx, ['spool']))
    ? [{ cause: 'queues', names: ['spool'], key: `spool ${next}` }]
    : [];
}

async function isAnyBusy({ queues }: Context, names: QueueName[]): Promise<boolean> {
  for (const name of names)
    if ((await queues[name].getActiveCount()) > 0 || (await queues[name].getRateLimitTtl()) > 0) return true;
  return false;
}
