import { type BackendFactory, type Job, type RedisQueueBackend, Worker } from 'bullmq';
import type { QueueName, RoleName } from '../queues/names.ts';
import { ROLE_QUEUES } from '../queues/names.ts';
import { assertSchedules } from '../queues/schedules.ts';
import { WORK } from '../src/features.ts';
import { startSelfWatch } from '../src/health/fleet/self-watch.ts';
import { mayTakeJobs } from '../src/platform/context.ts';
import { Stuck } from '../src/platform/stuck.ts';
import { describeError } from '../src/platform/text.ts';
import { SECOND, within } from '../src/platform/time.ts';
import type { Runtime } from '../src/ports/runtime.ts';
import { replaceFailure } from '../src/work/failed-jobs.ts';
import { periodsOf } from '../src/work/periodic.ts';
import type { Work } from '../src/work/work.ts';
import { runJob, workThatIsOn } from '../src/work/work.ts';
import { workerBackend } from './backend.ts';
import { openMarkers } from './markers.ts';
import { paceOf } from './roles.ts';

interface Workers {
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
    const on = workThatIsOn(WORK, ctx.settings);
    // A queue whose work is all off has no consumer, and gets no jobs.
    workers = roles
      .flatMap((role): readonly QueueName[] => ROLE_QUEUES[role])
      .filter((queue) => on.some((work) => work.queue === queue))
      .map((queue) => startWorker(ctx, backend, queue, (job) => track(handle(ctx, on, queue, job))));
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
  queue: QueueName,
  run: (job: Job) => Promise<void>,
): Worker {
  // A job that outlasts its lock runs twice, which is harmless.
  const lockDuration = ctx.settings.timings.sweep.jobLock;
  const { concurrency, jobsPerSecond } = paceOf(ctx)[queue];
  const options = {
    connection: ctx.redis,
    concurrency,
    limiter: jobsPerSecond ? { max: jobsPerSecond, duration: SECOND } : undefined,
    lockDuration,
    stalledInterval: Math.ceil(lockDuration / 2),
    runRetryDelay: SECOND,
    skipWaitingForReady: true,
    skipVersionCheck: true,
  };
  let lastReason: string | undefined;
  const worker = new Worker(queue, run, options, backend);
  worker.on('failed', (job) => {
    // The sweep removes an earlier failure that this leaves behind.
    if (job) replaceFailure(ctx, queue, job).catch(() => undefined);
  });
  return worker.on('error', (error) => {
    const reason = describeError(error);
    // A connection that is down reports itself, once for all of its queues.
    if (ctx.redis.status === 'ready' && reason !== lastReason) ctx.log.warn({ queue, reason }, 'queue error');
    lastReason = reason;
  });
}

async function handle(ctx: Runtime, on: readonly Work[], queue: QueueName, job: Job): Promise<void> {
  // Work that a stop turned back had not begun, and its row is still due.
  const isTurnedBack = (err: unknown): boolean =>
    ctx.stopping.signal.aborted && (err as Error).name === 'AbortError';
  try {
    await runJob(ctx, on, queue, job.data, (err, log) => {
      const where = { queue, job: job.name };
      if (err instanceof Stuck) log.warn(where, 'work is stuck; Bull Board has the reason');
      else if (!isTurnedBack(err)) log.error({ ...where, err }, 'job failed');
    });
  } catch (err) {
    if (!isTurnedBack(err)) throw err;
  }
}

/** Asserts the job schedulers from a plain timer, which outlives whatever happens to Redis. */
function keepSchedules(ctx: Runtime): void {
  const periods = periodsOf(WORK, ctx.settings);
  function assert(): void {
    if (!mayTakeJobs(ctx)) return;
    assertSchedules(ctx.queues, periods).catch((error) =>
      ctx.log.warn({ reason: describeError(error) }, 'could not assert the job schedulers'),
    );
  }
  assert();
  const timer = setInterval(assert, ctx.settings.timings.sweep.assertSchedules);
  ctx.stopping.signal.addEventListener('abort', () => clearInterval(timer));
}
