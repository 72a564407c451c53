import type { Job, JobType } from 'bullmq';
import { QUEUE_NAMES } from '../../queues/names.ts';
import { rawEventOf } from '../orders/inbox/spool.ts';
import type { Context } from '../platform/context.ts';
import { Problem } from '../platform/http/problem.ts';
import { redisProblem } from '../platform/redis.ts';
import { SECOND } from '../platform/time.ts';
import type { RawEvent } from '../ports/order-source.ts';

// Redis holds a person in three ways: a spooled webhook, the orders that an upsert job carries, and the words
// with which a job failed.

export async function requireRedis({ redis }: Context): Promise<void> {
  if (!(await redisProblem(redis, 2 * SECOND))) return;
  throw new Problem(503, 'unavailable', {
    en: 'Redis is not answering, and it may hold some of this data. Nothing was erased. Try again once it is back.',
    ptBR: 'O Redis não está respondendo, e pode conter parte destes dados. Nada foi apagado. Tente de novo quando ele voltar.',
  });
}

/** A few at a time. The spool may hold megabytes in each job. */
export async function* spooledEvents({ queues }: Context): AsyncGenerator<RawEvent> {
  for (const id of await queues.spool.getRanges(['waiting', 'active', 'delayed', 'failed'], 0, -1))
    yield* ((await queues.spool.getJob(id))?.data.events ?? []).map(rawEventOf);
}

/**
 * Removes the jobs that are about these orders and payments. The work of one that had not run
 * is still due in Postgres, so the sweep adds it again.
 */
export async function removeJobs(ctx: Context, subjects: readonly string[]): Promise<void> {
  const quoted = subjects.map((subject) => JSON.stringify(subject));
  const isToGo = ({ data, failedReason }: Job): boolean => {
    const text = JSON.stringify([data, failedReason]);
    return quoted.some((subject) => text.includes(subject));
  };
  for (const name of QUEUE_NAMES.filter((other) => other !== 'spool')) {
    const queue = ctx.queues[name];
    const types: JobType[] = name === 'upsert' ? ['failed', 'waiting'] : ['failed', 'completed'];
    for (const job of await queue.getJobs(types))
      if (job && isToGo(job)) await queue.remove(job.id as string);
    // BullMQ copies each failure into a stream of events, which Vigia never reads.
    await queue.trimEvents(0);
  }
}
