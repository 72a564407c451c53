import type { Payloads, QueueName } from '../queues/names.ts';
import type { Runtime } from '../src/calls/runtime.ts';

/** One process type. */
export interface Role {
  /** To Postgres. */
  connections: number;
  /** A queue whose outside system is off has no consumer, and gets no jobs. */
  consumers: (ctx: Runtime) => Consumer[];
}

/** How one queue is worked. */
export interface Consumer<Name extends QueueName = QueueName> {
  queue: Name;
  /** Jobs at once, in each process. */
  concurrency: number;
  /** BullMQ's own limiter: a coarse cap on jobs across the fleet. Calls have their exact limit elsewhere. */
  jobsPerSecond?: number;
  handle(data: Payloads[Name]): Promise<void>;
}

/** Ties a handler to its queue's payload. */
export function consumer<Name extends QueueName>(definition: Consumer<Name>): Consumer {
  return definition;
}
