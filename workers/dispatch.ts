import { dispatchOrder } from '../src/orders/dispatch.ts';
import type { Consumer } from './consumer.ts';

export const dispatchConsumer: Consumer<'dispatch'> = {
  queue: 'dispatch',
  concurrency: ({ erp }) => erp.concurrency,
  // Twice the calls allowed, since many jobs find nothing to send.
  jobsPerSecond: ({ erp }) => 2 * erp.rateLimit,
  handle: (ctx, { code }) => dispatchOrder(ctx, code),
};
