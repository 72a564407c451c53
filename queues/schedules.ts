import type { Tick } from './names.ts';
import type { Queues } from './producer.ts';

/**
 * Creates the job schedulers, or restores them: they live only in Redis and vanish without an error.
 * Asserting one that is healthy neither runs it early nor puts it off.
 */
export async function assertSchedules(queues: Queues, periodsMs: Record<Tick, number>): Promise<void> {
  // "Pause all" in Bull Board must not also silence whatever would say that work has stopped.
  for (const queue of [queues.schedule, queues.notify]) if (await queue.isPaused()) await queue.resume();
  for (const [tick, every] of Object.entries(periodsMs) as [Tick, number][]) {
    await queues.schedule.upsertJobScheduler(tick, { every }, { name: tick, data: { tick } });
  }
}
