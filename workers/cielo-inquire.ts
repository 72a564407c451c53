import { inquirePayment } from '../src/payments/inquire.ts';
import type { Consumer } from './consumer.ts';

export const cieloInquireConsumer: Consumer<'cielo-inquire'> = {
  queue: 'cielo-inquire',
  // Enough for one process to fill the limit. More would wait at the limiter, where priorities do not count.
  concurrency: ({ cielo }) => Math.min(cielo.queryRateLimit, 20),
  jobsPerSecond: ({ cielo }) => 5 * cielo.queryRateLimit,
  handle: (ctx, { id }) => inquirePayment(ctx, id),
};
