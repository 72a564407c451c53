import type { Tick } from '../queues/names.ts';
import { assertSchedules } from '../queues/schedules.ts';
import { sweep } from '../src/operations/sweep.ts';
import type { Context } from '../src/platform/context.ts';
import { describeError } from '../src/platform/text.ts';
import { SECOND } from '../src/platform/time.ts';
import type { Consumer } from './consumer.ts';

const TICKS: Record<Tick, (ctx: Context) => Promise<void>> = { sweep };

export const scheduleConsumer: Consumer<'schedule'> = {
  queue: 'schedule',
  concurrency: () => Object.keys(TICKS).length,
  handle: (ctx, { tick }) => TICKS[tick](ctx),
};

/** Asserts the job schedulers from a plain timer, which outlives whatever happens to Redis. */
export function keepSchedules(ctx: Context): void {
  const { sweepInterval } = ctx.settings;
  function assert(): void {
    assertSchedules(ctx.queues, { sweep: sweepInterval }).catch((error) =>
      ctx.log.warn({ reason: describeError(error) }, 'could not assert the job schedulers'),
    );
  }
  assert();
  const timer = setInterval(assert, Math.min(2 * sweepInterval, 15 * SECOND));
  ctx.stopping.signal.addEventListener('abort', () => clearInterval(timer));
}
