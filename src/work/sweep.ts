import type { Nudge } from '../../queues/producer.ts';
import type { Context } from '../platform/context.ts';
import { nextStep } from '../platform/context.ts';
import { messageOf } from '../platform/failure.ts';
import type { Message } from '../platform/message.ts';
import { msBetween, plus } from '../platform/time.ts';
import type { Runtime } from '../ports/runtime.ts';
import { dueNudges } from './due.ts';
import { tidyFailedJobs } from './failed-jobs.ts';
import { tickNudge } from './periodic.ts';
import { planTask, readTask } from './scheduled-tasks.ts';
import type { Work } from './work.ts';
import { workThatIsOn } from './work.ts';

/** A small step that goes with each sweep, such as tidying a table. */
export type Upkeep = (ctx: Runtime) => Promise<void>;

/** Adds a job for whatever Postgres says is due, which is why any job may be lost. */
export async function sweep(ctx: Runtime, all: readonly Work[], upkeep: readonly Upkeep[]): Promise<void> {
  const nudging = workThatIsOn(all, ctx.settings).map(
    (work) => async () => addOverdue(ctx, await dueNudges(ctx, work)),
  );
  const failures: unknown[] = [];
  // A step that fails must not keep the others from running.
  for (const step of [...nudging, ...upkeep, () => tidyFailedJobs(ctx, all)])
    await step(ctx).catch((error: unknown) => failures.push(error));
  if (failures.length === 0)
    return planTask(ctx.db, 'sweep', plus(ctx.now(), ctx.settings.timings.sweep.interval));
  await planTask(ctx.db, 'sweep', (await readTask(ctx.db, 'sweep'))?.dueAt ?? null, messageOf(failures[0]));
  throw failures[0];
}

/** Gives nothing while sweeps run on time and work. */
export async function lateSweep(
  ctx: Context,
): Promise<{ lateBy: number; problem: Message | null } | undefined> {
  const task = await readTask(ctx.db, 'sweep');
  const lateBy = msBetween(task?.dueAt ?? new Date(0), ctx.now());
  return lateBy > ctx.settings.timings.fleet.lateAfter
    ? { lateBy, problem: task?.problem ?? null }
    : undefined;
}

export async function addOverdue(ctx: Context, nudges: readonly Nudge[]): Promise<void> {
  const allFitted = await ctx.addNudges(nudges);
  // A queue that is full may empty well before the next sweep.
  if (!allFitted) ctx.nudge([tickNudge('sweep', nextStep(ctx))]);
}
