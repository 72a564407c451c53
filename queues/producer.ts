import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { QUEUE_NAMES, type QueueName } from './names.ts';
import { jobOptions } from './options.ts';

export type Queues = Record<QueueName, Queue>;

/** A hint that a row has work due. Losing or repeating one is harmless. */
export interface Nudge {
  queue: QueueName;
  /** The order, payment or task that the job is about. Bull Board shows it, and jobs that share it are one. */
  name: string;
  data: object;
  /** The row's due time. Without one the job runs now, and once more if its twin is running. */
  dueAt?: Date | undefined;
  /** Lower goes first. A job with no priority goes before all that have one. */
  priority?: number | undefined;
  /** It is added even to a queue that is full. */
  ignoresLimit?: boolean | undefined;
}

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
