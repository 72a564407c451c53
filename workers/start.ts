import { type Job, Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import type { Payloads, QueueName } from '../queues/names.ts';
import type { Context } from '../src/platform/context.ts';
import { openRedis } from '../src/platform/redis.ts';
import { Stuck } from '../src/platform/stuck.ts';
import { describeError } from '../src/platform/text.ts';
import { SECOND, within } from '../src/platform/time.ts';
import type { Consumer } from './consumer.ts';
import { ROLES, type Role } from './roles.ts';
import { keepSchedules } from './schedule.ts';

export interface Workers {
  /** Takes no new job, and ends once the calls in flight have finished and been recorded. */
  stop: () => Promise<void>;
}

export function startWorkers(ctx: Context, roles: readonly Role[]): Workers {
  const connection = openRedis(ctx.settings.redis, ctx.log.child({}, { level: 'silent' }), 'patient');
  const running = new Set<Promise<void>>();

  function track(job: Promise<void>): Promise<void> {
    running.add(job);
    return job.finally(() => running.delete(job));
  }

  const workers = roles
    .flatMap((role): Consumer[] => ROLES[role].consumers)
    .map((consumer) => startWorker(ctx, connection, consumer, (job) => track(runJob(ctx, consumer, job))));
  if (roles.includes('scheduler')) keepSchedules(ctx);
  ctx.log.info({ roles }, 'worker is running');

  async function stop(): Promise<void> {
    ctx.stopping.abort();
    const closed = Promise.allSettled(workers.map((worker) => worker.close()));
    await Promise.allSettled(running);
    // With Redis down, BullMQ's close never ends. All that matters is in Postgres by now.
    await Promise.allSettled([within(SECOND, closed)]);
    connection.disconnect();
  }

  return { stop };
}

function startWorker(
  ctx: Context,
  connection: Redis,
  consumer: Consumer,
  run: (job: Job) => Promise<void>,
): Worker {
  const { settings } = ctx;
  // A dead worker's job hides its row from the sweep until the lock runs out. Running twice is harmless.
  const lockDuration = Math.min(Math.max(2 * settings.sweepInterval, 2 * SECOND), 30 * SECOND);
  return new Worker(consumer.queue, run, {
    connection,
    concurrency: consumer.concurrency(settings),
    limiter: consumer.jobsPerSecond && { max: consumer.jobsPerSecond(settings), duration: SECOND },
    lockDuration,
    stalledInterval: Math.ceil(lockDuration / 2),
    runRetryDelay: SECOND,
  }).on('error', (error) =>
    ctx.log.debug({ queue: consumer.queue, reason: describeError(error) }, 'queue error'),
  );
}

async function runJob(ctx: Context, consumer: Consumer, job: Job<Payloads[QueueName]>): Promise<void> {
  try {
    await consumer.handle(ctx, job.data);
  } catch (err) {
    // Work that a stop turned back had not begun, and its row is still due.
    if (ctx.stopping.signal.aborted && (err as Error).name === 'AbortError') return;
    const where = { queue: consumer.queue, job: job.name };
    if (err instanceof Stuck) ctx.log.warn(where, 'work is stuck; Bull Board has the reason');
    else ctx.log.error({ ...where, err }, 'job failed');
    throw err;
  }
}
