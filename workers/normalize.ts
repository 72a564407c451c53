import { normalize } from '../src/intake/normalize.ts';
import type { Consumer } from './consumer.ts';

export const normalizeConsumer: Consumer<'normalize'> = {
  queue: 'normalize',
  concurrency: () => 2,
  jobsPerSecond: ({ batchRateLimit }) => batchRateLimit,
  handle: (ctx, { eventIds }) => normalize(ctx, eventIds),
};
