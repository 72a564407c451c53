import type { RawBuilder } from 'kysely';
import { sql } from 'kysely';
import { z } from 'zod';
import type { QueueName } from '../../queues/names.ts';
import type { Nudge } from '../../queues/producer.ts';
import type { Settings } from '../platform/config/settings.ts';
import type { Context } from '../platform/context.ts';
import type { Log } from '../platform/log.ts';
import { Stuck } from '../platform/stuck.ts';
import type { Runtime } from '../ports/runtime.ts';
import { inJob } from './trace.ts';

// A kind of due work is declared once, and its feature lists it. The queues' consumers, the sweep, Bull Board's
// Failed lists and the lateness of work all follow from that list.

/** How the jobs of one kind of work look. */
export interface JobKind<Job extends object> {
  /** Such as `send-order`. It labels the work's metrics. */
  kind: string;
  queue: QueueName;
  /** A job's data. Kinds that share a queue are told apart by it. */
  job: z.ZodType<Job>;
  /** What Bull Board shows. */
  name(this: void, job: Job): string;
  /** For work with one job at a time, which a queue full of other work must not keep out. */
  ignoresLimit?: boolean;
}

export interface Work<Job extends object = object> extends JobKind<Job> {
  /** Work that is off gets no jobs. It is on by default. */
  isOn?: (settings: Settings) => boolean;
  /**
   * Selects the rows that have this work ahead of them: a column for each field of the job, and `due_at`.
   * It may add `priority`, where lower goes first, and `is_failing`, which keeps a failed job listed.
   */
  rows?: RawBuilder<unknown>;
  /** Which of the due rows the sweep takes first, in terms of those columns. The default is `due_at`. */
  orderBy?: RawBuilder<unknown>;
  /** For work that is sometimes held or slowed: how many of the due rows may go now, and which first. */
  room?: (ctx: Context) => Promise<Room | undefined>;
  /** Whether due rows may rightly be waiting now, where `room` does not keep them from the sweep. */
  mayWait?: (ctx: Context) => Promise<boolean>;
  /** For work with no `rows`: what has been due the longest, if anything is. */
  next?: (ctx: Context) => Promise<Next | undefined>;
  /** A queue through which that must also pass before it is done. */
  feeds?: QueueName;
  /** For periodic work, in place of `rows`: the milliseconds between two runs. */
  every?: (settings: Settings) => number;
  /** Whether a failed job still stands for something, where `rows` cannot tell. */
  isStuck?(this: void, ctx: Context, job: Job, failedAt: Date): Promise<boolean>;
  /** Reads its row afresh, and does nothing unless the work is due. So any job may be lost or repeated. */
  run(this: void, ctx: Runtime, job: Job): Promise<void>;
}

export interface Next {
  name: string;
  dueAt: Date;
}

export interface Room {
  limit: number;
  orderBy?: RawBuilder<unknown> | undefined;
}

export const BY_PRIORITY = sql`priority, due_at`;

/** These two only tie the parts of a declaration to its job's type. */
export const jobKind = <Job extends object>(kind: JobKind<Job>): JobKind<Job> => kind;
export const work = <Job extends object>(declared: Work<Job>): Work<Job> => declared;

/** A job for work that has just become due, or will at `dueAt`, so that it need not wait for the sweep. */
export function nudgeOf<Job extends object>(
  { queue, name, ignoresLimit }: JobKind<Job>,
  job: Job,
  when: Pick<Nudge, 'dueAt' | 'priority'> = {},
): Nudge {
  return { queue, name: name(job), data: job, ignoresLimit, ...when };
}

export function workThatIsOn(all: readonly Work[], settings: Settings): Work[] {
  return all.filter(({ isOn }) => isOn?.(settings) ?? true);
}

/** The work that a job is for. Bull Board can add a job with any data, so there may be none. */
export function workFor(
  all: readonly Work[],
  queue: QueueName,
  data: unknown,
): { work: Work; job: object } | undefined {
  for (const work of all.filter((each) => each.queue === queue)) {
    const job = work.job.safeParse(data).data;
    if (job) return { work, job };
  }
  return undefined;
}

/** `onFailure` gets a log that names the job's order or payment. */
export function runJob(
  base: Runtime,
  all: readonly Work[],
  queue: QueueName,
  data: unknown,
  onFailure?: (error: unknown, log: Log) => void,
): Promise<void> {
  const found = workFor(all, queue, data);
  return inJob(base, found?.work.kind ?? queue, async (ctx) => {
    try {
      if (!found) throw new Stuck('This job names no work that is on');
      await found.work.run(ctx, found.job);
    } catch (error) {
      onFailure?.(error, ctx.log);
      throw error;
    }
  });
}
