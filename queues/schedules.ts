import type { Queues } from './producer.ts';

const SLACK_MS = 5000;

/**
 * Creates the job schedulers, or restores them: they live only in Redis and vanish without an error.
 * Asserting one that is healthy neither runs it early nor puts it off.
 */
export async function assertSchedules(queues: Queues, periodsMs: Record<string, number>): Promise<void> {
  // "Pause all" in Bull Board must not also silence whatever would say that work has stopped.
  for (const queue of [queues.schedule, queues.notify]) if (await queue.isPaused()) await queue.resume();
  for (const [tick, every] of Object.entries(periodsMs)) {
    // A process whose clock was ahead may have planned the next run by that clock.
    const next = (await queues.schedule.getJobScheduler(tick))?.next ?? 0;
    if (next > Date.now() + 2 * every + SLACK_MS) await queues.schedule.removeJobScheduler(tick);
    await queues.schedule.upsertJobScheduler(tick, { every }, { name: tick, data: { tick } });
  }
}
