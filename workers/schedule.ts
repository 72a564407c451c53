import type { Tick } from '../queues/names.ts';
import { assertSchedules } from '../queues/schedules.ts';
import { sweep } from '../src/operations/sweep.ts';
import { keepDeadlines } from '../src/payments/overdue.ts';
import type { Context } from '../src/platform/context.ts';
import { describeError } from '../src/platform/text.ts';
import { SECOND } from '../src/platform/time.ts';
import { keepPolling } from '../src/watchdog/cadence.ts';
import { watch } from '../src/watchdog/watch.ts';
import type { Consumer } from './consumer.ts';

const TICKS: Record<Tick, (ctx: Context) => Promise<void>> = {
  sweep,
  poll: keepPolling,
  watchdog: watch,
  deadline: keepDeadlines,
};

export const scheduleConsumer: Consumer<'schedule'> = {
  queue: 'schedule',
  concurrency: () => Object.keys(TICKS).length,
  handle: (ctx, { tick }) => TICKS[tick](ctx),
};

/** Asserts the job schedulers from a plain timer, which outlives whatever happens to Redis. */
export function keepSchedules(ctx: Context): void {
  const { sweepInterval, watchdog } = ctx.settings;
  // The poll's tick only looks whether one is due, so it can be frequent.
  const periods = {
    sweep: sweepInterval,
    deadline: sweepInterval,
    poll: Math.min(sweepInterval, ctx.settings.poll.silentInterval),
    watchdog: watchdog.interval,
  };
  function assert(): void {
    assertSchedules(ctx.queues, periods).catch((error) =>
      ctx.log.warn({ reason: describeError(error) }, 'could not assert the job schedulers'),
    );
  }
  assert();
  const timer = setInterval(assert, Math.min(2 * sweepInterval, 15 * SECOND));
  ctx.stopping.signal.addEventListener('abort', () => clearInterval(timer));
}
