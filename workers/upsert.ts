import type { Reading } from '../queues/names.ts';
import type { Observation } from '../src/core/observation.ts';
import { upsert } from '../src/intake/upsert.ts';
import type { Consumer } from './consumer.ts';

export const upsertConsumer: Consumer<'upsert'> = {
  queue: 'upsert',
  concurrency: () => 2,
  jobsPerSecond: ({ batchRateLimit }) => batchRateLimit,
  handle: (ctx, { readings }) => upsert(ctx, readings as Reading<Observation>[]),
};
