import { type JobsOptions, Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { type Payloads, QUEUE_NAMES, type QueueName, type Tick } from './names.ts';
import { jobOptions } from './options.ts';

export type Queues = { [Name in QueueName]: Queue<Payloads[Name]> };

/** A hint that a row has work due. Losing or repeating one is harmless. */
export type Nudge = {
  [Name in QueueName]: {
    queue: Name;
    /** The order, payment or duty that the job is about. Bull Board shows it, and jobs that share it are one. */
    name: string;
    data: Payloads[Name];
    /** The row's due time. Without one the job runs now, and once more if its twin is running. */
    dueAt?: Date;
    /** Lower goes first; none goes before all. */
    priority?: number;
  };
}[QueueName];

/** Runs a periodic duty ahead of its turn. */
export function tickNudge(tick: Tick, dueAt?: Date): Nudge {
  return { queue: 'schedule', name: tick, data: { tick }, ...(dueAt && { dueAt }) };
}

// Work further off than this is left to the sweep, which keeps Redis small.
const HORIZON_MS = 10 * 60_000;

/** The connection must fail fast (no offline queue), or an add hangs for as long as Redis is down. */
export function openQueues(connection: Redis): Queues {
  const open = (name: QueueName): Queue =>
    new Queue(name, {
      connection,
      defaultJobOptions: jobOptions(name),
      skipWaitingForReady: true,
      skipVersionCheck: true,
      streams: { events: { maxLen: 100 } },
    }).on('error', () => {
      // Every queue repeats the shared connection's errors; its owner reports them once.
    });
  return Object.fromEntries(QUEUE_NAMES.map((name) => [name, open(name)])) as Queues;
}

export async function addNudges(queues: Queues, nudges: readonly Nudge[], now: Date): Promise<void> {
  await Promise.all(
    nudges.map(async (nudge) => {
      const options = optionsFor(nudge, now);
      if ((options.delay ?? 0) > HORIZON_MS) return;
      await (queues[nudge.queue] as Queue).add(nudge.name, nudge.data, options);
    }),
  );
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
