import type { JobsOptions } from 'bullmq';
import type { QueueName } from './names.ts';
import type { Nudge, Queues } from './producer.ts';

// Redis must always have room to take a job, so each queue holds a bounded number. Work that does not
// fit is still due in Postgres, and the sweep adds it later.

/** Gives whether all that are due now had room. */
export type AddNudges = (nudges: readonly Nudge[]) => Promise<boolean>;

type Line = 'due' | 'delayed';

const MAX_JOBS: Record<Line, number> = { due: 1000, delayed: 500 };

// Each of these jobs holds up to 200 ids.
const MAX_NORMALIZE_JOBS = 250;

// Work further off than this is left to the sweep.
const HORIZON_MS = 10 * 60_000;

// Other processes add jobs too, so a count is good for this many more.
const RECOUNT_AFTER = 50;

export function createNudger(queues: Queues, now: () => Date): AddNudges {
  const counts = new Map<string, { jobs: number; addedSince: number }>();

  async function roomFor(wanted: number, name: QueueName, line: Line): Promise<number> {
    const limit = name === 'normalize' ? MAX_NORMALIZE_JOBS : MAX_JOBS[line];
    const count = counts.get(`${name} ${line}`) ?? { jobs: 0, addedSince: 0 };
    counts.set(`${name} ${line}`, count);
    if (count.addedSince + wanted > Math.min(RECOUNT_AFTER, limit - count.jobs)) {
      const queue = queues[name];
      const jobs = await (line === 'due'
        ? queue.getJobCountByTypes('waiting', 'prioritized')
        : queue.getDelayedCount());
      Object.assign(count, { jobs, addedSince: 0 });
    }
    const room = Math.max(0, Math.min(wanted, limit - count.jobs - count.addedSince));
    count.addedSince += room;
    return room;
  }

  return async (nudges) => {
    const time = now();
    const groups = new Map<string, { name: QueueName; line: Line; jobs: [Nudge, JobsOptions][] }>();
    for (const nudge of nudges) {
      const options = optionsFor(nudge, time);
      if ((options.delay ?? 0) > HORIZON_MS) continue;
      const [name, line] = [nudge.queue, options.delay ? 'delayed' : 'due'] as const;
      const group = groups.get(`${name} ${line}`) ?? { name, line, jobs: [] };
      groups.set(`${name} ${line}`, group);
      group.jobs.push([nudge, options]);
    }
    const fitted = [...groups.values()].map(async ({ name, line, jobs }) => {
      const room = await roomFor(jobs.length, name, line);
      const admitted = jobs.filter(([{ ignoresLimit }], index) => index < room || ignoresLimit);
      await Promise.all(
        admitted.map(([nudge, options]) => queues[name].add(nudge.name, nudge.data, options)),
      );
      return line === 'delayed' || room === jobs.length;
    });
    return (await Promise.all(fitted)).every(Boolean);
  };
}

// A deduplication id, not a job id: it may be numeric, and it is released when its job ends.
// With the due time in it, the sweep never doubles a waiting job and an old job never hides new work.
function optionsFor({ name, dueAt, priority = 0 }: Nudge, now: Date): JobsOptions {
  if (!dueAt) return { priority, deduplication: { id: name, keepLastIfActive: true } };
  return {
    priority,
    delay: Math.max(0, dueAt.getTime() - now.getTime()),
    deduplication: { id: `${name}@${dueAt.getTime()}`, reschedule: true },
  };
}
