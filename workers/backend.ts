import { setTimeout as sleep } from 'node:timers/promises';
import {
  type BackendFactory,
  ConnectionClosedError,
  createRedisBackendFactory,
  RedisQueueBackend,
} from 'bullmq';
import { type Context, mayTakeJobs } from '../src/platform/context.ts';
import { describeError } from '../src/platform/text.ts';
import { SECOND } from '../src/platform/time.ts';
import type { Marker, Markers } from './markers.ts';

type Method<Name extends 'moveToActive' | 'moveToCompleted' | 'moveToFailed'> = RedisQueueBackend[Name];

const IS_TEMPORARY =
  /READONLY|LOADING|OOM|BUSY|MISCONF|timed out|writeable|max retries|Connection is closed/i;

/**
 * How a worker uses Redis. It waits for jobs through `markers`, takes none unless `mayTakeJobs`,
 * and tries again each second while Redis takes no writes.
 */
export function workerBackend(ctx: Context, markers: Markers): BackendFactory<RedisQueueBackend> {
  let lastProblem: string | undefined;

  // BullMQ waits and tries again only after a closed connection. After any other error it would spin.
  async function patiently<T>(work: Promise<T>, isWorthRepeating: (problem: string) => boolean): Promise<T> {
    try {
      const result = await work;
      lastProblem = undefined;
      return result;
    } catch (error) {
      const problem = describeError(error);
      if (!isWorthRepeating(problem)) throw error;
      // A connection that is down reports itself.
      if (problem !== lastProblem && ctx.redis.status === 'ready')
        ctx.log.error({ reason: problem }, 'Redis refuses to hand out or finish jobs');
      lastProblem = problem;
      throw new ConnectionClosedError(problem);
    }
  }

  class Backend extends RedisQueueBackend {
    override async waitForJob(seconds: number): Promise<Marker | null> {
      return mayTakeJobs(ctx)
        ? markers.wait(this.keys.marker as string, seconds * SECOND)
        : sleep(SECOND, null);
    }

    override async disconnectBlocking(): Promise<void> {
      markers.release(this.keys.marker as string);
    }

    override async moveToActive(
      ...args: Parameters<Method<'moveToActive'>>
    ): ReturnType<Method<'moveToActive'>> {
      if (!mayTakeJobs(ctx)) throw new ConnectionClosedError('this process may take no jobs');
      return patiently(super.moveToActive(...args), () => true);
    }

    override moveToCompleted(
      ...args: Parameters<Method<'moveToCompleted'>>
    ): ReturnType<Method<'moveToCompleted'>> {
      const [job, result, remove, token, fetchNext] = args;
      const moved = super.moveToCompleted(job, result, remove, token, fetchNext && mayTakeJobs(ctx));
      return patiently(moved, (problem) => IS_TEMPORARY.test(problem));
    }

    override moveToFailed(...args: Parameters<Method<'moveToFailed'>>): ReturnType<Method<'moveToFailed'>> {
      const [job, reason, remove, token, fetchNext, fields] = args;
      const moved = super.moveToFailed(job, reason, remove, token, fetchNext && mayTakeJobs(ctx), fields);
      return patiently(moved, (problem) => IS_TEMPORARY.test(problem));
    }
  }

  const create = createRedisBackendFactory({ Backend });
  return (name, options) => create(name, options, { withBlockingConnection: false });
}
