import { isDeepStrictEqual as same } from 'node:util';
import type { Job } from 'bullmq';
import { sql } from 'kysely';
import { QUEUE_NAMES, type QueueName } from '../../queues/names.ts';
import type { Context } from '../platform/context.ts';
import { isDue, MINUTE } from '../platform/time.ts';
import type { Work } from './work.ts';
import { workFor } from './work.ts';

// Bull Board's Failed lists hold what is stuck now, once each. A new failure replaces the one before it,
// and the sweep removes those whose row has moved on. A spooled webhook's job is never touched.

// Longer than the usual wait between two tries. Past it, the sweep finds the earlier job.
const REMEMBERED_FOR = 15 * MINUTE;

/** For a job that has just failed. A batch of events is left to the sweep, since few of them are kept. */
export async function replaceFailure(ctx: Context, name: QueueName, job: Job): Promise<void> {
  if (name === 'spool' || name === 'normalize' || name === 'upsert') return;
  const key = `vigia:failed:${name}:${subjectOf(job)}`;
  const replies = await ctx.redis
    .multi()
    .get(key)
    .set(key, job.id as string, 'PX', REMEMBERED_FOR)
    .exec();
  const earlier = replies?.[0]?.[1];
  if (typeof earlier === 'string' && earlier !== job.id) await ctx.queues[name].remove(earlier);
}

export async function tidyFailedJobs(ctx: Context, all: readonly Work[]): Promise<void> {
  for (const name of QUEUE_NAMES.filter((each) => each !== 'spool')) {
    const failed = await ctx.queues[name].getFailed();
    // The list has the newest first.
    const newest = new Map(failed.toReversed().map((job) => [subjectOf(job), job]));
    const failures = [...newest.values()].flatMap(({ id, data, finishedOn = 0 }) => {
      const found = workFor(all, name, data);
      return found ? { ...found, id, at: new Date(finishedOn) } : [];
    });
    const stuck: FailedJob[] = [];
    for (const work of new Set(failures.map((failure) => failure.work)))
      stuck.push(
        ...(await stillStuck(
          ctx,
          work,
          failures.filter((failure) => failure.work === work),
        )),
      );
    const over = failed.filter(({ id }) => !stuck.some((failure) => failure.id === id));
    await Promise.all(over.map(({ id }) => ctx.queues[name].remove(id as string)));
  }
}

function subjectOf({ data }: Job): string {
  return JSON.stringify(data);
}

interface FailedJob {
  id: string | undefined;
  job: object;
  at: Date;
}

/** A failure stands while its row says that it is failing, or still has the work that was due when it failed. */
async function stillStuck(ctx: Context, work: Work, failures: FailedJob[]): Promise<FailedJob[]> {
  if (work.isStuck || !work.rows) {
    const stuck: FailedJob[] = [];
    for (const failure of failures)
      if (await work.isStuck?.(ctx, failure.job, failure.at)) stuck.push(failure);
    return stuck;
  }
  const fields = Object.keys(failures[0]?.job ?? {}).map((field) => sql.ref(field));
  const jobs = failures.map(({ job }) => sql`(${sql.join(Object.values(job))})`);
  const { rows } = await sql<{ dueAt: Date | null; isFailing?: boolean }>`
    select * from (${work.rows}) as work where (${sql.join(fields)}) in (${sql.join(jobs)})`.execute(ctx.db);
  const standing = rows.map((row) => ({ ...row, job: work.job.parse(row) }));
  return failures.filter(({ job, at }) =>
    standing.some((row) => same(row.job, job) && (row.isFailing || isDue(row.dueAt, at))),
  );
}
