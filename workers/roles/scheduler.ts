import type { Chore, Tick } from '../../queues/names.ts';
import { assertSchedules } from '../../queues/schedules.ts';
import type { Runtime } from '../../src/calls/runtime.ts';
import { sendDigest } from '../../src/cases/digest.ts';
import { sendChannel } from '../../src/health/fleet/notify.ts';
import { keepPolling } from '../../src/orders/watchdog/cadence.ts';
import { watch } from '../../src/orders/watchdog/watch.ts';
import { keepDeadlines } from '../../src/payments/deadlines.ts';
import { applyUpload } from '../../src/payments/statements/apply.ts';
import { collectStatements } from '../../src/payments/statements/daily.ts';
import { describeError } from '../../src/platform/text.ts';
import { applyRetention } from '../../src/privacy/retention.ts';
import { sweep } from '../../src/work/sweep.ts';
import { consumer, type Role } from '../role.ts';

const TICKS: Record<Tick, (ctx: Runtime) => Promise<void>> = {
  sweep,
  poll: keepPolling,
  watchdog: watch,
  deadline: keepDeadlines,
};

const CHORES: Record<Chore, (ctx: Runtime) => Promise<void>> = {
  digest: sendDigest,
  retention: applyRetention,
  statement: collectStatements,
};

export const scheduler: Role = {
  connections: 3,
  consumers: (ctx) => [
    consumer({
      queue: 'schedule',
      concurrency: Object.keys(TICKS).length,
      handle: ({ tick }) => TICKS[tick](ctx),
    }),
    consumer({
      queue: 'chores',
      concurrency: 1,
      handle: (job) => ('chore' in job ? CHORES[job.chore](ctx) : applyUpload(ctx, job.uploadId)),
    }),
    consumer({
      queue: 'notify',
      // One for each channel, so that a dead one delays no other.
      concurrency: 5,
      handle: ({ channel }) => sendChannel(ctx, channel),
    }),
  ],
};

/** Asserts the job schedulers from a plain timer, which outlives whatever happens to Redis. */
export function keepSchedules(ctx: Runtime): void {
  const { timings, watchdog } = ctx.settings;
  const sweepInterval = timings.sweep.interval;
  // The poll's tick only looks whether one is due, so it can be frequent.
  const periods = {
    sweep: sweepInterval,
    deadline: sweepInterval,
    poll: Math.min(sweepInterval, ctx.settings.poll.silentInterval),
    watchdog: watchdog.interval,
  };
  function assert(): void {
    if (!ctx.clock.isTrusted()) return;
    assertSchedules(ctx.queues, periods).catch((error) =>
      ctx.log.warn({ reason: describeError(error) }, 'could not assert the job schedulers'),
    );
  }
  assert();
  const timer = setInterval(assert, timings.sweep.assertSchedules);
  ctx.stopping.signal.addEventListener('abort', () => clearInterval(timer));
}
