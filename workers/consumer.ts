import type { Payloads, QueueName } from '../queues/names.ts';
import type { Context } from '../src/platform/context.ts';
import type { Settings } from '../src/platform/settings.ts';

/** How one queue is worked. */
export interface Consumer<Name extends QueueName = QueueName> {
  queue: Name;
  /** Jobs at once, in each process. */
  concurrency: (settings: Settings) => number;
  /** BullMQ's own limiter: a coarse cap on jobs across the fleet. Calls have their exact limit elsewhere. */
  jobsPerSecond?: (settings: Settings) => number;
  handle(ctx: Context, data: Payloads[Name]): Promise<void>;
}
