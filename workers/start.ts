import { type BackendFactory, type Job, type RedisQueueBackend, Worker } from 'bullmq';
import type { Payloads, QueueName, RoleName } from '../queues/names.ts';
import type { Runtime } from '../src/calls/runtime.ts';
import { startSelfWatch } from '../src/health/fleet/self-watch.ts';
import { Stuck } from '../src/platform/stuck.ts';
import { describeError } from '../src/platform/text.ts';
import { SECOND, within } from '../src/platform/time.ts';
import { replaceFailure } from '../src/work/failed-jobs.ts';
import { workerBackend } from './backend.ts';
import { openMarkers } from './markers.ts';
import type { Consumer } from './role.ts';
import { keepSchedules } from './roles/scheduler.ts';
import { ROLES } from './roles.ts';

export interface Workers {
  /** Takes no new job, and ends once the calls in flight have finished and been recorded. */
  stop: () => Promise<void>;
}

export function startWorkers(ctx: Runtime, roles: readonly RoleName[]): Workers {
  const markers = openMarkers(ctx);
  const selfWatch = startSelfWatch(ctx, roles);
  const running = new Set<Promise<void>>();
  let workers: Worker[] = [];

  function track(job: Promise<void>): Promise<void> {
    selfWatch.noteJob();
    running.add(job);
    return job.finally(() => running.delete(job));
  }

  function begin(): void {
    if (ctx.stopping.signal.aborted) return;
    const backend = workerBackend(ctx, markers);
    workers = roles
      .flatMap((role): Consumer[] => ROLES[role].consumers(ctx))
      .map((consumer) => startWorker(ctx, backend, consumer, (job) => track(runJob(ctx, consumer, job))));
    if (roles.includes('scheduler')) keepSchedules(ctx);
  }

  void selfWatch.clockTrusted.then(begin);
  ctx.log.info({ roles }, 'worker is running');

  async function stop(): Promise<void> {
    ctx.stopping.abort();
    const closed = Promise.allSettled(workers.map((worker) => worker.close()));
    await Promise.allSettled(running);
    // With Redis down, BullMQ's close never ends. All that matters is in Postgres by now.
    await Promise.allSettled([within(SECOND, closed), selfWatch.stop()]);
    markers.close();
  }

  return { stop };
}

function startWorker(
  ctx: Runtime,
  backend: BackendFactory<RedisQueueBackend>,
  consumer: Consumer,
  run: (job: Job) => Promise<void>,
): Worker {
  // A job that outlasts its lock runs twice, which is harmless.
  const lockDuration = ctx.settings.timings.sweep.jobLock;
  const options = {
    connection: ctx.redis,
    concurrency: consumer.concurrency,
    limiter: consumer.jobsPerSecond ? { max: consumer.jobsPerSecond, duration: SECOND } : undefined,
    lockDuration,
    stalledInterval: Math.ceil(lockDuration / 2),
    runRetryDelay: SECOND,
    skipWaitingForReady: true,
    skipVersionCheck: true,
  };
  let lastReason: string | undefined;
  const worker = new Worker(consumer.queue, run, options, backend);
  worker.on('failed', (job) => {
    // The sweep removes an earlier failure that this leaves behind.
    if (job) replaceFailure(ctx, consumer.queue, job).catch(() => undefined);
  });
  return worker.on('error', (error) => {
    const reason = describeError(error);
    // A connection that is down reports itself, once for all of its queues.
    if (ctx.redis.status === 'ready' && reason !== lastReason)
      ctx.log.warn({ queue: consumer.queue, reason }, 'queue error');
    lastReason = reason;
  });
}

async function runJob(ctx: Runtime, consumer: Consumer, job: Job<Payloads[QueueName]>): Promise<void> {
  try {
    await consumer.handle(job.data);
  } catch (err) {
    // Work that a stop turned back had not begun, and its row is still due.
    if (ctx.stopping.signal.aborted && (err as Error).name === 'AbortError') return;
    const where = { queue: consumer.queue, job: job.name };
    if (err instanceof Stuck) ctx.log.warn(where, 'work is stuck; Bull Board has the reason');
    else ctx.log.error({ ...where, err }, 'job failed');
    throw err;
  }
}
