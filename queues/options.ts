import type { DefaultJobOptions } from 'bullmq';
import type { QueueName } from './names.ts';

const WEEK_SECONDS = 7 * 24 * 3600;

// One attempt: the row's due time in Postgres is the only retry clock.
const NUDGE: DefaultJobOptions = {
  attempts: 1,
  removeOnComplete: { count: 100 },
  removeOnFail: { count: 200, age: WEEK_SECONDS },
  stackTraceLimit: 1,
};

// Batches are large, so few are kept.
const BATCH: DefaultJobOptions = { ...NUDGE, removeOnComplete: true, removeOnFail: { count: 2 } };

// A spooled webhook has no row yet: its job is the only copy, and never gives up.
const ONLY_COPY: DefaultJobOptions = {
  attempts: 2 ** 31 - 1,
  backoff: { type: 'fixed', delay: 1000 },
  removeOnComplete: true,
  stackTraceLimit: 1,
};

export function jobOptions(queue: QueueName): DefaultJobOptions {
  if (queue === 'spool') return ONLY_COPY;
  return queue === 'normalize' || queue === 'upsert' ? BATCH : NUDGE;
}
